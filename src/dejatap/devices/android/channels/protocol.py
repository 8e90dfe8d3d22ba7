"""What a channel does. None of its methods sends an input twice."""

from collections.abc import Iterator
from typing import Protocol

from dejatap.devices.protocol import Point
from dejatap.errors import SetupError
from dejatap.screen import Element

# Android's long-press time-out is 0.4 or 0.5 s by default, and 1 s on its "medium" setting.
LONG_PRESS_MS = 1100
SWIPE_MS = 250


class Unavailable(SetupError):
    """This channel cannot start, so it has sent nothing. Another one may."""


class Channel(Protocol):
    name: str

    def start(self) -> None:
        """Get ready, or do nothing if it is. Raises `Unavailable`."""

    def dump(self) -> str:
        """The screen as uiautomator XML; empty when the phone gives no tree."""

    def more_dumps(self) -> Iterator[str]:
        """Further tries after a reading that said nothing, the cheapest first."""

    def picture(self) -> bytes | None:
        """A screenshot, if the channel has a faster way than `screencap`. Thread-safe."""

    def toast(self) -> str | None: ...

    def tap(self, point: Point) -> None: ...

    def long_press(self, point: Point) -> None: ...

    def swipe(self, start: Point, end: Point, fling: bool) -> None: ...

    def press(self, code: int) -> None: ...

    def type(self, text: str, field: Element | None, append: bool, again: bool) -> None:
        """`again` says that the last try did not arrive, so another way is better."""

    def stop(self) -> None: ...


def held_by_another(serial: str) -> SetupError:
    return SetupError(
        f"Another tool holds {serial}: Android lets only one automation client read the screen.",
        fix="Stop the other tool (Appium, Maestro, an inspector, a test), or restart the phone.",
    )
