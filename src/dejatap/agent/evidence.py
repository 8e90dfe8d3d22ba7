"""Code's check on a review: the Reviewer's word counts only where the screens bear it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dejatap.agent import hands
from dejatap.agent.run import Run
from dejatap.agent.state import Work
from dejatap.reasoning.protocol import Review
from dejatap.runs.journal import Record
from dejatap.screen import Screen, compare, fold
from dejatap.screen.doubt import doubted
from dejatap.screen.items import lines_of, texts_of
from dejatap.screen.obstacles import obstacle
from dejatap.screen.text import says

CLOSED = "The form closed with no error. The app gives no other sign."
CROPPED = "The screenshot shows it; the run keeps that part."
_TOUCHES = ("tap", "long_press", "tap_at", "type", "set", "set_value", "press")
_SHIFTS = ("scroll", "scroll_to", "type")
# Screens further back than this are not read again for a quote.
MOST_SCREENS = 10


@dataclass(frozen=True)
class Refused:
    why: str
    final: bool = False
    """No other quote would help."""


def weigh(
    review: Review, work: Work, run: Run, now: Screen, looked: bool = False
) -> list[str] | Refused:
    """The evidence that holds, or why there is none."""
    steps = run.steps_of(work.index)
    own = [record for record in steps if record.acting.source not in ("probe", "dismissal")]
    if why := _cannot_be_done(work, run, own, now):
        return Refused(why, final=True)
    if review.crop and (now.drawn or (own and only_redrew(own[-1]))):
        return [CROPPED]
    # Money or a message that has gone out shows as something new.
    sent = any(r.committing and r.committing.commit.kind in ("pay", "send") for r in own)
    if gone := [text for text in review.gone if not sent and _went(text, own, run, now)]:
        return [f"“{text}” is no longer on the page." for text in gone]
    if review.gone and not sent:
        return Refused(f"“{review.gone[0]}” was not seen to go from this page, at this place.")
    pictured = review.crop and (looked or any(map(review.crop.overlaps, doubted(now))))
    if pictured and own and not review.quotes and not any(r.committing for r in own):
        return [CROPPED]
    if review.quotes:
        quotes = _quotes(review.quotes, work, run, steps, now)
        if not (isinstance(quotes, Refused) and review.closed):
            return quotes
    if review.closed:
        return [CLOSED] if _form_closed(run, own, now) else Refused("No form was seen to close.")
    return Refused("It quotes nothing.")


def _went(text: str, own: Sequence[Record], run: Run, now: Screen) -> bool:
    """It was on this page, and no scrolling or searching since can have hidden it."""
    if now.blind or now.dialog or obstacle(now) or now.shows(text):
        return False
    for place in reversed(range(len(own))):
        acting = own[place].acting
        if acting.call.action in _SHIFTS:
            break
        then = run.journal.screen(acting.before)
        if not then.dialog and then.shows(text):
            kept = sum(map(set(then.texts()).__contains__, now.texts()))
            changed = any(each.acting.lasting or each.committing for each in own[place:])
            return changed and then.app == now.app and 2 * kept > len(now.texts())
    return False


def toasts(steps: Sequence[Record]) -> list[str]:
    return [r.acted.toast for r in _since_last_change(steps) if r.acted and r.acted.toast]


def _since_last_change(steps: Sequence[Record]) -> Sequence[Record]:
    changes = [
        place
        for place, record in enumerate(steps)
        if record.committing
        or (record.verdict != "no_change" and record.acting.lasting)
        or record.acting.call.action in ("type", "set", "set_value")
    ]
    return steps[changes[-1] if changes else 0 :]


def only_redrew(record: Record) -> bool:
    return record.acted is not None and record.acted.change == "picture"


def _cannot_be_done(work: Work, run: Run, own: Sequence[Record], now: Screen) -> str:
    touches = [record for record in own if record.acting.call.action in _TOUCHES]
    by_hand = hands.were_used(run)
    if work.goal.commits and not (by_hand or any(record.acting.lasting for record in touches)):
        return "Nothing was paid or sent in this run, so what the screen shows is older."
    if touches and _passed_off(touches[-1], run, now):
        return f"{touches[-1].acting.call.describe()} changed nothing."
    if own or work.goal.question:
        return ""
    for value in work.values.values():
        if value in work.goal.text and not now.shows(value):
            return f"No step was taken, and the screen does not show {value}."
    if run.is_elsewhere(work.goal.app, now):
        return f"No step was taken, and {work.goal.app} is not in front."
    return ""


def _passed_off(record: Record, run: Run, now: Screen) -> bool:
    """A step that did nothing, then or since, and that the Worker did not own up to."""
    if record.verdict != "no_change" or record.acting.source == "recovery":
        return False
    if record.judged and record.judged.verdict in ("no_change", "wrong") and not record.committing:
        return False
    before = run.journal.screen(record.acting.before)
    target = record.acting.call.target and record.acting.call.target.find(before)
    if target and any(each.selected or each.checked for each in target.walk()):
        return False
    return compare(before, now).kind == "none"


def _quotes(
    quotes: Sequence[str], work: Work, run: Run, steps: Sequence[Record], now: Screen
) -> list[str] | Refused:
    # An answer rests on whatever was read on the way; a change, only on what came after it.
    asks = work.goal.question and not any(record.committing for record in steps)
    since = (steps if asks else _since_last_change(steps))[-MOST_SCREENS:]
    screens = [now, *(run.journal.screen(r.acted.after) for r in reversed(since) if r.acted)]
    toasted = [quote for quote in quotes if any(fold(quote) in fold(t) for t in toasts(steps))]
    held = [q for q in quotes if q in toasted or any(screen.shows(q) for screen in screens)]
    held += [q for q in quotes if asks and q not in held and _is_stored(q, screens, run)]
    if not held:
        return Refused(f"“{quotes[0]}” is not on the screen outside an input field.")
    commits = [place for place, record in enumerate(steps) if record.committing]
    if commits and not toasted:
        earlier = steps[: commits[-1] + 1]
        before = run.journal.screen(earlier[-1].acting.before)
        old = {record.acting.content for record in earlier}
        fresh = [screen for screen in screens if screen.digest not in old]
        if not any(_is_new(q, screen, before) for q in held for screen in fresh):
            return Refused("Each quote was there before the commit too. Quote something new.")
    if not steps and not work.goal.question and not any(_bears_on(q, work) for q in held):
        return Refused("No step was taken, and no quote has to do with the goal.")
    return held


def _is_stored(quote: str, screens: Sequence[Screen], run: Run) -> bool:
    """A form shows a record in its fields. What the run typed itself proves nothing."""
    calls = (record.acting.call for record in run.journal.steps)
    typed = [fold(str(call.args.get("text"))) for call in calls if call.action == "type"]
    values = (fold(e.value) for screen in screens for e in screen.elements if e.editable)
    return any(fold(quote) == value and not any(t in value for t in typed) for value in values)


def _is_new(quote: str, screen: Screen, before: Screen) -> bool:
    """The text shows more often than it did, or its row's switch or tab is in another state."""

    def times(on: Screen) -> int:
        return max(sum(fold(quote) in fold(text) for text in on.texts()), on.shows(quote))

    def states(on: Screen) -> list[object]:
        rows = (line for line in lines_of(on) if says(texts_of(line), quote))
        return [(item.checked, item.selected) for line in rows for item in line]

    now, then = states(screen), states(before)
    return times(screen) > times(before) or (len(now) == len(then) and now != then)


def _bears_on(quote: str, work: Work) -> bool:
    aim = fold(f"{work.goal.text} {work.goal.sign}")
    pieces = re.findall(r"[a-z0-9]{3,}", fold(quote)) + re.findall(
        r"(?=([^\W\da-z_]{2}))", fold(quote)
    )
    return fold(quote) in aim or any(piece in aim for piece in pieces)


def _form_closed(run: Run, own: Sequence[Record], now: Screen) -> bool:
    trouble = obstacle(now)
    if trouble and trouble.kind != "popup":
        return False
    commits = [record for record in own if record.committing]
    for record in commits[-1:] or [r for r in own if r.verdict != "no_change"][-2:]:
        form = run.journal.screen(record.acting.before)
        is_form = form.dialog or record.committing or any(each.editable for each in form.elements)
        submitted = record.acting.call.args.get("key", "enter") == "enter"
        gone = compare(form, now).kind in ("page", "dialog", "app")
        if is_form and submitted and gone and record.acting.call.action in _TOUCHES:
            return True
    return False
