"""Recall's time among 100 and among 10,000 skills: `python -m benchmarks.recall_scale`.

Both libraries are SQLite stores with the 40 skills of `benchmarks.recall`, filled up with their
wordings in invented apps, so that most skills share most of their words with hundreds of others.
Times are medians of processor time, with the two libraries taking turns. A fresh process is timed
from opening the store to the first answer, leaving out imports, which would hide a difference.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.recall import library
from dejatap.memory import Memory
from dejatap.memory.sqlite import open_store
from dejatap.skills.skill import Skill

TASKS = {
    "same words": ("打开蓝牙", "replay"),
    "template": ("请在好物搜索不锈钢锅", "replay"),
    "template, several slots": ("Send a text to Bob saying on my way", "replay"),
    "rewording": ("去好物找找有没有帐篷", "confirm"),
    "rewording in English": ("Look up tents in ShopMart", "confirm"),
    "unknown": ("Defragment the toaster", "explore"),
}
FRESH = """
import sys, time, pathlib, langgraph.store.sqlite
from dejatap.memory import Memory
from dejatap.memory.sqlite import open_store
start = time.process_time()
Memory(open_store(pathlib.Path(sys.argv[1]))).recall(sys.argv[2])
print(time.process_time() - start)
"""


def skills(count: int) -> Iterator[Skill]:
    known = library().skills.all()
    yield from known
    chance = random.Random(0)
    for number in range(count - len(known)):
        like = known[number % len(known)]
        if number % len(known) == 0:
            chinese = "".join(chr(chance.randrange(0x7000, 0x9000)) for _ in range(3))
            english = "".join(chance.choices("bcdfgklmnprstvz", k=6)).title()
        says = like.says[-1]
        says = f"In {english}, {says}" if says.isascii() else f"打开{chinese}，{says}"
        app = f"com.example.{english.lower()}"
        yield like.model_copy(update={"name": f"{like.name}-{number}", "app": app, "says": [says]})


def build(path: Path, count: int) -> Memory:
    memory = Memory(open_store(path))
    for skill in skills(count):
        memory.skills.save(skill, written=True)
    return memory


def warm(memory: Memory, task: str, verdict: str) -> float:
    start = time.process_time()
    found = memory.recall(task).verdict
    seconds = time.process_time() - start
    if found != verdict:
        raise SystemExit(f"{task} gave {found}, not {verdict}")
    return seconds


def fresh(path: Path, task: str) -> float:
    return float(subprocess.check_output([sys.executable, "-c", FRESH, str(path), task]))


def compared(pairs: list[list[float]]) -> dict[str, float]:
    small, large = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
    return {
        "small ms": round(small, 2),
        "large ms": round(large, 2),
        "ratio": round(large / small, 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=10_000, help="in the large library")
    sizes = (100, parser.parse_args().skills)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        paths = [Path(folder) / f"{name}.sqlite" for name in ("small", "large")]
        memories = [build(path, size) for path, size in zip(paths, sizes, strict=True)]
        for name, (task, verdict) in TASKS.items():
            pairs = [[warm(memory, task, verdict) for memory in memories] for _ in range(31)]
            print(name, json.dumps(compared(pairs)))
        for name in ("template", "rewording"):
            pairs = [[fresh(path, TASKS[name][0]) for path in paths] for _ in range(3)]
            print(f"{name}, fresh process", json.dumps(compared(pairs)))


if __name__ == "__main__":
    main()
