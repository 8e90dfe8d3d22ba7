"""Scrolling: by a page, until a text shows, and far enough to reach a clipped target."""

from typing import Literal

from dejatap.actions.watch import Watch
from dejatap.devices.protocol import Point
from dejatap.errors import ActionError
from dejatap.screen import Bounds, Element, Screen

Direction = Literal["down", "up", "left", "right"]
OPPOSITE: dict[Direction, Direction] = {
    "down": "up",
    "up": "down",
    "left": "right",
    "right": "left",
}
# Pages overlap, so a row cut off on one is whole on the next even with some fling.
PAGE_SHARE = 0.6
NUDGE_SHARE = 0.3
MOST_PAGES = 30


def page(
    watch: Watch, direction: Direction, around: Element | None, share: float = PAGE_SHARE
) -> bool:
    """Reveal more of that side, and wait for the list to rest. False when nothing moved."""
    before = watch.screen
    area = _area(before, around)
    x, y = area.centre
    dx = {"right": 1, "left": -1}.get(direction, 0) * round(area.width * share / 2)
    dy = {"down": 1, "up": -1}.get(direction, 0) * round(area.height * share / 2)
    watch.send(watch.device.swipe, (x + dx, y + dy), (x - dx, y - dy))
    # A list follows the finger, so it has moved by now. Only rows that load late are awaited.
    moved = watch.changed_from(before, watch.quiet / 2)
    watch.still()
    return moved


def until_shown(watch: Watch, text: str, direction: Direction, around: Element | None) -> None:
    for way in (direction, OPPOSITE[direction]):
        for _ in range(MOST_PAGES):
            if watch.screen.shows(text):
                return
            watch.may_go_on()
            if not page(watch, way, around):
                break
    if not watch.screen.shows(text):
        raise ActionError(f"Scrolling both ways did not show {text}.")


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
    raise ActionError(f"{target.label or 'The target'} is covered or cut off.")


def _area(screen: Screen, around: Element | None) -> Bounds:
    scroller = screen.scroller(around) or around
    left, top, right, bottom = scroller.bounds if scroller else (0, 0, *screen.size)
    if screen.keyboard and screen.keyboard.top > top:
        bottom = min(bottom, screen.keyboard.top)
    return Bounds(left, top, right, bottom)
