"""What a control does when it is used, judged by its words, its id and its surroundings."""

import re
from dataclasses import dataclass

from dejatap.actions.call import CommitKind
from dejatap.guard import message
from dejatap.guard.basket import total
from dejatap.guard.money import amounts, bare_amount, without_amounts
from dejatap.guard.page import TITLE_BAR, WORDS, Page, level
from dejatap.guard.terms import Stage
from dejatap.language.text import plain
from dejatap.screen import Element
from dejatap.screen.obstacles.vocabulary import id_words, own_text


@dataclass(frozen=True)
class Effect:
    kind: CommitKind
    stage: Stage = "act"
    guessed: bool = False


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

# A button may show a sum, the word "total" and its verb. With more texts it is a card.
BUTTON_TEXTS = 3
# A confirmation has a heading, a few sentences and its buttons.
CONFIRMATION_TEXTS, CONFIRMATION_BUTTONS = 10, 3

_COUNT = re.compile(r"\([^()]*\)|\b\d+ ?s$")


def of_tap(page: Page, element: Element) -> Effect | None:
    if element.editable:
        return None
    if element.checkable:
        return None if element.checked else of_switching_on(page, element)
    said = captions(element)
    if any(WORDS.says("retreat", caption) for caption in said):
        return None
    effect = _by_words(page, element, said) if said else _by_id(page, element)
    if effect and effect.stage == "act" and _is_confirmation(page):
        return Effect(effect.kind, "confirm", effect.guessed)
    return effect


def of_switching_on(page: Page, element: Element) -> Effect | None:
    """A switch or a radio button grants where it is about a permission."""
    beside = [piece.text for piece in page.pieces if level(piece.bounds, element.bounds)]
    texts = [element.label, *beside]
    if any(WORDS.mentions("grant_switch", text) for text in texts):
        return Effect("grant")
    if WORDS.mentions("permission_page", f"{page.screen.app} {page.title}"):
        allows = element.role == "switch" or any(WORDS.says("grant", text) for text in texts)
        return Effect("grant") if allows else None
    return None


def of_enter(page: Page, field: Element) -> Effect | None:
    if message.is_search(field):
        return None
    if page.mentions("pay_code") or (is_payment(page) and not message.is_note(field)):
        return Effect("pay")
    return Effect("send") if message.takes_message(page, field) else None


def of_typing(page: Page, field: Element | None) -> Effect | None:
    """The last digit of a payment PIN pays, with no button."""
    if field and WORDS.mentions("pay_code", f"{field.hint} {field.label}"):
        return Effect("pay", "code")
    if (field is None or field.password or len(page.fields) == 1) and page.mentions("pay_code"):
        return Effect("pay", "code")
    return None


def of_sliding(page: Page, y: int) -> Effect | None:
    for piece in page.pieces:
        near = abs(piece.bounds.centre[1] - y) <= 1.5 * piece.bounds.height
        if near and WORDS.mentions("slide", piece.text):
            return _asked_about(piece.text) or (Effect("pay") if is_payment(page) else None)
    return None


def of_unknown(page: Page, y: int) -> Effect | None:
    """A touch at this height on something that gives no sign of what it does."""
    if is_payment(page):
        return Effect("pay", guessed=True)
    for field in message.boxes(page):
        # With nothing written, only the stickers and shortcuts around the box can send.
        if field.value or y >= field.bounds.top:
            return Effect("send", guessed=True)
    return None


def is_payment(page: Page) -> bool:
    """Whether one tap on this page might pay."""
    if page.mentions("pay_code"):
        return True
    if not any(amounts(piece.text) for piece in page.pieces):
        return False
    return (
        WORDS.says("checkout_title", page.title)
        or any(_says(piece.text, "order", "pay") for piece in page.pieces)
        or (page.mentions("checkout") and total(page) is not None)
    )


def captions(element: Element) -> list[str]:
    """What is written on the control that a tap on this element reaches."""
    texts = [element.text, element.description]
    if not any(map(plain, texts)):
        texts = _texts_on(element)
    if (button := _button_around(element)) and len(around := _texts_on(button)) <= BUTTON_TEXTS:
        texts += around
    return [text for text in dict.fromkeys(texts) if plain(text)]


def identifiers(element: Element) -> list[str]:
    """The ids of the control, of its icon and of its wrapper, as words."""
    parts = [element, *_own_children(element)[:BUTTON_TEXTS], _button_around(element)]
    return [id_words(part.id) for part in parts if part and part.id]


def is_back_arrow(page: Page, element: Element) -> bool:
    width, height = page.screen.size
    return element.bounds.right < 0.2 * width and element.bounds.centre[1] < TITLE_BAR * height


def _texts_on(element: Element) -> list[str]:
    texts = [own_text(element)]
    for child in _own_children(element):
        texts += _texts_on(child)
    return [text for text in dict.fromkeys(texts) if plain(text)]


def _own_children(element: Element) -> list[Element]:
    """Without the controls inside it, which take their own taps."""
    area = element.bounds.area
    return [one for one in element.children if not one.clickable or one.bounds.area * 2 > area]


