"""Which control each visible text belongs to. Rendering and locating both read a screen so."""

from bisect import bisect_left, bisect_right
from collections import defaultdict

from dejatap.screen.element import Element
from dejatap.screen.layers import Layers
from dejatap.screen.meaning import is_state
from dejatap.screen.text import has_letters, id_words, is_figure, readable

# A tappable thing larger than this is a page or a panel: its texts stand by themselves.
_PANEL_SHARE = 0.45
_TITLE_IDS = {"title", "name"}


class Outline:
    def __init__(self, layers: Layers) -> None:
        self.display = layers.display
        self.elements = layers.visible
        self.shown = frozenset(self.elements)
        self.controls = [element for element in self.elements if element.tappable]
        self.worded = [element for element in self.elements if element.words]
        self._orders = [element.order for element in self.elements]
        self._worded_orders = [element.order for element in self.worded]
        self._owners: dict[Element, Element] = {}
        self._parts: defaultdict[Element, list[Element]] = defaultdict(list)
        around: list[Element] = []
        for element in self.elements:
            while around and around[-1].last < element.order:
                around.pop()
            if element.tappable and not self.is_panel(element):
                around.append(element)
            elif element.tappable or element.scrollable:
                around.clear()
            if around:
                self._owners[element] = around[-1]
                self._parts[around[-1]].append(element)

    def is_panel(self, element: Element) -> bool:
        large = element.bounds.area > _PANEL_SHARE * self.display.area
        return large and element.last - element.order > 4

    def owner(self, element: Element) -> Element:
        """The control that it is a part of, else itself."""
        return self._owners.get(element, element)

    def parts(self, element: Element) -> list[Element]:
        """A control and what it holds, without the controls inside it."""
        return self._parts.get(element) or [element]

    def inside(self, element: Element) -> tuple[Element, ...]:
        start = bisect_left(self._orders, element.order)
        return self.elements[start : bisect_right(self._orders, element.last)]

    def worded_inside(self, element: Element) -> list[Element]:
        start = bisect_left(self._worded_orders, element.order)
        return self.worded[start : bisect_right(self._worded_orders, element.last)]

    def count_worded(self, element: Element) -> int:
        orders = self._worded_orders
        return bisect_right(orders, element.last) - bisect_left(orders, element.order)

    def neighbours(self, element: Element) -> tuple[Element | None, Element | None]:
        """The texts just before it and just after it."""
        start = bisect_left(self._worded_orders, element.order)
        end = bisect_right(self._worded_orders, element.last)
        before = self.worded[start - 1] if start else None
        return before, self.worded[end] if end < len(self.worded) else None

    def is_state(self, element: Element) -> bool:
        """Whether it is a switch that says only where it stands, which is no name for it."""
        return element.checkable and element.role != "radio" and is_state(element.words)

    def names(self, element: Element) -> list[str]:
        """The texts that a person would call it by, the chief one first."""
        if element.editable:
            return [name for name in map(readable, (element.hint, element.description)) if name]
        if element.role == "slider":
            return [name for name in [readable(element.description)] if name]
        worded = [part for part in self.parts(element) if part.words and not self.is_state(part)]
        if not worded and element.role == "button" and not self.is_panel(element):
            worded = [part for part in self.worded_inside(element) if not part.editable]
        if len(worded) > 1:
            worded.sort(key=lambda part: (part is not element, *title_rank(part)))
        return list(dict.fromkeys(part.words for part in worded))


def is_title(element: Element) -> bool:
    words = id_words(element.id)
    return not _TITLE_IDS.isdisjoint(words) and "sub" not in words


def title_rank(element: Element) -> tuple[bool, bool, bool]:
    """Sorts a row's name ahead of its badges, prices and icons."""
    nameless = is_figure(element.words) or not has_letters(element.words)
    return nameless, not is_title(element), not element.text
