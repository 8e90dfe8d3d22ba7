"""The reasoner's answer to "what next?", and what code makes of it."""

from collections.abc import Sequence
from dataclasses import replace

from dejatap.actions.call import Call
from dejatap.agent.moves import Ask, Do, Finish, Move, Pass, View, Wait, stuck
from dejatap.agent.policies import cycles, recovery, search
from dejatap.agent.state import BACK, MOST_IDLE, Outcome, Work, pending
from dejatap.errors import NeedsModel
from dejatap.memory.pages import Page
from dejatap.reasoning.protocol import Decision, Ending, Situation
from dejatap.runs.events import Asked, Judged, Recovering
from dejatap.runs.journal import Record
from dejatap.screen import Screen, compare

MOST_NOTES = 20
LONGEST_NOTE = 300


def ask_reasoner(view: View) -> Move:
    work, run, screen = view.work, view.run, view.screen
    if cycles.no_progress(view) or work.idle >= MOST_IDLE:
        return search.turn_back(view, f"It made no progress. {work.warning}")
    try:
        _refuse_to_improvise(view)
        screen, decision = _from_plan(view) or (screen, _decide(view))
    except NeedsModel as error:
        if not work.has_skill:
            raise
        back = recovery.step_back(view)
        return Finish(stuck(f"{work.warning} {error}")) if isinstance(back, Pass) else back
    view = replace(view, work=_noting(view, decision.notes).but(warning="", crop=decision.crop))
    last = view.last
    if judged := _verdict(last, decision):
        # The checks for a cycle count this verdict too.
        run.journal.append(judged)
    back = _go_back(view, last, decision) if last and judged else Pass()
    return _idling(view, _follow(view, screen, decision) if isinstance(back, Pass) else back)


def _decide(view: View) -> Decision:
    now = situation(view)
    with view.run.thinking("decide") as reasoner:
        return reasoner.decide(now)


def _from_plan(view: View) -> tuple[Screen, Decision] | None:
    """The decision that came with the plan, while nothing has happened since."""
    opening, view.run.opening = view.run.opening, None
    if opening is None or opening[0] != len(view.run.journal.steps) or view.work.skills:
        return None
    # Any later change that matters to the step is caught when the step is aimed.
    return opening[1:] if compare(opening[1], view.screen).kind in ("none", "content") else None


def _idling(view: View, move: Move) -> Move:
    work = move.work or view.work
    return replace(move, work=work if isinstance(move, Do) else work.but(idle=work.idle + 1))


def _refuse_to_improvise(view: View) -> None:
    """The rules read a task by its letter. A skill that they did not find knows more than that."""
    if view.work.has_skill and not view.run.mode.has_model and not view.skill.is_open_to_rules:
        raise NeedsModel("Going on needs a model.", fix="Set one with --model or DEJATAP_MODEL.")


def situation(view: View) -> Situation:
    work, run, screen = view.work, view.run, view.screen
    if run.settings.screenshots != "never":
        run.camera.shoot()
    lessons = run.memory.lessons.recall(work.goal.text, screen.app, screen.signature)
    rows = screen.rows() if run.mode.in_loop else []
    advice = [*work.advice, *(lesson.text for lesson in lessons)]
    if handled := [row.title for row in rows if row.title in run.handled]:
        advice.append(f"Earlier rounds dealt with these, so leave them: {' | '.join(handled)}")
    return Situation(
        task=run.order.task,
        goal=work.goal,
        screen=screen,
        actions=run.actions,
        history=[record.taken for record in view.steps],
        notes=work.notes,
        advice=list(dict.fromkeys(advice)),
        example=work.example,
        warning=work.warning,
        secrets=list(run.secrets.placeholders),
        screenshot=run.camera.picture,
        app_labels=lambda: run.device.app_labels(screen.app),
        ways=run.memory.maps.routes(screen) if run.mode.has_model else (),
        pages=_known_pages(view) if run.mode.has_model else (),
        crop=work.crop,
        now=run.now,
        answer_schema=run.order.answer_schema if work.wants_answer else None,
    )


def _known_pages(view: View) -> list[Page]:
    """Before the first step, the app that the goal needs may not be the one in front."""
    pages = view.run.memory.maps.pages
    return pages.of(view.screen.app) if view.steps else pages.for_task(view.work.goal.text)


