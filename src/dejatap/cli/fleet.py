"""Commands for phones on many machines."""

from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from typer import Argument, Option

from dejatap.cli import flags
from dejatap.cli.output import say
from dejatap.errors import InputError, SetupError

if TYPE_CHECKING:
    import asyncio

    from dejatap.fleet.client import Fleet

app = typer.Typer(help="Run tasks on the phones of many machines.", no_args_is_help=True)

Value = TypeVar("Value")
TaskId = Annotated[str, Argument(metavar="ID", help="A task's id or key.", show_default=False)]
Wait = Annotated[bool, Option("--wait", help="Stay until the task has ended or paused.")]
Labels = Annotated[list[str] | None, Option(help="Take any free phone that has all of these.")]
# How long a command stays to see that a worker has taken in a reply or a cancellation.
CONFIRM_SECONDS = 10


def _need_sdk() -> None:
    if not find_spec("temporalio"):
        raise SetupError(
            "The fleet needs Temporal's SDK.",
            fix='Install the fleet extra: pip install ".[fleet]" in dejatap\'s folder.',
        )


def _with_fleet(work: Callable[["Fleet"], Awaitable[Value]]) -> Value:
    _need_sdk()
    import asyncio

    from dejatap.fleet.client import Fleet
    from dejatap.fleet.connection import connect
    from dejatap.settings import Settings

    async def connected() -> Value:
        return await work(Fleet(await connect(Settings.load())))

    return asyncio.run(connected())


@app.command()
def worker(
    device: Annotated[
        list[str] | None, Option(help="Serve this phone. Else all that are or become attached.")
    ] = None,
    label: Annotated[
        list[str] | None, Option(help="A label for all phones, or SERIAL=LABEL for one.")
    ] = None,
    name: Annotated[str | None, Option(help="This machine's name. Else its host name.")] = None,
    model: flags.Model = None,
    vision: flags.Vision = None,
    max_steps: flags.MaxSteps = None,
    secret: Annotated[
        list[str] | None, Option(metavar="NAME", help="A variable that tasks may use as a secret.")
    ] = None,
    only_app: flags.OnlyApp = None,
    only_allow: Annotated[
        list[str] | None, Option(metavar="KIND", help="The most that a task may --allow, or none.")
    ] = None,
    max_spend: Annotated[
        str | None, Option(metavar="N", help="The most that a task may spend without asking.")
    ] = None,
    notify: flags.Notify = None,
) -> None:
    """Serve this machine's phones to the fleet, until it is interrupted."""
    _need_sdk()
    import socket

    from dejatap.agent.notifying import address_named
    from dejatap.fleet.bounds import Bounds
    from dejatap.fleet.machine import serve
    from dejatap.fleet.offer import Offer
    from dejatap.settings import Settings

    settings = Settings.load(model=model, vision=vision, max_steps=max_steps)
    named = device or ([settings.device] if settings.device else [])
    offer = Offer(
        machine=socket.gethostname() if name is None else name,
        devices=() if "all" in named else tuple(dict.fromkeys(named)),
        labels=tuple(label or ()),
        bounds=Bounds.of(secret, only_app, only_allow, max_spend),
        notify=tuple(
            each if ":" in each else address_named(each, settings) for each in notify or ()
        ),
    )

    raise typer.Exit(_until_signalled(lambda leave: serve(settings, offer, say, leave)))


def _until_signalled(work: Callable[["asyncio.Event"], Awaitable[None]]) -> int:
    """The exit status. The first signal asks the work to leave, and a second ends the process."""
    import asyncio
    import signal

    leave, received = asyncio.Event(), []

    async def listening() -> None:
        loop = asyncio.get_running_loop()

        def on_signal(number: int, _: object) -> None:
            signal.signal(number, signal.SIG_DFL)
            received.append(number)
            loop.call_soon_threadsafe(leave.set)

        before = {each: signal.signal(each, on_signal) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            await work(leave)
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)

    asyncio.run(listening())
    return 130 if signal.SIGINT in received else 0


