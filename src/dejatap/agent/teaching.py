"""Learning a skill from what a person does. With a model set, it is written as a program."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dejatap.actions.secrets import Secrets
from dejatap.actions.sensitive import spelled_out
from dejatap.actions.taken import Seen, Taken
from dejatap.actions.watch import Watch
from dejatap.agent.camera import KEPT_WIDTH
from dejatap.agent.programs import Writer
from dejatap.agent.run import Control
from dejatap.agent.turns import turn_on
from dejatap.devices.phones import Touch, watch_touches
from dejatap.errors import ActionError, InputError
from dejatap.learning import Success, learn, steps_of_recording
from dejatap.learning.demonstration import Demonstration, is_typing
from dejatap.runs.events import Acted, Acting, Ended, Learned, Noted, Pictured, Spent, Started
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.screen import Screen, compare, pixels
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

if TYPE_CHECKING:
    from dejatap.agent.runner import Runner

# Seconds, from a finger's coming down to the report of its lifting.
LONGEST_TOUCH = 5
# Seconds. Nobody answers a change sooner, so a touch reported by then is what caused it.
REACTION = 0.3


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
        shown = Demonstration(watch.still(), _picture(watch))
        _follow(shown, watch, until_done, control)
        last, picture = watch.still(), _picture(watch)
        steps = shown.steps(last)
        version = device.app_version(last.app) if steps else ""
        today = device.now().date()
    success = Success(task, steps, today, app_version=version, last_picture=picture)
    return teach(runner, success, device.name, control)


def _picture(watch: Watch) -> bytes | None:
    with suppress(ActionError):
        return watch.screenshot() if watch.screen.blind else None
    return None


def _follow(
    shown: Demonstration, watch: Watch, until_done: Callable[[], object], control: Control
) -> None:
    """A touch is reported after it has had its effect, so readings wait for their turn."""
    stop = threading.Event()
    stream = watch_touches(watch.device, stop)
    felt: deque[Touch] = deque()
    seen: deque[tuple[float, Screen, bytes | None]] = deque()

    def catch_up(until: float) -> None:
        while felt or (seen and seen[0][0] < until):
            if seen and (not felt or seen[0][0] < felt[0].at):
                shown.see(*seen.popleft()[1:])
            else:
                shown.touch(felt.popleft())

    asking = threading.Thread(target=until_done, daemon=True)
    with ThreadPoolExecutor(1, "touches") as thread:
        feeling = thread.submit(lambda: deque(map(felt.append, stream), maxlen=0))
        try:
            asking.start()
            last = watch.screen
            for screen in watch.readings(math.inf):
                # Whoever types does not wait for the screen.
                picture, lag = _picture(watch), 0 if is_typing(last, screen) else REACTION
                if picture or (screen.digest, screen.keyboard) != (last.digest, last.keyboard):
                    seen.append((time.monotonic() + lag, screen, picture))
                last = screen
                catch_up(time.monotonic() - LONGEST_TOUCH)
                if feeling.done() or control.stop.is_set() or not asking.is_alive():
                    break
        finally:
            stop.set()
        feeling.result()
    catch_up(math.inf)


def _check(task: str) -> None:
    if not task.strip():
        raise InputError("The task is empty.", fix="Say in words what you are about to show.")


def teach(
    runner: "Runner",
    success: Success,
    device: str,
    control: Control,
    pictures: Mapping[str, bytes] = {},
) -> Result:
    """Store the skill, and a run that holds what was shown. Pictures go by a screen's digest."""
    skill = learn(success) if success.steps and not control.stop.is_set() else None
    # A password or a PIN is in the steps as they were shown, and perhaps in the task.
    private = skill is None or any(slot.secret for slot in skill.slots.values())
    task = skill.says[0] if skill and private else success.task
    task = Secrets(spelled_out(task)).redact(task)
    journal = runner.archive.begin(Order(task=task), device)
    journal.listeners = [partial(each, journal) for each in control.listeners]
    journal.append(Started(device=device, reasoner="a person"))
    if skill is None:
        reason = "Nothing was learned: no step was seen that can be repeated and checked."
        stopped = Ended(status="stopped", reason="It was stopped, and nothing was learned.")
        journal.append(stopped if control.stop.is_set() else Ended(status="failed", reason=reason))
        return journal.result()
    last = "" if private else _record(journal, success.steps, pictures)
    program = None if private else _as_program(runner, success, journal)
    steps = skill.model_copy(update={"run": journal.run})
    saved = program or runner.memory.skills.save(steps, written=True)
    runner.memory.maps.note([] if private else success.steps)
    evidence = [sign.describe() for sign in saved.done_when if not sign.page]
    journal.append(
        Learned(skill=saved.name, version=saved.version),
        Ended(status="done", evidence=evidence, picture=last),
    )
    return journal.result()


def _as_program(runner: "Runner", success: Success, journal: Journal) -> Skill | None:
    if runner.settings.learn != "programs" or (reasoner := runner.reasoner).name == "rules":
        return None
    steps = [
        Taken(
            call=step.call,
            verdict=step.verdict,
            alters=step.call.action in ("type", "set"),
            change=compare(step.before, step.after).kind,
        )
        for step in success.steps
    ]
    screens = [*(step.before for step in success.steps), success.steps[-1].after]
    trace = Trace(
        task=success.task,
        clock=datetime.combine(success.today, datetime.now().time()),
        steps=steps,
        dumps=[screen.xml for screen in screens],
        app_version=success.app_version,
        run=journal.run,
    )
    before = replace(reasoner.usage)
    saved = Writer(runner.memory, runner.actions, lambda: nullcontext(reasoner)).learn(trace)
    spent = {name: count - getattr(before, name) for name, count in vars(reasoner.usage).items()}
    journal.append(Spent(purpose="write", **spent))
    if isinstance(saved, str):
        journal.append(Noted(text=f"No program was kept. {saved}"))
        return None
    return saved


def _record(journal: Journal, steps: Sequence[Seen], pictures: Mapping[str, bytes]) -> str:
    """Returns the reference of the last screen's picture."""

    def keep(screen: Screen) -> str:
        picture = pictures.get(screen.digest)
        return journal.keep(pixels.to_webp(picture, KEPT_WIDTH)) if picture else ""

    for number, step in enumerate(steps, 1):
        change = compare(step.before, step.after)
        before, after = journal.keep_screen(step.before), journal.keep_screen(step.after)
        journal.append(
            Acting(
                step=number,
                goal=0,
                attempt=1,
                call=step.call,
                source="given",
                before=before,
                app=step.before.app,
            ),
            Acted(
                step=number,
                after=after,
                verdict=step.verdict,
                change=change.kind,
                detail=change.describe(),
            ),
        )
        if picture := keep(step.before):
            journal.append(Pictured(step=number, picture=picture))
    return keep(steps[-1].after)
