"""Advisory locks. One connection holds all of a process's, however many phones it drives."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dejatap.errors import DejatapError
from dejatap.runs.postgres.link import Connection, Link

POLL_SECONDS = 0.1
KEEPING_SECONDS = 0.5


def number_of(name: str) -> int:
    digest = hashlib.sha256(f"dejatap {name}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:8], signed=True)


class Locks:
    """A restart frees every lock. Each is taken again at once, unless a rival was quicker."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._turn = threading.RLock()
        self._connection: Connection | None = None
        self._claimed: set[str] = set()
        self._taken: set[str] = set()
        self._closed = threading.Event()
        threading.Thread(target=self._keep, name="store locks", daemon=True).start()

    @contextmanager
    def lock(self, name: str, wait: float) -> Iterator[bool]:
        deadline = time.monotonic() + wait
        while not (got := self._claim(name)) and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, POLL_SECONDS))
        try:
            yield got
        finally:
            if got:
                self._release(name)

    @contextmanager
    def _session(self) -> Iterator[None]:
        """Where it is unknown what the server did, ending the session makes it known."""
        with self._link.explained():
            try:
                if not (self._connection and self._connection.is_sound):
                    self._hang_up()
                    self._connection = self._link.connect()
                for name in self._claimed - self._taken:
                    self._take(name)
                yield
            except BaseException:
                self._hang_up()
                raise

    def _take(self, name: str) -> bool:
        assert self._connection
        asked = self._connection.execute("select pg_try_advisory_lock(%s)", [number_of(name)])
        if asked.fetchone() == (True,):
            self._taken.add(name)
        return name in self._taken

    def _claim(self, name: str) -> bool:
        with self._turn:
            if name in self._claimed:
                return False
            with self._session():
                if got := self._take(name):
                    self._claimed.add(name)
                return got

    def _release(self, name: str) -> None:
        with self._turn:
            self._claimed.discard(name)
            try:
                with suppress(DejatapError), self._link.explained():
                    if self._connection and name in self._taken:
                        self._connection.execute("select pg_advisory_unlock(%s)", [number_of(name)])
                        self._taken.discard(name)
            finally:
                if name in self._taken:
                    self._hang_up()

    def _keep(self) -> None:
        while not self._closed.wait(KEEPING_SECONDS):
            with self._turn, suppress(DejatapError):
                if self._claimed and not self._closed.is_set():
                    with self._session():
                        pass

    def _hang_up(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
        self._taken.clear()

    def close(self) -> None:
        self._closed.set()
        with self._turn:
            self._hang_up()
