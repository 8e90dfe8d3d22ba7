"""Scrolling: by a page, until a text shows, and far enough to reach a clipped target."""

from collections.abc import Callable
from typing import Literal

from dejatap.actions.watch import Watch
from dejatap.devices.protocol import Point
from dejatap.errors import ActionError
from dejatap.screen import Bounds, Element, Screen, fold

Direction = Literal["down", "up", "left", "right"]
OPPOSITE: dict[Direction, Direction] = {
    "down": "up",
    "up": "down",
    "left": "right",
    "right": "left",
}
# Pages overlap, so a row cut off on one is whole on the next.
PAGE_SHARE = 0.6
# With no fling, a ViewPager turns only when dragged by 0.6 of its length and the touch slop.
TURN_SHARE = 0.7
NUDGE_SHARE = 0.3
MOST_NUDGES_BACK = 4
# With fewer, a row may be longer than what two pages share.
LEAST_ROWS = 4
MOST_PAGES = 30
PAGES_PAST_NAMESAKE = 5


def page(
    watch: Watch, direction: Direction, around: Element | None, share: float | None = None
) -> bool:
    """Reveal more of that side, and wait for the list to rest. False when nothing moved."""
    before = watch.screen
    moved = _drag(watch, direction, around, share)
    # Not upwards, where a list that is pulled past its top may load other rows.
    if moved and direction == "down":
        for _ in range(MOST_NUDGES_BACK):
            if not (
                _ran_on(before, watch.screen, around) and _drag(watch, "up", around, NUDGE_SHARE)
            ):
                break
    return moved


def _drag(watch: Watch, direction: Direction, around: Element | None, share: float | None) -> bool:
    before = watch.screen
    watch.send(watch.device.swipe, *stroke(before, direction, around, share), fling=False)
    # A list follows the finger, so it has moved by now. Only rows that load late are awaited.
    moved = watch.changed_from(before, watch.quiet / 2)
    watch.still()
    return moved


def _ran_on(before: Screen, after: Screen, around: Element | None) -> bool:
    """Whether the list shows none of the rows that it showed, so that some may lie between."""
    scroller = _list(before, around)
    again = scroller in before.elements and after.find(before.locator(scroller))
    if not (scroller and again):
        return False
    old, new = [r.title for r in before.rows(scroller)], [r.title for r in after.rows(again)]
    return min(len(old), len(new)) >= LEAST_ROWS and set(old).isdisjoint(new)


def _list(screen: Screen, around: Element | None) -> Element | None:
    """What would scroll, unless it turns by whole pages."""
    scroller = screen.scroller(around)
    return None if scroller is None or "Pager" in scroller.cls else scroller


def stroke(
    screen: Screen, direction: Direction, around: Element | None, share: float | None = None
) -> tuple[Point, Point]:
    """Where the finger starts and ends."""
    if share is None:
        share = PAGE_SHARE if direction in ("down", "up") and _list(screen, around) else TURN_SHARE
    area = _area(screen, around)
    x, y = area.centre
    dx = {"right": 1, "left": -1}.get(direction, 0) * round(area.width * share / 2)
    dy = {"down": 1, "up": -1}.get(direction, 0) * round(area.height * share / 2)
    return (x + dx, y + dy), (x - dx, y - dy)


def until_shown(watch: Watch, text: str, direction: Direction, around: Element | None) -> None:
    def named(screen: Screen) -> bool:
        return fold(text) in map(fold, screen.texts())

    def shown(screen: Screen) -> bool:
        return screen.shows(text)

    for way in (direction, OPPOSITE[direction]):
        if _pages(watch, way, around, shown, MOST_PAGES):
            # A longer name that holds this one may be another thing: 双层鸡腿堡 is no 鸡腿堡.
            if not _pages(watch, way, around, named, PAGES_PAST_NAMESAKE):
                _pages(watch, OPPOSITE[way], around, shown, PAGES_PAST_NAMESAKE + 1)
            break
    if not shown(watch.screen):
        raise ActionError(f"Scrolling both ways did not show {text}.")


def _pages(
    watch: Watch, way: Direction, around: Element | None, holds: Callable[[Screen], bool], most: int
) -> bool:
    for _ in range(most):
        watch.may_go_on()
        if holds(watch.screen) or not page(watch, way, around):
            break
    return holds(watch.screen)


def reach(watch: Watch, target: Element) -> Point:
    """A point that hits the target, after scrolling it out from under a bar or the keyboard."""
    screen = watch.screen
    if point := screen.tap_point(target):
        return point
    if screen.scroller(target):
        locator = screen.locator(target)
        low = target.bounds.centre[1] > _area(screen, target).centre[1]
        page(watch, "down" if low else "up", target, NUDGE_SHARE)
        found = watch.screen.find(locator)
        if found and (point := watch.screen.tap_point(found)):
            return point
    elif screen.keyboard and screen.keyboard.contains(*target.bounds.centre):
        locator = screen.locator(target)
        watch.send(watch.device.hide_keyboard)
        watch.until(lambda now: not now.keyboard)
        found = watch.still().find(locator)
        if found and (point := watch.screen.tap_point(found)):
            return point
    raise ActionError(f"{target.label or 'The target'} is covered or cut off.")


def _area(screen: Screen, around: Element | None) -> Bounds:
    scroller = screen.scroller(around) or around
    left, top, right, bottom = scroller.bounds if scroller else (0, 0, *screen.size)
    if screen.keyboard and screen.keyboard.top > top:
        bottom = min(bottom, screen.keyboard.top)
    return Bounds(left, top, right, bottom)
