"""The skill's answer to "what next?", and the ways back to it that need no model."""

from dataclasses import replace
from typing import Any

from dejatap.agent import recovery, repeats, rounds, watching
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Outcome, Pending, Work
from dejatap.reasoning.protocol import Judgment
from dejatap.runs.events import NOTHING_CHANGED, Judged, Noted, Recalled, Recovering
from dejatap.runs.journal import Record
from dejatap.screen import compare
from dejatap.screen.obstacles import obstacle
from dejatap.skills import replay
from dejatap.skills.replay import Act, Cursor, Finished, Judge, Misfit, Move
from dejatap.skills.skill import Skill


def begin(work: Work, run: Run) -> None:
    if len(work.skills) > 1:
        _prefer_fitting(work, run)
    work.cursor = _start(run.skill(work.skills[0]), work, run) if work.skills else None
    work.following = True


def _prefer_fitting(work: Work, run: Run) -> None:
    """One task may meet several layouts, each with its version."""

    def fitness(reference: str) -> float:
        skill = run.skill(reference)
        if not _has_values(skill, work):
            return 0
        return replay.fitness(skill, _start(skill, work, run), run.watch.screen)

    if fitness(work.skills[0]) < 1 and (best := max(work.skills, key=fitness)) != work.skills[0]:
        _switch(work, run, [best, *(each for each in work.skills if each != best)])


def _has_values(skill: Skill, work: Work) -> bool:
    return all(slot.secret or name in work.slots for name, slot in skill.slots.items())


def _switch(work: Work, run: Run, versions: list[str]) -> None:
    work.skills, work.switched = versions, len(run.journal.steps)
    skill = run.skill(versions[0])
    run.journal.append(
        Recalled(verdict="replay", skill=skill.name, version=skill.version, slots=work.slots)
    )


def _start(skill: Skill, work: Work, run: Run) -> Cursor:
    return replay.start(skill, work.slots, run.today)


def decide(work: Work, run: Run) -> bool:
    """False when the skill does not fit and the reasoner must take over."""
    if work.cursor is None:
        return False
    skill = run.skill(work.skills[0])
    if not work.following and not _rejoined(work, run, skill):
        return False
    move = _awaited(work, run, skill)
    if not isinstance(move, Misfit):
        work.heading = None
    if _opened_neighbour(work, run):
        return _take_back(work, run, "The tap opened the row beside its own.")
    opens = isinstance(move, Act) and move.call.action == "open_app"
    if opens and watching.is_over_apps(run.watch.screen) and watching.clear_the_way(work, run):
        return True
    match move:
        case Act() as act:
            work.queue = [
                Pending(
                    call=act.call,
                    source="replayed",
                    on=run.journal.keep_screen(run.watch.screen),
                    changes=act.changes,
                    origin=act.origin,
                    then=act.then,
                    keeps=act.keeps,
                )
            ]
        case Judge() as judge:
            _judge(work, run, skill, judge)
        case Finished() as finished:
            _finish(work, run, finished)
        case Misfit(reason):
            return _mend(work, run, skill, reason)
    return True


def _move(work: Work, run: Run, skill: Skill, cursor: Cursor) -> Move:
    screen = run.watch.screen
    if run.handled:
        move = rounds.next_move(run, skill, cursor)
    else:
        move = replay.next_move(skill, cursor, screen, run.camera.fresh)
    if isinstance(move, Act):
        if move.call.action not in run.actions:
            return Misfit(f"This agent has no action {move.call.action}.")
        if repeats.failed_twice(work, run, move.call, screen):
            return Misfit(f"{move.call.describe()} did nothing, twice.")
        if move.changes and len(list(repeats.alike(run, move.call, screen, work.begun))) > 3:
            return Misfit(f"{move.call.describe()} keeps leading back here.")
    return move


