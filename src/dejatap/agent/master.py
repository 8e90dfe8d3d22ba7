"""The Master: recall, plan, and for each goal work, review and learn, or reflect and recover."""

import threading
from collections.abc import Callable
from functools import cached_property
from importlib import import_module

from dejatap.agent import hands, learning, planning, retrying
from dejatap.agent.graph import ELSE, Graph
from dejatap.agent.policies import skill
from dejatap.agent.review import REVIEWER
from dejatap.agent.run import Halt, OutOfSteps, Run
from dejatap.agent.state import Reviewing, Supervision, Work, pending
from dejatap.agent.steering import await_caller, review_only, steer
from dejatap.agent.worker import WORKER
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Failure, Goal
from dejatap.runs.archive import Archive
from dejatap.runs.events import Asked, Recovering, Reflected, Started, Trying

GIVEN = -1
"""The goal that the caller's own first actions are filed under."""


def prepare(state: Supervision, run: Run) -> Supervision:
    for earlier in retrying.unresolved(run):
        text = (
            f"Run {earlier} of this task sent a commit and never saw how it went."
            " Check on the phone. Go on, and perhaps do it a second time?"
        )
        run.answer_to(Asked(wants="approval", text=text, subject=f"run {earlier}"))
        run.archive.resolve(earlier)
    if run.order.first:
        queue = [pending(call, "given") for call in run.order.first]
        errand = Work(goal=Goal(text=run.order.task), index=GIVEN, errand=True, queue=queue)
        errand = WORKER(errand, run)
        if errand.failure:
            raise Halt("failed", errand.failure)
        state.notes = errand.notes
    state.extent = run.order.extent
    return state


def act_once(state: Supervision, run: Run) -> Supervision:
    work = Work(goal=Goal(text=run.order.task), begun=len(run.journal.steps), notes=state.notes)
    outcome = WORKER(work, run).outcome
    assert outcome
    if outcome.kind == "claimed":
        raise Halt("stopped", "The reasoner saw nothing left to do, and nothing was reviewed.")
    if outcome.kind != "shown":
        raise Halt("failed", outcome.reason)
    state.evidence = [outcome.reason]
    return state


def recall(state: Supervision, run: Run) -> Supervision:
    state.plan = planning.by_skill(state, run)
    if state.plan:
        planning.announce(state.plan, run)
    return state


def plan(state: Supervision, run: Run) -> Supervision:
    state.plan = planning.by_reasoner(state, run)
    planning.announce(state.plan, run)
    return state


def assign(state: Supervision, run: Run) -> Supervision:
    work = planning.work_for(state, run)
    begun = skill.begun(work, run)
    if begun.events:
        run.journal.append(*begun.events)
    work = begun.work or work
    state.work = _opened(retrying.carry_over(state.work, work) if state.work else work, run)
    return state


def _opened(work: Work, run: Run) -> Work:
    run.journal.append(Trying(goal=work.index, text=work.goal.text, attempt=work.attempt))
    return work.but(begun=len(run.journal.steps))


def work(state: Supervision, run: Run) -> Supervision:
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
    if outcome.kind == "refused" and not run.mode.has_model:
        raise Halt("stopped", outcome.reason)
    # After a commit, a Worker that is lost may still have reached the goal.
    committed = any(record.committing for record in run.steps_of(state.index))
    if outcome.kind in ("stuck", "refused") and not committed:
        state.failure, state.review = outcome.reason, None
        return state
    state.review = Reviewing(work=state.work, claimed_on=run.journal.keep_screen(run.watch.screen))
    return state


def review(state: Supervision, run: Run) -> Supervision:
    assert state.review
    state.review = REVIEWER(state.review, run)
    if state.review.status == "done":
        return state
    state.failure = f"{state.review.reasons} {state.review.advice}".strip()
    claimed = state.review.work
    if claimed.outcome and claimed.outcome.foreseen:
        warning = f"That was not the last step. {state.failure}"
        state.work, state.review = claimed.but(outcome=None, warning=warning), None
    return state


