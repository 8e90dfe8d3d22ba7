"""The worker: serves the phones of one machine for as long as it runs."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import timedelta
from typing import Any

from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from dejatap.agent.notifying import reachable_at
from dejatap.agent.runner import Runner
from dejatap.devices import list_devices
from dejatap.devices.phones import is_virtual, reconnect
from dejatap.errors import DejatapError, SetupError
from dejatap.fleet import attempts, queues
from dejatap.fleet.connection import answering, connect
from dejatap.fleet.desk import Desk
from dejatap.fleet.offer import Offer
from dejatap.fleet.payloads import Job, Report
from dejatap.fleet.phone import BEAT_SECONDS, KEEP_SECONDS, Phone
from dejatap.fleet.workflow import Task
from dejatap.settings import Settings

LOOK_SECONDS = 1
LEAVE_SECONDS = 10


async def serve(
    settings: Settings, offer: Offer, tell: Callable[[str], None], leave: asyncio.Event
) -> None:
    """Until `leave` is set. Runs then stop before their next action, to be resumed later."""
    client = await connect(settings)
    async with answering(client):
        await client.count_workflows(f"WorkflowId = '{queues.PREFIX}'")
    with closing(Runner(settings)) as runner:
        store = attempts.marks_of(runner)[0]
        tell(f"The store is {runner.archive.database.where}.")
    machine = Machine(client, settings, offer, store, tell)
    try:
        await machine.open()
        while not leave.is_set():
            await machine.look()
            with suppress(TimeoutError):
                await asyncio.wait_for(leave.wait(), LOOK_SECONDS)
    finally:
        await machine.close()


class Machine:
    def __init__(
        self,
        client: Client,
        settings: Settings,
        offer: Offer,
        store: str,
        tell: Callable[[str], None],
    ) -> None:
        self._client = client
        self._settings = settings
        self._offer = offer
        self._store = store
        self._tell = tell
        self._phones: dict[str, Phone] = {}
        self._desks: dict[str, Desk] = {}
        self._workers: dict[Worker, asyncio.Task[None]] = {}
        self._mending: dict[str, asyncio.Task[None]] = {}

    async def open(self) -> None:
        if not self._offer.devices or any(map(_is_on_adb, self._offer.devices)):
            list_devices(self._settings)
        self._poll(
            queues.TASKS,
            workflows=[Task],
            # The sandbox would import the workflow's modules anew for every task.
            workflow_runner=UnsandboxedWorkflowRunner(),
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=3),
            no_remote_activities=True,
        )
        self._tell(f"Worker {self._offer.machine} is ready at {self._settings.temporal_address}.")

    async def look(self) -> None:
        """Take in which phones are there, and serve those that are new."""
        for polling in self._workers.values():
            if polling.done():
                raise SetupError(
                    f"Temporal has turned this worker away: {_cause(polling.exception())}",
                    fix="Check the DEJATAP_TEMPORAL_ settings, and start it again.",
                )
        ready = await asyncio.to_thread(self._ready)
        for serial in self._offer.devices or sorted(ready | set(self._phones)):
            with suppress(DejatapError):
                new = serial not in self._phones
                phone = await self._add(serial) if new else self._phones[serial]
                if new or phone.attached != (serial in ready):
                    self._note(phone, serial in ready)
                if not (phone.attached or phone.is_working):
                    self._call_back(serial)
        self._look_again()

    def _ready(self) -> set[str]:
        ready = {serial for serial in self._offer.devices if not _is_on_adb(serial)}
        if not ready or ready != set(self._offer.devices):
            with suppress(SetupError):
                listed = list_devices(self._settings)
                ready |= {each.serial for each in listed if each.state == "device"}
        return ready

    async def _add(self, serial: str) -> Phone:
        runner = Runner(self._settings.model_copy(update={"device": serial}))
        unfinished = await asyncio.to_thread(attempts.left_open, runner, serial)
        name = queues.phone_name(serial, self._offer.machine)
        phone = Phone(serial, name, runner, self._offer.bounds, self._look_again, self._reported)
        phone.attached = False
        phone.keep(unfinished, KEEP_SECONDS if unfinished else 0)
        self._phones[serial] = phone
        self._poll(
            queues.runs_on(name),
            activities=[phone.work, phone.end],
            max_concurrent_activity_task_polls=1,
            max_heartbeat_throttle_interval=timedelta(seconds=2 * BEAT_SECONDS),
        )
        for queue in queues.served_by(serial, name, self._offer.labels_of(serial)):
            if queue not in self._desks:
                desk = self._desks[queue] = Desk(self._store)
                self._poll(
                    queue,
                    activities=[desk.claim],
                    tuner=desk.tuner,
                    max_concurrent_activity_task_polls=1,
                )
            self._desks[queue].phones.append(phone)
        return phone

    def _note(self, phone: Phone, attached: bool) -> None:
        phone.attached = attached
        labels = ", ".join(self._offer.labels_of(phone.serial))
        state = "attached" if attached else "not attached"
        self._tell(f"{phone.name} is {state}{f' ({labels})' if labels else ''}.")

    def _call_back(self, serial: str) -> None:
        """adb finds a phone on a cable by itself, but not one on the network."""

        def try_once() -> None:
            with suppress(DejatapError):
                reconnect(serial, self._settings.phone_timeout)

        if serial not in self._mending or self._mending[serial].done():
            self._mending[serial] = asyncio.create_task(asyncio.to_thread(try_once))

    def _look_again(self) -> None:
        for desk in self._desks.values():
            desk.look_again()

    def _poll(self, queue: str, **options: Any) -> None:
        worker = Worker(self._client, task_queue=queue, **options)
        self._workers[worker] = asyncio.create_task(worker.run())

    def _reported(self, phone: Phone, job: Job, report: Report) -> None:
        words = {"paused": "paused", "refused": "failed", "later": "waiting", "unfit": "waiting"}
        status = words.get(report.state) or (report.result.status if report.result else "")
        self._tell(f"{job.id} on {phone.name}: {status}. {report.reason}".strip())
        goes_on = status == "waiting" or (job.ticket.loop and report.state == "over")
        if self._offer.notify and status != "done" and not goes_on:
            title = f"dejatap: task {job.id} is {status}"
            body = f"{job.ticket.task}\n{report.reason}\ndejatap fleet status {job.id}"
            if not reachable_at(self._offer.notify).notify(body, title, body_format="text"):
                self._tell("The notification could not be delivered.")

    async def close(self) -> None:
        for phone in self._phones.values():
            phone.attached = False
            phone.stop()
        leaving = [asyncio.create_task(worker.shutdown()) for worker in self._workers]
        if leaving:
            # They wait for Temporal, which may be away.
            await asyncio.wait(leaving, timeout=LEAVE_SECONDS)
        await asyncio.gather(*(phone.close() for phone in self._phones.values()))


def _is_on_adb(serial: str) -> bool:
    return not (is_virtual(serial) or serial.startswith("browser:"))


def _cause(error: BaseException | None) -> str:
    return str(error.__cause__ or error) if error else "it was shut down."
