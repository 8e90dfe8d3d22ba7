"""What a task is about, as terms that can be compared with no model and no download."""

import re
from collections.abc import Collection, Mapping
from functools import cache, lru_cache

from dejatap.language.finder import meanings, shapes, words
from dejatap.language.tasks import is_han
from dejatap.screen import fold

_FIELD = re.compile(r"\{[\w:]+\}")
_RUN = re.compile(r"[\u3400-\u9fff]+|[^\W\d_\u3400-\u9fff]+")
_LONGEST_WORD = 5
# Beside 1 for a word or a topic: a pair of characters is half a guess, and a topic such as "set"
# is in tasks of every kind.
_PAIR = 0.6
_LIGHT = 0.3


@lru_cache(maxsize=2048)
def terms_of(text: str) -> frozenset[str]:
    """Topics (`=search`), other English words by their stems, and other Chinese in pairs."""
    folded = re.sub(
        r"\bwi[- ]fi\b|\be-mail", lambda found: re.sub("[- ]", "", found[0]), fold(text)
    )
    folded = re.sub(r"[$¥€£](?=\d)", " money ", re.sub(r"\b(?:called|named)\b", "", folded))
    runs = _RUN.findall(_FIELD.sub(" ", folded))
    terms = _latin([run for run in runs if not is_han(run[0])])
    return frozenset(terms.union(*(_chinese(run) for run in runs if is_han(run[0]))))


def terms_asked(text: str) -> frozenset[str]:
    """The terms of a task or a wording, for which opening its app goes without saying."""
    before, app, after = text.partition(app_named(text) or "\0")
    return terms_of(app + after) if app and terms_of(before) == {"=on"} else terms_of(text)


def weight(term: str) -> float:
    return (
        _LIGHT if term[1:] in words("light") and term[0] == "=" else _PAIR if is_han(term[0]) else 1
    )


def likeness(known: Collection[str], asked: Collection[str], spread: Mapping[str, int]) -> float:
    """From 0 to 1. What is known counts most: a task also holds its values, which are new."""

    def mass(terms: Collection[str]) -> float:
        return sum(weight(term) * spread.get(term, 1) ** -0.2 for term in terms)

    shared = mass([term for term in known if term in asked])
    return shared and float((shared / mass(known)) ** 0.65 * (shared / mass(asked)) ** 0.35)


@lru_cache(maxsize=2048)
def app_named(text: str) -> str:
    """The app that the words name, as in 在好物搜索… or "… on Amazon", if that is clear."""
    verbs = "|".join(word for word in words("verbs") if not word.isascii())
    for shape in shapes("app"):
        for found in re.finditer(shape.replace("VERB", verbs), text):
            if fold(found["app"]) not in words("nowhere"):
                return found["app"]
    return ""


@cache
def _topics() -> dict[str, frozenset[str]]:
    return {
        " ".join(map(_stem, word.split())): frozenset(f"={part}" for part in topic.split("_"))
        for word, topic in meanings("topics").items()
    }


@cache
def _idle() -> frozenset[str]:
    kinds = ("idle", "opening", "greeting", "courtesy", "softener", "closing")
    return frozenset(_stem(word) for kind in kinds for word in words(kind))


def _stem(word: str) -> str:
    if not word.isascii() or len(word) < 4:
        return word
    stem = re.sub(r"(?<=\w{3})(?:ing|ed|ies|es|(?<!s)s|e|y)$", "", word)
    return re.sub(r"(.)\1$", r"\1", stem)


def _latin(said: list[str]) -> set[str]:
    stems = [_stem(word) for word in said]
    terms: set[str] = set()
    while stems:
        size = next((n for n in (3, 2, 1) if " ".join(stems[:n]) in _topics()), 0)
        if size:
            terms |= _topics()[" ".join(stems[:size])]
        elif stems[0] not in _idle() and len(stems[0]) > 1:
            terms.add(stems[0])
        del stems[: size or 1]
    return terms


def _chinese(run: str) -> set[str]:
    terms: set[str] = set()
    rest, at = "", 0
    while at < len(run):
        starts = (run[at : at + size] for size in range(_LONGEST_WORD, 0, -1))
        word = next((start for start in starts if start in _topics() or start in _idle()), "")
        terms |= _topics().get(word, frozenset())
        rest += " " if word else run[at]
        at += len(word) or 1
    return terms | {part[at : at + 2] for part in rest.split() for at in range(len(part) - 1 or 1)}
