"""Runs in which the caller, not the reasoner, says what comes next.

All of a caller's steps are one run, so the guard sees what it has picked, typed and sent before.
"""

from dejatap.actions.call import Call
from dejatap.agent import evidence, learning
from dejatap.agent.evidence import Refused
from dejatap.agent.review import REVIEWER
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Outcome, Reviewing, Supervision, Work
from dejatap.agent.worker import WORKER
from dejatap.reasoning.protocol import Goal, Plan, Review
from dejatap.runs.events import Reviewed, Trying
from dejatap.screen import fold
from dejatap.screen.obstacles import is_loading, obstacle

WAITING = "It waits for its caller's next step."


def steer(state: Supervision, run: Run) -> Supervision:
    given, state.given, state.failure = state.given, None, ""
    work = _work(run)
    if not run.journal.all(Trying):
        run.journal.append(Trying(goal=0, text=work.goal.text, attempt=1))
    run.watch.secrets_typed = any(
        "{secret:" in str(record.acting.call.args) for record in run.journal.steps
    )
    if given is None:
        return state
    if given.step is None:
        return _conclude(state, work, run, given.quotes, given.learn)
    state.failure = _for_a_person(given.step.call, run)
    if not state.failure:
        state.failure = WORKER(work.but(errand=True, queue=[given.step]), run).failure
    return state


def await_caller(state: Supervision, run: Run) -> Supervision:
    """A node of its own, so that a resume comes back here and not to the step before."""
    raise Halt("paused", state.failure or WAITING, final=False)


def _work(run: Run) -> Work:
    task = run.order.task
    values = {name: value for name, value in run.order.slots.items() if fold(value) in fold(task)}
    return Work(goal=Goal(text=task), values=values)


def _for_a_person(call: Call, run: Run) -> str:
    found = obstacle(run.watch.screen)
    leaves = call.action in ("open_app", "close_app", "wait") or (
        call.action == "press" and call.args.get("key") in ("back", "home")
    )
    if found and found.kind in ("captcha", "restricted") and not leaves:
        return f"Only a person may deal with this, on the phone: “{found.text}”."
    return ""


def _conclude(
    state: Supervision, work: Work, run: Run, quotes: list[str], learn: bool
) -> Supervision:
    """The caller's word is a claim: code checks its quotes as it checks the Reviewer's."""
    run.watch.until(lambda screen: not is_loading(screen), run.watch.patience)
    screen = run.watch.still()
    judged = run.journal.keep_screen(screen)
    held = evidence.weigh(Review("done", quotes=quotes, closed=not quotes), work, run, screen)
    if isinstance(held, Refused):
        state.failure = f"The screen does not bear it out. {held.why}"
        run.journal.append(
            Reviewed(goal=0, status="not_done", reasons=state.failure, screen=judged)
        )
        return state
    run.journal.append(Reviewed(goal=0, status="done", evidence=held, screen=judged))
    state.evidence, state.plan = held, Plan(goals=[work.goal], values=work.values)
    if learn:
        work = work.but(outcome=Outcome(kind="claimed"))
        review = Reviewing(work=work, claimed_on=judged, reviewed=True, closed=not quotes)
        review.quotes = [quote for quote in held if quote in quotes]
        learning.from_goal(state, review, run)
    return state


def review_only(state: Supervision, run: Run) -> Supervision:
    """Whether the task holds on the screen as it is."""
    work = Work(goal=Goal(text=run.order.task), outcome=Outcome(kind="claimed"))
    run.journal.append(Trying(goal=0, text=work.goal.text, attempt=1))
    claimed_on = run.journal.keep_screen(run.watch.still())
    review = REVIEWER(Reviewing(work=work, claimed_on=claimed_on), run)
    if review.status != "done":
        raise Halt("failed", review.reasons)
    state.evidence = review.evidence
    return state
