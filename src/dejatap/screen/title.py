"""What a person would call a screen. Nothing is decided by it."""

from dejatap.screen.screen import Screen
from dejatap.screen.text import has_letters

# As a share of the display's height. A large, collapsing title ends above it.
TITLE_BAR = 0.25
LONGEST = 40


def title_of(screen: Screen) -> str:
    """The first words of a dialog, or the highest ones of a page that are no control or row."""
    elements = screen.facing
    worded = [
        each
        for each in elements
        if each.package == screen.app and has_letters(each.text) and len(each.text) <= LONGEST
        if not (each.editable or each.clickable or screen.row_of(each))
        if screen.dialog or each.bounds.bottom <= TITLE_BAR * screen.size[1]
    ]
    return min(worded, key=lambda each: each.bounds.top).text if worded else ""
