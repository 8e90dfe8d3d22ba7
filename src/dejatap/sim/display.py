"""What the virtual phone shows, and the line between its apps and the wire that serves them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

Box = tuple[int, int, int, int]


@dataclass
class Node:
    """One accessibility node. Bounds are left, top, right, bottom, in pixels."""

    cls: str
    bounds: Box
    text: str = ""
    id: str = ""
    desc: str = ""
    hint: str = ""
    checkable: bool = False
    checked: bool = False
    clickable: bool = False
    long_clickable: bool = False
    enabled: bool = True
    focusable: bool = False
    focused: bool = False
    scrollable: bool = False
    password: bool = False
    selected: bool = False
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Window:
    package: str
    kind: Literal["app", "dialog", "system", "keyboard"]
    root: Node
    display: int = 0


@dataclass
class Frame:
    """The display at one moment."""

    windows: list[Window]
    """Bottom first. The last "app" or "dialog" window is the active one."""
    size: tuple[int, int]
    package: str
    activity: str
    rotation: int = 0
    secure: bool = False
    """Captures of this frame come out black."""
    moving: bool = False
    """Something never stops changing, so `uiautomator dump` finds no idle state."""
    awake: bool = True
    locked: bool = False
    xml: bytes | None = None
    """A recorded dump, served in place of one made from `windows`."""


@dataclass(frozen=True)
class Installed:
    package: str
    label: str
    activity: str
    version: str
    english_label: str = ""
    system: bool = False
    german_label: str = ""
    more_icons: tuple[tuple[str, str], ...] = ()
    """Each further activity that the launcher lists, with its label."""
    scheme: str = ""
    """Of the links that it opens."""

    @property
    def activities(self) -> list[str]:
        return [self.activity, *dict(self.more_icons)] if self.activity else []


class Display(Protocol):
    """The apps of a phone, or a recording of them. The wire calls it under one lock."""

    def frame(self) -> Frame:
        """A new object whenever the tree or the picture has changed."""

    def painter(self) -> Callable[[], Any]:
        """What draws the present frame as a Pillow image. It may be called without the lock."""

    def tap(self, x: int, y: int) -> None: ...

    def long_press(self, x: int, y: int) -> None: ...

    def swipe(self, x1: int, y1: int, x2: int, y2: int, milliseconds: int, held: bool) -> None:
        """`held`: the finger rested before it lifted."""

    def key(self, code: int, ctrl: bool = False) -> None:
        """An Android key code: Back, Home, Enter, Delete, cursor keys, Ctrl+A, power, wake-up."""

    def write(self, text: str, replace: bool) -> bool:
        """Put text at the focused field's cursor, or in place of its text. False with no field."""

    def installed(self) -> Sequence[Installed]: ...

    def launch(self, package: str) -> None: ...

    def stop(self, package: str) -> None: ...

    def clear(self, package: str) -> None:
        """Stop the app and drop its data."""

    def open_link(self, package: str, url: str) -> None: ...

    def take_toast(self) -> str | None:
        """The toast shown since the last call."""

    def settle(self) -> None:
        """Finish at once whatever is loading or on its way."""

    def state(self) -> dict[str, Any]:
        """The truth, as JSON, for judges."""
