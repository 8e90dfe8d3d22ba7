"""A journal as the API shows it. The journal's own format stays free to change."""

import time
from datetime import UTC, datetime

from dejatap.runs import events as e
from dejatap.runs.archive import Archive, Listed
from dejatap.runs.journal import Journal
from dejatap.runs.result import step_of
from dejatap.web import shapes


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
    return shapes.Question(id=place, wants=asked.wants, text=asked.text, shown=list(asked.shown))


def run_of(archive: Archive, journal: Journal) -> shapes.Run:
    running = is_running(archive, journal)
    result, started = journal.result(), journal.events[0].at if journal.events else time.time()
    status = "running" if running else result.status
    summary = summary_of(Listed(result, status, journal.device, started, journal.is_over))
    return shapes.Run(**dict(summary), question=None if running else question_of(journal))


def summary_of(listed: Listed) -> shapes.RunSummary:
    running = listed.status == "running"
    return shapes.RunSummary(
        **dict(listed.result) | ({"status": "running", "reason": ""} if running else {}),
        device=listed.device,
        started=datetime.fromtimestamp(listed.started, UTC),
        resumable=not (running or listed.final),
    )


def event_of(journal: Journal, event: e.Event) -> shapes.Event | None:
    if isinstance(event, e.Acting | e.Acted | e.Judged | e.Pictured):
        record = journal.steps[event.step - 1]
        return shapes.Event(
            kind="step",
            step=step_of(record.acting, record.acted, record.judged),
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
            return event.kind, event.text
        case e.Answered():
            return ("answered" if event.text else "approved" if event.yes else "denied"), event.text
        case e.Reviewed(status="partly" | "not_done"):
            return event.kind, event.reasons
        case e.Recovering():
            return event.kind, event.cause
        case e.Reflected():
            return event.kind, event.lesson or f"{event.wrong} {event.instead}"
        case e.Ended():
            return event.kind, event.status
    return "", ""
