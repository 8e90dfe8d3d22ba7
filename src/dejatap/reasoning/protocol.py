"""What the agent asks of a reasoner, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field, JsonValue

from dejatap.actions.call import Call, Does, Verdict
from dejatap.actions.registry import Registry
from dejatap.actions.taken import Taken
from dejatap.memory.pages import Page
from dejatap.runs.result import Result
from dejatap.screen import Bounds, Element, Screen
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace


@dataclass
class Usage:
    """Requests that a model answered, and their tokens. One is shared by all models of a run."""

    calls: int = 0
    input: int = 0
    output: int = 0


class Goal(BaseModel):
    text: str
    sign: str = ""
    """What the screen shows once the goal is reached."""
    app: str = ""
    question: bool = False
    """It ends with an answer."""
    commits: bool = False
    """Only paying or sending reaches it, so it never holds already."""


class Plan(BaseModel):
    goals: list[Goal]
    intent: str = ""
    values: dict[str, str] = {}
    """Words of the task that would differ in another task of its kind, by name."""
    limits: list[str] = []
    preferences: list[str] = []
    """What the user said holds for all their tasks, in their own words."""
    refers_back: bool = False
    """The task means something only after an earlier one, and the goals say what."""
    first: Any = Field(default=None, exclude=True)
    """The `Decision` on the first goal's first step, where it came with the plan."""


@dataclass(frozen=True)
class Brief:
    """What the planner is given."""

    task: str
    screen: Screen
    hint: str = ""
    known: Sequence[str] = ()
    """Wordings of skills that a goal could reuse."""
    advice: Sequence[str] = ()
    """Lessons and preferences."""
    earlier: Sequence[Result] = ()
    """The last tasks, oldest first."""
    done: Sequence[str] = ()
    """Goals reached under an earlier plan of this run."""
    now: datetime | None = None
    """By the phone's clock, here and below."""
    situation: "Situation | None" = None
    """With this, the planner may decide the first step too."""


@dataclass(frozen=True)
class Situation:
    """What the Worker knows when it asks what to do next."""

    task: str
    goal: Goal
    screen: Screen
    actions: Registry
    history: Sequence[Taken] = ()
    """Every step of this try, oldest first. A model is shown the last few."""
    notes: Sequence[str] = ()
    advice: Sequence[str] = ()
    example: str = ""
    """How a like task went."""
    warning: str = ""
    """What code has noticed and the reasoner must know now."""
    secrets: Sequence[str] = ()
    """The placeholders that may be typed."""
    screenshot: Callable[[], bytes | None] = lambda: None
    app_labels: Callable[[], Sequence[str]] = lambda: ()
    """Of the app in front. Finding them takes time, and few reasoners ask."""
    ways: Sequence[Sequence[Call]] = ()
    """Taps that have led from this page to others."""
    pages: Sequence[Page] = ()
    """Those that earlier tasks saw."""
    crop: Bounds | None = None
    answer_schema: Mapping[str, Any] | None = None
    now: datetime | None = None


@dataclass(frozen=True)
class Candidate:
    """One way on, rated from 0 to 1."""

    call: Call
    relevance: float
    risk: float
    cost: float


@dataclass(frozen=True)
class Ending:
    """`done` is a claim. `ask` puts a question to the user; `person` hands them the phone."""

    kind: Literal["done", "fail", "ask", "person"]
    text: str = ""
    answer: JsonValue = None


@dataclass(frozen=True)
class Decision:
    """Exactly one of calls, candidates, crop and ending says what happens next."""

    calls: Sequence[Call] = ()
    candidates: Sequence[Candidate] = ()
    crop: Bounds | None = None
    ending: Ending | None = None
    last: bool = False
    """The calls are expected to reach the goal, so the review may follow at once."""
    verdict: Verdict | None = None
    """On the last step."""
    cause: str = ""
    thought: str = ""
    notes: Sequence[str] = ()
    expect: str = ""
    progress: float | None = None
    reply: str = ""
    """The model's own words, for formats that want them back as history."""


