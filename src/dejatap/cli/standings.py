"""The fleet's tasks and schedules in the terminal."""

import json
import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from dejatap.cli import output
from dejatap.cli.live import COLOURS, EXIT, cost_of
from dejatap.cli.output import plain, say
from dejatap.fleet.payloads import Standing, Timetable
from dejatap.runs.result import Result

if TYPE_CHECKING:
    from dejatap.fleet.client import Fleet


async def awaited(fleet: "Fleet", standing: Standing) -> Standing:
    """Follow the task until it has ended or paused, saying each change on the way."""
    last = None

    def settled(now: Standing) -> bool:
        nonlocal last
        if now.is_over or now.status == "paused":
            return True
        if (line := f"{_headline(now)}. {now.reason}".strip()) != last:
            say((last := line, "dim"), aside=True)
        return False

    return standing if settled(standing) else await fleet.follow(standing.id, settled)


def finish(standing: Standing, as_json: bool) -> NoReturn:
    show(standing, as_json)
    raise typer.Exit(EXIT.get(standing.status, 0))


def show(standing: Standing, as_json: bool) -> None:
    if as_json:
        return output.as_json(_fields(standing))
    say((_headline(standing), f"bold {COLOURS.get(standing.status, '')}"))
    if result := standing.result:
        # A loop that goes on still holds the round before.
        earlier = not standing.is_over and result.status == "done"
        name = "The last round, run" if earlier else "Run"
        say(f"{name} {result.run}: {cost_of(result)}")
        if (answer := result.answer) is not None:
            text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
            say(("Answer: ", "bold"), plain(text))
        if result.evidence:
            say(("Evidence: ", "bold"), plain(" · ".join(result.evidence)))
    if standing.reason:
        say(standing.reason)
    if asked := standing.question:
        # Every line is marked, so that a screen's text cannot pass for ours.
        for line in "\n".join(asked.shown).splitlines():
            say(("  │ ", "dim"), plain(line))
        how = " --answer TEXT" if asked.wants == "answer" else ""
        command = f"dejatap fleet approve {shlex.quote(standing.id)} --question {asked.number}{how}"
        say("To go on: ", (command, "bold"), "   (or --deny)")
    return None


def show_timetable(table: Timetable, status: str, as_json: bool) -> None:
    if as_json:
        output.as_json(table.model_dump(exclude={"version"}) | {"status": status})
    else:
        say((f"{table.id} is {status}", "bold"), plain(f": {table.cron}  {table.task}"))


def show_all(tasks: Sequence[Standing], tables: Sequence[Timetable], as_json: bool) -> None:
    if as_json:
        schedules = [each.model_dump(exclude={"version"}) for each in tables]
        return output.as_json({"tasks": list(map(_fields, tasks)), "schedules": schedules})
    rows = ((t.id, t.status, t.phone or "", t.task, t.reason) for t in tasks)
    output.table(("Id", "Status", "Phone", "Task", "Reason"), rows, "There are no tasks.")
    if tables:
        say()
        output.table(("Schedule", "Cron", "Task"), ((t.id, t.cron, t.task) for t in tables), "")
    return None


def _headline(standing: Standing) -> str:
    where = f" on {standing.phone}" if standing.phone else ""
    round_ = f", round {standing.round}" if standing.round else ""
    return f"{standing.id} is {standing.status}{where}{round_}"


def _fields(standing: Standing) -> dict[str, Any]:
    """Those of a run, and the fleet's own."""
    result = standing.result or Result(run="", task=standing.task, status="stopped")
    asked = standing.question
    return {
        **json.loads(result.summary()),
        **standing.model_dump(include={"id", "status", "reason", "phone", "round"}),
        "run": result.run or None,
        "question": asked.model_dump(exclude={"version", "place"}) if asked else None,
    }
