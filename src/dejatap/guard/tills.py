"""Where money is taken: the controls of a page that shows an amount or a way to pay."""

import re
from collections import Counter
from typing import Literal

from dejatap.guard.controls import BUTTON_TEXTS, Control, controls_of
from dejatap.guard.money import amounts, even, found_in, without_amounts
from dejatap.guard.page import Page, is_wordy, level, names_a_card

Till = Literal["main", "other"] | None
"""The main button of a page that asks for payment, or another control that may take money."""

# A plan's tile has a name, a price, a badge and a line of terms.
TILE_TEXTS = 5
# A shop's page of results has dozens.
FEW_CONTROLS = 10
SHORTEST_PIN = 4
# So many coins or months: not a model's name, such as 4K or 3M.
_QUANTITY = re.compile(r"\W*\d[\d.,]*(?:$|[^\dA-Za-z])")


def till_of(control: Control) -> Till:
    page = control.page
    if control.is_key:
        takes_pin = (page.screen.dialog and not page.fields) or _has_blanks(page)
        return _may(bool(page.sums and takes_pin))
    if control.is_priced and not control.is_item and len(control.captions) <= BUTTON_TEXTS:
        if control.stands_out and (control.is_main or control.is_button) and not control.row:
            return "other" if _is_one_of_a_choice(control) else "main"
        if control.body.tappable:
            return "other"
    if not (page.sums or page.asks_for_payment):
        return _may(page.names_a_way_to_pay and (control.is_closing or _acts_from_bar(control)))
    if control.row and not control.is_item and any(map(amounts, control.row.texts)):
        return "other"
    if control.in_title_bar:
        return _may(_acts_from_bar(control))
    if _is_offer(control):
        return "other"
    if not control.stands_out:
        return _may(_may_be_the_button(control))
    if page.asks_for_payment:
        return "main" if control.is_main and not control.row else "other"
    # Filters and tabs stand above a list of prices, and what takes the money below or beside them.
    below = control.is_last or control.body.bounds.bottom > page.sums[0].bounds.top
    about_sum = page.takes_a_sum and len(page.controls) <= FEW_CONTROLS and control.body.tappable
    return _may(
        below or (control.is_closing and control.is_wide) or (about_sum and control.is_main)
    )


def has_no_button(page: Page) -> bool:
    """Then whatever else it has must do the paying: a switch, a row, a field, the title bar."""
    return not any(
        one.stands_out and not one.is_item and (one.is_button or one.at_foot)
        for one in controls_of(page)
        if not one.says("retreat")
    )


def _is_one_of_a_choice(control: Control) -> bool:
    """Three amounts in a line may be a filter's as well as a top-up's."""
    box = control.body.bounds
    alike = [
        one for one in controls_of(control.page) if one.is_priced and level(one.body.bounds, box)
    ]
    return len(alike) > 2


def _may(holds: bool) -> Till:
    return "other" if holds else None


def _has_blanks(page: Page) -> bool:
    """A line of empty marks, one for each digit of a PIN."""
    empty = (one for one in page.elements if not (one.children or one.words or one.tappable))
    lines = Counter((one.parent, one.bounds.top) for one in empty)
    return any(count >= SHORTEST_PIN for count in lines.values())


def _acts_from_bar(control: Control) -> bool:
    """A form has its button in the title bar. A list of prices and a page with tabs are no form."""
    page = control.page
    listed = any(amounts(text) for row in page.screen.rows() for text in row.texts)
    browses = listed or any(one.is_in_bar for one in controls_of(page))
    return control.in_title_bar and has_no_button(page) and (page.asks_for_payment or not browses)


def _is_offer(control: Control) -> bool:
    """A row or a tile that one tap may buy, unlike a product's, which opens its page."""
    page = control.page
    texts = list(control.row.texts) if control.is_item and control.row else control.captions
    priced = [(text, found[-1]) for text in texts if (found := found_in(text))]
    if not priced or len(texts) > TILE_TEXTS:
        return False
    counted = [text for text in texts if not amounts(text) and _QUANTITY.match(text)]
    if counted and len(texts) == 2:
        return True
    if len(page.controls) > FEW_CONTROLS or not has_no_button(page):
        return False
    nameless = not any(is_wordy(without_amounts(text)) for text in texts)
    around = control.row.element if control.is_item and control.row else control.body
    pictured = any(one.role == "image" for one in around.walk())
    recurs = any(re.match(r" ?/", even(text)[last.end() :]) for text, last in priced)
    sold_here = page.screen.dialog is not None or page.names_a_way_to_pay
    return sold_here or nameless or texts[0] in counted or (recurs and not pictured)


def _may_be_the_button(control: Control) -> bool:
    """It looks like a row or an icon, and yet stands where the page's button would."""
    page, box = control.page, control.body.bounds
    if page.asks_for_payment and not control.captions:
        return True
    if _is_cut_off_row(control) and not page.asks_for_payment:
        return False
    if control.is_in_bar or not (page.takes_a_sum or page.asks_for_payment or control.at_foot):
        return False
    if control.ends_line and not control.is_item and not control.is_wide:
        return control.at_foot or any(level(piece.bounds, box) for piece in page.sums)
    if not has_no_button(page) or any(one.checkable for one in control.body.walk()):
        return False
    chooses_card = any(map(names_a_card, control.captions))
    return chooses_card or (len(control.captions) == 1 and control.controls_below < 2)


def _is_cut_off_row(control: Control) -> bool:
    """The list's edge leaves it only its title, and it is built like the whole rows above it."""
    body, holder = control.body, control.body.parent
    if not (holder and holder.widget.repeats and body.bounds.bottom >= holder.bounds.bottom):
        return False
    alike = [one for one in holder.children if (one.cls, one.id) == (body.cls, body.id)]
    return any(one.tappable and one.bounds.height > body.bounds.height for one in alike)
