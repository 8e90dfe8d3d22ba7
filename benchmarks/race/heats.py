"""The order of the runs: alone where the processor counts, together where waiting does."""

import math
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchmarks.race.lanes import Lane
from benchmarks.race.samples import Sample
from benchmarks.race.seat import Seat
from benchmarks.race.tasks import Task
from benchmarks.race.tokens import Counter

# About what an agent's own machinery takes for a step. It only shares the runs out among phones.
STEP_SECONDS = 2
# Phones start this far apart, lest their steps keep falling due at the same moment.
STAGGER = 0.37


@dataclass(frozen=True)
class Race:
    lanes: Sequence[Lane]
    tasks: Sequence[Task]
    delays: Sequence[float]
    repeats: int
    slow_repeats: int
    """For the peers and for every model with a delay, whose time is mostly fixed waits."""
    hazards: bool
    count: Counter
    tell: Callable[[Sample], None]
    latency: str = "standard"

    def run(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            lessons = Path(folder)
            replayers = [lane for lane in self.lanes if lane.teacher]
            pairs = [(lane, task) for lane in replayers for task in self.tasks]
            _together([partial(self._teach, *pair, lessons) for pair in pairs])
            self._alone(lessons)
            self._with_slow_models()
            risky = [(lane, task) for lane, task in pairs if self.hazards and task.hazards]
            _together([partial(self._meet_hazards, *pair, lessons) for pair in risky])

    def _seat(self, lane: Lane) -> "closing[Seat]":
        return closing(Seat(lane, self.count, self.latency))

    def _teach(self, lane: Lane, task: Task, lessons: Path, go: Callable[[], None]) -> None:
        with self._seat(lane.teacher) as seat:
            seat.start_up()
            go()
            seat.teach(task, _lesson(lessons, lane, task))

    def _alone(self, lessons: Path) -> None:
        """One at a time and in turns, so that a machine's slow minute falls on every lane."""
        with ExitStack() as stack:
            lanes = [lane for lane in self.lanes if not lane.model or 0 in self.delays]
            lanes = [lane for lane in lanes if lane.runs_alone]
            seats = [stack.enter_context(self._seat(lane)) for lane in lanes]
            for seat in seats:
                seat.start_up(_lesson(lessons, seat.lane, self.tasks[0]))
            for turn in range(max(self.repeats, self.slow_repeats)):
                for task in self.tasks:
                    for seat in seats:
                        if turn >= (self.slow_repeats if seat.lane.peer else self.repeats):
                            continue
                        if turn or task is not self.tasks[0]:
                            seat.start_up(_lesson(lessons, seat.lane, task))
                        self.tell(seat.run(task))

    def _with_slow_models(self) -> None:
        jobs = []
        for lane in (lane for lane in self.lanes if lane.model):
            delays = [delay for delay in self.delays if delay or not lane.runs_alone]
            runs = [(task, delay) for task in self.tasks for delay in delays] * self.slow_repeats
            jobs += [partial(self._wait_on, lane, share) for share in _shares(runs)]
        _together(jobs)

    def _wait_on(
        self, lane: Lane, runs: Sequence[tuple[Task, float]], go: Callable[[], None]
    ) -> None:
        with self._seat(lane) as seat:
            for number, (task, delay) in enumerate(runs):
                seat.start_up()
                if not number:
                    go()
                self.tell(seat.run(task, delay))

    def _meet_hazards(self, lane: Lane, task: Task, lessons: Path, go: Callable[[], None]) -> None:
        with self._seat(lane) as seat:
            for number, hazard in enumerate(task.hazards):
                seat.start_up(_lesson(lessons, lane, task))
                if not number:
                    go()
                self.tell(seat.run(task, hazard=hazard))


def _lesson(lessons: Path, lane: Lane, task: Task) -> Path | None:
    return lessons / lane.name / task.name if lane.teacher else None


def _shares(runs: Sequence[tuple[Task, float]]) -> list[list[tuple[Task, float]]]:
    """The runs, in as few shares as will each take about as long as the longest run."""

    def seconds(*some: tuple[Task, float]) -> float:
        return sum((len(task.moves) + 2) * (delay + STEP_SECONDS) for task, delay in some)

    needed = math.ceil(seconds(*runs) / max(map(seconds, runs), default=1))
    shares: list[list[tuple[Task, float]]] = [[] for _ in range(needed)]
    for run in sorted(runs, key=seconds, reverse=True):
        min(shares, key=lambda share: seconds(*share)).append(run)
    return shares


def _together(jobs: Sequence[Callable[[Callable[[], None]], None]]) -> None:
    """Each job starts up, two at a time, then calls `go`, which holds it until all have."""
    if not jobs:
        return
    starting, started = threading.Semaphore(2), threading.Barrier(len(jobs))

    def carry_out(number: int) -> None:
        def go() -> None:
            starting.release()
            started.wait()
            time.sleep(number * STAGGER)

        starting.acquire()
        try:
            jobs[number](go)
        except threading.BrokenBarrierError:
            pass
        except BaseException:
            started.abort()
            starting.release()
            raise

    with ThreadPoolExecutor(len(jobs)) as pool:
        list(pool.map(carry_out, range(len(jobs))))
