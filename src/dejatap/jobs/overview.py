"""How the schedules stand, as the terminal and the console show it."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from dejatap.actions.call import CommitKind
from dejatap.jobs.scheduler import NOT_RUNNING, PERIOD, is_in_time
from dejatap.jobs.schedules import Firing, Schedule, Schedules, Standing
from dejatap.runs.archive import Archive

FIRINGS_SHOWN = 10


@dataclass(frozen=True)
class Outcome:
    due: datetime
    status: str
    """`missed`, `waiting`, or the status of its run."""
    run: str | None
    reason: str


@dataclass(frozen=True)
class Overview:
    id: str
    task: str
    cron: str
    zone: str
    device: str | None
    allow: tuple[CommitKind, ...]
    max_spend: str | None
    only_apps: tuple[str, ...]
    secrets: tuple[str, ...]
    notify: tuple[str, ...]
    next: datetime | None
    attended: bool
    """Whether a scheduler has looked at it just now."""
    missed: int
    firings: list[Outcome]


def overview(schedules: Schedules, archive: Archive, now: float) -> list[Overview]:
    return [_overview(standing, archive, now) for standing in schedules.all(now)]


def _overview(standing: Standing, archive: Archive, now: float) -> Overview:
    schedule, order = standing.schedule, standing.schedule.order
    following = next(schedule.times_after(now), None)
    unsettled = [each for each in standing.firings if each.state == "due"]
    overdue = sum(_outcome(schedule, each, archive, now).status == "missed" for each in unsettled)
    return Overview(
        **schedule.model_dump(include={"id", "cron", "zone", "device"}),
        **order.model_dump(include={"task", "allow", "only_apps", "secrets"}),
        max_spend=None if order.max_spend is None else str(order.max_spend),
        notify=order.alerts,
        next=datetime.fromtimestamp(following, ZoneInfo(schedule.zone)) if following else None,
        attended=abs(now - standing.seen) < 4 * PERIOD,
        missed=standing.missed + overdue,
        firings=[_outcome(schedule, f, archive, now) for f in standing.firings[:FIRINGS_SHOWN]],
    )


def _outcome(schedule: Schedule, firing: Firing, archive: Archive, now: float) -> Outcome:
    due = datetime.fromtimestamp(firing.due, ZoneInfo(schedule.zone))
    if journal := archive.keyed(schedule.order_at(firing.due)):
        if not journal.is_over and archive.is_held(journal.run):
            return Outcome(due, "running", journal.run, "")
        result = journal.result()
        return Outcome(due, result.status, journal.run, result.reason)
    if firing.state == "due" and is_in_time(schedule, firing, now):
        return Outcome(due, "waiting", None, firing.reason)
    return Outcome(due, "missed", None, firing.reason or NOT_RUNNING)
