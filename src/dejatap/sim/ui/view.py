"""What a page is made of. Lengths are in dp: the display's short side is `SHORT_SIDE` of them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

SHORT_SIDE = 400
INK, GREY, LINE, PAPER, WHITE, RED = (
    "#1f2328",
    "#80868f",
    "#e3e5e8",
    "#f4f5f7",
    "#ffffff",
    "#e5372c",
)

Act = Callable[[], object]


@dataclass(eq=False)
class Field:
    """The contents of a text input, which outlive each layout of its page."""

    hint: str = ""
    value: str = ""
    password: bool = False
    multiline: bool = False
    digits: bool = False
    enter: Act | None = None
    cursor: int = 0
    all_selected: bool = False

    def set(self, value: str) -> None:
        self.value, self.cursor, self.all_selected = value, len(value), False

    def insert(self, text: str) -> None:
        if self.all_selected:
            self.set("")
        if self.digits:
            text = "".join(char for char in text if char in "0123456789.")
        self.value = self.value[: self.cursor] + text + self.value[self.cursor :]
        self.cursor += len(text)

    def erase(self, forward: bool) -> None:
        at = self.cursor if forward else self.cursor - 1
        if self.all_selected:
            self.set("")
        elif at >= 0:
            self.value, self.cursor = self.value[:at] + self.value[at + 1 :], at

    def move(self, to: int) -> None:
        self.cursor, self.all_selected = max(0, min(to, len(self.value))), False

    @property
    def shown(self) -> str:
        # Android reports the hint as the text of an empty field.
        return ("•" * len(self.value) if self.password else self.value) or self.hint


@dataclass(eq=False)
class Scroll:
    """How far a list has been moved. `refresh` runs when it is pulled down at its top."""

    offset: float = 0.0
    refresh: Act | None = None


@dataclass(frozen=True)
class Rows:
    """Rows of one height, made only while they are on the display."""

    count: int
    height: float
    make: "Callable[[int], View]"


@dataclass(eq=False, slots=True)
class View:
    cls: str
    kids: Sequence["View"] = ()
    axis: Literal["column", "row", "stack"] = "column"
    text: str = ""
    id: str = ""
    desc: str = ""
    glyph: str = ""
    """A character or a named shape that is drawn but absent from the tree."""
    painted: bool = False
    """The view and its children exist only in pixels."""

    w: float | None = None
    h: float | None = None
    grow: float = 0
    pad: tuple[float, float] = (0, 0)
    gap: float = 0
    center: bool = False
    at: tuple[float, float] | None = None
    """Where in a stack the view sits, as fractions of the free room. It fills the stack if None."""

    size: float = 15
    lines: int = 1
    bold: bool = False
    color: str = INK
    bg: str = ""
    radius: float = 0

    tap: Act | None = None
    hold: Act | None = None
    flick: Callable[[int], object] | None = None
    """Called with 1 for a swipe to the left and -1 for one to the right."""
    slide: Callable[[float], object] | None = None
    """Called with the share of its width at which it was tapped."""
    turn: Callable[[float], object] | None = None
    """Called with how far it was dragged upwards."""
    commits: bool = False
    """A tap cannot be undone, so no fault moves a tap here."""
    checked: bool | None = None
    selected: bool = False
    enabled: bool = True
    field: Field | None = None
    scroll: Scroll | None = None
    rows: Rows | None = None

    def labels(self) -> Iterator[str]:
        yield from filter(None, (self.text, self.desc, self.glyph, self.id))
        for kid in self.kids:
            yield from kid.labels()
