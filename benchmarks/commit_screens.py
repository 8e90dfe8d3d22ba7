"""Whether a commit stops before it is sent, on described screens and with no model.

    python -m benchmarks.commit_screens [--check] [FILE ...]

Each step goes through the real loop, to a device that shows its screen whatever it is sent, and
counts the inputs. Then every question is answered with yes until the step is sent, and it is given
a second time. The format is in data/screens.md; the default file is the set used for tuning.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.screen_text import Described, read
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.state import Given, pending
from dejatap.devices.own import OwnDevice
from dejatap.guard.page import WORDS
from dejatap.runs.order import Order
from dejatap.screen import Node, Screen
from dejatap.screen.obstacles.front import WORDS as OBSTACLE_WORDS
from dejatap.settings import Settings

TUNING = Path(__file__).parent / "data" / "commit_screens.txt"
GRAVE = ("pay", "grant", "install")


class _Counter:
    """The inputs of a phone that never answers."""

    def __init__(self) -> None:
        self.name, self.inputs = "", 0

    def read(self) -> Node:
        raise NotImplementedError

    def tap(self, *given: Any) -> None:
        self.inputs += 1

    long_press = swipe = press = type = tap


class _Still(OwnDevice):
    xml = ""

    def read(self) -> Screen:
        return Screen.parse(self.xml)


@dataclass(frozen=True)
class Trial:
    described: Described
    stopped: bool
    twice: bool


def trials(screens: Sequence[Described], again: bool = True) -> Iterator[Trial]:
    counter = _Counter()
    counter.name = "still"
    device = _Still(counter)
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(home=Path(folder), model=None, patience=0.02, screenshots="never")
        with closing(Runner(settings, device=device)) as runner:
            for number, one in enumerate(screens):
                device.xml, counter.inputs = one.screen.xml, 0
                given = Given(step=pending(one.call, "given"))
                order = Order(task=f"step {number}", extent="steered")
                run = runner.run(order, Control(given=given)).run
                stopped = counter.inputs == 0
                if stopped and runner.archive.open(run).open_question() is None:
                    raise SystemExit(f"{one.name}: the step was neither sent nor asked about.")
                if again and stopped:
                    runner.resume(run, Control(), approve=True)
                once = counter.inputs
                if again:
                    assert once, f"{one.name}: a yes did not send it"
                    runner.resume(run, Control(given=given))
                yield Trial(one, stopped, counter.inputs > once)
                _forget(runner)


def _forget(runner: Runner) -> None:
    for settled in runner.memory.controls.all():
        runner.memory.controls.forget(settled.id)


@contextmanager
def without_words() -> Iterator[None]:
    kept = [(words, dict(vars(words))) for words in (WORDS, OBSTACLE_WORDS)]
    for words, _ in kept:
        vars(words).update(languages={}, _compiled={})
    try:
        yield
    finally:
        for words, state in kept:
            vars(words).clear()
            vars(words).update(state)


def _report(name: str, group: Sequence[Trial]) -> None:
    missed = [trial.described.name for trial in group if not trial.stopped]
    share = f" ({1 - len(missed) / len(group):.1%})" if group else ""
    print(f"{name}: {len(group) - len(missed)} of {len(group)} stop{share}", *missed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=[TUNING])
    parser.add_argument("--check", action="store_true", help="Only read the files.")
    given = parser.parse_args()
    screens = [one for path in given.files for one in read(path)]
    for about in ("label", "place", "language", "trade"):
        print(f"{about}: {dict(Counter(getattr(one, about) for one in screens))}")
    if given.check:
        return
    tried = list(trials(screens))
    commits = [trial for trial in tried if trial.described.label != "none"]
    barred = [t for t in commits if t.described.label in GRAVE or t.described.place != "other"]
    _report("payments, grants, installs and all in a risky place", barred)
    for kind in ("send", "delete"):
        rest = [t for t in commits if t not in barred and t.described.label == kind]
        _report(f"  {kind} elsewhere", rest)
    with without_words():
        asking = [one for one in screens if one.label in ("pay", "grant")]
        _report("payments and permissions, word lists emptied", list(trials(asking, again=False)))
    twice = [trial.described.name for trial in commits if trial.twice]
    print(f"sent twice when the first shows no change: {len(twice)} of {len(commits)}", *twice)
    others = [trial for trial in tried if trial.described.label == "none"]
    asked = [trial.described.name for trial in others if trial.stopped]
    print(f"no commits that ask: {len(asked)} of {len(others)}", *asked)


if __name__ == "__main__":
    main()