def _awaited(work: Work, run: Run, skill: Skill) -> Move:
    """The next step as soon as it fits, without waiting for the screen to rest."""
    assert work.cursor
    last = next(reversed(repeats.of_try(work, run)), None)
    # After a step back the screen has been seen at rest already.
    if last is None or last.verdict == "no_change" or _is_step_back(last):
        seconds = 0.0
    elif last.committing or (last.acting.source == "dismissal" and watching.awaited_commit(run)):
        seconds = run.watch.patience
    else:
        seconds = run.watch.quiet
    for screen in run.watch.readings(seconds):
        move = _move(work, run, skill, work.cursor)
        if isinstance(move, Judge) or (isinstance(move, Act) and move.at_rest):
            run.watch.still()
            move = _move(work, run, skill, work.cursor)
        if not isinstance(move, Misfit):
            break
        found = obstacle(screen) if screen.digest != work.waited else None
        if found and found.kind != "loading":
            break
    return move


def _is_step_back(record: Record) -> bool:
    return record.acting.source == "recovery" and record.acting.call.action == "press"


def _opened_neighbour(work: Work, run: Run) -> bool:
    """The page is the right kind, but of another row: the list shifted, or the tap slipped."""
    steps = [each for each in repeats.of_try(work, run) if each.acting.source != "dismissal"]
    last, screen = next(reversed(steps), None), run.watch.screen
    if last is None or last.judged or last.acting.source != "replayed" or not last.acting.row:
        return False
    acting, target = last.acting, last.acting.call.target
    if acting.lasting or acting.call.action != "tap" or target is None or run.order.replay_only:
        return False
    name = max(acting.row, key=len)
    if screen.dialog or (screen.shows(acting.row[0]) and screen.shows(name)):
        return False
    # A page that comes twice for one row is that row's page, whatever it shows.
    if any(each.judged and each.acting.origin == acting.origin for each in steps):
        return False
    before = run.journal.screen(acting.before)
    element = target.find(before)
    if element is None or compare(before, screen).kind != "page":
        return False
    others = (row for row in before.rows(element) if name not in row.texts)
    return any(screen.shows(max(row.texts, key=len)) and screen.shows(row.title) for row in others)


def _take_back(work: Work, run: Run, cause: str) -> bool:
    """Go back from where the last replayed step led, to take it again."""
    last = next(each for each in reversed(run.journal.steps) if each.acting.source == "replayed")
    run.journal.append(
        Judged(step=last.acting.step, verdict="wrong", cause=cause),
        Recovering(level=1, cause=cause),
    )
    work.queue = [Pending(call=recovery.BACK, source="recovery")]
    work.cursor, work.following = work.earlier or work.cursor, True
    return True


def _rejoined(work: Work, run: Run, skill: Skill, cursor: Cursor | None = None) -> bool:
    cursor = cursor or work.cursor
    found = cursor and replay.rejoin(skill, cursor, run.watch.screen, run.camera.fresh)
    if not found or isinstance(_move(work, run, skill, found), Misfit):
        return False
    work.cursor, work.following, work.heading = found, True, None
    return True


def _mend(work: Work, run: Run, skill: Skill, reason: str) -> bool:
    if watching.clear_the_way(work, run):
        return True
    replayed = [r.acting for r in repeats.of_try(work, run) if r.acting.source == "replayed"]
    underway = any(acting.call.action != "open_app" for acting in replayed)
    # An app that crashed just after it opened would otherwise be opened again.
    left = bool(replayed) and run.watch.screen.app != skill.app
    if run.order.replay_only and (underway or left):
        raise Halt("failed", f"The skill {skill.name} does not fit: {reason}")
    if _rejoined(work, run, skill) or _other_version(work, run):
        return True
    if recovery.return_to_app(work, run, skill) or recovery.follow_map(work, run):
        return True
    if recovery.look_further(work, run, skill) or recovery.show_result(work, run, skill):
        return True
    if not underway and recovery.go_to_start(work, run, skill):
        return True
    if run.order.replay_only:
        raise Halt("failed", f"The skill {skill.name} does not fit: {reason}")
    run.journal.append(Noted(text=f"The skill does not fit here: {reason}"))
    work.following, work.warning = False, f"The stored steps stopped fitting: {reason}"
    work.example = skill.outline()
    return False


def _other_version(work: Work, run: Run) -> bool:
    if any(record.acting.lasting for record in run.steps_of(work.index)):
        return False
    for reference in work.skills[1:]:
        other = run.skill(reference)
        if _has_values(other, work) and _rejoined(work, run, other, _start(other, work, run)):
            _switch(work, run, work.skills[work.skills.index(reference) :])
            return True
    return False


