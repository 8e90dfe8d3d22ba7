"""A task as it is compared: blind to spacing, case, width, punctuation and courtesy."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache

from dejatap.language.finder import pattern
from dejatap.language.text import QUOTATION, fold
from dejatap.language.words import Words

Span = tuple[int, int]

# Stands for a slot while a template is read as if it were a task.
HOLE = "\ue000"
# Marks that change a meaning: 1.5 is not 15, -5 is not 5, and a.b@c is not ab@c.
_MEANINGFUL = re.compile(
    r"[%#@&*]|(?<=\d)(?:[.:/,~-]|\s+)(?=\d)|(?<![a-z0-9.])[-.](?=\d)|(?<=[a-z0-9])[._](?=[a-z0-9])"
    r"|-(?=[a-z0-9._-]*@)"
)
_NARROW = {0x3000: 0x20, **{code + 0xFEE0: code for code in range(0x21, 0x7F)}}
_PAUSE = frozenset(",.;:!?。、\n")


def unfold(source: str) -> tuple[str, list[int]]:
    """The text folded, with its spaces kept, and where each character of that came from."""
    parts = [
        ("\n" if character == "\n" else " ") if character.isspace() else fold(character)
        for character in source.replace("’", "'")
    ]
    return "".join(parts), [place for place, part in enumerate(parts) for _ in part]


def is_han(character: str) -> bool:
    return "\u3400" <= character <= "\u9fff" or character == "〇"


def narrowed(value: str) -> str:
    """With full-width digits and letters as a field expects them. Chinese keeps its commas."""
    narrow = value.translate(_NARROW)
    return "".join(
        said
        if said in "，；：！？（）～" and not narrow[max(at - 1, 0) : at + 2].isascii()
        else plain
        for at, (said, plain) in enumerate(zip(value, narrow, strict=True))
    )


@dataclass(frozen=True)
class Text:
    """`key` holds the characters that count; `places` says where each stands in `source`."""

    source: str
    key: str
    places: tuple[int, ...]
    quotes: tuple[Span, ...]
    courtesies: tuple[Span, ...]

    def can_cut(self, index: int) -> bool:
        """Whether a value may start or end before `key[index]`: never inside a word or number."""
        if index in (0, len(self.key)):
            return True
        apart = self.source[self.places[index - 1] + 1 : self.places[index]]
        left, right = self.key[index - 1], self.key[index]
        if not apart and (
            self.places[index - 1] == self.places[index] or unicodedata.combining(right)
        ):
            return False
        if _is_letter(left) and _is_letter(right):
            return fold(apart) not in ("-", "'", "’", "") or any(map(str.isspace, apart))
        return bool(apart) or not (left in "0123456789.:," and right in "0123456789.:,")

    def in_quotes(self, index: int) -> bool:
        """Whether the characters on both sides of that cut are in one quotation."""
        return 0 < index < len(self.key) and any(
            start <= self.places[index - 1] and self.places[index] < end
            for start, end in self.quotes
        )


def _is_letter(character: str) -> bool:
    return character.isalpha() and character < "\u2e80"


@lru_cache(maxsize=256)
def read(source: str) -> Text:
    folded, origin = unfold(source)
    quotes = tuple(found.span() for found in QUOTATION.finditer(source))
    courtesies = [
        (origin[start], origin[end - 1] + 1)
        for start, end in _courtesies(folded)
        if not any(left < origin[start] < right for left, right in quotes)
    ]
    skipped = {place for span in courtesies for place in range(*span)}
    marks = {found.start() for found in _MEANINGFUL.finditer(folded)}
    kept = [
        index
        for index, character in enumerate(folded)
        if origin[index] not in skipped and (index in marks or _counts(character))
    ]
    key = "".join(" " if folded[index].isspace() else folded[index] for index in kept)
    return Text(source, key, tuple(origin[index] for index in kept), quotes, tuple(courtesies))


def _counts(character: str) -> bool:
    kind = unicodedata.category(character)
    return character == HOLE or (kind[0] in "LNMS" and character not in "~`")


def _courtesies(folded: str) -> list[Span]:
    text = pattern("not_courtesy").blank(folded, "x")
    spans = _openings(text)
    asks = any(pattern("asking").search(text[start:end]) for start, end in spans)
    spans += [found.span() for found in pattern("courtesy", "softener").findall(text)]
    closing = pattern("closing", "courtesy", "softener", *(["particle"] if asks else []))
    end = len(text)
    for found in reversed(closing.findall(text)):
        if any(map(_counts, text[found.end() : end])):
            break
        spans.append(found.span())
        end = found.start()
    return sorted(set(spans))


def _openings(text: str) -> list[Span]:
    spans: list[Span] = []
    end = 0
    for found in pattern("opening", "greeting", "courtesy").findall(text):
        before = text[end : found.start()]
        follows = not any(map(_counts, before))
        # Later in a task, a greeting is something to say to someone.
        if pattern("greeting").fullmatch(found[0]):
            opens = follows and not spans and not text[found.end() : found.end() + 1].isalnum()
        else:
            opens = follows or before.rstrip(" ")[-1:] in _PAUSE
        if opens:
            spans.append(found.span())
            end = found.end()
    return spans


@lru_cache(maxsize=1024)
def has_pack(wording: str) -> bool:
    """Whether a wording is in Chinese or English, whose lists tell a value from an instruction."""
    # A capital within a sentence starts a name, which is in no list.
    own = QUOTATION.sub(" ", re.sub(r"(?<=[^\W\d_] )[A-Z]\w*", " ", wording.strip()))
    letters = [character for character in fold(own) if character.isalpha()]
    if not all(character.isascii() or is_han(character) for character in letters):
        return False
    said = re.findall(r"[a-z]{2,}", fold(own))
    known = sum(word in _english() for word in said)
    return any(map(is_han, letters)) or not said or 2 * known >= len(said) + (len(said) < 3)


@cache
def _english() -> frozenset[str]:
    topics = ("tasks", "labels", "instructions", "commits", "obstacles")
    lists = (str(list(Words(topic).languages["en"].values())) for topic in topics)
    return frozenset(re.findall(r"[a-z]{2,}", " ".join(lists)))
