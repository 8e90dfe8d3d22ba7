"""The few traces that a skill keeps, and the lines of its program that they cover."""

import base64
import zlib
from collections.abc import Collection

from dejatap.memory.history import place_of, version_key
from dejatap.memory.shelf import Place, Shelf, digest, now
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

MOST_TRACES = 5


def traces_of(name: str) -> Place:
    """Apart from the skill's own records, which every recall reads."""
    return ("traces", digest(name))


class Traces:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def of(self, name: str) -> list[Trace]:
        """Oldest first."""
        records = sorted(self._shelf.read(traces_of(name)).values(), key=lambda each: each["at"])
        packed = (base64.b64decode(record["trace"]) for record in records)
        return [Trace.model_validate_json(zlib.decompress(each)) for each in packed]

    def add(
        self, skill: Skill, trace: Trace, lines: Collection[int], opening: Collection[int] = ()
    ) -> None:
        """The first trace stays, since it shows the main way. Of the rest the newest do."""
        place = traces_of(skill.name)
        kept = self._shelf.read(place)
        packed = base64.b64encode(zlib.compress(trace.model_dump_json().encode())).decode()
        covered = {
            "lines": sorted({*lines, *self.covered(skill)}),
            "opening": sorted({*opening, *self.opening(skill)}),
        }
        self._shelf.put(
            [
                (place, digest(trace.run, trace.task), {"trace": packed, "at": now()}),
                (place_of(skill.name), f"covered/{version_key(skill)}", covered),
            ]
        )
        later = sorted(kept, key=lambda key: kept[key]["at"])[1:]
        self._shelf.drop((place, key) for key in later[: max(0, len(kept) + 1 - MOST_TRACES)])

    def covered(self, skill: Skill) -> set[int]:
        return self._lines(skill, "lines")

    def opening(self, skill: Skill) -> set[int]:
        """The lines whose step was seen to open a page."""
        return self._lines(skill, "opening")

    def _lines(self, skill: Skill, which: str) -> set[int]:
        key = f"covered/{version_key(skill)}"
        return set(self._shelf.get(place_of(skill.name), [key]).get(key, {}).get(which, ()))
