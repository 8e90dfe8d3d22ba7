"""Seeing a run through to an ending, whatever happens on the way."""

import sqlite3
from itertools import count

from dejatap.agent.master import Master
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Supervision
from dejatap.errors import (
    DejatapError,
    DeviceLost,
    InputError,
    ModelUnreachable,
    NeedsModel,
    SetupError,
    StoreError,
    store_error,
)
from dejatap.runs.events import Answered, Ended, Recovering, Started

MOST_LOST_LINKS = 5


def see_through(run: Run, master: Master, said: Answered | None) -> None:
    """Afterwards the journal says how the run stands."""
    if said:
        run.journal.append(said.model_copy(update={"text": run.secrets.redact(said.text)}))
    run.journal.append(Started(device=run.device.name, reasoner=run.reasoner.name))
    try:
        state = _carry_on(run, master)
    except BaseException as error:
        ended, go_on = _ending(error)
        run.camera.close()
        reason = run.secrets.redact(ended.reason)
        run.journal.end(ended.model_copy(update={"reason": reason}))
        if not go_on:
            raise
    else:
        run.camera.close()
        run.journal.end(Ended(status="done", answer=state.answer, evidence=state.evidence))


def _carry_on(run: Run, master: Master) -> Supervision:
    """A link that breaks outside a reading is mended too, and the last checkpoint taken up."""
    start = Supervision(given=run.control.given)
    for lost in count():
        try:
            if run.control.given and not lost:
                run.archive.drop_checkpoints(run.journal.run)
            return master(start, run)
        except sqlite3.Error as error:
            raise store_error(error, run.settings.home / "checkpoints.db") from None
        except DeviceLost as error:
            if run.watch.stayed_away or lost == MOST_LOST_LINKS:
                raise
            run.journal.append(Recovering(level=0, cause=run.secrets.redact(error.message)))
            run.aim = None
            run.watch.read()
            run.watch.forget()
    raise AssertionError("count() does not end")


def _ending(error: BaseException) -> tuple[Ended, bool]:
    """How the run stands after this, and whether the caller gets a result rather than the error."""
    match error:
        case Halt():
            return Ended(status=error.status, reason=error.reason, final=error.final), True
        case NeedsModel():
            return Ended(status="stopped", reason=str(error)), True
        case DeviceLost() | ModelUnreachable():
            return Ended(status="failed", reason=str(error), final=False), True
        case StoreError():
            return Ended(status="stopped", reason=str(error), final=False), True
        case SetupError() | InputError():
            return Ended(status="failed", reason=str(error), final=False), False
        case DejatapError():
            return Ended(status="failed", reason=str(error)), True
        case KeyboardInterrupt():
            return Ended(status="stopped", reason="It was interrupted.", final=False), False
    return Ended(status="failed", reason=f"{type(error).__name__}: {error}", final=False), False
