"""Schedules under a fast clock, kills and a change of daylight saving:
`python -m benchmarks.schedules [DAYS] [KILLS]`. It needs `fork`.

The scheduler, its file and the journal are real. A stand-in for the phone takes the key as the
runner does, and ends the run. Each kill is a SIGKILL at a random moment, after which the clock
may have slept for hours or been set back.
"""

import multiprocessing
import random
import sys
import tempfile
import threading
import time
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from dejatap.jobs.overview import overview
from dejatap.jobs.scheduler import Scheduler
from dejatap.jobs.schedules import Schedules
from dejatap.runs.archive import Archive
from dejatap.runs.events import Ended, Started
from dejatap.runs.order import Order
from dejatap.settings import Settings

ZONE = ZoneInfo("America/New_York")
# The hour from 1:00 came twice on that day.
CHANGE = datetime(2026, 11, 1, tzinfo=ZONE)
TICK = 1800


def work(settings: Settings, clock, end: float) -> None:
    archive = Archive(settings)

    def carry_out(_, order: Order) -> None:
        journal = archive.begin(order, "sim")
        journal.append(Started(device="sim", reasoner="rules"), Ended(status="done"))

    stop = threading.Event()
    scheduler = Scheduler(Schedules(settings), archive, carry_out, stop, clock=lambda: clock.value)
    while True:
        for schedule in scheduler.due():
            scheduler.fire(schedule)
        if clock.value >= end:
            return
        clock.value = min(clock.value + TICK, end)


def trial(home: Path, days: int, kills: int) -> dict[str, int]:
    settings, chance = Settings(home=home), random.Random(1)
    start = (CHANGE - timedelta(days=days // 2)).timestamp()
    end = (CHANGE + timedelta(days=days - days // 2)).timestamp()
    expected = {"30 * * * *": round((end - start) / 3600), "30 1 * * *": days}
    for cron in expected:
        Schedules(settings).add(Order(task=cron), cron, start, ZONE.key)
    forking = multiprocessing.get_context("fork")
    clock, killed = forking.RawValue("d", start), 0
    for moment in sorted(chance.uniform(start, end - 10 * TICK) for _ in range(kills)):
        process = forking.Process(target=work, args=[settings, clock, end * 2])
        process.start()
        while clock.value < moment and process.is_alive():
            time.sleep(0.001)
        time.sleep(chance.uniform(0, 0.02))
        killed += process.is_alive()
        process.kill()
        process.join()
        clock.value = min(clock.value + chance.choice([0, 0, 0, 3, -3]) * 3600, end - TICK)
        clock.value = max(clock.value, start)
    work(settings, clock, end)
    with closing(Archive(settings)) as archive:
        runs = [archive.open(each.result.run) for each in archive.list(10**6)]
        runs = [run for run in runs if run.order.key.split("@")[1] < _key_of(end)]
        missed = {each.task: each.missed for each in overview(Schedules(settings), archive, end)}
    ran = {cron: sum(run.order.task == cron for run in runs) for cron in expected}
    surplus = [ran[cron] + missed[cron] - count for cron, count in expected.items()]
    return {
        "due": sum(expected.values()),
        "kills": killed,
        "ran": len(runs),
        "shown as missed": sum(missed.values()),
        "twice": sum(len(run.all(Ended)) > 1 for run in runs) + sum(max(n, 0) for n in surplus),
        "lost": sum(max(-n, 0) for n in surplus),
    }


def _key_of(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%MZ", time.gmtime(moment))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        found = trial(Path(folder), *([int(each) for each in sys.argv[1:]] or [40, 100]))
    print(", ".join(f"{count} {name}" for name, count in found.items()))
    sys.exit(bool(found["twice"] or found["lost"]))
