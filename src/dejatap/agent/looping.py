"""Loops: one run for each round, with a rest between them."""

import random
import re
import secrets
import time
from collections.abc import Callable

from dejatap.agent.run import Control
from dejatap.agent.words import words
from dejatap.errors import InputError
from dejatap.memory.amounts import amount_of
from dejatap.runs.order import Order, Round
from dejatap.runs.result import Result

DEFAULT_REST = (30.0, 60.0)
# After failures in a row the rest doubles, from at least a second up to a quarter of an hour.
LONGEST_BACK_OFF = 900


def as_loop(
    order: Order,
    rest: tuple[float, float] | None = None,
    times: int | None = None,
    seconds: float | None = None,
    always: bool = False,
) -> Order:
    """The first round, where the caller or the task itself asks for a loop. Else the order."""
    task, said_times = order.task, None
    if found := re.search(words("times"), task, re.I):
        count = amount_of(next(group for group in found.groups() if group))
        said_times = int(count.number) if count else 0
    found = found or re.search(words("forever"), task, re.I)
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


def go_on(
    order: Order, result: Result, take: Callable[[Order], tuple[Result, bool]], control: Control
) -> Result:
    """Take the rounds after this one. `take` also says whether a round ran just now."""
    failures, ran = 0, True
    while (place := order.round) and result.status in ("done", "failed"):
        failures = failures + 1 if result.status == "failed" else 0
        rest = random.uniform(*place.rest) if ran else 0
        if failures > 1 and ran:
            rest = max(rest, min(LONGEST_BACK_OFF, max(rest, 1) * 2 ** min(failures - 1, 20)))
        if place.number == place.times or (place.until and time.time() + rest >= place.until):
            break
        if control.stop.wait(rest):
            break
        order = _round(order, place.model_copy(update={"number": place.number + 1}))
        result, ran = take(order)
    return result
