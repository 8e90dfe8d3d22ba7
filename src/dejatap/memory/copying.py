"""Copying one memory into another, which may have moved on since the last copy.

The target notes what it was given by each source. A record that has changed there since, or has
been forgotten there, is never written over.
"""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

from dejatap.memory import Memory, index, tally
from dejatap.memory.history import History
from dejatap.memory.library import CATALOGUE, UNGROUPED, Library
from dejatap.memory.shelf import Entry, Place, Record, Shelf, digest, now
from dejatap.memory.tally import Tally
from dejatap.runs.copying import Copied

_GIVEN = "copied"
# The target lists each skill in an index of its own.
_NOT_COPIED = {"meta", _GIVEN, *CATALOGUE, *UNGROUPED, *index.PLACES}
_WORKED_OUT = ("listed/", "count/", "sum/")
_BOTH = "The shared store has another wording or version of it, which stays."


def copy_memory(source: Memory, target: Memory) -> Iterator[Copied]:
    local, shared = Shelf(source.store), Shelf(target.store)
    ledger = (_GIVEN, _identity(local))
    places: dict[Place, dict[str, Record]] = defaultdict(dict)
    for place, key, record in local.under(()):
        if place[0] not in _NOT_COPIED:
            places[place][key] = record
    for place, records in sorted(places.items()):
        given = shared.get(ledger, [digest(place)]).get(
            digest(place), {"records": {}, "counts": {}}
        )
        ours = {key: each for key, each in records.items() if not key.startswith(_WORKED_OUT)}
        new, differing = _compare(ours, shared.get(place, ours), given["records"])
        counts: list[Entry] = []
        tallies: dict[str, Tally] = {}
        if place[0] != "skills":
            shared.put((place, key, record) for key, record in new.items())
        elif (history := History(records)).versions:
            # The latest written version takes the place of all others, so theirs must stay last.
            theirs = target.skills.history(history.name).versions
            if any(version.written and version.key not in ours for version in theirs):
                differing |= {v.key for v in history.versions if v.written and v.key in new}
                new = {key: record for key, record in new.items() if key not in differing}
            tallies = history.tallies
            counts = _copy_skill(history, new, given["counts"], target.skills, place)
        noted = {
            "records": given["records"] | {k: digest(ours[k]) for k in ours.keys() - differing},
            "counts": {what: asdict(each) for what, each in tallies.items()},
        }
        if noted != given:
            # In one write, so that no use is counted twice.
            shared.put([*counts, (ledger, digest(place), noted)])
        yield from _outcomes(place, records, {*new, *(records if counts else ())}, differing)


def _identity(shelf: Shelf) -> str:
    if not (known := shelf.get(("meta",), ["identity"]).get("identity")):
        shelf.put([(("meta",), "identity", known := {"id": uuid.uuid4().hex})])
    return str(known["id"])


def _compare(
    ours: dict[str, Record], theirs: dict[str, Record], given: dict[str, str]
) -> tuple[dict[str, Record], set[str]]:
    """The records to write, and the keys of those that changed on both sides."""
    new, differing = {}, set()
    for key, record in ours.items():
        there = digest(theirs[key]) if key in theirs else None
        if digest(record) in (there, given.get(key)):
            continue
        if there == given.get(key):
            new[key] = record
        elif _gist(record) != _gist(theirs.get(key, {})):
            differing.add(key)
    return new, differing


def _gist(record: Record) -> Record:
    return {name: value for name, value in record.items() if name not in ("at", "number")}


def _copy_skill(
    history: History, new: dict[str, Record], given: Record, library: Library, place: Place
) -> list[Entry]:
    """Writes the records, and gives the count of the uses since the last copy."""
    there = History({**library.history(history.name).records, **new})
    if not there.versions:
        return []
    if new:
        library.take_in(history.name, new)
    uses = {
        what: each.since(Tally(**given.get(what, {}))) for what, each in history.tallies.items()
    }
    if not any(each.successes or each.failures for each in uses.values()):
        return []
    return [(place, *tally.count(there.records, f"copy-{uuid.uuid4().hex[:12]}", uses, now()))]


def _outcomes(
    place: Place, records: dict[str, Record], new: set[str], differing: set[str]
) -> Iterator[Copied]:
    things: dict[tuple[str, str], set[str]] = defaultdict(set)
    if place[0] == "skills" and (history := History(records)).versions:
        things["skill", history.name] = set(records)
    for key, record in records.items():
        if place[0] in ("lessons", "preferences"):
            things[place[0][:-1], key.partition("/")[0]].add(key)
        elif place[0] == "maps":
            things["app map", record["app"]].add(key)
    for (kind, name), keys in things.items():
        if keys & differing:
            yield Copied(kind, name, "differs", _BOTH)
        else:
            yield Copied(kind, name, "copied" if keys & new else "unchanged")
