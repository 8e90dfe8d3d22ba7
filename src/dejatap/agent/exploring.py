"""The reasoner's answer to "what next?", and what code makes of it."""

from collections.abc import Sequence

from dejatap.actions.call import Call
from dejatap.agent import recovery, repeats, replaying, watching
from dejatap.agent.run import Run, as_past
from dejatap.agent.state import Outcome, Pending, Work
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Candidate, Decision, Ending, Situation
from dejatap.runs.events import Asked, Judged, Recovering
from dejatap.screen import Screen

MOST_IDLE = 4
MOST_NOTES = 20
LONGEST_NOTE = 300
# What a point of risk and of cost takes from a candidate's relevance: a risky step must be much
# more relevant to win, and cost only breaks ties.
RISK_WEIGHT = 0.5
COST_WEIGHT = 0.15


def decide(work: Work, run: Run) -> None:
    run.watch.still()
    if watching.clear_the_way(work, run) or recovery.follow_map(work, run):
        return
    if repeats.no_progress(work, run) or work.idle >= MOST_IDLE:
        work.outcome = Outcome(kind="stuck", reason=f"It made no progress. {work.warning}".strip())
        return
    screen = run.watch.screen
    situation = _situation(work, run, screen)
    if run.settings.screenshots != "never":
        run.camera.shoot()
    try:
        _refuse_to_improvise(work, run)
        with run.thinking("decide") as reasoner:
            decision = reasoner.decide(situation)
    except NeedsModel as error:
        if work.cursor is None:
            raise
        if not replaying.step_back(work, run):
            work.outcome = Outcome(kind="stuck", reason=f"{work.warning} {error}".strip())
        return
    work.idle, work.warning, work.crop = work.idle + 1, "", decision.crop
    _take_note(work, run, decision.notes)
    if not _went_back(work, run, decision):
        _follow(work, run, screen, decision)


def _refuse_to_improvise(work: Work, run: Run) -> None:
    """The rules read a task by its letter. A skill that they did not find knows more than that."""
    if work.cursor and not run.has_model and not run.skill(work.skills[0]).is_open_to_rules:
        raise NeedsModel("Going on needs a model.", fix="Set one with --model or DEJATAP_MODEL.")


def _situation(work: Work, run: Run, screen: Screen) -> Situation:
    lessons = run.memory.lessons.recall(work.goal.text, screen.app, screen.signature)
    handled = (
        [row.title for row in screen.rows() if row.title in run.handled] if run.handled else []
    )
    advice = [*work.advice, *(lesson.text for lesson in lessons)]
    if handled:
        advice.append(f"Earlier rounds dealt with these, so leave them: {' | '.join(handled)}")
    shot = run.camera.picture
    return Situation(
        task=run.order.task,
        goal=work.goal,
        screen=screen,
        actions=run.actions,
        history=as_past(repeats.of_try(work, run)),
        notes=work.notes,
        advice=list(dict.fromkeys(advice)),
        example=work.example,
        warning=work.warning,
        secrets=list(run.secrets.placeholders),
        screenshot=shot,
        app_labels=lambda: run.device.app_labels(screen.app),
        crop=work.crop,
        answer_schema=run.order.answer_schema if work.wants_answer else None,
    )


def _take_note(work: Work, run: Run, notes: Sequence[str]) -> None:
    if new := [note[:LONGEST_NOTE] for note in notes if note[:LONGEST_NOTE] not in work.notes]:
        work.notes = [*work.notes, *new][-MOST_NOTES:]
        work.noted = len(run.journal.steps)


def _went_back(work: Work, run: Run, decision: Decision) -> bool:
    """Journal the verdict on the last step. After a wrong one, going back comes first."""
    last = next(reversed(repeats.of_try(work, run)), None)
    if last is None or last.judged or last.acted is None or decision.verdict is None:
        return False
    run.journal.append(
        Judged(
            step=last.acting.step,
            verdict=decision.verdict,
            cause=decision.cause,
            progress=decision.progress,
        )
    )
    if last.verdict != "wrong" or last.committing or last.acting.source == "recovery":
        return False
    if last.acted.change == "app" and last.acting.call.action != "open_app":
        return recovery.reopen(work, run, last.acting.app)
    leaves = any(call.action in ("press", "open_app") for call in decision.calls[:1])
    if last.acted.change != "page" or leaves or last.acting.call.action == "press":
        return False
    run.journal.append(Recovering(level=1, cause=decision.cause or "The last step was wrong."))
    work.queue = [Pending(call=recovery.BACK, source="recovery")]
    return True


def _follow(work: Work, run: Run, screen: Screen, decision: Decision) -> None:
    calls = list(decision.calls) or _best(work, run, screen, decision.candidates)
    if calls and repeats.failed_twice(work, run, calls[0], screen):
        work.warning = f"{calls[0].describe()} has failed twice on this screen. Find another way."
        return
    if calls and repeats.is_cycle(work, run, calls[0], screen):
        work.outcome = Outcome(
            kind="stuck", reason=f"It went in a circle at {calls[0].describe()}."
        )
        return
    if decision.ending:
        _end(work, run, decision.ending)
    elif decision.candidates and not calls:
        work.warning = "Each of those has failed twice on this screen. Find another way."
    on = run.journal.keep_screen(screen)
    work.queue = [
        Pending(
            call=call,
            source="healed" if work.skills else "explored",
            on=on,
            thought="" if place else decision.thought,
            reply="" if place else decision.reply,
            expect=decision.expect if place == len(calls) - 1 else "",
        )
        for place, call in enumerate(calls[:1] if run.order.extent == "action" else calls)
    ]


def _best(work: Work, run: Run, screen: Screen, candidates: Sequence[Candidate]) -> list[Call]:
    open_ = [each for each in candidates if not repeats.failed_twice(work, run, each.call, screen)]
    open_.sort(key=lambda each: RISK_WEIGHT * each.risk + COST_WEIGHT * each.cost - each.relevance)
    return [each.call for each in open_[:1]]


def _end(work: Work, run: Run, ending: Ending) -> None:
    if ending.kind == "done":
        work.outcome = Outcome(kind="claimed", answer=ending.answer)
    elif ending.kind == "fail":
        work.outcome = Outcome(kind="stuck", reason=ending.text)
    else:
        work.question = Asked(
            wants="answer" if ending.kind == "ask" else "person",
            text=ending.text,
            subject=f"question {len(run.journal.events)}",
        )
