"""What a tester does to a phone before a test. Of all this a model gets only `open_link`."""

import re
import shlex
import uuid
from dataclasses import replace
from pathlib import Path

from dejatap.devices.android.adb import Link
from dejatap.devices.android.changes import Changes
from dejatap.errors import ActionError, InputError

ROTATIONS = {"portrait": 0, "landscape": 1, "upside_down": 2, "landscape_right": 3}
# Android compiles an app as it installs it.
INSTALL_SECONDS = 300
# Only what an app offers to a browser, and none of its private pages.
VIEW = "-a android.intent.action.VIEW -c android.intent.category.BROWSABLE"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\0]+")


class Scene:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._changes = Changes(link)

    def install(self, apk: Path) -> None:
        try:
            data = apk.read_bytes()
        except OSError as error:
            raise InputError(
                f"Cannot read {apk}: {error.strerror}.", fix="Give the path of an APK."
            ) from None
        path = f"/data/local/tmp/dejatap-{uuid.uuid4().hex}.apk"
        self._link.push(data, path)
        patient = replace(self._link, seconds=INSTALL_SECONDS)
        _succeeded(patient.shell(f"pm install -r -t {path}; rm -f {path}"), f"install {apk}")

    def clear(self, package: str) -> None:
        """Android also stops the app, and takes back its permissions."""
        _succeeded(self._link.shell(f"pm clear {shlex.quote(package)}"), f"clear {package}")

    def permit(self, package: str, permission: str, granted: bool) -> None:
        name = permission if "." in permission else f"android.permission.{permission.upper()}"
        verb = "grant" if granted else "revoke"
        if failure := self._link.failure(shlex.join(["pm", verb, package, name])):
            raise ActionError(
                f"The phone did not {verb} {name}: {failure}",
                fix="Name a runtime permission that the app's manifest asks for.",
            )

    def open_link(self, url: str, package: str = "") -> None:
        if not _SCHEME.fullmatch(url):
            raise ActionError(f"{url!r} is no link.", fix="One looks like myapp://cart.")
        only = f" -p {shlex.quote(package)}" if package else ""
        if failure := self._link.failure(f"am start {VIEW} -d {shlex.quote(url)}{only}"):
            raise ActionError(f"{package or 'The phone'} did not open {url}: {failure}")

    def rotate(self, way: str) -> None:
        if way not in ROTATIONS:
            raise InputError(f"{way!r} is no way to turn.", fix=f"Use {', '.join(ROTATIONS)}.")
        for name, value in (("accelerometer_rotation", 0), ("user_rotation", ROTATIONS[way])):
            before = self._link.shell(f"settings get system {name}")
            self._changes.note(
                name, f"settings put system {name} {int(before) if before.isdecimal() else 0}"
            )
            if failure := self._link.failure(f"settings put system {name} {value}"):
                raise ActionError(f"The display did not turn: {failure}")

    def put_back(self) -> None:
        """Turn the display as it was."""
        self._changes.undo_all()


def _succeeded(output: str, what: str) -> None:
    if "Success" not in output.splitlines():
        reason = re.search(r"^.*(Failure|\wException\b).*", output, re.MULTILINE)
        raise ActionError(f"The phone did not {what}: {reason[0] if reason else output}")
