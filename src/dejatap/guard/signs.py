"""What words and ids say that a control commits. They raise a risk; their absence means nothing."""

from dataclasses import dataclass

from dejatap.actions.call import CommitKind
from dejatap.guard import message
from dejatap.guard.basket import total
from dejatap.guard.closings import case_above
from dejatap.guard.controls import Control
from dejatap.guard.money import bare_amount
from dejatap.guard.page import WORDS, Page, level
from dejatap.guard.terms import Stage
from dejatap.screen import Element
from dejatap.screen.obstacles import system


@dataclass(frozen=True)
class Effect:
    kind: CommitKind
    stage: Stage = "act"


# Each is the name of a word list of captions, and with `_id` of a list of ids.
_VERBS = {
    "order": Effect("pay", "order"),
    "pay": Effect("pay"),
    "delete": Effect("delete"),
    "send": Effect("send"),
    "install": Effect("install"),
    "grant": Effect("grant"),
}
# In this order, since "Delete this payment?" deletes and "Allow it to send texts?" grants.
_QUESTIONS: tuple[CommitKind, ...] = ("delete", "grant", "install", "pay", "send")
# A confirmation has a heading, a few sentences and its buttons.
CONFIRMATION_TEXTS, CONFIRMATION_BUTTONS = 10, 3


def by_words(control: Control) -> Effect | None:
    page, says = control.page, control.says_in_part
    if control.is_key:
        return Effect("pay", "code") if asks_for_code(page) else None
    if says("affirm", "delete") and _is_asked_to_delete(control):
        return Effect("delete", "confirm")
    if says("buy_at_once"):
        return Effect("pay", "buy")
    if says("buy") and (control.is_priced or is_last_page(page)) and not says("to_checkout"):
        return Effect("pay", "order")
    for name, effect in _VERBS.items():
        if says(name):
            return effect if _holds_here(control, effect) else None
    if (says("post") and message.has_form(page)) or (says("reply") and _by_draft(control)):
        return Effect("send")
    if says("affirm", "clear", "agree") and (asked := _answered(page, says("affirm"))):
        return asked
    if says("retry") and page.mentions("outcome"):
        kinds: tuple[CommitKind, ...] = ("pay", "send")
        return next((Effect(kind) for kind in kinds if page.mentions(f"{kind}_failure")), None)
    if says("affirm", "to_checkout") and is_last_page(page):
        return Effect("pay", "order")
    return None


def by_id(control: Control) -> Effect | None:
    if system.allows(control.body):
        return Effect("grant")
    for words in control.ids:
        verb = WORDS.pattern("filler_id").sub("", words)
        for name, effect in _VERBS.items():
            if WORDS.says(f"{name}_id", verb):
                return effect if _holds_here(control, effect) else None
    return None


def of_switching_on(page: Page, switch: Element) -> Effect | None:
    beside = [piece.text for piece in page.pieces if level(piece.bounds, switch.bounds)]
    texts = [switch.label, *beside]
    grants = system.allows(switch) or any(WORDS.mentions("grant_switch", text) for text in texts)
    if not grants and WORDS.mentions("permission_page", f"{page.screen.app} {page.title}"):
        grants = switch.role == "switch" or any(WORDS.says("grant", text) for text in texts)
    return Effect("grant") if grants else None


def of_sliding(page: Page, y: int) -> Effect | None:
    for piece in page.pieces:
        near = abs(piece.bounds.centre[1] - y) <= 1.5 * piece.bounds.height
        if near and WORDS.mentions("slide", piece.text):
            return _asked_about(piece.text)
    return None


def asks_for_code(page: Page) -> bool:
    """The last digit of a payment PIN pays, with no button."""
    if page.mentions("pay_code") or any(WORDS.mentions("pay_code", f.hint) for f in page.fields):
        return True
    hidden = any(one.password for one in page.elements) or any(
        not piece.text.strip("•●○◦*_ ") for piece in page.pieces
    )
    if not (hidden and page.sums and len(page.fields) < 2):
        return False
    return page.has_pad or not any(Control(page, one).is_button for one in page.controls)


def only_takes_out(control: Control) -> bool:
    """Of a cart, a filter or a search box, where it is as easily put back."""
    page = control.page
    if control.has_id("editing_id") or any(
        level(field.bounds, control.body.bounds) and message.is_search(field)
        for field in page.fields
    ):
        return True
    about = (page.title, *control.captions, *control.ids)
    return any(WORDS.mentions("cart_or_filter", text) for text in about)


def is_last_page(page: Page) -> bool:
    """A page that settles how to pay, or takes the sum, has no checkout page after it."""
    if (stated := total(page)) is None:
        return False
    settles = WORDS.says("checkout_title", page.title) or page.names_a_way_to_pay
    return settles or any(bare_amount(field.value) == stated for field in page.fields)


def is_confirmation(page: Page) -> bool:
    """A dialog that asks one thing, unlike a menu of several."""
    if page.screen.dialog is None or len(page.pieces) > CONFIRMATION_TEXTS:
        return False
    refusable = any(one.id == "button2" for one in page.controls)
    if not (refusable or any(WORDS.says("retreat", piece.text) for piece in page.pieces)):
        return False
    buttons = sum(_is_button(piece.element) for piece in page.pieces)
    return page.mentions("question") or buttons < min(len(page.pieces), CONFIRMATION_BUTTONS + 1)


def _is_asked_to_delete(control: Control) -> bool:
    """By a page of its own, where an app would open a dialog."""
    case = case_above(control)
    about_it = bool(case) and _asked_about(case[0].text) == Effect("delete")
    return about_it and not (control.page.sums and control.page.asks_for_payment)


def _by_draft(control: Control) -> bool:
    """Whether "Reply" here sends what is written. Under a comment in a list it opens a composer."""
    written = [box for box in message.boxes(control.page) if box.value]
    beside = any(level(box.bounds, control.element.bounds) for box in written)
    return beside or (bool(written) and control.page.screen.row_of(control.element) is None)


def _holds_here(control: Control, effect: Effect) -> bool:
    """Whether a verb means here what it usually does."""
    page = control.page
    if not control.body.tappable and page.title in control.captions:
        return False
    if effect.kind == "pay":
        # An entry of a menu leads to the page that would ask for the money.
        return not control.is_item or bool(page.sums)
    return effect.kind != "delete" or not only_takes_out(control)


def _is_button(element: Element) -> bool:
    return any(
        one.tappable and one.label == element.label for one in (element, *element.ancestors(3))
    )


def _answered(page: Page, plain_yes: bool) -> Effect | None:
    """What saying yes to this dialog does."""
    if page.screen.dialog is None or len(page.pieces) > CONFIRMATION_TEXTS:
        return None
    # With no way to say no, it reports what has happened.
    if plain_yes and not is_confirmation(page) and not page.mentions("question"):
        return None
    if sum(one.checkable for one in page.elements) > 1:
        return None
    prose = [piece.text for piece in page.pieces if not piece.element.editable]
    return _asked_about(" \n ".join(prose))


def _asked_about(text: str) -> Effect | None:
    return next(
        (Effect(kind) for kind in _QUESTIONS if WORDS.mentions(f"{kind}_topic", text)), None
    )
