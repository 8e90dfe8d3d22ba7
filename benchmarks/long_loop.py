"""The browse-and-reply loop, left alone with faults, and judged by the phone.

    python -m benchmarks.long_loop                  24 hours of rounds, with the rests skipped
    python -m benchmarks.long_loop --minutes 30     in real time

The first round is explored with a scripted model. From then on that model only picks a post and
writes the reply. Every hour of rounds meets the same faults in the same order, so that the first
hour and the last can be compared. In each rest the posts age, gain likes, and up to three new ones
arrive. Memory is this process's resident size without its files' pages, which Linux may take back.
A shared machine's speed drifts, so each rest also times one fixed piece of work, as a yardstick.
"""

import argparse
import json
import os
import random
import statistics
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import bench
from benchmarks.chores import FEED, Judging, opened
from dejatap.agent.looping import DEFAULT_REST, as_loop
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.runs.events import Ended, Event
from dejatap.runs.journal import Journal
from dejatap.sim import VirtualPhone
from tests.support.scripted import open_app, tap, type_

TASK = "打开圈子，浏览一条动态并回复，一直循环"
HOUR = round(3600 / statistics.mean(DEFAULT_REST))
# Each with the control whose tap sets it off. With none, it comes with the round's first input.
FAULTS = (
    ("advert", ""),
    ("list_shift", ""),
    ("lost_tap", "发送"),
    ("model_away", ""),
    ("permission", ""),
    ("app_closes", ""),
    ("drop_after", "发送"),
    ("neighbour_tap", ""),
    ("lost_network", ""),
    ("error_page", "发送"),
    ("incoming_call", ""),
    ("leave_app", ""),
    ("slow_send", "发送"),
    ("screen_off", ""),
    ("server_dies", ""),
    ("app_closes", "发送"),
    ("freeze", ""),
    ("drop_before", ""),
    ("slow_loading", ""),
    ("error_page", ""),
)
# More requests than the client's own retries make, so that the round has to be resumed.
OUTAGE = 3


@dataclass(frozen=True)
class Sample:
    status: str
    seconds: float
    cpu: float
    yardstick: float
    memory: float
    disk: float


def yardstick() -> float:
    began = time.thread_time()
    for _ in range(10):
        sorted(json.dumps({str(n): [n, str(n)] for n in range(500)}).split())
    return time.thread_time() - began


def browsing() -> Judging:
    reply = [type_("写得真好", compose="a friendly reply to the post"), tap('"发送"')]
    return Judging(open_app("圈子"), tap("条回复"), reply, shows="删除", goal={"commit": "send"})


class World(threading.Event):
    """The loop's stop signal, which it waits on between rounds: that is when the world moves."""

    def __init__(self, phone: VirtualPhone, model: Judging, home: Path, real: bool, every: int):
        super().__init__()
        self.phone, self.model, self.home, self.real, self.every = phone, model, home, real, every
        self.samples: list[Sample] = []
        self.rests: list[float] = []
        self.faults = 0
        self._dice = random.Random(0)
        self._armed_for = 0
        self._ended: Ended | None = None
        self._seconds = self._cpu = 0.0
        self._since = time.monotonic(), time.process_time()

    def on_event(self, journal: Journal, event: Event) -> None:
        if isinstance(event, Ended):
            self._ended = event

    def wait(self, timeout: float | None = None) -> bool:
        self.measure()
        self.rests.append(timeout or 0)
        stopped = super().wait(timeout if self.real else 0)
        minutes = round(sum(self.rests) / 60) - round(sum(self.rests[:-1]) / 60)
        self.phone.control("age_feed", minutes=minutes, new_posts=self._dice.randint(0, 3))
        taken = len(self.samples)
        if taken % self.every == 0 and taken > self._armed_for:
            self._armed_for = taken
            self._arm(*FAULTS[self.faults % len(FAULTS)])
        self._since = time.monotonic(), time.process_time()
        return stopped

    def _arm(self, fault: str, on: str) -> None:
        self.faults += 1
        if fault == "model_away":
            self.model.away = OUTAGE
        else:
            self.phone.arm(fault, after=0 if on else 1, on=on)

    def measure(self) -> None:
        """A round that is resumed is one sample."""
        self._seconds += time.monotonic() - self._since[0]
        self._cpu += time.process_time() - self._since[1]
        if self._ended and self._ended.final:
            resident, shared = Path("/proc/self/statm").read_text(encoding="utf-8").split()[1:3]
            memory = (int(resident) - int(shared)) * os.sysconf("SC_PAGE_SIZE") / 1e6
            disk = sum(path.stat().st_size for path in self.home.rglob("*") if path.is_file()) / 1e6
            times = self._seconds, self._cpu, yardstick()
            self.samples.append(Sample(self._ended.status, *times, memory, disk))
            self._ended, self._seconds, self._cpu = None, 0.0, 0.0
            if len(self.samples) % HOUR == 0:
                print(_line(f"hour {len(self.samples) // HOUR}", self.samples[-HOUR:]), flush=True)


