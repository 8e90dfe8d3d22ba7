"""Finding the few skills that a task may mean, in a time that does not grow with the library.

Entries only point: what they point to is read and judged afresh, so a stale one does no harm.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import combinations

from dejatap.language.tasks import read
from dejatap.memory.shelf import Entry, Place, Shelf, digest
from dejatap.skills.wording import Wording

# How much of a wording's start, end and middle finds it; longer parts tell no more apart.
ANCHOR = 32
# A term in more skills than this tells little alone, and is listed in pairs with other such terms.
COMMON = 16
MOST_PAIRED = 8
# How many entries one shortlisting reads, the rarest terms first.
BUDGET = 128

_STEPS = ("anchors",)
_SIZES = ("term-sizes",)
PLACES = (*_STEPS, *_SIZES, "wordings", "terms")


class Index:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def add(self, name: str, wordings: Iterable[Wording], terms: Collection[str]) -> list[Place]:
        """Lists the skill, and says where."""
        entries: list[Entry] = []
        places: list[Place] = []
        for wording in wordings:
            path = _path(wording)
            steps = [path[:1], path[:2], path] if path[2] else [path[:1], path]
            entries += [(_STEPS, digest(*step), {"found": True}) for step in steps]
            places.append(("wordings", digest(*path)))
        sizes = self._room(name, map(digest, terms))
        common = sorted(term for term in terms if digest(term) not in sizes)
        sizes |= self._room(name, _pairs(common))
        entries += [(_SIZES, label, {"size": size}) for label, size in sizes.items()]
        places += [("terms", label) for label in sizes]
        self._shelf.put(entries + [(place, digest(name), {"name": name}) for place in places])
        return places

    def remove(self, name: str, places: Collection[Place]) -> None:
        self._shelf.drop((place, digest(name)) for place in places)
        self._shelf.put(
            (_SIZES, place[1], {"size": len(self._shelf.read(place))})
            for place in places
            if place[0] == "terms"
        )

    def fitting(self, task: str) -> list[str]:
        """Every skill with a wording that starts, ends and goes on as the task does."""
        key = read(task).key
        sizes = range(min(len(key), ANCHOR) + 1)
        heads = self._known((key[:size],) for size in sizes)
        ends = [(*head, key[len(key) - size :]) for head in heads for size in sizes]
        paths = self._known((*pair, "") for pair in ends)
        if with_middle := self._known(ends):
            middles = {key[at : at + size] for at in range(len(key)) for size in sizes[1:]}
            paths += self._known((*pair, middle) for pair in with_middle for middle in middles)
        return sorted({name for path in paths for name in self._names("wordings", digest(*path))})

    def worded(self, wording: Wording) -> list[str]:
        return self._names("wordings", digest(*_path(wording)))

    def sharing(self, terms: Collection[str], limit: int) -> tuple[list[str], dict[str, int]]:
        """The skills that share most with the terms, and in how many skills each term is."""
        sizes = self._sizes(map(digest, terms))
        spread = {term: sizes[digest(term)] for term in terms if digest(term) in sizes}
        sizes |= self._sizes(_pairs(sorted(term for term in spread if spread[term] >= COMMON)))
        shared: Counter[str] = Counter()
        spent = 0
        for label, size in sorted(sizes.items(), key=lambda item: (item[1], item[0])):
            if spent >= BUDGET:
                break
            spent += size
            shared.update(dict.fromkeys(self._names("terms", label), COMMON * 2 // (size + 3) + 1))
        return [name for name, _ in shared.most_common(limit)], spread

    def _names(self, *place: str) -> list[str]:
        return sorted(record["name"] for record in self._shelf.read(place).values())

    def _known(self, paths: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
        keyed = {digest(*path): path for path in paths}
        return [keyed[key] for key in self._shelf.get(_STEPS, keyed)]

    def _sizes(self, labels: Iterable[str]) -> dict[str, int]:
        return {label: found["size"] for label, found in self._shelf.get(_SIZES, labels).items()}

    def _room(self, name: str, labels: Iterable[str]) -> dict[str, int]:
        """The lists that are not full, each with its size once the skill is in it."""
        wanted = list(labels)
        sizes = self._sizes(wanted)
        return {
            label: len({name, *self._names("terms", label)}) if label in sizes else 1
            for label in wanted
            if sizes.get(label, 0) < COMMON
        }


def _path(wording: Wording) -> tuple[str, str, str]:
    literals = wording.literals
    middle = max(literals[1:-1], key=len, default="")
    return literals[0][:ANCHOR], literals[-1][-ANCHOR:], middle[:ANCHOR]


def _pairs(terms: list[str]) -> list[str]:
    return [digest(*pair) for pair in combinations(terms[:MOST_PAIRED], 2)]
