"""Several phones on one machine, each in a thread of its own, with one store between them."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from dejatap.agent.intake import without_secrets
from dejatap.agent.ordering import keyed_on
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.devices import list_devices, open_device
from dejatap.errors import DejatapError, SetupError
from dejatap.jobs.first_run import explored_once
from dejatap.jobs.job import Job
from dejatap.runs.archive import Archive
from dejatap.runs.events import Event
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.settings import Settings

ALL = "all"


def phones_named(given: Iterable[str], settings: Settings) -> list[str]:
    """Each once, by the name that its runs have. With none given, the one that a run would take."""
    specs = [spec.strip() for spec in given if spec.strip()] or [settings.device or ""]
    if specs == [""]:
        with closing(open_device(None, settings)) as only:
            return [only.name]
    names = []
    for spec in specs:
        if spec == ALL:
            names += [phone.serial for phone in list_devices(settings)]
        elif spec.startswith("sim:") and Path(spec[4:]).is_dir():
            names.append(f"sim:{Path(spec[4:]).resolve()}")
        else:
            names.append(spec)
    if not names:
        raise SetupError("No phone is attached.", fix="Plug one in with USB debugging on.")
    return list(dict.fromkeys(names))


def on_each(
    order: Order, phones: Sequence[str], archive: Archive, shape: Callable[[Order], Order]
) -> list[Job]:
    """The order once for each phone, with one purse. `shape` may make a loop of it."""
    purse = f"batch-{order.key or secrets.token_hex(6)}"
    order = without_secrets(order).model_copy(update={"purse": purse})
    return [Job(shape(keyed_on(order, at, archive, among_others=True)), at) for at in phones]


@dataclass
class Lane:
    """One phone's part in a batch."""

    phone: str
    job: Job | None = None
    """The one in hand, else the last."""
    journal: Journal | None = None
    busy: bool = False
    left: bool = False
    """It takes no more jobs: it is lost or busy, or its screen belongs to an unfinished run."""
    error: DejatapError | None = None
    lost: str = ""
    """Why its run failed for now, though another phone may since have done that row."""
    done: int = 0


class Batch:
    """`start` it, then `wait` until it says that all is over."""

    def __init__(self, runner: Runner, phones: Sequence[str], jobs: Sequence[Job]) -> None:
        self.jobs = jobs
        self.lanes = [Lane(phone) for phone in phones]
        self._settings, self._archive, self._memory = runner.settings, runner.archive, runner.memory
        for job in jobs:
            job.catch_up(self._archive)
        self._due = [job for job in jobs if not job.over]
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self._crashes: list[Exception] = []

    def start(self, on_end: Callable[[Lane], None] = lambda lane: None) -> None:
        """`on_end` is called, in its phone's thread, whenever a phone has put a job down."""
        for lane in self.lanes:
            self._threads.append(
                threading.Thread(target=self._serve, args=(lane, on_end), daemon=True)
            )
            self._threads[-1].start()

    def wait(self, seconds: float) -> bool:
        # Not `join`: after a Ctrl-C within it, Python before 3.13 takes the thread for ended.
        deadline = time.monotonic() + seconds
        while any(thread.is_alive() for thread in self._threads):
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
        if self._crashes:
            raise self._crashes[0]
        return True

    def stop(self) -> None:
        """Every run stops before its next action, and can be resumed."""
        self._stop.set()
        with self._changed:
            self._changed.notify_all()

    def _serve(self, lane: Lane, on_end: Callable[[Lane], None]) -> None:
        try:
            with closing(Runner(self._settings.model_copy(update={"device": lane.phone}))) as own:
                # Shared, since each has its connections, and memory may hold an embedding model.
                own.archive, own.memory = self._archive, self._memory
                while job := self._take(lane):
                    self._work(own, lane, job)
                    on_end(lane)
                    self._put_down(lane, job)
        except Exception as error:
            self._crashes.append(error)
            self.stop()

    def _take(self, lane: Lane) -> Job | None:
        with self._changed:
            while not (lane.left or self._stop.is_set()):
                if job := self._next_for(lane):
                    self._due.remove(job)
                    lane.job, lane.journal, lane.busy = job, None, True
                    return job
                # Another phone may yet be lost, and leave its row to this one.
                in_hand = [each.job for each in self.lanes if each.busy and each.job]
                if not any(each.may_move for each in [*self._due, *in_hand]):
                    break
                self._changed.wait()
            lane.left = True
            self._changed.notify_all()
        return None

    def _next_for(self, lane: Lane) -> Job | None:
        """Its own first: the screen is as that run left it."""
        present = {each.phone for each in self.lanes if not each.left}
        own = (job for job in self._due if job.phone == lane.phone)
        free = (job for job in self._due if job.may_move and job.phone not in present)
        return next(own, None) or next(free, None)

    def _work(self, runner: Runner, lane: Lane, job: Job) -> None:
        control = Control(self._stop, [partial(_follow, lane)])
        try:
            # Before the row is tied to it, and before any other phone waits for it to explore.
            runner.device(lane.phone if job.result and job.phone == lane.phone else None)
            if not job.move_to(lane.phone, self._archive):
                return
            with explored_once(runner, job.keyed_order, control):
                result = runner.run(job.keyed_order, control)
            job.note(lane.journal or self._archive.open(result.run))
            lane.done += result.status == "done"
            lane.left = not job.over
            if lane.left and result.status == "failed":
                lane.lost = result.reason
        except DejatapError as error:
            lane.error, lane.left = error, True
            if lane.journal:
                job.note(lane.journal)
            if job.result or not job.line:
                job.trouble = str(error) if job.phone == lane.phone else job.trouble
            else:
                job.phone = ""

    def _put_down(self, lane: Lane, job: Job) -> None:
        with self._changed:
            lane.busy = False
            if job.may_move and not job.over:
                self._due.insert(0, job)
            self._changed.notify_all()


def _follow(lane: Lane, journal: Journal, event: Event) -> None:
    lane.journal = journal
