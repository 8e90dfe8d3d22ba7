"""What a step comes to on the display, whichever action spells it."""

from dataclasses import dataclass
from math import dist
from typing import Literal

from dejatap.actions.call import Call
from dejatap.screen import Element, Screen

TAPS = frozenset({"tap", "long_press", "tap_at"})
ON_SCREEN = TAPS | {
    "type",
    "set",
    "set_value",
    "scroll",
    "scroll_to",
    "press",
    "swipe",
    "read",
    "read_list",
}
BUILT_IN = ON_SCREEN | {"open_app", "close_app", "wait"}
LEAVING_KEYS = frozenset({"back", "home"})
_ENTER_KEYS = frozenset({"enter", "numpad_enter", "dpad_center", "return", "send", "go", "66"})
# Of the display's width. Android's touch slop is 8 dp, which is 0.02; this leaves a margin.
SLOP = 0.05

Point = tuple[int, int]


@dataclass(frozen=True)
class Gesture:
    kind: Literal["tap", "hold", "enter", "type", "switch", "value", "sideways", "key", "look"]
    element: Element | None = None
    y: int = 0


def gesture_of(call: Call, screen: Screen, element: Element | None) -> Gesture:
    call = call.as_plain_gesture()
    y = element.bounds.centre[1] if element else screen.size[1] // 2
    match call.action:
        case "tap":
            return Gesture("tap", element, y)
        case "set_value":
            return Gesture("value", element, y)
        case "long_press":
            return Gesture("hold", element, y)
        case "tap_at":
            return _at(screen, _point(call, screen, "x", "y"), bool(call.args.get("long")))
        case "swipe":
            return _swipe(
                screen, _point(call, screen, "x1", "y1"), _point(call, screen, "x2", "y2")
            )
        case "scroll" | "scroll_to" if call.args.get("direction") in ("left", "right"):
            # The finger crosses the middle of what scrolls, where there may be a row.
            under = screen.scroller(element) or element
            middle = under.bounds.centre if under else (screen.size[0] // 2, y)
            turns = under is not None and under.widget.sideways
            return Gesture("look" if turns else "sideways", screen.at(*middle), middle[1])
        case "type":
            return Gesture("type", element or screen.focused)
        case "set" if element:
            switch = screen.switch_of(element)
            return Gesture("switch" if switch else "tap", switch or element, y)
        case "press" if key_of(call) not in LEAVING_KEYS:
            return Gesture("enter" if key_of(call) in _ENTER_KEYS else "key", screen.focused)
    return Gesture("look")


def key_of(call: Call) -> str:
    return str(call.args.get("key", "")).lower().removeprefix("keycode_")


def _at(screen: Screen, point: Point, long: bool = False) -> Gesture:
    x, y = point
    if (keys := screen.keyboard) and keys.contains(x, y):
        # Keyboards put their action key in the bottom right corner.
        corner = x > keys.left + 0.75 * keys.width and y > keys.top + 0.6 * keys.height
        return Gesture("enter" if corner else "key", screen.focused)
    under = screen.at(x, y)
    if under and under.bounds.height > screen.size[1] / 2 and _holds_read_words(under):
        # They lie about on a canvas, and are no caption of it.
        under = None
    return Gesture("hold" if long else "tap", under, y)


def _holds_read_words(element: Element) -> bool:
    return any(child.origin == "ocr" for child in element.children)


def _swipe(screen: Screen, start: Point, end: Point) -> Gesture:
    """A view takes a finger that never left it for a tap, unless a list took it for a scroll."""
    under = screen.at(*start)
    sideways = abs(end[0] - start[0]) > abs(end[1] - start[1])
    if dist(start, end) < SLOP * screen.size[0]:
        return _at(screen, start)
    if under and under.clickable and under.role != "slider" and under.bounds.contains(*end):
        taken = screen.row_of(under) if sideways else any(a.scrollable for a in under.ancestors())
        if not (taken or under.scrollable or under.bounds.height > screen.size[1] / 2):
            return Gesture("tap", under, start[1])
    return Gesture("sideways", under, start[1]) if sideways else Gesture("look")


def _point(call: Call, screen: Screen, *names: str) -> Point:
    x, y = (
        min(round(float(str(call.args.get(name, 0))) * side / 1000), side - 1)
        for name, side in zip(names, screen.size, strict=True)
    )
    return x, y
