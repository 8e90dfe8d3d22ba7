"""What a screen says about a step or a sign of completion."""

import re

from dejatap.actions.entry import holds
from dejatap.language.finder import pattern
from dejatap.screen import Element, Locator, Missing, Row, Screen, Signature, fold
from dejatap.screen.pixels import find_patch
from dejatap.screen.text import same_text, says
from dejatap.skills.replay.cursor import Picture
from dejatap.skills.steps import Sign

_LAUNCHER = re.compile(r"launcher|trebuchet|\.home$")
# Enough for a page whose target is found too. See `python -m benchmarks.episodes`.
NEAR_PAGE = 0.45


def is_launcher(package: str) -> bool:
    return _LAUNCHER.search(package.lower()) is not None


def is_page(page: Signature, screen: Screen) -> bool:
    """A page that was blind is known by its app alone; a picture or a locator must do the rest."""
    return page.same_page(screen.signature) if page.layout else page.app == screen.app


def is_near_page(page: Signature, screen: Screen) -> bool:
    return is_page(page, screen) or page.likeness(screen.signature) >= NEAR_PAGE


def items_of(screen: Screen, around: Element | None = None) -> list[Row]:
    """What a person counts in a list: not its headings, and each tile of a grid's line."""
    rows = screen.rows(around)
    line = rows[0].element.parent if rows else None
    if line and (outer := screen.row_of(line)) and outer.element is line and _tiles(screen, outer):
        rows = screen.rows(line)
    items = [item for row in rows for item in _tiles(screen, row) or [row]]
    return [item for item in items if any(e.tappable for e in item.element.walk())] or items


def _tiles(screen: Screen, line: Row) -> list[Row]:
    parts = line.element.children
    widths = [part.bounds.width for part in parts]
    if line.element.tappable or len(parts) < 2 or max(widths) > 1.1 * min(widths):
        return []
    level = len({part.bounds.top for part in parts}) == 1
    tiles = [row for part in parts if (row := screen.row_of(part)) and row.element is part]
    return tiles if level and all(part.tappable for part in parts) else []


def switch_state(screen: Screen, locator: Locator) -> bool | None:
    element = screen.find(locator)
    switch = screen.switch_of(element) if element else None
    return switch.checked if switch else None


def is_picked(screen: Screen, text: str) -> bool:
    """Whether the text is the choice in force: selected, or a title and not just on offer."""
    return any(
        _is_marked(screen, element) or not (screen.row_of(element) or _is_option(element))
        for element in _saying(screen, text)
    )


def is_entered(screen: Screen, text: str) -> bool:
    """Whether a field holds just this text, or a search bar echoes it."""
    held = [element.value for element in screen.elements if element.editable]
    if any(same_text(value, text) or holds(value, text) for value in held):
        return True
    return not held and any(screen.row_of(element) is None for element in _saying(screen, text))


def times_met(sign: Sign, screen: Screen, picture: Picture) -> int:
    """0 if the sign does not hold. A text counts each time that it shows."""
    if sign.shows is not None:
        holders = [text for text in screen.texts() if says([text], sign.shows)]
        meant = sum(not _may_be_turned(sign, text) for text in holders)
        return meant if holders else screen.shows(sign.shows)
    if sign.rows:
        return bool(items_of(screen))
    if sign.lacks is not None:
        return not screen.drawn and not screen.shows(sign.lacks)
    if sign.holds is not None:
        return is_entered(screen, sign.holds)
    if switch := sign.is_on or sign.is_off:
        return switch_state(screen, switch) is (sign.is_on is not None)
    if sign.gone:
        return not screen.blind and isinstance(screen.locate(sign.gone), Missing)
    if sign.page:
        return is_page(sign.page, screen)
    if sign.picture:
        shot = picture()
        return shot is not None and find_patch(shot, sign.picture) is not None
    return screen.app == sign.app


def words_before(piece: str, text: str) -> str:
    """Those of its own clause."""
    before = fold(text).partition(fold(piece))[0] if fold(piece) in fold(text) else ""
    return re.split(r"[^\w\s']|\d", before)[-1].strip()


def _may_be_turned(sign: Sign, text: str) -> bool:
    """Words before it may say the opposite, as in "Not saved"."""
    assert sign.shows
    if not (before := words_before(sign.shows, text)):
        return False
    began_a_text = (
        sign.shows.istitle() or sign.shows == sign.shows.capitalize() != sign.shows.lower()
    )
    lowered = began_a_text and sign.shows not in text and sign.shows.lower() in text
    return sign.whole or lowered or pattern("negating", "turning").search(before) is not None


def quote(sign: Sign, screen: Screen) -> str:
    """The evidence for a sign that holds."""
    if sign.shows is not None:
        return next((text for text in screen.texts() if says([text], sign.shows)), sign.shows)
    if switch := sign.is_on or sign.is_off:
        return f"{switch.describe()} is {'on' if sign.is_on else 'off'}"
    if sign.gone:
        return f"the form with {sign.gone.describe()} closed"
    if sign.rows:
        return "the list has rows"
    if sign.lacks is not None:
        return f"{sign.lacks} is gone"
    if sign.holds is not None:
        return f"the field holds {sign.holds}"
    return f"{sign.app} is in front" if sign.app else sign.describe()


def _saying(screen: Screen, text: str) -> list[Element]:
    return [e for e in screen.elements if not e.editable and e.words and same_text(e.words, text)]


def _is_option(element: Element) -> bool:
    return element.checkable or element.tappable


def _is_marked(screen: Screen, element: Element) -> bool:
    if any(each.selected or each.checked for each in (element, *element.ancestors(2))):
        return True
    switch = screen.switch_of(element)
    return switch is not None and switch.role == "radio" and switch.checked