def _button_around(element: Element) -> Element | None:
    if element.clickable:
        return None
    return next((one for one in element.ancestors() if one.clickable), None)


def _says(caption: str, *names: str) -> bool:
    bare = _COUNT.sub(" ", without_amounts(caption)).strip(" ·•|:,-–—")
    bare = WORDS.pattern("role_suffix").sub("", bare)
    return any(WORDS.says(name, bare) for name in names)


def _by_words(page: Page, element: Element, said: list[str]) -> Effect | None:
    if len(said) > BUTTON_TEXTS or element.role == "tab":
        return None

    def says(*names: str) -> bool:
        return any(_says(caption, *names) for caption in said)

    priced = any(amounts(caption) for caption in said)
    if says("buy_at_once"):
        return Effect("pay", "buy")
    if says("buy") and (priced or _is_last_page(page)) and not says("to_checkout"):
        return Effect("pay", "order")
    for name, effect in _VERBS.items():
        if says(name):
            return effect if _holds_here(page, element, said, effect) else None
    if (says("post") and message.has_form(page)) or (says("reply") and _by_draft(page, element)):
        return Effect("send")
    if says("affirm", "clear", "agree") and (asked := _answered(page, says("affirm"))):
        return asked
    if says("retry") and page.mentions("outcome"):
        return _failed(page)
    if says("affirm", "to_checkout") and _is_last_page(page):
        return Effect("pay", "order")
    if all(plain(caption).isdigit() for caption in said) and page.mentions("pay_code"):
        return Effect("pay", "code")
    symbol = not any(character.isalnum() for caption in said for character in caption)
    return _by_id(page, element) if symbol and not any(map(_is_known_symbol, said)) else None


def _failed(page: Page) -> Effect | None:
    """What "Retry" would send again."""
    kinds: tuple[CommitKind, ...] = ("pay", "send")
    return next((Effect(kind) for kind in kinds if page.mentions(f"{kind}_failure")), None)


def _is_known_symbol(caption: str) -> bool:
    return WORDS.says("change", caption) or WORDS.says("known_symbol", caption)


def _by_draft(page: Page, element: Element) -> bool:
    """Whether "Reply" here sends what is written. Under a comment in a list it opens a composer."""
    written = [box for box in message.boxes(page) if box.value]
    beside = any(level(box.bounds, element.bounds) for box in written)
    return beside or (bool(written) and page.screen.row_of(element) is None)


def _holds_here(page: Page, element: Element, said: list[str], effect: Effect) -> bool:
    """Whether a verb means here what it usually does."""
    if not element.clickable and not _button_around(element) and page.title in said:
        return False
    if effect.kind == "delete":
        return not _clears_field(page, element)
    return True


def _clears_field(page: Page, element: Element) -> bool:
    if any(WORDS.mentions("editing_id", words) for words in identifiers(element)):
        return True
    return any(
        level(field.bounds, element.bounds) and message.is_search(field) for field in page.fields
    )


def _is_last_page(page: Page) -> bool:
    """A page that settles how to pay, or takes the sum, has no checkout page after it."""
    if (stated := total(page)) is None:
        return False
    settles = WORDS.says("checkout_title", page.title) or page.mentions("pay_method")
    return settles or any(bare_amount(field.value) == stated for field in page.fields)


def _is_confirmation(page: Page) -> bool:
    """A dialog that asks one thing, unlike a menu of several."""
    if page.screen.dialog is None or len(page.pieces) > CONFIRMATION_TEXTS:
        return False
    if not any(WORDS.says("retreat", piece.text) for piece in page.pieces):
        return False
    buttons = sum(_is_button(piece.element) for piece in page.pieces)
    return page.mentions("question") or buttons < min(len(page.pieces), CONFIRMATION_BUTTONS + 1)


def _is_button(element: Element) -> bool:
    return any(
        one.tappable and one.label == element.label for one in (element, *element.ancestors(3))
    )


def _answered(page: Page, plain_yes: bool) -> Effect | None:
    """What saying yes to this dialog does."""
    if page.screen.dialog is None or len(page.pieces) > CONFIRMATION_TEXTS:
        return None
    # With no way to say no, it reports what has happened.
    if plain_yes and not _is_confirmation(page) and not page.mentions("question"):
        return None
    if sum(one.checkable for one in page.elements) > 1:
        return None
    prose = [piece.text for piece in page.pieces if not piece.element.editable]
    return _asked_about(" \n ".join(prose))


def _asked_about(text: str) -> Effect | None:
    return next(
        (Effect(kind) for kind in _QUESTIONS if WORDS.mentions(f"{kind}_topic", text)), None
    )


def _by_id(page: Page, element: Element) -> Effect | None:
    ids = identifiers(element)
    for words in ids:
        verb = WORDS.pattern("filler_id").sub("", words)
        for name, effect in _VERBS.items():
            if WORDS.says(f"{name}_id", verb):
                return effect if _holds_here(page, element, [], effect) else None
    if any(WORDS.mentions("known_id", words) for words in ids) or is_back_arrow(page, element):
        return None
    if any(one.editable or one.checkable for one in element.walk()):
        return None
    return of_unknown(page, element.bounds.centre[1])
