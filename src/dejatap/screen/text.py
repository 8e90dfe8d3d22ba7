"""Comparing, splitting and safely printing the text of a screen."""

import re
import zlib
from collections.abc import Sequence
from functools import lru_cache

from dejatap.language.text import INVISIBLE, fold

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Control characters, icon-font glyphs, inline-image marks and invisible tag characters.
_UNREADABLE = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffc\U000e0000-\U0010ffff]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_TOKEN = re.compile(rf"\d+(?:[.,:]\d+)*|[{_CJK}]|[^\W\d_{_CJK}]+|[+\-−%$¥€£₹₽]")
_ID_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SPACED_LETTER = re.compile(rf"[^\W\d_{_CJK}]")
_LETTER = re.compile(r"[^\W\d_]")
_PRICE = re.compile("[$¥￥€£₹₽元]")
_FIGURE_START = re.compile(r"\W*\d")
_NUMBER_GOES_ON = re.compile(r"\d|[.,:]\d")
_NUMBER_BEGUN = re.compile(r"\d[.,:]?$")
_ZERO_CENTS = re.compile(r"\.0+(?!\d)")


def same_text(shown: str, meant: str) -> bool:
    """Whether the screen's text is the one that was meant, as far as a dump can tell."""
    return fold(shown) in (fold(meant), fold(_dotted(meant)))


def _dotted(text: str) -> str:
    """Android's dumps write each half of a surrogate pair, and so most emoji, as a dot."""
    return text if text.isascii() else _ASTRAL.sub("..", text)


def readable(text: str) -> str:
    """One line, with nothing that a terminal obeys or that a person cannot read."""
    if not text.isprintable():
        text = INVISIBLE.sub("", text)
    return " ".join(_UNREADABLE.sub(" ", text).split())


def quoted(text: str, longest: int = 80) -> str:
    """Screen text for a model. It cannot close its quotes or pass for an element's number."""
    text = readable(text)
    if len(text) > longest:
        text = text[: longest - 1] + "…"
    return '"' + re.sub(r"\[(\s*\d+\s*)\]", r"(\1)", text).replace('"', "'") + '"'


def tokens(text: str) -> list[str]:
    """Words, numbers and signs. Scripts without spaces give one token a character."""
    return _TOKEN.findall(fold(text))


@lru_cache(maxsize=4096)
def id_words(id: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _ID_WORD.findall(id))


def has_letters(text: str) -> bool:
    return _LETTER.search(text) is not None


def is_price(text: str) -> bool:
    return _PRICE.search(text) is not None


@lru_cache(maxsize=8192)
def is_figure(text: str) -> bool:
    """Whether it is a number with little more than a unit: a price, a time, a count."""
    letters, digits = len(_LETTER.findall(text)), sum(map(str.isdigit, text))
    leads = _FIGURE_START.match(text) is not None
    return digits > 0 and (letters == 0 or (leads and letters <= min(digits + 1, 4)))


def short_hash(text: str) -> int:
    """The same in every process, unlike `hash`."""
    return zlib.crc32(text.encode("utf-8", "replace"))


def says(texts: Sequence[str], wanted: str) -> bool:
    """Whether the texts, read in order, hold `wanted` other than inside a word or number."""
    if (dotted := _dotted(wanted)) != wanted:
        # Dots alone would be found in any "Loading...", so they count only as a whole text.
        whole = any(same_text(text, wanted) for text in texts)
        if whole or (tokens(dotted) and says(texts, dotted)):
            return True
    needle = fold(wanted).replace(" ", "")
    if not needle:
        return False
    line = " ".join(map(fold, texts))
    kept = [index for index, character in enumerate(line) if character != " "]
    packed = line.replace(" ", "")
    start = packed.find(needle)
    while start >= 0:
        if _stands_alone(line, kept[start], kept[start + len(needle) - 1] + 1, wanted):
            return True
        start = packed.find(needle, start + 1)
    return False


def _stands_alone(line: str, start: int, end: int, wanted: str) -> bool:
    before, found, after = line[max(0, start - 2) : start], line[start:end], line[end : end + 8]
    if re.findall(r"\d+", found) != re.findall(r"\d+", fold(wanted)):
        return False
    if found[0].isdigit() and _NUMBER_BEGUN.search(before):
        return False
    if found[-1].isdigit() and _NUMBER_GOES_ON.match(after) and not _ZERO_CENTS.match(after):
        return False
    edges = ((before[-1:], found[0]), (found[-1], after[:1]))
    return not any(_SPACED_LETTER.match(a) and _SPACED_LETTER.match(b) for a, b in edges)
