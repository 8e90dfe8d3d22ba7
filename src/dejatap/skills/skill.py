"""A skill: a learned or written way to do a task, with slots for the values that vary."""

from collections.abc import Iterator
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from dejatap.actions.call import CommitKind
from dejatap.skills.slots import Slot
from dejatap.skills.steps import Name, Sign, Step, Text
from dejatap.skills.wording import names_in

FORMAT = 1


class Flaw(ValueError):
    """A fault that only shows across a skill's fields, and the field to point at."""

    def __init__(self, message: str, *where: str | int) -> None:
        super().__init__(message)
        self.where = where


class Skill(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    name: Text
    version: int = Field(1, ge=1)
    app: str = ""
    app_version: str = ""
    intent: str = ""
    tags: list[str] = []
    run: str = ""
    """The run that taught it."""
    by_rules: bool = False
    says: list[Text] = Field(min_length=1)
    slots: dict[Name, Slot] = {}
    steps: list[Step] = Field(min_length=1)
    done_when: list[Sign] = []

    @property
    def is_open_to_rules(self) -> bool:
        """What a model or a person's taps taught may hold more than the built-in rules can see."""
        written = not (self.goals or any(step.page for step in self.steps))
        return self.by_rules or written

    @field_validator("says", "tags", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if self.goals and len(self.goals) < len(self.steps):
            raise Flaw("mixes do with other steps; a plan has only do steps", "steps")
        return self.check_names()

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
        return tuple(dict.fromkeys(step.commit for step in self.walk() if step.commit))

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
        lines = [self.says[0]]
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
