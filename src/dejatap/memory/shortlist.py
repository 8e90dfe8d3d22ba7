"""The skills that are near a task. Nearness only shortlists: it never starts a replay."""

from collections.abc import Mapping
from dataclasses import dataclass

from dejatap.language.tasks import is_han, read
from dejatap.memory.history import History
from dejatap.memory.library import Library
from dejatap.memory.semantic import Meanings
from dejatap.memory.terms import app_named, likeness, terms_asked, terms_of

# How many skills are read and scored in full.
CANDIDATES = 8
# Chosen on tests/memory/data/phrasings.jsonl. Below the first a skill is not worth showing; below
# the second it cannot be what the task means; below the third, other tasks score as well.
RELATED = 0.2
NEAR = 0.3
CLOSE = 0.6
# Multilingual MiniLM scores unrelated tasks up to about this.
UNRELATED_COSINE = 0.35


@dataclass(frozen=True)
class Near:
    history: History
    score: float
    may_serve: bool
    """It may do this very task, rather than show how a like one went."""


class Shortlist:
    def __init__(self, library: Library, meanings: Meanings | None) -> None:
        self._library = library
        self._meanings = meanings

    def of(self, task: str, fitted: Mapping[str, int]) -> list[Near]:
        """Best first. `fitted`: how much of the task a skill's own words cover, where they fit."""
        names, spread = self._library.index.sharing(terms_of(task), CANDIDATES)
        cosines = self._meanings.nearest(task, CANDIDATES) if self._meanings else {}
        near = []
        for name in dict.fromkeys([*fitted, *names, *cosines]):
            history = self._library.history(name)
            if not history.versions or history.retired:
                continue
            elsewhere = _is_another_app(task, history) and name not in fitted
            score = _by_terms(task, history, spread, elsewhere)
            meant = max(0, cosines.get(name, 0) - UNRELATED_COSINE) / (1 - UNRELATED_COSINE)
            score = 1 - (1 - score) * (1 - meant)
            if fitted.get(name):
                score = max(score, NEAR) + fitted[name] / len(read(task).key)
            if score >= RELATED:
                near.append(Near(history, score, score >= NEAR and not elsewhere))
        return sorted(near, key=lambda found: (-found.score, found.history.name))


def _templates(history: History) -> set[str]:
    return {saying.template for version in history.versions for saying in version.sayings}


def _by_terms(task: str, history: History, spread: Mapping[str, int], elsewhere: bool) -> float:
    asked = terms_asked(task)
    newest = history.versions[-1]
    about = [newest.record["skill"].get("intent", ""), *newest.record["skill"].get("tags", [])]
    examples = [example for slot in newest.slots.values() for example in slot.examples]
    # These count for the skill where the task says them, and not against it where it does not.
    hints = terms_of(" ".join(about + examples)) & asked
    scores = []
    for template in _templates(history):
        known, wanted = terms_asked(template), asked
        if elsewhere:
            known, wanted = known - terms_of(app_named(template)), asked - terms_of(app_named(task))
        plain, hinted = likeness(known, wanted, spread), likeness(known | hints, wanted, spread)
        scores.append((plain + hinted) / 2 * (0.7 if elsewhere else 1))
    return max(scores)


def _is_another_app(task: str, history: History) -> bool:
    wanted = app_named(task)
    own = set(filter(None, map(app_named, _templates(history))))
    if not wanted or any(terms_of(app) <= terms_of(task) for app in own):
        return False
    if any(terms_of(wanted) & terms_of(template) for template in _templates(history)):
        return False
    # A name in the other script may be this app's own.
    return any(is_han(app[0]) == is_han(wanted[0]) for app in own)
