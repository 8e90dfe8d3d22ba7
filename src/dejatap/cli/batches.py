"""A batch in the terminal: one table of its phones, or plain lines, and then what is left to do."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import NoReturn

import typer
from rich.console import Console, Group
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

from dejatap.cli import live, output
from dejatap.cli.output import Piece, plain, say
from dejatap.errors import InputError
from dejatap.jobs.batch import Batch, Lane
from dejatap.jobs.job import Job
from dejatap.jobs.rows import Rows

REDRAW_SECONDS = 0.25
SAVE_SECONDS = 2


def see_through(batch: Batch, rows: Rows | None, as_json: bool) -> NoReturn:
    if rows:
        rows.write_results()
    try:
        interrupted = _follow(batch, rows, as_json)
        _complain_if_none_began(batch.lanes)
        _sum_up(batch, rows, as_json)
    finally:
        if rows:
            rows.write_results()
    if as_json:
        output.as_json([job.summary() for job in batch.jobs])
    raise typer.Exit(live.INTERRUPTED if interrupted else _exit_status(batch.jobs))


def _complain_if_none_began(lanes: Sequence[Lane]) -> None:
    errors = [lane.error for lane in lanes if lane.error and not (lane.journal or lane.done)]
    if len(errors) == len(lanes):
        messages = dict.fromkeys(each.message for each in errors)
        raise type(errors[0])(" ".join(messages), errors[0].fix)


def _exit_status(jobs: Sequence[Job]) -> int:
    """A row that has not begun is no failure while a pause holds it up."""
    tried = {live.EXIT[job.outcome.status] for job in jobs if job.result or job.trouble}
    return min(tried - {0}, default=int(any(job.result is None for job in jobs)))


def _follow(batch: Batch, rows: Rows | None, aside: bool) -> bool:
    """Whether it was interrupted."""
    console = Console(stderr=aside)
    with ExitStack() as shown:
        if console.is_terminal and not console.is_dumb_terminal:
            table = Live(
                console=console,
                get_renderable=partial(_table, batch),
                auto_refresh=False,
                redirect_stdout=False,
            )
            redraw = shown.enter_context(table).refresh
            batch.start()
        else:
            redraw = console.file.flush
            batch.start(partial(_line, aside))
        try:
            _until_over(batch, rows, redraw)
        except KeyboardInterrupt:
            batch.stop()
            console.print("Stopping each phone before its next action. Ctrl-C again leaves now.")
            with suppress(KeyboardInterrupt):
                _until_over(batch, rows, redraw)
            return True
    return False


def _until_over(batch: Batch, rows: Rows | None, redraw: Callable[[], None]) -> None:
    saved = time.monotonic()
    while not batch.wait(REDRAW_SECONDS):
        redraw()
        # Less often for a long file, which takes longer to write.
        if rows and time.monotonic() - saved > SAVE_SECONDS + len(batch.jobs) / 500:
            saved = time.monotonic()
            # A spreadsheet may have the file open for now.
            with suppress(InputError):
                rows.write_results()


def _state(lane: Lane) -> tuple[str, str]:
    if lane.error:
        return "failed", "red"
    if lane.busy:
        return ("running", "cyan") if lane.journal else ("waiting", "dim")
    status = lane.job.outcome.status if lane.job and lane.job.phone == lane.phone else ""
    if lane.journal:
        status = lane.journal.result().status
    return status or "idle", live.COLOURS.get(status, "dim")


def _last_step(lane: Lane) -> str:
    if not (lane.journal and lane.journal.steps):
        return lane.error.message if lane.error else ""
    acting = lane.journal.steps[-1].acting
    return f"{acting.step} {acting.source} {acting.call.describe()}"


def _table(batch: Batch) -> Group:
    grid = Table(
        *(Column("phone", no_wrap=True), Column("state", width=7), Column("done", justify="right")),
        *(Column(heading, ratio=1, no_wrap=True) for heading in ("task", "step")),
        box=None,
        pad_edge=False,
        header_style="bold",
        expand=True,
    )
    for lane in batch.lanes:
        texts = (
            lane.job.order.task if lane.job and lane.job.phone == lane.phone else "",
            _last_step(lane),
        )
        cells = [plain(" ".join(text.split())) for text in texts]
        grid.add_row(plain(lane.phone), plain(*_state(lane)), str(lane.done), *cells)
    ended = sum(job.over for job in batch.jobs)
    return Group(grid, Text(f"{ended} of {len(batch.jobs)} ended", "dim"))


def _line(aside: bool, lane: Lane) -> None:
    if lane.job and not lane.error:
        result = lane.job.outcome
        task = " ".join(result.task.split())
        say(f"{lane.phone}  {result.status}  {task}  {live.cost_of(result)}", aside=aside)


def _sum_up(batch: Batch, rows: Rows | None, aside: bool) -> None:
    tell = partial(say, aside=aside)
    for job in batch.jobs:
        if job.result and not (rows and job.result.status == "done"):
            tell((f"\nLine {job.line} on " if rows else "\n", "bold"), (job.phone, "bold"))
            live.show_result(job.outcome, None, aside)
            if not job.over:
                live.show_way_on(job.result.run, job.asked, aside)
    tell()
    for lane in batch.lanes:
        if cause := lane.error or lane.lost:
            tell((f"{lane.phone} dropped out: ", "bold red"), str(cause))
    counts = Counter(
        job.outcome.status if job.result or job.trouble else "not begun" for job in batch.jobs
    )
    tally: Piece = ", ".join(f"{count} {status}" for status, count in counts.items()), "bold"
    tell(tally, f". Results: {rows.results}" if rows else "")
    if earlier := sum(job.earlier for job in batch.jobs):
        tell(f"{earlier} had ended before and did not run again. A new --key runs all anew.")
    if rows and not all(job.over for job in batch.jobs):
        tell("The same command goes on with the rest.")
