"""Steps that were decided earlier: those of a batch, a restart, or the caller."""

from dejatap.agent.moves import Ask, Do, Finish, Move, Pass, View, stuck
from dejatap.agent.state import Outcome

LONGEST_RETURN = 1000


def take_stock(view: View) -> Move:
    """Note what the last step gave, and drop the steps that counted on its working."""
    work, step, record = view.work, view.work.taken, view.run.journal.steps[-1:]
    if step is None or (acted := record[0].acted) is None:
        return Pass()
    call, took = step.call, acted.verdict == "success"
    notes, queue, outcome = list(work.notes), work.queue, work.outcome
    if call.action == "read":
        notes.append(f"{call.args['name']}: {call.args['value']}")
    elif acted.returned is not None:
        notes.append(f"{call.action} returned: {str(acted.returned)[:LONGEST_RETURN]}")
    if (not took and step.source != "recovery") or (record[0].committing and not work.errand):
        queue = []
    elif call.action == "type" and acted.change in ("state", "content", "page"):
        # Suggestions under a field are no new screen to the steps that submit it.
        queue = [later.but(on=later.on and acted.after) for later in queue]
    if work.errand and not took:
        outcome = stuck(f"{call.describe()}: {acted.detail}")
    if view.run.mode.one_action and step.source == "explored":
        outcome = Outcome(kind="shown" if took else "stuck", reason=acted.detail)
    return Pass(work=work.but(notes=notes, queue=queue, outcome=outcome))


def queued(view: View) -> Move:
    work = view.work
    if work.queue:
        return Do(work.queue)
    if work.question:
        return Ask(work.question)
    if work.outcome or work.errand:
        return Finish(work.outcome or Outcome(kind="shown"))
    return Pass()
