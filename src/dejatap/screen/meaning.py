"""Whether two labels, or two ids, name the same thing."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, lru_cache

from dejatap.language.text import fold
from dejatap.language.words import Words
from dejatap.screen.text import has_letters, id_words, is_figure, tokens

_COUNT = re.compile(r"(?<=\S)\s*\(\d+\+?\)$")
_NEGATING_PREFIXES = ("un", "dis", "de", "non", "in")
_LONGEST_PHRASE = 6
# Longer than this, a text is content and not a control's name: only an exact match counts.
_LONGEST_NAME = 60


class Kinship(Enum):
    SAME = auto()
    REWORDED = auto()
    """The same but for synonyms, filler words, punctuation or a count in brackets."""
    OVERLAPPING = auto()
    """Words were added or dropped. For a control that may be a new name; for data it is not."""
    REVALUED = auto()
    """The same words around other numbers."""
    AKIN = auto()
    """Some words are shared, and some replaced."""
    UNRELATED = auto()
    CONTRARY = auto()
    """An opposite, another command, or a command with another number."""


@dataclass(frozen=True)
class _Vocabulary:
    phrases: dict[tuple[str, ...], str]
    opposites: list[set[str]]
    filler: frozenset[str]
    decisive: frozenset[str]
    commands: frozenset[str]
    id_noise: frozenset[str]
    states: frozenset[str]
    interface: frozenset[str]


@cache
def _vocabulary() -> _Vocabulary:
    languages = Words("labels").languages.values()
    lists = {
        name: frozenset(word for language in languages for word in language[name])
        for name in ("filler", "decisive", "commands", "id_noise", "states", "interface")
    }
    known = lists["filler"] | lists["decisive"] | lists["commands"] | lists["interface"]
    opposites = [set(group) for language in languages for group in language["opposites"]]
    phrases = {_stems(word): word for word in sorted(known.union(*opposites))}
    for language in languages:
        for group in language["synonyms"]:
            phrases.update({_stems(phrase): group[0] for phrase in group})
    lists["interface"] |= lists["commands"] | {
        group[0] for language in languages for group in language["synonyms"]
    }
    return _Vocabulary(phrases, opposites, **lists)


def _stems(text: str) -> tuple[str, ...]:
    return tuple(
        word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
        for word in tokens(text)
    )


@lru_cache(maxsize=4096)
def _senses(label: str) -> tuple[str, ...]:
    """Its words, with each known phrase replaced by the word that stands for it."""
    stems, phrases = _stems(_COUNT.sub("", fold(label))), _vocabulary().phrases
    senses, start = [], 0
    while start < len(stems):
        ends = range(min(len(stems), start + _LONGEST_PHRASE), start, -1)
        end = next((end for end in ends if stems[start:end] in phrases), start + 1)
        senses.append(phrases.get(stems[start:end], stems[start]))
        start = end
    return tuple(senses)


@lru_cache(maxsize=4096)
def kinship(old: str, new: str) -> Kinship:
    if fold(old) == fold(new):
        return Kinship.SAME
    if max(len(old), len(new)) > _LONGEST_NAME:
        return Kinship.UNRELATED
    before, after = _senses(old), _senses(new)
    if not (before and after):
        return Kinship.UNRELATED
    words = _vocabulary()
    shared, lost, gained = {*before} & {*after}, {*before} - {*after}, {*after} - {*before}
    if before == after:
        return Kinship.REWORDED
    if _differ_by_filler(before, after):
        # "General settings" is "General", but "Tea set" is not "Tea".
        worded_by_app = is_interface(old) or lost | gained <= words.interface
        return Kinship.REWORDED if worded_by_app else Kinship.OVERLAPPING
    if lost and all(word[0].isdigit() for word in lost | gained) and len(before) == len(after):
        return Kinship.CONTRARY if shared & words.commands else Kinship.REVALUED
    if _contrary(shared, lost, gained) or (is_figure(old) and is_figure(new)):
        return Kinship.CONTRARY
    if not shared - words.filler:
        return Kinship.UNRELATED
    return Kinship.AKIN if lost - words.filler and gained - words.filler else Kinship.OVERLAPPING


def _differ_by_filler(before: tuple[str, ...], after: tuple[str, ...]) -> bool:
    words = _vocabulary()
    old, new = ([word for word in senses if word not in words.filler] for senses in (before, after))
    lost, gained = {*before} - {*after}, {*after} - {*before}
    return bool(old) and old == new and not (lost & words.commands and gained & words.commands)


def says_more(old: str, new: str) -> bool:
    """Whether one label is the other with more, which may widen or negate it in any language.

    Only a count, or a word that apps name their menus with, is known to do neither.
    """
    short, long = sorted((_COUNT.sub("", fold(label)) for label in (old, new)), key=len)
    if not has_letters(short) or short not in long:
        return False
    words = _vocabulary()
    harmless = words.filler if is_command(short) else words.filler | words.interface
    more = _senses(long.replace(short, " ", 1))
    return any(word not in harmless and not word[0].isdigit() for word in more)


def is_interface(label: str) -> bool:
    """Whether it is worded as apps word their menus, and so is not a name, a dish or a post."""
    words = _vocabulary()
    senses = [word for word in _senses(label[:_LONGEST_NAME]) if word not in words.filler]
    known = sum(word in words.interface for word in senses)
    return 2 * known >= len(senses) if senses else bool(label)


def is_command(label: str) -> bool:
    """Whether it is a short order, such as "Delete" or "Add to cart"."""
    senses = _senses(label[:_LONGEST_NAME])
    return 0 < len(senses) <= 3 and senses[0] in _vocabulary().commands


def is_state(label: str) -> bool:
    return bool(label) and fold(label) in _vocabulary().states


def _contrary(shared: set[str], lost: set[str], gained: set[str]) -> bool:
    words, changed = _vocabulary(), lost | gained
    if not changed:
        return True  # The same words in another order: "A to B" is not "B to A".
    if any(prefix + word in changed for word in changed for prefix in _NEGATING_PREFIXES):
        return True
    if any(pair & lost and pair & gained for pair in words.opposites):
        return True
    numbers = {word for word in changed if word[0].isdigit()}
    if numbers and (shared or numbers == changed):
        return True
    if shared and changed & words.decisive:
        return True
    return bool(changed & words.commands)


@lru_cache(maxsize=4096)
def telling_words(id: str) -> tuple[str, ...]:
    """The words of an id that hint at its purpose. An obfuscated id has none."""
    noise = _vocabulary().id_noise
    words = [word for word in id_words(id) if len(word) > 1 and word not in noise]
    obfuscated = len(id) <= 3 and not any(_stems(word) in _vocabulary().phrases for word in words)
    return () if obfuscated or "obfuscated" in words else tuple(words)


@lru_cache(maxsize=4096)
def id_senses(id: str) -> frozenset[str]:
    return frozenset(_senses(" ".join(telling_words(id))))


def id_says(id: str, label: str) -> bool:
    """Whether the id spells out the label, as `btn_search` does "Search"."""
    senses = set(_senses(label)) if len(label) <= _LONGEST_NAME else set()
    senses = senses - _vocabulary().filler or senses
    return bool(senses) and senses <= id_senses(id)
