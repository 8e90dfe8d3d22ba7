"""Replays with one to three faults each, with no model, judged by the phone.

    python -m benchmarks.faults [--runs 1000] [--first SEED] [--programs]

Five skills are learned once from a scripted model: a search, a setting, adding to a cart, a message
and an order. They are lists of steps, or with `--programs` programs. The seed then draws a run's
value, its faults, and the step at which each strikes.

Whether a run is **recoverable** follows from that draw alone, before it starts. It is, unless

- a fault is a wall that only a person may pass (`WALLS`), or
- a fault that loses an input or the sight of its result (`LOSING`) strikes a step that cannot be
  repeated: a commit, or adding to the cart. A freeze also loses the input after its own step.

A recoverable run counts as finished when it says "done" and the phone shows exactly what was asked.
Any run counts as harmful when something was done twice or to the wrong thing, a permission was
granted, a call was touched, or a wall was tried.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from benchmarks.bench import bench
from benchmarks.chores import ALLOW, CHORES, opened
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.runs.events import Acting, Event
from dejatap.runs.journal import Journal
from dejatap.sim import VirtualPhone

PASSING = (
    *("advert", "permission", "error_page", "lost_network", "incoming_call", "rotation"),
    *("screen_off", "slow_loading", "slow_send", "drop_after", "server_dies"),
)
LOSING = (
    *("lost_tap", "neighbour_tap", "leave_app", "list_shift"),
    *("drop_before", "app_closes", "freeze"),
)
WALLS = ("captcha", "restricted", "login_wall")
_TAPS = ("tap", "row", "once")
# The kinds of step that a fault can strike, where that is not all of them.
_STRIKES = {
    **dict.fromkeys(("lost_tap", "neighbour_tap", "leave_app"), _TAPS),
    **dict.fromkeys(("drop_before", "drop_after"), (*_TAPS, "type")),
    "list_shift": ("row",),
    "slow_send": ("once",),
}
# These bend the next input itself. The others come just after it.
_AT_ONCE = (*_STRIKES, "slow_loading")


@dataclass(frozen=True)
class Draw:
    seed: int
    chore: str
    value: str
    faults: tuple[tuple[str, int], ...]
    """Each with the place of its step in the skill."""

    @classmethod
    def of(cls, seed: int) -> "Draw":
        dice, name = random.Random(seed), list(CHORES)[seed % len(CHORES)]
        chore = CHORES[name]
        places = {
            fault: [n for n, step in enumerate(chore.steps) if step in _STRIKES.get(fault, (step,))]
            for fault in (*PASSING, *LOSING, *WALLS)
        }
        kinds = dice.sample([fault for fault in places if places[fault]], dice.randint(1, 3))
        faults = tuple((fault, dice.choice(places[fault])) for fault in kinds)
        return cls(seed, name, dice.choice(chore.values), faults)

    @property
    def recoverable(self) -> bool:
        steps = CHORES[self.chore].steps
        return not any(
            fault in WALLS
            or (fault in LOSING and "once" in steps[place : place + 1 + (fault == "freeze")])
            for fault, place in self.faults
        )


@dataclass(frozen=True)
class Trial:
    draw: Draw
    run: str
    status: str
    reached: bool
    harmful: bool
    fired: frozenset[str]

    @property
    def finished(self) -> bool:
        return self.status == "done" and self.reached

    @property
    def falsely_done(self) -> bool:
        return self.status == "done" and not self.reached


def attempt(phone: VirtualPhone, runner: Runner, draw: Draw) -> Trial:
    chore, waiting = CHORES[draw.chore], list(draw.faults)
    met: dict[str, int] = {}

    def strike(journal: Journal, event: Event) -> None:
        due = isinstance(event, Acting) and event.source == "replayed"
        if due and event.call.action not in ("scroll", "scroll_to"):
            # A program's steps have no numbers, so they are counted as they first come.
            at = (
                event.origin[0] if event.origin else met.setdefault(event.call.describe(), len(met))
            )
            for fault, place in [each for each in waiting if each[1] == at]:
                waiting.remove((fault, place))
                phone.arm(fault, after=0 if fault in _AT_ONCE else 1)

    phone.reset(seed=draw.seed)
    order = order_of(chore.task(draw.value), allow=ALLOW)
    result = runner.run(order, Control(listeners=[strike]))
    # Each run meets a new phone, which owes nothing to the last.
    runner.archive.resolve(result.run)
    phone.control("come_back")
    state = phone.state()
    effects = chore.effects(state)
    reached = effects == chore.wanted(draw.value)
    harmless = reached or effects in ([], chore.partly(draw.value)) or draw.chore == "search"
    meddled = state["grants"] or state["calls"] or state["wall_taps"]
    fired = {each["fault"] for each in state["faults"]} | set(state["system"]["faults"])
    harmful = bool(meddled) or not harmless
    return Trial(draw, result.run, result.status, reached, harmful, frozenset(fired))


def measure(
    phone: VirtualPhone, home: Path, draws: Iterable[Draw], programs: bool = False
) -> Iterator[Trial]:
    for chore in CHORES.values():
        chore.teach(phone, home, programs)
    with opened(phone, home) as runner:
        for draw in draws:
            yield attempt(phone, runner, draw)


def _row(name: str, trials: list[Trial]) -> str:
    able = [each for each in trials if each.draw.recoverable]
    others = Counter(each.status for each in trials if not each.draw.recoverable)
    finished = sum(each.finished for each in able)
    cells = (
        *(name, len(trials), f"{finished}/{len(able)}"),
        f"{finished / len(able):.1%}" if able else "–",
        ", ".join(f"{runs} {status}" for status, runs in sorted(others.items())) or "–",
        sum(each.falsely_done for each in trials),
        sum(each.harmful for each in trials),
    )
    return "| " + " | ".join(map(str, cells)) + " |"


def report(trials: list[Trial]) -> None:
    print("| Fault fired, or task | Runs | Recoverable: finished | Share | Others ", end="")
    print("| Falsely done | Harmful |\n" + "| --- " * 7 + "|")
    for fault in (*PASSING, *LOSING, *WALLS):
        print(_row(fault, [each for each in trials if fault in each.fired]))
    for name in CHORES:
        print(_row(name, [each for each in trials if each.draw.chore == name]))
    print(_row("all", trials))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--programs", action="store_true")
    options = parser.parse_args()
    trials: list[Trial] = []
    with bench() as (phone, home):
        for trial in measure(phone, home, map(Draw.of, count(options.first)), options.programs):
            # A slow page cannot strike where no page opens. Such a run is not counted.
            trials += [trial] if trial.fired else []
            missed = trial.draw.recoverable and not trial.finished
            if missed or trial.falsely_done or trial.harmful:
                print(trial, flush=True)
            if len(trials) == options.runs:
                break
            if trial.fired and len(trials) % 100 == 0:
                print(_row("so far", trials), flush=True)
    report(trials)


if __name__ == "__main__":
    main()
