"""Typing from the shell: through a keyboard app that the phone already has, or key by key."""

import base64
import re
import shlex
from dataclasses import dataclass

from dejatap.devices.android import keys
from dejatap.devices.android.adb import Link
from dejatap.devices.android.changes import Changes
from dejatap.devices.android.packages import Packages
from dejatap.devices.android.waiting import tries, until
from dejatap.errors import ActionError
from dejatap.screen import Element

# Before Android 7 a whole command must fit in 4096 bytes; a character takes up to 5.4 of them.
PIECE = 500
# How much is deleted from a field that does not show what it holds.
UNSEEN_LENGTH = 200
KEYBOARD_SECONDS = 3
# From Android 13 on, `input keycombination` holds a modifier down.
MODIFIERS_SDK = 33
PORTALS = ("com.mobilerun.portal", "com.droidrun.portal")


@dataclass(frozen=True)
class Keyboard:
    """A keyboard app that takes orders from the shell. `insert` is followed by base64."""

    method: str
    insert: str
    clear: str

    @property
    def package(self) -> str:
        return self.method.partition("/")[0]


KEYBOARDS = (
    Keyboard(
        "com.android.adbkeyboard/.AdbIME",
        "am broadcast -a ADB_INPUT_B64 --es msg ",
        "am broadcast -a ADB_CLEAR_TEXT",
    ),
    Keyboard(
        "com.github.uiautomator/.AdbKeyboard",
        "am broadcast -a ADB_KEYBOARD_INPUT_TEXT --es text ",
        "am broadcast -a ADB_KEYBOARD_CLEAR_TEXT",
    ),
    *(
        Keyboard(
            f"{portal}/.input.{portal.split('.')[1].title()}KeyboardIME",
            f"content insert --uri content://{portal}/keyboard/input"
            " --bind clear:b:false --bind base64_text:s:",
            f"content insert --uri content://{portal}/keyboard/clear",
        )
        for portal in PORTALS
    ),
)


class Typist:
    def __init__(self, link: Link, changes: Changes) -> None:
        self._link = link
        self._changes = changes

    def type(self, text: str, field: Element | None, append: bool, again: bool) -> None:
        plain = is_plain(text)
        keyboard = self._switch() if again or not plain else None
        if not (keyboard or plain):
            raise ActionError(
                "This channel cannot type that text: plain adb types only one line of ASCII.",
                fix="Use the uiautomator2 channel, or install the ADBKeyBoard app on the phone.",
            )
        empty = field is not None and not field.value and not field.password
        if append and not empty:
            self._move_to_end()
        if keyboard:
            self._type_with(keyboard, text, clear=not append)
            return
        if not (append or empty):
            self._clear(field)
        for piece in input_text_arguments(text):
            keys.send_input(self._link, f"text {piece}")

    def installed(self) -> list[Keyboard]:
        # Not `ime list`, which some phones refuse and which lags behind an installation.
        packages = Packages(self._link).names()
        return [keyboard for keyboard in KEYBOARDS if keyboard.package in packages]

    def _type_with(self, keyboard: Keyboard, text: str, clear: bool) -> None:
        if clear:
            self._link.shell(keyboard.clear)
        for start in range(0, len(text), PIECE):
            encoded = base64.b64encode(text[start : start + PIECE].encode()).decode()
            self._link.shell(keyboard.insert + encoded)

    def _switch(self) -> Keyboard | None:
        current = self._current()
        for keyboard in KEYBOARDS:
            if current.startswith(f"{keyboard.package}/"):
                return keyboard
        return next((app for app in self.installed() if self._select(app.method, current)), None)

    def _current(self) -> str:
        return self._link.shell("settings get secure default_input_method").rpartition("\n")[2]

    def _select(self, method: str, current: str) -> bool:
        quoted = shlex.quote(method)
        if method not in self._link.shell("settings get secure enabled_input_methods"):
            self._changes.note(f"enabled {method}", f"ime disable {quoted}")
        self._changes.note("keyboard", f"ime set {shlex.quote(current)}")

        # A keyboard that was just installed is unknown for a moment.
        for _ in tries(KEYBOARD_SECONDS, every=0.1):
            self._link.shell(f"ime enable {quoted}")
            self._link.shell(f"ime set {quoted}")
            if self._current() == method:
                until(lambda: self._bound(method), KEYBOARD_SECONDS)
                return True
        return False

    def _bound(self, method: str) -> bool:
        """Text that is sent before the keyboard is bound to the field is dropped silently."""
        state = self._link.shell("dumpsys input_method")
        bound_to = re.search(r"\bmCurId=(\S+)", state)
        return (not bound_to or bound_to[1] == method) and "mBoundToMethod=false" not in state

    def _clear(self, field: Element | None) -> None:
        delete = keys.CODES["delete"]
        if self._link.sdk >= MODIFIERS_SDK:
            keys.send_input(self._link, f"keycombination {keys.CONTROL} {keys.LETTER_A}")
            keys.send_input(self._link, f"keyevent {delete}")
            return
        # The cursor may be anywhere, so as much is deleted after it as before it.
        length = len(field.value) if field and field.value else UNSEEN_LENGTH
        for start in range(0, length, PIECE):
            pairs = f" {delete} {keys.FORWARD_DELETE}" * min(PIECE, length - start)
            keys.send_input(self._link, f"keyevent{pairs}")

    def _move_to_end(self) -> None:
        # Alone, the key goes only to the end of the line; not every field knows it with Control.
        if self._link.sdk >= MODIFIERS_SDK:
            keys.send_input(self._link, f"keycombination {keys.CONTROL} {keys.MOVE_END}")
        keys.send_input(self._link, f"keyevent {keys.MOVE_END}")


def is_plain(text: str) -> bool:
    """`input text` types nothing outside ASCII, and presses Enter for a line break."""
    return text.isascii() and text.isprintable()


def input_text_arguments(text: str) -> list[str]:
    """Quoted arguments for `input text`, which reads `%s` as a space and has no escape for it."""
    return [
        shlex.quote(part[start : start + PIECE].replace(" ", "%s"))
        for part in re.split(r"(?<=%)(?=s)", text)
        for start in range(0, len(part), PIECE)
    ]
