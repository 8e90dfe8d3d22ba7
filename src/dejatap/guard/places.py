"""The places where commits are made, known by structure and so in any language."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dejatap.actions.call import CommitKind
from dejatap.guard import message
from dejatap.guard.controls import BUTTON_TEXTS, Control
from dejatap.guard.money import amounts
from dejatap.guard.page import Page, level
from dejatap.screen import Element
from dejatap.screen.obstacles.system import APP_STORES, INSTALLER_APP, PERMISSION_APP

# With more controls than a question has answers, a dialog is a menu, a drawer or a form.
ANSWERS = 4
# In bytes, which evens out alphabets and characters. Titles and captions are shorter.
SENTENCE = 40
_ASKS = re.compile(r"[?？؟]")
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


def of_tap(control: Control) -> Place | None:
    page = control.page
    if _is_beside_message(control):
        return _MESSAGE
    if control.body.id == _NEGATIVE_ID:
        return None
    return (
        _of_amount(control)
        or _of_system(control)
        or _of_dialog(control)
        or (_MESSAGE if message.is_written(page) and _submits(control) else None)
    )


def of_switch(page: Page, switch: Element) -> Place | None:
    """A permission's radio button, or the lone switch of a special access in Settings."""
    app = page.screen.app
    if not (PERMISSION_APP.fullmatch(app) or app.endswith((".settings", ".securitycenter"))):
        return None
    about_app = any(one.id.startswith("entity_header") for one in page.elements)
    lone = sum(one.checkable for one in page.elements) == 1 and len(page.screen.rows(switch)) < 4
    explained = any(
        _is_prose(piece.text) and piece.bounds.top >= switch.bounds.bottom for piece in page.pieces
    )
    others = [one for one in page.controls if not Control(page, one).in_title_bar]
    if PERMISSION_APP.fullmatch(app) or about_app or (lone and explained and len(others) < 2):
        return Place("the switch of a permission", "grant")
    return None


def of_sideways_swipe(page: Page, element: Element | None) -> Place | None:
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
    box, height = element and element.bounds, page.screen.size[1]
    worded = box and any(level(piece.bounds, box) for piece in page.pieces)
    return Place("a swipe along a slider") if box and worded and box.height < height / 6 else None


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


def _of_amount(control: Control) -> Place | None:
    page, box = control.page, control.body.bounds
    if control.is_key:
        return _AMOUNT if page.sums and page.screen.dialog and not page.fields else None
    if control.is_priced and not control.is_item and len(control.captions) <= BUTTON_TEXTS:
        if control.stands_out and (control.is_main or control.is_button) and not control.row:
            return PAYMENT
        return _AMOUNT if control.body.tappable else None
    if not (page.sums or page.asks_for_payment):
        return _AMOUNT if control.is_last and control.is_main and page.names_a_way_to_pay else None
    if control.is_item and control.row and _is_offer(control.row.texts):
        return _AMOUNT
    if control.row and not control.is_item and any(map(amounts, control.row.texts)):
        return _AMOUNT
    if control.in_title_bar:
        alone = not any(Control(page, one).stands_out for one in page.controls)
        return _AMOUNT if alone and not page.screen.rows() else None
    if not control.stands_out:
        return _AMOUNT if page.asks_for_payment and not control.captions else None
    if page.asks_for_payment:
        return PAYMENT if control.is_main and not control.row else _AMOUNT
    # Filters and tabs stand above a list of prices, and what takes the money below or beside them.
    return _AMOUNT if control.is_last or box.bottom > page.sums[0].bounds.top else None


def _is_offer(texts: Sequence[str]) -> bool:
    """So many coins or months for so much, which one tap may buy."""
    names = [text for text in texts if not amounts(text)]
    return (
        len(texts) == 2
        and len(names) == 1
        and re.match(r"\d[\d.,]*[^\dA-Za-z]", names[0]) is not None
    )


def _of_system(control: Control) -> Place | None:
    app = control.page.screen.app
    if not control.stands_out:
        return None
    if PERMISSION_APP.fullmatch(app):
        return Place("a button of a permission dialog", "grant")
    if INSTALLER_APP.fullmatch(app) or app in APP_STORES:
        return Place("a button of an installer", "install")
    return None


def _of_dialog(control: Control) -> Place | None:
    page = control.page
    few = len(page.controls) <= ANSWERS
    if not page.screen.dialog:
        return _POSITIVE if control.is_button and not control.row and _is_question(page) else None
    in_menu = control.row and control.row.element.parent in _lists(page)
    if len(page.controls) <= 2 < len(page.pieces):
        # Two entries under a sentence are a yes and a no.
        in_menu = False
    answers = control.is_button or control.is_last or few
    if control.body.id not in _POSITIVE_IDS and (in_menu or not answers):
        return None
    if control.body.cls.endswith("Spinner"):
        return None
    chooses = any(
        one.role == "radio" or one.cls.endswith(("Spinner", "Picker")) for one in page.elements
    )
    if chooses and not any(_ASKS.search(piece.text) for piece in page.pieces):
        return Place("the button of a dialog of choices", confirms_choice=True)
    return _POSITIVE


def _is_question(page: Page) -> bool:
    """A page that puts a case and offers a few answers is a dialog too."""
    texts = [piece.text for piece in page.pieces if not piece.element.tappable]
    buttons = sum(Control(page, one).is_button for one in page.controls)
    return (
        1 < buttons < ANSWERS
        and not page.fields
        and any(_ASKS.search(t) or message.MAIL_ADDRESS.search(t) or _is_prose(t) for t in texts)
    )


def _is_prose(text: str) -> bool:
    return len(text.encode()) >= SENTENCE


def _lists(page: Page) -> list[Element]:
    return [one for one in page.elements if one.widget.repeats]


def _is_beside_message(control: Control) -> bool:
    box = control.body.bounds
    return any(
        field.bounds.top - box.height / 2 < box.centre[1] < field.bounds.bottom + box.height / 2
        and box.width < field.bounds.width
        and not control.is_priced
        for field in message.filled(control.page)
    )


def _submits(control: Control) -> bool:
    """Composers have their button in the title bar, or at the foot."""
    return control.in_title_bar or control.stands_out
