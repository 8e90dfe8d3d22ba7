"""What the graphs checkpoint. Screens and skills are references into the journal's store."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, JsonValue

from dejatap.actions.call import Call
from dejatap.guard import Commit
from dejatap.reasoning.protocol import Goal, Plan
from dejatap.runs.events import Asked, Source
from dejatap.screen import Bounds, Signature
from dejatap.skills.replay import Cursor


class Pending(BaseModel):
    """A step that is decided and not yet taken."""

    call: Call
    source: Source
    on: str = ""
    """The screen that it was decided on, where that matters."""
    changes: bool | None = None
    origin: tuple[int, ...] | None = None
    then: Cursor | None = None
    keeps: str | None = None
    thought: str = ""
    expect: str = ""
    reply: str = ""


class Given(BaseModel):
    """What the caller of a steered run says next: a step, or else that the task is done."""

    step: Pending | None = None
    quotes: list[str] = []
    learn: bool = True


class Cleared(BaseModel):
    """The step that the guard has let through, and what came of sending it."""

    step: int
    commit: Commit | None = None
    cost: Decimal = Decimal(0)
    error: str = ""
    returned: JsonValue = None


class Outcome(BaseModel):
    """How a try ended. `claimed` is the reasoner's word and `shown` the skill's own check."""

    kind: Literal["claimed", "shown", "unsure", "stuck", "refused"]
    reason: str = ""
    answer: JsonValue = None
    evidence: list[str] = []


class Work(BaseModel):
    """One try at one goal."""

    goal: Goal
    index: int = 0
    attempt: int = 1
    begun: int = 0
    """How many steps the run had taken when this try began."""
    values: dict[str, str] = {}
    wants_answer: bool = False
    errand: bool = False
    """It ends once the queue is empty."""

    skills: list[str] = []
    """The version being followed, then the others."""
    switched: int = 0
    """How many steps the run had taken when it changed to this version."""
    slots: dict[str, str] = {}
    cursor: Cursor | None = None
    earlier: Cursor | None = None
    """Where the cursor stood before the last replayed step."""
    following: bool = True
    heading: Signature | None = None

    queue: list[Pending] = []
    cleared: Cleared | None = None
    missed: int | None = None
    """A `set` step that left its switch as it was, until its page is seen to be unharmed."""
    question: Asked | None = None

    notes: list[str] = []
    noted: int = 0
    """How many steps the run had taken at the last new note."""
    advice: list[str] = []
    example: str = ""
    warning: str = ""
    crop: Bounds | None = None
    idle: int = 0
    """Decisions since the last step."""
    waited: str = ""
    """The content that has been waited out in vain."""

    outcome: Outcome | None = None


class Reviewing(BaseModel):
    work: Work
    claimed_on: str
    probes: int = 0
    probe: list[Call] = []
    objection: str = ""
    status: Literal["done", "partly", "not_done"] = "not_done"
    reasons: str = ""
    advice: str = ""
    evidence: list[str] = []
    quotes: list[str] = []
    closed: bool = False
    reviewed: bool = False
    """The Reviewer judged it, rather than the skill's own check alone."""


class Supervision(BaseModel):
    """The Master's state."""

    given: Given | None = None
    plan: Plan | None = None
    index: int = 0
    attempt: int = 1
    recalled: list[str] = []
    """The skill for the whole task, then its other versions."""
    slots: dict[str, str] = {}
    confirmed: bool = False
    example: str = ""
    advice: list[str] = []
    work: Work | None = None
    review: Reviewing | None = None
    failure: str = ""
    notes: list[str] = []
    answer: JsonValue = None
    evidence: list[str] = []
