"""Hands the tasks of one queue to the free phones of this machine that fit it."""

import asyncio

from temporalio import activity
from temporalio.worker import (
    CustomSlotSupplier,
    FixedSizeSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
    WorkerTuner,
)

from dejatap.fleet.payloads import Seat
from dejatap.fleet.phone import Phone, try_again


class Desk(CustomSlotSupplier):
    """It asks Temporal for a task only while it has a free phone, so tasks wait in Temporal."""

    def __init__(self, store: str) -> None:
        self.phones: list[Phone] = []
        self._store = store
        self._asking = False
        self._changed = asyncio.Event()
        self._loop = asyncio.get_running_loop()

    @property
    def tuner(self) -> WorkerTuner:
        unused = FixedSizeSlotSupplier(2)
        return WorkerTuner.create_composite(
            activity_supplier=self,
            workflow_supplier=unused,
            local_activity_supplier=unused,
            nexus_supplier=unused,
        )

    def look_again(self) -> None:
        self._changed.set()

    @activity.defn
    async def claim(self, task: str) -> Seat:
        kept = (phone for phone in self.phones if phone.is_kept_for(task))
        phone = next(kept, None) or next((each for each in self.phones if each.is_free), None)
        if phone is None:
            # Another queue's task, or a pulled cable, came while this one was asked for.
            raise try_again("No phone is free.")
        # Last in line, so that the phones share the work.
        self.phones.sort(key=lambda each: each is phone)
        await phone.take(task)
        return Seat(phone=phone.name, store=self._store)

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        while self._asking or not any(phone.is_free for phone in self.phones):
            self._changed.clear()
            await self._changed.wait()
        self._asking = True
        return SlotPermit()

    def try_reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit | None:
        return None

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        pass

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        self._asking = False
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self.look_again)
