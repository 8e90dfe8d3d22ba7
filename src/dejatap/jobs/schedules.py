"""Schedules, and what became of each time that one was due. They belong to this computer."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import takewhile
from typing import Any, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import tzlocal
from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, JsonValue

from dejatap.actions.secrets import Secrets
from dejatap.agent import looping, notifying
from dejatap.agent.intake import check_storable, without_secrets
from dejatap.errors import InputError, SetupError, store_error
from dejatap.runs.order import SCHEDULED, Order
from dejatap.settings import Saved, Settings, keep_private

FORMAT = 1
# For each schedule. Of older ones only the number of those that were missed is kept.
FIRINGS_KEPT = 200
_TABLES = (
    "create table schedules (id text primary key, body text, seen real, missed integer)",
    "create table firings (schedule text, due real, state text, run text, reason text,"
    " waited real, primary key (schedule, due))",
    f"pragma user_version = {FORMAT}",
)
State = Literal["due", "ran", "missed"]


class Schedule(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    cron: str
    zone: str
    order: Order
    """Its secrets and alert addresses are names."""
    device: str | None = None
    settings: dict[str, JsonValue] = {}

    def times_after(self, moment: float) -> Iterator[float]:
        """As Debian's cron has it: a time that summer time skips or repeats comes once."""
        start = datetime.fromtimestamp(moment, ZoneInfo(self.zone))
        times = (each.timestamp() for each in CronSim(self.cron, start))
        return (each for each in times if each > moment)

    def order_at(self, due: float) -> Order:
        """Each firing has its own key, so a second try finds the first one's run."""
        key = f"{SCHEDULED}{self.id}@{datetime.fromtimestamp(due, UTC):%Y-%m-%dT%H:%MZ}"
        return self.order.model_copy(update={"key": key})


@dataclass(frozen=True)
class Firing:
    due: float
    state: State
    run: str
    reason: str
    waited: float
    """When it was last seen waiting for a busy phone, or else when it was due."""


@dataclass(frozen=True)
class Standing:
    schedule: Schedule
    seen: float
    """When a scheduler last looked at it, or else when it was added."""
    missed: int
    firings: list[Firing]
    """The latest first."""


