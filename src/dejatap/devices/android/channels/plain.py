"""The channel that needs nothing but adb: `uiautomator dump` and `input`."""

from collections.abc import Iterator

from dejatap.devices.android.adb import Link
from dejatap.devices.android.changes import Changes
from dejatap.devices.android.channels.protocol import LONG_PRESS_MS, SWIPE_MS, held_by_another
from dejatap.devices.android.channels.server import stop_leftover
from dejatap.devices.android.keyboards import Typist
from dejatap.devices.android.keys import send_input
from dejatap.devices.protocol import Point
from dejatap.screen import Element

DUMP = "/data/local/tmp/dejatap.xml"
# `input swipe` cannot rest before it lifts. At this pace a list runs on by a tenth of its length,
# by `OverScroller`'s formula. In pieces, with `motionevent`, a slow phone would see a long press.
DRAG_MS = 800


class PlainChannel:
    name = "adb"

    def __init__(self, link: Link, changes: Changes) -> None:
        self._link = link
        self._changes = changes
        self._typist = Typist(link, changes)
        self._restless = False

    def start(self) -> None:
        stop_leftover(self._link, self._changes)

    def dump(self) -> str:
        # A dump that fails exits with 0 and leaves the last file in place.
        output = self._link.shell(
            f"rm -f {DUMP}; uiautomator dump {DUMP}; cat {DUMP}; rm -f {DUMP}"
        )
        start, end = output.find("<hierarchy"), output.rfind(">")
        if start < 0 and ("Killed" in output or "already registered" in output):
            raise held_by_another(self._link.serial)
        self._restless = start < 0 and "could not get idle state" in output
        return output[start : end + 1] if start >= 0 else ""

    def more_dumps(self) -> Iterator[str]:
        # A screen that never rests has just cost 10 s, and would again.
        if not self._restless:
            yield self.dump()

    def picture(self) -> bytes | None:
        return None

    def toast(self) -> str | None:
        return None

    def tap(self, point: Point) -> None:
        send_input(self._link, "tap {} {}".format(*point))

    def long_press(self, point: Point) -> None:
        self._stroke(point, point, LONG_PRESS_MS)

    def swipe(self, start: Point, end: Point, fling: bool) -> None:
        self._stroke(start, end, SWIPE_MS if fling else DRAG_MS)

    def press(self, code: int) -> None:
        send_input(self._link, f"keyevent {code}")

    def type(self, text: str, field: Element | None, append: bool, again: bool) -> None:
        self._typist.type(text, field, append, again)

    def stop(self) -> None:
        """Nothing runs on the phone between calls."""

    def _stroke(self, start: Point, end: Point, milliseconds: int) -> None:
        send_input(self._link, "swipe {} {} {} {} {}".format(*start, *end, milliseconds))
