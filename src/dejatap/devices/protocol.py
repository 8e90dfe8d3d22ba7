"""`Device`, which users implement, and `Driver`, through which the agent works any device."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, Protocol

from dejatap.screen import Element, Node, Screen

Key = Literal["back", "home", "enter", "recents", "delete", "tab", "menu"]
Point = tuple[int, int]


@dataclass(frozen=True)
class App:
    package: str
    label: str
    icon: str = ""
    """`package/activity`, where the package has several icons. `open_app` takes it too."""


class Device(Protocol):
    """The least that `Agent(device=...)` needs. docs/python.md lists the optional methods."""

    @property
    def name(self) -> str:
        """The same for every run on this device. Runs on devices of one name take turns."""

    def read(self) -> Node:
        """What is in sight now, under a root whose bounds are the display's."""

    def tap(self, x: int, y: int, /) -> None:
        """Tap once, and return without waiting for the effect."""


class Driver(Protocol):
    """Nothing above this package knows which kind of device it has.

    An input is sent at most once, and a method returns without waiting for its effect.

    A broken link raises `DeviceLost`, an action that fails `ActionError`, and a device that will
    never work as it is set up `SetupError`.
    """

    name: str
    """The same for every run on this device: a serial, `sim`, `browser:URL`."""
    address: str
    """The same for two processes only when they would drive the very same device."""

    def read(self) -> Screen: ...

    def screenshot(self) -> bytes | None:
        """A PNG or JPEG in the screen's coordinates, or None where the window forbids it."""

    def toast(self) -> str | None:
        """The toast shown since the last call, where the device can tell."""

    def tap(self, point: Point) -> None: ...

    def long_press(self, point: Point) -> None: ...

    def swipe(self, start: Point, end: Point, fling: bool = True) -> None:
        """Without `fling`, what is dragged stops where the finger does."""

    def hold(self, point: Point, seconds: float) -> None: ...

    def drag(self, start: Point, end: Point) -> None:
        """Hold until the thing is picked up, then move it."""

    def double_tap(self, point: Point) -> None: ...

    def pinch(self, centre: Point, start: int, end: int) -> None:
        """Two fingers, one on each side, go from one distance from the centre to another."""

    def clipboard(self) -> str: ...

    def press(self, key: Key) -> None: ...

    def hide_keyboard(self) -> None:
        """Asked only while the screen shows one."""

    def type(self, text: str, field: Element | None, append: bool = False) -> None:
        """Put exactly this text in the field, which has the focus; None is a field not in the tree.

        A line break is text: it never presses Enter.
        """

    def find_app(self, name: str) -> App:
        """The installed app with this package or label. Raises `ActionError` when in doubt."""

    def open_app(self, package: str) -> None: ...

    def close_app(self, package: str) -> None: ...

    def app_labels(self, package: str) -> list[str]:
        """What a person calls it. Empty for a part of the system, such as the home screen."""

    def app_version(self, package: str) -> str: ...

    def now(self) -> datetime:
        """The time by the device's own clock and zone."""

    def wake(self) -> bool:
        """Turn the display on and pass a lock that needs no code. False when it stays locked."""

    def reconnect(self) -> None:
        """One try to mend a broken link."""

    def close(self) -> None:
        """Put back what was changed on the device, and let it go."""


@dataclass(frozen=True)
class Attached:
    """A phone as the adb server lists it. `state` is `device` when it is ready for use."""

    serial: str
    state: str
    model: str
