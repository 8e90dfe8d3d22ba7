"""Reading a whole list: each row once and whole, or an error."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from dejatap.actions import scrolling
from dejatap.actions.scrolling import OPPOSITE, Direction
from dejatap.actions.watch import Watch
from dejatap.errors import ActionError
from dejatap.screen import Bounds, Element, Screen
from dejatap.screen.items import Line, as_data, bounds_of, lines_of, texts_of

MOST_PAGES = 60
LONGEST_NOTE = 8000


@dataclass(frozen=True)
class _Seen:
    """A row, and where it lies along the whole list."""

    texts: tuple[str, ...]
    bounds: Bounds
    data: list[dict[str, object]]


class Gathered:
    """The rows of a list's pages. Their places tell equal rows from one row seen twice."""

    def __init__(self, direction: Direction) -> None:
        self._sideways = direction in ("left", "right")
        self._rows: list[_Seen] = []
        self._page: list[Line] = []
        self._offset = 0

    def add(self, screen: Screen, around: Element | None) -> None:
        scroller = screen.scroller(around)
        page: list[Line] = [
            inside
            for line in lines_of(screen)
            if (inside := [item for item in line if _is_in(item.element, scroller)])
        ]
        pairs = [
            (bounds_of(old), bounds_of(new))
            for old in self._page
            for new in page
            if texts_of(old) and texts_of(old) == texts_of(new)
        ]
        shift = self._shift(pairs, page, screen) if self._page else 0
        moved = [new for old, new in pairs if shift in self._distances(old, new)]
        # A heading may stick to the top, and a panel beside the list moves at its own pace.
        known = {new for _, new in pairs if moved and not any(self._in_lane(new, m) for m in moved)}
        stuck = {(texts_of(line), bounds_of(line)) for line in self._page}
        self._offset, self._page = self._offset + shift, page
        for line in page:
            if (texts_of(line), box := bounds_of(line)) not in stuck and box not in known:
                self._take(_Seen(texts_of(line), self._moved(box), as_data(screen, line)))

    def rows(self) -> JsonValue:
        along = sorted(self._rows, key=lambda row: row.bounds[0 if self._sideways else 1])
        rows: JsonValue = [row.data for row in along]  # type: ignore[misc]
        return rows

    def _distances(self, old: Bounds, new: Bounds) -> list[int]:
        """How far each of its two edges has moved, if at all."""
        edges = (0, 2) if self._sideways else (1, 3)
        return [old[edge] - new[edge] for edge in edges if old[edge] != new[edge]]

    def _in_lane(self, one: Bounds, other: Bounds) -> bool:
        """Whether they share a lane along which the list moves."""
        low, high = (1, 3) if self._sideways else (0, 2)
        return one[low] < other[high] and other[low] < one[high]

    def _shift(self, pairs: list[tuple[Bounds, Bounds]], page: list[Line], screen: Screen) -> int:
        """How far the list has moved: the distance that the most rows agree on, by breadth."""
        votes: Counter[int] = Counter()
        for old, new in pairs:
            for distance in self._distances(old, new):
                votes[distance] += new.height if self._sideways else new.width
        if votes:
            return votes.most_common(1)[0][0]
        if [texts_of(line) for line in page] == [texts_of(line) for line in self._page]:
            return 0
        # No row is on both pages, as in a pager.
        return screen.size[0 if self._sideways else 1]

    def _moved(self, box: Bounds) -> Bounds:
        x, y = (self._offset, 0) if self._sideways else (0, self._offset)
        return Bounds(box.left + x, box.top + y, box.right + x, box.bottom + y)

    def _take(self, new: _Seen) -> None:
        same = [row for row in self._rows if _is_same(row, new)]
        # At an edge a row has lost some of its texts, or has fallen apart into them.
        if all(len(row.texts) <= len(new.texts) for row in same):
            self._rows = [row for row in self._rows if row not in same] + [new]


def _is_same(one: _Seen, other: _Seen) -> bool:
    small, large = sorted((one, other), key=lambda row: row.bounds.area)
    alike = set(small.texts) <= set(large.texts) or set(large.texts) <= set(small.texts)
    return alike and large.bounds.contains(*small.bounds.centre)


def _is_in(element: Element, scroller: Element | None) -> bool:
    return scroller is None or (element is not scroller and scroller.holds(element))


def read_whole(watch: Watch, direction: Direction, around: Element | None) -> JsonValue:
    """From its start to its end in that direction. A page with nothing to scroll is whole."""
    scroller = watch.screen.scroller(around)
    locator = watch.screen.locator(scroller) if scroller and around else None
    gathered = Gathered(direction)

    def turn(way: Direction) -> bool:
        watch.may_go_on()
        return scroller is not None and scrolling.page(watch, way, place())

    def place() -> Element | None:
        return watch.screen.find(locator) if locator else None

    gathered.add(watch.still(), place())
    for way in (OPPOSITE[direction], direction):
        for _ in range(MOST_PAGES):
            if not turn(way):
                break
            gathered.add(watch.screen, place())
        else:
            raise ActionError(
                f"The list had not ended after {MOST_PAGES} pages.",
                fix="Narrow it with a search or a filter, or scroll only as far as is needed.",
            )
    return gathered.rows()


def as_note(rows: Any) -> str:
    """What `read_whole` gave, for a model."""
    lines = [" | ".join(text for item in row for text in item["texts"]) for row in rows]
    text = " ¶ ".join(filter(None, lines))
    cut = " … and more, which did not fit here" * (len(text) > LONGEST_NOTE)
    return f"The whole list, with ¶ between rows: {text[:LONGEST_NOTE]}{cut}"
