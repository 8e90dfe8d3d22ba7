"""The default store: one SQLite file that several processes share."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from dejatap.errors import SetupError
from dejatap.settings import keep_private

if TYPE_CHECKING:
    from langgraph.store.sqlite import SqliteStore

# Seconds. A write holds the file for milliseconds, so only a stuck process makes another give up.
BUSY_TIMEOUT = 60


def open_store(path: Path) -> "SqliteStore":
    from langgraph.store.sqlite import SqliteStore

    connection = None
    try:
        if not path.exists():
            _create(path)
        connection = _connect(path)
        # With a write-ahead log, this survives a kill and a power cut without a sync per write.
        connection.execute("PRAGMA synchronous = NORMAL")
        store = SqliteStore(connection)
        store.setup()
    except (OSError, sqlite3.Error) as error:
        if connection:
            connection.close()
        raise SetupError(
            f"Cannot open the memory in {path}: {error}.",
            fix="Check the file and its folder, or set DEJATAP_HOME to another folder.",
        ) from None
    return store


def _connect(path: Path) -> sqlite3.Connection:
    keep_private(path)
    return sqlite3.connect(path, BUSY_TIMEOUT, check_same_thread=False, isolation_level=None)


def _create(path: Path) -> None:
    """Builds the file aside: the library's set-up survives neither a rival nor a kill."""
    from filelock import FileLock
    from langgraph.store.sqlite import SqliteStore

    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock"), timeout=BUSY_TIMEOUT):
        if path.exists():
            return
        draft = path.with_suffix(".new")
        for leftover in path.parent.glob(f"{draft.name}*"):
            leftover.unlink()
        with closing(_connect(draft)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            SqliteStore(connection).setup()
        draft.replace(path)
