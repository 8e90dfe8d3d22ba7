"""One attempt at a job on one phone. The journal says what is left, so any can be repeated."""

import secrets
from contextlib import suppress

from dejatap.agent import looping
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import Busy
from dejatap.errors import DejatapError, DeviceLost, InputError, SetupError, StoreError
from dejatap.fleet.bounds import Bounds
from dejatap.fleet.payloads import Job, Question, Report
from dejatap.jobs.first_run import explored_once
from dejatap.memory.shelf import Shelf
from dejatap.runs.events import Answered, Committing, Ended, Started
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order, Round

_PURSE = "fleet:"
_MARKS = ("fleet",)


def marks_of(runner: Runner) -> list[str]:
    """What tells this store from another, however each machine spells its address."""
    shelf = Shelf(runner.memory.store)
    if not shelf.read(_MARKS):
        shelf.put([(_MARKS, secrets.token_hex(8), {})])
    return sorted(shelf.read(_MARKS))


def left_open(runner: Runner, serial: str) -> str | None:
    """The task whose run was the last on this phone, and has not ended."""
    for run, order in runner.archive.latest_on(serial, 1):
        if order.purse and order.purse.startswith(_PURSE) and not runner.archive.open(run).is_over:
            return order.purse.removeprefix(_PURSE)
    return None


def work(runner: Runner, bounds: Bounds, job: Job, control: Control) -> Report:
    try:
        order = looping.where_left(bounds.applied(_order_of(job)), runner.archive)
        journal = runner.archive.keyed(order)
        if journal and journal.is_over:
            return _report(journal)
        bounds.check(journal.order if journal else order)
        if journal is None:
            _check_store(runner, job)
        elif runner.archive.is_held(journal.run):
            return Report(state="later", reason=f"Another process works on run {journal.run}.")
        return _drive(runner, job, order, journal, control)
    except (Busy, StoreError, DeviceLost) as error:
        return Report(state="later", reason=str(error))
    except DejatapError as error:
        return Report(state="refused", reason=str(error))


def end(runner: Runner, job: Job) -> Report:
    """Stop the job's run for good. It is `over` if it had ended by itself."""
    journal = None
    with suppress(InputError):
        journal = runner.archive.keyed(_order_of(job))
    if journal and journal.is_over:
        return _report(journal)
    # A run that was started elsewhere with the same key is not this task's to end.
    if journal is None or journal.order.purse != _PURSE + job.id:
        return Report(state="refused")
    result = runner.resume(journal.run, Control(), approve=False)
    sent = journal.last(Committing)
    doubt = f"It had sent 「{sent.commit.control}」: look at the phone." if sent else ""
    return Report(state="refused", reason=doubt, result=result.model_copy(update={"history": []}))


def _order_of(job: Job) -> Order:
    ticket = job.ticket
    asked = ticket.model_dump(include={"allow", "max_spend", "only_apps", "secrets", "hint"})
    order = Order(task=ticket.task, key=job.id, purse=_PURSE + job.id, **asked)
    if ticket.loop is None:
        return order
    return looping.one_round(order, Round(loop=job.id, number=job.round, rest=ticket.loop.rest))


def _check_store(runner: Runner, job: Job) -> None:
    """That a store has no run for the job proves nothing unless the run would be kept there."""
    if job.begun and job.seat and job.seat.store not in marks_of(runner):
        raise SetupError(
            "The run is kept in another store than this phone's worker now has, and may have"
            " committed, so it is not started again.",
            fix="Look at the phone. Give all workers one DEJATAP_STORE.",
        )


def _drive(
    runner: Runner, job: Job, order: Order, journal: Journal | None, control: Control
) -> Report:
    question, reply = _question(journal) if journal else None, job.reply
    if journal and question and not (reply and reply.to.place == question.place):
        return _report(journal)
    own = runner.settings.device
    try:
        runner.device(own if journal and journal.device == own else None)
    except SetupError as error:
        return Report(state="later" if journal else "unfit", reason=str(error))
    if journal and reply and reply.done:
        result = runner.resume(journal.run, control, done=True)
    elif journal and question and reply:
        approve = True if question.wants == "approval" else None
        result = runner.resume(journal.run, control, approve, reply.text)
    else:
        with explored_once(runner, order, control):
            result = runner.run(order, control)
    return _report(runner.archive.open(result.run))


def _question(journal: Journal) -> Question | None:
    """What the run has paused for, unless it has been answered or taken up since."""
    marks = [
        (place, event)
        for place, event in enumerate(journal.events)
        if isinstance(event, Started | Answered | Ended)
    ]
    asked = journal.open_question()
    match marks[-1:]:
        case [(place, Ended(status="paused"))] if asked:
            return Question(place=place, wants=asked.wants, text=asked.text, shown=asked.shown)
    return None


def _report(journal: Journal) -> Report:
    result, question = journal.result(), _question(journal)
    return Report(
        state="over" if journal.is_over else "paused" if question else "later",
        reason=result.reason,
        result=result.model_copy(update={"history": []}),
        question=question,
        round=journal.order.round.number if journal.order.round else 1,
    )
