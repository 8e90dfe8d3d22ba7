"""Where a tap lands, and where to tap so that it lands on a given element."""

from dejatap.screen.bounds import Bounds
from dejatap.screen.element import Element
from dejatap.screen.layers import Layers
from dejatap.screen.outline import Outline

# As a share of the display's shorter side: 16 px of 1080, about a millimetre.
_SLIVER = 0.015
# Each obstacle splits the free area in up to four; the largest few are enough to find a point.
_AREAS_KEPT = 12


def element_at(outline: Outline, x: float, y: float) -> Element | None:
    here = [element for element in outline.elements if element.bounds.contains(x, y)]
    top = None
    for control in here:
        if control.tappable and (top is None or _is_over(control, top)):
            top = control
    if top is not None and not outline.is_panel(top):
        return top
    worded = [element for element in here if element.words and (top is None or top.holds(element))]
    if top is not None and not worded:
        return top
    return min(
        worded + here[::-1],
        key=lambda e: (not e.words or bool(e.children), e.bounds.area),
        default=None,
    )


def _is_over(one: Element, other: Element) -> bool:
    """Dumps list siblings by position, not by depth, so the order in the tree says little."""
    if one.holds(other) or other.holds(one):
        return one.order > other.order
    mine, theirs = _branch(one, other), _branch(other, one)
    if mine.parent is None:
        return mine.bounds.area < theirs.bounds.area
    if mine.drawing_order != theirs.drawing_order and min(mine.drawing_order, theirs.drawing_order):
        return mine.drawing_order > theirs.drawing_order
    if _scrolls(one, mine) != _scrolls(other, theirs):
        fixed, moving = (other, mine) if _scrolls(one, mine) else (one, theirs)
        if fixed.bounds.area < moving.bounds.area / 2:
            return fixed is one
    return (one.bounds.area, other.order) < (other.bounds.area, one.order)


def _branch(element: Element, other: Element) -> Element:
    """The outermost thing around `element` that does not hold `other`."""
    while element.parent is not None and not element.parent.holds(other):
        element = element.parent
    return element


def _scrolls(element: Element, branch: Element) -> bool:
    return any(above.role == "list" for above in element.ancestors() if branch.holds(above))


def tap_point(outline: Outline, layers: Layers, element: Element) -> tuple[int, int] | None:
    if element not in outline.shown:
        return None
    box = element.bounds.clip(layers.display)
    for above in element.ancestors():
        if above.scrollable and above.bounds.area:
            box = box.clip(above.bounds)
    over = [
        control
        for control in outline.controls
        if control.bounds.overlaps(box)
        and not control.holds(element)
        and _is_over(control, element)
    ]
    system = [bar.bounds for bar in layers.bars] + ([layers.keyboard] if layers.keyboard else [])
    outside = system + [control.bounds for control in over if not element.holds(control)]
    inner = [control for control in over if element.holds(control)]
    least = _SLIVER * min(layers.display.width, layers.display.height)
    point = _free_point(box, outside + [control.bounds for control in inner], least)
    if point is None and len({outline.owner(control).bounds for control in inner}) == 1:
        # A wrapper that one control fills is that control.
        return _free_point(box, outside, least)
    return point


def _free_point(box: Bounds, obstacles: list[Bounds], least: float) -> tuple[int, int] | None:
    free = [box] if min(box.width, box.height) >= max(least, 1) else []
    for obstacle in obstacles:
        rest = {side for area in free for side in area.without(obstacle)}
        wide = [side for side in rest if min(side.width, side.height) >= least]
        free = sorted(wide, key=lambda side: (-side.area, side))[:_AREAS_KEPT]
    x, y = box.centre
    for area in free:
        if area.contains(x - least, y - least) and area.contains(x + least, y + least):
            return x, y
    return free[0].centre if free else None
