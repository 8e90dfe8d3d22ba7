"""Taps that hit the control beside their own, which `done_when` cannot see."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nsmallest
from math import dist

from dejatap import guard
from dejatap.actions.call import Call, Target
from dejatap.agent.moves import Do, Move, Pass, View
from dejatap.agent.run import Run
from dejatap.agent.state import Work, pending
from dejatap.runs.events import Judged, Noted, Recovering
from dejatap.runs.journal import Record
from dejatap.screen import Element, Screen, Signature, compare
from dejatap.screen.obstacles import is_loading, obstacle
from dejatap.skills.replay.seeing import times_met

# One on each side.
NEIGHBOURS = 4
MOST_TRIES = 5
_IN_PLACE = ("none", "state", "content", "scroll")
OPENED_NEIGHBOUR = "The tap opened the row beside its own."
_FLIPPED = "The tap flipped another switch."


def put_back_switch(view: View) -> Move:
    """A `set` that missed may have flipped another switch, which is put back.

    That is owed until its page is seen as it was, whatever comes in between.
    """
    work, journal, record = view.work, view.run.journal, view.last
    if work.errand or not (work.taken and record):
        return Pass()
    acting, now = record.acting, view.screen
    setting = acting.call.action == "set" and acting.source != "dismissal"
    if setting and work.missed is None and not _is_set(acting.call, now):
        work = work.but(missed=acting.step)
    if work.missed is None:
        return Pass()
    missed = journal.steps[work.missed - 1]
    call, before = missed.acting.call, journal.screen(missed.acting.before)
    if (is_set := _is_set(call, now)) is None:
        return Pass(work=work)
    # Other switches may rightly follow the one that was meant.
    seen = journal.screen(acting.before) if is_set and not missed.judged else now
    flipped = _flipped(before, seen, call)
    switch = now.find(seen.locator(flipped[0])) if len(flipped) == 1 else None
    if switch is None:
        return Pass(work=work.but(missed=None))
    events = [] if missed.judged else [Judged(step=work.missed, verdict="wrong", cause=_FLIPPED)]
    tries = sum(later.acting.source == "dismissal" for later in journal.steps[work.missed :])
    if missed is record and acting.source == "replayed" and work.earlier:
        work = work.but(cursor=work.earlier)
    if tries >= MOST_TRIES:
        return Pass(work=work, events=events)
    undo = Call(action="set", args={"on": not flipped[0].checked}, target=Target.of(now, switch))
    cause = Recovering(level=1, cause=_FLIPPED)
    return Do([pending(undo, "dismissal")], work=work, events=[*events, cause])


def opened_neighbour(view: View) -> bool:
    """The page is the right kind, but of another row: the list shifted, or the tap slipped."""
    steps = [each for each in view.steps if each.acting.source != "dismissal"]
    last, screen = next(reversed(steps), None), view.screen
    if last is None or last.judged or last.acting.source != "replayed" or not last.acting.row:
        return False
    acting, target = last.acting, last.acting.call.target
    if acting.lasting or acting.call.action != "tap" or target is None or view.run.mode.replay_only:
        return False
    title, name = acting.row[0], max(acting.row, key=len)
    if screen.dialog or (screen.shows(title) and screen.shows(name)):
        return False
    # A page that comes twice for one row is that row's page, whatever it shows.
    if any(each.judged and each.acting.row[:1] == acting.row[:1] for each in steps):
        return False
    before = view.run.journal.screen(acting.before)
    element = target.find(before)
    if element is None or compare(before, screen).kind != "page":
        return False
    titled = any(map(screen.signature.same_layout, view.skill.row_pages))
    if titled and not (screen.shows(title) or is_loading(screen)):
        # The row that it is of may have been out of sight.
        return True
    others = (row for row in before.rows(element) if row.title != title or name not in row.texts)
    return any(screen.shows(max(row.texts, key=len)) and screen.shows(row.title) for row in others)


def _is_set(call: Call, screen: Screen) -> bool | None:
    element = call.target and call.target.find(screen)
    switch = element and screen.switch_of(element)
    return switch.checked == call.args.get("on") if switch else None


def _flipped(before: Screen, after: Screen, call: Call) -> list[Element]:
    """But for the call's own. Each is found by its locator, since the display may have turned."""
    target = call.target and call.target.find(before)
    own = target and before.switch_of(target)
    others = (e for e in before.elements if e.checkable and e is not own)
    pairs = ((e, after.find(before.locator(e))) for e in others)
    return [new for old, new in pairs if new and new.checkable and new.checked != old.checked]


