"""Patterns: what alike skills of different apps share, to guide the first try in one more."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import reduce

from dejatap.memory.history import History, Version
from dejatap.memory.library import UNGROUPED, Library
from dejatap.memory.shelf import Record, Shelf, digest
from dejatap.memory.terms import app_named, terms_asked, terms_of

# More apps than this add nothing to what a pattern says.
MOST_MEMBERS = 8
# One tidying stays short, however many skills were imported before it.
MOST_AT_ONCE = 200


@dataclass(frozen=True)
class Pattern:
    says: str
    apps: tuple[str, ...]
    skills: tuple[str, ...]
    steps: tuple[str, ...]
    """The steps that all of them take, in order."""

    def describe(self) -> str:
        steps = ", ".join(self.steps)
        return f"Pattern: {self.says}\nIn each of {len(self.apps)} apps it took: {steps}"


class Patterns:
    def __init__(self, shelf: Shelf, library: Library) -> None:
        self._shelf = shelf
        self._library = library

    def group(self) -> None:
        """Puts each skill that changed since the last time with those that are like it."""
        for key, record in list(self._shelf.read(UNGROUPED).items())[:MOST_AT_ONCE]:
            self._shelf.drop([(UNGROUPED, key)])
            history = self._library.history(record["name"])
            if not history.versions:
                self._leave(record["name"])
                continue
            version = history.best_first()[0]
            place = ("patterns", _kind(version))
            members = self._shelf.read(place)
            if version.app and (len(members) < MOST_MEMBERS or digest(version.app) in members):
                self._shelf.put([(place, digest(version.app), _member(version))])

    def all(self) -> list[Pattern]:
        places = sorted({place for place, _, _ in self._shelf.under(("patterns",))})
        return [found for place in places if (found := self._at(place))]

    def text_for(self, history: History) -> str:
        pattern = self._at(("patterns", _kind(history.best_first()[0])))
        return pattern.describe() if pattern else ""

    def _at(self, place: tuple[str, ...]) -> Pattern | None:
        members = sorted(self._shelf.read(place).values(), key=lambda member: member["app"])
        if len(members) < 2:
            return None
        return Pattern(
            min((member["says"] for member in members), key=lambda s: ("{app}" not in s, len(s))),
            tuple(member["app"] for member in members),
            tuple(member["name"] for member in members),
            tuple(reduce(_shared, (member["steps"] for member in members))),
        )

    def _leave(self, name: str) -> None:
        members = self._shelf.under(("patterns",))
        self._shelf.drop((place, key) for place, key, member in members if member["name"] == name)


def _general(version: Version) -> str:
    says = version.sayings[0].template
    return says.replace(app, "{app}", 1) if (app := app_named(says)) else says


def _kind(version: Version) -> str:
    """Alike skills do the same to the same kinds of value, in whatever app and language."""
    says = version.sayings[0].template
    terms = terms_asked(says) - terms_of(app_named(says))
    return digest(sorted(terms), sorted(slot.type for slot in version.slots.values()))


def _member(version: Version) -> Record:
    steps = [
        f"{step.kind.replace('_', ' ')}{f' ({step.commit})' if step.commit else ''}"
        for step in version.skill.walk()
    ]
    name = version.skill.name
    return {"name": name, "app": version.app, "says": _general(version), "steps": steps}


def _shared(one: list[str], other: list[str]) -> list[str]:
    blocks = SequenceMatcher(None, one, other, autojunk=False).get_matching_blocks()
    return [step for block in blocks for step in one[block.a : block.a + block.size]]
