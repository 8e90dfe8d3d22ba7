"""AutoGLM-Phone: a thought, then `do(action=...)` or `finish(message=...)`, never evaluated."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dejatap.actions.call import Call, CommitKind
from dejatap.actions.taken import Taken
from dejatap.language.words import Words
from dejatap.reasoning.models import Unusable
from dejatap.reasoning.models.replies import without_thoughts
from dejatap.reasoning.phone_models.gestures import Grid, press
from dejatap.reasoning.protocol import Decision, Ending
from dejatap.screen import Screen

PROMPT = "autoglm.md"
# As its makers' client asks (zai-org/Open-AutoGLM, phone_agent/model/client.py).
PICTURE_FIRST = True
SAMPLING = {"temperature": 0, "top_p": 0.85, "frequency_penalty": 0.2, "max_tokens": 3000}
SIDE = 1000

_START = re.compile(r"\bdo\(\s*(?=action\s*=)|\b(finish)\(\s*(?=message\s*=)", re.A)
_TRAILING = re.compile(r"(?:\s|</answer>|```|<\|end_of_box\|>)*")
_ARGUMENT = re.compile(
    r"""\s*(?P<name>action|app|element|start|end|duration)\s*=\s*"""
    r"""(?:"(?P<double>[^"]*)"|'(?P<single>[^']*)'|(?P<point>\[[-\d.,\s]*\]))\s*,?"""
)
# The model escapes nothing, so free text runs to the call's last quote.
_FREE_TEXT = re.compile(r"""\s*(text|message|instruction)\s*=\s*(["'])(.*)\2\s*""", re.S)
_GRAVEST_FIRST: tuple[CommitKind, ...] = ("pay", "delete", "install", "grant", "send")


def conversation(
    task: str, steps: Sequence[Taken], app_labels: Callable[[], Sequence[str]]
) -> tuple[list[tuple[str, str]], str]:
    # The model was trained on a task in the first turn and this heading in each later one.
    heading = "** Screen Info **"
    said = [task]
    for step in steps:
        failed = step.verdict in ("wrong", "no_change")
        said.append(f"{heading}\n\n{step.detail}" if failed else heading)
    replies = [step.reply or f"<think>{step.call.describe()}</think>" for step in steps]
    # Its own client gives the app's name, and "System Home" for whatever is no app.
    labels = app_labels() or ["System Home"]
    app = next((label for label in labels if label in task), labels[0])
    now = f"{said.pop()}\n\n{json.dumps({'current_app': app}, ensure_ascii=False)}"
    return list(zip(said, replies, strict=True)), now


def decision(text: str, screen: Screen) -> Decision:
    thought, rest = without_thoughts(text)
    before, tag, answer = rest.partition("<answer>")
    answer = answer if tag else rest
    start = _START.search(answer)
    if start is None:
        raise Unusable("it holds neither do(action=...) nor finish(message=...)")
    inside, bracket, after = answer[start.end() :].rpartition(")")
    if not bracket or not _TRAILING.fullmatch(after) or _START.search(inside):
        raise Unusable("it must end with exactly one whole call")
    thought = thought or (before if tag else answer[: start.start()]).strip()
    arguments = ({"action": "finish"} if start[1] else {}) | _arguments(inside)
    reply = f"<think>{thought}</think><answer>{start[0]}{inside})</answer>"
    return replace(_act(arguments, thought, Grid(screen, SIDE)), thought=thought, reply=reply)


def _arguments(inside: str) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    at = 0
    while found := _ARGUMENT.match(inside, at):
        try:
            point = found["point"] and json.loads(found["point"])
        except ValueError:
            raise Unusable("a point is two numbers, [x, y]") from None
        arguments[found["name"]] = point or found["double"] or found["single"]
        at = found.end()
    if free := _FREE_TEXT.fullmatch(inside, at):
        if re.search(rf"{free[2]}\s*,\s*\w+\s*=", free[3]):
            raise Unusable(f"{free[1]} must be the last argument")
        arguments[free[1]] = free[3]
    elif inside[at:].strip():
        raise Unusable("its arguments cannot be read")
    return arguments


def _act(arguments: dict[str, Any], thought: str, grid: Grid) -> Decision:
    action = re.sub(r"[\s_]", "", str(arguments.get("action"))).lower()
    message = arguments.get("message", "")
    endings = {
        "finish": Ending("done", message, message),
        "takeover": Ending("person", message or "The model asks a person to take over."),
        "interact": Ending("ask", message or "Several options fit. Which one do you want?"),
    }
    if action in endings:
        return Decision(ending=endings[action])
    if action == "note":
        # It was trained to write "True" here, and what it saw in its thought.
        note = thought if message in ("", "True") else message
        return Decision(calls=[Call(action="wait")], notes=[note] if note else [])
    call = _call(action, arguments, grid)
    if "message" in arguments and action != "wait":
        return Decision(calls=[call.model_copy(update={"commit": _commit(message)})])
    return Decision(calls=[call, call] if action == "doubletap" else [call])


def _call(action: str, arguments: dict[str, Any], grid: Grid) -> Call:
    match action:
        case "tap" | "doubletap" | "longpress":
            return grid.tap(arguments.get("element"), long=action == "longpress")
        case "type" | "typename":
            return grid.type(arguments.get("text"))
        case "swipe":
            return grid.swipe(arguments.get("start"), arguments.get("end"))
        case "launch" if arguments.get("app"):
            return Call(action="open_app", args={"app": arguments["app"]})
        case "back" | "home":
            return press(action)
        case "wait":
            return Call(action="wait")
    raise Unusable("there is no such action, or the action lacks an argument")


def _commit(message: str) -> CommitKind:
    """A warning that names no kind is taken for the gravest."""
    words = Words("warnings")
    for kind in _GRAVEST_FIRST:
        if any(word in message.lower() for word in words.listed(kind)):
            return kind
    return _GRAVEST_FIRST[0]
