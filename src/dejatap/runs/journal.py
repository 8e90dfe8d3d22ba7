"""The append-only record of one run."""

import hashlib
import threading
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from dejatap.actions.call import Verdict
from dejatap.actions.taken import Taken
from dejatap.errors import InputError, StoreError
from dejatap.runs.database import Database
from dejatap.runs.events import (
    EVENT,
    Acted,
    Acting,
    Answered,
    Asked,
    Committing,
    Ended,
    Event,
    Judged,
    Pictured,
    Reviewed,
    Started,
)
from dejatap.runs.order import Order
from dejatap.runs.result import Result, result_of, verdict_of
from dejatap.screen import Screen

Kind = TypeVar("Kind", bound=Event)
# A step looks back at a handful of screens; a long run must not hold them all.
SCREENS_AT_HAND = 12


@dataclass
class Record:
    """The journal's entries about one step."""

    acting: Acting
    acted: Acted | None = None
    judged: Judged | None = None
    committing: Committing | None = None
    picture: str = ""

    @property
    def alters(self) -> bool:
        """Whether it may have changed more than what is in view."""
        return self.acting.lasting or self.acting.call.action in ("type", "set", "set_value")

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.acted, self.judged)

    @property
    def taken(self) -> Taken:
        acting, acted = self.acting, self.acted
        return Taken(
            acting.call,
            source=acting.source,
            alters=self.alters,
            verdict=self.verdict,
            change=acted.change if acted else "",
            detail=acted.detail if acted else "its effect was not seen",
            appeared=acted.appeared if acted else (),
            toast=acted.toast if acted else "",
            returned=acted.returned if acted else None,
            expected=acting.expect,
            reply=acting.reply,
        )


def since_restart(records: Sequence[Record]) -> Sequence[Record]:
    """What came before the app was closed led nowhere, unless it left something behind."""
    for place in reversed(range(len(records))):
        acting = records[place].acting
        if acting.call.action == "close_app" and acting.source == "recovery":
            kept = any(record.acting.lasting for record in records[:place])
            return records if kept else records[place + 1 :]
    return records


class OverSpent(Exception):
    """Another run with the same purse spent what was left."""


