"""What the guard is told, and what it answers."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from dejatap.actions.call import CommitKind
from dejatap.guard.places import Place
from dejatap.screen import Signature

Stage = Literal["buy", "order", "act", "confirm", "code"]
"""How far along a control is: "Buy now", "Place order", "Pay", a dialog's "OK", the PIN."""


class Commit(BaseModel):
    """A step that cannot be undone, with what the screen says that it would do."""

    model_config = ConfigDict(frozen=True)

    kind: CommitKind
    control: str = ""
    object: str = ""
    """What it is done to: the items, the recipient, the row. Empty when that cannot be read."""
    parts: tuple[str, ...] = ()
    """The names in `object`, one by one."""
    amount: Decimal | None = None
    currency: str = ""
    recipient: str = ""
    items: tuple[str, ...] = ()
    message: str = ""
    shown: tuple[str, ...] = ()
    """The lines of the screen that a person needs in order to say yes."""
    stage: Stage = "act"
    page: Signature | None = None
    guessed: bool = False
    """The control has no label, and only its screen suggests the kind."""
    made_for: str = ""
    """The row that was last picked before it."""

    @model_validator(mode="before")
    @classmethod
    def _with_parts(cls, given: Any) -> Any:
        """Older journals have only the names joined."""
        if isinstance(given, dict) and "parts" not in given and given.get("object"):
            listed = given.get("page") and (
                given["kind"] in ("pay", "delete") or given.get("recipient")
            )
            return given | {"parts": given["object"].split(", ") if listed else [given["object"]]}
        return given

    @property
    def fingerprint(self) -> str:
        """What a yes holds for."""
        amount = None if self.amount is None else str(self.amount.normalize())
        app = self.page.app if self.page else ""
        facts = [self.kind, app, self.control, self.object, amount, self.recipient, self.message]
        return hashlib.sha256(json.dumps([*facts, self.items]).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Safe:
    """It only looks or moves about, so it may be retried, probed with and kept in a map."""


@dataclass(frozen=True)
class Changes:
    """It alters something that can be put back."""

    repeatable: bool = False
    """A second time leaves things as the first did."""


@dataclass(frozen=True)
class Unknown:
    """Nothing says what it does. It is never retried, and in a risky place is settled first."""

    control: str
    key: str
    """The same for this control, caption and dialog text in every run."""
    place: Place | None = None
    presumed: Commit | None = None
    """What it is taken for until it is settled, where its place tells."""
    acts: bool = False
    """Its caption or id is that of an action, or it has neither."""
    shown: tuple[str, ...] = ()


Risk = Safe | Changes | Commit | Unknown


@dataclass(frozen=True)
class Policy:
    """What the user allowed beforehand."""

    allow: frozenset[CommitKind] = frozenset()
    max_spend: Decimal | None = None
    only_apps: frozenset[str] = frozenset()
    """Packages, and the labels that the launcher gives them. Empty means any app."""


@dataclass(frozen=True)
class Wanted:
    """What the task asks for, and what this run did about it."""

    task: str = ""
    values: Mapping[str, str] = field(default_factory=dict)
    picked: Sequence[str] = ()
    """The labels and row texts of what it tapped."""
    typed: Sequence[str] = ()
    row: str = ""
    """The title of the row that it last picked."""
    by_skill: bool = False
    """A skill takes this step, so a further commit is its design and no second attempt."""


@dataclass(frozen=True)
class Ledger:
    """What has been sent and agreed to so far."""

    sent: Sequence[Commit] = ()
    """The commits of the `Go` rulings that were sent in this run and loop round, oldest first."""
    follows: bool = False
    """The last of `sent` was the last step and the screen has moved on."""
    approved: Collection[str] = ()
    """Fingerprints with an unused yes."""
    spent: Decimal = Decimal(0)
    shown: bool = True
    """The outcome of the last of `sent` has shown."""
    doubts: Sequence[str] = ()
    """Reasons to ask about any commit, whatever is allowed."""


@dataclass(frozen=True)
class Go:
    commit: Commit | None = None
    cost: Decimal = Decimal(0)
    """What this adds to `Ledger.spent`."""


@dataclass(frozen=True)
class Ask:
    """It needs a person's yes."""

    commit: Commit
    question: str


@dataclass(frozen=True)
class Repeat:
    """It was sent once already: only a fresh yes sends it again, whatever the policy allows."""

    commit: Commit
    question: str


@dataclass(frozen=True)
class Refuse:
    reason: str
