"""`am broadcast`, and the keyboards that type what it carries."""

import base64
import contextlib

from dejatap.sim.keys import CODES
from dejatap.sim.phone import Phone
from dejatap.sim.shell.call import Call
from dejatap.sim.system import ADB_IME, U2_IME

VIA = "ime"


def broadcast(call: Call) -> int:
    action, args, phone = call.option("-a"), call.args, call.phone
    triples = zip(args, args[1:], args[2:], strict=False)
    extras = {name: value for flag, name, value in triples if flag in ("-e", "--es", "--ei")}
    call.say(
        f"Broadcasting: Intent {{ act={action} flg=0x400000{' (has extras)' * bool(extras)} }}"
    )
    result = 0
    if action == "android.intent.action.CLOSE_SYSTEM_DIALOGS":
        phone.system.preview_until = 0
    # A receiver that cannot read its extras fails in its own process, unseen by the sender.
    with contextlib.suppress(ValueError, LookupError):
        if phone.system.bound_ime == ADB_IME:
            _adb_keyboard(phone, action, extras)
        elif phone.system.bound_ime == U2_IME and action.startswith("ADB_KEYBOARD_"):
            _uiautomator_keyboard(phone, action.removeprefix("ADB_KEYBOARD_"), extras)
            result = -1
    return call.say(f"Broadcast completed: result={result}")


def _decoded(text: str) -> str:
    return base64.b64decode(text).decode("utf-8", "replace")


def _adb_keyboard(phone: Phone, action: str, extras: dict[str, str]) -> None:
    match action:
        case "ADB_INPUT_B64":
            phone.write(VIA, _decoded(extras["msg"]))
        case "ADB_INPUT_TEXT":
            phone.write(VIA, extras["msg"])
        case "ADB_CLEAR_TEXT":
            phone.write(VIA, "", replace=True)
        case "ADB_INPUT_CODE":
            phone.press(VIA, int(extras["code"]))
        case "ADB_EDITOR_CODE":
            phone.press(VIA, CODES["ENTER"])


def _uiautomator_keyboard(phone: Phone, action: str, extras: dict[str, str]) -> None:
    match action:
        case "INPUT_TEXT" | "SET_TEXT":
            phone.write(VIA, _decoded(extras["text"]), replace=action == "SET_TEXT")
        case "CLEAR_TEXT":
            phone.write(VIA, "", replace=True)
        case "INPUT_KEYCODE":
            phone.press(VIA, int(extras["code"]))
        case "EDITOR_CODE" | "SMART_ENTER":
            phone.press(VIA, CODES["ENTER"])