def _figures(samples: list[Sample]) -> dict[str, float]:
    return {
        "wall s, mean": statistics.mean(each.seconds for each in samples),
        "wall s, median": statistics.median(each.seconds for each in samples),
        "CPU s, mean": statistics.mean(each.cpu for each in samples),
        "CPU s, median": statistics.median(each.cpu for each in samples),
        "CPU yardsticks": sum(each.cpu for each in samples) / sum(e.yardstick for e in samples),
        "memory MB": samples[-1].memory,
        "disk MB": samples[-1].disk,
    }


def _line(name: str, samples: list[Sample]) -> str:
    done = sum(each.status == "done" for each in samples)
    figures = "; ".join(f"{what} {value:.3f}" for what, value in _figures(samples).items())
    return f"{name}: {done}/{len(samples)} done; {figures}"


def measure(
    phone: VirtualPhone, home: Path, rounds: int | None, minutes: float | None, every: int
) -> tuple[World, Counter[int]]:
    """The world afterwards, and the number of replies under each post."""
    model = browsing()
    world = World(phone, model, home, real=minutes is not None, every=every)
    order = order_of(TASK, allow=["send"])
    order = as_loop(order, times=rounds, seconds=minutes and minutes * 60)
    with opened(phone, home, model) as runner:
        result = runner.run(order, Control(stop=world, listeners=[world.on_event]))
        world.measure()
    if result.status not in ("done", "failed"):
        print(f"THE LOOP STOPPED, {result.status}: {result.reason}")
    return world, Counter(reply["post"] for reply in phone.state()["apps"][FEED]["replies"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=24 * HOUR)
    parser.add_argument("--minutes", type=float)
    parser.add_argument("--every", type=int, help="rounds between faults: 4, or 2 in real time")
    options = parser.parse_args()
    rounds = None if options.minutes else options.rounds
    began = time.monotonic()
    with bench() as (phone, home):
        every = options.every or (2 if options.minutes else HOUR // len(FAULTS))
        world, replies = measure(phone, home, rounds, options.minutes, every)
    samples = world.samples
    print(f"{len(samples)} rounds in {(time.monotonic() - began) / 60:.1f} minutes", end=", ")
    print(f"{sum(world.rests) / 3600:.2f} hours of rests, {world.faults} faults")
    print(f"rounds: {dict(Counter(each.status for each in samples))}")
    print(f"posts answered: {len(replies)}; twice: {sum(n > 1 for n in replies.values())}")
    # The first round explores and imports, which would flatter the comparison.
    span = min(HOUR, len(samples) // 2)
    first, last = samples[1:span], samples[-span:]
    print(_line("first", first), _line("last", last), sep="\n")
    before, after = _figures(first), _figures(last)
    print("; ".join(f"{what} {after[what] / before[what] - 1:+.1%}" for what in before))


if __name__ == "__main__":
    main()
