"""Following a list of steps, finding the way back into it, and leaving it."""

from dataclasses import replace
from typing import Any

from dejatap.agent.effect import await_arrival
from dejatap.agent.moves import Do, Finish, Move, Pass, View, Wait
from dejatap.agent.policies import cycles, obstacles, recovery, slips, unhandled
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Outcome, Work, pending
from dejatap.reasoning.protocol import Judgment
from dejatap.runs.events import NOTHING_CHANGED, Noted, Recalled, Recovering
from dejatap.runs.journal import Record
from dejatap.screen.obstacles import obstacle
from dejatap.skills import replay
from dejatap.skills.replay import Act, Cursor, Finished, Judge, Misfit
from dejatap.skills.skill import Skill

MOST_RETURNS = 3


def begun(work: Work, run: Run) -> Pass:
    """The try at the start of the version that best fits the screen: a task may have several."""

    def fitness(reference: str) -> float:
        skill = run.skill(reference)
        if not _has_values(skill, work):
            return 0
        return replay.fitness(skill, start(skill, work, run), run.watch.screen)

    if work.skills and run.skill(work.skills[0]).program:
        return Pass(work=work.but(answers=[], following=True))
    move = Pass()
    doubtful = len(work.skills) > 1 and fitness(work.skills[0]) < 1
    if doubtful and (best := max(work.skills, key=fitness)) != work.skills[0]:
        work, told = _switched(work, run, [best, *(each for each in work.skills if each != best)])
        move = Pass(events=[told])
    cursor = start(run.skill(work.skills[0]), work, run) if work.skills else None
    return replace(move, work=work.but(cursor=cursor, following=True))


def start(skill: Skill, work: Work, run: Run) -> Cursor:
    return replay.start(skill, work.slots, run.today)


def _has_values(skill: Skill, work: Work) -> bool:
    return not skill.program and all(
        slot.secret or name in work.slots for name, slot in skill.slots.items()
    )


def _switched(work: Work, run: Run, versions: list[str]) -> tuple[Work, Recalled]:
    skill = run.skill(versions[0])
    told = Recalled(verdict="replay", skill=skill.name, version=skill.version, slots=work.slots)
    return work.but(skills=versions, switched=len(run.journal.steps)), told


def move_on(view: View) -> Move:
    """After a step: move the cursor on, or leave it so that the step is taken again."""
    work, step, record = view.work, view.work.taken, view.last
    if not (step and record and (acted := record.acted)):
        return Pass()
    took, unmoved = acted.verdict == "success" or record.committing, acted.cause == NOTHING_CHANGED
    if work.cursor and step.source == "healed" and took:
        cursor = work.cursor.but(helped=True)
        if record.acting.lasting:
            before = view.run.journal.screen(record.acting.before)
            cursor = replay.overtaken(view.skill, cursor, before, lambda: None)
        return Pass(work=work.but(cursor=cursor))
    if step.then is None:
        return Pass()
    # A list that does not move has ended, which the cursor sees for itself.
    if took or (step.call.action == "scroll" and unmoved):
        cursor = step.then.knowing(step.keeps, acted.returned) if step.keeps else step.then
        earlier = work.cursor if step.source == "replayed" else work.earlier
        return Pass(work=work.but(cursor=cursor, earlier=earlier))
    if step.changes is None and unmoved and record.acting.content:
        # Nobody knows whether this step should show. If the next does not fit, rejoin comes back.
        return Pass(work=work.but(cursor=step.then))
    cause = cycles.failure(record)
    if view.run.mode.replay_only:
        raise Halt("failed", cause)
    return Pass(events=[Recovering(level=1, cause=cause)])


def follow(view: View) -> Move:
    work = view.work
    if work.cursor is None:
        return Pass()
    if not work.following:
        if (rejoined := _rejoined(view, view.skill, work.cursor)) is None:
            return Pass()
        work = rejoined
    due = _awaited(replace(view, work=work))
    view = replace(view, work=work if isinstance(due, Misfit) else work.but(heading=None))
    move = _as_move(view, due)
    return replace(move, work=move.work or view.work)


def _as_move(view: View, due: replay.Move) -> Move:
    if slips.opened_neighbour(view):
        return recovery.take_back(view, slips.OPENED_NEIGHBOUR)
    match due:
        case Act(call):
            held_up = obstacles.before_opening(view) if call.action == "open_app" else Pass()
            if not isinstance(held_up, Pass):
                return held_up
            on = view.run.journal.keep_screen(view.screen)
            known = {"changes": due.changes, "origin": due.origin, "keeps": due.keeps}
            return Do([pending(call, "replayed", on=on, then=due.then, opens=due.opens, **known)])
        case Judge():
            return _judge(view, due)
        case Finished():
            return _finish(view, due)
        case Misfit(reason):
            return Pass(reason)


def _due(view: View, skill: Skill, cursor: Cursor) -> replay.Move:
    run = view.run
    if run.mode.in_loop:
        move = unhandled.next_move(run, skill, cursor)
    else:
        move = replay.next_move(skill, cursor, view.screen, run.camera.fresh)
    if isinstance(move, Act):
        if move.call.action not in run.actions:
            return Misfit(f"This agent has no action {move.call.action}.")
        if cycles.failed_twice(view, move.call):
            return Misfit(_why_not(cycles.alike(view, move.call)[-1]))
        if move.changes and len(cycles.alike(view, move.call)) > MOST_RETURNS:
            return Misfit(f"{move.call.describe()} keeps leading back here.")
        if run.handled.holds(move.call, view.screen):
            return Misfit("An earlier round dealt with that item.")
    return move


