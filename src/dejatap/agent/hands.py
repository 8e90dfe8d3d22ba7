"""A person's hands: a run that goes on after a pause does not know what happened meanwhile."""

import re
from contextlib import suppress
from typing import Literal

from dejatap.actions.watch import AWAY_SHARE
from dejatap.agent.moves import Ask, Finish, Move, Pass, View, Wait
from dejatap.agent.run import Run
from dejatap.agent.state import Outcome, Work
from dejatap.errors import DejatapError
from dejatap.runs.events import Acting, Answered, Asked, Committing, Ended, Moved, Started
from dejatap.screen import Screen, compare
from dejatap.screen.obstacles import is_loading, obstacle
from dejatap.skills import replay
from dejatap.skills.replay.seeing import is_page, times_met

_SUBJECT = "used by hand"
_WARNING = "A person used the phone while the run was paused. First see if the goal is reached."
_CLOCK = re.compile(r"\d+:\d\d(?::\d\d)?")
# OCR reads a blinking caret as a mark, and an icon as one character or none.
_MISREAD = re.compile(rf"{_CLOCK.pattern}|\W|^\w$")


def screen_left(run: Run) -> str:
    """A reference to the screen as a run leaves it, if it can be read and is at rest."""
    # A watch of its own, since the run's refuses to wait once a stop is asked for.
    watch = run.watch.another(run.watch.patience / AWAY_SHARE)
    with suppress(DejatapError):
        if watch.until(lambda screen: not is_loading(screen), watch.patience):
            return run.journal.keep_screen(watch.still())
    return ""


def note_return(run: Run) -> None:
    """Journal what is known of the pause: who had the phone, and how the screen has changed."""
    journal, left, asked = run.journal, "", None
    for event in reversed(journal.events[:-1]):
        if isinstance(event, Asked):
            asked, left = event, left or event.screen
        elif isinstance(event, Ended):
            left = left or event.screen
        if isinstance(event, Asked | Acting | Started):
            break
    if not journal.steps and not left:
        return
    # Its caller steers it from step to step, and a question before the first step is about no page.
    if (run.order.extent != "task" and not asked) or (asked and asked.subject.startswith("run ")):
        return
    how: Literal["content", "page", "unknown", "same"] = "unknown"
    if left and not (asked and asked.wants != "approval"):
        run.watch.until(lambda screen: not is_loading(screen), run.watch.patience)
        how = how_changed(journal.screen(left), run.watch.still())
    in_hand = _was_in_hand(run, asked)
    if in_hand or how != "same":
        journal.append(Moved(how=how, in_hand=in_hand, steps=len(journal.steps), left=left))


def _was_in_hand(run: Run, asked: Asked | None) -> bool:
    """Not after a crash, an answer, or a stop that a worker or a scheduler takes up by itself."""
    last = run.journal.events[-2]
    stopped = isinstance(last, Ended) and last.status == "stopped" and bool(last.screen)
    return (stopped and run.by_resume) or (asked is not None and asked.wants == "person")


def how_changed(then: Screen, now: Screen) -> Literal["content", "page", "same"]:
    change, noise = compare(then, now), _MISREAD if now.drawn else _CLOCK
    new, gone, were = (
        {noise.sub("", text) for text in texts} - {""}
        for texts in (change.appeared, change.gone, then.texts())
    )
    # A few words that OCR reads otherwise are enough to give a page another signature.
    misread = now.drawn and 2 * max(len(new - gone), len(gone - new)) < len(were)
    if change.kind in ("dialog", "app") or (change.kind == "page" and not misread):
        return "page"
    return "content" if new != gone else "same"


def doubts(run: Run) -> list[str]:
    """Why a commit must ask: the phone was in a person's hands, and none has said to go on since.

    The screen proves nothing, since one can pay and then go back to where the run had stopped.
    """
    approvals = {each.subject for each in run.journal.all(Asked) if each.wants == "approval"}
    for event in reversed(run.journal.events if run.journal.all(Moved) else []):
        agreed = isinstance(event, Answered) and event.subject in approvals
        if agreed or isinstance(event, Committing):
            break
        if isinstance(event, Moved) and (event.in_hand or event.how != "unknown"):
            return [f"This may have been done by hand while the run was paused. {_way_out(run)}"]
    return []


def _way_out(run: Run) -> str:
    return f"If you finished it yourself, say so with `dejatap resume {run.journal.run} --done`."


def were_used(run: Run) -> bool:
    """Then the journal may lack steps of the way."""
    return any(each.how == "page" for each in run.journal.all(Moved))


def look(view: View) -> Move:
    """Before anything else: is the goal reached? Where nothing tells, ask."""
    work, run = view.work, view.run
    changes = [each for each in run.journal.all(Moved) if each.how != "same"]
    moved, count = changes[-1] if changes else None, len(changes)
    if not moved or work.errand or work.looked == count or moved.steps < len(run.journal.steps) - 1:
        return Pass()
    if moved.how == "unknown" and obstacle(view.screen):
        return Pass()
    work = work.but(looked=count, question=None if _is_ours(work.question) else work.question)
    if not work.is_following:
        if moved.how == "page" or not work.queue:
            work = work.but(queue=[], warning=_WARNING if moved.how != "unknown" else work.warning)
        return Wait(work=work)
    if not view.skill.commits:
        return Wait(work=work)
    if work.cursor is None:
        # A program's own checks come only with its steps.
        asks = moved.how == "page"
        return Ask(_question(run), work=work.but(queue=[])) if asks else Wait(work=work)
    if moved.left and (shown := _reached(view, run.journal.screen(moved.left))):
        return Finish(shown, work=work)
    due = replay.next_move(view.skill, work.cursor, view.screen, run.camera.fresh)
    sent = any(record.committing for record in run.steps_of(work.index))
    if moved.how == "content" or (
        moved.how == "unknown" and (sent or not isinstance(due, replay.Misfit))
    ):
        return Wait(work=work)
    if isinstance(due, replay.Finished):
        return Wait(work=work.but(queue=[]))
    return Ask(_question(run), work=_past_commits(view, work).but(queue=[]))


def _question(run: Run) -> Asked:
    text = (
        "The screen is not the one that the run left, and nothing shows that the task is done."
        f" {_way_out(run)} Go on, which may do it a second time?"
    )
    return Asked(wants="approval", text=text, subject=_SUBJECT)


def _is_ours(question: Asked | None) -> bool:
    return question is not None and question.subject == _SUBJECT


def _reached(view: View, left: Screen) -> Outcome | None:
    """The skill's own signs hold, and some did not on the screen that was left."""
    skill, cursor = view.skill, view.work.cursor
    assert cursor
    if any(step.read or step.for_each for step in skill.walk()):
        return None
    then = tuple(int(times_met(cursor.filled(s), left, lambda: None)) for s in skill.done_when)
    end = cursor.but(at=len(skill.steps), inner=None, left="", before_commit=then)
    move = replay.next_move(skill, end, view.screen, view.run.camera.fresh)
    if isinstance(move, replay.Finished):
        return Outcome(kind="shown", evidence=list(move.evidence))
    return None


def _past_commits(view: View, work: Work) -> Work:
    """The person may have placed the order, and left it to the run to pay."""
    steps, cursor = view.skill.steps, work.cursor
    assert cursor
    for at in range(cursor.at + 1, len(steps)):
        page, due = steps[at].page, steps[cursor.at].page
        passed = any(step.commit for step in steps[cursor.at : at])
        if passed and page and is_page(page, view.screen) and not (due and due.same_page(page)):
            return work.but(cursor=cursor.but(at=at, inner=None, floor=at, left=""))
    return work
