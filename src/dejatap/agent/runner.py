"""Starts, resumes and ends runs on one device. Every way in comes through here."""

import sqlite3
import threading
import weakref
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.registry import Registry
from dejatap.agent import hands, links, looping, notifying
from dejatap.agent.ending import see_through
from dejatap.agent.intake import answered, done_by_hand, secrets_of, without_secrets
from dejatap.agent.looping import Lap
from dejatap.agent.master import Master
from dejatap.agent.run import Control, Run
from dejatap.agent.turns import turn_on
from dejatap.devices import Driver, is_virtual, open_device, rewrite_log
from dejatap.errors import DejatapError, InputError, StoreError
from dejatap.memory import Memory
from dejatap.reasoning import reasoner_for
from dejatap.reasoning.protocol import Reasoner
from dejatap.runs import telemetry
from dejatap.runs.archive import Archive
from dejatap.runs.events import Answered, Ended, Learned, Noted
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langgraph.checkpoint.base import BaseCheckpointSaver

# What a run keeps of the settings that it began with, for whichever process resumes it.
_CARRIED = {
    *("model", "planner_model", "reviewer_model", "model_format", "vision"),
    *("max_steps", "max_failures", "max_seconds", "max_tokens"),
}


class Runner:
    def __init__(
        self,
        settings: Settings,
        model: "BaseChatModel | None" = None,
        actions: Registry | None = None,
        checkpointer: "BaseCheckpointSaver[Any] | None" = None,
        device: Driver | None = None,
        **memory_options: Any,
    ) -> None:
        self.settings = settings
        self.actions = actions or Registry(BUILTIN)
        self._model = model
        self._checkpointer = checkpointer
        self._memory_options = memory_options
        self._opened = ExitStack()
        self._finalizer = weakref.finalize(self, self._opened.close)
        self._device = self._given = device
        self._reasoner: tuple[object, Reasoner] | None = None
        self._tell: Callable[[str], None] = lambda text: None
        self._spelled: dict[str, dict[str, str]] = {}
        self._opening = threading.RLock()

    @cached_property
    def archive(self) -> Archive:
        archive = Archive(self.settings, self._checkpointer)
        self._opened.callback(archive.close)
        return archive

    @cached_property
    def memory(self) -> Memory:
        memory = Memory.open(self.settings, **self._memory_options)
        self._opened.callback(memory.close)
        return memory

    @cached_property
    def _master(self) -> Master:
        return Master(self.archive)

    def device(self, resuming: str | None = None) -> Driver:
        """The device of the settings, or the one that a run to be resumed was on."""
        with self._opening:
            if self._device is None:
                self._device = open_device(resuming, self.settings, resume=bool(resuming))
                self._opened.callback(self._device.close)
        if resuming and self._device.name != resuming:
            raise InputError(
                f"That run belongs on {resuming}, and this agent has {self._device.name}.",
                fix="Resume it from an agent on its own device.",
            )
        return self._device

    def use(self, settings: Settings) -> None:
        """For the runs to come. The device and the store stay as they are."""
        self.settings, self._reasoner = settings, None

    def close(self) -> None:
        self._opened.close()
        self._device = self._given
        for name in ("archive", "memory", "_master"):
            vars(self).pop(name, None)

    def run(self, order: Order, control: Control) -> Result:
        """Carry out the order, with every round of it if it is a loop."""
        if not order.task.strip():
            raise InputError("The task is empty.", fix='Give one, such as "open Settings".')
        order = notifying.addressed(order, self.settings)
        carried = self.settings.model_dump(mode="json", include=_CARRIED, exclude_unset=True)
        order = without_secrets(order.model_copy(update={"settings": carried}))
        order = looping.where_left(order, self.archive)
        return self._go_on(order, self._take(order, control), control)

    def _go_on(self, order: Order, lap: Lap, control: Control) -> Result:
        try:
            return looping.go_on(order, lap, partial(self._take, control=control), control)
        except DejatapError as error:
            notifying.tell(order, self.settings, "dejatap: the loop has ended", str(error))
            raise

    def resume(
        self,
        run: str,
        control: Control,
        approve: bool | None = None,
        answer: str | None = None,
        notify: tuple[str, ...] = (),
        done: bool = False,
    ) -> Result:
        self.archive.expire()
        journal = self.archive.open(run)
        if done:
            if approve is not None or answer is not None:
                raise InputError("A run that you finished takes no approval or answer as well.")
            return self._end_as_done(journal)
        order = journal.order.model_copy(update={"notify": notify})
        order = notifying.addressed(order, self.settings)
        if journal.is_over:
            if approve is not None or answer is not None:
                status = journal.result().status
                raise InputError(f"Run {run} has ended ({status}).", fix="Start a new one.")
            if order.round:
                # The loop was interrupted in a rest, or in a later round.
                order = looping.where_left(order, self.archive)
                self.device(journal.device)
                return self._go_on(order, self._take(order, control), control)
            return journal.result()
        said = answered(journal, approve, answer)
        if said and not said.yes:
            with self.archive.holding(run):
                journal.refresh()
                journal.append(said, Ended(status="stopped", reason="You said no."))
                self.archive.drop_checkpoints(run)
            return journal.result()
        lap = self._drive(journal, order, control, said, by_resume=True)
        return self._go_on(order, lap, control)

    def _end_as_done(self, journal: Journal) -> Result:
        with self.archive.holding(journal.run):
            journal.refresh()
            if journal.result().status != "done":
                journal.append(*done_by_hand(journal))
                self.archive.drop_checkpoints(journal.run)
        return journal.result()

    def _take(self, order: Order, control: Control) -> Lap:
        journal = self.archive.keyed(order) if order.key else None
        if journal and journal.is_over:
            return Lap(journal.result(), over=True, ran=False)
        return self._drive(journal, order, control)

    def _drive(
        self,
        journal: Journal | None,
        order: Order,
        control: Control,
        said: Answered | None = None,
        by_resume: bool = False,
    ) -> Lap:
        if journal and not order.spelled:
            order = order.model_copy(update={"spelled": self._spelled.get(journal.run, {})})
        secrets = secrets_of(order)
        settings = self._settings_for(order)
        reasoner = self._reasoner_for(settings, order.instructions)
        device = self.device(journal.device if journal else None)
        memory, master = self.memory, self._master
        with turn_on(device, "a run that is starting") as named:
            journal = journal or self.archive.begin(order, device.name)
            named(f"run {journal.run}")
            self._spelled[journal.run] = order.spelled
            with self.archive.holding(journal.run):
                journal.refresh()
                if journal.is_over:
                    return Lap(journal.result(), over=True, ran=False)
                listeners = (*telemetry.listeners(), *control.listeners)
                journal.listeners = [partial(each, journal) for each in listeners]
                if order.notify:
                    alert = partial(notifying.on_event, order, settings, control, journal)
                    journal.listeners.append(alert)
                self._tell = lambda text: journal.append(Noted(text=secrets.redact(text)))
                run = Run(
                    journal=journal,
                    settings=settings,
                    device=device,
                    reasoner=reasoner,
                    memory=memory,
                    archive=self.archive,
                    actions=links.offered(
                        notifying.with_notify(self.actions, order, secrets), order.task, device
                    ),
                    secrets=secrets,
                    control=control,
                    on_return=hands.note_return,
                    by_resume=by_resume,
                )
                see_through(run, master, said)
        if journal.is_over:
            del self._spelled[journal.run]
            if secrets.placeholders and is_virtual(device.name):
                rewrite_log(self.settings.home, device.name, secrets.redact)
        self._tidy(journal)
        return Lap(journal.result(), journal.is_over)

    def _settings_for(self, order: Order) -> Settings:
        own = self.settings.model_fields_set
        return self.settings.model_copy(
            update={name: value for name, value in order.settings.items() if name not in own}
        )

    @property
    def reasoner(self) -> Reasoner:
        """For work outside a run."""
        self._tell = lambda text: None
        return self._reasoner_for(self.settings, "")

    def _reasoner_for(self, settings: Settings, instructions: str) -> Reasoner:
        """Kept between runs, with what it has found out about its endpoint."""
        wanted = (settings, instructions)
        if self._reasoner is None or self._reasoner[0] != wanted:
            model = self._model or settings.model
            made = reasoner_for(model, settings, instructions, lambda text: self._tell(text))
            self._reasoner = wanted, made
        return self._reasoner[1]

    def _tidy(self, journal: Journal) -> None:
        with suppress(StoreError, sqlite3.Error):
            if journal.is_over:
                self.archive.drop_checkpoints(journal.run)
            # A replay that met a pop-up has added to its app's map.
            if journal.all(Learned) or any(r.acting.source == "dismissal" for r in journal.steps):
                self.memory.tidy()
            self.prune()

    def prune(self, keep: int | None = None, days: float | None = None) -> int:
        return self.archive.prune(
            self.settings.keep_runs if keep is None else keep,
            self.settings.keep_days if days is None else days,
        )
