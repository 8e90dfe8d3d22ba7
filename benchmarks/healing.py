"""After an app update: what the model is asked, and what the run after that costs.

    python -m benchmarks.healing

Each task is learned on version 1 of its app from a scripted model, and run on version 2 with a
script that knows only the changed steps. Then it runs on both versions with no model.
"""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.bench import bench, run, runner_on
from benchmarks.learned_tasks import TASKS, Task
from benchmarks.replays import learn
from dejatap.sim import VirtualPhone


@dataclass(frozen=True)
class Healing:
    steps: int
    healed: int
    asked: list[str]
    """What each model call was for."""
    done: list[bool]
    """By the run and by the phone: the healing run, then with no model on versions 2 and 1."""


def heal(phone: VirtualPhone, home: Path, task: Task) -> Healing:
    learn(phone, home, task)
    script, results, done = task.script(task.mends), [], []
    for seed, (version, model) in enumerate([(2, script), (2, None), (1, None)], 1):
        values = task.values[(seed + 1) % len(task.values)]
        phone.reset(seed=seed, app_version=version)
        with runner_on(phone, home, model) as runner:
            results.append(run(runner, task.worded(values)))
        state, explored = phone.state(), model is None and results[-1].steps.explored
        right = task.is_done(state, values) and not task.strays(state, values)
        done.append(results[-1].status == "done" and right and not explored)
    steps = results[0].steps
    return Healing(steps.replayed + steps.explored, steps.explored, script.asked, done)


def main() -> None:
    with bench() as (phone, home):
        for task in TASKS:
            found = heal(phone, home, task)
            healing, updated, old = ("done" if each else "NOT DONE" for each in found.done)
            print(
                f"{task.name}: {healing}, {found.healed} of {found.steps} steps by the model"
                f" ({', '.join(found.asked) or 'no call'}); then with no model:"
                f" version 2 {updated}, version 1 {old}",
                flush=True,
            )


if __name__ == "__main__":
    main()
