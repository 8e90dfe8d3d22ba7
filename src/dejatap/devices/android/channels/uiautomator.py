"""The fast channel: the uiautomator2 server."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dejatap.devices.android import keys
from dejatap.devices.android.adb import Link, Refused, TimedOut
from dejatap.devices.android.changes import Changes
from dejatap.devices.android.channels.protocol import LONG_PRESS_MS, SWIPE_MS
from dejatap.devices.android.channels.rpc import Rejected, Rpc
from dejatap.devices.android.channels.server import Server
from dejatap.devices.android.keyboards import Typist, is_plain
from dejatap.devices.android.waiting import tries, until
from dejatap.devices.protocol import Point
from dejatap.errors import ActionError, DeviceLost
from dejatap.screen import Element

# The server cuts silently at its default of 50, which React Native and web pages exceed.
DEPTH = 200
SWIPE_STEP_MS = 5
QUICK_TAP_MS = 30
JPEG_QUALITY = 80
# A page takes about 0.4 s to come in. Meanwhile there may be no tree, and no field in focus.
ARRIVAL_SECONDS = 1
BY_CLASS_AND_FOCUS = 0x10 | 0x20000
# From Android 13 on, SystemUI shows what is put on the clipboard, over the app, for 6 s.
PREVIEW_SDK = 33
PREVIEW = "com.android.systemui:id/clipboard_ui"
PREVIEW_SECONDS = 0.5


class UiautomatorChannel:
    name = "uiautomator2"

    def __init__(self, link: Link, changes: Changes) -> None:
        self._link = link
        self._rpc = Rpc(link)
        self._server = Server(link, changes, self._rpc)
        self._typist = Typist(link, changes)
        self._ready = False
        self._suspect = False
        self._clipboard: str | None = None
        self._tells_hints = False

    def start(self) -> None:
        if self._suspect:
            self._ready = False
            self._server.stop()
            self._suspect = False
        if not self._ready:
            self._server.start()
            self._ready = True

    def dump(self) -> str:
        try:
            xml: str = self._ask("dumpWindowHierarchy", False, DEPTH) or ""
        except Rejected:
            # The server throws when a window goes away under it.
            return ""
        self._tells_hints = ' hint="' in xml
        return xml

    def more_dumps(self) -> Iterator[str]:
        for _ in tries(ARRIVAL_SECONDS):
            yield self.dump()
        self._suspect = True
        self.start()
        yield self.dump()

    def picture(self) -> bytes | None:
        # Mending is left to the thread that reads and taps; `screencap` serves meanwhile.
        if not self._ready:
            return None
        try:
            return base64.b64decode(self._rpc.call("takeScreenshot", 1, JPEG_QUALITY) or "") or None
        except TimedOut:
            raise
        except (DeviceLost, Rejected, ValueError):
            return None

    def toast(self) -> str | None:
        text = self._ask("getLastToast")
        if text:
            self._ask("clearLastToast")
        return text or None

    def tap(self, point: Point) -> None:
        self._gesture("click", *point)

    def long_press(self, point: Point) -> None:
        self._gesture("click", *point, LONG_PRESS_MS)

    def swipe(self, start: Point, end: Point, fling: bool) -> None:
        steps = SWIPE_MS // SWIPE_STEP_MS
        if fling:
            self._gesture("swipe", *start, *end, steps)
            return
        # The last leg goes nowhere, for longer than the 100 ms over which Android takes a speed.
        middle = (start[0] + end[0]) // 2, (start[1] + end[1]) // 2
        self._gesture("swipePoints", [*start, *middle, *end, *end], steps // 2)

    def double_tap(self, point: Point) -> None:
        for _ in range(2):
            self._gesture("click", *point, QUICK_TAP_MS)

    def pinch(self, centre: Point, start: int, end: int) -> None:
        x, y = centre
        points = [{"x": x + side * by, "y": y} for by in (start, end) for side in (-1, 1)]
        anything = {"mask": 0, "childOrSibling": [], "childOrSiblingSelector": []}
        self._gesture("gesture", anything, *points, SWIPE_MS // SWIPE_STEP_MS)

    def clipboard(self) -> str:
        try:
            self._restore_clipboard()
            return self._ask("getClipboard") or ""
        except Rejected:
            raise ActionError("This phone does not let its clipboard be read.") from None

    def press(self, code: int) -> None:
        self._gesture("pressKeyCode", code)

    def type(self, text: str, field: Element | None, append: bool, again: bool) -> None:
        if field and not again and (not append or self._shows_its_text(field)):
            whole = field.value + text if append else text
            if until(lambda: self._set_text(field, whole), ARRIVAL_SECONDS):
                return
        # Other apps and the keyboard read the clipboard, so a password goes by keys if it can.
        if (field and field.password and is_plain(text)) or not self._copy(text):
            self._typist.type(text, field, append, again)
            return
        if not append:
            self._send("clearInputText")
        elif field:
            self._send("pressKeyCode", keys.MOVE_END, keys.CONTROL_HELD)
            self._send("pressKeyCode", keys.MOVE_END)
        if text:
            self._send("pasteClipboard")

    def stop(self) -> None:
        try:
            with suppress(DeviceLost):
                self._restore_clipboard()
        finally:
            self._ready = False
            self._server.stop()

    def _shows_its_text(self, field: Element) -> bool:
        """A dump hides a password, shows an emoji as two dots, and may pass a hint for text."""
        sure = self._tells_hints or not field.value
        return sure and not field.password and ".." not in field.value

    def _set_text(self, field: Element, text: str) -> bool:
        # The server taps what it finds, so it must not find a button that has the focus.
        selector = {
            "mask": BY_CLASS_AND_FOCUS,
            "childOrSibling": [],
            "childOrSiblingSelector": [],
            "className": field.cls,
            "focused": True,
        }
        try:
            if text:
                self._send("setText", selector, text)
            else:
                self._send("clearTextField", selector)
        except Rejected as error:
            if "UiObjectNotFoundException" in error.trace:
                return False
            raise
        return True

    def _copy(self, text: str) -> bool:
        try:
            if self._clipboard is None:
                self._clipboard = self._ask("getClipboard") or ""
            self._set_clipboard(text)
            return (self._ask("getClipboard") or "") == text
        except Rejected:
            return False

    def _restore_clipboard(self) -> None:
        if self._clipboard is not None:
            with suppress(Rejected):
                self._set_clipboard(self._clipboard)
            self._clipboard = None

    def _set_clipboard(self, text: str) -> None:
        self._ask("setClipboard", None, text)
        if self._link.sdk >= PREVIEW_SDK and until(lambda: PREVIEW in self.dump(), PREVIEW_SECONDS):
            self._link.shell("am broadcast -a android.intent.action.CLOSE_SYSTEM_DIALOGS")
            until(lambda: PREVIEW not in self.dump(), ARRIVAL_SECONDS)

    def _gesture(self, method: str, *params: object) -> None:
        # Not straight after the paste: some apps read the clipboard a moment later.
        self._restore_clipboard()
        if self._send(method, *params) is False:
            keys.check_input_allowed(self._link)

    def _ask(self, method: str, *params: object) -> Any:
        """A call that does no harm twice, so it is repeated once on a fresh server."""
        try:
            return self._call(method, *params)
        except DeviceLost:
            self.start()
            return self._call(method, *params)

    def _send(self, method: str, *params: object) -> Any:
        """An input. It gets a second try only if the first never left this computer."""
        try:
            return self._call(method, *params)
        except Refused:
            self.start()
            return self._call(method, *params)

    def _call(self, method: str, *params: object) -> Any:
        try:
            return self._rpc.call(method, *params)
        except DeviceLost:
            self._suspect = True
            raise
        except Rejected as error:
            if keys.BLOCKED in error.trace:
                raise keys.input_blocked(self._link.serial) from None
            raise
