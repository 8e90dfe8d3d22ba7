"""Where a replay stands, and the moves that it can ask for."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from dejatap.actions.call import Call
from dejatap.errors import InputError
from dejatap.language.dates import day_of
from dejatap.skills.skill import Skill
from dejatap.skills.slots import written
from dejatap.skills.steps import Part, Step
from dejatap.skills.wording import fill, names_in

P = TypeVar("P", bound=Part)
Picture = Callable[[], bytes | None]


class _State(BaseModel):
    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Search(_State):
    """The scrolling that the due step has done."""

    scrolls: int = 0
    turned: bool = False
    hid_keyboard: bool = False
    mark: str = ""
    """What the list showed before the last scroll."""
    rows: tuple[tuple[str, ...], ...] = ()
    """The texts of the rows passed so far, each title first."""
    chosen: tuple[str, ...] | None = None
    """Empty when the judge found no row good enough."""
    pages: tuple[str, ...] = ()
    """A mark of each page that was turned."""
    tabs: tuple[str, ...] = ()
    """Those that were looked through."""
    passed: int = 0
    """How many rows the turned pages held."""

    @property
    def begun(self) -> bool:
        return bool(self.scrolls or self.turned or self.pages)


class Cursor(_State):
    at: int = 0
    inner: int | None = None
    """The due step of a `for_each`; None between its rounds."""
    values: dict[str, str] = {}
    """The slots as steps write them, and what was chosen, composed or read."""
    months: dict[str, tuple[int, bool]] = {}
    """For a date that steps write as its day alone: its month, and whether that is this one."""
    skip_rows: tuple[str, ...] = Field((), exclude=True)
    """Thousands in a long loop, so whoever stores a cursor puts them back."""
    handled: tuple[str, ...] = ()
    """The titles of the rows that this replay has taken up."""
    rounds: int = 0
    search: Search = Search()
    notes: tuple[tuple[str, JsonValue], ...] = ()
    """Each question that a `read` asked, with its answer."""
    floor: int = 0
    """The steps before this one include one that must not be taken again."""
    barred: bool = False
    """The reasoner did something that cannot be repeated, and it is not known which step it was."""
    helped: bool = False
    """The reasoner has taken a step since the due one stopped fitting."""
    rewinds: int = 0
    opened: bool = False
    left: str = ""
    """The digest of the screen that the last step should have changed."""
    before_commit: tuple[int, ...] | None = None
    """How often each sign of completion was met just before the last commit."""

    @property
    def origin(self) -> tuple[int, ...]:
        return (self.at,) if self.inner is None else (self.at, self.inner)

    def filled(self, part: P) -> P:
        return part.map_text(lambda text: fill(text, self.values))

    def knowing(self, name: str, value: JsonValue) -> Self:
        """With a value that later steps may use, such as what a caller's action returned."""
        return self.but(values={**self.values, name: "" if value is None else str(value)})

    def due(self, skill: Skill) -> Step | None:
        if self.at >= len(skill.steps):
            return None
        step = skill.steps[self.at]
        return step.for_each.steps[self.inner] if step.for_each and self.inner is not None else step

    def advanced(self, skill: Skill) -> Self:
        loop = skill.steps[self.at].for_each
        if loop is None or self.inner is None:
            return self.but(at=self.at + 1, rounds=0, search=Search(), helped=False)
        inner = self.inner + 1 if self.inner + 1 < len(loop.steps) else None
        return self.but(inner=inner, search=Search(), helped=False)


@dataclass(frozen=True)
class Act:
    call: Call
    origin: tuple[int, ...]
    then: Cursor
    changes: bool | None = None
    """Whether the screen changed after it when it was learned; None if unknown."""
    keeps: str | None = None
    """For a caller's own action: pass its result to `then.knowing` under this name."""
    opens: bool = False
    """It opened a page when it was learned."""
    at_rest: bool = False
    """It holds only if the screen has stopped changing."""


@dataclass(frozen=True)
class Judge:
    kind: Literal["choose", "compose", "read"]
    question: str
    options: Sequence[str]
    answered: Callable[[JsonValue], Cursor]
    rows: Sequence[Sequence[str]] = ()
    """The texts that each option was made from."""


@dataclass(frozen=True)
class Finished:
    evidence: Sequence[str]
    answer: JsonValue = None


@dataclass(frozen=True)
class Misfit:
    reason: str


Move = Act | Judge | Finished | Misfit


def start(
    skill: Skill, slots: Mapping[str, str], today: date, skip_rows: Collection[str] = ()
) -> Cursor:
    parts: list[Part] = [*skill.steps, *skill.done_when]
    used = {name for part in parts for text in part.texts() for name in names_in(text)}
    values, months = {}, {}
    for name, slot in skill.slots.items():
        if name in slots:
            values[name] = written(slots[name], slot, today)
            day = day_of(slots[name], today) if slot.type == "date" else None
            if day and slot.format and not re.search("%-?[mbB]", slot.format):
                months[name] = day.month, day.month == today.month
        elif slot.secret:
            values[name] = f"{{secret:{name}}}"
        elif name in used:
            raise InputError(
                f"The skill {skill.name} needs a value for {name}.",
                fix=f"Give one, as in: {skill.says[0]}",
            )
    return Cursor(values=values, months=months, skip_rows=tuple(skip_rows))
