"""The default database: files in the user's home, which several processes share."""

import hashlib
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from dejatap.errors import SetupError, store_error
from dejatap.runs.database import prepare
from dejatap.settings import keep_private

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

BUSY_SECONDS = 60
_OWN = """
create unique index runs_by_key on runs (key);
create index commits_by_purse on commits (purse, cents);
create index commits_unresolved on commits (resolved, task);
create unique index handled_once on handled (task, item);
create index handled_by_age on handled (task, at)
"""


class Sqlite:
    def __init__(self, home: Path) -> None:
        self.where = str(home)
        self._home = home
        self._lock = threading.RLock()
        self._saver: BaseCheckpointSaver[Any] | None = None
        self._connections: list[sqlite3.Connection] = []
        try:
            home.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._connection = self._connect("runs.db")
        except (OSError, sqlite3.Error) as error:
            raise SetupError(
                f"Cannot open the runs in {home}: {error}.",
                fix="Set DEJATAP_HOME to a folder that you can write, or move runs.db away.",
            ) from None
        prepare(self, _OWN)

    def _connect(self, name: str) -> sqlite3.Connection:
        keep_private(self._home / name)
        connection = sqlite3.connect(
            self._home / name, BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        self._connections.append(connection)
        # Turning the write-ahead log on ignores the busy time-out, so processes take turns.
        with FileLock(self._home / "open.lock"):
            if connection.execute("pragma journal_mode").fetchone() != ("wal",):
                connection.execute("pragma auto_vacuum = full")
                connection.execute("pragma journal_mode = wal")
        connection.execute("pragma synchronous = normal")
        return connection

    def run(self, statement: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        try:
            with self._lock:
                return self._connection.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise store_error(error, self._home / "runs.db") from None

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        with self._lock:
            self.run(f"pragma synchronous = {'full' if durable else 'normal'}")
            self.run("begin immediate")
            try:
                yield
                self.run("commit")
            finally:
                if self._connection.in_transaction:
                    self._connection.rollback()

    def claim(self, what: str, shared: bool = False) -> None:
        """A transaction has the whole file already."""

    def _lock_file(self, name: str) -> Path:
        plain = re.fullmatch("[0-9a-f-]{1,40}", name)
        stem = name if plain else hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
        return self._home / "locks" / f"{stem}.lock"

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[bool]:
        lock = FileLock(self._lock_file(name), thread_local=False)
        with suppress(Timeout):
            lock.acquire(timeout=max(wait, 0))
        try:
            yield lock.is_locked
        finally:
            lock.release()

    def forget_lock(self, name: str) -> None:
        self._lock_file(name).unlink(missing_ok=True)

    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        from langgraph.checkpoint.sqlite import SqliteSaver

        with self._lock:
            if self._saver is None:
                connection = self._connect("checkpoints.db")
                # A node's writes must land together, or a kill between them loses the next node.
                connection.isolation_level = "IMMEDIATE"
                saver = SqliteSaver(connection)
                with FileLock(self._home / "open.lock"):
                    saver.setup()
                self._saver = saver
            return self._saver

    def close(self) -> None:
        for connection in self._connections:
            connection.close()
