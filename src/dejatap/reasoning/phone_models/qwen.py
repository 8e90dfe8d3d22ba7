"""Qwen3-VL: a thought, then one call of the `mobile_use` tool, written as text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dejatap.actions.call import Call
from dejatap.actions.taken import Taken
from dejatap.reasoning.models import Unusable
from dejatap.reasoning.models.replies import objects_in, without_thoughts
from dejatap.reasoning.phone_models.gestures import Grid, press
from dejatap.reasoning.protocol import Decision, Ending
from dejatap.screen import Screen

PROMPT = "qwen.md"
PICTURE_FIRST = False
SAMPLING: dict[str, float] = {}
SIDE = 999


def conversation(
    task: str, steps: Sequence[Taken], app_labels: Callable[[], Sequence[str]]
) -> tuple[list[tuple[str, str]], str]:
    done = "".join(f"Step {number}: {_told(step)}; " for number, step in enumerate(steps, 1))
    # The model was trained on these two openings.
    progress = "Task progress (You have done the following operation on the current device)"
    return [], f"The user query: {task}\n{progress}: {done or 'None'}"


def decision(text: str, screen: Screen) -> Decision:
    calls = objects_in(text)
    if len(calls) != 1:
        raise Unusable("it must hold exactly one <tool_call>")
    arguments = calls[0].get("arguments", calls[0])
    if not isinstance(arguments, dict):
        raise Unusable('"arguments" must be an object')
    words = text.partition("<tool_call>")[0]
    said = _act(arguments, Grid(screen, SIDE))
    thought = _line("Thought", words) or without_thoughts(words)[0]
    if isinstance(said, Ending):
        return Decision(ending=replace(said, text=said.text or thought), thought=thought)
    return Decision(calls=[said], thought=thought, reply=_line("Action", words))


def _act(arguments: dict[str, Any], grid: Grid) -> Call | Ending:
    match arguments:
        case {"action": "click" | "long_press" as action}:
            return grid.tap(arguments.get("coordinate"), long=action == "long_press")
        case {"action": "swipe"}:
            return grid.swipe(arguments.get("coordinate"), arguments.get("coordinate2"))
        case {"action": "type"}:
            return grid.type(arguments.get("text"))
        case {"action": "open", "text": str(app)}:
            return Call(action="open_app", args={"app": app})
        case {"action": "system_button", "button": button}:
            # Qwen's Menu is the list of recent apps.
            return press("recents" if str(button).lower() == "menu" else button)
        case {"action": "wait"}:
            return Call(action="wait")
        case {"action": "answer", "text": str(answer)}:
            return Ending("done", answer, answer)
        case {"action": "terminate", "status": "success" | "failure" as status}:
            return Ending("done" if status == "success" else "fail")
    raise Unusable("mobile_use has no such action, or the action lacks an argument")


def _line(heading: str, words: str) -> str:
    found = re.search(rf"^\s*{heading}:(.*)", words, re.M)
    return found[1].strip() if found else ""


def _told(step: Taken) -> str:
    told = step.reply or step.call.describe()
    return f"{told} (failed: {step.detail})" if step.verdict in ("wrong", "no_change") else told
