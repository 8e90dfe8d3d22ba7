"""A skill: a learned or written way to do a task, with slots for the values that vary."""

import ast
from collections.abc import Iterator
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from dejatap.actions.call import CommitKind
from dejatap.screen import Locator, Signature
from dejatap.skills.slots import Slot
from dejatap.skills.steps import Name, Sign, Step, Text
from dejatap.skills.wording import names_in

STEPS_FORMAT, PROGRAM_FORMAT = 1, 2
FORMAT = PROGRAM_FORMAT
LONGEST_PROGRAM = 20_000


class Flaw(ValueError):
    """A fault that only shows across a skill's fields, and the field to point at."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


class Skill(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True, serialize_by_alias=True)

    format: int = Field(STEPS_FORMAT, ge=1, le=FORMAT)
    name: Text
    version: int = Field(1, ge=1)
    app: str = ""
    app_version: str = ""
    intent: str = ""
    tags: list[str] = []
    run: str = ""
    """The run that taught it."""
    by_rules: bool = False
    about: str = ""
    says: list[Text] = Field(min_length=1)
    slots: dict[Name, Slot] = {}
    steps: list[Step] = []
    done_when: list[Sign] = []
    program: str = Field("", max_length=LONGEST_PROGRAM)
    declared: tuple[CommitKind, ...] = Field((), alias="commits")
    """What a program's traces committed. It only informs: the guard rules on each step."""
    controls: dict[Name, Locator] = {}
    states: dict[Name, dict[str, str]] = {}
    """What a control looks like in each of its states, as small PNGs in base64."""
    pages: list[Signature] = []
    """Those that a program's traces saw, starting with the app's first."""
    row_pages: list[Signature] = []
    """Those that a row opened, and that showed its title."""
    layouts: dict[str, list[str]] = {}
    """For each layout that a step of a trace was taken on, those that then came to rest."""

    @property
    def is_open_to_rules(self) -> bool:
        """What a model or a person's taps taught may hold more than the built-in rules can see."""
        written = not (self.program or self.goals or any(step.page for step in self.steps))
        return self.by_rules or written

    @field_validator("says", "tags", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.program:
            self._check_program()
        elif not self.steps:
            raise Flaw("is empty" if "steps" in self.model_fields_set else "is missing", "steps")
        if self.goals and len(self.goals) < len(self.steps):
            raise Flaw("mixes do with other steps; a plan has only do steps", "steps")
        return self.check_names()

    def _check_program(self) -> None:
        if self.format < PROGRAM_FORMAT:
            raise Flaw(f"must be {PROGRAM_FORMAT} for a skill with a program", "format")
        if self.steps or self.done_when:
            raise Flaw("cannot stand beside steps or done_when", "program")
        try:
            body = ast.parse(self.program).body
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            raise Flaw(
                f"is not Python: {error}".replace("<unknown>, ", "its "), "program"
            ) from None
        runs = [each for each in body if isinstance(each, ast.FunctionDef) and each.name == "run"]
        if not runs or {each.arg for each in runs[-1].args.args} != set(self.slots):
            raise Flaw(f"needs `def run({', '.join(self.slots)}):`", "program")

    @property
    def opens_app(self) -> bool:
        return "open_app(" in self.program or bool(self.steps and self.steps[0].open_app)

    def check_names(self) -> Self:
        for index, wording in enumerate(self.says):
            _check_names([wording], set(self.slots), "says", index)
        known = set(self.slots)
        for index, step in enumerate(self.steps):
            given = {inner.gives for inner in step.walk() if inner.gives}
            _check_names(step.texts(), known | given if step.for_each else known, "steps", index)
            known |= given
        for index, sign in enumerate(self.done_when):
            _check_names(sign.texts(), known, "done_when", index)
        return self

    def walk(self) -> Iterator[Step]:
        for step in self.steps:
            yield from step.walk()

    @property
    def commits(self) -> tuple[CommitKind, ...]:
        return self.declared or tuple(dict.fromkeys(s.commit for s in self.walk() if s.commit))

    @property
    def key_steps(self) -> list[Step]:
        """The steps that change the page, enter text or commit."""
        return [
            step
            for step in self.walk()
            if step.commit or step.type or step.open_app or step.effect in ("page", "app")
        ]

    @property
    def goals(self) -> list[str]:
        return [step.do for step in self.steps if step.do]

    def outline(self) -> str:
        lines = [self.says[0], *filter(None, [self.about, self.program.rstrip()])]
        lines += [f"{number}. {step.describe()}" for number, step in enumerate(self.steps, 1)]
        if signs := [sign.describe() for sign in self.done_when if not sign.page]:
            lines.append(f"done when: {'; '.join(signs)}")
        return "\n".join(lines)


def _check_names(texts: list[str], known: set[str], *where: str | int) -> None:
    for text in texts:
        for name in names_in(text):
            if name not in known:
                raise Flaw(
                    f"uses {{{name}}}, which is neither a slot nor read by an earlier step", *where
                )