def doubt(work: Work, run: Run) -> str:
    """Why the skill's own check is not enough this time, if it is not."""
    if work.missed and run.journal.steps[work.missed - 1].judged:
        return f"{_FLIPPED} It could not be put back."
    steps = [record for record in run.steps_of(work.index) if record.acting.source == "replayed"]
    for page, slip in _changed_in_passing(steps, run):
        worked_on = (run.journal.screen(r.acting.before) for r in steps if r.acting.lasting)
        if any(page.same_page(each.signature) for each in (run.watch.screen, *worked_on)):
            return slip
        # On a page that was only on the way it leaves the goal as it is, but the user should know.
        run.journal.append(Noted(text=slip))
    return _only_went_back(steps, work, run)


def _changed_in_passing(steps: Sequence[Record], run: Run) -> Iterator[tuple[Signature, str]]:
    """Each tap that leads to another page, was taken again, and had changed its own meanwhile."""
    tries: defaultdict[object, list[Record]] = defaultdict(list)
    for record in steps:
        if (target := record.acting.call.target) and not record.acting.lasting:
            tries[record.acting.origin, target.label].append(record)
    for records in tries.values():
        if len(records) < 2 or any(_led_away(each, run) for each in records[:-1]):
            continue
        first, last = records[0].acting, records[-1]
        then, later = run.journal.screen(first.before), run.journal.screen(last.acting.before)
        stayed = last.acted is None or last.acted.change in _IN_PLACE
        if stayed or compare(then, later).kind not in ("state", "content"):
            continue
        for other in _neighbours(first.call, then):
            if not guard.harmless(Call(action="tap"), then, other):
                slip = f"{first.call.describe()} may have hit 「{other.label}」 beside it."
                yield then.signature, slip
                break


def _led_away(record: Record, run: Run) -> bool:
    """To a page of the app, and not to an error in its place."""
    if record.acted is None or record.acted.change != "page":
        return False
    found = obstacle(run.journal.screen(record.acted.after))
    return found is None or found.kind == "loading"


def _neighbours(call: Call, screen: Screen) -> list[Element]:
    target = call.target.find(screen) if call.target and call.action == "tap" else None
    if target is None:
        return []
    others = (e for e in screen.elements if e.tappable and not (e.holds(target) or target.holds(e)))
    return nsmallest(NEIGHBOURS, others, key=lambda e: dist(e.bounds.centre, target.bounds.centre))


def _only_went_back(steps: Sequence[Record], work: Work, run: Run) -> str:
    """After a commit, a page on the way to it shows just what it showed then."""
    sent = next((record for record in reversed(steps) if record.committing), None)
    if sent is None or work.cursor is None:
        return ""
    now = run.watch.screen
    signs = [work.cursor.filled(sign) for sign in run.skill(work.skills[0]).done_when]
    stayed = run.journal.screen(sent.acting.before).signature.same_page(now.signature)
    if stayed or any(sign.gone or sign.picture for sign in signs):
        return ""
    for record in steps[: steps.index(sent)]:
        if not record.acting.call.target:
            continue
        then = run.journal.screen(record.acting.before)
        if then.signature.same_page(now.signature) and all(
            times_met(sign, now, lambda: None) <= times_met(sign, then, lambda: None)
            for sign in signs
        ):
            return f"This page showed the same before {sent.acting.call.describe()}."
    return ""
