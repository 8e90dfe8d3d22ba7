"""Copying runs from a local archive into a shared one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from dejatap.runs.archive import Archive
from dejatap.runs.database import Database


@dataclass(frozen=True)
class Copied:
    """What became of one thing."""

    kind: str
    name: str
    outcome: Literal["copied", "unchanged", "differs"]
    note: str = ""


def copy_runs(source: Archive, target: Archive) -> Iterator[Copied]:
    for (run,) in source.database.run("select id from runs order by started"):
        with source.lock(run) as here, target.lock(run) as there:
            if here and there:
                yield _copy(run, source, target)
            else:
                yield Copied("run", run, "differs", "It is going on right now. Copy again later.")
    for task, item, at in source.database.run("select task, item, at from handled"):
        _insert(target.database, "handled", [(task, item, at)])


def _copy(run: str, source: Archive, target: Archive) -> Copied:
    local, shared = source.database, target.database
    rows = local.run("select * from runs where id = ?", [run])
    events, theirs = (
        each.run("select * from events where run = ? order by n", [run]) for each in (local, shared)
    )
    # Pruning leaves gaps.
    entries = events[-1][1] + 1 if events else 0
    copied = [n for (n,) in shared.run("select entries from copied where run = ?", [run])]
    if not rows or (copied and entries <= copied[0]):
        return Copied("run", run, "unchanged")
    if [*copied, 0][0] != len(theirs) or theirs != events[: len(theirs)]:
        return Copied("run", run, "differs", "It changed in both stores. The shared one stays.")
    row = list(rows[0])
    rival = shared.run("select id from runs where key = ? and id != ?", [row[1], run])
    if rival:
        row[1] = None
    # First, so that a run is never there without them.
    _copy_checkpoints(run, source, target)
    with shared.transaction():
        shared.claim("blobs", shared=True)
        shared.run("delete from runs where id = ?", [run])
        shared.run("delete from copied where run = ?", [run])
        shared.run(f"insert into runs values ({', '.join('?' * len(row))})", row)
        _insert(shared, "events", events)
        _insert(shared, "commits", local.run("select * from commits where run = ?", [run]))
        for (step,) in local.run("select step from commits where run = ? and resolved = 1", [run]):
            shared.run("update commits set resolved = 1 where run = ? and step = ?", [run, step])
        for use in local.run("select * from blob_uses where run = ? order by digest", [run]):
            _insert(shared, "blobs", local.run("select * from blobs where digest = ?", [use[1]]))
            _insert(shared, "blob_uses", [use])
        _insert(shared, "copied", [(run, entries)])
    if rival:
        return Copied("run", run, "differs", f"Copied, but its key stays with run {rival[0][0]}.")
    return Copied("run", run, "copied")


def _insert(database: Database, table: str, rows: list[tuple[Any, ...]]) -> None:
    for row in rows:
        marks = ", ".join("?" * len(row))
        database.run(f"insert into {table} values ({marks}) on conflict do nothing", row)


def _copy_checkpoints(run: str, source: Archive, target: Archive) -> None:
    target.drop_checkpoints(run)
    saver = target.checkpointer
    for saved in [*source.checkpointer.list({"configurable": {"thread_id": run}})]:
        parent = saved.parent_config["configurable"] if saved.parent_config else {}
        place = saved.config["configurable"] | {"checkpoint_id": parent.get("checkpoint_id")}
        versions = saved.checkpoint["channel_versions"]
        saver.put({"configurable": place}, saved.checkpoint, saved.metadata, versions)
        writes = defaultdict(list)
        for task, channel, value in saved.pending_writes or ():
            writes[task].append((channel, value))
        for task, made in writes.items():
            saver.put_writes(saved.config, made, task)
