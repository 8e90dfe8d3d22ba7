"""What the API takes and gives."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from dejatap.actions.call import CommitKind
from dejatap.devices.protocol import Key
from dejatap.runs.result import Step, StepCounts, Tokens

LONGEST_TEXT = 10_000
Thousandths = Annotated[int, Field(ge=0, le=1000, description="Thousandths of the screen.")]


class Given(BaseModel):
    # A misspelt limit must not pass for no limit.
    model_config = ConfigDict(extra="forbid", str_max_length=LONGEST_TEXT)


class Problem(BaseModel):
    error: str
    fix: str


class NewRun(Given):
    """A task, or a skill with values for its slots."""

    task: str | None = None
    skill: str | None = None
    slots: dict[str, str] = {}
    device: str | None = Field(None, description="May be left out where there is one phone.")
    key: str | None = Field(
        None, min_length=1, description="A second run with this key returns or resumes the first."
    )
    allow: list[CommitKind] = []
    max_spend: Decimal | None = Field(None, ge=0, le=10**12)
    only_apps: list[str] = []
    secrets: list[str] = Field([], description="Names of variables in the server's environment.")


class Reply(Given):
    """Empty, it lets a run go on. An approval or an answer must name its question."""

    question: int | None = None
    approve: StrictBool | None = None
    answer: str | None = None


class Question(BaseModel):
    id: int
    wants: Literal["approval", "answer", "person"]
    text: str
    shown: list[str]


class RunSummary(BaseModel):
    run: str
    task: str
    status: Literal["running", "done", "failed", "paused", "stopped"]
    answer: Any
    evidence: list[str]
    reason: str
    skill: str | None
    steps: StepCounts
    model_calls: int
    tokens: Tokens
    seconds: float
    device: str
    started: datetime
    resumable: bool


class Run(RunSummary):
    question: Question | None


class Event(BaseModel):
    """More kinds may come. A step is sent again when more is known of it."""

    kind: str = Field(examples=["started", "goal", "step", "asked", "learned", "ended"])
    text: str = ""
    step: Step | None = None
    commit: CommitKind | None = None
    pictured: bool = False


class Device(BaseModel):
    name: str
    model: str = ""
    state: str = Field("device", description="As adb says it: `device` is ready.")
    run: str | None = Field(None, description="The latest run on it.")
    busy: bool = False
    teaching: str | None = Field(None, description="The task that a person is showing.")


class Tap(Given):
    do: Literal["tap", "long_press"]
    x: Thousandths
    y: Thousandths


class Swipe(Given):
    do: Literal["swipe"]
    x1: Thousandths
    y1: Thousandths
    x2: Thousandths
    y2: Thousandths


class Press(Given):
    do: Literal["press"]
    key: Key


class Type(Given):
    do: Literal["type"]
    text: str


Input = Annotated[Tap | Swipe | Press | Type, Field(discriminator="do")]


class Teaching(Given):
    task: str


class SkillText(Given):
    yaml: str = Field(max_length=1_000_000)


class Retirement(Given):
    retired: StrictBool


class SkillSummary(BaseModel):
    name: str
    version: int
    app: str
    says: list[str]
    commits: list[CommitKind]
    uses: int
    successes: int
    retired: bool


class Skill(SkillSummary):
    slots: dict[str, list[str]] = Field(description="Those that take a value, with examples.")
    secrets: list[str]
    steps: list[str]
    yaml: str


class Lesson(BaseModel):
    id: str
    text: str
    task: str
    app: str
    run: str


class Way(BaseModel):
    start: int
    end: int
    action: str


class AppMap(BaseModel):
    """Its screens are numbered from 0."""

    app: str
    screens: int
    ways: list[Way]
    popups: list[str] = Field(description="What closes each.")


class Memory(BaseModel):
    lessons: list[Lesson]
    maps: list[AppMap]