def _judge(work: Work, run: Run, skill: Skill, judge: Judge) -> None:
    assert work.cursor
    is_answer = judge.kind == "read" and sum(bool(step.read) for step in skill.walk()) == 1
    judgment = _judgment(work, run, judge.question, is_answer and bool(skill.steps[-1].read))
    with run.thinking(judge.kind) as reasoner:
        answer = getattr(reasoner, judge.kind)(replace(judgment, options=judge.options))
    if answer is None:
        work.warning = f"Nothing on the screen answered: {judge.question}"
        work.cursor = None
        run.journal.append(Noted(text=work.warning))
    else:
        work.cursor = judge.answered(answer)


def _judgment(work: Work, run: Run, question: str, is_answer: bool) -> Judgment:
    known = dict(work.cursor.values) if work.cursor else {}
    known |= {f"note {number}": note for number, note in enumerate(work.notes, 1)}
    return Judgment(
        task=work.goal.text,
        question=question,
        screen=run.watch.screen,
        schema=run.order.answer_schema if is_answer and work.wants_answer else None,
        values={name: str(value) for name, value in known.items()},
        screenshot=run.camera.picture,
    )


def _finish(work: Work, run: Run, finished: Finished) -> None:
    answer: Any = finished.answer
    schema = run.order.answer_schema if work.wants_answer else None
    if schema and not _fits(answer, schema):
        judgment = _judgment(work, run, work.goal.text, is_answer=True)
        with run.thinking("read") as reasoner:
            answer = reasoner.read(judgment)
        if answer is None:
            work.cursor, work.warning = None, "The screen does not hold the answer yet."
            return
    work.outcome = Outcome(kind="shown", answer=answer, evidence=list(finished.evidence))


def _fits(answer: Any, schema: dict[str, Any]) -> bool:
    import jsonschema

    return jsonschema.Draft202012Validator(schema).is_valid(answer)


def after_step(work: Work, run: Run, pending: Pending, record: Record) -> None:
    """Move the cursor on, or leave it so that the step is taken again."""
    assert record.acted
    acted, call = record.acted, pending.call
    took = acted.verdict == "success" or record.committing
    if work.cursor and pending.source == "healed" and took:
        work.cursor = work.cursor.but(helped=True)
        if record.acting.lasting:
            skill, before = run.skill(work.skills[0]), run.journal.screen(record.acting.before)
            work.cursor = replay.overtaken(skill, work.cursor, before, lambda: None)
    elif pending.then is None:
        return
    elif took or (call.action == "scroll" and acted.cause == NOTHING_CHANGED):
        # A list that does not move has ended, which the cursor sees for itself.
        work.earlier = work.cursor if pending.source == "replayed" else work.earlier
        work.cursor = pending.then
        if pending.keeps:
            work.cursor = pending.then.knowing(pending.keeps, acted.returned)
    elif pending.changes is None and acted.cause == NOTHING_CHANGED and not _is_blind(record):
        # Nobody knows whether this step should show. If the next does not fit, rejoin comes back.
        work.cursor = pending.then
    elif run.order.replay_only:
        raise Halt("failed", f"{call.describe()} failed. {acted.cause}")
    else:
        run.journal.append(Recovering(level=1, cause=f"{call.describe()} failed. {acted.cause}"))


def _is_blind(record: Record) -> bool:
    return not record.acting.content


def step_back(work: Work, run: Run) -> bool:
    """With no reasoner to ask: undo a step that may have hit its neighbour, to take it again."""
    steps = repeats.of_try(work, run)
    taken = [record for record in steps if record.acting.source == "replayed"]
    backs = sum(record.acting.source == "recovery" for record in steps)
    if not taken or taken[-1].acting.lasting or taken[-1].verdict == "no_change" or backs >= 3:
        return False
    if steps[-1].acting.call.action == "open_app" and steps[-1] is not taken[-1]:
        return False
    if run.watch.screen.signature.same_page(run.journal.screen(taken[-1].acting.before).signature):
        return False
    return _take_back(work, run, "The last step led to an unknown screen.")