class Journal:
    def __init__(self, database: Database, run: str, order: Order, device: str) -> None:
        self.run = run
        self.order = order
        self.device = device
        self.listeners: list[Callable[[Event], None]] = []
        self.events: list[Event] = []
        self.steps: list[Record] = []
        self._database = database
        self._by_kind: dict[type, list[Any]] = defaultdict(list)
        self._kept: set[str] = set()
        self._lock = threading.RLock()
        self._parsed: dict[str, Screen] = {}
        self._given_up: StoreError | None = None
        self.refresh()

    def refresh(self) -> None:
        """Take in what another process has appended."""
        if self._given_up:
            return
        rows = self._database.run(
            "select body from events where run = ? and n >= ? order by n",
            [self.run, len(self.events)],
        )
        for (body,) in rows:
            self._take(EVENT.validate_json(body))

    def all(self, kind: type[Kind]) -> list[Kind]:
        return self._by_kind[kind]

    def last(self, kind: type[Kind]) -> Kind | None:
        return next(reversed(self.all(kind)), None)

    @property
    def is_over(self) -> bool:
        ended = self.last(Ended)
        return ended is not None and ended.final

    def open_question(self) -> Asked | None:
        """What the run is waiting on, if it stopped at a question."""
        for event in reversed(self.events):
            if isinstance(event, Asked | Answered | Acting):
                return event if isinstance(event, Asked) else None
        return None

    def awaited_commit(self) -> Committing | None:
        """The commit that the app's own "try again" would send a second time."""
        for record in reversed(self.steps):
            if record.committing:
                return record.committing
            source, action = record.acting.source, record.acting.call.action
            on_purpose = source not in ("dismissal", "recovery") and action != "wait"
            moved_on = on_purpose and record.acted and record.acted.change == "page"
            if moved_on or action == "close_app":
                return None
        return None

    def append(self, *events: Event, limit: Decimal | None = None) -> None:
        """Write the events as one. With a commit among them they are synced to disk.

        Each takes the next number, and no two entries share one. So of two processes that both
        believe that they hold the run, only one can write, and so only one can act.
        """
        durable = any(isinstance(event, Committing) for event in events)
        with self._lock:
            if self._given_up:
                raise self._given_up
            try:
                with self._database.transaction(durable):
                    for n, event in enumerate(events, len(self.events)):
                        self._database.run(
                            "insert into events values (?, ?, ?, ?)",
                            [self.run, n, event.kind, event.model_dump_json()],
                        )
                        self._index(event)
                    if limit is not None and self.spent() > limit:
                        raise OverSpent
            except StoreError:
                # A link may break after the write was made, and before the reply came.
                if (written := self._next_entry()) is None:
                    raise
                if written != events[0].model_dump_json():
                    raise self._overtaken() from None
            for event in events:
                self._take(event)
        for event in events:
            self._tell(event)

    def _tell(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def _next_entry(self) -> str | None:
        with suppress(StoreError):
            for (body,) in self._database.run(
                "select body from events where run = ? and n = ?", [self.run, len(self.events)]
            ):
                return str(body)
        return None

    def _overtaken(self) -> StoreError:
        return StoreError(
            f"Run {self.run} has moved on in the store, so this process leaves it.",
            fix=f"Another may have taken it up: see `dejatap runs show {self.run}`.",
        )

    def end(self, ended: Ended) -> None:
        """Where it cannot be written, the run is left to be resumed, and this caller told so."""
        before = len(self.events)
        try:
            # Ctrl-C may have come between a write and the journal's noting it.
            self.refresh()
            if any(isinstance(event, Started) for event in self.events[before:]):
                raise self._overtaken()
            self.append(ended)
        except StoreError as error:
            if self.last(Ended) is ended:
                return
            self._given_up = error
            self._take(unwritten := Ended(status="stopped", reason=str(error), final=False))
            with suppress(StoreError):
                self._tell(unwritten)

    def _take(self, event: Event) -> None:
        self.events.append(event)
        self._by_kind[type(event)].append(event)
        match event:
            case Acting():
                self.steps.append(Record(event))
            case Acted() | Judged() | Committing() | Pictured() if (
                0 < event.step <= len(self.steps)
            ):
                record = self.steps[event.step - 1]
                setattr(record, *_part(event))

    def _index(self, event: Event) -> None:
        """Keep the tables that other runs look at in step with the journal."""
        run = self._database.run
        match event:
            case Committing():
                run(
                    "insert into commits values (?, ?, ?, ?, ?, ?, 0)",
                    [
                        self.run,
                        event.step,
                        self.order.task,
                        self.device,
                        self._purse,
                        round(event.cost * 100),
                    ],
                )
            case Reviewed(status="done"):
                run("update commits set resolved = 1 where run = ?", [self.run])
            case Started():
                run(
                    "update runs set status = 'running', final = 0, updated = ? where id = ?",
                    [event.at, self.run],
                )
            case Ended():
                summary = result_of(self.run, self.order.task, [*self.events, event]).summary()
                run(
                    "update runs set status = ?, final = ?, updated = ?, result = ? where id = ?",
                    [event.status, int(event.final), event.at, summary, self.run],
                )

    @property
    def _purse(self) -> str:
        return self.order.purse or self.run

    def spent(self) -> Decimal:
        rows = self._database.run(
            "select sum(cents) from commits where purse = ? and cents > 0", [self._purse]
        )
        return Decimal(rows[0][0] or 0) / 100

    def result(self) -> Result:
        ended = self.last(Ended)
        result = result_of(self.run, self.order.task, self.events)
        if ended and not self.all(Started):
            # Pruned: only its commits and its ending are left.
            rows = self._database.run("select result from runs where id = ?", [self.run])
            return Result.model_validate_json(rows[0][0])
        return result

    def keep(self, data: bytes) -> str:
        """Store something once by its content, and give its reference."""
        digest = hashlib.sha256(data).hexdigest()[:32]
        if digest not in self._kept:
            packed = zlib.compress(data, 3)
            with self._database.transaction():
                self._database.claim("blobs", shared=True)
                self._database.run(
                    "insert into blob_uses values (?, ?) on conflict do nothing", [self.run, digest]
                )
                self._database.run(
                    "insert into blobs values (?, ?) on conflict do nothing", [digest, packed]
                )
            self._kept.add(digest)
        return digest

    def kept(self, digest: str) -> bytes:
        rows = self._database.run("select data from blobs where digest = ?", [digest])
        if not rows:
            raise InputError(f"The screens of run {self.run} have been pruned.")
        return zlib.decompress(rows[0][0])

    def keep_screen(self, screen: Screen) -> str:
        return self._at_hand(self.keep(screen.xml.encode()), screen)

    def screen(self, digest: str) -> Screen:
        screen = self._parsed.get(digest) or Screen.parse(self.kept(digest))
        self._at_hand(digest, screen)
        return screen

    def _at_hand(self, digest: str, screen: Screen) -> str:
        self._parsed.pop(digest, None)
        self._parsed[digest] = screen
        if len(self._parsed) > SCREENS_AT_HAND:
            del self._parsed[next(iter(self._parsed))]
        return digest


def _part(event: Acted | Judged | Committing | Pictured) -> tuple[str, object]:
    return ("picture", event.picture) if isinstance(event, Pictured) else (event.kind, event)
