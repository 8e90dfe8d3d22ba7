"""Names in Temporal: of tasks, of phones, and of the queues that lead from one to the other."""

import re
from collections.abc import Collection, Iterable
from itertools import combinations

from dejatap.errors import InputError

PREFIX = "dejatap/"
TASKS = f"{PREFIX}tasks"
# A queue has no filter, so a phone listens on one for each subset of its labels.
MOST_LABELS = 5
LONGEST_NAME = 200
# Serials that two machines may each have: an address, an emulator, or a maker's placeholder.
_NOT_UNIQUE = re.compile(r".*:.*|emulator-\d+|sim|0123456789ABCDEF", re.IGNORECASE)


def phone_name(serial: str, machine: str) -> str:
    return f"{serial}@{machine}" if _NOT_UNIQUE.fullmatch(serial) else serial


def runs_on(phone: str) -> str:
    return f"{PREFIX}runs/{phone}"


def wanting(device: str | None, labels: Collection[str] = ()) -> str:
    return f"{PREFIX}phone/{device}" if device else f"{PREFIX}labels/{','.join(sorted(labels))}"


def served_by(serial: str, name: str, labels: Collection[str]) -> set[str]:
    subsets = (each for size in range(len(labels) + 1) for each in combinations(labels, size))
    return {wanting(serial), wanting(name), *(wanting(None, each) for each in subsets)}


def checked_name(name: str, flag: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise InputError(
            f"{flag} cannot be {name[:LONGEST_NAME]!r}.",
            fix=f"Give 1 to {LONGEST_NAME} printable characters.",
        )
    return name


def checked_labels(given: Iterable[str]) -> tuple[str, ...]:
    labels = sorted({label.strip().casefold() for each in given for label in each.split(",")})
    for label in labels:
        if not re.fullmatch(r"[\w.:-]{1,40}", label):
            raise InputError(
                f"--label cannot be {label!r}.", fix="Use up to 40 letters, digits and . : _ -"
            )
    if len(labels) > MOST_LABELS:
        raise InputError(
            f"A phone has at most {MOST_LABELS} labels, and these are {len(labels)}.",
            fix="Leave some out, or join two into one.",
        )
    return tuple(labels)
