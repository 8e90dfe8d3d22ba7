"""Places views on the display, giving the tree, the marks to draw and the spots to touch."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from dejatap.sim.display import Box, Node
from dejatap.sim.ui.text import LINE_HEIGHT, ems, wrap
from dejatap.sim.ui.view import Field, View

Rect = tuple[float, float, float, float]
"""Left, top, width and height, in dp."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A placed view: its whole box, and the part that its ancestors leave visible."""

    view: View
    box: Box
    visible: Box
    focused: bool

    def holds(self, x: int, y: int) -> bool:
        left, top, right, bottom = self.visible
        return left <= x < right and top <= y < bottom


class Scene:
    """One window, laid out."""

    def __init__(
        self,
        view: View,
        rect: Rect,
        unit: float,
        ids: Callable[[str], str],
        focus: Field | None = None,
    ) -> None:
        self.unit, self._ids, self._focus = unit, ids, focus
        self.marks: list[Mark] = []
        self.box = self._pixels(rect)
        self.root = self._place(view, rect, self.box) or Node(view.cls, self.box)

    def under(self, x: int, y: int) -> Iterator[Mark]:
        """The marks at a point, topmost first."""
        return (mark for mark in reversed(self.marks) if mark.holds(x, y))

    def target(self, x: int, y: int) -> Mark | None:
        """What takes a tap at a point."""
        return next((mark for mark in self.under(x, y) if mark.view.tap or mark.view.field), None)

    def _pixels(self, rect: Rect) -> Box:
        x, y, w, h = rect
        unit = self.unit
        return round(x * unit), round(y * unit), round((x + w) * unit), round((y + h) * unit)

    def _place(self, view: View, rect: Rect, clip: Box) -> Node | None:
        box = self._pixels(rect)
        seen = (
            max(box[0], clip[0]),
            max(box[1], clip[1]),
            min(box[2], clip[2]),
            min(box[3], clip[3]),
        )
        if seen[0] >= seen[2] or seen[1] >= seen[3]:
            return None
        focused = view.field is not None and view.field is self._focus
        self.marks.append(Mark(view, box, seen, focused))
        placed = [self._place(kid, spot, seen) for kid, spot in _arrange(view, rect)]
        if view.painted:
            return None
        touchable = bool(view.tap or view.field)
        return Node(
            view.cls if "." in view.cls else f"android.widget.{view.cls}",
            seen,
            text=view.field.shown if view.field else view.text,
            id=view.id if ":" in view.id or not view.id else self._ids(view.id),
            desc=view.desc,
            hint=view.field.hint if view.field else "",
            checkable=view.checked is not None,
            checked=bool(view.checked),
            clickable=touchable,
            long_clickable=bool(view.hold or view.field),
            enabled=view.enabled,
            focusable=touchable or view.scroll is not None,
            focused=focused,
            scrollable=bool(view.flick or (view.scroll and _overflow(view, rect[2], rect[3]))),
            password=bool(view.field and view.field.password),
            selected=view.selected,
            children=[node for node in placed if node],
        )


def width(view: View, room: float) -> float:
    if view.w is not None:
        return min(view.w, room)
    if not view.kids:
        return min(room, ems(view.text or view.glyph) * view.size + 2 * view.pad[0] + 1)
    widths = [width(kid, room) for kid in view.kids]
    inner = sum(widths) + view.gap * (len(widths) - 1) if view.axis == "row" else max(widths)
    return min(room, inner + 2 * view.pad[0])


def height(view: View, w: float) -> float:
    if view.h is not None:
        return view.h
    room = w - 2 * view.pad[0]
    if not view.kids:
        text = view.text or view.glyph
        inner = (
            len(wrap(text, room / view.size, view.lines)) * view.size * LINE_HEIGHT if text else 0
        )
    elif view.axis == "row":
        inner = max(map(height, view.kids, _shares(view, room)))
    elif view.axis == "stack":
        inner = max(height(kid, room) for kid in view.kids)
    else:
        inner = sum(height(kid, room) for kid in view.kids) + view.gap * (len(view.kids) - 1)
    return inner + 2 * view.pad[1]


def _shares(row: View, room: float) -> list[float]:
    fixed = [0 if kid.grow else width(kid, room) for kid in row.kids]
    return _spread(row, fixed, room)


def _spread(view: View, fixed: list[float], room: float) -> list[float]:
    free = max(0, room - sum(fixed) - view.gap * (len(fixed) - 1))
    weight = sum(kid.grow for kid in view.kids) or 1
    return [own + free * kid.grow / weight for kid, own in zip(view.kids, fixed, strict=True)]


def _overflow(view: View, w: float, h: float) -> float:
    rows = view.rows.count * view.rows.height if view.rows else 0
    head = sum(height(kid, w - 2 * view.pad[0]) + view.gap for kid in view.kids)
    return max(0, head + rows + 2 * view.pad[1] - h)


def _arrange(view: View, rect: Rect) -> Iterator[tuple[View, Rect]]:
    if not view.kids and not view.rows:
        return iter(())
    x, y, w, h = rect
    inner = x + view.pad[0], y + view.pad[1], w - 2 * view.pad[0], h - 2 * view.pad[1]
    if view.scroll:
        view.scroll.offset = max(0, min(view.scroll.offset, _overflow(view, w, h)))
        return _scrolled(view, inner, view.scroll.offset)
    return {"column": _column, "row": _row, "stack": _stack}[view.axis](view, inner)


def _scrolled(view: View, rect: Rect, offset: float) -> Iterator[tuple[View, Rect]]:
    x, top, w, h = rect
    y = top - offset
    for kid in view.kids:
        tall = height(kid, w)
        yield kid, (x, y, w, tall)
        y += tall + view.gap
    if rows := view.rows:
        first = max(0, int((top - y) // rows.height))
        for index in range(first, min(rows.count, int((top + h - y) // rows.height) + 1)):
            yield rows.make(index), (x, y + index * rows.height, w, rows.height - view.gap)


def _column(view: View, rect: Rect) -> Iterator[tuple[View, Rect]]:
    x, y, w, h = rect
    widths = [width(kid, w) if view.center or kid.w else w for kid in view.kids]
    fixed = [
        0 if kid.grow else height(kid, own) for kid, own in zip(view.kids, widths, strict=True)
    ]
    heights = _spread(view, fixed, h)
    if view.center:
        y += max(0, h - sum(heights) - view.gap * (len(heights) - 1)) / 2
    for kid, wide, tall in zip(view.kids, widths, heights, strict=True):
        yield kid, (x + (w - wide) / 2 * view.center, y, wide, tall)
        y += tall + view.gap


def _row(view: View, rect: Rect) -> Iterator[tuple[View, Rect]]:
    x, y, w, h = rect
    for kid, wide in zip(view.kids, _shares(view, w), strict=True):
        tall = h if kid.scroll else min(h, height(kid, wide))
        yield kid, (x, y + (h - tall) / 2, wide, tall)
        x += wide + view.gap


def _stack(view: View, rect: Rect) -> Iterator[tuple[View, Rect]]:
    x, y, w, h = rect
    for kid in view.kids:
        if kid.at is None:
            yield kid, rect
        else:
            wide = width(kid, w)
            tall = min(h, height(kid, wide))
            yield kid, (x + (w - wide) * kid.at[0], y + (h - tall) * kid.at[1], wide, tall)
