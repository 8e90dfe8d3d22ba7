"""From the name of a phone to a link that works, or to one clear reason why there is none."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from dejatap.devices.android.adb import AdbServer, Link
from dejatap.devices.android.virtual import is_virtual, start_virtual
from dejatap.devices.android.waiting import until
from dejatap.devices.protocol import Attached
from dejatap.errors import SetupError
from dejatap.settings import Settings

# A phone passes through these states just after it is plugged in or the server starts.
PASSING_STATES = ("connecting", "authorizing", "offline")
SETTLING_SECONDS = 0.5
_ADDRESS = re.compile(r"(?:[\w.-]+|\[[\w:.%]+\]):(\d+)", re.ASCII)
_ALLOW = "has not allowed this computer (unauthorized).", "Unlock it and tap Allow."
_OFFLINE = "is offline.", "Plug it in again, or turn its USB or wireless debugging off and on."
_TROUBLES = {
    "unauthorized": _ALLOW,
    "authorizing": _ALLOW,
    "offline": _OFFLINE,
    "connecting": _OFFLINE,
    "no permissions": (
        "is a USB device that this user may not open.",
        "Add a udev rule for it and join the plugdev group.",
    ),
}


@dataclass(frozen=True)
class Reached:
    name: str
    link: Link
    release: Callable[[], None] = lambda: None


def reach(spec: str | None, settings: Settings, *, resume: bool = False) -> Reached:
    if spec and is_virtual(spec):
        virtual = start_virtual(spec, settings.home, resume=resume)
        try:
            serial = _choose(virtual.server, virtual.address)
        except BaseException:
            virtual.stop()
            raise
        link = Link(virtual.server, serial, settings.phone_timeout)
        return Reached(virtual.name, link, virtual.stop)
    server = AdbServer.from_environment()
    server.start()
    serial = _choose(server, (spec or os.environ.get("ANDROID_SERIAL", "")).strip())
    return Reached(serial, Link(server, serial, settings.phone_timeout))


def mend(link: Link) -> None:
    """One try to get the phone back. Raises `DeviceLost` if it is still away."""
    try:
        link.server.start()
        if _ADDRESS.fullmatch(link.serial) and _state(link.server, link.serial) != "device":
            # Left alone, the server tries a lost address only every 10 s.
            link.server.disconnect(link.serial)
        _choose(link.server, link.serial)
    except SetupError as error:
        raise link.lost(error.message.rstrip(".")) from None


def _choose(server: AdbServer, wanted: str) -> str:
    phones = server.devices()
    serial = wanted or _the_only(phones)
    state = next((phone.state for phone in phones if phone.serial == serial), None)
    if state is None:
        _connect(server, serial, phones)
    if state != "device":
        until(lambda: _state(server, serial) not in PASSING_STATES, SETTLING_SECONDS)
        state = _state(server, serial) or "offline"
    if state != "device":
        trouble, fix = _TROUBLES.get(state, (f"is in {state} mode.", "Start Android on it."))
        raise SetupError(f"{serial} {trouble}", fix=fix)
    return serial


def _the_only(phones: list[Attached]) -> str:
    if not phones:
        raise SetupError(
            "No phone is attached.",
            fix="Plug one in with USB debugging on, or try the virtual phone with --device sim.",
        )
    if len(phones) > 1:
        raise SetupError(
            f"Several phones are attached: {_names(phones)}.", fix="Choose one with --device."
        )
    return phones[0].serial


def _connect(server: AdbServer, address: str, phones: list[Attached]) -> None:
    found = _ADDRESS.fullmatch(address)
    if not (found and 0 < int(found[1][:6]) < 65536):
        others = f"Attached: {_names(phones)}." if phones else "None is attached."
        raise SetupError(
            f"There is no phone {address!r}. {others}",
            fix="Give --device a serial from `dejatap devices`, a host:port, or sim.",
        )
    answer = server.connect(address)
    if _state(server, address) is None:
        reason = answer.rpartition(": ")[2] or "no answer"
        raise SetupError(
            f"Cannot connect to a phone at {address}: {reason}.",
            fix="Check the address under Wireless debugging, and that it is on the same network.",
        )


def _state(server: AdbServer, serial: str) -> str | None:
    return next((phone.state for phone in server.devices() if phone.serial == serial), None)


def _names(phones: list[Attached]) -> str:
    return ", ".join(
        phone.serial if phone.state == "device" else f"{phone.serial} ({phone.state})"
        for phone in phones
    )
