"""Pages with no price whose button closes on something: a question, terms, a figure, a map."""

import re

from dejatap.guard.controls import Control, controls_of
from dejatap.guard.message import MAIL_ADDRESS
from dejatap.guard.money import even
from dejatap.guard.page import Page, Piece, is_wordy, level
from dejatap.screen import Bounds, Element

# With more controls than a question has answers, a dialog is a menu, a drawer or a form.
ANSWERS = 4
# In bytes, which evens out alphabets and characters. Titles and captions are shorter.
SENTENCE, CLAUSE = 40, 24
# Of the display's height.
MAP, LARGE_TYPE = 0.25, 0.08
ASKS = re.compile(r"[?？؟]")
_ANDROID_ITSELF = re.compile(r"android|.*\.(?:settings|securitycenter|systemui|gms|vpndialogs)")
# A sum whose currency is a word, a picture or a token: it has cents or thousands and is no date,
# or it stands with one word and nothing else.
_FIGURE = re.compile(
    r"(?<![\w.,:/])\d{1,3}(?:\d*[.,]\d\d|(?:[.,' ]\d{3})+)(?![\d%]|[.,:/]\d)"
    r"|(?:^|: )\d{2,6} ?[^\s\d%°:/.,-]+$"
)
_SIZE = re.compile(r"\d ?(?:[MG][Bo]|[МГ]Б)\b")
_NUMBER = re.compile(r"\d{1,5}(?:[.,]\d*)?")


def is_answer(control: Control) -> bool:
    """A page that puts a case and offers a few answers is a dialog too."""
    page = control.page
    if case_above(control):
        return True
    if control.row or page.fields or not control.stands_out:
        return False
    told = statements(page)
    buttons = sum(one.is_button for one in controls_of(page))
    few = [one for one in controls_of(page) if one.stands_out and not one.row]
    asks = any(ASKS.search(text) or MAIL_ADDRESS.search(text) for text in told)
    # Under tabs, prose is a page's content and its buttons are links.
    explains = any(map(is_prose, told)) and not any(one.is_tab for one in controls_of(page))
    if control.is_button and 1 < buttons < ANSWERS and (asks or explains):
        return True
    if len(few) == 2 and all(one.is_closing for one in few) and _side_by_side_or_buttons(few):
        return asks or any(len(text.encode()) >= CLAUSE for text in told)
    of_android = _ANDROID_ITSELF.fullmatch(page.screen.app) is not None
    return _ends_page(control) and ((of_android and control.is_button) or (asks and explains))


def case_above(control: Control) -> list[Piece]:
    """The question that this button answers, and what stands between the two.

    Only their own column counts, as a site keeps its menus and search box around every page.
    """
    page, box = control.page, control.body.bounds
    if page.screen.dialog or control.row or control.is_tab or not control.is_button:
        return []
    asking = [
        piece
        for piece in page.pieces
        if ASKS.search(piece.text) and piece.bounds.bottom <= box.top and _is_told(page, piece)
    ]
    if not asking:
        return []
    asked = asking[-1].bounds

    def is_under(other: Bounds) -> bool:
        return other.top >= asked.top and other.right > asked.left

    buttons = [o.body.bounds for o in controls_of(page) if o.is_button and not o.row]
    answers = [one for one in buttons if is_under(one) and one.top < box.bottom]
    is_form = any(is_under(one.bounds) and one.bounds.top < box.bottom for one in page.fields)
    in_one_line = box in answers and all(level(one, box) for one in answers)
    if is_form or not (in_one_line and 1 < len(answers) < ANSWERS):
        return []
    between = (one for one in page.pieces if is_under(one.bounds) and one.bounds.bottom <= box.top)
    return [asking[-1], *(one for one in between if one is not asking[-1])]


def closes(control: Control) -> bool:
    """Whether it carries out what the page has gathered."""
    page = control.page
    ticked = [one for one in page.elements if one.checked and one.role == "checkbox"]
    if ticked and control.at_foot and not (control.row or control.is_tab or page.sums):
        return True
    if control.is_button and control.is_main and not control.row and _shows(page, _SIZE):
        return True
    return _ends_page(control) and (
        any(not Control(page, tick).row for tick in ticked)
        or any(_has_number(caption) for caption in control.captions)
        or _shows(page, _FIGURE)
        or _takes_a_number(page)
        or (control.at_foot and control.is_wide and any(_is_map(page, e) for e in page.elements))
    )


def statements(page: Page) -> list[str]:
    """What the page says, apart from its controls."""
    return [piece.text for piece in page.pieces if _is_told(page, piece)]


def _is_told(page: Page, piece: Piece) -> bool:
    return not (piece.element.editable or Control(page, piece.element).body.tappable)


def is_prose(text: str) -> bool:
    return len(text.encode()) >= SENTENCE


def _ends_page(control: Control) -> bool:
    """With a caption, and by its class or its shape no entry of a list."""
    shaped = control.is_button or not control.is_set_left
    return control.is_closing and bool(control.captions) and shaped and not _is_paged(control)


def _is_paged(control: Control) -> bool:
    """The number of the page, selected among its arrows or other numbers, stands below it."""
    page = control.page
    return any(
        piece.element.selected
        and piece.text.isdigit()
        and piece.bounds.top >= control.body.bounds.bottom
        and sum(level(one.bounds, piece.bounds) for one in page.controls) > 1
        for piece in page.pieces
    )


def _side_by_side_or_buttons(pair: list[Control]) -> bool:
    return any(one.is_button for one in pair) or not any(one.is_wide for one in pair)


def _shows(page: Page, pattern: re.Pattern[str]) -> bool:
    """Outside any list, so that it is what the page is about."""
    return any(
        pattern.search(even(piece.text))
        and not any(above.widget.repeats for above in piece.element.ancestors())
        for piece in page.pieces
    )


def _has_number(caption: str) -> bool:
    """So many coins or points. In brackets it is a count, and at a word's end part of a name."""
    plain = re.sub(r"\(.*?\)|[A-Za-z]{3}\d+", "", even(caption))
    return is_wordy(caption) and bool(re.search(r"\d", plain))


def _takes_a_number(page: Page) -> bool:
    """A bare number in large type, in a field or over a pad. A longer one is a phone or a code."""
    numbers = [piece for piece in page.pieces if _NUMBER.fullmatch(even(piece.text))]
    # One that is selected is a pager's.
    shown = [n for n in numbers if not (n.element.selected or Control(page, n.element).is_key)]
    large = LARGE_TYPE * page.screen.size[1]
    return any(page.has_pad or one.element.editable or one.bounds.height > large for one in shown)


def _is_map(page: Page, element: Element) -> bool:
    """A large surface that the tree knows nothing of."""
    drawn = not (element.children or element.text or element.editable or element.role == "image")
    return drawn and MAP < element.bounds.height / page.screen.size[1] < 1 - MAP / 5
