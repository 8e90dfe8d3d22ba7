"""One phone of the console: the run that holds it, its picture, and a person's turn on it."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.agent import teaching
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import turn_on
from dejatap.devices import Driver
from dejatap.errors import DejatapError, InputError
from dejatap.runs.events import Ended, Event, Pictured, Started
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.screen import pixels
from dejatap.settings import Settings
from dejatap.web import takeover
from dejatap.web.problems import Conflict
from dejatap.web.shapes import Input

# A secret may stay on the screen after its run. Those of this many runs back are blanked.
RUNS_WITH_SECRETS = 20
# Seconds. A run lets go within a step.
LETTING_GO = 5


@dataclass
class Job:
    """A run, or the rounds of a loop, in a thread."""

    run: str = ""
    ended: bool = False
    for_good: bool = False
    begun: threading.Event = field(default_factory=threading.Event)
    stop: threading.Event = field(default_factory=threading.Event)
    over: threading.Event = field(default_factory=threading.Event)

    def hear(self, journal: Journal, event: Event) -> None:
        if isinstance(event, Started | Ended):
            self.run, self.ended = journal.run, isinstance(event, Ended)
            self.begun.set()


class Phone:
    def __init__(self, runner: Runner, name: str) -> None:
        self.runner = runner
        self.name = name
        self.showing: takeover.Showing | None = None
        self.lock = threading.RLock()
        self._thread = ThreadPoolExecutor(1, "run")
        self._job: Job | None = None
        self._device: Driver | None = None
        self._secrets = Secrets()

    @property
    def job(self) -> Job | None:
        job = self._job
        return job if job and not job.over.is_set() else None

    def device(self) -> Driver:
        if self._device is None:
            # A virtual phone must come back as it was left, for a run that waits on it.
            archive = self.runner.archive
            latest = archive.latest_on(self.name, 1)
            waits = any(not archive.open(run).is_over for run, _ in latest)
            self._device = self.runner.device(self.name if waits else None)
            self.name = self._device.name
        return self._device

    def start(self, work: Callable[[Control], Result], settings: Settings) -> str:
        """The run's id, as soon as it has begun. What keeps it from beginning is raised."""
        with self.lock:
            self.check_idle()
            self.device()
            self._use(settings)
            job = self._job = Job()
            outcome: Future[str] = self._thread.submit(self._see_through, job, work)
            job.begun.wait()
            return job.run or outcome.result()

    def _use(self, settings: Settings) -> None:
        self.runner.use(settings.model_copy(update={"device": self.runner.settings.device}))

    def _see_through(self, job: Job, work: Callable[[Control], Result]) -> str:
        try:
            run = work(Control(job.stop, [job.hear])).run
            if job.for_good and not self.runner.archive.open(run).is_over:
                self.runner.resume(run, Control(), approve=False)
            return run
        finally:
            job.over.set()
            job.begun.set()

    def halt(self, run: str, for_good: bool) -> bool:
        """Stop that run before its next action. False where it is not going on here."""
        job = self.job
        if job is None or job.run != run:
            return False
        job.for_good |= for_good
        job.stop.set()
        job.over.wait(LETTING_GO)
        return True

    def _check_free(self) -> None:
        job = self.job
        if job and not job.over.wait(LETTING_GO if job.ended else 0):
            raise Conflict(f"{self.name} is busy with run {job.run}.", fix="Pause it, or wait.")

    def check_idle(self) -> None:
        self._check_free()
        if self.showing:
            raise Conflict(f"{self.name} is being taught.", fix="Save or cancel that first.")

    def labels_of(self, package: str) -> list[str]:
        """Asked only of a phone that is open already."""
        with suppress(DejatapError):
            return self._device.app_labels(package) if self._device else []
        return []

    def picture(self) -> bytes | None:
        """The display, or None where it must not or cannot be shown. Sends no input."""
        with self.lock:
            archive, device = self.runner.archive, self.device()
            latest = archive.latest_on(self.name, RUNS_WITH_SECRETS)
            if not any(order.secrets for _, order in latest):
                return device.screenshot()
            run = latest[0][0]
            if self.job or archive.is_held(run):
                # Only the run may read the screen, and so only it knows what to blank.
                journal = archive.open(run)
                pictured = journal.last(Pictured)
                return journal.kept(pictured.picture) if pictured else None
            with self._turn() as watch:
                picture = watch.screenshot(watch.screen)
                return picture and pixels.blank(picture, self._secrets.areas(watch.read()))

    @contextmanager
    def _turn(self) -> Iterator[Watch]:
        with self.lock:
            self._check_free()
            with turn_on(self.device(), "a person at the console"):
                orders = [o for _, o in self.runner.archive.latest_on(self.name, RUNS_WITH_SECRETS)]
                self._learn_secrets(orders)
                watch = Watch(self.device(), self._secrets, self.runner.settings.patience)
                watch.secrets_typed = bool(orders and orders[0].secrets)
                yield watch

    def _learn_secrets(self, orders: list[Order]) -> None:
        for name in {name for order in orders for name in order.secrets}:
            # Another process's variable may not be set in this one.
            with suppress(InputError):
                known = Secrets.from_environment([name])
                self._secrets.add(name, known.reveal(known.placeholders[0]))

    def send(self, given: Input) -> None:
        with self._turn() as watch:
            (self.showing.send if self.showing else takeover.send)(watch, given)

    def begin_teaching(self, task: str) -> None:
        if not task.strip():
            raise InputError("The task is empty.", fix="Say in words what you are about to show.")
        with self._turn() as watch:
            if self.showing:
                raise Conflict(f"{self.name} is being taught.", fix="Save or cancel that first.")
            self.showing = takeover.Showing(watch.secrets.redact(task.strip()), watch)

    def _shown(self) -> takeover.Showing:
        if self.showing is None:
            raise Conflict(f"Nothing is being taught on {self.name}.", fix="Begin first.")
        return self.showing

    def undo(self) -> None:
        with self._turn() as watch:
            self._shown().undo(watch)

    def finish_teaching(self, settings: Settings) -> str:
        with self._turn() as watch:
            self._use(settings)
            shown = self._shown()
            success = shown.success(watch)
            taught = teaching.teach(self.runner, success, self.name, Control(), shown.pictures)
            self.showing = None
            return taught.run

    def close(self) -> None:
        """A run that is going on is left so that it can be resumed."""
        with self.lock:
            if job := self.job:
                job.stop.set()
        self._thread.shutdown()
        with self.lock:
            self.runner.close()
