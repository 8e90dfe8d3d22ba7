"""Learning a skill from what a person does, with no model."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dejatap.actions.call import Taken
from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.agent.demonstration import Demonstration
from dejatap.agent.run import Control
from dejatap.agent.turns import turn_on
from dejatap.devices.android import touches
from dejatap.errors import DejatapError, InputError
from dejatap.memory.learning import Success, learn, steps_of_recording
from dejatap.runs.events import Acted, Acting, Ended, Learned, Started
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.screen import compare

if TYPE_CHECKING:
    from dejatap.agent.runner import Runner


def from_recording(runner: "Runner", task: str, folder: Path, control: Control) -> Result:
    _check(task)
    success = Success(task, steps_of_recording(folder), date.today(), recorded=True)
    return teach(runner, success, f"sim:{folder.resolve()}", control)


def from_touches(
    runner: "Runner", task: str, until_done: Callable[[], object], control: Control
) -> Result:
    """Watch a person's fingers until `until_done` returns."""
    _check(task)
    device = runner.device()
    with turn_on(device, "a lesson"):
        watch = Watch(device, Secrets({}), runner.settings.patience)
        shown = Demonstration(watch.still())
        felt: deque[touches.Touch | DejatapError] = deque()
        stream = touches.watch(device)

        def feel() -> None:
            try:
                for touch in stream:
                    felt.append(touch)
            except DejatapError as error:
                felt.append(error)

        threading.Thread(target=feel, daemon=True).start()
        asking = threading.Thread(target=until_done, daemon=True)
        asking.start()
        for _ in watch.readings(float("inf")):
            over = not asking.is_alive()
            # A reading counts only if no touch came while it was made: it might be of either side.
            if not felt:
                shown.see(watch.screen)
            while felt:
                if isinstance(touch := felt.popleft(), DejatapError):
                    raise touch
                shown.touch(touch)
            if over:
                break
        steps = shown.steps(watch.still())
        version = device.app_version(steps[-1].after.app) if steps else ""
        success = Success(task, steps, device.now().date(), app_version=version)
    return teach(runner, success, device.name, control)


def _check(task: str) -> None:
    if not task.strip():
        raise InputError("The task is empty.", fix="Say in words what you are about to show.")


def teach(runner: "Runner", success: Success, device: str, control: Control) -> Result:
    """Store the skill, and a run that holds what was shown."""
    skill = learn(success) if success.steps else None
    # A password or a PIN is in the steps as they were shown, and perhaps in the task.
    private = skill is None or any(slot.secret for slot in skill.slots.values())
    task = skill.says[0] if skill and private else success.task
    journal = runner.archive.begin(Order(task=task), device)
    journal.listeners = [partial(each, journal) for each in control.listeners]
    journal.append(Started(device=device, reasoner="a person"))
    if skill is None:
        reason = "Nothing was learned: no step was seen that can be repeated and checked."
        journal.append(Ended(status="failed", reason=reason))
        return journal.result()
    if not private:
        _record(journal, success.steps)
    saved = runner.memory.skills.save(skill.model_copy(update={"run": journal.run}), written=True)
    runner.memory.maps.note([] if private else success.steps)
    evidence = [sign.describe() for sign in saved.done_when if not sign.page]
    journal.append(
        Learned(skill=saved.name, version=saved.version), Ended(status="done", evidence=evidence)
    )
    return journal.result()


def _record(journal: Journal, steps: Sequence[Taken]) -> None:
    for number, step in enumerate(steps, 1):
        change = compare(step.before, step.after)
        before, after = journal.keep_screen(step.before), journal.keep_screen(step.after)
        journal.append(
            Acting(step=number, goal=0, attempt=1, call=step.call, source="given", before=before),
            Acted(
                step=number,
                after=after,
                verdict=step.verdict,
                change=change.kind,
                detail=change.describe(),
            ),
        )
