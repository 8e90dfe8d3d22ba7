"""All runs: starting, finding, listing and pruning them."""

import json
import re
import secrets
import shutil
import sys
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from dejatap.errors import InputError, SetupError, StoreError
from dejatap.runs import postgres, pruning
from dejatap.runs.database import Database
from dejatap.runs.events import Ended
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order, Round
from dejatap.runs.result import Result
from dejatap.runs.sqlite import Sqlite
from dejatap.settings import Settings

if TYPE_CHECKING:
    from langgraph.checkpoint.base import BaseCheckpointSaver

DAY = 86400
OPEN_DAYS = 7
# Room for the journal and checkpoints of a few more steps, and for ending the run cleanly.
LEAST_FREE_BYTES = 20 * 2**20
# An endless feed does not bring back what it showed this many items ago.
MOST_HANDLED = 5000


@dataclass(frozen=True)
class Listed:
    result: Result
    status: str
    """The result's status, or "running"."""
    device: str
    started: float
    final: bool


class Archive:
    def __init__(
        self, settings: Settings, checkpointer: "BaseCheckpointSaver[Any] | None" = None
    ) -> None:
        self._settings = settings
        self._checkpointer = checkpointer
        self.database: Database = _open(settings)

    @property
    def checkpointer(self) -> "BaseCheckpointSaver[Any]":
        return self.database.checkpointer() if self._checkpointer is None else self._checkpointer

    def begin(self, order: Order, device: str) -> Journal:
        """A new run, or the one that already has the order's key."""
        while True:
            now = time.time()
            run = time.strftime("%m%d-%H%M%S-", time.localtime(now)) + secrets.token_hex(3)
            self.database.run(
                "insert into runs values (?, ?, ?, ?, 'running', 0, ?, ?, ?, null, 0)"
                " on conflict do nothing",
                [run, order.key, order.task, device, now, now, order.model_dump_json()],
            )
            # Among many phones, another may have drawn this id within the second.
            if self.database.run("select 1 from runs where id = ? and started = ?", [run, now]):
                return self.open(run)
            if earlier := self.keyed(order):
                return earlier

    def keyed(self, order: Order) -> Journal | None:
        rows = self.database.run("select id, task from runs where key = ?", [order.key])
        if rows and rows[0][1] != order.task:
            raise InputError(
                f"The key {order.key} belongs to run {rows[0][0]}, which has another task.",
                fix="Give each task its own key.",
            )
        return self.open(rows[0][0]) if rows else None

    def open(self, run: str) -> Journal:
        rows = self.database.run("select body, device from runs where id = ?", [run])
        if not rows:
            raise InputError(f"There is no run {run}.", fix="See `dejatap runs list`.")
        return Journal(self.database, run, Order.model_validate_json(rows[0][0]), rows[0][1])

    def latest(self, device: str, limit: int, seconds: float) -> list[Result]:
        """The last runs that ended on a device within that time, oldest first."""
        rows = self.database.run(
            "select result from runs where pruned = 0 and started > ? and device = ? and final = 1"
            " order by started desc limit ?",
            [time.time() - seconds, device, limit],
        )
        return [Result.model_validate_json(summary) for (summary,) in reversed(rows)]

    def list(
        self,
        limit: int = 20,
        offset: int = 0,
        search: str = "",
        skill: str = "",
        statuses: Sequence[str] = (),
        since: float = 0,
        until: float | None = None,
    ) -> list[Listed]:
        """The newest first. Each argument narrows them: `search` looks in the task."""
        named = f'"skill":{json.dumps(skill, ensure_ascii=False)},"steps"' if skill else ""
        statuses = sorted(set(statuses))
        standing = f" and status in ({', '.join('?' * len(statuses))})" if statuses else ""
        period = [since, sys.float_info.max if until is None else until]
        rows = self.database.run(
            "select id, status, device, started, final, result from runs where pruned = 0"
            " and lower(task) like lower(?) escape '!' and coalesce(result, '') like ? escape '!'"
            f" and started >= ? and started < ?{standing} order by started desc limit ? offset ?",
            [_containing(search), _containing(named), *period, *statuses, limit, offset],
        )
        listed = []
        for run, status, device, started, final, summary in rows:
            if status == "running":
                result = self.open(run).result()
                status = "running" if self.is_held(run) else result.status
            else:
                result = Result.model_validate_json(summary)
            listed.append(Listed(result, status, device, started, bool(final)))
        return listed

    def latest_on(self, device: str, limit: int) -> Sequence[tuple[str, Order]]:
        """The ids and orders of the runs that were last worked on there, the latest first."""
        rows = self.database.run(
            "select id, body from runs where device = ? order by updated desc limit ?",
            [device, limit],
        )
        return [(run, Order.model_validate_json(body)) for run, body in rows]

    def paused_on(self, device: str) -> Sequence[tuple[str, str]]:
        """The ids and tasks of the runs that wait for a person there, the latest first."""
        return self.database.run(
            "select id, task from runs where final = 0 and status = 'paused' and device = ?"
            " order by updated desc",
            [device],
        )

    def lock(self, name: str, wait: float = 0) -> AbstractContextManager[bool]:
        """Yields whether the caller got the lock within `wait` seconds.

        It holds against every thread, process and machine on this store, and is let go when its
        holder dies. A Postgres restart lets it go too, so it saves work and proves nothing.
        """
        return self.database.lock(name, wait)

    @contextmanager
    def holding(self, run: str) -> Iterator[None]:
        """One thread at a time works on a run."""
        with self.lock(run, wait=0.5) as got:
            if not got:
                raise SetupError(f"Run {run} is going on right now.", fix="Wait for it.")
            yield

    def is_held(self, run: str) -> bool:
        with self.lock(run) as got:
            return not got

    def unresolved(self, journal: Journal) -> dict[str, str]:
        """The task of each other run on this device that never saw its commit through."""
        rows = self.database.run(
            "select distinct run, task from commits where resolved = 0 and device = ? and run != ?",
            [journal.device, journal.run],
        )
        return dict(sorted(rows))

    def resolve(self, run: str) -> None:
        self.database.run("update commits set resolved = 1 where run = ?", [run])

    def handled(self, task: str, items: Sequence[str]) -> Collection[str]:
        """Those of the items that rounds of this task have dealt with."""
        if not items:
            return set()
        marks = ", ".join("?" * len(items))
        rows = self.database.run(
            f"select item from handled where task = ? and item in ({marks})", [task, *items]
        )
        return {item for (item,) in rows}

    def last_round(self, loop: str) -> Round | None:
        rows = self.database.run(
            "select body from runs where key like ? escape '!' order by started desc",
            [_escaped(loop) + "#%"],
        )
        rounds = (Order.model_validate_json(body).round for (body,) in rows)
        return next((each for each in rounds if each and each.loop == loop), None)

    def mark_handled(self, task: str, items: Collection[str]) -> None:
        with self.database.transaction(durable=True):
            for item in items:
                self.database.run(
                    "insert into handled values (?, ?, ?) on conflict do nothing",
                    [task, item, time.time()],
                )
            self.database.run(
                "delete from handled where task = ? and at <"
                " (select at from handled where task = ? order by at desc limit 1 offset ?)",
                [task, task, MOST_HANDLED],
            )

    def check_room(self) -> None:
        local = not self._settings.store
        if local and shutil.disk_usage(self._settings.home).free < LEAST_FREE_BYTES:
            raise StoreError(
                f"The disk that holds {self._settings.home} is full.",
                fix="Free some space, for one with `dejatap runs prune`.",
            )

    def drop_checkpoints(self, run: str) -> None:
        self.checkpointer.delete_thread(run)

    def expire(self) -> None:
        """Stop the runs that nobody has resumed for a week."""
        rows = self.database.run(
            "select id from runs where final = 0 and updated < ?", [time.time() - OPEN_DAYS * DAY]
        )
        for (run,) in rows:
            with self.lock(run) as got:
                if got and not (journal := self.open(run)).is_over:
                    reason = f"Nobody resumed it within {OPEN_DAYS} days."
                    journal.append(Ended(status="stopped", reason=reason))
                    self.drop_checkpoints(run)

    def prune(self, keep: int, days: float, spare: Collection[str] = ()) -> int:
        """Drop the steps and screens of ended runs beyond the newest `keep` or older than `days`.

        A run with a key or a commit keeps its result and the record of its commits.
        """
        self.expire()
        old = pruning.old_runs(self.database, keep, time.time() - days * DAY)
        runs = [run for run in old if run not in spare]
        for run in runs:
            # A process that died as its run ended has left them behind.
            self.drop_checkpoints(run)
            pruning.prune(self.database, run)
        return len(runs)

    def close(self) -> None:
        self.database.close()


def _open(settings: Settings) -> Database:
    if not settings.store:
        return Sqlite(settings.home)
    server = postgres.reach(settings)
    from dejatap.runs.postgres.database import Postgres

    return Postgres(server)


def _containing(text: str) -> str:
    return f"%{_escaped(text)}%"


def _escaped(text: str) -> str:
    return re.sub("[!%_]", r"!\g<0>", text)
