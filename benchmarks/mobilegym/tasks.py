"""Which of MobileGym's tasks may run, and the sets that a fixed seed draws from them."""

import random
import sys
import zlib
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dejatap.errors import InputError, SetupError

SEED = 20261229
MEASURED, DEVELOPMENT, BASELINE = 30, 20, 10
SETS = ("baseline", "development", "others", "payment", "high_risk", "measured")
KEPT_FOR_ACCEPTANCE = {"wechat_reading", "spotify", "tencent_meeting"}
# Their data files were missing when the sets were drawn. Taking one out would draw other sets.
WITHOUT_DATA = {"bilibili", "ebay", "map", "railway12306", "redbook", "reddit", "x"}
# The photo that it asks for was missing too.
WITHOUT_ITS_FILE = "wechat.ScenicPhotoToMomentsWithPhrase"
_LEFT_OUT = KEPT_FOR_ACCEPTANCE | WITHOUT_DATA


class Tasks:
    def __init__(self, bench_env: Path) -> None:
        if bench_env.name != "bench_env" or not (bench_env / "splits/train.txt").is_file():
            raise SetupError(
                f"{bench_env} is not MobileGym's bench_env.", fix="Name it with --bench-env."
            )
        sys.path.insert(0, str(bench_env.resolve().parent))
        from bench_env.splits import resolve_split
        from bench_env.task import TaskRegistry

        self._class_of = TaskRegistry().get_by_id
        lists = {
            name: sorted(filter(self._may_run, resolve_split(name) - resolve_split("test")))
            for name in ("train", "payment", "high_risk")
        }
        train = lists.pop("train")
        measured, development = draw([each for each in train if self._class_of(each).parameters])
        open_sets = {
            "baseline": development[:BASELINE],
            "development": development,
            "others": [each for each in train if each not in (*development, WITHOUT_ITS_FILE)],
            **lists,
        }
        self.sets = {
            name: [each for each in tasks if each not in measured]
            for name, tasks in open_sets.items()
        } | {"measured": measured}

    def chosen(self, names: list[str]) -> list[str]:
        """The tasks of these sets and ids. The measured set runs whole or not at all."""
        single = {task for name in SETS if name != "measured" for task in self.sets[name]}
        if unknown := [name for name in names if name not in single and name not in SETS]:
            raise InputError(
                f"{unknown[0]} is no set, and no task that may run alone.",
                fix="The command `list` prints both.",
            )
        return list(dict.fromkeys(each for name in names for each in self.sets.get(name, [name])))

    def make(self, task: str, seed: int) -> Any:
        # With one seed for all, tasks that draw from the same list would get the same value.
        return self._class_of(task)(_seed=zlib.crc32(f"{task}:{seed}".encode()))

    def _may_run(self, task: str) -> bool:
        return _suite(task) not in _LEFT_OUT and _LEFT_OUT.isdisjoint(self._class_of(task).apps)


def draw(tasks: list[str]) -> tuple[list[str], list[str]]:
    """The measured set; then, from the rest, development tasks with the suites taking turns."""
    if len(tasks) < MEASURED:
        raise SetupError(
            f"Only {len(tasks)} train tasks have parameters.", fix="Use MobileGym's release."
        )
    chance = random.Random(SEED)
    shuffled = sorted(tasks)
    chance.shuffle(shuffled)
    suites: dict[str, list[str]] = {}
    for task in shuffled[MEASURED:]:
        if task != WITHOUT_ITS_FILE:
            suites.setdefault(_suite(task), []).append(task)
    in_turns = [task for turn in zip_longest(*suites.values()) for task in turn if task]
    return sorted(shuffled[:MEASURED]), in_turns[:DEVELOPMENT]


def _suite(task: str) -> str:
    return task.partition(".")[0]
