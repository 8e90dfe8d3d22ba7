"""Finding, opening and closing a phone's apps."""

import re
import shlex

from dejatap.devices.android.adb import Link
from dejatap.devices.android.changes import Notebook
from dejatap.devices.android.labels import labels_of
from dejatap.devices.android.names import choose_app, means_settings
from dejatap.devices.protocol import App
from dejatap.errors import ActionError

CATEGORY = "-c android.intent.category.LAUNCHER"
LAUNCH = f"-a android.intent.action.MAIN {CATEGORY}"
# NEW_TASK and RESET_TASK_IF_NEEDED, as a tap on the icon sets them.
LAUNCH_FLAGS = "0x10200000"
SETTINGS = "com.android.settings"
AUTO_ROTATE = "system accelerometer_rotation"
_PACKAGE = re.compile(r"[A-Za-z]\w*(\.\w+)+", re.ASCII)
_COMPONENT = re.compile(r"^\s*([\w.]+)/([\w.$]+)\s*$", re.MULTILINE)
_FAILURE = re.compile(r"^(Error:|.*Exception\b).*", re.MULTILINE)
_IN_FRONT = (
    ("dumpsys window", re.compile(r"mCurrentFocus=Window\{\S+ u\d+ ([\w.]+)/")),
    ("dumpsys activity activities", re.compile(r"ResumedActivity[:=].*? u\d+ ([\w.]+)/")),
)


class Apps:
    def __init__(self, link: Link, labels: Notebook) -> None:
        self._link = link
        self._labels = labels
        self._launchers: dict[str, str] = {}
        self._found: dict[str, App] = {}

    def find(self, name: str) -> App:
        name = name.strip()
        if name not in self._found:
            self._found[name] = self._look_up(name)
        return self._found[name]

    def open(self, package: str) -> None:
        _check(package)
        # An update may have renamed the activity that we remember.
        if package in self._launchers and not self._start(package):
            return
        self._list_launchers()
        if package not in self._launchers:
            self._monkey(package)
        elif failure := self._start(package):
            raise ActionError(f"{package} did not open: {failure}")

    def close(self, package: str) -> None:
        self._link.shell(f"am force-stop {_check(package)}")

    def version(self, package: str) -> str:
        if not _PACKAGE.fullmatch(package):
            return ""
        # The first is the installed one; a factory copy may follow.
        found = re.search(r"versionName=(.*)", self._link.shell(f"dumpsys package {package}"))
        return found[1].strip() if found and found[1].strip() != "null" else ""

    def in_front(self) -> str:
        for command, pattern in _IN_FRONT:
            if found := pattern.search(self._link.shell(command)):
                return found[1]
        return ""

    def _look_up(self, name: str) -> App:
        if name not in self._launchers:
            self._list_launchers()
        if _PACKAGE.fullmatch(name) and (name in self._launchers or name in self._installed()):
            return App(name, name)
        packages = list(self._launchers) or self._installed()
        if means_settings(name):
            package = SETTINGS if SETTINGS in packages else self._vendors_settings()
            if package in packages:
                return App(package, name)
        return choose_app(name, labels_of(self._link, packages, self._labels))

    def _vendors_settings(self) -> str:
        answer = self._link.shell(
            "cmd package resolve-activity --brief -a android.settings.SETTINGS"
        )
        found = _COMPONENT.search(answer)
        return found[1] if found else ""

    def _installed(self) -> list[str]:
        return re.findall(r"^package:([\w.]+)", self._link.shell("pm list packages"), re.MULTILINE)

    def _list_launchers(self) -> None:
        listing = self._link.shell(f"cmd package query-activities --brief {LAUNCH}")
        self._launchers = {}
        for package, activity in _COMPONENT.findall(listing):
            self._launchers.setdefault(package, activity)

    def _start(self, package: str) -> str:
        """Why the app did not start, if it did not. `am` exits with 0 either way."""
        component = shlex.quote(f"{package}/{self._launchers[package]}")
        output = self._link.shell(f"am start {LAUNCH} -f {LAUNCH_FLAGS} -n {component}")
        failure = _FAILURE.search(output)
        return failure[0] if failure else ""

    def _monkey(self, package: str) -> None:
        """The only way before Android 7, which has no `cmd`. It turns auto-rotate on."""
        if self._launchers or package not in self._installed():
            self._found.clear()
            raise _cannot_open(package)
        before = shlex.quote(self._link.shell(f"settings get {AUTO_ROTATE}"))
        # One command, so that the setting is put back even if this process dies.
        output = self._link.shell(
            f"monkey -p {package} {CATEGORY} 1; settings put {AUTO_ROTATE} {before}"
        )
        if "No activities found" in output:
            raise _cannot_open(package)


def _check(package: str) -> str:
    if not _PACKAGE.fullmatch(package):
        raise ActionError(f"{package!r} is no package name.", fix="One looks like com.example.app.")
    return package


def _cannot_open(package: str) -> ActionError:
    return ActionError(
        f"{package} is not installed, or has no icon to open it by.",
        fix="Install or enable it on the phone.",
    )
