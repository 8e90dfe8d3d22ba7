"""What the API takes and gives."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from dejatap.actions.call import CommitKind
from dejatap.devices.protocol import Key
from dejatap.errors import Check
from dejatap.memory.preferences import Preference
from dejatap.runs.result import Step, StepCounts, Tokens

LONGEST_TEXT = 10_000
Thousandths = Annotated[int, Field(ge=0, le=1000, description="Thousandths of the screen.")]
Picture = Annotated[str | None, Field(description="A path under /api.")]


class Given(BaseModel):
    # A misspelt limit must not pass for no limit.
    model_config = ConfigDict(extra="forbid", str_max_length=LONGEST_TEXT)


class Problem(BaseModel):
    error: str
    fix: str


class Consent(Given):
    device: str | None = Field(None, description="May be left out where there is one phone.")
    allow: list[CommitKind] = []
    max_spend: Decimal | None = Field(None, ge=0, le=10**12)
    only_apps: list[str] = []
    secrets: list[str] = Field([], description="Names of variables in the server's environment.")
    notify: list[str] = Field([], description="Names of saved addresses for alerts.")


class NewRun(Consent):
    """A task, or a skill with values for its slots."""

    task: str | None = None
    skill: str | None = None
    slots: dict[str, str] = {}
    passwords: dict[str, str] = Field(
        {}, repr=False, description="Values of secrets by name, for this run. Never stored."
    )
    key: str | None = Field(
        None, min_length=1, description="A second run with this key returns or resumes the first."
    )
    replay_only: StrictBool = Field(False, description="Fail at a step that does not fit.")


class NewSchedule(Consent):
    task: str
    cron: str = Field(examples=["0 8 * * *"], max_length=200)
    zone: str | None = Field(None, examples=["Asia/Shanghai"], max_length=100)


class Reply(Given):
    """Empty, it lets a run go on. An approval or an answer must name its question."""

    question: int | None = None
    approve: StrictBool | None = None
    done: StrictBool = Field(False, description="The person has finished the task themselves.")
    answer: str | None = None


class Question(BaseModel):
    id: int
    wants: Literal["approval", "answer", "person"]
    text: str
    shown: list[str]
    settles: bool = False
    """It is about an unknown control, and takes the answer "safe"."""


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
    gave_up: bool = Field(description="It is `stopped`, and not by a person.")


class Run(RunSummary):
    question: Question | None
    picture: Picture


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
    taught: list[str] = Field([], description="Its steps so far.")
    waiting: dict[str, str] = Field({}, description="The tasks that wait for a person, by run.")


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
    append: StrictBool = False


Input = Annotated[Tap | Swipe | Press | Type, Field(discriminator="do")]


class Teaching(Given):
    task: str


class Base(Given):
    """The skill that an edit began from. A new skill has no name here."""

    name: str = ""
    version: int = 0


class SkillText(Given):
    yaml: str = Field(max_length=1_000_000)
    base: Base | None = Field(None, description="With it, nothing else is ever replaced.")


class SkillChange(Given):
    retired: StrictBool | None = None
    name: str | None = Field(None, max_length=200)
    version: int | None = Field(None, description="Go back to this one.")


class SkillSummary(BaseModel):
    name: str
    version: int
    app: str
    app_name: str
    says: list[str]
    examples: dict[str, str] = Field(description="A value for each slot that has had one.")
    commits: list[CommitKind]
    uses: int
    successes: int
    retired: bool


class Told(BaseModel):
    text: str
    commit: CommitKind | None = None
    picture: Picture


class Proof(BaseModel):
    """A run in which this version worked."""

    run: str
    started: datetime
    task: str
    answer: Any
    evidence: list[str]
    picture: Picture


class Version(BaseModel):
    version: int
    written: bool
    successes: int
    failures: int


class Skill(SkillSummary):
    slots: dict[str, list[str]] = Field(description="Those that take a value, with examples.")
    secrets: list[str]
    steps: list[str]
    is_program: bool
    about: str = Field(description="What a program does, in plain words.")
    told: list[Told] = Field(description="Its steps in plain words; a program's are of its proof.")
    signs: list[str] = Field(description="How it knows that it is done.")
    proof: Proof | None
    versions: list[Version]
    changes: list[str] = Field(description="A diff, from the version that is tried first to this.")
    yaml: str


class Lesson(BaseModel):
    id: str
    text: str
    task: str
    app: str
    app_name: str
    run: str


class Way(BaseModel):
    start: int
    end: int
    action: str


class AppMap(BaseModel):
    """Its screens are numbered from 0."""

    app: str
    app_name: str
    screens: int
    ways: list[Way]
    popups: list[str] = Field(description="What closes each.")


class Page(BaseModel):
    title: str = ""
    picture: Picture = None


class Memory(BaseModel):
    lessons: list[Lesson]
    preferences: list[Preference]
    maps: list[AppMap]


class Provider(BaseModel):
    name: str
    url: str
    local: bool


class Setup(BaseModel):
    model: str | None
    address: str = Field(description="The model's, without any password or query.")
    has_key: bool
    providers: list[Provider]
    alerts: dict[str, str] = Field(description="The service of each saved address, by its name.")
    device: str | None = Field(description="The only one on offer, where the server was given one.")


class NewModel(Given):
    provider: str = Field(examples=["openai", "other"])
    name: str
    base_url: str = ""
    key: str = Field("", description="Left out, the one saved for this address is used.")


class Trial(BaseModel):
    saved: bool
    checks: list[Check]


class NewLanguage(Given):
    language: Literal["auto", "en", "zh"]


class NewAddress(Given):
    name: str
    url: str


class Wifi(Given):
    address: str = Field(max_length=300)
    code: str | None = None
