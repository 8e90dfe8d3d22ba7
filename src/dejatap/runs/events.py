"""What a journal holds. The terminal, results, reports and learning all derive from these."""

import time
from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter

from dejatap.actions.call import Call, Verdict
from dejatap.actions.taken import Source
from dejatap.guard import Commit

Status = Literal["done", "failed", "paused", "stopped"]


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True)

    at: float = Field(default_factory=time.time)


class Started(Entry):
    """A process took up the run, for the first time or again."""

    kind: Literal["started"] = "started"
    device: str
    reasoner: str


class Recalled(Entry):
    kind: Literal["recalled"] = "recalled"
    verdict: str
    skill: str = ""
    version: int = 0
    slots: dict[str, str] = {}


class Planned(Entry):
    kind: Literal["planned"] = "planned"
    goals: list[str]
    signs: list[str] = []
    values: dict[str, str] = {}
    limits: list[str] = []


class Trying(Entry):
    kind: Literal["trying"] = "trying"
    goal: int
    text: str
    attempt: int


class Acting(Entry):
    """Written before the input is sent, so that a resumed run never sends it again."""

    kind: Literal["acting"] = "acting"
    step: int
    goal: int
    attempt: int
    call: Call
    source: Source
    before: str
    """A reference to the stored screen, as `after` is."""
    content: str = ""
    """The digest of that screen's content, or nothing where it was blind."""
    app: str = ""
    row: tuple[str, ...] = ()
    """The texts of the target's row, its title first."""
    lasting: bool = False
    """It is not known to be safe to repeat."""
    risk: Literal["safe", "changes", "commit", "unknown", ""] = ""
    """Empty in the journals of earlier releases."""
    control: str = ""
    """The key of the control, where its risk was unknown."""
    origin: tuple[int, ...] | None = None
    thought: str = ""
    expect: str = ""
    reply: str = ""


class Committing(Entry):
    """Synced before the input: after a crash, this with no outcome means "may have happened"."""

    kind: Literal["committing"] = "committing"
    step: int
    goal: int
    commit: Commit
    cost: Decimal = Decimal(0)


class Acted(Entry):
    kind: Literal["acted"] = "acted"
    step: int
    after: str
    verdict: Verdict
    change: str
    """The kind of change that code saw."""
    detail: str = ""
    cause: str = ""
    toast: str = ""
    appeared: tuple[str, ...] = ()
    returned: JsonValue = None


class Pictured(Entry):
    """The screenshot before a step."""

    kind: Literal["pictured"] = "pictured"
    step: int
    picture: str


class Judged(Entry):
    """The reasoner's verdict on a step, given as it decides the next."""

    kind: Literal["judged"] = "judged"
    step: int
    verdict: Verdict
    cause: str = ""
    progress: float | None = None


class Spent(Entry):
    kind: Literal["spent"] = "spent"
    purpose: str
    calls: int
    input: int
    output: int
    seconds: float = 0


class Asked(Entry):
    kind: Literal["asked"] = "asked"
    wants: Literal["approval", "answer", "person"]
    text: str
    subject: str
    """What an answer holds for, and nothing else."""
    shown: tuple[str, ...] = ()
    control: str = ""
    """The key of an unknown control, which the answer "safe" settles."""
    screen: str = ""
    """A reference to the screen that it was asked on."""


class Answered(Entry):
    kind: Literal["answered"] = "answered"
    subject: str
    yes: bool = True
    text: str = ""


class Moved(Entry):
    """The run went on after a pause, in which a person may have used the phone."""

    kind: Literal["moved"] = "moved"
    how: Literal["content", "page", "unknown", "same"]
    """How the screen differs from the one that the run left."""
    in_hand: bool = False
    """The pause was for a person's hands: they stopped the run, or it asked for their help."""
    steps: int
    """How many the run had taken."""
    left: str = ""


class Reviewed(Entry):
    kind: Literal["reviewed"] = "reviewed"
    goal: int
    status: Literal["done", "partly", "not_done"]
    by: Literal["reviewer", "skill", "person"] = "reviewer"
    reasons: str = ""
    advice: str = ""
    evidence: list[str] = []
    picture: str = ""
    screen: str = ""
    """A reference to the stored screen that was judged."""
    clock: datetime | None = None
    """The device's own, where a reasoner judged."""


class Reflected(Entry):
    kind: Literal["reflected"] = "reflected"
    wrong: str
    cause: str
    instead: str
    lesson: str = ""


class Recovering(Entry):
    kind: Literal["recovering"] = "recovering"
    level: int
    cause: str
    """Level 0 is watching: waiting something out, or dismissing it."""


class Learned(Entry):
    kind: Literal["learned"] = "learned"
    skill: str
    version: int


class Noted(Entry):
    kind: Literal["noted"] = "noted"
    text: str


class Ended(Entry):
    kind: Literal["ended"] = "ended"
    status: Status
    final: bool = True
    """False when `resume` can go on from here."""
    reason: str = ""
    answer: JsonValue = None
    evidence: list[str] = []
    picture: str = ""
    """A reference to the last screen's picture, where the run gave up or learned."""
    screen: str = ""
    """A reference to the screen that it left, where it can go on."""


Event = (
    Started
    | Recalled
    | Planned
    | Trying
    | Acting
    | Committing
    | Acted
    | Pictured
    | Judged
    | Spent
    | Asked
    | Answered
    | Moved
    | Reviewed
    | Reflected
    | Recovering
    | Learned
    | Noted
    | Ended
)
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
NOTHING_CHANGED = "Nothing changed."
RECOVERY_LEVELS = (
    "watch",
    "retry",
    "restart the app",
    "go to the last good screen",
    "plan again",
    "give up",
)
