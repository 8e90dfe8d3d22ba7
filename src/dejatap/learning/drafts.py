"""A success, and its steps in the form that learning works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from dejatap.actions.call import Call, CommitKind, Verdict
from dejatap.actions.scrolling import Direction
from dejatap.actions.taken import Seen
from dejatap.guard import commit_of, harmless
from dejatap.screen import Element, Locator, Row, Screen, compare
from dejatap.screen.text import has_letters, says
from dejatap.skills.skill import Skill
from dejatap.skills.steps import Effect


class Unsafe(Exception):
    """The run cannot be repeated without a guess."""


class NeedsProgram(Unsafe):
    """Only a program could repeat it on other data."""


@dataclass(frozen=True)
class Success:
    """A run, or one goal of it, that was reviewed and found done."""

    task: str
    steps: Sequence[Seen]
    today: date
    values: Mapping[str, str] = field(default_factory=dict)
    """The planner's guesses at what varies."""
    quotes: Sequence[str] = ()
    closed: bool = False
    """The only sign was that the form closed."""
    question: str = ""
    app_version: str = ""
    intent: str = ""
    run: str = ""
    last_picture: bytes | None = None
    recorded: bool = False
    """It is a recording, whose maker meant every harmless step."""
    by_rules: bool = False
    in_a_plan: bool = False
    """It is one goal of several, whose replay needs a skill for each."""
    mends: Skill | None = None
    bound: Mapping[str, str] = field(default_factory=dict)
    """The values that `mends` ran with."""


@dataclass(frozen=True)
class Draft:
    call: Call
    before: Screen
    after: Screen
    verdict: Verdict = "success"
    picture: bytes | None = None
    origin: tuple[int, ...] | None = None
    scrolled: Direction | None = None
    """The way that was scrolled to bring the target into view."""
    arrived: Screen | None = None
    """The screen before that scrolling."""
    pages: Literal["next"] | Locator | None = None
    """How pages were turned to get to the target."""
    title: str = ""
    """The value whose page they were turned to."""
    rows_passed: int = 0
    """How many of its list's rows come before those on its screen."""
    optional: bool = False
    body: tuple["Draft", ...] = ()
    """The first round, where this stands for a loop over rows."""
    rounds: int | None = None
    """How many rounds the task asked for; None for all."""

    @property
    def action(self) -> str:
        return self.call.action

    def text(self, name: str = "text") -> str:
        value = self.call.args.get(name)
        return "" if value is None else str(value)

    @property
    def address(self) -> str:
        """The page that it opens, where it names more than an app."""
        return self.text("app") if self.action == "open_app" and "/" in self.text("app") else ""

    def presses(self, key: str) -> bool:
        return self.action == "press" and self.text("key") == key

    @cached_property
    def element(self) -> Element | None:
        if self.call.target:
            return self.call.target.find(self.before)
        return self.before.focused if self.action == "type" else None

    @cached_property
    def row(self) -> Row | None:
        return self.before.row_of(self.element) if self.element else None

    @cached_property
    def name(self) -> str:
        """What its target is called."""
        locator = self.call.target.locator if self.call.target else None
        return (locator.text or locator.desc) if locator else ""

    @cached_property
    def effect(self) -> Effect:
        same = self.before.digest == self.after.digest
        return "none" if same else compare(self.before, self.after).kind

    @property
    def hides_keyboard(self) -> bool:
        gone = self.before.keyboard is not None and self.after.keyboard is None
        return gone and self.presses("back") and self.after.focused is not None

    @cached_property
    def commit(self) -> CommitKind | None:
        commit = commit_of(self.call, self.before, self.element)
        return commit.kind if commit else self.call.commit

    @cached_property
    def harmless(self) -> bool:
        return not self.commit and harmless(self.call, self.before, self.element)


def mentions(task: str, text: str) -> bool:
    return len(text) > 1 and has_letters(text) and says([task], text)
