"""Preferences: what the user said holds for all their tasks. Only they add or remove one."""

from dataclasses import dataclass

from dejatap.errors import InputError
from dejatap.language.tasks import read
from dejatap.memory.shelf import Shelf, digest, now
from dejatap.memory.terms import likeness, terms_of

# "My address is the office one" bears on ordering lunch and shares no word with it, so words only
# choose among preferences when there are more than a prompt has room for.
MOST_RECALLED = 8

_PLACE = ("preferences",)


@dataclass(frozen=True)
class Preference:
    id: str
    text: str


class Preferences:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def add(self, text: str) -> Preference:
        if not read(text).key:
            raise InputError("A preference needs some words.", fix="Say what you prefer.")
        preference = Preference(digest("preference", read(text).key)[:8], text.strip())
        latest = max((record["at"] for record in self._shelf.read(_PLACE).values()), default=0)
        self._shelf.put([(_PLACE, preference.id, {"text": preference.text, "at": now(latest)})])
        return preference

    def recall(self, task: str) -> list[Preference]:
        """Oldest first, so that a later one is read as overruling an earlier."""
        stated = self.all()
        ranked = sorted(stated, key=lambda one: likeness(terms_of(one.text), terms_of(task), {}))
        return [one for one in stated if one in ranked[-MOST_RECALLED:]]

    def all(self) -> list[Preference]:
        records = sorted(self._shelf.read(_PLACE).items(), key=lambda item: item[1]["at"])
        return [Preference(id_, record["text"]) for id_, record in records]

    def forget(self, id: str) -> None:
        if not self._shelf.get(_PLACE, [id]):
            raise InputError(f"No preference has the id {id!r}.", fix="See `dejatap memory list`.")
        self._shelf.drop([(_PLACE, id)])
