"""How well an element fits a learned locator.

What an element says, and the row that it is in, decide whether it can be the target at all.
Its id, kind and place add to that, and never make up for a label that means something else.
`python -m benchmarks.locators` measures any change to the weights.
"""

import math

from dejatap.language.text import fold
from dejatap.screen.locator import Locator
from dejatap.screen.meaning import (
    Kinship,
    id_says,
    id_senses,
    is_interface,
    kinship,
    says_more,
    telling_words,
)
from dejatap.screen.text import is_figure, is_price, same_text
from dejatap.screen.traits import Traits

ENOUGH = 5.0
# More than a place can add to a labelled element, so position never picks between equals.
MARGIN = 1.1

# What each kind of likeness is worth. Class, role and setting add up to 1.8, and place up to 1.
_SAME_LABEL = 6.0
_REWORDED = 4.2
_SPELLED_BY_ID = 3.6
_PARTLY_THE_SAME = 2.9
_ONLY_THE_ID = 1.8
_ONLY_THE_PLACE = 2.1
_SAME_ID = 2.5
_SHARED_ID = 1.2
_SAME_CAPTION = 1.5

_FAMILIES = {"field": 1, "list": 2, "web": 2, "slider": 3, "progress": 4}
_PLAIN_ROLES = ("text", "image", "group")
# In thousandths of the display's width: about one toolbar button.
_NEARBY = 120
_SAME_SPOT = 0.7


def weigh(locator: Locator, traits: Traits) -> float:
    """`ENOUGH` or more for an element that may be the target."""
    role = traits.element.role
    if _FAMILIES.get(locator.role) != _FAMILIES.get(role):
        return 0
    name = locator.text or locator.desc
    identity = _by_name(name, locator, traits) if name else _without_name(locator, traits)
    if not identity or not _in_its_row(locator, traits) or _is_a_namesake(locator, traits):
        return 0
    kind = 0.5 * (locator.cls == traits.cls) + 0.5 * (locator.role == role)
    if (locator.role in _PLAIN_ROLES) != (role in _PLAIN_ROLES):
        kind -= 0.8
    setting = (locator.under == traits.under) + bool(
        locator.inner and locator.inner == traits.inner
    )
    company = _closeness(locator, traits) + _company(locator, traits)
    return identity + _by_id(locator, traits) + kind + 0.4 * setting + company


def _by_name(name: str, locator: Locator, traits: Traits) -> float:
    related = kinship(name, traits.name)
    if related is Kinship.SAME or same_text(traits.name, name):
        return _SAME_LABEL
    if fold(name) in map(fold, traits.names[1:]) and _is_demoted(locator, traits):
        return _REWORDED
    if locator.value and fold(locator.value) in fold(name):
        return 0
    if not traits.name:
        if id_says(traits.element.id or traits.inner, name) and not locator.repeated:
            return _SPELLED_BY_ID
        return _ONLY_THE_ID if _same_own_id(locator, traits) else 0
    if related is Kinship.REWORDED:
        return _REWORDED
    if locator.role not in _FAMILIES and says_more(name, traits.name):
        return 0
    if _may_be_renamed(name, related, locator, traits):
        return _PARTLY_THE_SAME
    # A search bar's suggestion or a picker's choice is data, and the id names the control.
    unrelated = related is Kinship.UNRELATED and not (
        is_interface(name) and is_interface(traits.name)
    )
    shows_data = unrelated or related is Kinship.AKIN or locator.role in _FAMILIES
    return _ONLY_THE_ID if shows_data and _same_own_id(locator, traits) else 0


def _is_demoted(locator: Locator, traits: Traits) -> bool:
    """Whether a badge has come before its name, and this is not a row that only mentions it."""
    if locator.value or not locator.repeated or is_figure(traits.name):
        return True
    return fold(traits.name) in map(fold, locator.also) or not traits.titled


def _may_be_renamed(name: str, related: Kinship, locator: Locator, traits: Traits) -> bool:
    if related is Kinship.REVALUED:
        if locator.role in _PLAIN_ROLES:
            return (is_figure(name) and not locator.repeated) or _same_own_id(locator, traits)
        # Among buttons, another number is another choice; only a lone readout may change.
        readout = is_figure(name) and not is_price(name) and "Button" not in locator.cls
        return readout and not locator.repeated and _stays_put(locator, traits)
    if locator.row or locator.value:
        return False
    if related is Kinship.AKIN:
        readout = not (locator.repeated or is_interface(name) or "Button" in locator.cls)
        return readout and _stays_put(locator, traits)
    if related is not Kinship.OVERLAPPING:
        return False
    if not locator.repeated:
        return is_interface(name) or is_interface(traits.name) or _same_own_id(locator, traits)
    # In a list, a longer name is another dish or person, unless it is a menu's entry in its place.
    sides = zip(locator.between or (), traits.between, strict=False)
    in_place = any(old and old == new for old, new in sides)
    return in_place and is_interface(name) and is_interface(traits.name)


