"""Many tasks of one kind on a fleet that knows nothing yet, and what a step costs it.

    python -m benchmarks.fleet [--tasks 200] [--workers 2] [--phones 16]

Each task sends a message of its own, and all are submitted at once. The model is scripted, and
would guide any number of them. A task is right if it ends "done", and its message is once on the
phone that it names and on no other.

The costs are all that was spent from the first submission to the last result, divided by the
steps. They include the one exploration, the first use of each phone and a screenshot for each
step. CPU time is read from Linux's /proc.
"""

import argparse
import asyncio
import os
import re
import time
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.chores import MESSAGE
from benchmarks.fleet_lab import Lab, insisting, lab
from dejatap.fleet import queues
from dejatap.fleet.client import Fleet
from dejatap.fleet.payloads import Standing
from dejatap.fleet.tickets import ticket_of
from tests.support.endpoint import Endpoint, Request
from tests.support.scripted import Scripted

TEXT = "包裹{}到了"
SECONDS_A_TASK = 30


class Guide:
    """A script for each task that asks."""

    def __init__(self) -> None:
        self.scripts: dict[str, Scripted] = {}

    def __call__(self, request: Request) -> Any:
        text = re.findall(TEXT.format(r"\d+"), request.user)[0]
        return self.scripts.setdefault(text, MESSAGE.script(text))(request)


def _cpu(*pids: int) -> float:
    """Of these processes and their children, alive or ended."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text(encoding="utf-8").rpartition(")")[2].split()
        except OSError:
            continue
        if int(stat.parent.name) in pids or int(fields[1]) in pids:
            ticks += sum(map(int, fields[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _meters(at: Lab) -> dict[str, float]:
    def ask(query: str) -> float:
        return float(at.postgres.sql(query, at.store)[0][0])

    postmaster = (at.postgres.folder / "data" / "postmaster.pid").read_text(encoding="utf-8")
    return {
        "ms of worker CPU": 1000 * _cpu(*(each.worker.process.pid for each in at.machines)),
        "ms of Postgres CPU": 1000 * _cpu(int(postmaster.split()[0])),
        "ms of Temporal CPU": 1000 * _cpu(at.temporal.pid),
        "Postgres statements": ask("select sum(calls) from pg_stat_statements"),
        "KB of Postgres log": ask("select pg_current_wal_lsn() - '0/0'") / 1000,
        "KB of database growth": ask("select pg_database_size(current_database())") / 1000,
    }


async def _carry_out(fleet: Fleet, texts: list[str]) -> list[Standing]:
    tickets = [ticket_of(MESSAGE.task(text), allow=["send"]) for text in texts]
    names = [f"parcel-{number}" for number in range(len(texts))]
    for ticket, name in zip(tickets, names, strict=True):
        await insisting(partial(fleet.submit, ticket, name))
    handles = [fleet.client.get_workflow_handle(queues.PREFIX + name) for name in names]
    results = [asyncio.create_task(handle.result()) for handle in handles]
    await asyncio.wait(results, timeout=120 + SECONDS_A_TASK * len(texts))
    return [await insisting(partial(fleet.standing, name)) for name in names]


async def _histories(fleet: Fleet, tasks: list[Standing]) -> tuple[int, int]:
    handles = [fleet.client.get_workflow_handle(queues.PREFIX + task.id) for task in tasks]
    infos = [(await handle.describe()).raw_info for handle in handles]
    return sum(i.history_length for i in infos), sum(i.history_size_bytes for i in infos)


def _is_right_on_the_phones(at: Lab, texts: list[str], tasks: list[Standing]) -> list[bool]:
    found = defaultdict(list)
    for number, machine in enumerate(at.machines):
        for phone in machine.phones:
            for message in MESSAGE.effects(phone.state()):
                found[message].append(f"{phone.address}@machine-{number}")
    right = [
        found.pop(MESSAGE.wanted(text)[0], None) == [task.phone] and task.status == "done"
        for text, task in zip(texts, tasks, strict=True)
    ]
    print(f"messages that nobody asked for: {len(found)}")
    return [each and not found for each in right]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tasks", type=int, default=200)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--phones", type=int, default=16, help="in all")
    options = parser.parse_args()
    texts = [TEXT.format(100 + number) for number in range(options.tasks)]
    with Endpoint(Guide()) as model:
        scripted = {"DEJATAP_MODEL": "scripted", "DEJATAP_BASE_URL": model.url}
        with lab(options.workers, options.phones // options.workers, **scripted) as at:
            at.postgres.sql("create extension pg_stat_statements", at.store)
            before, began = _meters(at), time.monotonic()
            tasks = at.temporal.call(lambda fleet: _carry_out(fleet, texts))
            seconds, after = time.monotonic() - began, _meters(at)
            right = _is_right_on_the_phones(at, texts, tasks)
            events, size = at.temporal.call(lambda fleet: _histories(fleet, tasks))
            [(connections,)] = at.postgres.sql(
                "select count(*) - 1 from pg_stat_activity where backend_type = 'client backend'"
            )
            statuses = [Path(f"/proc/{each.worker.process.pid}/status") for each in at.machines]
            memory = [re.findall(r"VmHWM:\s*(\d+)", s.read_text("utf-8"))[0] for s in statuses]
    for task in [task for task, good in zip(tasks, right, strict=True) if not good][:10]:
        print(task)
    results = [task.result for task in tasks if task.result]
    explored = sum(result.steps.explored > 0 for result in results)
    replayed = sum(result.steps.replayed > 0 == result.model_calls for result in results)
    steps = sum(result.steps.explored + result.steps.replayed for result in results)
    shares = Counter(task.phone for task in tasks).values()
    print(
        f"{len(tasks)} tasks on {len(shares)} phones ({min(shares)} to {max(shares)} each) and"
        f" {options.workers} workers in {seconds:.0f} s; explored: {explored}, with"
        f" {len(model.requests)} calls to the scripted model; replayed with no call: {replayed};"
        f" right on the phones: {sum(right)}"
    )
    costs = (f"{(after[name] - before[name]) / steps:.1f} {name}" for name in before)
    print(f"a step, of {steps}: {'; '.join(costs)}")
    print(f"a task: {events / len(tasks):.1f} Temporal events, {size / len(tasks) / 1000:.1f} KB")
    peak = max(map(int, memory)) / 1000
    print(f"Postgres connections at the end: {connections}; a worker's peak memory: {peak:.0f} MB")
    raise SystemExit(not (all(right) and (explored, replayed) == (1, len(tasks) - 1)))


if __name__ == "__main__":
    main()
