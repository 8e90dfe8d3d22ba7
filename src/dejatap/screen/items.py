"""A screen as a program reads it: rows of items, each item one line of what a model is shown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dejatap.screen.bounds import Bounds
from dejatap.screen.dials import wheels
from dejatap.screen.element import Element
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.rendering import Rendering
from dejatap.screen.screen import Screen
from dejatap.screen.text import readable

_WHOLE = 10**9


@dataclass(frozen=True)
class Item:
    element: Element
    role: str
    texts: tuple[str, ...]
    value: str
    checked: bool | None
    selected: bool

    @property
    def state(self) -> tuple[object, ...]:
        """Equal for two items that a person could not tell apart."""
        return self.role, self.texts, self.value, self.checked, self.selected


Line = Sequence[Item]
"""The items of one row of a list, or those that stand side by side."""


@once_a_screen
def numbered(screen: Screen) -> Rendering:
    """With nothing left out, so that a program and its writer count the same items."""
    return screen.render("", _WHOLE)


@once_a_screen
def items_by_element(screen: Screen) -> dict[Element, Item]:
    """The item that each element is, or is a part of."""
    rendering, parts = numbered(screen), defaultdict(list)
    for element in screen.elements:
        if (number := rendering.number(element)) is not None:
            parts[number].append(element)
    items: dict[Element, Item] = {}
    chosen = {each.element: each.chosen.words for each in wheels(screen.elements, min(screen.size))}
    for number, element in rendering.elements.items():
        item = _item(element, parts[number])
        item = replace(item, value=chosen[element]) if element in chosen else item
        items |= dict.fromkeys([element, *parts[number]], item)
    return items


def _item(element: Element, parts: list[Element]) -> Item:
    switch = next((part for part in parts if part.checkable), None)
    if element.editable:
        said = [element.hint, element.description]
    else:
        said = [text for part in parts for text in (part.words, part.description)]
    return Item(
        element=element,
        role="select" if element.widget.select else (switch or element).role,
        texts=tuple(dict.fromkeys(filter(None, map(readable, said)))),
        value=element.value if element.editable and not element.password else "",
        checked=switch.checked if switch and switch.tells_state else None,
        selected=any(part.selected for part in parts),
    )


@once_a_screen
def lines_of(screen: Screen) -> list[Line]:
    lines: list[list[Item]] = []
    last: Element | None = None
    for item in dict.fromkeys(items_by_element(screen).values()):
        row = screen.row_of(item.element) if item.role != "list" else None
        holder = row.element if row else None
        beside = lines and not (holder or last) and _level(lines[-1][0], item)
        if beside or (holder and holder is last):
            lines[-1].append(item)
        else:
            lines.append([item])
        last = holder
    return list(lines)


def _level(one: Item, other: Item) -> bool:
    a, b = one.element.bounds, other.element.bounds
    both = a.top <= b.centre[1] < a.bottom and b.top <= a.centre[1] < b.bottom
    return both and "list" not in (one.role, other.role)


def texts_of(line: Line) -> tuple[str, ...]:
    return tuple(text for item in line for text in item.texts)


def bounds_of(line: Line) -> Bounds:
    lefts, tops, rights, bottoms = zip(*(item.element.bounds for item in line), strict=True)
    return Bounds(min(lefts), min(tops), max(rights), max(bottoms))


def as_data(screen: Screen, line: Line) -> list[dict[str, object]]:
    """For the sandbox and the journal."""
    width, height = (max(side, 1) for side in screen.size)
    return [
        {
            "role": item.role,
            "texts": list(item.texts),
            "value": item.value,
            "checked": item.checked,
            "selected": item.selected,
            "enabled": item.element.enabled,
            "tappable": item.element.tappable,
            "id": item.element.id.rpartition("/")[2],
            "x": item.element.bounds.centre[0] * 1000 // width,
            "y": item.element.bounds.centre[1] * 1000 // height,
        }
        for item in line
    ]
