"""Passwords, card numbers and codes that nobody declared as secrets."""

import re

from dejatap.language.text import QUOTATION, unquoted
from dejatap.language.words import Words
from dejatap.screen import Element, Screen
from dejatap.screen.obstacles.vocabulary import id_words

_WORDS = Words("secrets", re.IGNORECASE)
_KINDS = ("PASSWORD", "PIN", "CARD", "CODE")
CARD = re.compile(r"(?<![\dA-Za-z])[2-6]\d{3}(?:[ -]?\d){10,15}(?![\dA-Za-z])")
# Unquoted, a plain word may as well describe it: "my password", "the password field".
_TOKEN = r"(?=[!-~]*?(?:[\d@#$%^&*_+=]|(?-i:[a-z][A-Z])))[!-~]*[!-+\-/-:<-~]"
_VALUE = f"{QUOTATION.pattern}|{_TOKEN}"
SHORTEST = 3


def is_card(text: str) -> bool:
    """By its length and its check digit."""
    digits = [int(c) for c in reversed(text) if c.isdecimal()]
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return bool(CARD.fullmatch(text.strip())) and (sum(digits[::2]) + sum(doubled)) % 10 == 0


def kind_typed(text: str, field: Element | None, screen: Screen) -> str:
    """What kind of secret this is, going by the text and the field that takes it; else nothing."""
    if field and field.password:
        return "PASSWORD"
    if is_card(text):
        return "CARD"
    if field is None:
        return ""
    about = (field.hint, field.description, id_words(field.id), screen.locator(field).near)
    return next((kind for kind in _KINDS for words in about if _names(kind, words)), "")


def spelled_out(task: str) -> dict[str, str]:
    """The secrets that a task gives in the clear, each under a name for its kind."""
    found = {card: "CARD" for card in CARD.findall(task) if is_card(card)}
    quoted = list(QUOTATION.finditer(task))
    for kind in _KINDS:
        name, link, into = (_WORDS.pattern(each).pattern for each in (kind, "link", "into"))
        after = rf"(?:{name})(?:{link})?\s*(?P<after>{_VALUE})"
        forms = rf"{after}|(?P<before>{_VALUE})\s*(?:{into})(?:{name})"
        # The mark that closes a caption, as in "Password:", opens no value.
        captions = [one for one in quoted if _names(kind, one[0]) and not one[0][-2].isspace()]
        closing = {one.end() - 1 for one in captions}
        matches = re.finditer(forms, task, re.IGNORECASE)
        values = [m["after"] or m["before"] for m in matches if m.start("after") not in closing]
        put_into = re.compile(rf"({_VALUE})\s*(?:{into})\s*$", re.IGNORECASE)
        values += [m[1] for one in captions if (m := put_into.search(task[: one.start()]))]
        for said in values:
            value = unquoted(said) or said
            is_part = any(value in known for known in found)
            if len(value) >= SHORTEST and "{" not in value and not is_part:
                found[value] = kind
    named: dict[str, str] = {}
    for value, kind in found.items():
        others = sum(name.startswith(kind) for name in named)
        named[f"{kind}{others + 1 if others else ''}"] = value
    return named


def announces_one(words: str) -> bool:
    """Whether what follows these words of a task would be taken for a secret."""
    words = re.sub(rf"(?:{_WORDS.pattern('link').pattern})?\W*$", "", words, count=1)
    return any(_names(kind, words) for kind in _KINDS)


def _names(kind: str, caption: str) -> bool:
    """Whether a caption ends in the kind's name: "Password hint" is no password."""
    return re.search(rf"(?:{_WORDS.pattern(kind).pattern})\W*$", caption, re.IGNORECASE) is not None
