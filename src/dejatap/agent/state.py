"""What the graphs checkpoint. Screens and skills are references into the journal's store."""

from decimal import Decimal
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, JsonValue

from dejatap.actions.call import Call
from dejatap.actions.taken import Source
from dejatap.errors import SetupError
from dejatap.guard import Commit
from dejatap.reasoning.protocol import Goal, Plan
from dejatap.runs.events import Asked
from dejatap.screen import Bounds, Signature
from dejatap.skills.replay import Cursor

FORMAT = 2
MOST_IDLE = 4
BACK = Call(action="press", args={"key": "back"})


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Pending(Frozen):
    """A step that is decided and not yet taken, and how to take it."""

    call: Call
    source: Source
    """For the journal and the policies. The guard, `act` and `check` go by the next three."""
    may: Literal["anything", "dismiss", "look"] = "anything"
    """`dismiss` never commits and may be repeated; `look` changes nothing at all."""
    picture: Literal["spare", "any", "exact"] = "any"
    """Its screenshot is taken if that costs no time; is taken; is waited for."""
    settles: bool = True
    """Afterwards, wait for the screen to rest."""
    rests_as: list[str] = []
    """Layouts that it has come to rest in before, for which one reading is enough."""
    on: str = ""
    """The screen that it was decided on, where that matters."""
    changes: bool | None = None
    """Whether the screen is known to change after it."""
    opens: bool = False
    """It was seen to open a page, which makes a row or a link safe."""
    origin: tuple[int, ...] | None = None
    then: Cursor | None = None
    """The place in the skill, once it has worked."""
    keeps: str | None = None
    readings: list[JsonValue] | None = None
    """For a program's step: what it was told since its last one."""
    unproven: bool = False
    """No trace covers the line that asks for it, so what cannot be undone needs a yes."""
    thought: str = ""
    expect: str = ""
    reply: str = ""


_MANNERS: dict[Source, dict[str, Any]] = {
    "explored": {"picture": "exact"},
    "healed": {"picture": "exact"},
    "replayed": {"picture": "spare", "settles": False},
    "given": {},
    "dismissal": {"may": "dismiss"},
    "recovery": {"may": "look"},
    "probe": {"may": "look"},
}


def pending(call: Call, source: Source, **more: Any) -> Pending:
    """A step, to be taken in the manner of those from its source."""
    return Pending(call=call, source=source, **_MANNERS[source] | more)


def upgraded(state: Any, format: int) -> Any:
    """A checkpoint's state in today's format. In format 1 a step had no manner, only a source."""
    if format > FORMAT:
        raise SetupError("This run was begun by a newer dejatap.", fix="Upgrade dejatap.")
    if format == FORMAT or not isinstance(state, dict):
        return state
    state = dict(state)
    for name in {"work", "review", "given"} & set(state):
        state[name] = upgraded(state[name], format)
    if "queue" in state:
        state["queue"] = [_MANNERS[step["source"]] | step for step in state["queue"]]
    if isinstance(step := state.get("step"), dict):
        state["step"] = _MANNERS[step["source"]] | step
    return state


class Given(BaseModel):
    """What the caller of a steered run says next: a step, or else that the task is done."""

    step: Pending | None = None
    quotes: list[str] = []
    learn: bool = True


class Cleared(Frozen):
    """The step that the guard has let through, and what came of sending it."""

    step: int
    commit: Commit | None = None
    cost: Decimal = Decimal(0)
    risk: Literal["safe", "changes", "commit", "unknown"] = "unknown"
    lasting: bool = True
    control: str = ""
    error: str = ""
    wrong: bool = False
    """It left something else than was meant."""
    returned: JsonValue = None


class Outcome(BaseModel):
    """How a try ended. `claimed` is the reasoner's word and `shown` the skill's own check."""

    kind: Literal["claimed", "shown", "unsure", "stuck", "refused"]
    reason: str = ""
    answer: JsonValue = None
    evidence: list[str] = []
    unproven: bool = False
    """A program got here by a line that no trace covers."""
    foreseen: bool = False
    """It was claimed before the last steps were taken, so to be wrong is no failed try."""


class Branch(Frozen):
    """A candidate that was rated and not tried."""

    call: Call
    on: str
    after: int
    """How many steps the run had taken when it was rated."""
    worth: float


class Work(Frozen):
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
    answers: list[JsonValue] | None = None
    """The place in a program: all that it has been told."""
    before_step: int | None = None
    """How many of those came before its last step that did more than look."""
    following: bool = True
    heading: Signature | None = None
    branches: list[Branch] = []
    """The best first."""
    dead_end: str = ""
    """Why the try is on its way back to the first of them."""
    backs: int = 0
    """How many more steps back it may take."""

    queue: list[Pending] = []
    cleared: Cleared | None = None
    taken: Pending | None = None
    """The step that was checked last, until the next decision."""
    missed: int | None = None
    """A `set` step that left its switch as it was, until its page is seen to be unharmed."""
    question: Asked | None = None
    asked_at: int = 0
    """How long the journal was then. An earlier answer is none to this question."""

    looked: int = 0
    """How often it has looked at what a person did during a pause."""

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

    @property
    def has_skill(self) -> bool:
        return self.cursor is not None or self.answers is not None

    @property
    def is_following(self) -> bool:
        return self.has_skill and self.following

    @property
    def failure(self) -> str:
        """Why an errand was not carried out, if it was not."""
        return self.outcome.reason if self.outcome and self.outcome.kind != "shown" else ""


class Reviewing(BaseModel):
    work: Work
    claimed_on: str
    probes: int = 0
    probe: list[Call] = []
    objection: str = ""
    looks: bool = False
    concluded: bool = False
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

    extent: str = "task"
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
    replan: bool = False
    reached: list[Reviewing] = []
    """The goals that have yet to be learned from."""
    notes: list[str] = []
    answer: JsonValue = None
    evidence: list[str] = []
