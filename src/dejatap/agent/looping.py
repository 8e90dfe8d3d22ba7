"""Loops: one run for each round, with a rest between them."""

import gc
import math
import random
import secrets
import time
from collections.abc import Callable
from typing import NamedTuple

from dejatap.agent.run import Control
from dejatap.agent.turns import Busy
from dejatap.errors import InputError
from dejatap.language.numbers import amount_of
from dejatap.language.words import LOOPS
from dejatap.runs.archive import Archive
from dejatap.runs.order import Order, Round
from dejatap.runs.result import Result

DEFAULT_REST = (30.0, 60.0)
# After failures in a row the rest doubles, from at least a second up to a quarter of an hour.
LONGEST_BACK_OFF = 900
BUSY_SECONDS = 2


def as_loop(
    order: Order,
    rest: tuple[float, float] | None = None,
    times: int | None = None,
    seconds: float | None = None,
    always: bool = False,
) -> Order:
    """The first round, where the caller or the task itself asks for a loop. Else the order."""
    task, said_times = order.task, None
    if found := LOOPS.pattern("times").search(task):
        count = amount_of(next(group for group in found.groups() if group))
        said_times = int(count.number) if count else 0
    found = found or LOOPS.pattern("forever").search(task)
    if found:
        task = (task[: found.start()] + task[found.end() :]).strip()
    if not (task and (found or always)):
        return order
    rest = rest or DEFAULT_REST
    times = said_times if times is None else times
    if not 0 <= rest[0] <= rest[1] or (times is not None and times < 1):
        raise InputError(
            "A loop needs at least one round, and a rest from fewer to more seconds.",
            fix="Write it like --times 10 --rest 30-60.",
        )
    loop = order.key or f"loop-{secrets.token_hex(4)}"
    until = None if seconds is None else time.time() + seconds
    first = Round(loop=loop, times=times, until=until, rest=rest)
    return _round(order.model_copy(update={"task": task, "purse": order.purse or loop}), first)


def _round(order: Order, place: Round) -> Order:
    return order.model_copy(update={"round": place, "key": f"{place.loop}#{place.number}"})


def one_round(order: Order, place: Round) -> Order:
    """That round and no further one, for a caller that keeps the loop itself."""
    return _round(order, place.model_copy(update={"until": time.time()}))


class Lap(NamedTuple):
    """What came of taking an order."""

    result: Result
    over: bool
    """Else it can be resumed."""
    ran: bool = True
    """Else it had ended before."""


def where_left(order: Order, archive: Archive) -> Order:
    """The latest round of a loop that has been started before, else the order."""
    place = order.round
    last = archive.last_round(place.loop) if place else None
    if place is None or last is None or last.number < place.number:
        return order
    return _round(order, place.model_copy(update={"number": last.number}))


def go_on(order: Order, lap: Lap, take: Callable[[Order], Lap], control: Control) -> Result:
    """Take the rounds after this one. One that lost its phone or model is resumed instead."""
    failures = 0
    while (place := order.round) and lap.result.status in ("done", "failed"):
        failures = failures + 1 if lap.result.status == "failed" else 0
        rest = rest_after(place.rest, failures) if lap.ran else 0
        last = lap.over and place.times is not None and place.number >= place.times
        if last or (place.until and time.time() + rest >= place.until):
            break
        if lap.ran:
            # Screens point at themselves, and Python would let some 15 MB of them pile up.
            gc.collect()
        if control.stop.wait(rest):
            break
        if lap.over:
            order = _round(order, place.model_copy(update={"number": place.number + 1}))
        while (taken := _unless_busy(take, order)) is None:
            if control.stop.wait(BUSY_SECONDS) or time.time() >= (place.until or math.inf):
                return lap.result
        lap = taken
    return lap.result


def rest_after(
    between: tuple[float, float],
    failures: int,
    uniform: Callable[[float, float], float] = random.uniform,
) -> float:
    rest = uniform(*between)
    if failures < 2:
        return rest
    return max(rest, min(LONGEST_BACK_OFF, max(rest, 1) * 2.0 ** min(failures - 1, 20)))


def _unless_busy(take: Callable[[Order], Lap], order: Order) -> Lap | None:
    """Another run may have taken the phone during the rest."""
    try:
        return take(order)
    except Busy:
        return None
