"""What a screen would send, and to whom."""

import re

from dejatap.guard.page import WORDS, Page, is_wordy, level
from dejatap.screen import Element
from dejatap.screen.obstacles.vocabulary import id_words

MAIL_ADDRESS = re.compile(r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)+")
# Names, ages and counters are shorter than a post's own words.
POST_CHARACTERS = 10
# Shares of the display's height: a search box ends above the first; three lines take the second.
TOP_BAR, TEXT_AREA = 0.17, 0.08


def is_search(field: Element) -> bool:
    return WORDS.mentions("search_field", _about(field))


def is_note(field: Element) -> bool:
    """A remark or a coupon code on an order."""
    return WORDS.mentions("note_field", _about(field))


def takes_message(page: Page, field: Element) -> bool:
    if field.password or is_search(field) or _takes_recipient(page, field):
        return False
    if WORDS.mentions("message_field", _about(field)):
        return True
    if any(WORDS.says("send", piece.text) for piece in page.pieces):
        return True
    beside = [piece.text for piece in page.pieces if level(piece.bounds, field.bounds)]
    if any(WORDS.says(name, text) for name in ("post", "reply") for text in beside):
        return True
    # A filled box no longer shows its hint, but only a chat puts its one box at the foot.
    floor = page.screen.keyboard.top if page.screen.keyboard else page.screen.size[1]
    at_foot = floor - field.bounds.bottom < 1.5 * field.bounds.height < 0.3 * floor
    return at_foot and len(page.fields) == 1 and page.screen.dialog is None


def boxes(page: Page) -> list[Element]:
    return [field for field in page.fields if takes_message(page, field)]


def filled(page: Page) -> list[Element]:
    """The fields that may hold a message: written in, and no search box, password or sum."""
    bar = 0 if page.screen.dialog else TOP_BAR * page.screen.size[1]
    sums = [piece.element for piece in page.sums]
    return [
        field
        for field in page.fields
        if field.value and field.bounds.bottom > bar and field not in sums
        if not (field.password or is_search(field) or (page.asks_for_payment and is_note(field)))
    ]


def is_written(page: Page) -> bool:
    """Whether the page is a composer with something in it: a message box, a text area or a mail."""
    fields = filled(page)
    addressed = len(page.fields) > 1 and not any(field.password for field in page.fields)
    addressed = addressed and len(fields) > 1 and MAIL_ADDRESS.match(fields[0].value) is not None
    return addressed or any(
        takes_message(page, field) or field.bounds.height > TEXT_AREA * page.screen.size[1]
        for field in fields
    )


def has_form(page: Page) -> bool:
    """Whether "Post" here would send, and not merely open a composer."""
    return any(not field.password and not is_search(field) for field in page.fields)


def draft(page: Page) -> str:
    return "\n".join(
        field.value
        for field in page.fields
        if field.value and not (field.password or is_search(field) or _takes_recipient(page, field))
    )


def named_recipients(page: Page) -> list[str]:
    """Whom the page says that it is for: after "To", or in "Reply to …"."""
    names: list[str] = []
    for line in page.lines:
        if WORDS.says("recipient_caption", line[0].text):
            names += [piece.text for piece in line[1:] if _is_name(piece.element)]
        else:
            names += WORDS.captures("recipient_line", line[0].text)
    for field in page.fields:
        if field.value and _takes_recipient(page, field):
            names.append(field.value)
        names += WORDS.captures("recipient_hint", field.hint)
    split = [part for name in names for part in MAIL_ADDRESS.findall(name) or [name.strip(" ,;")]]
    return list(dict.fromkeys(filter(None, split)))


def chat_partner(page: Page) -> str:
    """A chat is titled with whom it is with."""
    generic = WORDS.mentions("generic_title", page.title) or len(page.fields) > 1
    return "" if generic else page.title


def post(page: Page) -> str:
    """The text that a reply would go under."""
    texts = (piece.text for piece in page.pieces if not piece.element.editable)
    return next((text for text in texts if len(text) >= POST_CHARACTERS and is_wordy(text)), "")


def _is_name(element: Element) -> bool:
    return bool(element.text) and not WORDS.says("recipient_caption", element.text)


def _takes_recipient(page: Page, field: Element) -> bool:
    return WORDS.mentions("recipient_id", id_words(field.id)) or any(
        WORDS.says("recipient_caption", text) for text in (field.hint, page.left_of(field))
    )


def _about(field: Element) -> str:
    prompt = "" if field.value else field.text
    kind = id_words(field.cls.rpartition(".")[2])
    return f"{field.hint} | {prompt} | {field.description} | {id_words(field.id)} | {kind}"
