"""Whether a program does what its traces did, and would follow other values and other data."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from dejatap.actions.registry import Registry
from dejatap.language.dates import is_day, time_of
from dejatap.learning.rehearsal import Recall, Rehearsal, rehearse
from dejatap.screen import fold
from dejatap.screen.text import says
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

Rehearse = Callable[[Trace], Rehearsal]
_NUMBER = r"(?<![\d.,:/-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d:/]|-\d)"
# Each swap parses every screen again.
MOST_SWAPS = 6


@dataclass(frozen=True)
class Verdict:
    fault: str = ""
    lines: set[int] = field(default_factory=set)
    """Those that the traces cover."""


def verify(skill: Skill, traces: Sequence[Trace], actions: Registry, recall: Recall) -> Verdict:
    def run(trace: Trace) -> Rehearsal:
        return rehearse(skill, trace, actions, recall)

    lines: set[int] = set()
    for trace in traces:
        which = f"For the task “{trace.task}”: " if len(traces) > 1 else ""
        plain = run(trace)
        faults = (check(skill, trace, plain, run) for check in (_as_written, _slots, _values_read))
        if fault := plain.fault or next((fault for each in faults for fault in each), ""):
            return Verdict(which + fault)
        lines |= plain.lines
    return Verdict(lines=lines)


def _as_written(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    nodes = ast.walk(ast.parse(skill.program))
    used = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    used |= set(re.findall(r"\{(\w+)\}", str(skill.controls)))
    for name in skill.slots.keys() - used:
        yield f"The program never uses the slot {name}."
    texts = set(map(fold, _literals(skill)))
    for step in trace.steps:
        picked = step.call.target.label if step.call.choose and step.call.target else ""
        if len(picked) > 1 and fold(picked) in texts:
            yield f"“{picked}” was picked by a rule, and the program has it written in."
    for name, slot in skill.slots.items():
        value = trace.values.get(name, "")
        tapped = any(says([s.call.target.label], value) for s in trace.steps if s.call.target)
        if slot.type == "name" and not tapped and any(says([t], value) for t in plain.typed):
            yield f"The slot {name} is typed and picks nothing, so its type is text, not name."


def _slots(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    """With another value in the task and on the screens, it must take the same way."""
    for name, slot in skill.slots.items():
        value = trace.values.get(name, "")
        others = [other for key, other in trace.values.items() if key != name]
        if slot.secret or not value or any(value in other for other in others):
            continue
        if slot.type in ("name", "text") and len(value) > 1:
            # A value that is also a word of the app's own would change the app.
            labels = {text for text in _literals(skill) if value in text and text != value}
            swapped = _swapping(value, f"{value[:1]}Qz{value[1:]}", keep=labels)
        elif slot.type == "number" and value in plain.typed and re.fullmatch(_NUMBER, value):
            swapped = _swapping(value, _another(value))
        else:
            continue
        if fault := run(trace.rewritten(swapped)).fault:
            yield (
                f"With “{swapped(value)}” in place of “{value}”, in the task and on the screens, it"
                f" does not follow the slot {name}. {fault}"
            )


def _literals(skill: Skill) -> set[str]:
    nodes = ast.walk(ast.parse(skill.program))
    return {n.value for n in nodes if isinstance(n, ast.Constant) and type(n.value) is str}


def _values_read(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    """What it types or answers from the screens must change with them."""
    answer = plain.finished.answer if plain.finished and trace.answer is not None else None
    shown = {text for screen in trace.screens for text in screen.texts()}
    dated = any(slot.type in ("date", "time") for slot in skill.slots.values())
    numbers = {n for text in shown for n in re.findall(_NUMBER, text)}
    # A year may as well come from the clock.
    numbers -= {str(trace.clock.year + more) for more in (-1, 0, 1)}
    for said in filter(None, [*plain.typed, "" if answer is None else str(answer)]):
        if says([trace.task], said) or (dated and (is_day(said) or time_of(said))):
            continue
        read = [n for n in re.findall(_NUMBER, said) if n in numbers and n not in trace.task]
        # A lone digit is as often a count, which no swap of a text would change.
        swaps = [_swapping(n, _another(n)) for n in dict.fromkeys(read) if len(n) > 1]
        for swap in swaps[:MOST_SWAPS]:
            if _says_again(run(trace.rewritten(swap)), said):
                yield f"It gives “{said}” whatever the screens say. Read each value from them."
        texts = [t for t in shown if len(t) > 1 and t in said and t not in trace.task]
        if not read and texts and not any(step.call.compose for step in trace.steps):
            longest = sorted(texts, key=len, reverse=True)[:MOST_SWAPS]
            others = (trace.rewritten(_swapping(t, f"{t[:1]}Qz{t[1:]}")) for t in longest)
            if all(_says_again(run(other), said) for other in others):
                yield f"It gives “{said}” whatever the screens say. Read each value from them."


def _says_again(rehearsal: Rehearsal, said: str) -> bool:
    answer = rehearsal.finished.answer if rehearsal.finished else None
    return said in (*rehearsal.typed, str(answer))


def _swapping(old: str, new: str, keep: set[str] | None = None) -> Callable[[str], str]:
    edge = r"[\d.]" if old[0].isdigit() else "[A-Za-z]" if old.isascii() else "(?!)"
    shape = re.compile(f"(?<!{edge}){re.escape(old)}(?!{edge.replace('.', '')})")
    return lambda text: text if text in (keep or ()) else shape.sub(lambda _: new, text)


def _another(number: str) -> str:
    return number[:-1] + str((int(number[-1]) + 1) % 10 or 8)
