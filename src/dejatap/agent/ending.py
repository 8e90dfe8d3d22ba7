"""Seeing a run through to an ending, whatever happens on the way."""

import sqlite3
from contextlib import suppress
from itertools import count

from dejatap.agent import hands
from dejatap.agent.camera import KEPT_WIDTH
from dejatap.agent.effect import said_by_app
from dejatap.agent.intake import done_by_hand
from dejatap.agent.master import Master
from dejatap.agent.run import DoneByHand, Halt, Run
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
from dejatap.language.recurrence import recurrence_in
from dejatap.runs.events import Answered, Ended, Learned, Noted, Recovering, Started
from dejatap.runs.order import SCHEDULED
from dejatap.screen import pixels
from dejatap.screen.title import title_of

MOST_LOST_LINKS = 5


def see_through(run: Run, master: Master, said: Answered | None) -> None:
    """Afterwards the journal says how the run stands."""
    if said:
        run.journal.append(said.model_copy(update={"text": run.secrets.redact(said.text)}))
    run.journal.append(Started(device=run.device.name, reasoner=run.reasoner.name))
    try:
        state = _carry_on(run, master)
    except DoneByHand:
        run.camera.close()
        run.journal.append(*done_by_hand(run.journal))
    except BaseException as error:
        ended, go_on = _ending(error)
        if go_on and ended.final and run.journal.last(Answered) is not run.journal.events[-1]:
            ended = _with_last_screen(ended, run)
        run.close()
        reason = run.secrets.redact(ended.reason)
        paused = isinstance(error, Halt | KeyboardInterrupt) and not ended.final
        if paused and run.order.extent == "task":
            ended = ended.model_copy(update={"screen": hands.screen_left(run)})
        run.journal.end(ended.model_copy(update={"reason": reason}))
        if not go_on:
            raise
    else:
        picture = _picture(run) if run.journal.all(Learned) else ""
        run.close()
        _own_up_to_once(run)
        ended = Ended(status="done", answer=state.answer, evidence=state.evidence)
        run.journal.end(ended.model_copy(update={"picture": picture}))


def _own_up_to_once(run: Run) -> None:
    """A task that says "every morning" must not seem to have been scheduled."""
    scheduled = run.order.round or (run.order.key or "").startswith(SCHEDULED)
    if not scheduled and (found := recurrence_in(run.order.task)):
        text = (
            f"The task says “{found.said}”, but this run was done once and made no schedule."
            f' To make one: dejatap schedule add TASK --cron "{found.cron}"'
        )
        with suppress(StoreError):
            run.journal.append(Noted(text=text))


def _with_last_screen(ended: Ended, run: Run) -> Ended:
    """What the app itself said, and where, tells a person more than what the run lacked."""
    if not run.journal.steps:
        return ended
    lines = [ended.reason]
    if (said := said_by_app(run.journal)) not in ended.reason:
        lines.insert(0, f"The app said: “{said}”.")
    with suppress(DejatapError):
        if title := title_of(run.watch.screen):
            lines.append(f"It ended on the page “{title}”.")
    picture = _picture(run)
    return ended.model_copy(update={"reason": "\n".join(lines), "picture": picture})


def _picture(run: Run) -> str:
    """The ending stands without it, also where a limit or a stop cuts the capture short."""
    with suppress(DejatapError, Halt):
        if run.settings.screenshots != "never" and (picture := run.camera.picture()):
            return run.journal.keep(pixels.to_webp(picture, KEPT_WIDTH))
    return ""


def _carry_on(run: Run, master: Master) -> Supervision:
    """A link that breaks outside a reading is mended too, and the last checkpoint taken up."""
    start = Supervision(given=run.control.given)
    for lost in count():
        try:
            if run.control.given and not lost:
                run.archive.drop_checkpoints(run.journal.run)
            if not lost:
                hands.note_return(run)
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
