"""The prompt for writing a program: the trace, as the program itself would read its screens."""

import json
from typing import Any, cast

from dejatap.actions.registry import Action, Registry
from dejatap.actions.taken import Taken
from dejatap.reasoning.briefing import sections
from dejatap.reasoning.models import estimate_tokens
from dejatap.reasoning.protocol import Assignment
from dejatap.screen import Screen
from dejatap.screen.items import Item, as_data, lines_of, numbered
from dejatap.skills.program.execution import RENAMED
from dejatap.skills.trace import Trace

# The whole run is one prompt, where a step's has one screen.
BUDGETS = 4
MOST_ROWS, LEAST_ROWS = 80, 8
_NOT_FOR_PROGRAMS = ("read", "read_list", "scroll_to", "wait")
_NAMES = {action: name for name, action in RENAMED.items()}


def functions(actions: Registry) -> str:
    return "\n".join(_usage(each) for each in actions if each.name not in _NOT_FOR_PROGRAMS)


def _usage(action: Action) -> str:
    fields = action.schema.model_fields
    optional = {name for name, field in fields.items() if not field.is_required()}
    optional |= set() if action.needs_target else {action.target_name or ""}
    parameters = [
        ("element" if name == action.target_name else name) + "?" * (name in optional)
        for name in action.parameters
    ]
    name = _NAMES.get(action.name, action.name)
    return f"{name}({', '.join(parameters)}) {action.description}".strip()


def for_writing(assignment: Assignment, budget: int) -> str:
    trace, old, refused = assignment.trace, assignment.old, assignment.refused
    rows = MOST_ROWS
    while True:
        text = sections(
            task=trace.task,
            the_phones_clock=f"{trace.clock:%Y-%m-%d %H:%M, %A}",
            schema_of_the_answer=json.dumps(assignment.schema) if assignment.schema else "",
            trace=_trace(trace, rows),
            recorded_answer="" if trace.answer is None else _json(trace.answer),
            what_showed_it_done=trace.evidence,
            the_program_so_far=old.program if old else "",
            revise_it=_REVISE.format(_json(trace.values), list(old.controls)) if old else "",
            your_last_reply=refused.model_dump_json(exclude_defaults=True) if refused else "",
            why_code_refused_it=assignment.fault,
        )
        if estimate_tokens(text) <= budget * BUDGETS or rows == LEAST_ROWS:
            return text
        rows = max(LEAST_ROWS, rows * 2 // 3)


_REVISE = (
    "It must handle this trace, and still all that it handled. Its slots stay, and were {} here."
    " Its controls {} stay too."
)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _trace(trace: Trace, most: int) -> str:
    parts, seen = [], dict[str, int]()
    for number, screen in enumerate(trace.screens):
        step = trace.steps[number] if number < len(trace.steps) else None
        first = seen.setdefault(screen.digest, number)
        if first != number:
            parts.append(f"Screen {number}: as screen {first}")
        elif number == 0 and step and step.call.action == "open_app":
            parts.append("Screen 0: wherever the phone was")
        else:
            parts.append(f"Screen {number}, app {screen.app}\n{_rows(screen, most)}")
        parts += [f"→ {_step(step, screen, most)}"] if step else []
    return "\n".join(parts)


def _rows(screen: Screen, most: int) -> str:
    rendering = numbered(screen)
    lines = [
        " ".join(f"[{rendering.number(item.element)}] {_item(item, screen)}" for item in line)
        for line in lines_of(screen)
    ]
    return "\n".join(lines[:most] + ["…"] * (len(lines) > most))


def _item(item: Item, screen: Screen) -> str:
    element = item.element
    words = [item.role, *(_json(text[:300]) for text in item.texts)]
    words += [f"value={_json(item.value[:300])}"] * bool(item.value)
    words += [f"checked={item.checked}"] * (item.checked is not None) + ["selected"] * item.selected
    if not item.texts:
        (data,) = as_data(screen, [item])
        words += [f"id={data['id']}"] * bool(element.id) + [f"x={data['x']} y={data['y']}"]
    return " ".join(words + ["disabled"] * (not element.enabled))


def _step(step: Taken, screen: Screen, most: int) -> str:
    call = step.call
    element = call.target and call.target.find(screen)
    number = element and numbered(screen).number(element)
    words = [_NAMES.get(call.action, call.action), *[f"[{number}]"] * bool(number)]
    words += [f"{name}={_json(value)}" for name, value in call.args.items()]
    notes = {"chosen as": call.choose, "written as": call.compose, "toast": step.toast}
    words += [f"({name}: {_json(text)})" for name, text in notes.items() if text]
    words += [f"({call.commit})"] * bool(call.commit) + ["(failed)"] * (not step.took)
    words += ["(only the picture changed)"] * (step.change == "picture")
    if call.action == "read_list" and (rows := cast(Any, step.returned)):
        shown = [_json([item["texts"] for item in row]) for row in rows[: 2 * most]]
        return "\n".join([f"whole_list {' '.join(words[1:])} gave {len(rows)} rows:", *shown])
    return " ".join(words + [f"returned {_json(step.returned)}"] * (step.returned is not None))
