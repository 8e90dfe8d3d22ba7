"""Postgres, Temporal, and workers that each have an adb server and virtual phones of their own."""

import asyncio
import os
import sys
import tempfile
from collections.abc import Awaitable, Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.chores import PATIENCE
from dejatap.errors import StoreError
from dejatap.fleet.connection import Unreachable
from dejatap.sim import VirtualPhone
from tests.support import postgres, temporal
from tests.support.adb import adb_environment, adb_server
from tests.support.postgres import Postgres
from tests.support.rig import Rig
from tests.support.temporal import Temporal, Worker


@dataclass
class Machine:
    worker: Worker
    phones: list[VirtualPhone]
    """The one at index N has the label `pair-N`, as on every other machine."""


@dataclass
class Lab:
    postgres: Postgres
    store: str
    temporal: Temporal
    machines: list[Machine]
    folder: Path


@contextmanager
def lab(workers: int, phones_each: int, **environment: str) -> Iterator[Lab]:
    """This process is left with the store and the last machine's adb server as its own."""
    if reason := postgres.missing() or temporal.missing():
        raise SystemExit(f"This benchmark cannot run: {reason}.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        counting = Postgres(shared_preload_libraries="pg_stat_statements", max_connections=200)
        database, server = stack.enter_context(counting), stack.enter_context(Temporal())
        store = os.environ["DEJATAP_STORE"] = database.new_database()
        environment |= {"DEJATAP_STORE": store, "DEJATAP_PATIENCE": str(PATIENCE)}
        machines = []
        for number in range(workers):
            port = stack.enter_context(adb_server())
            os.environ.update(adb_environment(port))
            phones = [stack.enter_context(VirtualPhone()) for _ in range(phones_each)]
            words = ["--name", f"machine-{number}"]
            for index, phone in enumerate(phones):
                Rig(port, phone).attach()
                words += ["--label", f"{phone.address}=pair-{index}"]
            worker = Worker(server, folder / str(number), *words, **environment)
            machines.append(Machine(stack.enter_context(worker), phones))
        for machine in machines:
            machine.worker.ready()
        yield Lab(database, store, server, machines, folder)


async def insisting(call: Callable[[], Awaitable[Any]]) -> Any:
    """As a caller does whose server is restarting or swamped."""
    async with asyncio.timeout(600):
        while True:
            try:
                return await call()
            except (Unreachable, StoreError) as error:
                print(f"Trying again: {error.message}", file=sys.stderr, flush=True)
                await asyncio.sleep(1)
