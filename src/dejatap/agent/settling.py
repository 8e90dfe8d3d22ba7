"""Settling a control that code does not know: by what is kept, by the model, or by the person."""

from contextlib import suppress
from itertools import pairwise
from math import dist

from dejatap import guard
from dejatap.actions.call import Call, Does
from dejatap.agent.moves import View
from dejatap.agent.run import Run
from dejatap.agent.state import Pending
from dejatap.errors import ModelError, ModelUnreachable, NeedsModel
from dejatap.guard import Changes, Risk, Safe, Unknown
from dejatap.runs.events import Answered, Asked, Noted
from dejatap.runs.journal import Record
from dejatap.screen import Element, Screen, compare
from dejatap.screen.obstacles import obstacle, retries

SAFE = "safe"
"""The answer by which a person says that a control commits nothing."""
# Two points of a blind screen this near, in thousandths, may be one button.
SAME_SPOT = 150
_UNANSWERED = ("loading", "error", "offline", "frozen", "crashed")


def risk_of(view: View, step: Pending, element: Element | None) -> Risk:
    """What code knows of the step, with what has been said about it where that matters."""
    run, screen, call = view.run, view.screen, step.call
    committed = any(record.committing for record in run.steps_of(view.work.index))
    wary = view.work.goal.commits and not committed and step.source in ("explored", "healed")
    risk = guard.classify(call, screen, element, opens=step.opens, wary=wary)
    if not isinstance(risk, Unknown):
        return risk
    earlier = _earlier(run, risk, screen, element)
    if any(map(_opened_page, earlier)) and guard.is_safe(call, screen, element, opens=True):
        return Safe()
    does = _by_person(run, risk, screen) or run.memory.controls.get(risk.key, screen)
    if not does and (risk.place or step.may == "look" or is_retry(view, risk, call, element)):
        does = _by_model(run, risk, call, screen, element)
    match does:
        case None:
            return risk
        case "safe":
            return Safe()
        case "changes":
            return Changes()
    return guard.classify(call.model_copy(update={"commit": does}), screen, element)


def is_retry(view: View, risk: Unknown, call: Call, element: Element | None) -> bool:
    """Whether it was sent before, and this is not a further step that builds on that one."""
    run, screen = view.run, view.screen
    for record in _earlier(run, risk, screen, element):
        acting, acted = record.acting, record.acted
        if screen.blind and dist(_spot(call), _spot(acting.call)) > SAME_SPOT:
            continue
        if acted is None or record.verdict == "no_change" or acting.step <= view.work.begun:
            return True
        found = obstacle(run.journal.screen(acted.after))
        as_before = compare(run.journal.screen(acting.before), screen).kind == "none"
        if (found and found.kind in _UNANSWERED) or (as_before and not screen.blind):
            return True
    return False


def retried(run: Run, element: Element | None) -> Unknown | None:
    """The unknown step that the app's own "try again" would send a second time."""
    own = (r.acting for r in reversed(run.journal.steps) if r.acting.source != "dismissal")
    last = next((acting for acting in own if acting.call.action != "wait"), None)
    if not (last and last.control and element and retries(element)):
        return None
    return Unknown(last.call.target.label if last.call.target else last.call.action, last.control)


def question(risk: Unknown, retry: bool) -> Asked:
    if retry:
        text = (
            f"The step 「{risk.control}」 was sent once, and may have gone through. Send it again?"
        )
    elif risk.place and risk.place.confirms_choice:
        text = (
            f"Is 「{risk.control}」 harmless? A yes is remembered,"
            " so say no if it pays, sends, deletes, installs or grants."
        )
    else:
        text = f"Nothing says whether 「{risk.control}」 can be undone. Go ahead, this once?"
    subject = f"{'again' if retry else 'control'} {risk.key}"
    return Asked(wants="approval", text=text, subject=subject, shown=risk.shown, control=risk.key)


def _earlier(run: Run, risk: Unknown, screen: Screen, element: Element | None) -> list[Record]:
    """The steps of this run on this very control."""
    row = screen.row_of(element) if element else None
    return [
        record
        for record in run.journal.steps
        if record.acting.control == risk.key
        and (row is None or record.acting.row[:1] in ((), (row.title,)))
        and (screen.blind or _on_page(run, record, screen))
    ]


def _on_page(run: Run, record: Record, screen: Screen) -> bool:
    return run.journal.screen(record.acting.before).signature.same_page(screen.signature)


def _opened_page(record: Record) -> bool:
    return record.acted is not None and record.acted.change in ("page", "app")


def _spot(call: Call) -> list[float]:
    return [float(str(call.args.get(axis, call.args.get(f"{axis}1", 0)))) for axis in "xy"]


def _by_person(run: Run, risk: Unknown, screen: Screen) -> Does | None:
    """What the last answer says of this control, which is then kept."""
    talk = [each for each in run.journal.events if isinstance(each, Asked | Answered)][-2:]
    for asked, said in pairwise(talk):
        if isinstance(asked, Asked) and isinstance(said, Answered) and asked.control == risk.key:
            choice = (
                risk.place and risk.place.confirms_choice and asked.subject.startswith("control")
            )
            if said.text == SAFE or choice:
                does: Does = "safe" if said.text == SAFE else "changes"
                run.memory.controls.add(risk.key, risk.control, screen, does, "person")
                return does
    return None


def _by_model(
    run: Run, risk: Unknown, call: Call, screen: Screen, element: Element | None
) -> Does | None:
    unsure = f"The model cannot tell what 「{risk.control}」 does."
    asked = any(each.text == unsure for each in run.journal.all(Noted))
    if asked or (risk.place and risk.place.firm) or run.mode.replay_only or not run.mode.has_model:
        return None
    does = None
    try:
        with suppress(NeedsModel), run.thinking("settle") as reasoner:
            does = reasoner.settle(call, screen, element, run.camera.picture)
    except ModelError as error:
        if isinstance(error, ModelUnreachable):
            raise
    if does:
        run.memory.controls.add(risk.key, risk.control, screen, does, "model")
    run.journal.append(Noted(text=f"The model on 「{risk.control}」: {does}." if does else unsure))
    return does
