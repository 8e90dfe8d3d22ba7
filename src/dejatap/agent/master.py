"""The Master: recall, plan, and for each goal work, review and learn, or reflect and recover."""

from typing import Literal

from dejatap.agent import handled, learning, planning, recovery, replaying
from dejatap.agent.flow import Flow
from dejatap.agent.reviewer import REVIEWER
from dejatap.agent.run import Halt, OutOfSteps, Run, as_past
from dejatap.agent.state import Pending, Reviewing, Supervision, Work
from dejatap.agent.steering import await_caller, review_only, steer
from dejatap.agent.worker import WORKER
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Failure, Goal
from dejatap.runs.events import Asked, Recovering, Reflected, Started, Trying

GIVEN = -1
"""The goal that the caller's own first actions are filed under."""


def prepare(state: Supervision, run: Run) -> Literal["recall", "act_once", "steer", "review_only"]:
    for earlier in run.archive.unresolved(run.journal):
        text = (
            f"Run {earlier} of this task sent a commit and never saw how it went."
            " Check on the phone. Go on, and perhaps do it a second time?"
        )
        run.answer_to(Asked(wants="approval", text=text, subject=f"run {earlier}"))
        run.archive.resolve(earlier)
    if run.order.first:
        queue = [Pending(call=call, source="given") for call in run.order.first]
        errand = Work(goal=Goal(text=run.order.task), index=GIVEN, errand=True, queue=queue)
        errand = WORKER(errand, run)
        if errand.outcome:
            raise Halt("failed", errand.outcome.reason)
        state.notes = errand.notes
    if run.order.extent == "steered":
        return "steer"
    if run.order.extent == "review":
        return "review_only"
    return "recall" if run.order.extent == "task" else "act_once"


def act_once(state: Supervision, run: Run) -> Literal["end"]:
    work = Work(goal=Goal(text=run.order.task), begun=len(run.journal.steps), notes=state.notes)
    outcome = WORKER(work, run).outcome
    assert outcome
    if outcome.kind == "claimed":
        raise Halt("stopped", "The reasoner saw nothing left to do, and nothing was reviewed.")
    if outcome.kind != "shown":
        raise Halt("failed", outcome.reason)
    state.evidence = [outcome.reason]
    return "end"


def recall(state: Supervision, run: Run) -> Literal["plan", "assign"]:
    state.plan = planning.by_skill(state, run)
    if state.plan is None:
        return "plan"
    planning.announce(state.plan, run)
    return "assign"


def plan(state: Supervision, run: Run) -> Literal["assign"]:
    state.plan = planning.by_reasoner(state, run)
    planning.announce(state.plan, run)
    return "assign"


def assign(state: Supervision, run: Run) -> Literal["work"]:
    earlier, state.work = state.work, planning.work_for(state, run)
    replaying.begin(state.work, run)
    if earlier:
        recovery.carry_over(earlier, state.work)
    _open_try(state.work, run)
    return "work"


def _open_try(work: Work, run: Run) -> None:
    work.begun = len(run.journal.steps)
    run.journal.append(Trying(goal=work.index, text=work.goal.text, attempt=work.attempt))


def work(state: Supervision, run: Run) -> Literal["review", "reflect"]:
    assert state.work
    try:
        state.work = WORKER(state.work, run)
    except OutOfSteps as halt:
        # No try is left, but where the steps went is worth a lesson for the next run.
        if any(each.acting.source in ("explored", "healed") for each in run.steps_of(state.index)):
            state.failure = halt.reason
            reflect(state, run)
        raise
    outcome = state.work.outcome
    assert outcome
    if outcome.kind == "refused" and not run.has_model:
        raise Halt("stopped", outcome.reason)
    # After a commit, a Worker that is lost may still have reached the goal.
    committed = any(record.committing for record in run.steps_of(state.index))
    if outcome.kind in ("stuck", "refused") and not committed:
        state.failure, state.review = outcome.reason, None
        return "reflect"
    state.review = Reviewing(work=state.work, claimed_on=run.journal.keep_screen(run.watch.screen))
    return "review"


def review(state: Supervision, run: Run) -> Literal["learn", "reflect"]:
    assert state.review
    state.review = REVIEWER(state.review, run)
    if state.review.status == "done":
        return "learn"
    state.failure = f"{state.review.reasons} {state.review.advice}".strip()
    return "reflect"


