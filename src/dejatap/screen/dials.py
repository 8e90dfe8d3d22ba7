"""Controls that hold a value: wheels, sliders, steppers and selects, and what they read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from dejatap.language.text import fold
from dejatap.screen.element import Element
from dejatap.screen.text import is_figure

_NUMBER = re.compile(r"(?:(?<![\w.])-)?\d+(?:\.\d+)?")
_MOST_NOTCHES = 9
_LONGEST_NOTCH = 16
# A wheel is at most this many times as high as the display is wide; a page's list is higher.
_WHEEL_HEIGHT = 0.8


@dataclass(frozen=True)
class Wheel:
    element: Element
    notches: tuple[Element, ...]
    """The values in sight, from the top."""
    chosen: Element
    pitch: float

    @property
    def askew(self) -> float:
        """How far below the middle the chosen value stands, in notches. Not every wheel snaps."""
        return (self.chosen.bounds.centre[1] - self.element.bounds.centre[1]) / self.pitch


@dataclass(frozen=True)
class Stepper:
    less: Element
    count: Element
    more: Element


def numbers(text: str) -> list[float]:
    return [float(found) for found in _NUMBER.findall(fold(text).replace("−", "-"))]


def number(text: str) -> float | None:
    """The one number in it."""
    found = numbers(text)
    return found[0] if len(found) == 1 else None


def means(shown: str, wanted: str) -> bool:
    """The same text, or the same number where at most one of them names a unit: 7 is 07."""
    units = {_NUMBER.sub("", fold(text)).strip() for text in (shown, wanted)} - {""}
    counts = number(shown) is not None and number(shown) == number(wanted) and len(units) < 2
    return counts or fold(shown) == fold(wanted)


def as_wheel(element: Element, display_width: int) -> Wheel | None:
    """A column of short values at even distances, one of them in its middle."""
    box, declared = element.bounds, element.widget.wheel
    if not (declared or (element.scrollable and box.height < _WHEEL_HEIGHT * display_width)):
        return None
    shown = (e for e in element.walk() if e is not element and e.words and e.bounds.overlaps(box))
    notches = sorted(shown, key=lambda e: e.bounds.top)
    if not (1 if declared else 2) <= len(notches) <= _MOST_NOTCHES:
        return None
    x, y = box.centre
    chosen = min(notches, key=lambda e: abs(e.bounds.centre[1] - y))
    gaps = [b.bounds.centre[1] - a.bounds.centre[1] for a, b in pairwise(notches)]
    pitch = max(gaps, default=box.height / 3)
    fits = (
        min(gaps, default=0) > pitch / 2
        and abs(chosen.bounds.centre[1] - y) <= pitch * (0.55 if len(notches) > 2 else 0.1)
        and all(abs(e.bounds.centre[0] - x) < box.width / 8 for e in notches)
        and all(len(e.words) <= _LONGEST_NOTCH and e.bounds.width < box.width for e in notches)
    )
    return Wheel(element, tuple(notches), chosen, pitch) if declared or fits else None


def wheels(elements: Sequence[Element], display_width: int) -> list[Wheel]:
    """From the left."""
    found = filter(None, (as_wheel(element, display_width) for element in elements))
    return sorted(found, key=lambda wheel: wheel.element.bounds.left)


def readouts(slider: Element, elements: Sequence[Element]) -> list[float]:
    """The numbers that may be its value: its own, or else those that stand close to it."""
    for text in (slider.text, slider.description):
        if (own := number(text)) is not None:
            return [own]
    box = slider.bounds
    near = [
        e
        for e in elements
        if e.words and abs(e.bounds.centre[1] - box.centre[1]) < box.height + 2 * e.bounds.height
    ]
    others = [e for e in elements if e.role == "slider" and e is not slider]

    def is_its(text: Element) -> bool:
        y = text.bounds.centre[1]
        return all(abs(y - box.centre[1]) <= abs(y - o.bounds.centre[1]) for o in others)

    return [found for e in near if is_its(e) and (found := number(e.words)) is not None]


def stepper_at(target: Element, elements: Sequence[Element]) -> Stepper | None:
    """The count between two small buttons of one size that it is, holds or is level with."""
    found = [
        stepper
        for count in elements
        if count.words and is_figure(count.words) and number(count.words) is not None
        if target.bounds.top <= count.bounds.centre[1] < target.bounds.bottom
        if (stepper := _flanked(count, elements))
    ]
    own = [s for s in found if any(target.holds(e) for e in (s.less, s.count, s.more))] or found
    return own[0] if len(own) == 1 else None


def _flanked(count: Element, elements: Sequence[Element]) -> Stepper | None:
    x, y = count.bounds.centre
    keys = [
        e
        for e in elements
        if e.role == "button"
        and e.bounds.top <= y < e.bounds.bottom
        and e.bounds.width < 2 * e.bounds.height
        and abs(e.bounds.centre[0] - x) < count.bounds.width / 2 + 2 * e.bounds.width
        and not any(inner.text[:1].isalnum() for inner in e.walk())
    ]
    left = [key for key in keys if key.bounds.centre[0] < count.bounds.left]
    right = [key for key in keys if key.bounds.centre[0] >= count.bounds.right]
    if len(left) != 1 or len(right) != 1:
        return None
    alike = abs(left[0].bounds.width - right[0].bounds.width) <= left[0].bounds.width / 5
    return Stepper(left[0], count, right[0]) if alike else None