def _noting(view: View, notes: Sequence[str]) -> Work:
    work = view.work
    if new := [note[:LONGEST_NOTE] for note in notes if note[:LONGEST_NOTE] not in work.notes]:
        return work.but(notes=[*work.notes, *new][-MOST_NOTES:], noted=len(view.run.journal.steps))
    return work


def _verdict(last: Record | None, decision: Decision) -> Judged | None:
    if last is None or last.judged or last.acted is None or decision.verdict is None:
        return None
    return Judged(
        step=last.acting.step,
        verdict=decision.verdict,
        cause=decision.cause,
        progress=decision.progress,
    )


def _go_back(view: View, last: Record, decision: Decision) -> Move:
    """After a step that the reasoner calls wrong, going back comes first."""
    assert last.acted
    action = last.acting.call.action
    if last.verdict != "wrong" or last.committing or last.acting.source == "recovery":
        return Pass()
    if last.acted.change == "app" and action != "open_app":
        return recovery.reopen(view, last.acting.app)
    leaves = any(call.action in ("press", "open_app") for call in decision.calls[:1])
    if last.acted.change != "page" or leaves or action == "press":
        return Pass()
    cause = Recovering(level=1, cause=decision.cause or "The last step was wrong.")
    return Do([pending(BACK, "recovery")], events=[cause])


def _follow(view: View, screen: Screen, decision: Decision) -> Move:
    work, seen = view.work, replace(view, decided_on=screen)
    calls = list(decision.calls)
    open_ = [each for each in decision.candidates if not cycles.failed_twice(seen, each.call)]
    if open_ and not calls:
        best, *others = sorted(open_, key=search.worth, reverse=True)
        calls, work = [best.call], search.noting(seen, others)
    if not calls and decision.ending and decision.ending.kind == "fail":
        return search.turn_back(view, decision.ending.text)
    if decision.ending and not calls:
        return _end(view, decision.ending)
    if not calls:
        warning = "Each of those has failed twice on this screen. Find another way."
        return Wait(work=work.but(warning=warning if decision.candidates else ""))
    if cycles.failed_twice(seen, calls[0]):
        warning = f"{calls[0].describe()} has failed twice on this screen. Find another way."
        return Wait(work=work.but(warning=warning))
    if cycles.is_cycle(seen, calls[0]):
        return search.turn_back(view, f"It went in a circle at {calls[0].describe()}.")
    seen_on = view.run.journal.keep_screen(screen)
    steps = [
        pending(
            call,
            "healed" if work.skills else "explored",
            on="" if _is_ahead(calls[: place + 1]) else seen_on,
            thought="" if place else decision.thought,
            reply="" if place else decision.reply,
            expect=decision.expect if place == len(calls) - 1 else "",
        )
        for place, call in enumerate(calls[:1] if view.run.mode.one_action else calls)
    ]
    match decision.ending and _end(view, decision.ending):
        case Finish(outcome):
            return Do(steps, work=work.but(outcome=outcome))
        case Ask(question):
            return Do(steps, work=work.but(question=question))
    asks = work.goal.question or work.wants_answer
    if decision.last and not (asks or view.run.mode.one_action):
        return Do(steps, work=work.but(outcome=Outcome(kind="claimed", foreseen=True)))
    return Do(steps, work=work)


def _is_ahead(calls: Sequence[Call]) -> bool:
    """Whether the last of these is meant for a screen that has not been seen."""
    if calls[-1].action in ("tap_at", "swipe", "drag"):
        return False
    if len(calls) > 1 and calls[-1].action in ("scroll_to", "read_list") and not calls[-1].target:
        return True
    return next((call.target.is_ahead for call in reversed(calls) if call.target), False)


def _end(view: View, ending: Ending) -> Move:
    if ending.kind == "done":
        return Finish(Outcome(kind="claimed", answer=ending.answer))
    if ending.kind == "fail":
        return Finish(stuck(ending.text))
    subject = f"question {len(view.run.journal.events)}"
    if ending.kind == "ask":
        return Ask(Asked(wants="answer", text=ending.text, subject=subject))
    return Ask(Asked(wants="person", text=ending.text, subject=subject))
