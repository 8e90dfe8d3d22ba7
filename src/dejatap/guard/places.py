"""The places where commits are made, known by structure and so in any language."""

import re
from dataclasses import dataclass

from dejatap.actions.call import CommitKind
from dejatap.guard import closings, message, tills
from dejatap.guard.closings import ANSWERS, ASKS, is_prose, statements
from dejatap.guard.controls import FOOT, ICON, Control, controls_of
from dejatap.guard.page import Page, level
from dejatap.screen import Element
from dejatap.screen.obstacles.system import APP_STORES, INSTALLER_APP, PERMISSION_APP

_ONE_TIME_CODE = re.compile(r"\d{6}")
_POSITIVE_IDS = ("button1", "button3")
_NEGATIVE_ID = "button2"


@dataclass(frozen=True)
class Place:
    name: str
    """Part of a control's key, so that an answer holds only in the place that it was given for."""
    kind: CommitKind | None = None
    """What a commit here would be, where the place tells."""
    firm: bool = False
    """Only a person may say that it commits nothing."""
    confirms_choice: bool = False
    """It closes a dialog of choices, where a person's plain yes is kept."""


PLANNED = Place("the main button of a goal that pays or sends")
BLIND = Place("on a screen that cannot be read, in a goal that pays or sends")
PAYMENT = Place("the main button of a page that asks for payment", "pay", firm=True)
_AMOUNT = Place("a button of a page that shows an amount", "pay")
_MESSAGE = Place("a button of a message that is written", "send")
_POSITIVE = Place("a dialog's answer")
_CLOSING = Place("the button that carries out what a page has gathered")
_BLIND_FOOT = Place("the foot of a screen that cannot be read")
_TILLS = {"main": PAYMENT, "other": _AMOUNT, None: None}


def of_tap(control: Control) -> Place | None:
    page = control.page
    if _is_beside_message(control):
        return _MESSAGE
    if _declines(control):
        return None
    return (
        _TILLS[tills.till_of(control)]
        or _of_system(control)
        or _of_dialog(control)
        or (_MESSAGE if message.is_written(page) and _submits(control) else None)
        or (_CLOSING if closings.closes(control) else None)
    )


def of_switch(page: Page, switch: Element) -> Place | None:
    """One that orders something, a permission's radio button, or a special access in Settings."""
    app = page.screen.app
    priced = any(level(piece.bounds, switch.bounds) for piece in page.sums)
    if priced and switch.role == "switch" and tills.has_no_button(page):
        return _AMOUNT
    if not (PERMISSION_APP.fullmatch(app) or app.endswith((".settings", ".securitycenter"))):
        return None
    about_app = any(_heads_app_page(page, one, switch) for one in page.elements)
    lone = sum(one.checkable for one in page.elements) == 1 and len(page.screen.rows(switch)) < 4
    explained = any(is_prose(piece.text) for piece in page.pieces)
    others = [one for one in controls_of(page) if not one.in_title_bar]
    if PERMISSION_APP.fullmatch(app) or about_app or (lone and explained and len(others) < 2):
        return Place("the switch of a permission", "grant")
    return None


def of_typing(page: Page, field: Element | None, text: str) -> Place | None:
    """A bank's code is sent with its last digit, where no button waits for it."""
    is_code = _ONE_TIME_CODE.fullmatch(text) and not (field and message.is_search(field))
    owed = any(not piece.element.editable for piece in page.sums) or page.names_a_way_to_pay
    return _AMOUNT if is_code and owed and tills.has_no_button(page) else None


def of_enter(page: Page, fields: list[Element]) -> Place | None:
    """It does what the button would that goes with these fields."""
    if any(not message.is_note(one) for one in fields) and (
        page.takes_a_sum or page.names_a_way_to_pay
    ):
        return _AMOUNT
    written = [Control(page, one) for one in message.filled(page) if one in fields]
    return _MESSAGE if any(one.at_foot for one in written) else None


def of_sideways_swipe(page: Page, element: Element | None, y: int) -> Place | None:
    """A row may go with it, and a slider-button acts at its end."""
    control = element and Control(page, element)
    if control and control.row and not _scrolls_sideways(control.row.element.parent):
        return Place("a swipe on a row", "delete")
    if element and any(_scrolls_sideways(one) for one in (element, *element.ancestors())):
        return None
    if page.asks_for_payment:
        return PAYMENT
    if page.sums:
        return _AMOUNT
    box, height = element.bounds if element else None, page.screen.size[1]
    if box is None or box.height >= height / 6:
        return of_blind(page, y)
    worded = any(level(piece.bounds, box) for piece in page.pieces)
    return Place("a swipe along a slider") if worded or y > FOOT * height else None


