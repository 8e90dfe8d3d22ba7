"""Handing a reviewed success to memory."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from dejatap.actions.taken import Seen
from dejatap.agent import programs
from dejatap.agent.camera import KEPT_WIDTH
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Reviewing, Supervision
from dejatap.errors import ActionError, DeviceLost
from dejatap.learning import Success, learn, learn_plan
from dejatap.learning.interruptions import with_popups_marked
from dejatap.runs.events import Asked, Learned, Noted
from dejatap.runs.journal import Journal, Record, since_restart
from dejatap.screen import Screen, pixels
from dejatap.skills.skill import Skill

_FOUND = ("explored", "healed")
WRITING = "The task is done, and is now being written as a program."
NEXT_ITEM = "the next item that the task applies to"


def app_version(run: Run, app: str) -> str:
    with suppress(ActionError, DeviceLost):
        return run.device.app_version(app) if app else ""
    return ""


def from_goal(state: Supervision, review: Reviewing, run: Run) -> list[Reviewing]:
    """Gives the goal back if it waits to be learned with the whole task, as one program."""
    work = review.work
    records = _records(review, run)
    followed = run.skill(work.skills[0]) if work.skills else None
    found = any(record.acting.source in _FOUND for record in records)
    if followed:
        run.memory.skills.record(followed, not found, app_version(run, followed.app))
    if found or any(record.acting.source == "dismissal" for record in records):
        run.memory.maps.note(with_popups_marked(_taken(review, run)))
    if not review.reviewed:
        return []
    if run.mode.writes_programs and state.extent == "task":
        return [review]
    _learn_steps(state, review, run)
    return []


def _records(review: Reviewing, run: Run) -> list[Record]:
    return [r for r in run.steps_of(review.work.index) if r.acting.source not in ("probe", "given")]


def _taken(review: Reviewing, run: Run) -> list[Seen]:
    work, records = review.work, _records(review, run)
    picks = [record.acting.step for record in run.handled.picks()] if run.order.round else []
    run.camera.wait()
    steps = trace(run.journal, records, run.journal.screen(review.claimed_on), picks)
    # Steps of a version that was left are none of this one's.
    return [
        replace(step, origin=None) if record.acting.step <= work.switched else step
        for step, record in zip(steps, records, strict=True)
    ]


def _learn_steps(state: Supervision, review: Reviewing, run: Run) -> None:
    records, skills = _records(review, run), review.work.skills
    followed = run.skill(skills[0]) if skills else None
    if followed and followed.program:
        return
    if any(r.acting.source in _FOUND for r in records):
        kept = _taken(review, run)[len(records) - len(since_restart(records)) :]
        _learn(state, review, run, with_popups_marked(kept), followed)


def _write_program(state: Supervision, run: Run) -> bool:
    """Its failure changes nothing about the run, which is done."""
    followed = run.skill(state.recalled[0]) if state.recalled else None
    run.camera.wait()
    picture = None
    if run.settings.screenshots != "never":
        with suppress(ActionError, DeviceLost):
            picture = run.camera.picture()
    last = picture and pixels.to_webp(picture, KEPT_WIDTH)
    trace = programs.trace_of(run.journal, state.answer, last)
    app = followed.app if followed else trace.screens[-1].app
    trace = trace.model_copy(update={"values": state.slots, "app_version": app_version(run, app)})
    if not (trace.steps or trace.answer is not None):
        return False
    said = "" if state.answer is None else f" Its answer: {state.answer}"
    run.journal.append(Noted(text=f"{WRITING}{said}"))
    writer = programs.Writer(run.memory, run.actions, partial(run.thinking, "write"))
    try:
        saved = writer.learn(trace, followed, run.order.answer_schema)
    except Halt as halt:
        saved = halt.reason
    if isinstance(saved, str):
        run.journal.append(Noted(text=f"No program was kept. {saved}"))
        return False
    if saved is not followed:
        run.memory.skills.record(saved, True, saved.app_version)
        run.journal.append(Learned(skill=saved.name, version=saved.version))
    return True


def _learn(
    state: Supervision, review: Reviewing, run: Run, steps: list[Seen], mends: Skill | None
) -> None:
    work, last = review.work, steps[-1].after
    assert state.plan and work.outcome
    version = app_version(run, mends.app if mends else last.app)
    asks = work.outcome.answer is not None and (work.goal.question or work.wants_answer or mends)
    skill = learn(
        Success(
            task=work.goal.text,
            steps=steps,
            today=run.today,
            values={**work.values, **work.slots},
            quotes=[quote for quote in review.quotes if last.shows(quote)],
            closed=review.closed,
            question=work.goal.text if asks else "",
            app_version=version,
            intent=state.plan.intent,
            run=run.journal.run,
            last_picture=run.camera.picture() if last.blind else None,
            by_rules=not run.mode.has_model,
            in_a_plan=len(state.plan.goals) > 1,
            mends=mends,
            bound=work.cursor.values if work.cursor else work.slots,
        ),
        lambda why: run.journal.append(Noted(text=why)),
    )
    if skill:
        if skill.app != last.app and not mends:
            skill = skill.model_copy(update={"app_version": app_version(run, skill.app)})
        _save(skill, mends, run)


def from_task(state: Supervision, run: Run) -> None:
    assert state.plan
    recalled = run.skill(state.recalled[0]) if state.recalled else None
    if recalled and recalled.goals:
        run.memory.skills.record(recalled, True)
    if recalled and state.confirmed and _may_add_wording(recalled, run):
        run.memory.skills.add_wording(recalled, run.order.task, state.slots)
    # A task that leans on an earlier one means something else the next time.
    if state.reached and not state.plan.refers_back and _write_program(state, run):
        return
    for review in state.reached:
        _learn_steps(state, review, run)
    if not recalled and not state.plan.refers_back and run.journal.steps:
        goals = [goal.text for goal in state.plan.goals]
        if plan := learn_plan(run.order.task, goals, state.plan.values, run.journal.run):
            _save(plan, None, run)


def _may_add_wording(skill: Skill, run: Run) -> bool:
    if not (skill.commits or any(record.committing for record in run.journal.steps)):
        return True
    text = f"From now on, run the skill {skill.name} for tasks worded like this one?"
    person = run.control.person
    return bool(person and person(Asked(wants="approval", text=text, subject="wording")))


def _save(skill: Skill, mends: Skill | None, run: Run) -> None:
    saved = run.memory.skills.save(skill, mends=mends)
    run.memory.skills.record(saved, True, skill.app_version)
    run.journal.append(Learned(skill=saved.name, version=saved.version))


def trace(
    journal: Journal, records: Sequence[Record], last: Screen, picks: Sequence[int] = ()
) -> list[Seen]:
    """The steps with their screens. Each ends on the screen that the next began on, at rest."""
    screens = [*(journal.screen(record.acting.before) for record in records), last]
    steps = []
    for record, before, after in zip(records, screens, screens[1:], strict=False):
        call = record.acting.call
        if record.acted and record.acted.returned is not None:
            call = call.model_copy(
                update={"args": {**call.args, "returned": record.acted.returned}}
            )
        if record.acting.step in picks and not call.choose and record.acting.source in _FOUND:
            call = call.model_copy(update={"choose": NEXT_ITEM})
        steps.append(
            Seen(
                call=call,
                before=before,
                after=after,
                verdict=record.verdict,
                picture=journal.kept(record.picture) if before.drawn and record.picture else None,
                origin=record.acting.origin or None,
                source=record.acting.source,
            )
        )
    return steps
