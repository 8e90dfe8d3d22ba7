"""A reasoner around a model made for phones, which may be able to decide steps and nothing else."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from pydantic import JsonValue

from dejatap.actions.call import Call, Does
from dejatap.errors import ModelError, ModelUnreachable, NeedsModel
from dejatap.reasoning.protocol import (
    Assignment,
    Brief,
    Case,
    Decision,
    Failure,
    Goal,
    Judgment,
    Plan,
    Reasoner,
    Reflection,
    Review,
    Situation,
    Written,
)
from dejatap.reasoning.rules import Rules
from dejatap.screen import Element, Screen
from dejatap.settings import Settings

T = TypeVar("T")
GENERAL_MODELS = "Set DEJATAP_PLANNER_MODEL and DEJATAP_REVIEWER_MODEL to a general model."


class StepsFirst:
    """Where the model cannot plan, the task is one goal; where it cannot review, the rules try."""

    def __init__(self, chat: Reasoner, settings: Settings, tell: Callable[[str], None]) -> None:
        self.name, self.usage = chat.name, chat.usage
        self._chat = chat
        self._planner, self._reviewer = settings.planner_model, settings.reviewer_model
        self._tell = tell
        self._writes_json: bool | None = None

    def plan(self, brief: Brief) -> Plan:
        with suppress(NeedsModel):
            return self._asked(self._planner, lambda: self._chat.plan(brief))
        with suppress(NeedsModel):
            return Rules().plan(brief)
        return Plan(goals=[Goal(text=brief.task)])

    def decide(self, situation: Situation) -> Decision:
        return self._chat.decide(situation)

    def review(self, case: Case) -> Review:
        try:
            return self._asked(self._reviewer, lambda: self._chat.review(case))
        except NeedsModel:
            # The rules know one way to do a task, so their "not done" proves nothing.
            with suppress(NeedsModel):
                if (review := Rules().review(case)).status == "done":
                    return review
            raise

    def reflect(self, failure: Failure) -> Reflection:
        return self._asked(self._planner, lambda: self._chat.reflect(failure))

    def confirm(self, task: str, skill: str, slots: Sequence[str]) -> dict[str, str] | None:
        return self._asked(self._planner, lambda: self._chat.confirm(task, skill, slots))

    def settle(
        self,
        call: Call,
        screen: Screen,
        element: Element | None,
        screenshot: Callable[[], bytes | None],
    ) -> Does | None:
        return self._asked(
            self._reviewer, lambda: self._chat.settle(call, screen, element, screenshot)
        )

    def choose(self, judgment: Judgment) -> int | None:
        return self._asked(self._planner, lambda: self._chat.choose(judgment))

    def write(self, assignment: Assignment) -> Written:
        return self._asked(self._planner, lambda: self._chat.write(assignment))

    def compose(self, judgment: Judgment) -> str:
        return self._asked(self._planner, lambda: self._chat.compose(judgment))

    def read(self, judgment: Judgment) -> JsonValue:
        return self._asked(self._planner, lambda: self._chat.read(judgment))

    def _asked(self, other_model: str | None, ask: Callable[[], T]) -> T:
        if other_model not in (None, self.name):
            return ask()
        if self._writes_json is not False:
            try:
                outcome = ask()
            except ModelError as error:
                if self._writes_json or isinstance(error, ModelUnreachable):
                    raise
                self._writes_json = False
                self._tell(f"{self.name} writes no JSON; from here on it only decides steps.")
            else:
                self._writes_json = True
                return outcome
        raise NeedsModel(f"{self.name} only decides steps.", fix=GENERAL_MODELS)
