"""Everything that a caller asked of a run, kept so that another process can resume it."""

from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from dejatap.actions.call import Call, CommitKind

SCHEDULED = "schedule:"
"""How the key of a schedule's run begins."""


class Round(BaseModel):
    """A run's place in a loop."""

    model_config = ConfigDict(frozen=True)

    loop: str
    number: int = 1
    times: int | None = None
    until: float | None = None
    rest: tuple[float, float] = (30, 60)


class Order(BaseModel):
    model_config = ConfigDict(frozen=True)

    task: str
    key: str | None = None
    allow: tuple[CommitKind, ...] = ()
    max_spend: Decimal | None = Field(None, ge=0)
    purse: str | None = None
    """Runs with one purse share `max_spend`."""
    only_apps: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    """Names only."""
    spelled: dict[str, str] = Field({}, exclude=True, repr=False)
    """The secrets that the task gave in the clear. Never stored."""
    spelled_names: tuple[str, ...] = ()
    notify: tuple[str, ...] = Field((), exclude=True)
    """Never stored: these addresses hold tokens."""
    alerts: tuple[str, ...] = ()
    """The names of those addresses that were given by name."""
    hint: str = ""
    instructions: str = ""
    first: tuple[Call, ...] = ()
    answer_schema: dict[str, JsonValue] | None = None
    extent: Literal["task", "action", "steered", "review"] = "task"
    """All of the task; one action for it with no review; the steps that the caller gives one by
    one; or no action, only a review."""
    replay_only: bool = False
    """Fail where the run would explore, heal or recover, and write no memory."""
    skill: str | None = None
    """YAML of the skill to follow, in place of recall."""
    slots: dict[str, str] = {}
    round: Round | None = None
    settings: dict[str, JsonValue] = {}
    """The models and limits that the run began with."""
