"""A scripted model for each agent: the same moves, one to a call, in the agent's own format.

Each reply carries the same short thought. A real model's are longer, which would cost the peers
more, since they send every earlier reply again.
"""

import json
import re
from collections.abc import Callable

from benchmarks.race.tasks import Move, Tap, Task, Type
from dejatap.sim.handset import Handset
from tests.support.endpoint import Request
from tests.support.scripted import PURPOSES, Scripted, tap, type_

Model = Callable[[Request], str]
DONE = "Done."


def is_for_learning(request: Request) -> bool:
    return any(request.system.startswith(start) for start, of in PURPOSES.items() if of == "write")


def _thought(move: Move) -> str:
    return f"Tap {move.label}." if isinstance(move, Tap) else f"Type {move.text}."


def _program(task: Task) -> dict:
    """The moves as a model writes them down: by their labels, with a slot for each value."""
    slots = {value: name for name, value in task.values.items()}
    typed = {move.text for move in task.moves if isinstance(move, Type)}
    # Its trace shows the first move, a tap on the icon, as the opening of the app.
    lines = [f"def run({', '.join(task.values)}):", f"open_app({task.app!r})"]
    for move in task.moves[1:]:
        if isinstance(move, Type):
            lines.append(f"type_text({slots[move.text]})")
        else:
            lines.append(f"tap(find({slots.get(move.label, repr(move.label))}))")
    lines.append(f"expect(appeared({task.shows!r}), 'the last page is showing')")
    return {
        "slots": {
            name: {"type": "text" if value in typed else "name", "value": value}
            for name, value in task.values.items()
        },
        "program": "\n    ".join(lines),
    }


def for_dejatap(task: Task, writes: bool = True) -> Model:
    def reply(move: Move) -> dict:
        if isinstance(move, Type):
            return {"thought": _thought(move), "actions": [type_(move.text)]}
        return {"thought": _thought(move), "actions": [tap(f'^button "{re.escape(move.label)}"')]}

    goal = {"commit": "pay"} if task.lasts else {}
    script = Scripted(
        *map(reply, task.moves),
        shows=task.shows,
        values=task.values,
        goal=goal,
        brisk=True,
        write=_program(task) if writes else None,
    )
    return lambda request: json.dumps(script(request), ensure_ascii=False)


def for_mobilerun(task: Task) -> Model:
    left = list(task.moves)

    def call(thought: str, tool: str, **parameters: object) -> str:
        given = "".join(f'<parameter name="{k}">{v}</parameter>\n' for k, v in parameters.items())
        invoke = f'<invoke name="{tool}">\n{given}</invoke>'
        return f"{thought}\n<function_calls>\n{invoke}\n</function_calls>"

    def reply(request: Request) -> str:
        screen = request.user.rpartition("<device_state>")[2]
        if not left:
            return call(DONE, "complete", success="true", message=DONE)
        move = left.pop(0)
        if isinstance(move, Type):
            return call(_thought(move), "type", text=move.text, clear="true")
        if line := re.search(rf'^(\d+)\. .*"{re.escape(move.label)}" ', screen, re.M):
            return call(_thought(move), "click", index=line[1])
        return call("Lost.", "complete", success="false", message=f"No {move.label} is shown.")

    return reply


def for_autoglm(task: Task) -> Model:
    """It is shown only a picture, so its points come from a rehearsal on a phone of its own."""
    handset, replies = Handset(), []
    for move in task.moves:
        if isinstance(move, Type):
            handset.write(move.text, replace=True)
            action = f'do(action="Type", text="{move.text}")'
        else:
            frame = handset.frame()
            nodes = (node for window in frame.windows for node in window.root.walk())
            left, top, right, bottom = next(
                node.bounds for node in nodes if move.label in (node.text, node.desc)
            )
            x, y = (left + right) // 2, (top + bottom) // 2
            handset.tap(x, y)
            point = [x * 1000 // frame.size[0], y * 1000 // frame.size[1]]
            action = f'do(action="Tap", element={point})'
        handset.settle()
        replies.append(f"{_thought(move)}\n{action}")
    return lambda request: replies.pop(0) if replies else f'{DONE}\nfinish(message="{DONE}")'
