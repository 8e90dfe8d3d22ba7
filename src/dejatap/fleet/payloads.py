"""What Temporal stores. Histories outlive a release, so these are stored formats."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict

from dejatap.actions.call import CommitKind
from dejatap.runs.result import Result

WORKFLOW = "dejatap.task"
STANDING = "dejatap"
"""The memo field with a task's `Standing`, which can be read while no worker is up."""
Status = Literal["queued", "running", "waiting", "paused", "done", "failed", "stopped"]


class Payload(BaseModel):
    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1


class Loop(Payload):
    times: int | None = None
    seconds: float | None = None
    rest: tuple[float, float]


class Ticket(Payload):
    """What a submitter asks for."""

    task: str
    device: str | None = None
    labels: tuple[str, ...] = ()
    allow: tuple[CommitKind, ...] = ()
    max_spend: Decimal | None = None
    only_apps: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    """Names only."""
    hint: str = ""
    loop: Loop | None = None


class Seat(Payload):
    """The phone that has taken a task."""

    phone: str
    store: str
    """The mark of the store where the run is kept."""


class Question(Payload):
    number: int = 0
    """Counted through the whole task, from 1."""
    place: int
    """Where the pause is in its run's journal."""
    wants: Literal["approval", "answer", "person"]
    text: str
    shown: tuple[str, ...] = ()


class Reply(Payload):
    done: bool = False
    """The person has finished the task by hand."""
    to: Question
    yes: bool = True
    text: str | None = None


class Job(Payload):
    """A task, and how far it has come."""

    ticket: Ticket
    id: str = ""
    seat: Seat | None = None
    begun: bool = False
    """The phone may have got this round, which no other phone may then take."""
    reply: Reply | None = None
    questions: int = 0
    round: int = 1
    failures: int = 0
    """Rounds that have failed in a row."""
    until: float | None = None
    waiting_since: float | None = None
    result: Result | None = None


class Report(Payload):
    """What came of one attempt at a job."""

    state: Literal["over", "paused", "later", "unfit", "refused"]
    """It has ended; it waits for a person; it can go on later; the phone did not take it; or it
    cannot be done as things are set up."""
    reason: str = ""
    result: Result | None = None
    question: Question | None = None
    round: int = 1


class Standing(Payload):
    """What `fleet status` shows."""

    id: str = ""
    task: str
    status: Status = "queued"
    reason: str = ""
    phone: str | None = None
    round: int | None = None
    question: Question | None = None
    result: Result | None = None

    @property
    def is_over(self) -> bool:
        return self.status in ("done", "failed", "stopped")


class Timetable(Payload):
    """A schedule's memo."""

    id: str
    task: str
    cron: str
