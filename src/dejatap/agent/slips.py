"""Signs that a replayed tap hit the control beside its own, which `done_when` cannot see."""

from collections.abc import Sequence
from heapq import nsmallest
from math import dist

from dejatap.actions import guard
from dejatap.actions.call import Call
from dejatap.agent.run import Run
from dejatap.agent.state import Work
from dejatap.memory.replay.seeing import times_met
from dejatap.runs.journal import Record
from dejatap.screen import Element, Screen

# One on each side.
NEIGHBOURS = 4


def doubt(work: Work, run: Run) -> str:
    """Why the skill's own check is not enough this time, if it is not."""
    steps = [record for record in run.steps_of(work.index) if record.acting.source == "replayed"]
    return _changed_in_passing(steps, run) or _only_went_back(steps, work, run)


def _changed_in_passing(steps: Sequence[Record], run: Run) -> str:
    """A tap changed its page and did not leave it, as it did when it was taken again."""
    changes = [(r.acting, r.acted.change) for r in steps if r.acted and r.acting.call.target]
    leaving = {acting.origin for acting, change in changes if change == "page"}
    for acting, change in changes:
        if change in ("content", "state") and acting.origin in leaving and not acting.lasting:
            screen = run.journal.screen(acting.before)
            for other in _neighbours(acting.call, screen):
                if not guard.harmless(Call(action="tap"), screen, other):
                    return f"{acting.call.describe()} may have hit 「{other.label}」 beside it."
    return ""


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
