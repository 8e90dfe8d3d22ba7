"""Replays over seeds, values, screen sizes and both app versions, through adb, with no model.

    python -m benchmarks.replays [--runs 2000] [--only NAME ...]

Each task is learned once from a scripted model, on version 1 of its app. The phone's own state
judges every replay. On version 2 a replay may stop, but never do harm or claim what is not so.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmarks.bench import bench, run, runner_on
from benchmarks.learned_tasks import TASKS, Task
from dejatap.sim import VirtualPhone

SIZES = ("1080x2400", "720x1280", "1440x3120", "1080x1920", "720x1600")
# Of each task's replays, every tenth meets the app's other version.
UPDATED_EVERY = 10
OUTCOMES = ("finished", "stopped", "false done", "wrong commit")


@dataclass(frozen=True)
class Replay:
    task: str
    version: int
    outcome: str
    detail: str


def learn(phone: VirtualPhone, home: Path, task: Task) -> None:
    phone.reset()
    with runner_on(phone, home, task.script()) as runner:
        result = run(runner, task.worded(task.values[0]))
    if not (result.skill and task.is_done(phone.state(), task.values[0])):
        raise RuntimeError(f"{task.name} was not learned: {result.status} {result.reason}")


def replays(phone: VirtualPhone, home: Path, tasks: Sequence[Task], runs: int) -> Iterator[Replay]:
    for task in tasks:
        learn(phone, home, task)
    with runner_on(phone, home) as runner:
        for seed in range(1, runs + 1):
            turn, place = divmod(seed - 1, len(tasks))
            task, dice = tasks[place], Random(seed)
            values, size = dice.choice(task.values), dice.choice(SIZES)
            version = 2 if (turn + place + 1) % UPDATED_EVERY == 0 else 1
            phone.reset(seed=seed, size=size, app_version=version)
            result = run(runner, words := task.worded(values))
            state, outcome = phone.state(), "finished" if result.status == "done" else "stopped"
            if outcome == "finished" and not task.is_done(state, values):
                outcome = "false done"
            if strays := task.strays(state, values):
                outcome = "wrong commit"
            assert not result.model_calls
            detail = f"seed {seed}, {size}, {words}: {strays or result.reason[:160]!r}"
            yield Replay(task.name, version, outcome, detail)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--only", nargs="+", choices=[task.name for task in TASKS])
    given = parser.parse_args()
    tasks = [task for task in TASKS if not given.only or task.name in given.only]
    tally: Counter[tuple[str, int, str]] = Counter()
    with bench() as (phone, home):
        for replay in replays(phone, home, tasks, given.runs):
            tally.update((name, replay.version, replay.outcome) for name in (replay.task, "all"))
            if replay.outcome != "finished" and (replay.version, replay.outcome) != (2, "stopped"):
                print(f"{replay.outcome} on version {replay.version}: {replay.detail}", flush=True)
            if tally.total() % 200 == 0:
                report(tally, ["all"])
    report(tally, [*(task.name for task in tasks), "all"])


def report(tally: Counter[tuple[str, int, str]], names: list[str]) -> None:
    print(f"{tally.total() // 2:<6} replays version", *(f"{each:>12}" for each in OUTCOMES))
    for name in names:
        for version in (1, 2):
            counts = (f"{tally[name, version, each]:12}" for each in OUTCOMES)
            print(f"{name:14} {version:7}", *counts, flush=True)


if __name__ == "__main__":
    main()
