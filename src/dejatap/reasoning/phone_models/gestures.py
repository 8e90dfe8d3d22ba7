"""From points on a model's grid to calls. This is the only place where they are converted."""

import re
from dataclasses import dataclass

from dejatap.actions.builtin import to_pixels
from dejatap.actions.call import Call, Target
from dejatap.reasoning.models import Unusable
from dejatap.screen import Element, Screen

# An element over this share of the screen is a canvas, a map or a page: the point is what counts.
LARGEST_TARGET = 0.25
# A swipe this long, and this much more along one axis than the other, is meant to turn a page.
SHORTEST_SCROLL = 150
STRAIGHT = 3


@dataclass(frozen=True)
class Grid:
    screen: Screen
    side: int
    """What the model calls the screen's full width, and its full height."""

    def tap(self, point: object, long: bool = False) -> Call:
        x, y = self._thousandths(point)
        element = self._element(x, y)
        if element is None:
            return Call(action="tap_at", args={"x": x, "y": y} | ({"long": True} if long else {}))
        return Call(action="long_press" if long else "tap", target=Target.of(self.screen, element))

    def swipe(self, start: object, end: object) -> Call:
        """Over the main list it becomes a scroll, which a skill can repeat on other content."""
        (x1, y1), (x2, y2) = self._thousandths(start), self._thousandths(end)
        under = self.screen.at(*to_pixels(self.screen, x1, y1))
        scroller = under and under.role != "slider" and self.screen.scroller(under)
        upright = abs(y2 - y1) >= max(SHORTEST_SCROLL, STRAIGHT * abs(x2 - x1))
        if upright and scroller and scroller is self.screen.scroller():
            return Call(action="scroll", args={"direction": "down" if y2 < y1 else "up"})
        return Call(action="swipe", args={"x1": x1, "y1": y1, "x2": x2, "y2": y2})

    def type(self, text: object) -> Call:
        if not isinstance(text, str):
            raise Unusable("typing needs a text")
        field = self.screen.focused
        return Call(
            action="type", args={"text": text}, target=field and Target.of(self.screen, field)
        )

    def _element(self, x: int, y: int) -> Element | None:
        width, height = self.screen.size
        element = self.screen.at(*to_pixels(self.screen, x, y))
        if element is None or element.role == "slider" or not (element.tappable or element.words):
            return None
        return element if element.bounds.area <= LARGEST_TARGET * width * height else None

    def _thousandths(self, point: object) -> tuple[int, int]:
        numbers = point if isinstance(point, list) else []
        if len(numbers) not in (2, 4) or not all(type(n) in (int, float) for n in numbers):
            raise Unusable("a point is two numbers, [x, y]")
        # Fractions of the screen would all land in its top left corner.
        if not all(0 <= n <= self.side and not 0 < n < 1 for n in numbers):
            raise Unusable(f"the point {numbers} is off the grid, which runs from 0 to 999")
        x, y = (sum(axis) / len(axis) for axis in (numbers[::2], numbers[1::2]))
        return round(x * 1000 / self.side), round(y * 1000 / self.side)


def press(key: object) -> Call:
    name = re.sub(r"\W", "", str(key)).lower()
    return Call(action="press", args={"key": name})
