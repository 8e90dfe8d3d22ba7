"""The `rules` reasoner. It keeps no state: each answer follows from the task and the steps."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from dejatap.actions.call import Call
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import (
    Assignment,
    Brief,
    Case,
    Decision,
    Ending,
    Failure,
    Goal,
    Judgment,
    Plan,
    Reflection,
    Review,
    Situation,
    Usage,
)
from dejatap.reasoning.rules.finding import bare
from dejatap.reasoning.rules.instructions import OPENING, instructions_in
from dejatap.reasoning.rules.moves import Move
from dejatap.reasoning.rules.progress import progress_of
from dejatap.reasoning.rules.review import review

_VALUE_NAMES = {"search": "query", "type": "text", "show": "item", "cart": "item"}


class Rules:
    name = "rules"

    def __init__(self) -> None:
        self.usage = Usage()

    def plan(self, brief: Brief) -> Plan:
        task = _with_item_named(brief)
        plan = instructions_in(task)
        values: dict[str, str] = {}
        for instruction in plan:
            if instruction.text and instruction.text not in values.values():
                name = _VALUE_NAMES[instruction.kind]
                values[f"{name}{len(values) + 1}" if name in values else name] = instruction.text
        app = bare(plan[0].name) if plan[0].kind in OPENING else ""
        goal = Goal(text=task, sign=f"the effect of: {plan[-1]}", app=app)
        return Plan(goals=[goal], values=values, refers_back=task != brief.task)

    def decide(self, situation: Situation) -> Decision:
        if situation.answer_schema:
            _refuse("Giving a typed answer")
        plan = instructions_in(situation.goal.text)
        progress = progress_of(plan, situation.history, situation.screen)
        share = progress.done / len(plan)
        if progress.done == len(plan):
            return Decision(
                ending=Ending("done", "Each instruction is carried out."), progress=share
            )
        due = plan[progress.done]
        move = Move(
            due, situation.screen, progress.since, progress.done == 0, situation.warning
        ).next()
        if isinstance(move, Ending):
            return Decision(ending=move, progress=share)
        if move.action not in situation.actions:
            why = f"{move.action} is excluded, or the device has no method for it"
            return Decision(ending=Ending("fail", f"Cannot {due}: {why}."))
        return Decision(calls=[move], thought=str(due), progress=share)

    def review(self, case: Case) -> Review:
        return review(instructions_in(case.goal.text), case)

    def reflect(self, failure: Failure) -> Reflection:
        return Reflection(
            wrong=failure.reason,
            cause="The rules act only on what the task spells out and the screen plainly shows.",
            instead="Use the screen's own words for each step, or set a model.",
        )

    def confirm(self, task: str, skill: str, slots: Sequence[str]) -> NoReturn:
        _refuse("Telling whether a skill fits another wording")

    def settle(self, call: Call, screen: object, element: object, screenshot: object) -> NoReturn:
        _refuse(f"Telling what {call.describe()} does")

    def choose(self, judgment: Judgment) -> NoReturn:
        _refuse(f'Choosing "{judgment.question}"')

    def write(self, assignment: Assignment) -> NoReturn:
        _refuse("Writing a program")

    def compose(self, judgment: Judgment) -> NoReturn:
        _refuse(f'Writing "{judgment.question}"')

    def read(self, judgment: Judgment) -> NoReturn:
        _refuse(f'Answering "{judgment.question}"')


def _with_item_named(brief: Brief) -> str:
    """After the task "scroll to X", "add it to the cart" is about X."""
    if brief.earlier and brief.earlier[-1].status == "done":
        both = f"{brief.earlier[-1].task}; {brief.task}"
        with suppress(NeedsModel):
            alone, after = instructions_in(brief.task), instructions_in(both)
            if len(alone) == 1 and alone[0] != after[-1]:
                return f'add "{after[-1].text}" to the cart'
    return brief.task


def _refuse(what: str) -> NoReturn:
    raise NeedsModel(f"{what} needs a model.", fix="Set one with --model or DEJATAP_MODEL.")
