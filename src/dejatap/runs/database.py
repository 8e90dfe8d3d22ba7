"""The SQL database under the journal."""

import hashlib
import re
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from filelock import FileLock, Timeout

from dejatap.errors import SetupError, StoreError

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

FORMAT = 1
TABLES = """
create table if not exists journal_format (version integer not null);
create table if not exists runs (
    id text primary key, key text unique, task text not null, device text not null,
    status text not null, final integer not null, started double precision not null,
    updated double precision not null, body text not null, result text,
    pruned integer not null default 0
);
create index if not exists runs_by_age on runs (pruned, started);
create index if not exists runs_open on runs (final, updated);
create table if not exists events (
    run text not null, n integer not null, kind text not null, body text not null,
    primary key (run, n)
);
create table if not exists commits (
    run text not null, step integer not null, task text not null, device text not null,
    purse text not null, cents bigint not null, resolved integer not null,
    primary key (run, step)
);
create index if not exists commits_by_purse on commits (purse, cents);
create index if not exists commits_unresolved on commits (resolved, task);
create table if not exists blobs (digest text primary key, data bytea not null);
create table if not exists blob_uses (
    run text not null, digest text not null, primary key (run, digest)
);
create index if not exists blob_uses_by_digest on blob_uses (digest);
create table if not exists handled (
    task text not null, item text not null, at double precision not null,
    primary key (task, item)
);
create index if not exists handled_by_age on handled (task, at)
"""
BUSY_SECONDS = 60


class Database(Protocol):
    """Statements use `?` for their values. A failure is a `StoreError`."""

    def run(self, statement: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]: ...

    def transaction(self, durable: bool = False) -> AbstractContextManager[None]:
        """A durable one is on disk when it ends, and no other durable one overlaps it."""

    def lock(self, name: str, wait: float) -> AbstractContextManager[bool]: ...

    def forget_lock(self, name: str) -> None:
        """Nobody will ask for it again."""

    def checkpointer(self) -> "BaseCheckpointSaver[Any]": ...

    def close(self) -> None: ...


def prepare(database: Database, where: str) -> None:
    with database.transaction(durable=True):
        database.run("create table if not exists journal_format (version integer not null)")
        found = database.run("select version from journal_format")
        if found and found[0][0] > FORMAT:
            raise SetupError(
                f"The runs in {where} were stored by a newer dejatap.", fix="Upgrade dejatap."
            )
        if not found:
            for statement in TABLES.split(";"):
                database.run(statement)
            database.run("insert into journal_format values (?)", [FORMAT])


class Sqlite:
    def __init__(self, home: Path) -> None:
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
        prepare(self, str(home))

    def _connect(self, name: str) -> sqlite3.Connection:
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
            raise StoreError(
                f"Cannot write the runs in {self._home}: {error}.",
                fix="Free some disk space, for one with `dejatap runs prune`.",
            ) from None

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
