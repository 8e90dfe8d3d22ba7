"""Finds what an instruction names, by signs that hold in any app. Doubt raises `NeedsModel`."""

import re
from collections.abc import Iterable, Sequence

from dejatap.errors import NeedsModel
from dejatap.reasoning.rules.instructions import USE_A_MODEL, WORDS
from dejatap.screen import Element, Screen, fold

# Longer than this, a text that mentions searching is content and no search bar.
LONGEST_SEARCH_LABEL = 40
# How many levels above a label its control may be.
CONTROL_DEPTH = 4


def bare(name: str) -> str:
    """The name without words such as "the" and "button"."""
    return WORDS.pattern("around").sub("", name).strip() or name


def gist(text: str) -> str:
    """What is left of a label however it is spelled: wifi is Wi-Fi, but 1.5 is not 15."""
    text = fold(text).replace("&", "and")
    return re.sub(r"[\s_‐–…:*>›!?。-]|\.(?!\d)", "", text) or text


def mentions(label: str, name: str) -> bool:
    return gist(bare(name)) in gist(label)


def named(screen: Screen, name: str, among: Iterable[Element] | None = None) -> list[Element]:
    """Those that say just this, or failing that begin so, as in "Network & internet"."""
    pool = [e for e in screen.elements if not e.editable] if among is None else list(among)
    said = [(e, text) for e in pool for text in (e.words, e.description, e.hint) if text]
    heads = [(e, WORDS.pattern("label_goes_on").split(fold(text))[0]) for e, text in said]
    # A description adds the role and state after a comma: "Cart, tab 3 of 4".
    heads += [(e, _parts(e.description)[0]) for e in pool if e.description]
    for texts in (said, heads):
        for wanted in (gist(name), gist(bare(name))):
            if found := [element for element, text in texts if gist(text) == wanted]:
                return list(dict.fromkeys(found))
    return []


def _parts(text: str) -> list[str]:
    return re.split(r"[,、]", fold(text))


def way_to(screen: Screen, name: str) -> Element | None:
    """The row of this name, or the one whose summary lists it."""
    listing = [e for e in screen.elements if gist(bare(name)) in map(gist, _parts(e.words))]
    return _only([e for e in named(screen, name) or listing if _owner(e)], name)


def control(screen: Screen, name: str) -> Element | None:
    found = named(screen, name) or named(screen, name, screen.elements)
    if not found and means_search(name):
        return search_entry(screen)
    return _only(found, name)


def switch_label(screen: Screen, name: str) -> Element | None:
    labels = {switch: e for e in named(screen, name) if (switch := screen.switch_of(e))}
    return _only(list(labels.values()), name)


def is_on(screen: Screen, name: str) -> bool | None:
    label = switch_label(screen, name)
    switch = label and screen.switch_of(label)
    return switch.checked if switch else None


def field(screen: Screen, name: str) -> Element | None:
    fields = [element for element in screen.elements if element.editable]
    if not name:
        return screen.focused or _only(fields, "the field to type into")
    found = named(screen, name, fields) or [e for e in fields if e.id and mentions(e.id, name)]
    if not found and means_search(name):
        return search_entry(screen)
    captions = [] if found else named(screen, name)
    return _only(found or [e for caption in captions for e in _captioned(caption, fields)], name)


def _captioned(caption: Element, fields: Sequence[Element]) -> list[Element]:
    level = [e for e in fields if _level(caption, e) and e.bounds.left >= caption.bounds.left]
    gap = caption.bounds.height
    return level or [e for e in fields if abs(e.bounds.top - caption.bounds.bottom) <= gap]


def search_entry(screen: Screen) -> Element | None:
    """The search field, or what opens it."""
    signed = [e for e in screen.elements if e.enabled and _is_for_search(e)]
    fields = [e for e in screen.elements if e.editable and any(_near(s, e) for s in signed)]
    if fields:
        return screen.focused if screen.focused in fields else _only(fields, "the search field")
    # A bar and the button beside it lead to one page, but the button may search for the hint.
    entries = [e for e in signed if screen.tap_point(e) and not any(i.scrollable for i in e.walk())]
    owners = [_owner(e) or e for e in entries]
    return max(owners, key=lambda e: (e.tappable, e.bounds.width, -e.bounds.top), default=None)


def _near(sign: Element, entry: Element) -> bool:
    around = sign.holds(entry) and sign.bounds.height <= 3 * entry.bounds.height
    return sign is entry or around or (not sign.holds(entry) and _level(sign, entry))


def _is_for_search(element: Element) -> bool:
    texts = (element.hint, element.description, element.text, element.id)
    own = " ".join(text for text in texts if len(text) <= LONGEST_SEARCH_LABEL)
    return says_search(own) and (element.editable or not _says(own, "not_search"))


def means_search(name: str) -> bool:
    return fold(bare(name)) in WORDS.listed("search")


def says_search(text: str) -> bool:
    return _says(text, "search")


def _says(text: str, entry: str) -> bool:
    spaced = fold(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    # Ids run words together ("searchbar"), so only a word's start is fixed.
    return re.search(rf"(?<![a-z])(?:{WORDS.pattern(entry).pattern})", spaced) is not None


def is_submit(label: str) -> bool:
    return fold(label) in WORDS.listed("submit")


def submit_button(screen: Screen, entry: Element) -> Element | None:
    beside = [
        e
        for e in screen.elements
        if e.enabled and is_submit(e.words) and _level(entry, e) and not e.editable
        if e.bounds.left > entry.bounds.centre[0]
    ]
    return max(beside, key=lambda e: e.bounds.left, default=None)


def is_cart(label: str) -> bool:
    brief = gist(label) in map(gist, WORDS.listed("cart_in_row"))
    return brief or any(mentions(label, word) for word in WORDS.listed("cart"))


def cart_button(screen: Screen, item: str) -> Element | None:
    plain = [e for word in WORDS.listed("cart") for e in named(screen, word)]
    if not item:
        return _only(plain, "the button that adds to the cart")
    brief = [e for word in WORDS.listed("cart_in_row") for e in named(screen, word)]
    brief += [e for e in screen.elements if e.tappable and not e.label and is_cart(e.id)]
    titles = named(screen, item)
    rows = [row.element for title in titles if (row := screen.row_of(title))]
    inside = [e for e in plain + brief if any(row.holds(e) for row in rows)]
    # On an item's own page the button lies in no row. A row's title there is a suggestion.
    alone = [e for e in plain if len(rows) < len(titles) and not screen.row_of(e)]
    return _only(inside or alone, f"the button that adds {item}")


def _level(one: Element, other: Element) -> bool:
    return one.bounds.top <= other.bounds.centre[1] < one.bounds.bottom or (
        other.bounds.top <= one.bounds.centre[1] < other.bounds.bottom
        and other.bounds.height <= 3 * one.bounds.height
    )


def _owner(element: Element) -> Element | None:
    return next((e for e in (element, *element.ancestors(CONTROL_DEPTH)) if e.tappable), None)


def _only(found: Sequence[Element], what: str) -> Element | None:
    """Two labels of one control are one thing, and a control goes before a heading."""
    inner = [e for e in found if not any(e is not other and e.holds(other) for other in found)]
    controls = {owner: e for e in inner if (owner := _owner(e))}
    things = list(controls.values()) or inner
    if len(things) > 1:
        raise NeedsModel(
            f'{len(things)} things on the screen could be "{what}", and the rules do not guess.',
            fix=USE_A_MODEL,
        )
    return things[0] if things else None
