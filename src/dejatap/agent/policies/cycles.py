"""Telling a cycle, and a lack of progress, from honest repetition."""

from dejatap.actions.call import Call
from dejatap.agent.moves import View
from dejatap.runs.journal import Record

MOST_ALIKE = 2
MOST_FRUITLESS = 4
# A cycle longer than this ends at the step limit instead, and a step's cost stays flat.
LOOK_BACK = 40
FAILED = ("wrong", "no_change")


def alike(view: View, call: Call, since: int = 0) -> list[Record]:
    """This try's earlier steps that were this action on this screen's content."""
    steps, screen = view.run.journal.steps, view.screen
    return [
        record
        for record in steps[max(since, view.work.begun, len(steps) - LOOK_BACK) :]
        # Two blind screens are not the same screen, unless the step between them did nothing.
        if (record.verdict in FAILED if screen.blind else record.acting.content == screen.digest)
        and _gist(record.acting.call) == _gist(call)
    ]


def is_cycle(view: View, call: Call) -> bool:
    return len(alike(view, call, view.work.noted)) >= MOST_ALIKE


def failed_twice(view: View, call: Call) -> bool:
    return sum(record.verdict in FAILED for record in alike(view, call)) >= MOST_ALIKE


def failure(record: Record) -> str:
    assert record.acted
    return f"{record.acting.call.describe()} failed. {record.acted.cause}"


def no_progress(view: View) -> bool:
    last = view.steps[-MOST_FRUITLESS:]
    return len(last) == MOST_FRUITLESS and all(record.verdict in FAILED for record in last)


def _gist(call: Call) -> object:
    return call.action, call.args, call.target and call.target.bounds