def learn(state: Supervision, run: Run) -> Supervision:
    assert state.plan and state.review and state.review.work.outcome
    done, answer = state.review.work, state.review.work.outcome.answer
    run.handled.mark()
    teaches = not (run.mode.replay_only or hands.were_used(run))
    if teaches:
        state.reached += learning.from_goal(state, state.review, run)
    state.evidence += state.review.evidence
    state.notes = done.notes
    if answer is not None:
        state.answer = answer
        state.notes.append(f"{done.goal.text}: {answer}")
    state.index, state.attempt, state.advice = state.index + 1, 1, []
    state.work = state.review = None
    if teaches and not _goals_left(state):
        learning.from_task(state, run)
    return state


def reflect(state: Supervision, run: Run) -> Supervision:
    assert state.work
    failed = state.work
    if run.mode.replay_only:
        raise Halt("failed", state.failure)
    steps, screen = run.steps_of(state.index), run.watch.screen
    taken = [record.taken for record in steps]
    failure = Failure(run.order.task, failed.goal, taken, screen, state.failure, run.now)
    try:
        with run.thinking("reflect") as reasoner:
            found = reasoner.reflect(failure)
    except NeedsModel:
        return state
    run.journal.append(Reflected(**vars(found)))
    state.advice.append(f"Try {state.attempt} failed: {found.wrong} Instead: {found.instead}")
    if found.lesson:
        state.advice.append(found.lesson)
        run.memory.lessons.add(
            found.lesson,
            task=failed.goal.text,
            app=retrying.app_of(failed, run),
            screen=screen.signature,
            run=run.journal.run,
        )
    return state


def recover(state: Supervision, run: Run) -> Supervision:
    state.work = retrying.next_try(state, run)
    state.attempt = state.work.attempt
    committed = any(record.committing for record in run.steps_of(state.index))
    is_last = state.attempt == run.settings.max_failures > 2
    state.replan = run.mode.has_model and is_last and not committed
    if state.replan:
        run.journal.append(Recovering(level=4, cause=state.failure))
    else:
        state.work = _opened(state.work, run)
    return state


def _goals_left(state: Supervision) -> bool:
    return state.plan is not None and state.index < len(state.plan.goals)


MASTER = Graph(
    Supervision,
    {
        prepare: {
            "steer": lambda state: state.extent == "steered",
            "review_only": lambda state: state.extent == "review",
            "act_once": lambda state: state.extent == "action",
            "recall": ELSE,
        },
        recall: {"assign": lambda state: state.plan, "plan": ELSE},
        plan: {"assign": ELSE},
        assign: {"work": ELSE},
        work: {"review": lambda state: state.review, "reflect": ELSE},
        review: {
            "learn": lambda state: state.review and state.review.status == "done",
            "work": lambda state: not state.review,
            "reflect": ELSE,
        },
        learn: {"assign": _goals_left, "end": ELSE},
        reflect: {"recover": ELSE},
        recover: {"plan": lambda state: state.replan, "work": ELSE},
        act_once: {"end": ELSE},
        steer: {"end": lambda state: state.plan, "await_caller": ELSE},
        await_caller: {"end": ELSE},
        review_only: {"end": ELSE},
    },
)


class Master:
    """Runs the graph. LangGraph takes as long to load as an app to open, so both go on at once."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive

    @cached_property
    def _graph(self) -> Callable[[Supervision, Run, str | None], Supervision]:
        return MASTER.compile(self._archive.checkpointer)

    def __call__(self, state: Supervision, run: Run) -> Supervision:
        entry = None
        just_begun = len(run.journal.events) == len(run.journal.all(Started)) == 1
        if just_begun and run.order.extent == "task" and not run.order.first:
            early = ("prepare", "recall", "assign")
            entry, state = MASTER.walk(state.model_copy(), run, lambda node, _: node in early)
            if state.work and state.work.skills:
                state.work = _open_app(state.work, run)
        return self._graph(state, run, entry)


def _open_app(work: Work, run: Run) -> Work:
    """The Worker's first round, if all that it does is to open the skill's app."""
    known = run.skill(work.skills[0])
    if not known.opens_app or run.watch.screen.app == known.app:
        return work
    loading = threading.Thread(target=import_module, args=["langgraph.graph"], daemon=True)
    nodes = iter(("observe", "decide", "guard", "act", "check"))

    def opening(node: str, work: Work) -> bool:
        if node == "act":
            loading.start()
        only_opens = all(step.call.action == "open_app" for step in work.queue)
        return node == next(nodes, None) and only_opens

    _, work = WORKER.walk(work, run, opening)
    if loading.ident:
        loading.join()
    return work
