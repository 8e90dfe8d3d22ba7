"""Tasks a minute on several phones against one, as `dejatap run --each` spreads them.

    python -m benchmarks.many_phones [--phones 8] [--rows 15]

The phones are virtual, with the standard latency, behind the real adb. The built-in rules learn
the task once, and each batch has `--rows` rows for each phone. A task counts if it was replayed and
its own phone holds its search exactly once. The time includes connecting to the phones. The CPU
time of the phones and of adb is read from /proc, so it needs Linux.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.chores import SHOP
from dejatap.agent.ordering import order_of
from dejatap.agent.runner import Runner
from dejatap.jobs.batch import Batch
from dejatap.jobs.rows import Rows
from dejatap.jobs.sheets import write_sheet
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment, adb_server
from tests.support.rig import Rig

TASK = "打开好物，搜索{item}"
GOODS = ("帐篷", "雨伞", "双肩包", "水杯")


@dataclass(frozen=True)
class Measured:
    tasks: int
    right: int
    steps: int
    seconds: float
    cpu: dict[str, float]

    @property
    def rate(self) -> float:
        return self.right / self.seconds * 60


def cpu_seconds() -> dict[str, float]:
    spent = {"dejatap": time.process_time(), "phones": 0.0, "adb": 0.0}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = stat.read_text(encoding="utf-8").rpartition(")")
        except OSError:
            continue
        _, parent, *fields = rest.split()
        if int(parent) == os.getpid():
            ticks = int(fields[9]) + int(fields[10])
            spent["adb" if name.endswith("(adb") else "phones"] += ticks / os.sysconf("SC_CLK_TCK")
    return spent


def measure(runner: Runner, rigs: Sequence[Rig], count: int, name: str) -> Measured:
    for rig in rigs:
        rig.reset()
    items = [f"{GOODS[number % len(GOODS)]} {number}号" for number in range(count)]
    path = runner.settings.home / f"{name}.csv"
    write_sheet(path, [["item"], *([item] for item in items)])
    before, began = cpu_seconds(), time.monotonic()
    rows = Rows(order_of(TASK), path)
    batch = Batch(runner, [rig.phone.address for rig in rigs], rows.jobs)
    batch.start()
    while not batch.wait(2):
        rows.write_results()
    seconds = time.monotonic() - began
    cpu = {whose: spent - before[whose] for whose, spent in cpu_seconds().items()}
    searched = {rig.phone.address: rig.phone.state()["apps"][SHOP]["searches"] for rig in rigs}
    right = sum(
        job.outcome.status == "done"
        and not job.outcome.steps.explored
        and searched[job.phone].count(item) == 1
        for job, item in zip(rows.jobs, items, strict=True)
    )
    steps = sum(job.outcome.steps.replayed + job.outcome.steps.explored for job in rows.jobs)
    return Measured(count, right, steps, seconds, cpu)


def line(phones: int, found: Measured) -> str:
    step = " | ".join(f"{spent / found.steps * 1000:.0f} ms" for spent in found.cpu.values())
    cores = f"{found.cpu['dejatap'] / found.seconds:.2f}"
    return f"| {phones} | {found.right} of {found.tasks} | {found.rate:.1f} | {step} | {cores} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phones", type=int, default=8)
    parser.add_argument("--rows", type=int, default=15, help="for each phone")
    given = parser.parse_args()
    with ExitStack() as opened:
        port = opened.enter_context(adb_server())
        os.environ.update(adb_environment(port))
        phones = [VirtualPhone(latency="standard") for _ in range(given.phones)]
        rigs = [Rig(port, opened.enter_context(phone)) for phone in phones]
        home = Path(opened.enter_context(tempfile.TemporaryDirectory()))
        runner = opened.enter_context(closing(Runner(Settings(home=home, model=None))))
        # One row explores. The other loads what a replay needs, which would slow the single phone.
        measure(runner, rigs[:1], 2, "learning")
        print("CPU time is for each step. Cores: how much of one core dejatap used.")
        print("| Phones | Right | Tasks a minute | dejatap's CPU | The phones' | adb's | Cores |")
        print("| --- " * 7 + "|")
        rates = []
        for count in 1, given.phones:
            found = measure(runner, rigs[:count], count * given.rows, f"timed-{len(rates)}")
            rates.append(found.rate)
            print(line(count, found), flush=True)
    print(f"{given.phones} phones against 1: {rates[1] / rates[0]:.2f} times")


if __name__ == "__main__":
    main()
