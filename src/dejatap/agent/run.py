"""What one run has at hand while a process works on it. None of this is checkpointed."""

import threading
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from itertools import takewhile
from typing import Any

from dejatap.actions.registry import Registry
from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.agent.camera import Camera
from dejatap.agent.handled import Handled
from dejatap.agent.state import Given
from dejatap.devices import Driver
from dejatap.errors import ActionError, InputError
from dejatap.guard import Policy
from dejatap.learning.verify import Verdict
from dejatap.memory import Memory
from dejatap.reasoning.models.waiting import MAY_GO_ON
from dejatap.reasoning.protocol import Decision, Reasoner
from dejatap.runs.archive import Archive
from dejatap.runs.events import Acting, Answered, Asked, Event, Recovering, Spent, Started, Status
from dejatap.runs.journal import Journal, Record
from dejatap.runs.result import Result
from dejatap.screen import Element, Screen
from dejatap.settings import Settings
from dejatap.skills.program.execution import Execution
from dejatap.skills.skill import Skill

# Answers with no step between them. After that they come from a program, or do not help.
MOST_ANSWERS = 5
DONE = "done"
"""In answer to a request for approval: "I did it myself"."""
EPISODES_AT_HAND = 10
# Nobody says "it" of a task that they gave longer ago than this.
EPISODE_SECONDS = 3600


class Halt(Exception):
    """Ends the run here. Unless it is final, `resume` goes on from the last checkpoint."""

    def __init__(self, status: Status, reason: str, final: bool = True) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason
        self.final = final


class DoneByHand(Exception):
    """The person says that they finished the task themselves."""


class OutOfSteps(Halt):
    def __init__(self, limit: int) -> None:
        super().__init__(
            "failed", f"It reached its limit of {limit} steps. Raise it with --max-steps."
        )


@dataclass
class Control:
    """The caller's hold on a run."""

    stop: threading.Event = field(default_factory=threading.Event)
    listeners: Sequence[Callable[[Journal, Event], None]] = ()
    person: Callable[[Asked], bool | str] | None = None
    """Answers on the spot. With nobody there, a question pauses the run."""
    wait_for: Callable[[Awaitable[Any]], Any] | None = None
    """Runs an async action on the caller's event loop."""
    given: Given | None = None
    """Takes the place of whatever a steered run was waiting on."""


@dataclass(frozen=True)
class Mode:
    """What kind of run this is."""

    has_model: bool
    replay_only: bool
    one_action: bool
    in_loop: bool
    writes_programs: bool


