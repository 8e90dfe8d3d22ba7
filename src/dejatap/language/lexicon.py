"""Chinese cut into words, each with its part of speech.

The dictionary is searched where it lies. The segmenters that build a tree of it first take 0.3 s
or more to start, which a replay would pay.
"""

import gzip
import re
from bisect import bisect_left
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache

from dejatap.language.words import PACKS

_LONGEST = 5
# The logarithm of the number of words that the dictionary counted.
_ALL = 18
_RUN = re.compile(r"([\u3400-\u9fff]+)|[^\W\u3400-\u9fff]+")


class Part(StrEnum):
    NOUN = "n"
    PLACE = "p"
    CITY = "c"
    PERSON = "h"
    VERB = "v"
    USE = "u"
    """A verb that also says what a thing is for, as in 保温水壶."""
    ADJECTIVE = "a"
    TIME = "t"
    MEASURE = "m"
    IDIOM = "i"
    FUNCTION = "f"
    """An adverb, preposition, conjunction, pronoun, particle or word of position."""
    UNKNOWN = "?"


@dataclass(frozen=True)
class Word:
    text: str
    part: Part


@lru_cache(maxsize=256)
def words_of(text: str) -> tuple[Word, ...]:
    """The likeliest cut. A run of anything but Chinese is one unknown word."""
    return tuple(
        word
        for run in _RUN.finditer(text)
        for word in (_cut(run[0]) if run[1] else (Word(run[0], Part.UNKNOWN),))
    )


@lru_cache(maxsize=4096)
def part_of(word: str) -> Part:
    return _entry(word)[0]


def _cut(run: str) -> tuple[Word, ...]:
    best: dict[int, tuple[int, tuple[Word, ...]]] = {len(run): (0, ())}
    for start in reversed(range(len(run))):
        ways = []
        for end in range(min(len(run), start + _LONGEST), start, -1):
            part, weight = _entry(run[start:end])
            if part != Part.UNKNOWN or end == start + 1:
                score, rest = best[end]
                ways.append((score + weight - _ALL, (Word(run[start:end], part), *rest)))
        best[start] = max(ways, key=lambda way: way[0])
    return best[0][1]


def _entry(word: str) -> tuple[Part, int]:
    lines, key = _lines(), f"{word} ".encode()

    def line_at(place: int) -> bytes:
        return lines[lines.rfind(b"\n", 0, place) + 1 : lines.find(b"\n", place)]

    line = line_at(bisect_left(range(len(lines) - 1), key, key=line_at))
    if not line.startswith(key):
        return Part.UNKNOWN, 0
    return Part(chr(line[len(key)])), int(line[len(key) + 1 :])


@cache
def _lines() -> bytes:
    return gzip.decompress((PACKS / "zh" / "lexicon.gz").read_bytes())
