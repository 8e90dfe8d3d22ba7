"""Steps that were decided earlier: those of a batch, a restart, or the caller."""

from dejatap import guard
from dejatap.actions.call import Target
from dejatap.actions.lists import as_note
from dejatap.agent.moves import Ask, Do, Finish, Move, Pass, View, stuck
from dejatap.agent.state import Outcome
from dejatap.runs.events import Acted
from dejatap.screen.obstacles import obstacle

LONGEST_RETURN = 1000


def take_stock(view: View) -> Move:
    """Note what the last step gave, and drop the steps that counted on its working."""
    work, step, record = view.work, view.work.taken, view.run.journal.steps[-1:]
    if step is None or (acted := record[0].acted) is None:
        return Pass()
    call, took = step.call, acted.verdict == "success"
    notes, queue, outcome = list(work.notes), work.queue, work.outcome
    whole = True
    if call.action == "read":
        notes.append(f"{call.args['name']}: {call.args['value']}")
    elif call.action == "read_list" and acted.returned is not None:
        notes += [] if step.readings is not None else [as_note(acted.returned)]
    elif acted.returned is not None:
        notes.append(f"{call.action} returned: {str(acted.returned)[:LONGEST_RETURN]}")
    if (not took and step.source != "recovery") or (record[0].committing and not work.errand):
        if took and queue and step.source in ("explored", "healed"):
            left = f"{queue[0].call.describe()} was not done: a commit ends a batch."
            work = work.but(warning=left)
        queue, whole = [], took and not queue
    elif call.action == "type" and acted.change in ("state", "content", "page"):
        # Suggestions under a field are no new screen to the steps that submit it.
        queue = [later.but(on=later.on and acted.after) for later in queue]
    if outcome and outcome.foreseen and not (whole and (queue or _looks_over(view, acted))):
        outcome = None
    if work.errand and not took:
        outcome = stuck(f"{call.describe()}: {acted.detail}")
    if view.run.mode.one_action and step.source == "explored":
        outcome = Outcome(kind="shown" if took else "stuck", reason=acted.detail)
    return Pass(work=work.but(notes=notes, queue=queue, outcome=outcome))


def _looks_over(view: View, acted: Acted) -> bool:
    """A dialog that has just come up most likely asks for one more step."""
    return not (obstacle(view.screen) or (acted.change == "dialog" and view.screen.dialog))


def _aimed(view: View) -> Move:
    """The due step was decided before its screen was seen, so it must fit beyond doubt."""
    work, screen = view.work, view.screen
    step, target = work.queue[0], work.queue[0].call.target
    assert target
    found = [screen.find(target.locator)] if target.cls else screen.named(target.label)
    if step.call.action == "type":
        found = [each for each in found if each and each.editable]
    element = found[0] if len(found) == 1 else None
    if element is None or obstacle(screen):
        why = "its target is not on the screen, or is twice"
    else:
        call = step.call.model_copy(update={"target": Target.of(screen, element)})
        if not guard.commit_of(call, screen, element):
            return Do(
                [step.but(call=call, on=view.run.journal.keep_screen(screen)), *work.queue[1:]]
            )
        why = "it cannot be undone, so it needs a look at this screen first"
    warning = f"{step.call.describe()} was not done: {why}."
    return Pass(work=work.but(queue=[], outcome=None, question=None, warning=warning))


def queued(view: View) -> Move:
    work = view.work
    decided = [step for step in work.queue[:1] if step.source in ("explored", "healed")]
    if decided and (target := decided[0].call.target) and target.is_ahead:
        return _aimed(view)
    if work.queue:
        return Do(work.queue)
    if work.question:
        return Ask(work.question)
    if work.outcome or work.errand:
        return Finish(work.outcome or Outcome(kind="shown"))
    return Pass()
