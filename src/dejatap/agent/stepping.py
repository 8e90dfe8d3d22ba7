"""Taking one step: journal it, send it once, and see what it did."""

import asyncio
import inspect
from collections.abc import Awaitable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from dejatap import guard
from dejatap.actions.call import Call
from dejatap.actions.registry import Action
from dejatap.agent import consent, handled, recovery, replaying, slips, watching
from dejatap.agent.redrawing import Redrawing
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Cleared, Outcome, Pending, Work
from dejatap.errors import ActionError, DejatapError, DeviceLost, InputError, SetupError, StoreError
from dejatap.runs.events import NOTHING_CHANGED, Acted, Acting, Committing, Event
from dejatap.runs.journal import OverSpent, Record
from dejatap.screen import Element, Screen, compare, pixels

# Taking one of these a second time leaves the phone as the first time did.
_REPEATABLE = ("open_app", "close_app", "set", "scroll", "scroll_to", "wait", "read")
LONGEST_RETURN = 1000


def send(work: Work, run: Run) -> bool:
    """False when the guard must look again first, as after a resume."""
    cleared, pending = _current(work)
    if len(run.journal.steps) >= cleared.step:
        cleared.error = "The run was interrupted while this was being sent."
        return True
    if run.aim is None or run.aim[0] != cleared.step:
        return False
    run.may_go_on()
    element, run.aim = run.aim[1], None
    lasting = bool(cleared.commit) or not _is_repeatable(pending, run.watch.screen, element)
    if lasting or any(record.verdict == "no_change" for record in run.journal.steps[-1:]):
        # A dark display may keep its tree, and swallows inputs.
        with suppress(ActionError):
            run.device.wake()
    shot = _shoot(pending, run)
    try:
        run.journal.append(*_entries(work, run, element, lasting), limit=_limit(cleared, run))
    except OverSpent:
        return False
    if cleared.commit:
        handled.mark(run)
    if shot:
        run.camera.attach(cleared.step, shot)
    run.before_picture = shot if shot and shot.done() else None
    try:
        cleared.returned = _perform(pending.call, element, run)
    except (ActionError, DeviceLost) as error:
        cleared.error = run.secrets.redact(str(error))
        run.watch.forget()
    except DejatapError as error:
        # It is on its way into a checkpoint and onto the terminal.
        raise type(error)(*map(run.secrets.redact, (error.message, error.fix))) from None
    return True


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
    needed = screen.blind and pending.call.action not in ("open_app", "close_app")
    by_skill = pending.source == "replayed"
    if not needed and (wanted == "never" or (by_skill and wanted == "explored")):
        return None
    if not needed and by_skill and run.camera.is_busy:
        return None
    shot = run.camera.shoot()
    if needed or run.secrets.placeholders or pending.source in ("explored", "healed"):
        # The picture must be of this very screen: to compare with, or to blank the right places.
        with suppress(ActionError, DeviceLost):
            shot.result()
    return shot


def _entries(work: Work, run: Run, element: Element | None, lasting: bool) -> list[Event]:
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
            lasting=lasting,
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


def _is_repeatable(pending: Pending, screen: Screen, element: Element | None) -> bool:
    call = pending.call
    if call.action == "type":
        return not call.args.get("append")
    if call.action in _REPEATABLE or pending.source == "dismissal":
        return True
    return guard.harmless(call, screen, element) or guard.opens_checkout(call, screen, element)


def _perform(call: Call, element: Element | None, run: Run) -> JsonValue:
    action = run.actions.get(call.action)
    assert action
    run.watch.sent_on = None
    if action.touches_device:
        action(run.watch, element, call.args)
        return None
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


