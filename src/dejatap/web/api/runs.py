"""Routes for starting, following, answering and browsing runs."""

from collections.abc import AsyncIterator
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent

from dejatap.agent import looping, ordering
from dejatap.errors import InputError
from dejatap.runs.events import Ended
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.web import shapes
from dejatap.web.api import PICTURE, TheConsole, as_picture
from dejatap.web.api.skills import skill_named
from dejatap.web.console import Console
from dejatap.web.following import event_of, is_running, run_of, summary_of
from dejatap.web.language import catalogue
from dejatap.web.problems import Missing

# Seconds. The journal is polled, so that a run of another process can be followed too.
FOLLOWING_PERIOD = 0.1
# A report is one file with its styles and pictures in it. It may load and run nothing.
REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; sandbox"

router = APIRouter(prefix="/runs", tags=["runs"])
Filter = Annotated[str, Query(max_length=1000)]
Moment = Annotated[float, Query(ge=0, le=10**11, description="Seconds since 1970.")]


def _journal(console: TheConsole, run: str) -> Journal:
    return console.journal(run)


TheRun = Annotated[Journal, Depends(_journal)]


@router.post("", status_code=202)
def start_run(console: TheConsole, given: shapes.NewRun) -> shapes.Run:
    """Answers once the run has begun."""
    run = console.start(_order(console, given), given.device)
    return run_of(console.archive, console.journal(run))


def _order(console: Console, given: shapes.NewRun) -> Order:
    console.check_alerts(given.notify)
    options = given.model_dump(exclude={"task", "skill", "slots", "device", "passwords"})
    options["spelled"] = given.passwords
    if given.task is not None and given.skill is None and not given.slots:
        return looping.as_loop(ordering.order_of(given.task, **options))
    if given.skill is None or given.task is not None:
        raise InputError("Give either a task, or a skill with its slots.")
    versions = console.memory.skills.in_use(skill_named(console, given.skill).name)
    followed = versions[:1] if given.replay_only else versions
    return ordering.order_for_skill(followed, given.slots, **options)


@router.get("")
def list_runs(
    console: TheConsole,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    search: Filter = "",
    skill: Filter = "",
    status: Annotated[list[Literal["done", "failed", "paused", "stopped"]], Query()] = [],  # noqa: B006
    since: Moment = 0,
    until: Moment | None = None,
) -> list[shapes.RunSummary]:
    """The newest first. `search` looks in the task; `since` and `until` at when it started."""
    listed = console.archive.list(limit, offset, search, skill, status, since, until)
    return [summary_of(console.archive, each) for each in listed]


@router.get("/{run}")
def get_run(console: TheConsole, journal: TheRun) -> shapes.Run:
    return run_of(console.archive, journal)


@router.get("/{run}/events", response_class=EventSourceResponse)
async def follow_run(
    console: TheConsole, journal: TheRun, last_event_id: Annotated[int, Header(ge=-1)] = -1
) -> AsyncIterator[ServerSentEvent]:
    """All that has happened, then what happens, until the run ends or pauses."""
    sent = last_event_id + 1
    while not console.closing.is_set():
        running = await run_in_threadpool(is_running, console.archive, journal)
        for n in range(sent, len(journal.events)):
            if event := await run_in_threadpool(
                event_of, journal, journal.events[n], console.app_name
            ):
                yield ServerSentEvent(data=event, id=str(n))
            sent = n + 1
        if not running:
            return
        await anyio.sleep(FOLLOWING_PERIOD)


@router.post("/{run}/pause")
def pause_run(console: TheConsole, journal: TheRun) -> shapes.Run:
    """Stops it before its next action, so that it can be resumed."""
    console.halt(journal.run, for_good=False)
    return run_of(console.archive, journal)


@router.post("/{run}/stop")
def stop_run(console: TheConsole, journal: TheRun) -> shapes.Run:
    """Ends it for good."""
    console.halt(journal.run, for_good=True)
    return run_of(console.archive, journal)


@router.post("/{run}/resume")
def resume_run(
    console: TheConsole, journal: TheRun, reply: shapes.Reply | None = None
) -> shapes.Run:
    console.resume(journal.run, reply or shapes.Reply())
    return run_of(console.archive, journal)


@router.get("/{run}/pictures/{step}", response_class=Response, responses=PICTURE)
def get_picture(journal: TheRun, step: int) -> Response:
    """The screen before that step."""
    if not (0 < step <= len(journal.steps) and (picture := journal.steps[step - 1].picture)):
        raise Missing(f"Run {journal.run} has no picture of step {step}.")
    return as_picture(journal.kept(picture))


@router.get("/{run}/last-picture", response_class=Response, responses=PICTURE)
def get_last_picture(journal: TheRun) -> Response:
    """The screen that it ended on. A run keeps it where it gave up, or learned a skill."""
    if not ((ended := journal.last(Ended)) and ended.picture):
        raise Missing(f"Run {journal.run} has no picture of its last screen.")
    return as_picture(journal.kept(ended.picture))


@router.get("/{run}/report", response_class=HTMLResponse)
def get_report(journal: TheRun) -> HTMLResponse:
    """With personal details masked, for sharing."""
    from dejatap.runs.report import report_html

    page = report_html(journal, language=catalogue().language)
    return HTMLResponse(page, headers={"Content-Security-Policy": REPORT_POLICY})
