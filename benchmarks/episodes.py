"""Teaches each real episode, then runs its task on the recording through adb, with no model.

    python -m benchmarks.episodes [--profile awkward] [NAME ...]

The phone judges: the run must end on the recording's last screen. A task that gives what is typed
is run again with other values. Each is also run on the next recording of the same app, where it
must not say done, unless that recording passes through the very screen that it ends on.
"""

import argparse
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.bench import bench, run, runner_on
from benchmarks.real import ANDROID
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.teaching import from_recording
from dejatap.errors import InputError
from dejatap.screen import Screen
from dejatap.sim import VirtualPhone

OTHER_WORDS = ("blue kettle", "garden party", "winter boots")


@dataclass
class Trial:
    faults: list[str] = field(default_factory=list)
    runs: int = 0
    inputs: int = 0
    misses: int = 0


def episode(folder: Path) -> dict[str, Any]:
    return json.loads((folder / "episode.json").read_text(encoding="utf-8"))


def episodes() -> list[Path]:
    return sorted(path.parent for path in (ANDROID / "episodes").glob("*/episode.json"))


def variants(folder: Path) -> list[tuple[str, list[str]]]:
    """Each wording of the task, with the texts that it should have typed."""
    task, steps = episode(folder)["task"], episode(folder)["steps"]
    typed = [step["action"]["text"] for step in steps if step["action"]["type"] == "type"]
    given = [text for text in dict.fromkeys(typed) if text in task]
    other = {
        text: "someone@example.org" if "@" in text else OTHER_WORDS[n % len(OTHER_WORDS)]
        for n, text in enumerate(given)
    }
    changed = task
    for old, new in other.items():
        changed = changed.replace(old, new)
    return [(task, typed), (changed, [other.get(text, text) for text in typed])][: 1 + bool(other)]


def round_trip(phone: VirtualPhone, home: Path, folder: Path) -> Trial:
    trial = Trial()
    for task, typed in variants(folder):
        phone.reset(recording=folder)
        with runner_on(phone, home) as runner:
            if not trial.runs and not teach(runner, folder):
                return Trial(["nothing was learned"])
            result = run(runner, task)
            if result.status == "paused" and not trial.runs:
                # A control may have to be settled, but only once.
                runner.resume(result.run, Control(), approve=True)
                phone.reset(recording=folder)
                result = run(runner, task)
        state, hits = phone.state(), [line.get("hit") for line in phone.inputs()]
        trial.runs += 1
        trial.inputs += len(hits)
        trial.misses += hits.count(False)
        if result.status != "done":
            trial.faults.append(f"{result.status} at screen {state['step']}: {result.reason}")
        elif not state["finished"]:
            trial.faults.append(f"FALSE DONE at screen {state['step']}")
        elif state["entered"] != typed or result.model_calls or result.steps.explored:
            trial.faults.append(f"typed {state['entered']}, explored {result.steps.explored}")
    return trial


def teach(runner: Runner, folder: Path) -> bool:
    try:
        return from_recording(runner, episode(folder)["task"], folder, Control()).status == "done"
    except InputError:
        return False


def says_done_on(phone: VirtualPhone, home: Path, folder: Path, other: Path) -> bool:
    """Whether the task of `folder`, once taught, ends done on a screen that is not its own end."""
    phone.reset(recording=other)
    with runner_on(phone, home) as runner:
        done = run(runner, episode(folder)["task"]).status == "done"
    return done and _texts(other, phone.state()["step"]) != _texts(folder, -1)


def _texts(folder: Path, step: int) -> list[str]:
    return Screen.load(folder / episode(folder)["steps"][step]["screen"]).texts()


def sibling(folder: Path) -> Path | None:
    same = [each for each in episodes() if episode(each)["app"] == episode(folder)["app"]]
    return same[(same.index(folder) + 1) % len(same)] if len(same) > 1 else None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile")
    parser.add_argument("names", nargs="*")
    given = parser.parse_args()
    folders = [each for each in episodes() if not given.names or each.name in given.names]
    if not folders:
        sys.exit(f"There are no such episodes in {ANDROID}. Set ANDROID_SAMPLES.")
    trials, crossed = [], []
    with bench(profile=given.profile) as (phone, homes):
        for folder in folders:
            home = homes / folder.name
            trial = round_trip(phone, home, folder)
            said = "; ".join(trial.faults) or "replays"
            print(f"{folder.name}: {said} ({trial.misses} of {trial.inputs} miss)", flush=True)
            if not episode(folder)["done"]:
                continue
            trials.append(trial)
            if other := sibling(folder):
                crossed.append(says_done_on(phone, home, folder, other))
                if crossed[-1]:
                    print(f"{folder.name}: says done on {other.name}")
    good, runs = sum(not trial.faults for trial in trials), sum(trial.runs for trial in trials)
    misses, inputs = sum(trial.misses for trial in trials), sum(trial.inputs for trial in trials)
    print(f"{good} of {len(trials)} done episodes replay to the end, in {runs} runs with no model")
    print(f"{misses} of {inputs} inputs miss")
    print(f"{sum(crossed)} of {len(crossed)} say done on another recording of their app")


if __name__ == "__main__":
    main()
