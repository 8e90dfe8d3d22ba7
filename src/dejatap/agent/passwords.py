"""A form that turned a password down is not sent again as it was: that locks accounts."""

from dejatap.actions.call import Call
from dejatap.agent.moves import View
from dejatap.agent.run import Halt
from dejatap.agent.state import Pending
from dejatap.runs.journal import Journal, Record
from dejatap.screen import Screen
from dejatap.screen.obstacles import obstacle

MOST_QUOTED = 3
_ENTERING = ("type", "set", "set_value")


def check(view: View, step: Pending) -> None:
    """Ends the run where this step would send such a form, or start over in order to."""
    if step.call.action in _ENTERING or not _asks_for_one(view.screen):
        return
    steps = view.run.journal.steps
    for place, sent in enumerate(steps):
        again = step.source == "recovery" or _is(sent, step.call)
        if again and (said := _refusal(view, steps[:place], sent, steps[place + 1 :])):
            raise Halt(
                "failed",
                f"The app said: “{said}”. The password was not sent again, as that can lock an"
                " account. Check it, and run the task anew.",
            )


def _is(record: Record, call: Call) -> bool:
    """By what its target is called, since an error's line moves the form."""
    then, now = (
        (each.action, each.args, each.target and (each.target.locator.id or each.target.label))
        for each in (record.acting.call, call)
    )
    return then == now


def _asks_for_one(screen: Screen) -> bool:
    return any(element.password for element in screen.elements)


def _typed_one(record: Record, journal: Journal) -> bool:
    if (call := record.acting.call).action != "type":
        return False
    screen = journal.screen(record.acting.before)
    field = call.target.find(screen) if call.target else screen.focused
    return bool(field and field.password)


def _refusal(view: View, earlier: list[Record], sent: Record, since: list[Record]) -> str:
    """The app's answer. Nothing where it let the person in, was silent, or could not be reached."""
    journal = view.run.journal
    if not (sent.acted and sent.alters) or sent.acting.call.action in _ENTERING:
        return ""
    # With another text, or a box ticked meanwhile, it is another form.
    own = (each for each in since if each.acting.source not in ("recovery", "dismissal", "probe"))
    if any(r.alters and not any(_is(old, r.acting.call) for old in earlier) for r in own):
        return ""
    before = journal.screen(sent.acting.before)
    after = journal.screen(since[0].acting.before) if since else view.screen
    stayed = after.dialog or _asks_for_one(after)
    if not (stayed and _asks_for_one(before) and any(_typed_one(r, journal) for r in earlier)):
        return ""
    if (found := obstacle(after)) and found.kind in ("offline", "loading", "crashed", "frozen"):
        return ""
    old = set(before.texts())
    new = [e.text for e in after.elements if e.text and e.text not in old and not e.editable]
    return sent.acted.toast or " ".join(new[:MOST_QUOTED])
