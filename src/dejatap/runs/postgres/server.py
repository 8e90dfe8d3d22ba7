"""One process's connections to one Postgres database."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from dejatap.errors import SetupError, StoreError
from dejatap.runs.postgres.link import SCHEMA, Connection, Link
from dejatap.runs.postgres.locks import Locks

# With the one for locks, eleven busy processes fit in the 100 that Postgres allows by default.
MOST_CONNECTIONS = 8
SET_UP_SECONDS = 120


class Server:
    """Not psycopg's pool, which connects in the background: it turns a wrong password into a
    time-out, and after an outage stays away for as long again as the outage lasted."""

    _open: ClassVar[dict[tuple[int, str, float], "Server"]] = {}
    _sharing = threading.RLock()

    def __init__(self, url: str, patience: float) -> None:
        self._key = (os.getpid(), url, patience)
        self._link = Link(url, patience)
        self.where = self._link.where
        self.locks = Locks(self._link)
        self._users = 0
        self._idle: list[Connection] = []
        self._room = threading.BoundedSemaphore(MOST_CONNECTIONS)
        self._ready: set[str] = set()

    @classmethod
    def shared(cls, url: str, patience: float) -> "Server":
        with cls._sharing:
            server = cls._open.get((os.getpid(), url, patience)) or cls(url, patience)
            cls._open[server._key] = server
            server._users += 1
            return server

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with self._link.explained():
            if not self._room.acquire(timeout=self._link.patience * 2):
                raise self._link.unreachable("every connection is waiting for an answer")
            connection = None
            try:
                connection = self._sound_one() or self._link.connect()
                yield connection
            finally:
                if connection:
                    self._idle.append(connection)
                self._room.release()
                if not self._users:
                    self._hang_up()

    def _sound_one(self) -> Connection | None:
        while connection := self._next_idle():
            if connection.is_sound:
                return connection
            connection.close()
        return None

    def _next_idle(self) -> Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def set_up(self, part: str, work: Callable[[], None]) -> None:
        """One process at a time makes tables.

        The others ask again and again. One that waited in a statement would deadlock with
        LangGraph's `create index concurrently`, which waits for every older statement.
        """
        if part in self._ready:
            return
        with self.locks.lock("set-up", SET_UP_SECONDS) as got:
            if not got:
                raise StoreError(f"Another process is setting up {self.where}.", fix="Try again.")
            if not self._ready:
                self._make_schema()
            if part not in self._ready:
                work()
            self._ready.add(part)

    def _make_schema(self) -> None:
        with self.connection() as connection:
            encoding = connection.info.parameter_status("server_encoding")
            if encoding not in ("UTF8", "SQL_ASCII"):
                raise SetupError(
                    f"{self.where} keeps its text as {encoding}, which lacks most scripts.",
                    fix="Use a database made with `createdb -E UTF8 -T template0`.",
                )
            # `if not exists` asks for the right to make one even where it is there.
            if connection.execute("select to_regnamespace(%s)", [SCHEMA]).fetchone() == (None,):
                connection.execute(f"create schema {SCHEMA}")

    def close(self) -> None:
        # A forked process must not end its parent's sessions.
        if self._key[0] != os.getpid():
            return
        with self._sharing:
            self._users -= 1
            if self._users:
                return
            del self._open[self._key]
        self.locks.close()
        self._hang_up()

    def _hang_up(self) -> None:
        while connection := self._next_idle():
            connection.close()
