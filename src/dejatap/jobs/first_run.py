"""Of the callers with one kind of new task, one explores while the others wait to replay."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from dejatap.agent.intake import without_secrets
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.errors import StoreError
from dejatap.language.tasks import read
from dejatap.memory.shelf import Shelf
from dejatap.memory.terms import app_named, terms_of
from dejatap.runs.events import Ended, Event
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order

LOOK_SECONDS = 0.2
# A task that is never learned, or only looks like another, must not run one phone at a time.
# One success is too few to tell: on the explorer's phone the goal may have held already.
MOST_VAIN_WAITS = 2
_ROLL = ("exploring",)


class _Explorer(NamedTuple):
    lock: str
    """Held for as long as it explores, so that its death shows."""
    task: str


@contextmanager
def explored_once(runner: Runner, order: Order, control: Control) -> Iterator[None]:
    """Put it around `runner.run(order, control)`. It holds for all who share the store.

    A caller that is stopped while it waits is let through, and its run stops before any step.
    """
    with ExitStack() as exploring:
        if order.extent == "task" and not (order.skill or order.replay_only):
            _await_turn(runner, order, control, exploring)
        if order.round:
            _leave_after_first_round(control, exploring)
        yield


def alike(one: str, other: str) -> bool:
    """Whether two tasks may differ in their values alone. A wrong yes costs only a wait."""
    first, second = read(one).key, read(other).key
    if first == second:
        return True
    app = app_named(one)
    if app != app_named(other) or (first[:1] != second[:1] and first[-1:] != second[-1:]):
        return False
    topics = {term for term in terms_of(one) & terms_of(other) if term[0] == "="}
    # A verb that is no known topic shows in the words that both begin with.
    same = [left == right for left, right in zip(one, other, strict=False)]
    lead = terms_of(one[: [*same, False].index(False)])
    return bool((topics | lead) - terms_of(app) - terms_of("open"))


def _await_turn(runner: Runner, order: Order, control: Control, exploring: ExitStack) -> None:
    task = without_secrets(order).task
    vain = 0
    while vain < MOST_VAIN_WAITS and not (control.stop.is_set() or _replays(runner, task)):
        # Looking at the roll and joining it are one move, or two callers would both find it empty.
        with runner.archive.lock("exploring", wait=0) as alone:
            ahead = _explorer_of(runner, task) if alone else None
            if alone and not ahead:
                if not _replays(runner, task):
                    _enrol(runner, task, exploring)
                return
        if ahead is None:
            control.stop.wait(LOOK_SECONDS / 10)
            continue
        # A run that has begun goes on with its own plan, whatever is learned meanwhile.
        if order.key and runner.archive.keyed(order.model_copy(update={"task": task})):
            return
        while _is_at_work(runner, ahead) and not control.stop.wait(LOOK_SECONDS):
            pass
        vain += any(run.status == "done" for run in runner.archive.list(1, search=ahead.task))


def _replays(runner: Runner, task: str) -> bool:
    return runner.memory.recall(task).verdict == "replay"


def _explorer_of(runner: Runner, task: str) -> _Explorer | None:
    shelf = Shelf(runner.memory.store)
    for lock, record in shelf.read(_ROLL).items():
        explorer = _Explorer(lock, record["task"])
        if not _is_at_work(runner, explorer):
            shelf.drop([(_ROLL, lock)])
        elif alike(task, explorer.task):
            return explorer
    return None


def _is_at_work(runner: Runner, explorer: _Explorer) -> bool:
    if runner.archive.is_held(explorer.lock):
        return True
    runner.archive.database.forget_lock(explorer.lock)
    return False


def _enrol(runner: Runner, task: str, exploring: ExitStack) -> None:
    shelf = Shelf(runner.memory.store)
    lock = f"exploring-{secrets.token_hex(8)}"

    def strike_off() -> None:
        # Where the store is away, the next caller finds the lock free and does this.
        with suppress(StoreError):
            shelf.drop([(_ROLL, lock)])

    exploring.callback(runner.archive.database.forget_lock, lock)
    exploring.enter_context(runner.archive.lock(lock, wait=0))
    shelf.put([(_ROLL, lock, {"task": task})])
    exploring.callback(strike_off)


def _leave_after_first_round(control: Control, exploring: ExitStack) -> None:
    def hear(journal: Journal, event: Event) -> None:
        if isinstance(event, Ended):
            exploring.close()

    exploring.callback(setattr, control, "listeners", control.listeners)
    control.listeners = [*control.listeners, hear]
