"""Recall: which skill a task means, and how sure that is."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from dejatap.memory.history import History, Saying, Version
from dejatap.memory.library import Library
from dejatap.memory.patterns import Patterns
from dejatap.memory.shortlist import CLOSE, Near, Shortlist
from dejatap.skills.skill import Skill
from dejatap.skills.wording import Fit, fit

Verdict = Literal["replay", "confirm", "guide", "explore"]
VersionOf = Callable[[str], str]

# Each example costs prompt tokens at every explored step.
MOST_EXAMPLES = 2
SHORTLIST = 3


@dataclass(frozen=True)
class Match:
    verdict: Verdict
    skill: Skill | None = None
    slots: dict[str, str] = field(default_factory=dict)
    """Only for `replay`."""
    others: tuple[Skill, ...] = ()
    """The skill's other versions, best first."""
    example: str = ""
    """How like tasks went, for a prompt."""
    shortlist: tuple[Skill, ...] = ()
    """The skills that the task is nearest to, `skill` first."""
    worded: bool = False
    """The task is in that skill's words from end to end, and only a value is in doubt."""
    bare: bool = False
    """A value may name a thing, and not be the words to type."""
    remote: bool = False
    """The task shares so little with that skill that it is worth no call of its own."""


@dataclass(frozen=True)
class _Fitting:
    history: History
    version: Version
    saying: Saying
    fit: Fit

    @property
    def values(self) -> dict[str, str]:
        return {**self.saying.fixed, **self.fit.values}

    @property
    def certain(self) -> bool:
        needed = {name for name, slot in self.version.slots.items() if not slot.secret}
        return self.fit.plain and needed <= self.values.keys()


class Recall:
    def __init__(self, library: Library, shortlist: Shortlist, patterns: Patterns) -> None:
        self._library = library
        self._shortlist = shortlist
        self._patterns = patterns

    def __call__(self, task: str, version_of: VersionOf | None) -> Match:
        fittings = list(self._fittings(task))
        if beyond_doubt := _beyond_doubt(fittings):
            return self._replay(beyond_doubt, version_of)
        # A wording has "a" or "an" before a slot as its first value needed.
        for article in re.finditer(r"\b(an?) ", task, re.IGNORECASE):
            other = f"{task[: article.start()]}{'an' if len(article[1]) == 1 else 'a'} "
            sure = _beyond_doubt(list(self._fittings(other + task[article.end() :])))
            if sure and all(value in task for value in sure[0].fit.values.values()):
                return self._replay(sure, version_of)
        fitted = {found.history.name: len(found.fit.covered) for found in _tightest_last(fittings)}
        match = self._near(self._shortlist.of(task, fitted), version_of)
        worded = {found.history.name for found in fittings if not found.fit.runs_on}
        return replace(match, worded=match.skill is not None and match.skill.name in worded)

    def _fittings(self, task: str) -> Iterator[_Fitting]:
        for history in map(self._library.history, self._library.index.fitting(task)):
            if not history.versions or history.retired:
                continue
            for version in history.in_use:
                for saying in version.sayings:
                    if found := fit(saying.template, task, version.slots, version.is_program):
                        yield _Fitting(history, version, saying, found)

    def _replay(self, fittings: list[_Fitting], version_of: VersionOf | None) -> Match:
        by_version = {found.version.key: found for found in fittings}
        history = fittings[0].history
        best, *others = _best_first(history, by_version, version_of)
        chosen = by_version[best.key]
        self._library.recalled_by[history.name] = chosen.saying.key
        alike = tuple(v.skill for v in others if by_version[v.key].values == chosen.values)
        match = Match("replay", best.skill, chosen.values, alike, shortlist=(best.skill,))
        return replace(match, bare=chosen.fit.bare)

    def _near(self, near: list[Near], version_of: VersionOf | None) -> Match:
        if not near:
            return Match("explore")
        first = near[0]
        usable = {v.key: v for v in first.history.in_use}
        best, *others = _best_first(first.history, usable, version_of if first.may_serve else None)
        shortlist = (best.skill, *(n.history.best_first()[0].skill for n in near[1:SHORTLIST]))
        like = [
            skill for skill, n in zip(shortlist, near, strict=False) if n.score > first.score / 2
        ]
        outlines = [skill.outline() for skill in like[:MOST_EXAMPLES]]
        example = "\n\n".join(filter(None, [self._patterns.text_for(first.history), *outlines]))
        if not first.may_serve:
            return Match("guide", best.skill, example=example, shortlist=shortlist)
        alike = tuple(v.skill for v in others if v.slots.keys() == best.slots.keys())
        return Match(
            "confirm", best.skill, {}, alike, example, shortlist, remote=first.score < CLOSE
        )


def _tightest_last(fittings: list[_Fitting]) -> list[_Fitting]:
    return sorted(fittings, key=lambda found: len(found.fit.covered))


def _beyond_doubt(fittings: list[_Fitting]) -> list[_Fitting]:
    """The fittings of the one skill that reads the task best, if it reads it in one way.

    A wording gives way to one that accounts for its words and more: "play {song}" to "play
    playlist {name}". It does so even where the tighter one is in doubt about its values.
    """
    tightest = [
        found
        for found in fittings
        if not any(found.fit.covered < other.fit.covered for other in fittings)
    ]
    certain = [found for found in tightest if found.certain]
    names = {found.history.name for found in certain}
    readings = {(found.version.key, *sorted(found.values.items())) for found in certain}
    one_way = len(readings) == len({found.version.key for found in certain})
    return certain if len(names) == 1 and one_way else []


def _best_first(
    history: History, usable: Mapping[str, object], version_of: VersionOf | None
) -> list[Version]:
    # Asking the phone for an app's version takes time, which one version does not need.
    app = history.versions[-1].app
    app_version = version_of(app) if version_of and app and len(usable) > 1 else ""
    return [version for version in history.best_first(app_version) if version.key in usable]
