"""How well an element fits a learned locator.

What an element says, and the row that it is in, decide whether it can be the target at all.
Its id, kind and place add to that, and never make up for a label that means something else.
"""

import math

from dejatap.screen.locator import Locator
from dejatap.screen.meaning import Kinship, id_says, id_senses, kinship, telling_words
from dejatap.screen.text import fold
from dejatap.screen.traits import Traits

ENOUGH = 5.0
# More than a place can add to a labelled element, so position never picks between equals.
MARGIN = 1.1

_LABEL = {Kinship.SAME: 6.0, Kinship.REWORDED: 4.2, Kinship.OVERLAPPING: 2.6}
_FAMILIES = {
    "field": "field",
    "list": "list",
    "web": "list",
    "slider": "slider",
    "progress": "progress",
}
_PLAIN = ("text", "image", "group")
# In thousandths of the display's width: about one toolbar button.
_NEARBY = 120


def weigh(locator: Locator, traits: Traits) -> float:
    """`ENOUGH` or more for an element that may be the target."""
    role = traits.element.role
    if _FAMILIES.get(locator.role) != _FAMILIES.get(role):
        return 0
    identity = _identity(locator, traits)
    if identity is None or not _in_its_row(locator, traits):
        return 0
    kind = 0.5 * (locator.cls == traits.cls) + 0.5 * (locator.role == role)
    if (locator.role in _PLAIN) != (role in _PLAIN):
        kind -= 0.8
    setting = 0.4 * (locator.under == traits.under) + 0.4 * bool(
        locator.inner and locator.inner == traits.inner
    )
    return identity + _id(locator, traits) + kind + setting + _company(locator, traits)


def _identity(locator: Locator, traits: Traits) -> float | None:
    name = locator.text or locator.desc
    closeness = _closeness(locator, traits)
    if not name:
        return _unnamed(locator, traits, closeness)
    if not traits.name:
        if id_says(traits.element.id or traits.inner, name) and not locator.repeated:
            return 3.6 + closeness
        return 1.5 + closeness if _same_own_id(locator, traits) else None
    related = kinship(name, traits.name)
    if related is not Kinship.SAME and fold(name) in map(fold, traits.names[1:]):
        return _LABEL[Kinship.REWORDED] + closeness
    if locator.value and related is not Kinship.SAME and fold(locator.value) in fold(name):
        return None
    if related is Kinship.OVERLAPPING and (locator.repeated or locator.row):
        return None
    if related in _LABEL:
        return _LABEL[related] + closeness
    # A search bar's suggestion or a picker's choice is data, and the id names the control.
    shows_data = related is Kinship.UNRELATED or locator.role in ("field", "slider")
    return 1.5 + closeness if shows_data and _same_own_id(locator, traits) else None


def _unnamed(locator: Locator, traits: Traits, closeness: float) -> float | None:
    if locator.id and locator.id == traits.element.id:
        return 2.0 + closeness
    mine, theirs = (
        id_senses(locator.id or locator.inner),
        id_senses(traits.element.id or traits.inner),
    )
    if mine and theirs and not mine & theirs and locator.role not in _FAMILIES:
        return None
    if traits.name and not traits.element.editable and locator.place:
        if id_says(locator.id or locator.inner, traits.name):
            return 3.6 + closeness
        if mine or traits.element.text or locator.cls != traits.cls:
            return None
    if locator.place is None:
        return 3.8 if locator.cls == traits.cls else None
    anchored = bool(locator.row) or locator.role in _FAMILIES
    return (2.6 if anchored else 1.2) + 3 * closeness


def _same_own_id(locator: Locator, traits: Traits) -> bool:
    own = not (locator.repeated and not locator.row) and (bool(locator.row) or not traits.shares_id)
    return own and locator.id == traits.element.id and bool(telling_words(locator.id))


def _id(locator: Locator, traits: Traits) -> float:
    if not (locator.id and traits.element.id):
        return 0
    if locator.id == traits.element.id:
        return (
            2.5
            if not locator.repeated or locator.row or not (locator.text or locator.desc)
            else 1.2
        )
    mine, theirs = id_senses(locator.id), id_senses(traits.element.id)
    if not (mine and theirs):
        return 0
    return 2.0 * len(mine & theirs) / len(mine | theirs) - 0.5


def _closeness(locator: Locator, traits: Traits) -> float:
    """1 in the same place at the same size, falling to 0. In a row, height on screen is no sign."""
    if locator.place is None:
        return 0
    (x, y, width, height), (new_x, new_y, new_width, new_height) = locator.place, traits.place
    distance = math.hypot(x - new_x, 0 if locator.row else y - new_y)
    size = _ratio(width, new_width) * _ratio(height, new_height)
    return max(0.0, 1 - distance / _NEARBY) * (0.5 + size / 2)


def _ratio(one: int, other: int) -> float:
    return min(one, other) / max(one, other, 1)


def _in_its_row(locator: Locator, traits: Traits) -> bool:
    if locator.value and not any(
        _is_value(text, locator) for text in (*traits.names, *traits.context)
    ):
        return False
    if not locator.row:
        return True
    if fold(locator.row) in map(fold, traits.context):
        return True
    return not locator.value and any(
        kinship(locator.row, text) is Kinship.REWORDED for text in traits.context[:1]
    )


def _is_value(text: str, locator: Locator) -> bool:
    """Whether it is the value, alone or in the wording that the locator has around it."""
    value = fold(locator.value)
    wordings = [fold(wording) for wording in (locator.text, locator.desc, locator.row)]
    return fold(text) == value or (fold(text) in wordings and value in fold(text))


def _company(locator: Locator, traits: Traits) -> float:
    weight = 0.0
    if locator.near and fold(locator.near) in map(fold, traits.beside):
        weight += 1.5
    if locator.row and traits.context and fold(locator.row) == fold(traits.context[0]):
        weight += 1.2
    if locator.also:
        said = {
            fold(text)
            for text in (
                *traits.names,
                traits.element.words,
                *(traits.context if locator.row else ()),
            )
        }
        weight += 2.4 * sum(fold(text) in said for text in locator.also) / max(2, len(locator.also))
    return weight
