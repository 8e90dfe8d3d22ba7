"""Carrying out schedules. It only ever compares the clock with what is written down, so a restart,
a sleep and a clock that is set are all the same to it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from filelock import FileLock, Timeout

from dejatap.agent import notifying
from dejatap.agent.turns import Busy
from dejatap.errors import DejatapError
from dejatap.jobs.schedules import Firing, Schedule, Schedules, Standing
from dejatap.runs.archive import Archive
from dejatap.runs.order import Order

PERIOD = 5
# Seconds. Later than this, "order breakfast" is no longer what was asked for.
LATEST = 3600
NOT_RUNNING = "No scheduler was running at that time."


class Scheduler:
    """`carry_out` returns once the order's run has ended or paused."""

    def __init__(
        self,
        schedules: Schedules,
        archive: Archive,
        carry_out: Callable[[Schedule, Order], object],
        stop: threading.Event,
        tell: Callable[[str], None] = lambda text: None,
        clock: Callable[[], float] = lambda: time.time(),
    ) -> None:
        self._schedules = schedules
        self._archive = archive
        self._carry_out = carry_out
        self._stop = stop
        self._tell = tell
        self._clock = clock

    def run(self) -> None:
        """Until it is stopped. Each schedule has a thread, so that one phone holds up no other."""
        threads: dict[str, threading.Thread] = {}
        try:
            while not self._stop.is_set():
                threads = {id_: thread for id_, thread in threads.items() if thread.is_alive()}
                for schedule in self.due():
                    if schedule.id not in threads:
                        threads[schedule.id] = threading.Thread(target=self.fire, args=[schedule])
                        threads[schedule.id].start()
                self._stop.wait(PERIOD)
        finally:
            self._stop.set()
            for thread in threads.values():
                thread.join()

    def due(self) -> list[Schedule]:
        try:
            standings = self._schedules.all(self._clock(), looking=True)
        except DejatapError as error:
            self._tell(str(error))
            return []
        return [each.schedule for each in standings if _open(each)]

    def fire(self, schedule: Schedule) -> None:
        """Several schedulers may run, and one at a time sees to a schedule."""
        lock = FileLock(self._schedules.settings.home / "locks" / f"schedule-{schedule.id}.lock")
        try:
            with suppress(Timeout), lock.acquire(timeout=0):
                now = self._clock()
                for standing in self._schedules.all(now, looking=True):
                    if standing.schedule.id == schedule.id:
                        self._settle(standing, now)
        except DejatapError as error:
            self._tell(str(error))

    def _settle(self, standing: Standing, now: float) -> None:
        schedule, missed = standing.schedule, []
        fresh = None
        for firing in _open(standing):
            if firing.due > now:
                continue
            if is_in_time(schedule, firing, now):
                fresh = firing
            # A process that died in its run has left that run to be looked at or resumed.
            elif journal := self._archive.keyed(schedule.order_at(firing.due)):
                self._schedules.note(schedule, replace(firing, state="ran", run=journal.run))
            else:
                missed.append(replace(firing, state="missed", reason=firing.reason or NOT_RUNNING))
                self._schedules.note(schedule, missed[-1])
        if missed:
            self._tell(f"Schedule {schedule.id} was missed {len(missed)} times. {missed[0].reason}")
            settings = self._schedules.settings
            order = notifying.addressed(schedule.order, settings)
            notifying.tell(
                order, settings, "dejatap: a scheduled task was missed", missed[0].reason
            )
        if fresh:
            self._schedules.note(schedule, self._tried(schedule, fresh))

    def _tried(self, schedule: Schedule, firing: Firing) -> Firing:
        order, reason = schedule.order_at(firing.due), ""
        journal = self._archive.keyed(order)
        try:
            if not (journal and (journal.is_over or journal.open_question())):
                self._carry_out(schedule, self._schedules.unlocked(schedule, order))
        except Busy as error:
            return replace(firing, reason=error.message, waited=self._clock())
        except DejatapError as error:
            reason = str(error)
            if reason != firing.reason:
                self._tell(reason)
        journal = self._archive.keyed(order)
        # A run that was cut short by this scheduler's own end goes on at the next start.
        if journal is None or (self._stop.is_set() and not journal.is_over):
            return replace(firing, reason=reason)
        return replace(firing, state="ran", run=journal.run, reason="")


def is_in_time(schedule: Schedule, firing: Firing, now: float) -> bool:
    """It gives way to the schedule's next time, so that a long sleep ends in one run at most."""
    return now - firing.waited <= LATEST and next(schedule.times_after(firing.due), now + 1) > now


def _open(standing: Standing) -> list[Firing]:
    return [firing for firing in standing.firings if firing.state == "due"]
