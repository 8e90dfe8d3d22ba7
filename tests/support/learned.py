"""Skills that are learned once for all tests, and what a run's journal says afterwards."""

import os
import sqlite3
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest import mock

from dejatap.cli.copying import copy_store
from dejatap.runs.archive import Archive
from dejatap.runs.events import Recovering
from dejatap.settings import Settings

_memories = {}


def knowing(chore, phone):
    """Give the test's store a memory with that chore's skill, and return the chore's task."""
    if chore not in _memories:
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, DEJATAP_STORE=""):
            chore.teach(phone, Path(folder))
            _memories[chore] = sqlite3.connect(":memory:")
            with closing(sqlite3.connect(Path(folder, "memory.sqlite"))) as learned:
                learned.backup(_memories[chore])
    home = Settings().home
    home.mkdir(exist_ok=True)
    with closing(sqlite3.connect(home / "memory.sqlite")) as copy:
        _memories[chore].backup(copy)
    if Settings().store:
        copy_store(Settings())
    return chore.task()


def archive():
    return closing(Archive(Settings()))


def at_once(work, times):
    """Calls `work(archive, number)` in that many threads, each with an archive of its own."""
    together = threading.Barrier(times, timeout=60)

    def one(number):
        with archive() as runs:
            together.wait()
            return work(runs, number)

    with ThreadPoolExecutor(times) as threads:
        return list(threads.map(one, range(times)))


def events(result, kind):
    with archive() as runs:
        return runs.open(result.run).all(kind)


def levels(result):
    return [each.level for each in events(result, Recovering)]
