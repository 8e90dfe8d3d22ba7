"""Thought, action and observation for each step."""

from typing import Any

from dejatap.runs import events as e
from dejatap.runs.masking import Shareable
from dejatap.runs.result import Step

FORMAT = 1


def trajectory_of(run: Shareable) -> dict[str, Any]:
    acted = {event.step: event for event in run.events if isinstance(event, e.Acted)}
    actings = [event for event in run.events if isinstance(event, e.Acting)]
    return {
        "format": FORMAT,
        "masked": run.masked,
        **run.result.model_dump(mode="json", exclude={"history"}),
        "trajectory": [
            _step(run, step, acting, acted.get(acting.step))
            for step, acting in zip(run.result.history, actings, strict=True)
        ],
    }


def _step(run: Shareable, step: Step, acting: e.Acting, acted: e.Acted | None) -> dict[str, Any]:
    call = acting.call
    target = call.target and call.target.find(run.screen(acting.before))
    return {
        "step": step.number,
        "source": step.source,
        "screen": run.screen(acting.before).render().text,
        "thought": step.thought,
        "action": {
            "name": call.action,
            "args": call.args,
            "target": target and {"label": target.label, "bounds": list(target.bounds)},
            "commit": call.commit,
        },
        "observation": acted
        and {
            "verdict": step.verdict,
            "cause": step.cause,
            "change": acted.detail,
            "screen": run.screen(acted.after).render().text,
        },
        "seconds": step.seconds,
    }
