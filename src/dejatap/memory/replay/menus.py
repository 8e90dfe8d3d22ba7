"""A row's own menu, and an entry of it that a slot names."""

from dejatap.screen import Ambiguous, Element, Found, Locator, Missing, Screen


def outside_menu(entry: Locator, button: Element, screen: Screen) -> Found | Ambiguous | Missing:
    """The entry as a control of the button's row. Anywhere else, it would pass for the menu's."""
    row = screen.row_of(button)
    own = screen.find(entry, within=row.element) if row else None
    if own and own.tappable and own.enabled and screen.tap_point(own):
        return Found(own)
    found = screen.locate(entry)
    return Ambiguous((found.element,)) if isinstance(found, Found) else found


def naming_row(entry: Locator, row: str) -> Locator:
    """As in "Block Ann"."""
    return entry.map_text(lambda text: f"{text} {row}" if text == entry.value else text)


def opens_out_of_sight(button: Element, screen: Screen) -> bool:
    scroller = screen.scroller(button)
    room = scroller.bounds.bottom - button.bounds.bottom if scroller else None
    return room is not None and room < button.bounds.height
