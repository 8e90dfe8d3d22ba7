"""What a policy is given, and what it may answer. Policies change nothing; the Worker does."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from dejatap.agent.run import Run
from dejatap.agent.state import Outcome, Pending, Work
from dejatap.runs.events import Asked, Event
from dejatap.runs.journal import Record
from dejatap.screen import Screen
from dejatap.skills.skill import Skill


@dataclass(frozen=True)
class View:
    work: Work
    run: Run
    misfit: str = ""
    """Why the skill that was being followed does not fit this screen."""
    decided_on: Screen | None = None
    """The screen that a slow decision was made on, in place of the latest reading."""

    @property
    def screen(self) -> Screen:
        return self.decided_on or self.run.watch.screen

    @property
    def steps(self) -> list[Record]:
        """Those of this try."""
        return self.run.journal.steps[self.work.begun :]

    @property
    def last(self) -> Record | None:
        return next(reversed(self.steps), None)

    @property
    def skill(self) -> Skill:
        return self.run.skill(self.work.skills[0])


@dataclass(frozen=True)
class _Move:
    _: KW_ONLY
    work: Work | None = None
    """The try as it is to stand from now on, where that differs."""
    events: Sequence[Event] = ()
    """For the journal."""


@dataclass(frozen=True)
class Do(_Move):
    steps: Sequence[Pending]


@dataclass(frozen=True)
class Ask(_Move):
    question: Asked


@dataclass(frozen=True)
class Wait(_Move):
    """Decide again once this holds or the time is up; with no condition, at once."""

    until: Callable[[Screen], object] | None = None
    seconds: float = 0


@dataclass(frozen=True)
class Finish(_Move):
    outcome: Outcome


@dataclass(frozen=True)
class Pass(_Move):
    """Leave the decision to the next policy."""

    misfit: str = ""


Move = Do | Ask | Wait | Finish | Pass
Policy = Callable[[View], Move]


def first_of(policies: Sequence[Policy], view: View) -> Move:
    """For policies that pass without a word."""
    moves = (policy(view) for policy in policies)
    return next((move for move in moves if not isinstance(move, Pass)), Pass())


def stuck(reason: str) -> Outcome:
    return Outcome(kind="stuck", reason=reason.strip())
