"""The journal's tables in Postgres."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any

from dejatap.runs.database import prepare
from dejatap.runs.postgres.checkpoints import Checkpoints
from dejatap.runs.postgres.link import Connection
from dejatap.runs.postgres.locks import number_of
from dejatap.runs.postgres.server import Server

# A B-tree takes no text over 2,704 bytes, which a task, a key or a post may well be.
_OWN = """
alter table runs add exclude using hash (key with =);
create index runs_by_device on runs (device, updated);
create index commits_by_purse on commits using hash (purse) where cents > 0;
create index commits_unresolved on commits using hash (task) where resolved = 0;
alter table handled add exclude using hash ((task || chr(31) || item) with =);
create index handled_by_task on handled using hash (task);
create table copied (run text primary key, entries integer not null)
"""
# Postgres keeps no NUL in a text, so this noncharacter escapes it.
_MARK = "\ufdd0"


class Postgres:
    def __init__(self, server: Server) -> None:
        self.where = server.where
        self._server = server
        self._within = threading.local()
        self._closed = False
        try:
            server.set_up("journal", lambda: prepare(self, _OWN))
        except BaseException:
            server.close()
            raise

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        if connection := getattr(self._within, "connection", None):
            yield connection
        else:
            with self._server.connection() as connection:
                yield connection

    def run(self, statement: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
        with self._connection() as connection:
            cursor = connection.execute(statement.replace("?", "%s"), [*map(_escaped, values)])
            rows = cursor.fetchall() if cursor.description else []
        return [tuple(map(_unescaped, row)) for row in rows]

    @contextmanager
    def transaction(self, durable: bool = False) -> Iterator[None]:
        with self._server.connection() as connection, connection.transaction():
            self._within.connection = connection
            try:
                if durable:
                    self.claim("durable")
                yield
            finally:
                self._within.connection = None

    def claim(self, what: str, shared: bool = False) -> None:
        function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        self.run(f"select {function}(?)", [number_of(f"transaction {what}")])

    def lock(self, name: str, wait: float) -> AbstractContextManager[bool]:
        return self._server.locks.lock(f"named {name}", wait)

    def forget_lock(self, name: str) -> None:
        """An advisory lock leaves nothing behind."""

    @cached_property
    def _checkpoints(self) -> Checkpoints:
        return Checkpoints(self._server)

    def checkpointer(self) -> Checkpoints:
        return self._checkpoints

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._server.close()


def _escaped(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace(_MARK, f"{_MARK}1").replace("\0", f"{_MARK}0")
    return value


def _unescaped(value: Any) -> Any:
    if isinstance(value, str) and _MARK in value:
        return re.sub(f"{_MARK}([01])", lambda found: ("\0", _MARK)[int(found[1])], value)
    return value
