"""Finding what a locator written by hand means. Every field that it gives must hold."""

from collections.abc import Callable
from itertools import pairwise

from dejatap.language.text import fold
from dejatap.screen.element import Element
from dejatap.screen.locator import Locator
from dejatap.screen.outline import Outline
from dejatap.screen.traits import Traits


def as_written(
    locator: Locator, outline: Outline, within: Element | None, traits: Callable[[Element], Traits]
) -> list[Element]:
    """Those that fit best, in the order of the tree. A caption stands for its control."""
    ranks: dict[Element, tuple[bool, bool]] = {}
    for element in outline.inside(within) if within else outline.elements:
        if _fits(locator, element, outline) and _in_its_row(locator, traits(element)):
            owner = outline.owner(element)
            itself = locator.id or locator.role or (within and not within.holds(owner))
            # A word means a button before a field that hints it, and either before a heading.
            by_word = not locator.id and (locator.text or locator.desc)
            rank = (not owner.tappable, owner.editable) if by_word else (False, False)
            ranks[element if itself else owner] = rank
    first = min(ranks.values(), default=None)
    best = sorted((e for e, rank in ranks.items() if rank == first), key=lambda e: e.order)
    wrappers = {outer for outer, inner in pairwise(best) if outer.holds(inner)}
    return [element for element in best if element not in wrappers]


def _fits(locator: Locator, element: Element, outline: Outline) -> bool:
    if locator.id and locator.id.rpartition(":id/")[2] != element.id:
        return False
    if locator.role and locator.role not in (element.role, _role_shown(element, outline)):
        return False
    if not (locator.id or locator.role or locator.text or locator.desc):
        return _is_called(element, locator.row or locator.value)
    parts = outline.inside(element) if locator.id or locator.role else (element,)
    if locator.desc and not any(fold(locator.desc) == fold(part.description) for part in parts):
        return False
    return not locator.text or any(_is_called(part, locator.text) for part in parts)


def _role_shown(element: Element, outline: Outline) -> str:
    """A row that carries a switch is rendered as a switch, and so people will call it one."""
    return next((part.role for part in outline.parts(element) if part.checkable), "")


def _in_its_row(locator: Locator, traits: Traits) -> bool:
    return all(
        fold(wanted) in map(fold, (*traits.names, *traits.context))
        for wanted in (locator.row, locator.value)
        if wanted
    )


def _is_called(element: Element, name: str) -> bool:
    said = (
        element.words,
        "" if element.password else element.text,
        element.description,
        element.hint,
    )
    return fold(name) in (fold(text) for text in said if fold(text))