@dataclass
class Run:
    journal: Journal
    settings: Settings
    device: Driver
    reasoner: Reasoner
    memory: Memory
    archive: Archive
    actions: Registry
    secrets: Secrets
    control: Control
    on_return: Callable[["Run"], None] = lambda run: None
    """Looks at the phone once a person has had the chance to use it."""
    by_resume: bool = False
    """A caller asked for this very run to go on. Else it is new, or was found again by its key."""

    def __post_init__(self) -> None:
        self.order = self.journal.order
        self.mode = Mode(
            has_model=self.reasoner.name != "rules",
            replay_only=self.order.replay_only,
            one_action=self.order.extent == "action",
            in_loop=self.order.round is not None,
            # A round is told apart from earlier ones by the rows that its steps picked.
            writes_programs=self.reasoner.name != "rules"
            and self.settings.learn == "programs"
            and self.order.round is None,
        )
        self.watch = Watch(
            self.device,
            self.secrets,
            self.settings.patience,
            lambda cause: self.journal.append(
                Recovering(level=0, cause=self.secrets.redact(cause))
            ),
            self.may_go_on,
            self.settings.ocr,
        )
        self.watch.go_on_from(record.acting.call for record in self.journal.steps)
        self.camera = Camera(self.watch, self.journal)
        self.handled = Handled(self.archive, self.journal)
        self.aim: tuple[int, Element | None] | None = None
        """The step that the guard cleared in this process, and its element on the last reading."""
        self.before_picture: Future[bytes | None] | None = None
        self.opening: tuple[int, Screen, Decision] | None = None
        """The decision that came with the plan: after how many steps, and on which screen."""
        self.execution: Execution | None = None
        """The program that is being followed, where it stands in this process."""
        self._borne_out: dict[str, Verdict] = {}
        self._skills: dict[str, Skill] = {}
        self._deadline = (
            time.monotonic() + self.settings.max_seconds - self.journal.result().seconds
        )

    @cached_property
    def policy(self) -> Policy:
        try:
            apps = [self.device.find_app(name) for name in self.order.only_apps]
        except ActionError as error:
            raise InputError(f"--only-app: {error.message}", error.fix) from None
        names = frozenset(name for app in apps for name in (app.package, app.label) if name)
        return Policy(frozenset(self.order.allow), self.order.max_spend, names)

    @cached_property
    def _clock(self) -> tuple[datetime, float]:
        return self.device.now(), time.monotonic()

    @property
    def now(self) -> datetime:
        """By the device's clock, which is asked once."""
        then, asked = self._clock
        return then + timedelta(seconds=time.monotonic() - asked)

    @cached_property
    def today(self) -> date:
        return self._clock[0].date()

    @cached_property
    def episodes(self) -> list[Result]:
        """The last tasks on this device, oldest first, for a task that goes on from them."""
        return self.archive.latest(self.device.name, EPISODES_AT_HAND, EPISODE_SECONDS)

    def is_elsewhere(self, app: str, screen: Screen) -> bool:
        """Whether the app is one that the device has, and the screen is another's."""
        try:
            return bool(app) and self.device.find_app(app).package != screen.app
        except ActionError:
            return False

    def may_go_on(self) -> None:
        if self.control.stop.is_set():
            raise Halt("stopped", "It was stopped on request.", final=False)
        if time.monotonic() > self._deadline:
            raise Halt("failed", f"It reached its limit of {self.settings.max_seconds:g} seconds.")

    @contextmanager
    def thinking(self, purpose: str) -> Iterator[Reasoner]:
        """Every use of the reasoner goes through here, so that its cost is journalled."""
        self.may_go_on()
        if sum(s.input + s.output for s in self.journal.all(Spent)) >= self.settings.max_tokens:
            raise Halt("failed", f"It reached its limit of {self.settings.max_tokens} tokens.")
        usage = self.reasoner.usage
        before, began = replace(usage), time.monotonic()
        token = MAY_GO_ON.set(self.may_go_on)
        try:
            yield self.reasoner
        finally:
            MAY_GO_ON.reset(token)
            if usage.calls != before.calls:
                self.watch.outdate()
                self.journal.append(
                    Spent(
                        purpose=purpose,
                        calls=usage.calls - before.calls,
                        input=usage.input - before.input,
                        output=usage.output - before.output,
                        seconds=time.monotonic() - began,
                    )
                )

    def ask(self, asked: Asked) -> Answered:
        """A person's answer, given now. With nobody there the run pauses instead."""
        if self.watch.is_fresh:
            asked = asked.model_copy(update={"screen": self.journal.keep_screen(self.watch.screen)})
        self.journal.append(asked)
        since = takewhile(
            lambda e: not isinstance(e, Acting | Started), reversed(self.journal.events)
        )
        fruitless = sum(isinstance(event, Answered) for event in since)
        if self.control.person is None or fruitless >= MOST_ANSWERS:
            raise Halt("paused", asked.text, final=False)
        began = time.monotonic()
        said = self.control.person(asked)
        self._deadline += time.monotonic() - began
        self.watch.forget()
        if said == DONE and asked.wants == "approval":
            raise DoneByHand
        text = self.secrets.redact(said) if isinstance(said, str) else ""
        answered = Answered(subject=asked.subject, yes=said is not False, text=text)
        self.journal.append(answered)
        if not answered.yes:
            raise Halt("stopped", f"You said no: {asked.text}")
        self.on_return(self)
        return answered

    def answer_to(self, asked: Asked, since: int = 0) -> Answered:
        """The answer that this question already has, else a fresh one."""
        events = self.journal.events[since:]
        given = [e for e in events if isinstance(e, Answered) and e.subject == asked.subject]
        return given[-1] if given else self.ask(asked)

    def keep_skill(self, skill: Skill) -> str:
        reference = self.journal.keep(skill.model_dump_json(exclude_defaults=True).encode())
        self._skills[reference] = skill
        return reference

    def skill(self, reference: str) -> Skill:
        if reference not in self._skills:
            self._skills[reference] = Skill.model_validate_json(self.journal.kept(reference))
        return self._skills[reference]

    def borne_out(self, skill: Skill) -> Verdict:
        """What a program's traces show of its lines."""
        traces = self.memory.traces
        if skill.program not in self._borne_out:
            known = Verdict(lines=traces.covered(skill), opening=traces.opening(skill))
            self._borne_out[skill.program] = known
        return self._borne_out[skill.program]

    def close(self) -> None:
        self.camera.close()
        if self.execution:
            self.execution.close()

    def steps_of(self, goal: int) -> list[Record]:
        return [record for record in self.journal.steps if record.acting.goal == goal]
