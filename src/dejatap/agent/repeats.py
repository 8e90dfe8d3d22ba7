"""Telling a cycle, and a lack of progress, from honest repetition."""

from collections.abc import Iterator

from dejatap.actions.call import Call
from dejatap.agent.run import Run
from dejatap.agent.state import Work
from dejatap.runs.journal import Record
from dejatap.screen import Screen

MOST_ALIKE = 2
MOST_FRUITLESS = 4
# A cycle longer than this ends at the step limit instead, and a step's cost stays flat.
LOOK_BACK = 40
FAILED = ("wrong", "no_change")


def of_try(work: Work, run: Run) -> list[Record]:
    return run.journal.steps[work.begun :]


def alike(run: Run, call: Call, screen: Screen, since: int) -> Iterator[Record]:
    """Earlier steps that were this action on this content."""
    steps = run.journal.steps
    for record in steps[max(since, len(steps) - LOOK_BACK) :]:
        # Two blind screens are not the same screen, unless the step between them did nothing.
        same = record.verdict in FAILED if screen.blind else record.acting.content == screen.digest
        if same and _gist(record.acting.call) == _gist(call):
            yield record


def is_cycle(work: Work, run: Run, call: Call, screen: Screen) -> bool:
    return len(list(alike(run, call, screen, max(work.begun, work.noted)))) >= MOST_ALIKE


def failed_twice(work: Work, run: Run, call: Call, screen: Screen) -> bool:
    earlier = alike(run, call, screen, work.begun)
    return sum(record.verdict in FAILED for record in earlier) >= MOST_ALIKE


def no_progress(work: Work, run: Run) -> bool:
    last = of_try(work, run)[-MOST_FRUITLESS:]
    return len(last) == MOST_FRUITLESS and all(record.verdict in FAILED for record in last)


def _gist(call: Call) -> object:
    return call.action, call.args, call.target and call.target.bounds