def _why_not(record: Record) -> str:
    if record.acted and record.acted.cause not in ("", NOTHING_CHANGED):
        return cycles.failure(record)
    return f"{record.acting.call.describe()} did nothing, twice."


def _awaited(view: View) -> replay.Move:
    """The next step as soon as it fits, without waiting for the screen to rest."""
    assert view.work.cursor
    watch = view.run.watch
    for _ in watch.readings(patience_for_next(view)):
        await_arrival(watch)
        screen = watch.screen
        move = _due(view, view.skill, view.work.cursor)
        if isinstance(move, Judge) or (isinstance(move, Act) and move.at_rest):
            watch.still()
            move = _due(view, view.skill, view.work.cursor)
        if not isinstance(move, Misfit):
            break
        found = obstacle(screen) if screen.digest != view.work.waited else None
        # A login form stays up while its answer is on the way.
        if found and found.kind not in ("loading", "login"):
            break
    return move


def patience_for_next(view: View) -> float:
    """How many seconds the screen may yet take to show what the last step leads to."""
    last, run = view.last, view.run
    if last is None or last.verdict == "no_change" or view.work.waited == view.screen.digest:
        return 0
    source = last.acting.source
    if source == "recovery" and last.acting.call.action == "press":
        # After a step back the screen has been seen at rest already.
        return 0
    awaited = last.committing or (source == "dismissal" and run.journal.awaited_commit())
    return run.watch.patience if awaited else run.watch.quiet


def rejoin(view: View) -> Move:
    """At the step of this version, or else of another, that the screen is certainly at."""
    work, run = view.work, view.run
    if not (view.misfit and work.cursor):
        return Pass()
    # An app that crashed just after it opened would otherwise be opened again.
    began = any(record.acting.source == "replayed" for record in view.steps)
    if recovery.is_underway(view) or (began and view.screen.app != view.skill.app):
        refuse_to_mend(view)
    if rejoined := _rejoined(view, view.skill, work.cursor):
        return Wait(work=rejoined)
    if any(record.acting.lasting for record in run.steps_of(work.index)):
        return Pass()
    for place, other in enumerate(map(run.skill, work.skills[1:]), 1):
        if _has_values(other, work) and (found := _rejoined(view, other, start(other, work, run))):
            found, told = _switched(found, run, work.skills[place:])
            return Wait(work=found, events=[told])
    return Pass()


def _rejoined(view: View, skill: Skill, cursor: Cursor) -> Work | None:
    found = replay.rejoin(skill, cursor, view.screen, view.run.camera.fresh)
    if not found or isinstance(_due(view, skill, found), Misfit):
        return None
    return view.work.but(cursor=found, following=True, heading=None)


def leave(view: View) -> Move:
    """Nothing leads back into the skill, so the reasoner takes over until something does."""
    if not view.misfit:
        return Pass()
    refuse_to_mend(view)
    warning = f"The stored steps stopped fitting: {view.misfit.removesuffix('.')}."
    left = view.work.but(following=False, warning=warning, example=view.skill.outline())
    return Wait(work=left, events=[Noted(text=f"The skill does not fit here: {view.misfit}")])


def refuse_to_mend(view: View) -> None:
    if view.run.mode.replay_only:
        raise Halt("failed", f"The skill {view.skill.name} does not fit: {view.misfit}")


def _judge(view: View, judge: Judge) -> Move:
    skill = view.skill
    is_answer = judge.kind == "read" and sum(bool(step.read) for step in skill.walk()) == 1
    judgment = _judgment(view, judge.question, is_answer and bool(skill.steps[-1].read))
    with view.run.thinking(judge.kind) as reasoner:
        answer = getattr(reasoner, judge.kind)(replace(judgment, options=judge.options))
    if answer is not None:
        return Wait(work=view.work.but(cursor=judge.answered(answer)))
    warning = f"Nothing on the screen answered: {judge.question}"
    return Wait(work=view.work.but(cursor=None, warning=warning), events=[Noted(text=warning)])


def _judgment(view: View, question: str, is_answer: bool) -> Judgment:
    work, run = view.work, view.run
    known = dict(work.cursor.values) if work.cursor else {}
    known |= {f"note {number}": note for number, note in enumerate(work.notes, 1)}
    return Judgment(
        task=work.goal.text,
        question=question,
        screen=view.screen,
        schema=run.order.answer_schema if is_answer and work.wants_answer else None,
        values={name: str(value) for name, value in known.items()},
        screenshot=run.camera.picture,
        now=run.now,
    )


def _finish(view: View, finished: Finished) -> Move:
    work, answer = view.work, finished.answer
    schema = view.run.order.answer_schema if work.wants_answer else None
    if schema and not fits(answer, schema):
        judgment = _judgment(view, work.goal.text, is_answer=True)
        with view.run.thinking("read") as reasoner:
            answer = reasoner.read(judgment)
        if answer is None:
            warning = "The screen does not hold the answer yet."
            return Wait(work=work.but(cursor=None, warning=warning))
    return Finish(Outcome(kind="shown", answer=answer, evidence=list(finished.evidence)))


def fits(answer: Any, schema: dict[str, Any]) -> bool:
    import jsonschema

    return jsonschema.Draft202012Validator(schema).is_valid(answer)
