"""The commands that drive a phone."""

import re
import sys
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

from typer import Context, Option

from dejatap.cli import flags
from dejatap.cli.output import say
from dejatap.errors import InputError

if TYPE_CHECKING:
    from dejatap.agent.runner import Runner
    from dejatap.runs.order import Order

_OPTIONS = {name: name for name in ("key", "allow", "max_spend", "notify", "hint")} | {
    "only_app": "only_apps",
    "secret": "secrets",
}
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d{1,9}(?:\.\d+)?)"


def opened(**settings: Any) -> "closing[Runner]":
    from dejatap.agent.runner import Runner
    from dejatap.settings import Settings

    return closing(Runner(Settings.load(**settings)))


def options_in(context: Context) -> dict[str, Any]:
    """The options of a run among a command's flags, by the names that an order has for them."""
    return {option: context.params.get(flag) for flag, option in _OPTIONS.items()}


def carry_out(
    order: "Order", context: Context, shape: Callable[["Order"], "Order"] = lambda order: order
) -> NoReturn:
    """On the phones that the command's flags name. `shape` may make a loop of the order."""
    from dejatap.agent.ordering import keyed_on
    from dejatap.cli.live import Live

    given = context.params
    devices = given["device"] or ()
    settings = {name: given.get(name) for name in ("model", "vision", "max_steps")}
    if len(devices) > 1 or "all" in devices or given.get("each"):
        _as_batch(order, given, shape, settings)
    with opened(device=next(iter(devices), None), **settings) as runner:
        if order.key and (phone := runner.settings.device):
            order = keyed_on(order, phone, runner.archive, among_others=False)
        order = shape(order)
        Live(given["as_json"]).finish(lambda control: runner.run(order, control))


def _as_batch(
    order: "Order",
    given: dict[str, Any],
    shape: Callable[["Order"], "Order"],
    settings: dict[str, Any],
) -> NoReturn:
    from dejatap.cli.batches import see_through
    from dejatap.jobs.batch import Batch, on_each, phones_named
    from dejatap.jobs.rows import Rows

    each, results = (given.get(name) and Path(given[name]) for name in ("each", "results"))
    rows = Rows(order, each, results) if each else None
    if rows and not rows.encoding.lower().startswith("utf"):
        guess = (
            f"{each} was read as {rows.encoding}, which is a guess. If its letters come out wrong,"
            " save it as CSV UTF-8."
        )
        say((guess, "yellow"), aside=True)
    with opened(**settings) as runner, rows.held(runner.archive) if rows else nullcontext():
        phones = phones_named(given["device"] or (), runner.settings)
        jobs = rows.jobs if rows else on_each(order, phones, runner.archive, shape)
        see_through(Batch(runner, phones, jobs), rows, given["as_json"])