class Schedules:
    def __init__(self, settings: Settings, keeps_spelled: bool = False) -> None:
        """`keeps_spelled` is for a person with no terminal, who cannot set a variable."""
        self.settings, self._keeps_spelled = settings, keeps_spelled
        self._file = settings.home / "schedules.db"

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            keep_private(self._file)
            with closing(sqlite3.connect(self._file, 60, isolation_level=None)) as database:
                database.execute("begin immediate")
                (found,) = database.execute("pragma user_version").fetchone()
                if found > FORMAT:
                    message = f"The schedules in {self._file} were stored by a newer dejatap."
                    raise SetupError(message, fix="Upgrade dejatap.")
                for statement in () if found else _TABLES:
                    database.execute(statement)
                yield database
                database.execute("commit")
        except (OSError, sqlite3.Error) as error:
            raise store_error(error, self._file) from None

    def add(
        self,
        order: Order,
        cron: str,
        now: float,
        zone: str | None = None,
        device: str | None = None,
        **settings: Any,
    ) -> Schedule:
        if "temporal_address" in self.settings.model_fields_set:
            raise InputError(
                "With Temporal set, the fleet keeps the schedules.",
                fix="Use `dejatap fleet submit TASK --cron EXPR`.",
            )
        if not order.task.strip():
            raise InputError("The task is empty.", fix='Give one, such as "open Settings".')
        if looping.as_loop(order).round:
            raise InputError("A schedule cannot start a loop.", fix="Give it one round's task.")
        if not self._keeps_spelled:
            check_storable(Secrets.from_environment(order.secrets).redact(order.task))
        schedule = Schedule(
            id=secrets.token_hex(3),
            cron=" ".join(cron.split()),
            zone=_zone(zone),
            order=without_secrets(notifying.addressed(order, self.settings)),
            device=device,
            settings={name: value for name, value in settings.items() if value is not None},
        )
        _check_cron(schedule, now)
        schedule = self._with_addresses_named(schedule, [u for u in order.notify if ":" in u])
        if schedule.order.spelled:
            with Saved.changing(self.settings.home) as saved:
                saved.spelled[schedule.id] = schedule.order.spelled
        with self._transaction() as database:
            row = [schedule.id, schedule.model_dump_json(), now]
            database.execute("insert into schedules values (?, ?, ?, 0)", row)
        return schedule

    def _with_addresses_named(self, schedule: Schedule, urls: list[str]) -> Schedule:
        """An address holds a token, so it goes among the saved settings."""
        named = {f"{schedule.id}.{number}": url for number, url in enumerate(urls, 1)}
        if named:
            with Saved.changing(self.settings.home) as saved:
                saved.alerts |= named
        update = {"alerts": (*schedule.order.alerts, *named), "notify": ()}
        return schedule.model_copy(update={"order": schedule.order.model_copy(update=update)})

    def remove(self, id_: str) -> None:
        with self._transaction() as database:
            if not database.execute("delete from schedules where id = ?", [id_]).rowcount:
                raise InputError(f"There is no schedule {id_}.", fix="See `dejatap schedule list`.")
            database.execute("delete from firings where schedule = ?", [id_])
        with Saved.changing(self.settings.home) as saved:
            saved.alerts = {n: u for n, u in saved.alerts.items() if not n.startswith(f"{id_}.")}
            saved.spelled.pop(id_, None)

    def unlocked(self, schedule: Schedule, order: Order) -> Order:
        """A firing's order, with what the schedule's record leaves out."""
        spelled = Saved.at(self.settings.home).spelled.get(schedule.id, {})
        return order.model_copy(update={"notify": order.alerts, "spelled": spelled})

    def all(self, now: float, looking: bool = False) -> list[Standing]:
        """With every time that has come by now written down. A scheduler is `looking`."""
        if not self._file.exists():
            return []
        with self._transaction() as database:
            rows = database.execute("select body, seen from schedules order by rowid").fetchall()
            schedules = [(Schedule.model_validate_json(body), seen) for body, seen in rows]
            standings = [_brought_up(database, *each, now) for each in schedules]
            if not looking:
                database.execute("rollback")
                database.execute("begin")
            return standings

    def note(self, schedule: Schedule, firing: Firing) -> None:
        with self._transaction() as database:
            database.execute(
                "update firings set state = ?, run = ?, reason = ?, waited = ?"
                " where schedule = ? and due = ? and state = 'due'",
                [firing.state, firing.run, firing.reason, firing.waited, schedule.id, firing.due],
            )


def _brought_up(
    database: sqlite3.Connection, schedule: Schedule, seen: float, now: float
) -> Standing:
    mine = {"id": schedule.id, "now": now, "kept": FIRINGS_KEPT}
    # A clock that was set back makes these times come again. Those that ran keep their rows.
    database.execute(
        "delete from firings where schedule = :id and due > :now and state = 'missed'", mine
    )
    come = takewhile(lambda due: due <= now, schedule.times_after(seen))
    database.executemany(
        "insert or ignore into firings values (?1, ?2, 'due', '', '', ?2)",
        ((schedule.id, due) for due in come),
    )
    old = (
        "from firings where schedule = :id and due <"
        " (select due from firings where schedule = :id order by due desc limit 1 offset :kept - 1)"
    )
    (dropped,) = database.execute(f"select count(*) {old} and state != 'ran'", mine).fetchone()
    database.execute(f"delete {old}", mine)
    database.execute(
        "update schedules set seen = :now, missed = missed + :dropped where id = :id",
        mine | {"dropped": dropped},
    )
    (earlier,) = database.execute("select missed from schedules where id = :id", mine).fetchone()
    rows = database.execute(
        "select due, state, run, reason, waited from firings where schedule = :id"
        " order by due desc",
        mine,
    )
    firings = [Firing(*row) for row in rows]
    return Standing(schedule, seen, earlier + sum(f.state == "missed" for f in firings), firings)


def _zone(name: str | None) -> str:
    try:
        return ZoneInfo(name or tzlocal.get_localzone_name() or "UTC").key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f"There is no time zone {name}.", fix="Give --zone one such as Asia/Shanghai."
        ) from None


def _check_cron(schedule: Schedule, now: float) -> None:
    try:
        if len(schedule.cron.split()) == 5 and next(schedule.times_after(now), None):
            return
    except (CronSimError, ValueError):
        pass
    raise InputError(
        f"--cron cannot be {schedule.cron!r}.",
        fix='Give minute, hour, day, month and weekday: "0 8 * * *" is every day at 8:00.',
    )