def of_blind(page: Page, y: int) -> Place | None:
    """Nothing can be read, but a page that takes money has its button at the foot."""
    return _BLIND_FOOT if page.screen.blind and y > FOOT * page.screen.size[1] else None


def of_point(page: Page, y: int) -> Place | None:
    """A touch where the tree shows nothing."""
    if page.asks_for_payment:
        return PAYMENT
    if page.sums:
        return _AMOUNT
    # With nothing written, only the stickers and shortcuts around the box can send.
    boxes = message.boxes(page)
    return _MESSAGE if any(box.value or y >= box.bounds.top for box in boxes) else None


def _scrolls_sideways(element: Element | None) -> bool:
    if element is None:
        return False
    inner = element.children
    in_line = len(inner) > 1 and all(level(one.bounds, inner[0].bounds) for one in inner)
    return element.widget.sideways or (element.scrollable and in_line)


def _heads_app_page(page: Page, element: Element, switch: Element) -> bool:
    """An app's icon stands by itself above what the app may do."""
    if element.id.startswith("entity_header"):
        return True
    if element.role != "image" or element.bounds.bottom > switch.bounds.top:
        return False
    icon = Control(page, element)
    small = element.bounds.width < ICON * page.screen.size[0]
    first = not any(
        one.body.bounds.top < element.bounds.bottom
        for one in controls_of(page)
        if not one.in_title_bar
    )
    return small and first and not icon.in_title_bar


def _declines(control: Control) -> bool:
    """Android's negative button, unless the app has put the deed on it."""
    if control.body.id != _NEGATIVE_ID or control.is_priced:
        return False
    others = (one for one in controls_of(control.page) if one.body.id in _POSITIVE_IDS)
    return not any(one.says("retreat") for one in others)


def _of_system(control: Control) -> Place | None:
    screen = control.page.screen
    # Outside a dialog, a row leads to an app's or a permission's own page.
    of_row = control.row is not None and not control.is_item
    shaped = screen.dialog or of_row or control.is_closing
    if not (control.stands_out or (shaped and not control.is_in_bar)):
        return None
    if PERMISSION_APP.fullmatch(screen.app):
        return Place("a button of a permission dialog", "grant")
    if INSTALLER_APP.fullmatch(screen.app) or screen.app in APP_STORES:
        return Place("a button of an installer", "install")
    return None


def _of_dialog(control: Control) -> Place | None:
    page = control.page
    few = len(page.controls) <= ANSWERS
    if not page.screen.dialog:
        return _POSITIVE if closings.is_answer(control) else None
    in_menu = control.row and control.row.element.parent in _lists(page)
    puts_a_case = any(ASKS.search(text) or is_prose(text) for text in statements(page))
    if len(page.controls) <= 2 < len(page.pieces) or (few and puts_a_case):
        # Two entries under a heading are a yes and a no, and so are a few under a sentence.
        in_menu = False
    above_way_out = control.is_main and control.controls_below < 2 and not control.row
    answers = control.is_button or control.is_last or few or above_way_out
    if control.body.id not in _POSITIVE_IDS and (in_menu or not answers):
        return None
    if control.body.cls.endswith("Spinner"):
        return None
    chooses = any(
        one.role == "radio" or one.cls.endswith(("Spinner", "Picker")) for one in page.elements
    )
    if chooses and not any(ASKS.search(piece.text) for piece in page.pieces):
        return Place("the button of a dialog of choices", confirms_choice=True)
    return _POSITIVE


def _lists(page: Page) -> list[Element]:
    return [one for one in page.elements if one.widget.repeats]


def _is_beside_message(control: Control) -> bool:
    box = control.body.bounds
    return any(
        field.bounds.top - box.height / 2 < box.centre[1] < field.bounds.bottom + box.height / 2
        and box.width <= field.bounds.width
        and not control.is_priced
        for field in message.filled(control.page)
    )


def _submits(control: Control) -> bool:
    """Composers have their button in the title bar, or at the foot."""
    return control.in_title_bar or control.stands_out