@dataclass(frozen=True)
class Case:
    """What the Reviewer sees: never the Worker's thoughts or verdicts."""

    task: str
    goal: Goal
    steps: Sequence[Taken]
    screen: Screen
    actions: Registry
    earlier: Sequence[tuple[str, Screen]] = ()
    """Other screens that matter, each with a caption such as "before step 4"."""
    seen: Sequence[tuple[str, Screen]] = ()
    """Likewise, those that were read from or changed. Only what is new on each is shown."""
    readings: Sequence[str] = ()
    looks: bool = False
    """The Reviewer has asked for the picture."""
    toasts: Sequence[str] = ()
    answer: JsonValue = None
    may_probe: bool = False
    objection: str = ""
    """Why code refused the last review's evidence."""
    redrawn: bool = False
    """The last step's effect shows only in a screenshot."""
    screenshot: Callable[[], bytes | None] = lambda: None
    now: datetime | None = None


@dataclass(frozen=True)
class Review:
    status: Literal["done", "partly", "not_done"]
    reasons: str = ""
    advice: str = ""
    quotes: Sequence[str] = ()
    """Texts on the screen or in a toast that show the goal reached."""
    gone: Sequence[str] = ()
    """Texts whose going shows it."""
    look: bool = False
    closed: bool = False
    """The app's only sign is that the form closed with no error."""
    crop: Bounds | None = None
    """Where a blind screen shows it."""
    probe: Sequence[Call] = ()
    """Steps that change nothing, to take before judging again."""


@dataclass(frozen=True)
class Failure:
    task: str
    goal: Goal
    steps: Sequence[Taken]
    screen: Screen
    reason: str
    now: datetime | None = None


@dataclass(frozen=True)
class Reflection:
    wrong: str
    cause: str
    instead: str
    lesson: str = ""
    """What carries over to other runs."""


@dataclass(frozen=True)
class Judgment:
    """One small question in a replay."""

    task: str
    question: str
    screen: Screen
    options: Sequence[str] = ()
    schema: Mapping[str, Any] | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    screenshot: Callable[[], bytes | None] = lambda: None
    now: datetime | None = None


class WrittenSlot(BaseModel):
    type: str = "text"
    value: str = ""
    choices: list[str] = []
    past: bool = False


class Written(BaseModel):
    """A program as the model gave it. Nothing in it has been checked."""

    about: str = ""
    slots: dict[str, WrittenSlot] = {}
    says: list[str] = []
    controls: dict[str, list[int]] = {}
    states: dict[str, dict[str, list[int]]] = {}
    program: str = ""


@dataclass(frozen=True)
class Assignment:
    """What the writer of a program is given."""

    trace: Trace
    actions: Registry
    known: Sequence[str] = ()
    """Wordings of skills that it may use."""
    schema: Mapping[str, Any] | None = None
    old: Skill | None = None
    """The program to revise."""
    refused: Written | None = None
    fault: str = ""
    is_check: bool = False
    """The task is a tester's sentence about the trace's one screen."""


class Reasoner(Protocol):
    """A method raises `NeedsModel` or `ModelError` rather than guess."""

    name: str
    usage: Usage

    def plan(self, brief: Brief) -> Plan: ...

    def decide(self, situation: Situation) -> Decision: ...

    def review(self, case: Case) -> Review: ...

    def reflect(self, failure: Failure) -> Reflection: ...

    def confirm(self, task: str, skill: str, slots: Sequence[str]) -> dict[str, str] | None:
        """The slots' values if the skill, given as text, does just what the task asks."""

    def settle(
        self,
        call: Call,
        screen: Screen,
        element: Element | None,
        screenshot: Callable[[], bytes | None],
    ) -> Does | None:
        """What the step does, going by the screen and never the task. None when it cannot tell."""

    def choose(self, judgment: Judgment) -> int | None:
        """The index of the option that answers the question, or None when none does."""

    def write(self, assignment: Assignment) -> Written: ...

    def compose(self, judgment: Judgment) -> str: ...

    def read(self, judgment: Judgment) -> JsonValue:
        """What the screen says in answer, or None when it does not say."""