def check(work: Work, run: Run) -> None:
    cleared, pending = _current(work)
    record = run.journal.steps[cleared.step - 1]
    acted = record.acted or _effect(record, cleared, pending, run)
    if not record.acted:
        run.journal.append(acted)
    work.cleared, work.idle, work.queue = None, 0, work.queue[1:]
    took = acted.verdict == "success"
    replaying.after_step(work, run, pending, record)
    _remember(work, pending.call, acted)
    if not took and work.errand:
        work.outcome = Outcome(kind="stuck", reason=f"{pending.call.describe()}: {acted.detail}")
    if (not took and pending.source != "recovery") or (record.committing and not work.errand):
        work.queue = []
    elif pending.call.action == "type" and acted.change in ("state", "content", "page"):
        # Suggestions under a field are no new screen to the steps that submit it.
        for later in work.queue:
            later.on = later.on and acted.after
    if not work.errand:
        slips.put_back_switch(work, run, record)
    if pending.call.action == "open_app" and pending.source == "replayed" and not took:
        recovery.go_home(work, run)
    if run.order.extent == "action" and pending.source == "explored":
        work.outcome = Outcome(kind="shown" if took else "stuck", reason=acted.detail)


def _remember(work: Work, call: Call, acted: Acted) -> None:
    if call.action == "read":
        work.notes.append(f"{call.args['name']}: {call.args['value']}")
    elif acted.returned is not None:
        work.notes.append(f"{call.action} returned: {str(acted.returned)[:LONGEST_RETURN]}")


def _effect(record: Record, cleared: Cleared, pending: Pending, run: Run) -> Acted:
    watch, before = run.watch, run.journal.screen(record.acting.before)
    action = run.actions.get(pending.call.action)
    on_device = action is None or action.touches_device
    # An action that has read the screen since its last input did its own waiting.
    in_doubt = bool(cleared.error) and record.acting.lasting
    awaited = on_device and (in_doubt or (not watch.is_fresh and pending.changes is not False))
    drawn = awaited and _await_change(watch.sent_on or before, record, run)
    if pending.source != "replayed" and on_device:
        watch.until(lambda screen: not watching.is_loading(screen), watch.quiet)
        exact = watch.screen.blind or watch.secrets.placeholders
        if run.settings.screenshots != "never" and not exact:
            # If the next reading agrees with this one, the next step has its picture already.
            run.camera.shoot()
        watch.still()
    change = compare(before, watch.screen)
    typed = pending.call.action == "type" and not record.acting.lasting
    if typed and change.kind in ("page", "dialog", "app") and watching.cut_in(before, watch.screen):
        cleared.error = "Something came in front of the field, so the text may not have arrived."
    telling = pending.source != "replayed" or change.kind == "none" or watch.secrets_typed
    toast = watch.toast() if telling else None
    changed = change.kind != "none" or drawn
    idle = not awaited and pending.call.action not in ("scroll", "wait")
    took = (changed or toast or idle) and not (cleared.error and not (awaited and changed))
    detail = change.describe() if change.kind != "none" else "nothing changed"
    detail = "the picture changed" if drawn and change.kind == "none" else detail
    parts = [detail if on_device else "done", toast and f"toast: {toast}", cleared.error]
    return Acted(
        step=cleared.step,
        after=run.journal.keep_screen(watch.screen),
        verdict="success" if took else "no_change",
        change="picture" if drawn and change.kind == "none" else change.kind,
        detail="; ".join(filter(None, parts)),
        cause="" if took else cleared.error or NOTHING_CHANGED,
        toast=toast or "",
        returned=cleared.returned,
    )


def _await_change(before: Screen, record: Record, run: Run) -> bool:
    """Wait until the tree changes or the pixels do. True when it was the pixels."""
    watch = run.watch
    # A send may take seconds to show, and must not be taken for lost.
    seconds = watch.patience if record.acting.lasting and not before.blind else watch.quiet
    with suppress(ActionError, DeviceLost, InputError):
        old = run.before_picture.result() if run.before_picture else None
        redrawn = Redrawing(old, run).seen
        if before.blind:
            changed = watch.until(lambda now: compare(before, now).kind != "none" or redrawn())
            return changed and _picture_at_rest(run)
        if watch.changed_from(before, watch.quiet):
            return False
        if redrawn():
            return True
        seconds -= watch.quiet
    if seconds > 0:
        watch.changed_from(before, seconds)
    return False


def _picture_at_rest(run: Run) -> bool:
    last = [run.camera.picture()]

    def rests(screen: Screen) -> bool:
        last.append(run.camera.fresh() if screen.blind else None)
        old, new = last.pop(0), last[0]
        return not (old and new and pixels.changed(old, new))

    run.watch.until(rests)
    return True
