"""Submitting, following, answering and cancelling tasks, with nothing but Temporal's address."""

import asyncio
import secrets
import time
from collections.abc import Callable
from contextlib import suppress

from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleSpec,
)
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from dejatap.errors import InputError
from dejatap.fleet import queues
from dejatap.fleet.connection import Unreachable, answering, is_about_namespace
from dejatap.fleet.memos import memo_of, standing_of
from dejatap.fleet.payloads import (
    STANDING,
    WORKFLOW,
    Job,
    Reply,
    Standing,
    Ticket,
    Timetable,
)

# Long enough for Temporal to restart under someone who waits.
OUTAGE_SECONDS = 120
_OURS = f"WorkflowType = '{WORKFLOW}' AND ExecutionStatus != 'ContinuedAsNew'"


class Fleet:
    def __init__(self, client: Client) -> None:
        self.client = client

    async def submit(self, ticket: Ticket, key: str | None = None) -> Standing:
        """A new task, or the one that already has the key."""
        name, queued = _name(key, "task"), _queued(ticket)
        try:
            async with answering(self.client):
                with suppress(WorkflowAlreadyStartedError):
                    await self.client.start_workflow(
                        WORKFLOW,
                        Job(ticket=ticket),
                        id=queues.PREFIX + name,
                        task_queue=queues.TASKS,
                        id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                        memo={STANDING: queued},
                    )
                    return queued.model_copy(update={"id": name})
        except Unreachable as error:
            again = f"It may have got the task all the same, so submit it again with --key {name}."
            raise Unreachable(error.message, fix=again) from None
        return _same(await self.standing(name), ticket)

    async def schedule(self, ticket: Ticket, cron: str, key: str | None = None) -> Timetable:
        name = _name(key, "cron")
        table = Timetable(id=name, task=ticket.task, cron=queues.checked_name(cron, "--cron"))
        start = ScheduleActionStartWorkflow(
            WORKFLOW,
            Job(ticket=ticket),
            id=queues.PREFIX + name,
            task_queue=queues.TASKS,
            memo={STANDING: _queued(ticket)},
        )
        schedule = Schedule(start, ScheduleSpec(cron_expressions=[cron]))
        async with answering(self.client):
            with suppress(ScheduleAlreadyRunningError):
                await self.client.create_schedule(
                    queues.PREFIX + name, schedule, memo={STANDING: table}
                )
                return table
        if await self.timetable(name) != table:
            raise InputError(
                f"The key {name} belongs to a schedule with another task or time.",
                fix=f"Give each its own key, or first `dejatap fleet cancel {name}`.",
            )
        return table

    async def standing(self, name: str) -> Standing:
        handle = self.client.get_workflow_handle(_id(name))
        async with answering(self.client):
            try:
                described = await handle.describe()
            except RPCError as error:
                if not _is_missing(error):
                    raise
                raise InputError(
                    f"There is no task {name}.", fix="See `dejatap fleet status`."
                ) from None
        return await standing_of(described)

    async def timetable(self, name: str) -> Timetable | None:
        async with answering(self.client):
            try:
                described = await self.client.get_schedule_handle(_id(name)).describe()
            except RPCError as error:
                if not _is_missing(error):
                    raise
                return None
        return await memo_of(described, Timetable)

    async def tasks(self, limit: int) -> list[Standing]:
        """Those that are open, then the latest. The list may lag a moment behind."""
        async with answering(self.client):
            listed = self.client.list_workflows(_OURS, limit=limit, page_size=min(limit, 500))
            tasks = [await standing_of(each) async for each in listed]
        at_work = ("running", "waiting")
        return [await self.standing(t.id) if t.status in at_work else t for t in tasks]

    async def timetables(self) -> list[Timetable]:
        async with answering(self.client):
            listed = await self.client.list_schedules()
            ours = [each async for each in listed if each.id.startswith(queues.PREFIX)]
        return [await memo_of(each, Timetable) for each in ours]

    async def reply(
        self,
        name: str,
        number: int = 1,
        yes: bool = True,
        text: str | None = None,
        done: bool = False,
    ) -> Standing:
        """Answer the question of that number, if it is the open one, and see it taken in."""
        standing = await self.standing(name)
        asked = standing.question
        if asked is None:
            raise InputError(
                f"Task {name} is {standing.status}, and asks nothing.",
                fix=f"See `dejatap fleet status {name}`.",
            )
        if asked.number != number:
            raise InputError(
                f"Task {name} is at its question {asked.number}, not {number}: {asked.text}",
                fix=f"Read it with `dejatap fleet status {name}`. Then give --question"
                f" {asked.number} to say yes, with --deny to say no.",
            )
        if yes and not done and asked.wants == "answer" and text is None:
            raise InputError(f"Task {name} waits for an answer: {asked.text}", "Use --answer TEXT.")
        if asked.wants == "approval" and text is not None:
            raise InputError(f"Task {name} waits for a yes or no.", fix="Leave out --answer.")
        async with answering(self.client):
            handle = self.client.get_workflow_handle(_id(name))
            await handle.signal("reply", Reply(to=asked, yes=yes, text=text, done=done))
        return standing

    async def cancel(self, name: str) -> bool:
        """False if it had ended."""
        if (await self.standing(name)).is_over:
            return False
        async with answering(self.client):
            await self.client.get_workflow_handle(_id(name)).cancel()
        return True

    async def unschedule(self, name: str) -> None:
        async with answering(self.client):
            await self.client.get_schedule_handle(_id(name)).delete()

    async def follow(
        self, name: str, until: Callable[[Standing], bool], seconds: float = float("inf")
    ) -> Standing:
        """The first standing that satisfies `until`, or the last one when the time is up."""
        began = heard = time.monotonic()
        while True:
            try:
                standing = await self.standing(name)
            except Unreachable:
                if time.monotonic() - heard > min(OUTAGE_SECONDS, seconds):
                    raise
            else:
                heard = time.monotonic()
                if until(standing) or heard - began >= seconds:
                    return standing
            await asyncio.sleep(min(0.1 + (time.monotonic() - began) / 20, 2))


def _name(key: str | None, kind: str) -> str:
    return f"{kind}-{secrets.token_hex(6)}" if key is None else queues.checked_name(key, "--key")


def _id(name: str) -> str:
    if not name.isprintable():
        raise InputError(f"There is no task {name!r}.", fix="See `dejatap fleet status`.")
    return queues.PREFIX + name


def _is_missing(error: RPCError) -> bool:
    return error.status == RPCStatusCode.NOT_FOUND and not is_about_namespace(error)


def _queued(ticket: Ticket) -> Standing:
    labelled = f" with the labels {', '.join(ticket.labels)}" if ticket.labels else ""
    wanted = ticket.device or f"a phone{labelled}"
    return Standing(task=ticket.task, reason=f"It waits for {wanted} to be served and free.")


def _same(first: Standing, ticket: Ticket) -> Standing:
    if first.task != ticket.task:
        raise InputError(
            f"The key {first.id} belongs to another task.", fix="Give each task its own key."
        )
    return first
