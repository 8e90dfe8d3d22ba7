"""Taking one step: journal it, then send it once."""

import asyncio
import inspect
from collections.abc import Awaitable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from dejatap.actions.call import Call
from dejatap.actions.registry import Action
from dejatap.agent import consent
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Cleared, Pending, Work
from dejatap.errors import ActionError, DejatapError, DeviceLost, SetupError, StoreError, WrongText
from dejatap.runs.events import Acting, Committing, Event
from dejatap.runs.journal import OverSpent
from dejatap.screen import Element


def send(work: Work, run: Run) -> Cleared | None:
    """What came of it. None when the guard must look again first, as after a resume."""
    cleared, pending = _current(work)
    if len(run.journal.steps) >= cleared.step:
        return cleared.but(error="The run was interrupted while this was being sent.")
    if run.aim is None or run.aim[0] != cleared.step:
        return None
    run.may_go_on()
    element, run.aim = run.aim[1], None
    if cleared.lasting or any(record.verdict != "success" for record in run.journal.steps[-1:]):
        # A dark display may keep its tree, and swallows inputs.
        with suppress(ActionError):
            run.device.wake()
    shot = _shoot(pending, run)
    try:
        run.journal.append(*_entries(work, run, element), limit=_limit(cleared, run))
    except OverSpent:
        return None
    if cleared.commit:
        run.handled.mark()
    if shot:
        run.camera.attach(cleared.step, shot)
    run.before_picture = shot if shot and shot.done() else None
    try:
        return cleared.but(returned=_perform(pending.call, element, run))
    except (ActionError, DeviceLost) as error:
        run.watch.forget()
        return cleared.but(error=run.secrets.redact(str(error)), wrong=isinstance(error, WrongText))
    except DejatapError as error:
        # It is on its way into a checkpoint and onto the terminal.
        raise type(error)(*map(run.secrets.redact, (error.message, error.fix))) from None


def _current(work: Work) -> tuple[Cleared, Pending]:
    assert work.cleared
    return work.cleared, work.queue[0]


def _limit(cleared: Cleared, run: Run) -> Decimal | None:
    """`max_spend`, unless a person has agreed to this very commit."""
    if not (cleared.commit and cleared.cost):
        return None
    agreed = cleared.commit.fingerprint in consent.unused_yes(run)
    return None if agreed else run.order.max_spend


def _shoot(pending: Pending, run: Run) -> Future[bytes | None] | None:
    screen, wanted = run.watch.screen, run.settings.screenshots
    needed = screen.drawn and pending.call.action not in ("open_app", "close_app")
    spare = pending.picture == "spare"
    if not needed and (wanted == "never" or (spare and wanted == "explored")):
        return None
    if not needed and spare and run.camera.is_busy:
        return None
    shot = run.camera.shoot()
    if needed or run.secrets.placeholders or pending.picture == "exact":
        # The picture must be of this very screen: to compare with, or to blank the right places.
        with suppress(ActionError, DeviceLost):
            shot.result()
    return shot


def _entries(work: Work, run: Run, element: Element | None) -> list[Event]:
    cleared, pending = _current(work)
    screen, call = run.watch.screen, pending.call
    row = screen.row_of(element) if element else None
    entries: list[Event] = [
        Acting(
            step=cleared.step,
            goal=work.index,
            attempt=work.attempt,
            call=call.model_copy(update={"commit": cleared.commit and cleared.commit.kind}),
            source=pending.source,
            before=run.journal.keep_screen(screen),
            content="" if screen.blind else screen.digest,
            app=screen.app,
            row=(row.title, *row.texts) if row else (),
            lasting=cleared.lasting,
            risk=cleared.risk,
            control=cleared.control,
            origin=pending.origin,
            thought=pending.thought,
            expect=pending.expect,
            reply=pending.reply,
        )
    ]
    if cleared.commit:
        entries.append(
            Committing(step=cleared.step, goal=work.index, commit=cleared.commit, cost=cleared.cost)
        )
    return entries


def _perform(call: Call, element: Element | None, run: Run) -> JsonValue:
    action = run.actions.get(call.action)
    assert action
    run.watch.sent_on = None
    if action.touches_device:
        seen: JsonValue = action(run.watch, element, call.args)
        return seen
    args = {
        name: run.secrets.reveal(value) if isinstance(value, str) else value
        for name, value in call.args.items()
    }
    try:
        returned = action(run.watch, element, args)
        if inspect.isawaitable(returned):
            returned = (run.control.wait_for or _on_own_loop)(returned)
    except (Halt, SetupError, StoreError, ActionError):
        raise
    except Exception as error:  # A caller's own function may raise anything.
        raise ActionError(f"{action.name} raised {type(error).__name__}: {error}") from error
    if call.action != "read":
        run.watch.forget()
    return _kept(returned, action, run)


def _on_own_loop(awaitable: Awaitable[Any]) -> Any:
    async def wait() -> Any:
        return await awaitable

    # This thread may have a loop running already, as in a notebook.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, wait()).result()


def _kept(returned: Any, action: Action, run: Run) -> JsonValue:
    if returned is None:
        return None
    text = (
        returned if isinstance(returned, str) else str(to_jsonable_python(returned, fallback=str))
    )
    return run.secrets.add(action.name, text) if action.secret else run.secrets.redact(text)
