"""Whether a program does what its traces did, and would follow other values and other data."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import partial

from dejatap.actions.registry import Registry
from dejatap.language.dates import is_day, time_of
from dejatap.learning.rehearsal import Recall, Rehearsal, entered_by, rehearse
from dejatap.screen import fold
from dejatap.screen.text import says
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

Rehearse = Callable[..., Rehearsal]
_NUMBER = r"(?<![\d.,:/-])\d+(?:,\d{3})*(?:\.\d+)?(?![\d:/]|-\d)"
_FIGURE = r"\d+(?:[.,:/-]\d+)*"
# Each swap parses every screen again.
MOST_SWAPS = 6


@dataclass(frozen=True)
class Verdict:
    fault: str = ""
    lines: set[int] = field(default_factory=set)
    """Those that the traces cover."""
    opening: set[int] = field(default_factory=set)
    """Those whose step opened a page."""


def verify(skill: Skill, traces: Sequence[Trace], actions: Registry, recall: Recall) -> Verdict:
    run = partial(rehearse, skill, actions=actions, recall=recall)
    checks = _as_written, _proof, _slots, _choices, _days_and_times, _values_read, _figures_kept
    lines, opening = set[int](), set[int]()
    for trace in traces:
        which = f"For the task “{trace.task}”: " if len(traces) > 1 else ""
        plain = run(trace)
        faults = (check(skill, trace, plain, run) for check in checks)
        if fault := plain.fault or next((fault for each in faults for fault in each), ""):
            return Verdict(which + fault)
        lines, opening = lines | plain.lines, opening | plain.opening
    return Verdict(lines=lines, opening=opening)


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


def _proof(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    """What holds on a screen with quite other words, such as an error, is no proof."""
    if not plain.finished or not all(proof.look for proof in plain.finished.proofs):
        return
    looks = {proof.look for proof in plain.finished.proofs}
    other = run(trace, garbled=looks).finished
    if not (other and other.answer == plain.finished.answer):
        return
    if all(p.look in looks for p in other.proofs) and any(p.data["texts"] for p in other.proofs):
        yield "Its last expect holds whatever the screen says. Pick the proof by its text or state."


def _choices(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    for name, slot in skill.slots.items():
        others = [each for each in slot.choices if fold(each) != fold(trace.values[name])]
        tried = (run(_with(trace, {name: each})) for each in others)
        if others and all(_does(each) == _does(plain) for each in tried):
            yield f"It does the same for every choice of {name}. Handle each, or drop the slot."


def _days_and_times(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    """One that it enters, and that no screen gave it, must come from the task or the clock."""
    other = {"date": "2031-05-17", "time": "13:47"}
    values = {name: other[s.type] for name, s in skill.slots.items() if s.type in other}
    later = trace.model_copy(update={"clock": trace.clock + timedelta(days=400, minutes=77)})
    for said in plain.entered if values else ():
        unread = (is_day(said) or time_of(said)) and said not in _shown_before(said, trace)
        if unread and _says_again(run(_with(later, values)), said):
            yield f"It enters “{said}” whatever the task says. Work it out from the slots."


def _with(trace: Trace, values: dict[str, str]) -> Trace:
    return trace.model_copy(update={"values": trace.values | values})


def _does(rehearsal: Rehearsal) -> object:
    answer = rehearsal.finished.answer if rehearsal.finished else None
    return rehearsal.fault, rehearsal.lines, rehearsal.entered, answer


def _shown_before(said: str, trace: Trace) -> set[str]:
    """The texts that it could have been read from: once typed, it shows itself."""
    typing = (n for n, step in enumerate(trace.steps) if entered_by(step.call) == said)
    screens = trace.screens[: next(typing, len(trace.steps)) + 1]
    return {text for screen in screens for text in screen.texts()}


def _slots(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    """With another value in the task and on the screens, it must take the same way."""
    for name, slot in skill.slots.items():
        value = trace.values.get(name, "")
        others = [other for key, other in trace.values.items() if key != name]
        if slot.secret or not value or any(value in other for other in others):
            continue
        swapped: Callable[[str], str]
        if slot.type == "name" and (parts := _parts_shown(value, trace)):
            swapped = partial(_swap_each, parts)
        elif slot.type in ("name", "text") and len(value) > 1:
            # A value that is also a word of the app's own would change the app.
            labels = {text for text in _literals(skill) if value in text and text != value}
            swapped = _swapping(value, _respelt(value), keep=labels)
        elif slot.type == "number" and value in plain.entered and re.fullmatch(_NUMBER, value):
            swapped = _swapping(value, _another(value))
        else:
            continue
        if fault := run(trace.rewritten(swapped)).fault:
            yield (
                f"With “{swapped(value)}” in place of “{value}”, in the task and on the screens, it"
                f" does not follow the slot {name}. {fault}"
            )


def _parts_shown(name: str, trace: Trace) -> set[str]:
    """An app may show "Ann (Work)" as two texts, which must then change with the whole."""
    parts = {part.strip() for part in re.split(r"[^\w ]", name)} - {name}
    shown = {text for screen in trace.screens for text in screen.texts()}
    return {part for part in parts & shown if len(part) > 1}


def _swap_each(parts: set[str], text: str) -> str:
    for part in sorted(parts):
        text = _swapping(part, _respelt(part))(text)
    return text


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
        texts = {t for t in _shown_before(said, trace) if len(t) > 1 and t in said}
        # A swap of a label that the program looks for would only stop it.
        texts = {t for t in texts - (_literals(skill) - {said}) if t not in trace.task}
        if not read and not any(step.call.compose for step in trace.steps):
            longest = sorted(texts, key=len, reverse=True)[:MOST_SWAPS]
            others = [run(trace.rewritten(_swapping(t, _respelt(t)))) for t in longest]
            again = [_says_again(each, said) for each in others if _gets_as_far(each, plain, said)]
            if again and all(again):
                yield f"It gives “{said}” whatever the screens say. Read each value from them."


def _figures_kept(skill: Skill, trace: Trace, plain: Rehearsal, run: Rehearse) -> Iterator[str]:
    """One that the run worked out from a fact that it kept is on no screen, so no swap finds it."""
    nodes = ast.walk(ast.parse(skill.program))
    written = {str(node.value) for node in nodes if isinstance(node, ast.Constant)}
    for said in dict.fromkeys(plain.entered):
        if said not in written or not re.search(_FIGURE, said) or says([trace.task], said):
            continue
        until = next((n for n, s in enumerate(trace.steps) if entered_by(s.call) == said), 0)
        kept = {
            figure
            for step, screen in zip(trace.steps[:until], trace.screens, strict=False)
            if step.call.action == "read"
            for figure in _figures([str(step.call.args["value"])]) & _figures(screen.texts())
        }
        if kept and _says_again(run(trace.rewritten(partial(_without, kept))), said):
            yield (
                f"It enters “{said}” without reading {', '.join(sorted(kept))}, which the run kept."
                " Work it out from the screens, or from a slot."
            )


def _figures(texts: Iterable[str]) -> set[str]:
    return {figure for text in texts for figure in re.findall(_FIGURE, text)}


def _without(figures: set[str], text: str) -> str:
    return re.sub(_FIGURE, lambda found: "?" if found[0] in figures else found[0], text)


def _gets_as_far(rehearsal: Rehearsal, plain: Rehearsal, said: str) -> bool:
    if said in plain.typed:
        return len(rehearsal.typed) > plain.typed.index(said)
    return rehearsal.finished is not None


def _says_again(rehearsal: Rehearsal, said: str) -> bool:
    answer = rehearsal.finished.answer if rehearsal.finished else None
    return said in (*rehearsal.entered, str(answer))


def _swapping(old: str, new: str, keep: set[str] | None = None) -> Callable[[str], str]:
    edge = r"[\d.]" if old[0].isdigit() else "[A-Za-z]" if old.isascii() else "(?!)"
    shape = re.compile(f"(?<!{edge}){re.escape(old)}(?!{edge.replace('.', '')})")
    return lambda text: text if text in (keep or ()) else shape.sub(lambda _: new, text)


def _respelt(text: str) -> str:
    return f"{text[:1]}Qz{text[1:]}"


def _another(number: str) -> str:
    return number[:-1] + str((int(number[-1]) + 1) % 10 or 8)
