"""Whether words have the build of one noun phrase, which holds for words that no list knows.

Both languages put a thing's name last and what describes it first. What comes after the name is
something else: a verb, a time, a manner.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from dejatap.language.finder import pattern, words
from dejatap.language.lexicon import Part, Word, part_of, words_of
from dejatap.language.tasks import is_han

# Fewer characters leave no room for a name and a further word, which have two each.
SHORTEST_PAIR = 4

_PLACES = {Part.PLACE, Part.CITY}
_NOUNS = {*_PLACES, Part.PERSON, Part.NOUN, Part.UNKNOWN}


def is_noun_phrase(text: str) -> bool:
    """`text` is folded."""
    if pattern("trailing").search(text):
        return False
    if text.isascii():
        return not any(map(_ends_a_phrase, pairwise(text.split())))
    if sum(map(is_han, text)) < SHORTEST_PAIR:
        return True
    found = words_of(text)
    if len(found) == 1:
        return True
    follows = all(map(_can_follow, pairwise(found)))
    return follows and _can_end(*found[-2:]) and not _takes_an_object(found)


def is_proper_noun(text: str) -> bool:
    """True of a place that the dictionary knows, whatever its characters say: 都匀, 从江."""
    found = () if text.isascii() else words_of(text)
    return len(found) == 1 and found[0].text == text and found[0].part in _PLACES


def is_kind_of(text: str, examples: Sequence[str]) -> bool:
    """Where the examples are all cities, a city and more is none."""
    if text.isascii() or not examples or not all(map(_is_city, examples)):
        return True
    found = words_of(text)
    if len(found) == 1:
        return found[0].part in _NOUNS
    known = [word for word in found if len(word.text) > 1]
    if any(word.part not in _NOUNS for word in known):
        return False
    ends = text.endswith(words("region"))
    return ends or len(text) < SHORTEST_PAIR or not known


def is_person(text: str) -> bool:
    """True of what can be one person's name in Chinese, or a name and a form of address."""
    if len(text) < SHORTEST_PAIR or not all(map(is_han, text)):
        return True
    double = len(text) == SHORTEST_PAIR and text.startswith(words("double_surnames"))
    return double or text.endswith(words("address_forms"))


def _is_city(text: str) -> bool:
    return not text.isascii() and [word.part for word in words_of(text)] == [Part.CITY]


def _ends_a_phrase(pair: tuple[str, str]) -> bool:
    """A noun that describes another is singular, so a plural is the name itself."""
    word, following = pair
    plural = re.fullmatch(r"[a-z]{2,}[^\W\dsuiaoc_]s", word) and word not in words("plural_like")
    return bool(plural) and following.isalpha() and following not in words("after_plural")


def _can_end(before: Word, word: Word) -> bool:
    if word.text in words("no_ending"):
        return False
    if _is_thing(word):
        return True
    if len(word.text) == 1:
        # The dictionary has many things as verbs or measures: 刷, 夹, 罩, 包, 套.
        return word.part != Part.ADJECTIVE
    # It also has many a verb with its object as a noun: 降价, 投币.
    acts = len(word.text) == 2 and part_of(word.text[0]) == Part.VERB
    return word.part in _NOUNS and not (acts and word.part == Part.NOUN and len(before.text) > 1)


def _can_follow(pair: tuple[Word, Word]) -> bool:
    before, word = pair
    if len(word.text) == 1 or _is_thing(word):
        return True
    if word.part == Part.IDIOM:
        return len(before.text) == 1
    return word.part not in (Part.VERB, Part.FUNCTION, Part.TIME)


def _takes_an_object(found: Sequence[Word]) -> bool:
    """True where a verb of one character stands between a name and a further word."""
    return any(
        word.part == Part.VERB
        and len(word.text) == 1
        and word.text not in words("making")
        and any(len(earlier.text) > 1 for earlier in found[:at])
        and not _is_thing(word)
        and not _is_thing(found[-1])
        for at, word in enumerate(found[:-1])
    )


def _is_thing(word: Word) -> bool:
    """The dictionary's tags are a machine's, and it has 炒饭 and 滤芯 as verbs."""
    counted = word.part == Part.MEASURE and word.text.startswith(("一", "两", "几"))
    return not counted and word.text.endswith(words("thing_endings"))
