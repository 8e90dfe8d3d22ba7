"""The Worker: one loop for exploring and replaying, and the only writer of a try's state."""

from dejatap.agent import act as acting
from dejatap.agent import consent, effect
from dejatap.agent.graph import ELSE, Graph
from dejatap.agent.moves import Ask, Do, Finish, Move, Pass, View, Wait
from dejatap.agent.policies import POLICIES
from dejatap.agent.run import Run
from dejatap.agent.state import Work


def observe(work: Work, run: Run) -> Work:
    run.may_go_on()
    if not run.watch.is_fresh:
        run.watch.read()
    return work


def decide(work: Work, run: Run) -> Work:
    """The first policy that does not pass says what comes next."""
    misfit = ""
    for policy in POLICIES:
        move = policy(View(work, run, misfit))
        work = _apply(move, work, run)
        if not isinstance(move, Pass):
            break
        misfit = move.misfit or misfit
    return work.but(taken=None)


def _apply(move: Move, work: Work, run: Run) -> Work:
    if move.events:
        run.journal.append(*move.events)
    work = move.work or work
    match move:
        case Do(steps):
            return work.but(queue=list(steps))
        case Ask(question):
            return work.but(question=question, asked_at=len(run.journal.events))
        case Finish(outcome):
            return work.but(outcome=outcome, queue=[])
        case Wait(until, seconds) if until and not run.watch.until(until, seconds):
            return work.but(waited=run.watch.screen.digest)
    return work


def ask(work: Work, run: Run) -> Work:
    assert work.question
    said = run.answer_to(work.question, since=work.asked_at).text
    notes = [f"Asked: {work.question.text} The user said: {said}"] if said else []
    return work.but(question=None, notes=[*work.notes, *notes], noted=len(run.journal.steps))


def guard(work: Work, run: Run) -> Work:
    match consent.rule_on(View(work, run)):
        case consent.Through(step, cleared):
            return work.but(queue=[step, *work.queue[1:]], cleared=cleared)
        case Ask(question):
            # The yes goes into the journal, where the next ruling finds it.
            run.ask(question)
            return work
        case move:
            return _apply(move, work, run)


def act(work: Work, run: Run) -> Work:
    return work.but(cleared=acting.send(work, run))


def check(work: Work, run: Run) -> Work:
    """It journals what the step did. What follows from that is for `decide`."""
    assert work.cleared
    step, record = work.queue[0], run.journal.steps[work.cleared.step - 1]
    if not record.acted:
        run.journal.append(effect.of(record, work.cleared, step, run))
    return work.but(taken=step, queue=work.queue[1:], cleared=None, idle=0)


WORKER = Graph(
    Work,
    {
        observe: {"decide": ELSE},
        decide: {
            "guard": lambda work: work.queue,
            "ask": lambda work: work.question,
            "end": lambda work: work.outcome,
            "observe": ELSE,
        },
        ask: {"observe": ELSE},
        guard: {
            "act": lambda work: work.cleared,
            "end": lambda work: work.outcome and not work.queue,
            "observe": ELSE,
        },
        act: {"check": lambda work: work.cleared, "guard": ELSE},
        check: {"observe": ELSE},
    },
)