def _stays_put(locator: Locator, traits: Traits) -> bool:
    same_kind = (locator.cls, locator.id) == (traits.cls, traits.element.id)
    return same_kind and (bool(locator.id) or _closeness(locator, traits) >= _SAME_SPOT)


def _without_name(locator: Locator, traits: Traits) -> float:
    if locator.id and locator.id == traits.element.id:
        return _ONLY_THE_ID
    mine = id_senses(locator.id or locator.inner)
    theirs = id_senses(traits.element.id or traits.inner)
    if mine and theirs and not mine & theirs and locator.role not in ("list", "web"):
        return 0
    if locator.place is None:
        return _REWORDED if locator.cls == traits.cls else 0
    if traits.name and locator.role not in _FAMILIES:
        if id_says(locator.id or locator.inner, traits.name):
            return _SPELLED_BY_ID
        if mine or traits.element.text or locator.cls != traits.cls:
            return 0
    if traits.peers < locator.peers:
        return 0  # One of the set has gone, and another may have moved into its place.
    anchored = bool(locator.row) or locator.role in _FAMILIES
    return (_PARTLY_THE_SAME if anchored else _ONLY_THE_PLACE) + 2 * _closeness(locator, traits)


def _same_own_id(locator: Locator, traits: Traits) -> bool:
    """Whether both have one id, which means something and which no other element could have."""
    if locator.id != traits.element.id or not telling_words(locator.id):
        return False
    return bool(locator.row or locator.value) or not (locator.repeated or traits.shares_id)


def _by_id(locator: Locator, traits: Traits) -> float:
    if not (locator.id and traits.element.id):
        return 0
    if locator.id == traits.element.id:
        told_by_label = locator.repeated and not locator.row and (locator.text or locator.desc)
        return _SHARED_ID if told_by_label else _SAME_ID
    mine, theirs = id_senses(locator.id), id_senses(traits.element.id)
    return 2.0 * len(mine & theirs) / len(mine | theirs) - 0.5 if mine and theirs else 0


def _closeness(locator: Locator, traits: Traits) -> float:
    """1 in the same place at the same size, falling to 0. It may move along with its caption."""
    if locator.place is None:
        return 0
    (x, y, width, height), (new_x, new_y, new_width, new_height) = locator.place, traits.place
    carried = locator.row or _has_its_caption(locator, traits, nearest=True)
    distance = math.hypot(x - new_x, 0 if carried and abs(y - new_y) > height else y - new_y)
    size = _ratio(width, new_width) * _ratio(height, new_height)
    return max(0.0, 1 - distance / _NEARBY) * (0.5 + size / 2)


def _ratio(one: int, other: int) -> float:
    return min(one, other) / max(one, other, 1)


def _has_its_caption(locator: Locator, traits: Traits, nearest: bool = False) -> bool:
    if not locator.near:
        return False
    captions = (
        [e for e in traits.beside[:1] if traits.is_level_with(e)] if nearest else traits.beside
    )
    return any(fold(locator.near) == fold(caption.words) for caption in captions)


def _is_a_namesake(locator: Locator, traits: Traits) -> bool:
    """Whether it is a heading, or some row's control, that only happens to say the same."""
    if locator.place is None or (
        locator.id and locator.id == traits.element.id and not traits.shares_id
    ):
        return False
    if locator.role not in _PLAIN_ROLES and traits.element.role in _PLAIN_ROLES:
        return _closeness(locator, traits) < _SAME_SPOT
    if locator.row or not (traits.listed and traits.row) or _has_its_caption(locator, traits):
        return False
    return traits.shares_id or not _closeness(locator, traits)


def _in_its_row(locator: Locator, traits: Traits) -> bool:
    if locator.value:
        said = (*traits.names, *traits.context)
        if not any(_is_value(text, locator) for text in said):
            return False
    if not locator.row or fold(locator.row) in map(fold, traits.context):
        return True
    return not locator.value and any(
        kinship(locator.row, text) is Kinship.REWORDED for text in traits.context[:1]
    )


def _is_value(text: str, locator: Locator) -> bool:
    """Whether it is the value, alone or in the wording that the locator has around it."""
    value = fold(locator.value)
    wordings = [fold(wording) for wording in (locator.text, locator.desc, locator.row)]
    worded = any(same_text(text, wording) and value in wording for wording in wordings)
    return same_text(text, value) or worded


def _company(locator: Locator, traits: Traits) -> float:
    weight = _SAME_CAPTION * _has_its_caption(locator, traits)
    if locator.row and traits.context and fold(locator.row) == fold(traits.context[0]):
        weight += _SAME_CAPTION
    if locator.also:
        texts = (*traits.names, traits.element.words, *(traits.context if locator.row else ()))
        said = set(map(fold, texts))
        weight += 1.2 * sum(fold(text) in said for text in locator.also)
    return weight
