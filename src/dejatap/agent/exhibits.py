"""The earlier screens that a Reviewer needs. They are the journal's, never the Worker's claims."""

from collections.abc import Sequence

from dejatap.actions.lists import as_note
from dejatap.agent.run import Run
from dejatap.agent.state import Work
from dejatap.runs.events import Reviewed
from dejatap.runs.journal import Record
from dejatap.screen import Screen, fold

MOST_EXHIBITS = 12


def seen(work: Work, run: Run, now: Screen) -> list[tuple[str, Screen]]:
    """Oldest first, each with a caption that says when it showed."""
    journal, steps = run.journal, run.steps_of(work.index)
    answers = work.goal.question or (work.outcome is not None and work.outcome.answer is not None)
    gathered = answers or any(_rests_on_reading(record, run.order.task) for record in steps)
    reached = [each for each in journal.all(Reviewed) if each.status == "done" and each.screen]
    found = [(f"at the end of goal {r.goal + 1}", r.screen) for r in reached if gathered]
    for number, record in enumerate(steps, 1):
        changed = record.acting.lasting or record.acting.call.action in ("set", "set_value")
        if record.acted and (gathered or changed):
            found.append((f"after step {number}", record.acted.after))
    if gathered and steps and steps[0].acting.call.action != "open_app":
        found.insert(len(reached), ("before step 1", steps[0].acting.before))
    distinct = {kept: (caption, journal.screen(kept)) for caption, kept in found[-MOST_EXHIBITS:]}
    return [
        (caption, screen)
        for caption, screen in distinct.values()
        if screen.digest != now.digest
        and (gathered or not screen.signature.same_page(now.signature))
    ]


def readings(steps: Sequence[Record], run: Run) -> list[str]:
    """Each list that code read, and each value that a step kept, with whether code finds it."""
    lines = []
    for number, record in enumerate(steps, 1):
        if record.acting.call.action == "read":
            name, value = (str(record.acting.call.args.get(key)) for key in ("name", "value"))
            shown = run.journal.screen(record.acting.before).shows(value, fields=True)
            where = "is on" if shown else "is not, in those words, on"
            lines.append(f"{name}: {value} ({where} the screen of step {number})")
        elif record.acting.call.action == "read_list" and record.acted and record.acted.returned:
            lines.append(f"Step {number}. {as_note(record.acted.returned)}")
    return lines


def _rests_on_reading(record: Record, task: str) -> bool:
    call = record.acting.call
    if call.action == "type":
        return fold(str(call.args.get("text"))) not in fold(task)
    return call.action == "read" or bool(call.choose)
