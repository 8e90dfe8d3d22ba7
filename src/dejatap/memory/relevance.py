"""How much a lesson has to do with a task.

An app's lessons all share its name and often its nouns, so those say little. What counts is the
lesson's subject, the part of its task that is no passing value, and whether both do the same.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from dejatap.language.finder import meanings, pattern
from dejatap.language.lexicon import Part, part_of
from dejatap.language.tasks import is_han, read
from dejatap.language.text import QUOTATION
from dejatap.memory.terms import app_named, terms_asked, terms_of, weight
from dejatap.screen import fold

# All chosen on tests/memory/data/lessons*.json. A wrong lesson misleads, so none beats a weak one.
RELEVANT = 0.3
SHARE_OF_BEST = 0.8
# Beside 1 for a term that a lesson and its task share: a topic only in the task, another word only
# there, which is likely a value, and a term only in the lesson.
_TOPIC = 0.6
_PASSING = 0.3
_MENTIONED = 0.3
# However long the values of the failed task were, they hide its subject no more than this.
_MOST_PASSING = 0.5
_OTHER_DEED = 0.35
# A term in this many of an app's lessons does not tell them apart.
_COMMON = 3
_COMMONPLACE = 0.7
_APP_UNSURE = 0.9
_OTHER_APP_IN_FRONT = 0.5
# Of an app's lessons, the share that holds a word that is the app's name.
_NAMING = 0.75


@dataclass(frozen=True)
class Taught:
    text: str
    task: str
    app: str


@dataclass(frozen=True)
class Bearing:
    score: float
    shared: frozenset[str] = frozenset()
    """The task's terms that the lesson speaks to."""


class Relevance:
    """Weighs lessons for one task, with what all the lessons say of words and apps."""

    def __init__(self, lessons: Sequence[Taught], task: str, app: str) -> None:
        self._task, self._app = task, app
        by_app: dict[str, list[Taught]] = defaultdict(list)
        for lesson in lessons:
            by_app[lesson.app].append(lesson)
        self._names = {package: _names(package, own) for package, own in by_app.items()}
        self._named = {p for p, names in self._names.items() if any(n in fold(task) for n in names)}
        self._spread = {
            package: Counter(
                term for one in own for term in self._terms(f"{one.task}\n{one.text}", package)
            )
            for package, own in by_app.items()
        }
        # "Add Omar to my contacts" names no app, yet speaks of what one app is all about.
        self._suggested = {
            package
            for package, own in by_app.items()
            for term in _topical(terms_of(task))
            if not _deeds([term])
            and (term in terms_of(package) or self._spread[package][term] >= _most(own))
        }

    def of(self, lesson: Taught) -> Bearing:
        asked = self._terms(self._task, lesson.app)
        if lesson.task and read(lesson.task).key == read(self._task).key:
            return Bearing(1.0, asked)
        place = self._place(lesson)
        if not place:
            return Bearing(0)
        score, shared = self._overlap(lesson, asked)
        if place < 1:
            # With no sign of its app, a lesson needs more than a verb in common, and either most
            # of its own subject or all of the task.
            score = score if set(filter(_is_word, asked)) <= shared else score**2
            things = {term for term in shared if not _deeds([term])}
            return Bearing(score * place if things and lesson.task else 0, shared)
        if not lesson.task and pattern("always").search(fold(lesson.text)):
            return Bearing(max(score, RELEVANT), shared | {lesson.text})
        return Bearing(score, shared)

    def _overlap(self, lesson: Taught, asked: frozenset[str]) -> tuple[float, frozenset[str]]:
        said = self._terms(lesson.text, lesson.app)
        # With no task, the subject is what the lesson says, but for the labels that it quotes.
        done = self._terms(lesson.task or QUOTATION.sub(" ", lesson.text), lesson.app)
        shared = frozenset(filter(_is_word, asked & (done | said)))
        if not shared or (all(_weight(term) < 1 for term in shared) and not done <= shared):
            return 0, frozenset()
        done = frozenset(filter(_is_word, done))
        spread = self._spread[lesson.app]

        def mass(terms: Iterable[str]) -> float:
            return sum(_weight(term) / max(spread[term], 1) ** 0.5 * role(term) for term in terms)

        def role(term: str) -> float:
            if term not in done:
                return _MENTIONED
            return 1 if term in said or _deeds([term]) else _TOPIC if term[0] == "=" else _PASSING

        subject = {term for term in done if role(term) == 1}
        values = min(mass(done - subject - shared), _MOST_PASSING)
        whole = max(mass(subject | (done & shared)) + values, _PASSING)
        # A lesson with no task is all advice, of which a task repeats only a part.
        score = min(mass(shared) / (whole if lesson.task else whole**0.5), 1)
        if lesson.task and _does_otherwise(lesson, done | said, self._task, asked):
            score *= _OTHER_DEED
        elif all(spread[term] >= _COMMON for term in shared) and score < 1 - _PASSING:
            score *= _COMMONPLACE
        return score, shared

    def _place(self, lesson: Taught) -> float:
        """The app in front may only be where the task starts, so it rules out less than a name."""
        own, wanted = fold(app_named(lesson.task)), fold(app_named(self._task))
        if lesson.app in self._named or (own and own in fold(self._task)):
            return 1
        if own and wanted and is_han(own[0]) == is_han(wanted[0]):
            return 0
        if lesson.app in ("", self._app):
            return 1
        if self._named:
            return 0
        if lesson.app in self._suggested and not (self._app and self._app in self._names):
            return 1
        return _OTHER_APP_IN_FRONT if self._app in self._names and self._app else _APP_UNSURE

    def _terms(self, text: str, package: str) -> frozenset[str]:
        terms = terms_asked(text)
        for name in sorted(self._names[package] or {app_named(text)} - {""}):
            text = re.sub(re.escape(name), " ", text, flags=re.IGNORECASE)
        return terms_of(text) - ({"=on"} - terms)


