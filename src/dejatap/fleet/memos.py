"""How a task stands, read from what Temporal itself knows, so with no worker's help."""

import time
from typing import TypeVar

from pydantic import ValidationError
from temporalio.client import (
    ScheduleDescription,
    ScheduleListDescription,
    WorkflowExecution,
    WorkflowExecutionDescription,
    WorkflowExecutionStatus,
)

from dejatap.errors import SetupError
from dejatap.fleet import queues
from dejatap.fleet.payloads import STANDING, Payload, Standing

UNATTENDED_SECONDS = 15
_IN_OUR_HANDS = (
    WorkflowExecutionStatus.RUNNING,
    WorkflowExecutionStatus.CONTINUED_AS_NEW,
    WorkflowExecutionStatus.COMPLETED,
)

Memo = TypeVar("Memo", bound=Payload)


async def standing_of(execution: WorkflowExecution) -> Standing:
    standing = await memo_of(execution, Standing)
    update: dict[str, object] = {"id": execution.id.removeprefix(queues.PREFIX)}
    if execution.status and execution.status not in _IN_OUR_HANDS and not standing.is_over:
        reason = f"Temporal has ended it ({execution.status.name.lower()}): look at the phone."
        update |= {"status": "stopped", "reason": reason, "question": None}
    elif not standing.is_over and isinstance(execution, WorkflowExecutionDescription):
        update |= _since_the_memo(standing, execution)
    return standing.model_copy(update=update)


def _since_the_memo(standing: Standing, now: WorkflowExecutionDescription) -> dict[str, object]:
    """A memo is written only when a worker is there to take the task a step further."""
    raw, step = now.raw_description, now.raw_description.pending_workflow_task
    if raw.workflow_extended_info.cancel_requested:
        reason = "It is cancelled, which a worker has yet to confirm."
        return {"status": "waiting", "reason": reason, "question": None}
    if standing.status == "waiting":
        beating = any(each.HasField("last_heartbeat_time") for each in raw.pending_activities)
        return {"status": "running", "reason": ""} if beating else {}
    due = step.original_scheduled_time.seconds
    if standing.status == "running" and 0 < due < time.time() - UNATTENDED_SECONDS:
        return {"status": "waiting", "reason": "No worker answers."}
    return {}


async def memo_of(
    of: WorkflowExecution | ScheduleDescription | ScheduleListDescription, kind: type[Memo]
) -> Memo:
    try:
        return kind.model_validate(await of.memo_value(STANDING, None))
    except ValidationError:
        raise SetupError(
            f"{of.id} in Temporal is in a format that this dejatap does not know.",
            fix="Upgrade dejatap.",
        ) from None
