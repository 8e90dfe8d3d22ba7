"""The Worker: one loop for exploring and replaying. Only `decide` tells them apart."""

from typing import Literal

from dejatap.agent import consent, exploring, replaying, stepping
from dejatap.agent.flow import Flow
from dejatap.agent.run import Run
from dejatap.agent.state import Work


def observe(work: Work, run: Run) -> Literal["decide"]:
    run.may_go_on()
    if not run.watch.is_fresh:
        run.watch.read()
    return "decide"


def decide(work: Work, run: Run) -> Literal["guard", "ask", "observe", "end"]:
    if not (work.queue or work.errand or replaying.decide(work, run)):
        exploring.decide(work, run)
    if work.queue:
        return "guard"
    if work.question:
        return "ask"
    return "end" if work.outcome or work.errand else "observe"


def ask(work: Work, run: Run) -> Literal["observe"]:
    if work.question:
        answered = run.answer_to(work.question)
        if answered.text:
            work.notes.append(f"Asked: {work.question.text} The user said: {answered.text}")
        work.question, work.noted = None, len(run.journal.steps)
    return "observe"


def guard(work: Work, run: Run) -> Literal["act", "observe", "end"]:
    work.cleared = consent.clear(work, run)
    if work.cleared:
        return "act"
    return "end" if work.outcome and not work.queue else "observe"


def act(work: Work, run: Run) -> Literal["check", "guard"]:
    return "check" if stepping.send(work, run) else "guard"


def check(work: Work, run: Run) -> Literal["observe", "end"]:
    stepping.check(work, run)
    return "end" if work.outcome and not work.queue else "observe"


WORKER = Flow(Work, observe, decide, ask, guard, act, check)
