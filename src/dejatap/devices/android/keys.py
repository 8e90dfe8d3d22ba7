"""Android's `input` command, and its key codes."""

import re

from dejatap.devices.android.adb import Link
from dejatap.devices.protocol import Key
from dejatap.errors import ActionError, SetupError

CODES: dict[Key, int] = {
    "home": 3,
    "back": 4,
    "tab": 61,
    "enter": 66,
    "delete": 67,
    "menu": 82,
    "recents": 187,
}
NO_KEY = 0
LETTER_A = 29
FORWARD_DELETE = 112
CONTROL = 113
MOVE_END = 123
WAKE_UP = 224
CONTROL_HELD = 0x1000
BLOCKED = "INJECT_EVENTS"


def send_input(link: Link, arguments: str) -> None:
    failure = link.failure(f"input {arguments}")
    if BLOCKED in failure:
        raise input_blocked(link.serial)
    if failure:
        # Only the kind of failure is told: the rest of the line may repeat a secret.
        kind = re.findall(r"\w*Exception|Error", failure)[0]
        raise ActionError(f"The phone refused `input {arguments.split()[0]}` ({kind}).")


def check_input_allowed(link: Link) -> None:
    """Sends a key that means nothing, which a phone that blocks input refuses like any other."""
    send_input(link, f"keyevent {NO_KEY}")


def input_blocked(serial: str) -> SetupError:
    return SetupError(
        f"{serial} does not allow simulated input ({BLOCKED}).",
        fix='In Developer options turn on "USB debugging (Security settings)" (USB调试（安全设置）)'
        ' on Xiaomi, or "Disable permission monitoring" on OPPO, then restart the phone.',
    )