def learn(state: Supervision, run: Run) -> Literal["assign", "end"]:
    assert state.plan and state.review and state.review.work.outcome
    done, answer = state.review.work, state.review.work.outcome.answer
    handled.mark(run)
    if not run.order.replay_only:
        learning.from_goal(state, state.review, run)
    state.evidence += state.review.evidence
    state.notes = done.notes
    if answer is not None:
        state.answer = answer
        state.notes.append(f"{done.goal.text}: {answer}")
    state.index, state.attempt, state.advice = state.index + 1, 1, []
    state.work = state.review = None
    if state.index < len(state.plan.goals):
        return "assign"
    if not run.order.replay_only:
        learning.from_task(state, run)
    return "end"


def reflect(state: Supervision, run: Run) -> Literal["recover"]:
    assert state.work
    failed = state.work
    if run.order.replay_only:
        raise Halt("failed", state.failure)
    steps, screen = run.steps_of(state.index), run.watch.screen
    failure = Failure(run.order.task, failed.goal, as_past(steps), screen, state.failure)
    try:
        with run.thinking("reflect") as reasoner:
            found = reasoner.reflect(failure)
    except NeedsModel:
        return "recover"
    run.journal.append(Reflected(**vars(found)))
    state.advice.append(f"Try {state.attempt} failed: {found.wrong} Instead: {found.instead}")
    if found.lesson:
        state.advice.append(found.lesson)
        run.memory.lessons.add(
            found.lesson,
            task=failed.goal.text,
            app=recovery.app_of(failed, run),
            screen=screen.signature,
            run=run.journal.run,
        )
    return "recover"


def recover(state: Supervision, run: Run) -> Literal["work", "plan"]:
    assert state.work
    again = state.work.model_copy(
        update={"outcome": None, "idle": 0, "waited": "", "following": True, "queue": []}
    )
    sent = [record.committing for record in run.steps_of(state.index) if record.committing]
    exhausted = state.attempt >= run.settings.max_failures
    # A person may grant more tries after a commit, but not without end.
    granted = (
        recovery.tries_since(run.journal.events, run.journal.last(Started))
        < 2 * run.settings.max_failures
    )
    if sent and granted and not handled.settles(run) and (exhausted or not run.has_model):
        recovery.after_unseen_commit(again, run, sent[-1])
    elif exhausted:
        _give_up(state, run)
    state.attempt = again.attempt = state.attempt + 1
    again.advice = list(dict.fromkeys([*again.advice, *state.advice]))
    again.warning = f"The last try failed: {state.failure}"
    state.work = again
    # A review that says what is missing needs no restart, and after a commit nothing starts over.
    if sent or state.review:
        run.journal.append(Recovering(level=1, cause=state.failure))
        again.cursor = None if state.review and run.has_model else again.cursor
    else:
        recovery.start_over(again, run, state.failure)
    if run.has_model and not sent and state.attempt == run.settings.max_failures > 2:
        run.journal.append(Recovering(level=4, cause=state.failure))
        return "plan"
    _open_try(again, run)
    return "work"


def _give_up(state: Supervision, run: Run) -> None:
    assert state.plan and state.work
    if state.work.skills:
        skill = run.skill(state.work.skills[0])
        run.memory.skills.record(skill, False, learning.app_version(run, skill.app))
    run.journal.append(Recovering(level=5, cause=state.failure))
    goals = [goal.text for goal in state.plan.goals]
    reflected = run.journal.last(Reflected)
    advice = "Give it a model with --model, so that it can find another way."
    if run.has_model:
        advice = reflected.instead if reflected else "Word the task more exactly, or add a hint."
    raise Halt(
        "failed" if run.has_model or run.order.round else "stopped",
        f"Gave up after {state.attempt} tries: {state.failure}\n"
        f"Done: {'; '.join(goals[: state.index]) or 'nothing'}\n"
        f"Not done: {'; '.join(goals[state.index :])}\n"
        f"What to try: {advice}",
    )


MASTER = Flow(
    Supervision,
    *(prepare, recall, plan, assign, work, review, learn, reflect, recover),
    *(act_once, steer, await_caller, review_only),
)
