"""How often the verifier accepts a sound program, and refuses a copy with one fault.

    python -m benchmarks.verifier HOME... [--copies 200]

Each home folder holds programs with their traces, such as those that `benchmarks.mobilegym` keeps.
A fault is made by editing a program's syntax tree, on a statement that its traces run or in a
function that they call. The copies are drawn by a fixed seed, evenly over the kinds of fault.
"""

import argparse
import ast
import copy
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dejatap.actions.builtin import BUILTIN
from dejatap.agent.programs import recall_program
from dejatap.learning.rehearsal import rehearse
from dejatap.learning.verify import verify
from dejatap.memory import Memory
from dejatap.settings import Settings
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

Edit = tuple[ast.AST, ast.AST | list[ast.AST]]
_FLIPS = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.NotEq}
_FLIPS |= {ast.NotEq: ast.Eq, ast.In: ast.NotIn, ast.NotIn: ast.In}


def _code(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _calls(tree: ast.AST, name: str, lines: set[int]) -> list[ast.Call]:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [c for c in calls if getattr(c.func, "id", "") == name and c.lineno in lines]


def _statements(tree: ast.AST, lines: set[int]) -> list[ast.Expr]:
    taps = _calls(tree, "tap", lines)
    return [node for node in ast.walk(tree) if isinstance(node, ast.Expr) and node.value in taps]


def frozen_value(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    for node in ast.walk(tree):
        name = node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) else ""
        if (
            name in skill.slots
            and skill.slots[name].type in ("name", "text")
            and node.lineno in lines
        ):
            yield node, ast.Constant(trace.values[name])
    for call, text in zip(_calls(tree, "type_text", lines), _typed(trace), strict=False):
        if call.args:
            yield call.args[0], ast.Constant(text)
    answers = [n for n in ast.walk(tree) if isinstance(n, ast.Return) and n.lineno > max(lines)]
    if trace.answer is not None and len(answers) == 1 and answers[0].value:
        yield answers[0].value, _code(repr(trace.answer))


def _typed(trace: Trace) -> list[str]:
    return [str(step.call.args["text"]) for step in trace.steps if step.call.action == "type"]


def frozen_point(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    return ((call, _code("tap_at(500, 500)")) for call in _calls(tree, "tap", lines))


def unused_slot(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    run = next(n for n in ast.walk(tree) if isinstance(n, ast.FunctionDef) and n.name == "run")
    for name, slot in skill.slots.items():
        if slot.type in ("name", "text", "choice"):
            yield run.body[0], [ast.parse(f"{name} = {trace.values[name]!r}").body[0], run.body[0]]


def flipped(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and type(node.ops[0]) in _FLIPS:
            other = copy.copy(node)
            other.ops = [_FLIPS[type(node.ops[0])](), *node.ops[1:]]
            yield node, other
        elif isinstance(node, ast.Name) and node.id in ("min", "max"):
            yield node, ast.Name("max" if node.id == "min" else "min", ast.Load())


def wrong_row(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    for call in _calls(tree, "tap", lines):
        below = "(lambda it: [i for i in items() if i.y != it.y and i.tappable][-1])"
        yield call.args[0], _code(f"{below}({ast.unparse(call.args[0])})")


def dropped_step(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    taps = sorted(_statements(tree, lines), key=lambda node: node.lineno)
    return ((node, ast.Pass()) for node in taps[-1:])


def added_step(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    taps = sorted(_statements(tree, lines), key=lambda node: node.lineno)
    return ((node, [node, copy.deepcopy(node)]) for node in taps[-1:])


def empty_proof(tree: ast.AST, skill: Skill, trace: Trace, lines: set[int]) -> Iterator[Edit]:
    last = sorted(_calls(tree, "expect", lines), key=lambda call: call.lineno)[-1:]
    return ((call.args[0], _code(each)) for call in last for each in ("True", "items()"))


FAULTS: list[Callable[..., Iterator[Edit]]] = [
    *(frozen_value, frozen_point, unused_slot, flipped),
    *(wrong_row, dropped_step, added_step, empty_proof),
]


def copies(skill: Skill, trace: Trace, lines: set[int]) -> Iterator[tuple[str, Skill]]:
    for fault in FAULTS:
        for number in range(len(list(fault(ast.parse(skill.program), skill, trace, lines)))):
            tree = ast.parse(skill.program)
            old, new = list(fault(tree, skill, trace, lines))[number]

            class Editor(ast.NodeTransformer):
                def visit(self, node, old=old, new=new):
                    return new if node is old else self.generic_visit(node)

            program = ast.unparse(ast.fix_missing_locations(Editor().visit(tree)))
            yield fault.__name__, skill.model_copy(update={"program": program})


def _is_reached(original: Skill, faulty: Skill, trace: Trace, recall: Callable) -> bool:
    """Whether the traces run the comparison that was flipped: then dividing by zero there shows."""
    tree = ast.parse(faulty.program)
    pairs = zip(ast.walk(ast.parse(original.program)), ast.walk(tree), strict=False)
    place = next(n for n, (a, b) in enumerate(pairs) if _differs(a, b))
    node = list(ast.walk(tree))[place]

    class Trap(ast.NodeTransformer):
        def visit(self, each):
            return _code("1 / 0") if each is node else self.generic_visit(each)

    trapped = original.model_copy(update={"program": ast.unparse(Trap().visit(tree))})
    return bool(rehearse(trapped, trace, BUILTIN, recall).fault)


def _differs(one: ast.AST, other: ast.AST) -> bool:
    if isinstance(one, ast.Compare):
        return type(one.ops[0]) is not type(other.ops[0])
    return isinstance(one, ast.Name) and one.id != other.id


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("homes", nargs="+", type=Path)
    parser.add_argument("--copies", type=int, default=200)
    options, pool, sound = parser.parse_args(), defaultdict(list), Counter()
    for home in options.homes:
        memory = Memory.open(Settings(home=home))
        recall = partial(recall_program, memory)
        for skill in (each for each in memory.skills.all() if each.program):
            traces = memory.traces.of(skill.name)
            verdict = verify(skill, traces, BUILTIN, recall)
            sound[not verdict.fault] += 1
            for kind, faulty in () if verdict.fault else copies(skill, traces[0], verdict.lines):
                pool[kind].append((skill, faulty, traces, recall))
    print(f"Sound programs accepted: {sound[True]} of {sound.total()}")
    for each in pool.values():
        random.Random(0).shuffle(each)
    tried, refused = Counter(), Counter()
    while tried.total() < options.copies and any(pool.values()):
        for kind, left in pool.items():
            if left and tried.total() < options.copies:
                skill, faulty, traces, recall = left.pop()
                if kind != "flipped" or _is_reached(skill, faulty, traces[0], recall):
                    tried[kind] += 1
                    refused[kind] += bool(verify(faulty, traces, BUILTIN, recall).fault)
    for kind in tried:
        print(f"  {kind}: {refused[kind]} of {tried[kind]}")
    print(f"Faulty copies refused: {refused.total()} of {tried.total()}")


if __name__ == "__main__":
    main()
