"""Lessons: what failures taught, merged when alike and recalled by task, app and screen."""

import re
import uuid
from collections import defaultdict
from dataclasses import dataclass

from dejatap.errors import InputError
from dejatap.language.finder import pattern
from dejatap.language.tasks import read
from dejatap.memory.relevance import Bearing, Relevance, Taught, chosen
from dejatap.memory.shelf import Record, Shelf, digest, now
from dejatap.memory.terms import terms_of
from dejatap.screen import Signature, fold

# Learned ones. Recall reads them all, which at this many takes some tens of milliseconds.
MOST_LESSONS = 500
MOST_SIGHTINGS = 4
# Out of 100: a few words of a sentence may differ.
ALIKE = 85
# Enough to bring a lesson back on the screen where it was learned, whatever the task.
ON_ITS_SCREEN = 0.5

_PLACE = ("lessons",)


@dataclass(frozen=True)
class Lesson:
    id: str
    text: str
    task: str = ""
    app: str = ""
    run: str = ""
    written: bool = False
    seen: int = 1
    """How often it was learned, up to a few."""


class Lessons:
    """Each time that a lesson is learned is a record of its own, under the lesson's id."""

    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def add(
        self,
        text: str,
        task: str = "",
        app: str = "",
        screen: Signature | None = None,
        run: str = "",
        written: bool = False,
    ) -> Lesson:
        if not read(text).key:
            raise InputError("A lesson needs some words.", fix="Say what to do, or what to avoid.")
        lessons = self._sightings()
        alike = (id_ for id_, seen in lessons.items() if _merges(seen, text, app, written))
        id_ = next(alike, digest(read(text).key, app)[:8])
        latest = max((r["at"] for seen in lessons.values() for r in seen.values()), default=0)
        key = f"{id_}/{'written' if written else uuid.uuid4().hex[:8]}"
        page = screen.model_dump(mode="json") if screen else None
        about: Record = {"task": task, "app": app, "screen": page, "run": run}
        record = about | {"text": text.strip(), "written": written, "at": now(latest)}
        self._shelf.put([(_PLACE, key, record)])
        lessons[id_][key] = record
        self._trim(lessons, keep=id_)
        return _lesson(id_, lessons[id_])

    def recall(
        self, task: str, app: str = "", screen: Signature | None = None, limit: int = 3
    ) -> list[Lesson]:
        lessons = self._sightings()
        taught = {id_: {_taught(r) for r in seen.values()} for id_, seen in lessons.items()}
        relevance = Relevance([_taught(_newest(seen)) for seen in lessons.values()], task, app)
        bearings = {}
        for id_, seen in lessons.items():
            best = max(map(relevance.of, taught[id_]), key=lambda bearing: bearing.score)
            here = screen and any(_was_on(record, screen) for record in seen.values())
            bearings[id_] = (
                Bearing(best.score + ON_ITS_SCREEN, best.shared | {id_}) if here else best
            )
        ranked = sorted(lessons, key=lambda id_: (-bearings[id_].score, -len(lessons[id_]), id_))
        return [_lesson(id_, lessons[id_]) for id_ in chosen(bearings, ranked)[:limit]]

    def all(self) -> list[Lesson]:
        """Oldest first."""
        return [_lesson(id_, seen) for id_, seen in self._sightings().items()]

    def forget(self, id: str) -> None:
        seen = self._sightings().get(id)
        if not seen:
            raise InputError(f"No lesson has the id {id!r}.", fix="See `dejatap memory list`.")
        self._shelf.drop((_PLACE, key) for key in seen)

    def _sightings(self) -> dict[str, dict[str, Record]]:
        lessons: dict[str, dict[str, Record]] = defaultdict(dict)
        for key, record in sorted(self._shelf.read(_PLACE).items(), key=lambda item: item[1]["at"]):
            lessons[key.partition("/")[0]][key] = record
        return lessons

    def _trim(self, lessons: dict[str, dict[str, Record]], keep: str) -> None:
        """What was learned once and long ago goes first."""
        learned = [id_ for id_, seen in lessons.items() if f"{id_}/written" not in seen]
        learned.sort(
            key=lambda id_: (id_ == keep, len(lessons[id_]) > 1, _newest(lessons[id_])["at"]),
            reverse=True,
        )
        surplus = [key for id_ in learned[MOST_LESSONS:] for key in lessons[id_]]
        surplus += [key for key, r in lessons[keep].items() if not r["written"]][:-MOST_SIGHTINGS]
        self._shelf.drop((_PLACE, key) for key in surplus)


def _newest(seen: dict[str, Record]) -> Record:
    return max(seen.values(), key=lambda record: (record["written"], record["at"]))


def _lesson(id_: str, seen: dict[str, Record]) -> Lesson:
    record = _newest(seen)
    fields = {name: record[name] for name in ("text", "task", "app", "run", "written")}
    return Lesson(id_, seen=len(seen), **fields)


def _taught(record: Record) -> Taught:
    return Taught(record["text"], record["task"], record["app"])


def _was_on(record: Record, screen: Signature) -> bool:
    return bool(record["screen"]) and screen.same_page(Signature(**record["screen"]))


def _merges(seen: dict[str, Record], text: str, app: str, written: bool) -> bool:
    from rapidfuzz import fuzz

    known = _newest(seen)
    # One thing that a person wrote never replaces another.
    if known["app"] != app or (written and known["written"]):
        return False
    near = fuzz.ratio(read(known["text"]).key, read(text).key) >= ALIKE
    return near and _crux(known["text"]) == _crux(text)


def _crux(text: str) -> tuple[object, ...]:
    """What two sentences that look alike must share to say the same."""
    quoted = [fold(text[start + 1 : end - 1]) for start, end in read(text).quotes]
    topics = {term for term in terms_of(text) if term[0] == "="}
    return len(pattern("negating").findall(fold(text))), re.findall(r"\d+", text), quoted, topics
