"""The items that a round of a loop dealt with, which later rounds leave alone."""

from dejatap.agent.run import Run
from dejatap.runs.journal import Record
from dejatap.screen import fold


def picks(run: Run) -> list[Record]:
    """Steps that took up a list item which the task does not name."""
    task = fold(run.order.task)
    chosen: list[Record] = []
    last = None
    for record in run.journal.steps:
        acting = record.acting
        if record.committing and last and not chosen:
            chosen.append(last)
        if not acting.row or acting.call.action not in ("tap", "long_press") or record.committing:
            continue
        if record.verdict in ("success", "progress") and fold(acting.row[0]) not in task:
            last = record
            if acting.call.choose or len(acting.origin or ()) > 1:
                chosen.append(record)
    return chosen


def mark(run: Run) -> None:
    if run.order.round and (titles := [record.acting.row[0] for record in picks(run)]):
        run.archive.mark_handled(run.order.task, titles)
