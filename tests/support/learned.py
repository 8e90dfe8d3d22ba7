"""Skills that are learned once for all tests, and what a run's journal says afterwards."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from dejatap.runs.archive import Archive
from dejatap.runs.events import Recovering
from dejatap.settings import Settings

_memories = {}


def knowing(chore, phone):
    """Give the test's home a memory with that chore's skill, and return the chore's task."""
    if chore not in _memories:
        with tempfile.TemporaryDirectory() as folder:
            chore.teach(phone, Path(folder))
            _memories[chore] = sqlite3.connect(":memory:")
            with closing(sqlite3.connect(Path(folder, "memory.sqlite"))) as learned:
                learned.backup(_memories[chore])
    home = Settings().home
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "memory.sqlite")) as copy:
        _memories[chore].backup(copy)
    return chore.task()


def archive():
    return closing(Archive(Settings()))


def events(result, kind):
    with archive() as runs:
        return runs.open(result.run).all(kind)


def levels(result):
    return [each.level for each in events(result, Recovering)]
