"""Connections that never hang, and their failures as sentences.

No statement is ever sent again, and nothing waits for a server that is down: a step that waited
would tap a screen that was read too long ago.
"""

import logging
import math
import re
import selectors
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from dejatap.errors import DejatapError, SetupError, StoreError
from dejatap.runs.postgres import address

SCHEMA = "dejatap"
# Seconds. A run that stops tries several more writes, which must not each wait out the time-out.
SILENT_FOR = 2
# A connection that is refused has no error code.
_SET_UP_WRONGLY = re.compile(
    "authentication failed|no password supplied|pg_hba.conf|does not exist|invalid .* value"
    "|permission denied|does not support SSL|certificate"
)

# It warns of each rollback that a broken connection could not make. The cause is reported anyway.
logging.getLogger("psycopg").addHandler(logging.NullHandler())


class _Silence(psycopg.OperationalError):
    pass


class Connection(psycopg.Connection[Any]):
    patience = math.inf

    def wait(self, gen: Generator[Any, Any, Any], *args: Any, **options: Any) -> Any:
        return super().wait(self._timed(gen), *args, **options)

    def _timed(self, exchange: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """TCP notices a machine that has gone, but not a frozen server or a proxy before one."""
        heard = time.monotonic()
        try:
            wanted = next(exchange)
            while True:
                if ready := (yield wanted):
                    heard = time.monotonic()
                elif time.monotonic() - heard > self.patience:
                    self.close()
                    raise _Silence(f"no answer within {self.patience:g} seconds")
                wanted = exchange.send(ready)
        except StopIteration as end:
            return end.value

    @property
    def is_sound(self) -> bool:
        """All that a server sends on an idle connection is its goodbye."""
        if self.closed or self.info.transaction_status != psycopg.pq.TransactionStatus.IDLE:
            return False
        with selectors.DefaultSelector() as socket:
            socket.register(self.fileno(), selectors.EVENT_READ)
            return not socket.select(0)


class Link:
    def __init__(self, url: str, patience: float) -> None:
        self._given = address.parameters(url)
        self.where = address.described(self._given)
        self.patience = patience
        self._silent: tuple[float, str] = (-math.inf, "")

    def connect(self) -> Connection:
        seconds = math.ceil(self.patience)
        probes = {"keepalives_idle": seconds, "keepalives_interval": 2, "keepalives_count": 3}
        ours = probes | {"connect_timeout": seconds, "fallback_application_name": "dejatap"}
        given: dict[str, Any] = ours | self._given | {"client_encoding": "utf8"}
        # A prepared LIKE cannot use the index by which the store finds a namespace.
        connection = Connection.connect(autocommit=True, prepare_threshold=None, **given)
        connection.patience = self.patience
        # With these the server frees the locks of a machine that died or froze.
        session = {f"tcp_{name}": value for name, value in probes.items()} | {
            "tcp_user_timeout": seconds * 2000,
            "idle_in_transaction_session_timeout": seconds * 1000,
            "statement_timeout": seconds * 2000,
        }
        try:
            connection.execute(
                "".join(f"set {name} = {value};" for name, value in session.items())
                + f"set search_path = {SCHEMA};"
                " set default_transaction_isolation = 'read committed';"
                " select set_config('synchronous_commit', 'on', false)"
                " where current_setting('synchronous_commit') = 'off'"
            )
        except BaseException:
            connection.close()
            raise
        return connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        since, cause = self._silent
        if time.monotonic() - since < SILENT_FOR:
            raise self.unreachable(cause)
        try:
            yield
        except psycopg.Error as error:
            raise self._explain(error) from None

    def _explain(self, error: psycopg.Error) -> DejatapError:
        # The lines after the first may quote what was being written.
        cause = error.diag.message_primary or str(error).strip().partition("\n")[0]
        cause = re.split(r"failed: +(?!FATAL)|FATAL: +", cause)[-1].rstrip(".")
        if isinstance(error, _Silence | psycopg.errors.ConnectionTimeout):
            self._silent = (time.monotonic(), cause)
        if error.sqlstate in (None, "42501") and _SET_UP_WRONGLY.search(cause):
            return SetupError(
                f"Cannot use {self.where}: {cause}.",
                fix="Check DEJATAP_STORE. The database must exist, and its user must own it.",
            )
        if error.sqlstate is None or error.sqlstate.startswith(("08", "57P")):
            return self.unreachable(cause)
        return StoreError(
            f"{self.where} refused a statement: {cause}.",
            fix="Check the server's log and its disk, then try again.",
        )

    def unreachable(self, cause: str) -> StoreError:
        return StoreError(
            f"{self.where} cannot be reached: {cause}.",
            fix="Check DEJATAP_STORE, or try again when it is back.",
        )
