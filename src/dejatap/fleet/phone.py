"""A phone in the fleet: whom it is kept for, and the activities that Temporal sends to it."""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import turn_on
from dejatap.errors import DejatapError
from dejatap.fleet import attempts
from dejatap.fleet.bounds import Bounds
from dejatap.fleet.payloads import Job, Report
from dejatap.fleet.workflow import LONGEST_RETRY_SECONDS

# From a claim to its work is one trip through Temporal, unless the claim's result was lost.
CLAIM_SECONDS = 15
# A run that is paused or interrupted needs the screen as it left it, but must not block for days.
KEEP_SECONDS = 600
UNFIT_SECONDS = 5
BEAT_SECONDS = 1
MOST_SURPRISES = 3

Value = TypeVar("Value")


def try_again(reason: str) -> ApplicationError:
    return ApplicationError(reason, category=ApplicationErrorCategory.BENIGN)


@dataclass
class Phone:
    """Its state is touched on the event loop alone, and its device by one thread alone."""

    serial: str
    name: str
    runner: Runner
    bounds: Bounds
    changed: Callable[[], None]
    """Called when it may have become free."""
    reported: Callable[["Phone", Job, Report], None]
    attached: bool = True
    _holder: str | None = None
    _until: float = 0
    _stops: list[threading.Event] = field(default_factory=list)
    """One for each attempt under way. Temporal may retry one that is in fact still going on."""
    _next_in_line: dict[str, float] = field(default_factory=dict)
    """Runs that came back to find it busy, and until when they go before any new task."""
    _surprises: int = 0
    _thread: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))

    @property
    def is_working(self) -> bool:
        return bool(self._stops)

    @property
    def is_kept(self) -> bool:
        return self.is_working or time.monotonic() < self._until

    @property
    def is_free(self) -> bool:
        awaited = any(time.monotonic() < until for until in self._next_in_line.values())
        return self.attached and not (self.is_kept or awaited)

    def is_kept_for(self, task: str) -> bool:
        return self.is_kept and self._holder == task

    def keep(self, task: str | None, seconds: float) -> None:
        self._holder, self._until = task, time.monotonic() + seconds
        self.changed()

    async def take(self, task: str) -> None:
        """Keep it for the task, if it can be opened and no other process is using it."""

        def try_out() -> None:
            with turn_on(self.runner.device(), "the fleet"):
                pass

        self.keep(task, CLAIM_SECONDS)
        try:
            await asyncio.wrap_future(self._thread.submit(try_out))
        except DejatapError as error:
            self.keep(None, UNFIT_SECONDS)
            raise try_again(str(error)) from None

    @activity.defn
    async def work(self, job: Job) -> Report:
        self._next_in_line.pop(job.id, None)
        if self.is_kept and self._holder != job.id:
            if job.begun:
                self._next_in_line[job.id] = time.monotonic() + 2 * LONGEST_RETRY_SECONDS
            return Report(state="unfit", reason=f"{self.name} is busy with another task.")
        stop = threading.Event()
        self._stops.append(stop)
        self.keep(job.id, math.inf)
        try:
            attempt = self._thread.submit(self._attempt, job, Control(stop))
            report = await _beating(asyncio.wrap_future(attempt), stop.set)
        finally:
            self._stops.remove(stop)
        if report.state == "unfit" and not job.begun:
            self.keep(None, UNFIT_SECONDS)
        else:
            self.keep(job.id, 0 if report.state == "over" else KEEP_SECONDS)
        return report

    def _attempt(self, job: Job, control: Control) -> Report:
        """Nothing is raised, since Temporal would store the error with whatever it quotes."""
        try:
            report = attempts.work(self.runner, self.bounds, job, control)
            self._surprises = 0
        except Exception as error:
            self._surprises += 1
            state = "later" if self._surprises % MOST_SURPRISES else "refused"
            report = Report(state=state, reason=f"{type(error).__name__}: {error}")
        report = self.bounds.redacted(report)
        self.reported(self, job, report)
        return report

    @activity.defn
    async def end(self, job: Job) -> Report:
        self._next_in_line.pop(job.id, None)
        while self.is_working and self._holder == job.id:
            self.stop()
            activity.heartbeat()
            await asyncio.sleep(BEAT_SECONDS / 10)
        if self._holder == job.id:
            self.keep(None, 0)
        try:
            ending = asyncio.to_thread(attempts.end, self.runner, job)
            return self.bounds.redacted(await _beating(asyncio.ensure_future(ending)))
        except DejatapError as error:
            raise try_again(str(error)) from None

    def stop(self) -> None:
        """Have its run stop before the next action."""
        for stop in self._stops:
            stop.set()

    async def close(self) -> None:
        self.stop()
        with suppress(DejatapError):
            await asyncio.wrap_future(self._thread.submit(self.runner.close))
        self._thread.shutdown()


async def _beating(
    pending: asyncio.Future[Value], on_cancel: Callable[[], None] = lambda: None
) -> Value:
    """A thread cannot be cancelled, so it is asked to stop and waited for."""
    while not pending.done():
        try:
            await asyncio.wait([pending], timeout=BEAT_SECONDS)
            activity.heartbeat()
        except asyncio.CancelledError:
            on_cancel()
    return pending.result()
