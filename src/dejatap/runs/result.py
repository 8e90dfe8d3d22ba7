"""What a run came to, worked out from its journal."""

import itertools
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from dejatap.actions.call import Verdict
from dejatap.actions.taken import Source
from dejatap.runs import events as e


class Step(BaseModel):
    """One action on the device."""

    model_config = ConfigDict(frozen=True)

    number: int
    action: str
    source: Source
    verdict: Verdict
    progress: float | None = None
    cause: str = ""
    thought: str = ""
    seconds: float = 0


class StepCounts(BaseModel):
    explored: int = 0
    replayed: int = 0


class Tokens(BaseModel):
    input: int = 0
    output: int = 0


class Result(BaseModel):
    run: str
    task: str
    status: Literal["done", "failed", "paused", "stopped"]
    answer: Any = None
    evidence: list[str] = []
    reason: str = ""
    skill: str | None = None
    steps: StepCounts = StepCounts()
    model_calls: int = 0
    learning_calls: int = 0
    """The part of `model_calls` that went to writing the skill."""
    tokens: Tokens = Tokens()
    seconds: float = 0
    history: list[Step] = []

    def summary(self) -> str:
        """The JSON of `--json`."""
        return self.model_dump_json(exclude={"history"})


def verdict_of(acted: e.Acted | None, judged: e.Judged | None) -> Verdict:
    """What code saw fail, the reasoner cannot call a success."""
    seen = acted.verdict if acted else "progress"
    return judged.verdict if judged and seen in ("success", "progress") else seen


def step_of(acting: e.Acting, acted: e.Acted | None, judged: e.Judged | None = None) -> Step:
    return Step(
        number=acting.step,
        action=acting.call.describe(),
        source=acting.source,
        verdict=verdict_of(acted, judged),
        progress=judged.progress if judged else None,
        cause=(judged.cause if judged else "") or (acted.cause if acted else ""),
        thought=acting.thought,
        seconds=round(acted.at - acting.at, 3) if acted else 0,
    )


def result_of(run: str, task: str, events: Sequence[e.Event]) -> Result:
    acted = {event.step: event for event in events if isinstance(event, e.Acted)}
    judged = {event.step: event for event in events if isinstance(event, e.Judged)}
    history = [
        step_of(event, acted.get(event.step), judged.get(event.step))
        for event in events
        if isinstance(event, e.Acting)
    ]
    spent = [event for event in events if isinstance(event, e.Spent)]
    marks = [event for event in events if isinstance(event, e.Started | e.Ended)]
    ended = marks[-1] if marks else None
    if not isinstance(ended, e.Ended):
        ended = e.Ended(status="stopped", final=False, reason="It has not ended.")
    return Result(
        run=run,
        task=task,
        status=ended.status,
        answer=ended.answer,
        evidence=ended.evidence,
        reason=ended.reason,
        skill=_skill(events),
        steps=StepCounts(
            explored=sum(step.source in ("explored", "healed") for step in history),
            replayed=sum(step.source == "replayed" for step in history),
        ),
        model_calls=sum(event.calls for event in spent),
        learning_calls=sum(event.calls for event in spent if event.purpose == "write"),
        tokens=Tokens(
            input=sum(event.input for event in spent), output=sum(event.output for event in spent)
        ),
        seconds=round(_seconds(events), 3),
        history=history,
    )


def _skill(events: Sequence[e.Event]) -> str | None:
    """The whole task's skill: the last one learned, else the first one followed."""
    learned = [event.skill for event in events if isinstance(event, e.Learned)]
    followed = [event.skill for event in events if isinstance(event, e.Recalled) and event.version]
    return learned[-1] if learned else next(iter(followed), None)


def _seconds(events: Sequence[e.Event]) -> float:
    """The time while a process worked on it, so not the wait for an approval."""
    return sum(
        later.at - earlier.at
        for earlier, later in itertools.pairwise(events)
        if not isinstance(later, e.Started | e.Answered) and not isinstance(earlier, e.Ended)
    )