@app.command()
def submit(
    task: flags.Task,
    device: Annotated[list[str] | None, Option(help="One phone: SERIAL or SERIAL@MACHINE.")] = None,
    label: Labels = None,
    key: Annotated[str | None, Option(help="Its id. A second with it returns the first.")] = None,
    allow: flags.Allow = None,
    max_spend: flags.MaxSpend = None,
    only_app: flags.OnlyApp = None,
    secret: flags.Secret = None,
    hint: flags.Hint = "",
    times: Annotated[int | None, Option(help="Loop for this many rounds.")] = None,
    duration: Annotated[
        str | None, Option("--for", metavar="TIME", help="Loop for a time such as 90m or 24h.")
    ] = None,
    rest: Annotated[str | None, Option(help="Loop with these seconds between rounds.")] = None,
    cron: Annotated[
        str | None, Option(help='Submit it at these times, in UTC, such as "0 9 * * *".')
    ] = None,
    wait: Wait = False,
    as_json: flags.Json = False,
) -> None:
    """Give a task to a named phone, or to any free one with the labels."""
    from dejatap.cli import running, standings
    from dejatap.fleet.tickets import ticket_of

    if device and (len(device) > 1 or "all" in device):
        raise InputError(
            "A task in the fleet runs on one phone.",
            fix="Submit it once for each phone, or leave out --device for any free one.",
        )
    ticket = ticket_of(
        task,
        device[0] if device else None,
        label or (),
        rest=None if rest is None else running.rest_of(rest),
        times=times,
        seconds=running.seconds_of(duration),
        allow=allow,
        max_spend=max_spend,
        only_apps=only_app,
        secrets=secret,
        hint=hint,
    )
    if cron is not None:
        if wait:
            raise InputError("A schedule has no end to wait for.", fix="Leave out --wait.")
        table = _with_fleet(lambda fleet: fleet.schedule(ticket, cron, key))
        return standings.show_timetable(table, "scheduled", as_json)

    async def submitted(fleet: "Fleet") -> None:
        standing = await fleet.submit(ticket, key)
        standings.finish(await standings.awaited(fleet, standing) if wait else standing, as_json)

    return _with_fleet(submitted)


@app.command()
def status(
    name: Annotated[str | None, Argument(metavar="[ID]", help="A task or schedule.")] = None,
    limit: Annotated[int, Option(min=1, max=100_000, help="List this many tasks.")] = 50,
    wait: Wait = False,
    as_json: flags.Json = False,
) -> None:
    """Show how a task stands, or list the tasks and schedules."""
    from dejatap.cli import standings

    if wait and name is None:
        raise InputError("--wait needs a task.", fix="Give its id.")

    async def shown(fleet: "Fleet") -> None:
        if name is None:
            standings.show_all(await fleet.tasks(limit), await fleet.timetables(), as_json)
        elif table := await fleet.timetable(name):
            standings.show_timetable(table, "scheduled", as_json)
        else:
            standing = await fleet.standing(name)
            standing = await standings.awaited(fleet, standing) if wait else standing
            standings.finish(standing, as_json)

    _with_fleet(shown)


@app.command()
def approve(
    name: TaskId,
    question: Annotated[int, Option(help="The number that the question was shown with.")] = 1,
    deny: Annotated[bool, Option("--deny", help="Say no, which ends the task.")] = False,
    done: Annotated[bool, Option("--done", help="You have finished it yourself.")] = False,
    answer: Annotated[str | None, Option(help="Answer a question that wants words.")] = None,
    wait: Wait = False,
    as_json: flags.Json = False,
) -> None:
    """Say yes to what a paused task asks, or deny or answer it."""
    from dejatap.cli import standings
    from dejatap.fleet.tickets import checked_text

    if deny and answer is not None:
        raise InputError("--deny and --answer contradict each other.", fix="Give one of them.")
    if done and (deny or answer is not None):
        raise InputError("A run that you finished takes no approval or answer as well.")
    checked_text(answer or "", "--answer")

    async def replied(fleet: "Fleet") -> None:
        asked = (await fleet.reply(name, question, not deny, answer, done)).question
        seconds = float("inf") if wait else CONFIRM_SECONDS
        standing = await fleet.follow(name, lambda now: now.question != asked, seconds)
        if standing.question == asked:
            reason = "Your reply is kept until a worker is there to take it in."
            update = {"status": "waiting", "reason": reason, "question": None}
            standing = standing.model_copy(update=update)
        standings.finish(await standings.awaited(fleet, standing) if wait else standing, as_json)

    _with_fleet(replied)


@app.command()
def cancel(name: TaskId, as_json: flags.Json = False) -> None:
    """Stop a task before its next action, or remove a schedule."""
    from dejatap.cli import standings

    async def cancelled(fleet: "Fleet") -> None:
        if table := await fleet.timetable(name):
            await fleet.unschedule(name)
            return standings.show_timetable(table, "removed", as_json)
        if not await fleet.cancel(name):
            say("It had ended already.", aside=as_json)
        standing = await fleet.follow(name, lambda now: now.is_over, CONFIRM_SECONDS)
        return standings.show(standing, as_json)

    _with_fleet(cancelled)
