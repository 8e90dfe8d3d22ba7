"""What `dejatap doctor` finds out about a phone. It taps nothing and changes no setting."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from dejatap.devices.android.adb import AdbServer, Link, adb_program
from dejatap.devices.android.changes import Changes
from dejatap.devices.android.channels.portal import installed_portal
from dejatap.devices.android.device import CHANNELS
from dejatap.devices.android.display import Display
from dejatap.devices.android.keyboards import Typist
from dejatap.devices.android.keys import check_input_allowed
from dejatap.devices.android.reach import reach
from dejatap.devices.android.virtual import is_virtual
from dejatap.errors import Check, DejatapError, SetupError
from dejatap.settings import Settings

Finding = tuple[bool | None, str] | tuple[bool | None, str, str]


def check_phone(spec: str | None, settings: Settings) -> list[Check]:
    """The checks in order. They end early where there is no adb or no phone."""
    spec = spec or settings.device
    adb = _check("adb", lambda: _adb(spec))
    if not adb.ok:
        return [adb]
    try:
        # Resumed, so that a virtual phone keeps what a paused run left on it.
        reached = reach(spec, settings, resume=True)
    except DejatapError as error:
        return [adb, Check("phone", False, error.message, error.fix)]
    try:
        return [adb, *_checks(reached.link, settings)]
    finally:
        reached.release()


def _checks(link: Link, settings: Settings) -> Iterator[Check]:
    yield _check("phone", lambda: _phone(link))
    yield _check("unlocked", lambda: _unlocked(link))
    # The weakest first: a running uiautomator2 shuts the others out.
    channels = {name: _channel(name, link) for name in reversed(CHANNELS)}
    wanted = [name for name in CHANNELS if settings.channel in ("auto", name)]
    used = next((name for name in wanted if channels[name].ok), None)
    for name in CHANNELS:
        check = channels[name]
        if name == used:
            yield replace(check, detail=f"{check.detail} This is the one in use.")
        elif check.ok is False and (used or name not in wanted):
            yield replace(check, ok=None)
        else:
            yield replace(check, ok=False) if settings.channel == name else check
    yield _check("input", lambda: _input(link))
    yield _check("Unicode input", lambda: _unicode(link, used))
    yield _check("screenshot", lambda: _screenshot(link))


def _check(name: str, find: Callable[[], Finding]) -> Check:
    try:
        return Check(name, *find())
    except DejatapError as error:
        return Check(name, False, error.message, error.fix)


def _adb(spec: str | None) -> Finding:
    if spec and is_virtual(spec):
        adb_program()
        return True, "The virtual phone gets a server of its own."
    server = AdbServer.from_environment()
    server.start()
    return True, f"Server version {server.version()} at {server}."


def _phone(link: Link) -> Finding:
    brand, model, release = (
        link.shell(f"getprop ro.{name}")
        for name in ("product.brand", "product.model", "build.version.release")
    )
    width, height = Display(link).size(0)
    return True, f"{brand} {model}, Android {release}, {width}x{height}."


def _unlocked(link: Link) -> Finding:
    if Display(link).usable():
        return True, "The display is on and unlocked."
    return None, "The display is off or locked.", "Unlock it, if its lock needs a code."


def _channel(name: str, link: Link) -> Check:
    def find() -> Finding:
        if name == "portal" and not installed_portal(link):
            return None, "The Portal app is not on the phone.", "Only this channel needs it."
        # With no notebook: a run may be using the phone, and its changes must stay.
        channel = CHANNELS[name](link, Changes(link))
        try:
            channel.start()
            if "<node" not in channel.dump():
                raise SetupError("It read nothing.", fix="Try again on a page that stands still.")
        finally:
            with suppress(DejatapError):
                channel.stop()
        return True, "It reads the screen."

    return _check(f"channel {name}", find)


def _input(link: Link) -> Finding:
    check_input_allowed(link)
    return True, "The phone takes simulated input."


def _unicode(link: Link, channel: str | None) -> Finding:
    if channel == "uiautomator2":
        return True, "uiautomator2 types any text."
    if keyboards := Typist(link, Changes(link)).installed():
        return True, f"The keyboard of {keyboards[0].package} is installed."
    return (
        False,
        "Only ASCII can be typed.",
        "Get the uiautomator2 channel working, or install the ADBKeyBoard app on the phone.",
    )


def _screenshot(link: Link) -> Finding:
    if Display(link).screenshot(None):
        return True, "The display can be captured."
    return None, "It is black: the display is off, or the page forbids it.", "Try the home screen."
