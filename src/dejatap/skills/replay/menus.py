"""A row's own menu, and an entry of it that a slot names."""

from dejatap.screen import Ambiguous, Element, Found, Locator, Missing, Screen, fold
from dejatap.skills.steps import Step


def outside_menu(entry: Locator, button: Element, screen: Screen) -> Found | Ambiguous | Missing:
    """The entry as a control of the button's row. Anywhere else, it would pass for the menu's."""
    row = screen.row_of(button)
    own = screen.find(entry, within=row.element) if row else None
    if own and own.tappable and own.enabled and screen.tap_point(own):
        return Found(own)
    found = screen.locate(entry)
    return Ambiguous((found.element,)) if isinstance(found, Found) else found


def in_menu(entry: Locator, opener: Step, screen: Screen) -> Found | Ambiguous | Missing:
    """The entry, which may go on to name its row as in "Block Ann". Never another row's control."""
    found = screen.locate(entry)
    if isinstance(found, Missing):
        named = entry.map_text(
            lambda text: f"{text} {opener.picks}" if text == entry.value else text
        )
        return screen.locate(named)
    row = screen.row_of(found.element) if isinstance(found, Found) else None
    if row and opener.tap and fold(opener.picks) not in map(fold, row.texts):
        return Missing() if screen.find(opener.tap.in_any_row(), within=row.element) else found
    return found


def opens_out_of_sight(button: Element, screen: Screen) -> bool:
    scroller = screen.scroller(button)
    room = scroller.bounds.bottom - button.bounds.bottom if scroller else None
    return room is not None and room < button.bounds.height
