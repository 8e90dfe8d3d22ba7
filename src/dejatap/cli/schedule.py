"""`dejatap schedule`: tasks that come round by the clock."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dejatap.cli import flags, output
from dejatap.cli.output import say, translated
from dejatap.cli.running import opened, options_in

if TYPE_CHECKING:
    from dejatap.jobs.overview import Overview
    from dejatap.jobs.schedules import Schedule
    from dejatap.runs.order import Order

app = typer.Typer(help="Carry out tasks at set times.", no_args_is_help=True)
_WHO_RUNS_THEM = (
    "Schedules are carried out while `dejatap serve` or `dejatap schedule run` is running."
)


@app.command()
def add(
    context: typer.Context,
    task: flags.Task,
    cron: Annotated[
        str,
        Option(metavar="EXPR", help='When: "0 8 * * *" is every day at 8:00.', show_default=False),
    ],
    zone: Annotated[str | None, Option(help="A time zone. Else this computer's.")] = None,
    device: flags.Device = None,
    model: flags.Model = None,
    vision: flags.Vision = None,
    max_steps: flags.MaxSteps = None,
    allow: flags.Allow = None,
    max_spend: flags.MaxSpend = None,
    only_app: flags.OnlyApp = None,
    secret: flags.Secret = None,
    notify: flags.Notify = None,
    hint: flags.Hint = "",
    as_json: flags.Json = False,
) -> None:
    """Add a schedule. What it allows and may spend holds for each time anew."""
    from dejatap.agent.ordering import order_of
    from dejatap.jobs.schedules import Schedules
    from dejatap.settings import Settings

    order = order_of(task, **options_in(context))
    settings = Settings.load(device=device, model=model, vision=vision, max_steps=max_steps)
    given = {"model": model, "vision": vision, "max_steps": max_steps}
    added = Schedules(settings).add(order, cron, time.time(), zone, settings.device, **given)
    shown = next(each for each in _overview() if each.id == added.id)
    if as_json:
        return output.as_json(shown)
    say(f"Added the schedule {shown.id}. It is next due at {shown.next:%Y-%m-%d %H:%M %Z}.")
    return say(_WHO_RUNS_THEM)


def _overview() -> list["Overview"]:
    from dejatap.jobs.overview import overview
    from dejatap.jobs.schedules import Schedules

    with opened() as runner:
        return overview(Schedules(runner.settings), runner.archive, time.time())


@app.command("list")
def list_(as_json: flags.Json = False) -> None:
    """List the schedules, with how each last went and how often it was missed."""
    schedules = _overview()
    if as_json:
        return output.as_json(schedules)
    rows = [
        (
            each.id,
            each.cron,
            f"{each.next:%Y-%m-%d %H:%M %Z}" if each.next else "",
            " ".join(f"{translated(last.status)} {last.run or ''}" for last in each.firings[:1]),
            each.missed,
            each.task,
        )
        for each in schedules
    ]
    headings = ("schedule", "cron", "next", "last", "missed", "task")
    output.table(headings, rows, "No schedules yet. Add one with `dejatap schedule add`.")
    for each in schedules:
        for last in (last for last in each.firings[:1] if last.reason):
            say(f"{each.id}: ", last.reason)
    if not all(each.attended for each in schedules):
        say((_WHO_RUNS_THEM, "yellow"))
    return None


@app.command()
def remove(
    id_: Annotated[str, Argument(metavar="ID", help="As `schedule list` shows it.")],
) -> None:
    """Remove a schedule. Its past runs stay."""
    from dejatap.jobs.schedules import Schedules
    from dejatap.settings import Settings

    Schedules(Settings.load()).remove(id_)
    say(f"Removed the schedule {id_}.")


@app.command()
def run() -> None:
    """Carry out the schedules until it is stopped. A question pauses its run."""
    from dejatap.agent.run import Control
    from dejatap.cli.live import Live
    from dejatap.jobs.scheduler import Scheduler
    from dejatap.jobs.schedules import Schedules

    stop = threading.Event()

    def carry_out(schedule: "Schedule", order: "Order") -> None:
        live = Live(as_json=False)
        with opened(device=schedule.device, **schedule.settings) as runner:
            live.show(runner.run(order, Control(stop, live.control.listeners)))

    with opened() as runner, suppress(KeyboardInterrupt):
        scheduler = Scheduler(Schedules(runner.settings), runner.archive, carry_out, stop, say)
        say("Carrying out the schedules. Ctrl-C stops.")
        scheduler.run()
