"""The SQL database under the journal."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol

from dejatap.errors import SetupError

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

FORMAT = 1
# Each database adds its own indexes on free text, which keep keys and handled items unique.
TABLES = """
create table if not exists runs (
    id text primary key, key text, task text not null, device text not null,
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
create table if not exists blobs (digest text primary key, data bytea not null);
create table if not exists blob_uses (
    run text not null, digest text not null, primary key (run, digest)
);
create index if not exists blob_uses_by_digest on blob_uses (digest);
create table if not exists handled (
    task text not null, item text not null, at double precision not null
);
"""


class Database(Protocol):
    """Statements use `?` for their values. A failure is a `StoreError`."""

    where: str
    """For messages. It holds no password."""

    def run(self, statement: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]: ...

    def transaction(self, durable: bool = False) -> AbstractContextManager[None]:
        """A durable one is on disk when it ends, and no other durable one overlaps it."""

    def claim(self, what: str, shared: bool = False) -> None:
        """Until this transaction ends, others that claim the same wait, unless both share it."""

    def lock(self, name: str, wait: float) -> AbstractContextManager[bool]: ...

    def forget_lock(self, name: str) -> None:
        """Nobody will ask for it again."""

    def checkpointer(self) -> "BaseCheckpointSaver[Any]": ...

    def close(self) -> None: ...


def prepare(database: Database, own: str) -> None:
    with database.transaction(durable=True):
        database.run("create table if not exists journal_format (version integer not null)")
        found = database.run("select version from journal_format")
        if found and found[0][0] > FORMAT:
            raise SetupError(
                f"The runs in {database.where} were stored by a newer dejatap.",
                fix="Upgrade dejatap.",
            )
        if not found:
            for statement in (TABLES + own).split(";"):
                database.run(statement)
            database.run("insert into journal_format values (?)", [FORMAT])
