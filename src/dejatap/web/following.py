"""A journal as the API shows it. The journal's own format stays free to change."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

from dejatap.runs import events as e
from dejatap.runs.archive import Archive, Listed
from dejatap.runs.evidence import evidence_in_words
from dejatap.runs.journal import Journal
from dejatap.runs.result import step_of
from dejatap.web import shapes
from dejatap.web.language import said
from dejatap.web.telling import in_words, last_picture


def is_running(archive: Archive, journal: Journal) -> bool:
    """Brings the journal up to date. One whose process died has no ending, and is not running."""
    held = archive.is_held(journal.run)
    journal.refresh()
    marks = (each for each in reversed(journal.events) if isinstance(each, e.Started | e.Ended))
    return held and not isinstance(next(marks, None), e.Ended)


def question_of(journal: Journal) -> shapes.Question | None:
    asked = None if journal.is_over else journal.open_question()
    if asked is None:
        return None
    place = next(n for n, event in enumerate(journal.events) if event is asked)
    text = said(asked.text)
    return shapes.Question(
        id=place,
        wants=asked.wants,
        text=text,
        shown=list(asked.shown),
        settles=bool(asked.control),
    )


def run_of(archive: Archive, journal: Journal) -> shapes.Run:
    running = is_running(archive, journal)
    result, started = journal.result(), journal.events[0].at if journal.events else time.time()
    status = "running" if running else result.status
    result.evidence = evidence_in_words(result.evidence, journal, said)
    listed = Listed(result, status, journal.device, started, journal.is_over)
    return shapes.Run(
        **dict(summary_of(archive, listed)),
        question=None if running else question_of(journal),
        picture=last_picture(journal),
    )


def summary_of(archive: Archive, listed: Listed) -> shapes.RunSummary:
    running, result = listed.status == "running", listed.result
    now = {"status": "running", "reason": ""} if running else {"reason": said(result.reason)}
    ended = listed.final and listed.status == "stopped"
    return shapes.RunSummary(
        **dict(result) | now,
        device=listed.device,
        started=datetime.fromtimestamp(listed.started, UTC),
        resumable=not (running or listed.final),
        gave_up=ended and _ended_by_itself(archive.open(result.run)),
    )


def _ended_by_itself(journal: Journal) -> bool:
    """Else a person said no, or left it waiting until it expired."""
    earlier = (each for each in reversed(journal.events[:-1]) if not isinstance(each, e.Pictured))
    return not isinstance(next(earlier, None), e.Answered | e.Ended)


def event_of(
    journal: Journal, event: e.Event, app_name: Callable[[str], str]
) -> shapes.Event | None:
    if isinstance(event, e.Acting | e.Acted | e.Judged | e.Pictured):
        record = journal.steps[event.step - 1]
        step = step_of(record.acting, record.acted, record.judged)
        texts = {name: said(getattr(step, name)) for name in ("cause", "thought")}
        return shapes.Event(
            kind="step",
            text=in_words(record.acting.call, app_name),
            step=step.model_copy(update=texts),
            commit=record.committing.commit.kind if record.committing else None,
            pictured=bool(record.picture),
        )
    kind, text = _told(event)
    return shapes.Event(kind=kind, text=text) if kind else None


def _told(event: e.Event) -> tuple[str, str]:
    match event:
        case e.Started():
            return "started", event.reasoner
        case e.Recalled(version=version) | e.Learned(version=version) if version:
            return event.kind, event.skill
        case e.Trying():
            return "goal", event.text
        case e.Asked() | e.Noted():
            return event.kind, said(event.text)
        case e.Answered():
            return ("answered" if event.text else "approved" if event.yes else "denied"), event.text
        case e.Reviewed(status="partly" | "not_done"):
            return event.kind, said(event.reasons)
        case e.Recovering():
            return event.kind, said(event.cause)
        case e.Reflected():
            return event.kind, event.lesson or said(f"{event.wrong} {event.instead}")
        case e.Ended():
            return event.kind, event.status
    return "", ""
