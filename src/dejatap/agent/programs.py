"""Having a reviewed run written as a program, and keeping it."""

import base64
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from pydantic import JsonValue

from dejatap.actions.registry import Registry
from dejatap.actions.taken import Taken
from dejatap.errors import InputError, ModelError, NeedsModel
from dejatap.learning.author import author
from dejatap.learning.verify import verify
from dejatap.memory import Memory
from dejatap.reasoning.protocol import Assignment, Reasoner, Written
from dejatap.runs.events import Reviewed
from dejatap.runs.journal import Journal, Record, since_restart
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace


def trace_of(journal: Journal, answer: JsonValue, last_picture: bytes | None = None) -> Trace:
    """Up to the screen that was judged done, without what only got things out of the way."""
    reviews = [each for each in journal.all(Reviewed) if each.status == "done"]
    records = [record for record in journal.steps if record.acting.source != "given"]
    records = [record for record in since_restart(records) if record.acting.source != "dismissal"]
    screens = [*(record.acting.before for record in records), reviews[-1].screen]
    pictures = [*(journal.kept(r.picture) if r.picture else None for r in records), last_picture]
    return Trace(
        task=journal.order.task,
        clock=(reviews[-1].clock or datetime.fromtimestamp(reviews[-1].at)).replace(tzinfo=None),
        steps=[_traced(record) for record in records],
        dumps=[journal.screen(each).xml for each in screens],
        pictures=[base64.b64encode(each or b"").decode() for each in pictures],
        answer=answer,
        evidence=[quote for review in reviews for quote in review.evidence],
        run=journal.run,
    )


def _traced(record: Record) -> Taken:
    """With nothing that a model said, and no text that `Trace.rewritten` would leave as it is."""
    step = record.taken
    alters = step.alters and step.source not in ("probe", "recovery")
    return replace(step, alters=alters, detail="", appeared=(), expected="", reply="")


def recall_program(memory: Memory, task: str) -> tuple[Skill, dict[str, str]] | None:
    match = memory.recall(task)
    usable = match.verdict == "replay" and match.skill and match.skill.program
    return (match.skill, match.slots) if usable and match.skill else None


@dataclass(frozen=True)
class Writer:
    memory: Memory
    actions: Registry
    thinking: Callable[[], AbstractContextManager[Reasoner]]

    def learn(
        self,
        trace: Trace,
        old: Skill | None = None,
        schema: dict[str, JsonValue] | None = None,
        anew: bool = False,
    ) -> Skill | str:
        """The skill as it was saved, or why none was. An `old` program is revised unless `anew`."""
        memory, revised = self.memory, old if old and old.program and not anew else None
        earlier = memory.traces.of(revised.name) if revised else []
        earlier = [each for each in earlier if _is_alike(each, trace)]
        near = memory.wordings_near(trace.task)
        known = [each for each in near if not (old and each in old.says)]
        assignment = Assignment(trace, self.actions, known, schema, revised)
        try:
            made = author(assignment, earlier, self._write, partial(recall_program, memory))
        except (ModelError, NeedsModel) as error:
            return error.message
        if made.skill is None:
            return made.verdict.fault
        saved = made.skill if made.skill is old else memory.skills.save(made.skill, mends=old)
        kept = made.trace if saved.states else made.trace.model_copy(update={"pictures": []})
        memory.traces.add(saved, kept, made.verdict.lines, made.verdict.opening)
        return saved

    def _write(self, assignment: Assignment) -> Written:
        with self.thinking() as reasoner:
            return reasoner.write(assignment)


def learn_from(journal: Journal, writer: Writer) -> Skill:
    """Write a past run's task as a program, in place of the skill that it taught or followed."""
    result = journal.result()
    if result.status != "done" or not journal.all(Reviewed):
        raise InputError(
            f"Run {journal.run} was not seen through, or its steps have been pruned.",
            fix="Give a run that `dejatap runs list` shows as done.",
        )
    known = writer.memory.skills.get(result.skill) if result.skill else None
    saved = writer.learn(trace_of(journal, result.answer), known, journal.order.answer_schema, True)
    if isinstance(saved, str):
        raise ModelError(f"No program was kept. {saved}", fix="Try again, or with another model.")
    return saved


def _is_alike(one: Trace, other: Trace) -> bool:
    """Of one version of the app, and read with the same slots."""
    return one.app_version == other.app_version and one.values.keys() == other.values.keys()


def fault_of(skill: Skill, memory: Memory, actions: Registry) -> str:
    """What its traces hold against a program. Nothing, if they bear it out."""
    traces = [
        trace
        for trace in memory.traces.of(skill.name)
        if trace.values.keys() == skill.slots.keys() and trace.app_version == skill.app_version
    ]
    if not (skill.program and traces):
        return "It has no trace." if skill.program else "It is a list of steps, and has no trace."
    return verify(skill, traces, actions, partial(recall_program, memory)).fault
