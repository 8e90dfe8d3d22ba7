"""Seeing what a step did: in the tree, in a toast, or only in the pixels."""

import time
from contextlib import suppress

from dejatap.actions.entry import holds
from dejatap.actions.watch import Watch
from dejatap.agent.run import Run
from dejatap.agent.state import Cleared, Pending
from dejatap.errors import ActionError, DeviceLost, InputError
from dejatap.runs.events import NOTHING_CHANGED, Acted
from dejatap.runs.journal import Journal, Record
from dejatap.screen import Bounds, Screen, compare, pixels
from dejatap.screen.obstacles import is_loading, obstacle
from dejatap.screen.title import title_of

MOST_APPEARED = 4
# More new texts than this are a page's content, not a message.
MOST_SAID = 2
# Seconds in which a clock that shows seconds is sure to change.
TICK = 1.2
# The most of the display's short side that a clock's digits take, across and down.
CLOCK_WIDTH, CLOCK_HEIGHT = 0.25, 0.07
# The digits beside those that were seen to change will change later. In heights of a digit.
NEIGHBOURS = 3
_SETTERS = ("set", "set_value")
_COVERED = "Something came in front of the field, so the text may not have arrived."


def of(record: Record, cleared: Cleared, pending: Pending, run: Run) -> Acted:
    watch, before = run.watch, run.journal.screen(record.acting.before)
    action, error = run.actions.get(pending.call.action), cleared.error
    on_device = action is None or action.touches_device
    # An action that has read the screen since its last input did its own waiting.
    in_doubt = bool(error) and record.acting.lasting
    awaited = on_device and (in_doubt or (not watch.is_fresh and pending.changes is not False))
    drawn = awaited and _await_change(watch.sent_on or before, record, run)
    if pending.settles and on_device:
        _await_rest(pending, before, run)
    # What a wait is for may have come while the model was still deciding on it.
    waited = pending.call.action == "wait" and pending.on
    change = compare(run.journal.screen(pending.on) if waited else before, watch.screen)
    typed = pending.call.action == "type" and not record.acting.lasting
    # Typing that broke off may have given the field its focus and no text.
    text = str(pending.call.args.get("text"))
    fields = (each.value for each in watch.screen.elements if each.editable)
    lost = typed and bool(error) and not any(holds(value, text) for value in fields)
    if typed and change.kind in ("page", "dialog", "app"):
        lost = _cut_in(before, watch.screen)
        error = _COVERED if lost else error
    # A control that moved, and stopped at another value, is not set.
    lost = lost or (pending.call.action == "set_value" and bool(error))
    telling = pending.settles or change.kind == "none" or watch.secrets_typed
    toast = watch.toast() if telling else None
    changed = change.kind != "none" or drawn
    idle = not awaited and pending.call.action not in ("scroll", "wait")
    took = (changed or toast or idle) and not (lost or (error and not (awaited and changed)))
    detail = change.describe() if change.kind != "none" else "nothing changed"
    if change.kind == "none" and took and pending.call.action in _SETTERS and not watch.sent_on:
        detail = "it was so already"
    detail = "the picture changed" if drawn and change.kind == "none" else detail
    parts = [detail if on_device else "done", toast and f"toast: {toast}", error]
    return Acted(
        step=cleared.step,
        after=run.journal.keep_screen(watch.screen),
        verdict="wrong" if cleared.wrong else "success" if took else "no_change",
        change="picture" if drawn and change.kind == "none" else change.kind,
        detail="; ".join(filter(None, parts)),
        cause="" if took and not cleared.wrong else error or NOTHING_CHANGED,
        toast=toast or "",
        appeared=tuple(change.appeared[:MOST_APPEARED]),
        returned=cleared.returned,
    )


def _await_rest(pending: Pending, before: Screen, run: Run) -> None:
    watch = run.watch
    await_content(watch, before)
    if _has_arrived(pending, before, watch):
        return
    exact = watch.screen.drawn or watch.secrets.placeholders
    if run.settings.screenshots != "never" and not exact:
        # If the next reading agrees with this one, the next step has its picture already.
        run.camera.shoot()
    watch.still()


def _has_arrived(pending: Pending, before: Screen, watch: Watch) -> bool:
    """What is laid out just as it once was at rest is neither moving nor half loaded."""
    if not pending.rests_as or watch.screen.layout not in pending.rests_as:
        return False
    return watch.screen.layout != before.layout or pending.call.action == "type"


def await_content(watch: Watch, before: Screen) -> None:
    """Wait out a page that is loading, or that the step has left empty so far."""
    await_arrival(watch)
    watch.until(lambda now: not (is_loading(now) or (_is_empty(now) and not _is_empty(before))))


def await_arrival(watch: Watch) -> None:
    """What shows of a document that is still arriving may yet move."""
    watch.until(lambda now: not _is_arriving(now), watch.patience)


def _is_arriving(screen: Screen) -> bool:
    """A browser lays one progress node over a document that has not all come."""
    whole = screen.size[0] * screen.size[1]
    return any(e.role == "progress" and e.bounds.area * 2 > whole for e in screen.elements)


def _is_empty(screen: Screen) -> bool:
    drawn = (e for e in screen.elements if e.widget.canvas and e.role != "web")
    return not (any(drawn) or any(e.words or e.tappable for e in screen.elements))


def _cut_in(before: Screen, now: Screen) -> bool:
    """Whether another app, an obstacle or a dialog with no field in focus has come up since."""
    then, found = obstacle(before), obstacle(now)
    is_new = found is not None and found.kind not in ("loading", then and then.kind)
    covered = now.dialog is not None and before.dialog is None and now.focused is None
    return is_new or covered or now.app != before.app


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


class Redrawing:
    """Whether an input redrew the display, or only a clock in the app went on ticking."""

    def __init__(self, before: bytes | None, run: Run) -> None:
        self._before = before
        self._run = run
        self._clocks: list[Bounds] = []

    def seen(self) -> bool:
        """A small spot is watched a moment longer: a counter changes once, and a clock goes on."""
        now = self._before and self._run.camera.fresh()
        spot = self._before and now and pixels.changed_area(self._before, now, self._clocks)
        if not (now and spot):
            return False
        side = min(pixels.size(now))
        if spot.width > CLOCK_WIDTH * side or spot.height > CLOCK_HEIGHT * side:
            return True
        if not self._keeps_changing(spot, now):
            return True
        reach, rim = NEIGHBOURS * spot.height, spot.height // 2
        clock = Bounds(spot.left - reach, spot.top - rim, spot.right + reach, spot.bottom + rim)
        self._clocks.append(clock)
        return self.seen()

    def _keeps_changing(self, spot: Bounds, picture: bytes) -> bool:
        def changes(_: object) -> bool:
            nonlocal picture
            last, picture = picture, self._run.camera.fresh() or picture
            return pixels.changed_area(last, picture, within=spot) is not None

        end = time.monotonic() + TICK
        while self._run.watch.until(changes, TICK):
            if time.monotonic() >= end:
                return True
        return False


def said_by_app(journal: Journal) -> str:
    """A toast, or the little that a tap or a key brought up, on the page of the last own step."""
    for record in reversed(journal.steps):
        acting, acted = record.acting, record.acted
        if acted is None or acting.source in ("recovery", "probe", "dismissal"):
            continue
        if acted.toast:
            return acted.toast
        titles = {title_of(journal.screen(each)) for each in (acting.before, acted.after)}
        if acted.change == "app" or len(titles) > 1:
            break
        if acting.call.action in ("tap", "press") and 0 < len(acted.appeared) <= MOST_SAID:
            return " ".join(acted.appeared)
    return ""
