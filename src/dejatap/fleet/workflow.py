"""One task in Temporal: get a phone, see the run through on it, and for a loop go round again.

Claiming a phone touches nothing, so it may be tried anywhere. Work goes only to the phone that the
history names. Stored histories replay through this code: guard a change with `workflow.patched`.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta
from typing import Any, NoReturn

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, TimeoutType
from temporalio.exceptions import TimeoutError as TimedOut

from dejatap.agent.looping import rest_after
from dejatap.fleet import queues
from dejatap.fleet.payloads import (
    STANDING,
    WORKFLOW,
    Job,
    Question,
    Reply,
    Report,
    Seat,
    Standing,
    Status,
)
from dejatap.runs.archive import OPEN_DAYS

# After this long without a sign of life, a worker counts as gone.
SILENCE = timedelta(seconds=10)
OPEN = timedelta(days=OPEN_DAYS)
LONGEST_RETRY_SECONDS = 60
_ONCE = RetryPolicy(maximum_attempts=1)
_EACH_SECOND = RetryPolicy(backoff_coefficient=1)


@workflow.defn(name=WORKFLOW)
class Task:
    @workflow.init
    def __init__(self, job: Job) -> None:
        self._job = job
        self._asked: Question | None = None
        self._shown: Standing | None = None
        self._change(id=workflow.info().workflow_id.removeprefix(queues.PREFIX))

    @workflow.signal
    def reply(self, reply: Reply) -> None:
        """The first reply to the open question counts, and no other."""
        if reply.to == self._asked and self._job.reply is None:
            self._change(reply=reply)

    @workflow.run
    async def run(self, job: Job) -> Standing:
        loop = job.ticket.loop
        if loop and loop.seconds is not None and job.until is None:
            self._change(until=workflow.time() + loop.seconds)
        try:
            while not (ending := await self._attempt()):
                if workflow.info().is_continue_as_new_suggested():
                    workflow.continue_as_new(self._job)
            return ending
        except asyncio.CancelledError:
            return await self._end("stopped", "It was cancelled.")

    async def _attempt(self) -> Standing | None:
        if not self._job.begun and not await self._claim():
            return self._show_result()
        before = self._job
        self._change(begun=True)
        report = await self._work(before)
        if report.state == "unfit" and not before.begun:
            self._change(begun=False, seat=before.seat if before.round > 1 else None)
            self._show("queued", report.reason)
            return None
        if report.result:
            self._change(result=report.result, round=report.round)
        if report.state in ("later", "unfit"):
            return await self._wait(report.reason)
        self._change(waiting_since=None)
        if report.state == "refused":
            return await self._end("failed", report.reason)
        if report.question:
            return await self._ask(report.question)
        return await self._next_round()

    async def _claim(self) -> bool:
        """A loop's later rounds wait for its own phone. False when its time ran out first."""
        job, ticket = self._job, self._job.ticket
        own = job.seat.phone if job.seat else None
        claiming = workflow.start_activity(
            "claim",
            job.id,
            result_type=Seat,
            task_queue=queues.wanting(own or ticket.device, ticket.labels),
            start_to_close_timeout=SILENCE,
            retry_policy=_EACH_SECOND,
        )
        left = max(job.until - workflow.time(), 1) if job.result and job.until else None
        if not await _is_done(claiming, left):
            return False
        self._change(seat=claiming.result())
        self._show("running")
        return True

    async def _work(self, job: Job) -> Report:
        """Retries are made here, since only the first attempt can prove that nothing has begun."""
        assert job.seat
        working = workflow.start_activity(
            "work",
            job,
            result_type=Report,
            task_queue=queues.runs_on(job.seat.phone),
            schedule_to_start_timeout=OPEN if job.begun else SILENCE,
            start_to_close_timeout=OPEN,
            heartbeat_timeout=SILENCE,
            retry_policy=_ONCE,
        )
        await _is_done(working)
        try:
            report: Report = working.result()
        except ActivityError as error:
            # Temporal records the start of an attempt before it hands it to a worker.
            cause = error.cause
            unsent = isinstance(cause, TimedOut) and cause.type == TimeoutType.SCHEDULE_TO_START
            reason = f"The worker of {job.seat.phone} does not answer."
            return Report(state="unfit" if unsent else "later", reason=reason)
        return report

    async def _wait(self, reason: str) -> Standing | None:
        now = workflow.time()
        since = self._job.waiting_since or now
        if now >= min(since + OPEN.total_seconds(), self._job.until or float("inf")):
            return await self._end("failed", reason)
        self._change(waiting_since=since)
        self._show("waiting", reason)
        await workflow.sleep(min(1 + (now - since) / 4, LONGEST_RETRY_SECONDS))
        return None

    async def _ask(self, question: Question) -> Standing | None:
        self._change(questions=self._job.questions + 1, reply=None)
        self._asked = question.model_copy(update={"number": self._job.questions})
        self._show("paused", question.text)
        with suppress(TimeoutError):
            await workflow.wait_condition(lambda: self._job.reply is not None, timeout=OPEN)
        self._asked, reply = None, self._job.reply
        if reply is None:
            return await self._end("stopped", f"Nobody answered within {OPEN_DAYS} days.")
        if not reply.yes:
            return await self._end("stopped", "You said no.")
        self._show("running")
        return None

    async def _next_round(self) -> Standing:
        job, loop = self._job, self._job.ticket.loop
        if not (loop and job.result and job.result.status in ("done", "failed")):
            return self._show_result()
        failures = job.failures + 1 if job.result.status == "failed" else 0
        rest = rest_after(loop.rest, failures, workflow.random().uniform)
        out_of_time = job.until is not None and workflow.time() + rest >= job.until
        if out_of_time or (loop.times is not None and job.round >= loop.times):
            return self._show_result()
        self._change(round=job.round + 1, failures=failures, begun=False, reply=None)
        return await self._rest(rest)

    async def _rest(self, seconds: float) -> NoReturn:
        self._show("queued", "It rests, then waits for its phone.")
        await workflow.sleep(seconds)
        workflow.continue_as_new(self._job)

    async def _end(self, status: Status, reason: str) -> Standing:
        """End the run too and free its phone. A run that got to its own end keeps its result."""
        self._asked, job = None, self._job
        if not (job.seat and job.begun):
            return self._show(status, reason)
        try:
            report: Report = await workflow.execute_activity(
                "end",
                job,
                result_type=Report,
                task_queue=queues.runs_on(job.seat.phone),
                schedule_to_close_timeout=3 * SILENCE,
                heartbeat_timeout=SILENCE,
                retry_policy=_EACH_SECOND,
            )
        except ActivityError:
            doubt = f"The worker of {job.seat.phone} has not confirmed this: look at the phone."
            return self._show(status, f"{reason} {doubt}")
        self._change(result=report.result or job.result)
        if report.state == "over" and not job.ticket.loop and status == "stopped":
            return self._show_result()
        return self._show(status, f"{reason} {report.reason}".strip())

    def _show_result(self) -> Standing:
        result = self._job.result
        assert result
        return self._show(result.status, result.reason)

    def _show(self, status: Status, reason: str = "") -> Standing:
        job = self._job
        standing = Standing(
            id=job.id,
            task=job.ticket.task,
            status=status,
            reason=reason,
            phone=job.seat.phone if job.seat else None,
            round=job.round if job.ticket.loop else None,
            question=self._asked,
            result=job.result,
        )
        if standing != self._shown:
            self._shown = standing
            workflow.upsert_memo({STANDING: standing})
        return standing

    def _change(self, **fields: Any) -> None:
        self._job = self._job.model_copy(update=fields)


async def _is_done(activity: workflow.ActivityHandle[Any], seconds: float | None = None) -> bool:
    """Awaiting an activity itself would swallow a cancellation that comes with its result."""
    try:
        await workflow.wait_condition(activity.done, timeout=seconds)
    except TimeoutError:
        return False
    except asyncio.CancelledError:
        activity.add_done_callback(lambda done: done.cancelled() or done.exception())
        activity.cancel()
        raise
    return True
