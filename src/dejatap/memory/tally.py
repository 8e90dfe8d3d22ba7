"""Counting a skill's uses, with many writers and no transactions.

Each writer counts under a key of its own for each window of time. Windows that nobody writes to
any more are folded into a sum, which says how far it reaches. Two writers that fold at once reach
the same sum, and a reader takes the furthest sum and the windows after it: nothing counts twice.
"""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field

from dejatap.memory.shelf import Record

WHOLE = "all"
# Fewer would retire a sound skill over one evening without a network.
FAILURES_TO_RETIRE = 5
# A count is lost only if two windows pass between a writer's read and its write.
WINDOW = 600 * 10**6
WRITERS_IN_WINDOW = 50
# More app versions than a fleet runs at one time.
APP_VERSIONS = 8


@dataclass(frozen=True)
class Tally:
    successes: int = 0
    failures: int = 0
    worked: dict[str, int] = field(default_factory=dict)
    """When it last worked, by the app's version."""
    failed: list[int] = field(default_factory=list)
    """When it last failed."""

    def __add__(self, other: "Tally") -> "Tally":
        worked = sorted([*self.worked.items(), *other.worked.items()], key=lambda item: item[1])
        latest = sorted(dict(worked).items(), key=lambda item: item[1])[-APP_VERSIONS:]
        return Tally(
            self.successes + other.successes,
            self.failures + other.failures,
            dict(latest),
            sorted(self.failed + other.failed)[-FAILURES_TO_RETIRE:],
        )

    def since(self, earlier: "Tally") -> "Tally":
        """What is to be added to an earlier state of this tally."""
        return Tally(
            max(0, self.successes - earlier.successes),
            max(0, self.failures - earlier.failures),
            self.worked,
            [at for at in self.failed if at > max(earlier.failed, default=0)],
        )

    @property
    def last_success(self) -> int:
        return max(self.worked.values(), default=0)

    @property
    def last_use(self) -> int:
        return max([self.last_success, *self.failed])

    @property
    def rate(self) -> float:
        """Smoothed, so that one success is not certainty."""
        return (self.successes + 1) / (self.successes + self.failures + 2)


def totals(records: Mapping[str, Record], through: float = float("inf")) -> dict[str, Tally]:
    """The tally of the whole skill and of each version."""
    sums = [record for key, record in records.items() if key.startswith("sum/")]
    nothing: Record = {"window": -1, "of": {}}
    furthest = max([nothing, *sums], key=lambda record: record["window"])
    later = [
        record
        for key, record in records.items()
        if key.startswith("count/") and furthest["window"] < record["window"] <= through
    ]
    total: dict[str, Tally] = {}
    for record in [furthest, *later]:
        for what, tally in record["of"].items():
            total[what] = total.get(what, Tally()) + Tally(**tally)
    return total


def count(
    records: Mapping[str, Record], writer: str, uses: Mapping[str, Tally], moment: int
) -> tuple[str, Record]:
    """The writer's own record, with more uses in it: of the whole skill, and of versions."""
    windows = list(_windows(records).values())
    window = max([moment // WINDOW, *windows])
    if windows.count(window) >= WRITERS_IN_WINDOW:
        window += 1
    key = f"count/{window}/{writer}"
    tallies = dict(records[key]["of"]) if key in records else {}
    for what, use in uses.items():
        tallies[what] = asdict(Tally(**tallies.get(what, {})) + use)
    return key, {"window": window, "of": tallies}


def fold_old(
    records: Mapping[str, Record], versions: Collection[str]
) -> tuple[dict[str, Record], list[str]]:
    """The sum to write, and the keys that it makes needless once it is written."""
    windows = _windows(records)
    # Counted among the windows that were written to, so that a clock that jumps ages nothing.
    old = sorted(set(windows.values()))[:-2]
    if not any(key.startswith("count/") and window in old for key, window in windows.items()):
        return {}, []
    through, key = old[-1], f"sum/{old[-1]}"
    kept = {
        what: asdict(tally)
        for what, tally in totals(records, through).items()
        if what == WHOLE or what in versions
    }
    needless = [other for other, window in windows.items() if window <= through and other != key]
    return {key: {"window": through, "of": kept}}, needless


def _windows(records: Mapping[str, Record]) -> dict[str, int]:
    return {key: record["window"] for key, record in records.items() if "window" in record}
