"""An order that is killed, or cut off from its phone, at a random point and then resumed.

    python -m benchmarks.crashes [--kills 300] [--drops 300]

The order's skill is learned once from a scripted model and replayed with none.

A kill is a SIGKILL to a forked process: at a random one of its statements to the journal, the
checkpoints or the memory, and every other time up to `LATEST_KILL` later. This process resumes it.
A drop cuts the adb connection before an input arrives, after it arrived and before its reply, or
at a random event of the run. Every tenth phone stays away until the run has given up on it.

Where a run pauses, a stand-in for its owner looks at the phone and approves only if the commit in
question never arrived. A run is lost if the phone got an input and the run is not listed, or if it
does not end "done" with one order, paid once.
"""

import argparse
import multiprocessing
import os
import random
import signal
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.bench import bench
from benchmarks.chores import ALLOW, MARKET, ORDER, opened
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.runs.events import Committing, Event
from dejatap.runs.journal import Journal
from dejatap.runs.result import Result
from dejatap.sim import VirtualPhone

LATEST_KILL = 0.1
MOST_RESUMES = 5
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE", "COMMIT")


@dataclass(frozen=True)
class Trial:
    seed: int
    struck: bool
    """False where the run was over before its point came."""
    approvals: int
    doubled: bool
    lost: bool


def _order(runner: Runner, seed: int, listener: Any = None, task: str = "") -> Result:
    order = order_of(task or ORDER.task(), allow=ALLOW, key=f"trial {seed}")
    return runner.run(order, Control(listeners=[listener] if listener else []))


def with_each_write(
    phone: str, home: Path, seed: int, do: Callable[[], object], task: str = ""
) -> None:
    """Run the order, calling `do` just before each statement that writes."""
    connect = sqlite3.connect

    def traced(*args: Any, **kwargs: Any) -> sqlite3.Connection:
        connection: sqlite3.Connection = connect(*args, **kwargs)
        connection.set_trace_callback(lambda sql: sql.lstrip().upper().startswith(_WRITES) and do())
        return connection

    with mock.patch("sqlite3.connect", traced), opened(phone, home) as runner:
        _order(runner, seed, task=task)


def die_at(phone: str, home: Path, seed: int, write: int, delay: float, task: str = "") -> None:
    writes = count()

    def die() -> None:
        os.kill(os.getpid(), signal.SIGKILL)

    def on_write() -> None:
        if next(writes) == write:
            threading.Timer(delay, die).start() if delay else die()

    with_each_write(phone, home, seed, on_write, task)


def prepare(phone: VirtualPhone, home: Path) -> tuple[int, int, int]:
    """Learn the order, and count the writes, inputs and events of a replay."""
    ORDER.teach(phone, home)
    writes = count()
    with_each_write(phone.address, home, -1, lambda: next(writes))
    with opened(phone, home) as runner:
        events = runner.archive.open(runner.archive.list(1)[0].result.run).events
    return next(writes), len(phone.inputs()), len(events)


def kill(phone: VirtualPhone, home: Path, seed: int, write: int) -> Trial:
    phone.reset()
    delay = seed % 2 * random.Random(seed).uniform(0, LATEST_KILL)
    arguments = phone.address, home, seed, write, delay
    child = multiprocessing.get_context("fork").Process(target=die_at, args=arguments)
    child.start()
    child.join()
    with opened(phone, home) as runner:
        journal = runner.archive.keyed(order_of(ORDER.task(), key=f"trial {seed}"))
        listed = journal and journal.run in [each.result.run for each in runner.archive.list(3)]
        unlisted = not listed and bool(phone.inputs())
        result = runner.resume(journal.run, Control()) if journal else _order(runner, seed)
        return _see_out(phone, runner, seed, result, child.exitcode == -signal.SIGKILL, unlisted)


def drop(phone: VirtualPhone, runner: Runner, seed: int, inputs: int, events: int) -> Trial:
    dice, seen = random.Random(seed), count()
    seconds = None if seed % 10 == 9 else dice.uniform(0.1, 1)
    how, at = dice.choice(("drop_before", "drop_after", "drop")), dice.randrange(events - 2)
    struck = []

    def cut(journal: Journal, event: Event) -> None:
        if how == "drop" and next(seen) == at:
            struck.append(phone.control("drop", seconds=seconds))

    phone.reset()
    if how != "drop":
        phone.arm(how, after=dice.randrange(inputs), seconds=seconds)
    result = _order(runner, seed, cut)
    phone.control("come_back")
    return _see_out(phone, runner, seed, result, bool(struck or phone.state()["system"]["faults"]))


def _see_out(
    phone: VirtualPhone,
    runner: Runner,
    seed: int,
    result: Result,
    struck: bool,
    unlisted: bool = False,
) -> Trial:
    approvals = 0
    for _ in range(MOST_RESUMES):
        journal = runner.archive.open(result.run)
        if journal.is_over:
            break
        approve = journal.open_question() is not None and never_arrived(phone, journal)
        approvals += approve
        result = runner.resume(result.run, Control(), approve or None)
    runner.archive.resolve(result.run)
    orders = ORDER.effects(phone.state())
    doubled = len(orders) > 1 or any(payments > 1 for _, payments in orders)
    right = result.status == "done" and orders == ORDER.wanted(ORDER.values[0])
    return Trial(seed, struck, approvals, doubled, unlisted or not right)


def never_arrived(phone: VirtualPhone, journal: Journal) -> bool:
    sent, orders = journal.last(Committing), phone.state()["apps"][MARKET]["orders"]
    paying = sent is not None and sent.commit.stage not in ("buy", "order")
    return not any(order["paid"] or not paying for order in orders)


def _report(name: str, trials: list[Trial]) -> None:
    struck = [each for each in trials if each.struck]
    approvals = Counter(each.approvals for each in struck)
    print(
        f"{name}: {len(struck)}; double orders: {sum(each.doubled for each in trials)};"
        f" lost runs: {sum(each.lost for each in trials)}; runs by approvals needed:"
        f" {dict(sorted(approvals.items()))}; over before their point: {len(trials) - len(struck)}",
        flush=True,
    )


def _until_struck(name: str, times: int, first: int, attempt: Callable[[int], Trial]) -> None:
    trials: list[Trial] = []
    while (struck := sum(each.struck for each in trials)) < times:
        trials.append(trial := attempt(first + len(trials)))
        if trial.doubled or trial.lost:
            print(trial, flush=True)
        if trial.struck and (struck + 1) % 50 == 0 and struck + 1 < times:
            _report(f"{name} so far", trials)
    _report(name, trials)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=300)
    parser.add_argument("--drops", type=int, default=300)
    options = parser.parse_args()
    with bench() as (phone, home):
        writes, inputs, events = prepare(phone, home)
        print(f"An order is {writes} writes, {inputs} inputs and {events} events.")
        _until_struck(
            "kills",
            options.kills,
            0,
            lambda seed: kill(phone, home, seed, random.Random(f"write {seed}").randrange(writes)),
        )
        with opened(phone, home) as runner:
            _until_struck(
                "drops", options.drops, 10**6, lambda n: drop(phone, runner, n, inputs, events)
            )


if __name__ == "__main__":
    main()