def chosen(bearings: dict[str, Bearing], ranked: Sequence[str]) -> list[str]:
    """The relevant ones. A weaker lesson must speak to a part of the task that no better does."""
    kept: list[str] = []
    covered: set[str] = set()
    for id_ in ranked:
        bearing = bearings[id_]
        close = bearing.score >= SHARE_OF_BEST * min(bearings[ranked[0]].score, 1)
        adds = any(weight(term) > 0.5 for term in bearing.shared - covered)
        if bearing.score >= RELEVANT and (close or adds):
            kept.append(id_)
            covered |= bearing.shared
    return kept


def _is_word(term: str) -> bool:
    """Chinese terms are pairs of characters, many of which straddle two words."""
    return not is_han(term[0]) or part_of(term) != Part.UNKNOWN


def _weight(term: str) -> float:
    return (1 if len(term) > 1 else _PASSING) if is_han(term[0]) else weight(term)


def _does_otherwise(
    lesson: Taught, known: frozenset[str], task: str, asked: frozenset[str]
) -> bool:
    deeds, wanted = _deeds(terms_asked(lesson.task)), _deeds(asked)
    if ("undo" in deeds) != ("undo" in wanted):
        # Undoing may be asked for in words that no list knows, but then a rare word is shared.
        return bool(wanted) or not (asked & known) - _topical(asked)
    if deeds and wanted:
        return deeds.isdisjoint(wanted)
    # One of them does what no list knows, so the other has to say it too.
    verbs, own = _verbs(task), _verbs(lesson.task)
    unmet = (verbs and not wanted) or (own and not deeds and wanted)
    return bool(unmet) and not (verbs & known or own & asked)


def _topical(terms: Iterable[str]) -> set[str]:
    return {term for term in terms if term[0] == "="}


def _verbs(task: str) -> frozenset[str]:
    """An order in English starts with its verb; for Chinese the dictionary knows."""
    key = re.sub(r"^\W*(?:please )?", "", fold(task))
    if key[:1].isascii():
        return terms_of(key.partition(" ")[0])
    pairs = (term for term in terms_of(task) if is_han(term[0]) and len(term) > 1)
    return frozenset(pair for pair in pairs if part_of(pair) == Part.VERB)


def _deeds(terms: Iterable[str]) -> set[str]:
    deeds = meanings("deeds")
    return {deeds[term[1:]] for term in terms if term[0] == "=" and term[1:] in deeds}


def _most(lessons: Sequence[Taught]) -> float:
    return max(_COMMON, _NAMING * len(lessons))


def _names(package: str, lessons: Sequence[Taught]) -> set[str]:
    """What the app is called: by its lessons' tasks, by its package, or by nearly every lesson."""
    if not package:
        return set()
    names = {fold(app_named(lesson.task)) for lesson in lessons} - {""}
    names = {name for name in names if not any(name.startswith(n) for n in names - {name})}
    counts = Counter(term for one in lessons for term in terms_of(f"{one.task}\n{one.text}"))
    parts = {part for part in package.lower().split(".")[1:] if terms_of(part) & counts.keys()}
    names |= {part for part in parts if not any(term[0] == "=" for term in terms_of(part))}
    common = _most(lessons)
    tasks = {lesson.task for lesson in lessons}
    if not names and len(tasks) >= common:
        names = {term for term, count in counts.items() if count >= common and term[0] != "="}
    return names
