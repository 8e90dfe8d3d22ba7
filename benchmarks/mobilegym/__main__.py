"""dejatap on MobileGym. Start a command in several processes, and they share its episodes."""

import argparse
import re
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

from benchmarks.mobilegym.episodes import Conditions, episode, records, table
from benchmarks.mobilegym.phone import Gym
from benchmarks.mobilegym.tasks import SETS, Tasks
from dejatap.actions.call import CommitKind
from dejatap.errors import DejatapError, InputError
from dejatap.settings import Settings


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser("python -m benchmarks.mobilegym", description=__doc__)
    commands = whole.add_subparsers(dest="command", required=True)
    listing = commands.add_parser("list", help="print the sets and their tasks")
    explore = commands.add_parser("explore", help="run tasks with a model, and learn")
    repeat = commands.add_parser("repeat", help="run explored tasks on other seeds")
    counts = commands.add_parser("table", help="count the recorded episodes")
    counts.add_argument("--by-task", action="store_true")
    for command in (listing, explore, repeat):
        command.add_argument("--bench-env", type=Path, required=True, help="MobileGym's folder")
    for command in (explore, repeat, counts):
        command.add_argument("--homes", type=Path, required=True, help="holds a folder per task")
    for command, label, seeds in ((explore, "explore", [0]), (repeat, "repeat", [1, 2, 3])):
        add = command.add_argument
        add("tasks", nargs="+", help=f"ids of tasks, or sets: {', '.join(SETS)}")
        add("--url", required=True, help="where MobileGym runs")
        add("--seeds", type=int, nargs="+", default=seeds)
        add("--label", default=label, help="a label runs each episode once; give a new one to redo")
        add("--model", required=command is explore)
        add("--base-url")
        add("--allow", nargs="+", choices=get_args(CommitKind), default=[])
        add("--max-spend", type=float)
        add(
            "--approvals",
            choices=("grant", "refuse", "ignore"),
            default="ignore",
            help="the answer to every approval; with ignore the run stays paused",
        )
        add("--no-tree", action="store_true", help="give screenshots and the app in front only")
    explore.set_defaults(keep=True)
    repeat.add_argument("--keep", action="store_true", help="run on the home itself, not a copy")
    return whole


def run(given: argparse.Namespace, tasks: Tasks) -> int:
    """How many episodes could not be run. They get no record, so the next command tries them."""
    if not re.fullmatch(r"[\w.-]+", given.label):
        raise InputError(f"{given.label!r} is no label.", fix="Use letters, digits and dashes.")
    settings = Settings.load()
    if settings.store:
        raise InputError("With one store, tasks would share skills.", fix="Unset DEJATAP_STORE.")
    if settings.model and not given.model:
        raise InputError("This would use a model.", fix="Unset DEJATAP_MODEL, or give --model.")
    chosen, left = tasks.chosen(given.tasks), 0
    under = Conditions(
        label=given.label,
        keep=given.keep,
        model=given.model,
        base_url=given.base_url,
        allow=tuple(given.allow),
        max_spend=given.max_spend,
        approvals=given.approvals,
        tree=not given.no_tree,
    )
    with closing(Gym(given.url)) as gym:
        for task, seed in ((task, seed) for task in chosen for seed in given.seeds):
            try:
                record = episode(gym, tasks.make(task, seed), seed, given.homes.resolve(), under)
            except DejatapError as error:
                print(f"{task} {seed} not run: {error}", file=sys.stderr)
                left += 1
                continue
            if record:
                calls = record["result"]["model_calls"]
                print(f"{task} {seed} {record['outcome']}, {calls} calls", flush=True)
    return left


def main() -> int:
    given = parser().parse_args()
    if given.command == "table":
        if not (found := records(given.homes)):
            raise InputError(f"{given.homes} holds no episodes.", fix="Run `explore` first.")
        print(table(found, given.by_task))
        return 0
    tasks = Tasks(given.bench_env)
    if given.command != "list":
        return 1 if run(given, tasks) else 0
    for name, members in tasks.sets.items():
        print(f"{name} ({len(members)})", *members, sep="\n  ")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except DejatapError as error:
        sys.exit(str(error))