def run(
    context: Context,
    task: flags.Task,
    device: flags.Devices = None,
    each: Annotated[
        Path | None,
        Option(metavar="FILE", help="Once for each row of this CSV file, which fills {column}."),
    ] = None,
    results: Annotated[
        Path | None, Option(metavar="FILE", help="Where --each writes. Else beside its file.")
    ] = None,
    model: flags.Model = None,
    vision: flags.Vision = None,
    max_steps: flags.MaxSteps = None,
    key: flags.Key = None,
    allow: flags.Allow = None,
    max_spend: flags.MaxSpend = None,
    only_app: flags.OnlyApp = None,
    secret: flags.Secret = None,
    notify: flags.Notify = None,
    hint: flags.Hint = "",
    output_schema: Annotated[
        Path | None, Option(metavar="FILE", help="A JSON Schema that the answer must fit.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Carry out a task: by a skill where one fits, else by exploring."""
    from dejatap.agent import looping, ordering

    if results and not each:
        raise InputError("--results goes with --each.", fix="Add --each FILE, or use --json.")
    if not each and (column := re.search(r"\{\w+\}", task)):
        say(
            (f"{column[0]} is taken as it stands. --each FILE would fill it in.", "yellow"),
            aside=True,
        )
    schema = ordering.schema_in(output_schema) if output_schema else None
    order = ordering.order_of(task, answer_schema=schema, **options_in(context))
    carry_out(order, context, looping.as_loop)


def loop(
    context: Context,
    task: flags.Task,
    rest: Annotated[str, Option(help="Seconds between rounds, or a range.")] = "30-60",
    times: Annotated[int | None, Option(help="End after this many rounds.")] = None,
    duration: Annotated[
        str | None, Option("--for", metavar="TIME", help="End after a time such as 90m or 24h.")
    ] = None,
    device: flags.Devices = None,
    model: flags.Model = None,
    vision: flags.Vision = None,
    max_steps: flags.MaxSteps = None,
    key: flags.Key = None,
    allow: flags.Allow = None,
    max_spend: flags.MaxSpend = None,
    only_app: flags.OnlyApp = None,
    secret: flags.Secret = None,
    notify: flags.Notify = None,
    hint: flags.Hint = "",
    as_json: flags.Json = False,
) -> None:
    """Repeat a task, leaving alone the items that earlier rounds dealt with."""
    from dejatap.agent import looping, ordering

    order = ordering.order_of(task, **options_in(context))
    between, seconds = rest_of(rest), seconds_of(duration)
    carry_out(
        order, context, lambda one: looping.as_loop(one, between, times, seconds, always=True)
    )


def rest_of(text: str) -> tuple[float, float]:
    found = re.fullmatch(rf"{_NUMBER}(?:\s*[-–~]\s*{_NUMBER})?s?", text.strip())
    if not found:
        raise InputError(f"--rest cannot be {text!r}.", fix="Give seconds, such as 45 or 30-60.")
    return float(found[1]), float(found[2] or found[1])


def seconds_of(text: str | None) -> float | None:
    if text is None:
        return None
    if not re.fullmatch(rf"(?:{_NUMBER}[smhd])+", text.strip().lower()):
        raise InputError(f"--for cannot be {text!r}.", fix="Give a time such as 90m, 24h or 7d.")
    parts = re.findall(rf"{_NUMBER}([smhd])", text.lower())
    return sum(float(number) * _UNITS[unit] for number, unit in parts)


def resume(
    run: flags.RunId,
    approve: Annotated[bool, Option("--approve", help="Say yes to the pending commit.")] = False,
    deny: Annotated[bool, Option("--deny", help="Say no, which ends the run.")] = False,
    done: Annotated[bool, Option("--done", help="You have finished it yourself.")] = False,
    answer: Annotated[str | None, Option(help="Answer the run's question.")] = None,
    device: flags.Device = None,
    model: flags.Model = None,
    notify: flags.Notify = None,
    as_json: flags.Json = False,
) -> None:
    """Go on with a paused or interrupted run, after reading the screen afresh."""
    from dejatap.cli.live import Live

    if approve and deny:
        raise InputError("--approve and --deny contradict each other.", fix="Give one of them.")
    said = approve if approve or deny else None
    with opened(model=model) as runner:
        if device:
            runner.device(device)
        Live(as_json).finish(
            lambda control: runner.resume(run, control, said, answer, tuple(notify or ()), done)
        )


def teach(
    task: flags.Task,
    recording: Annotated[
        Path | None, Option(metavar="DIR", help="Learn from this episode, with no phone.")
    ] = None,
    device: flags.Device = None,
    as_json: flags.Json = False,
) -> None:
    """Learn a skill from your own taps on the phone. No model is needed."""
    from dejatap.agent import teaching
    from dejatap.cli.live import Live

    def until_enter() -> None:
        say("Do the task on the phone, then press Enter here.", aside=True)
        sys.stdin.readline()

    with opened(device=device) as runner:
        if recording:
            Live(as_json).finish(
                lambda control: teaching.from_recording(runner, task, recording, control)
            )
        Live(as_json).finish(
            lambda control: teaching.from_touches(runner, task, until_enter, control)
        )
