"""A private Temporal server on loopback, and fleet workers that use it."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from tests.support.programs import program
from tests.support.rig import until


def missing():
    """Why no server can be started here, or nothing."""
    if not program("temporal"):
        return "Temporal's command line is not installed, neither in .tools/services nor on PATH"
    if not find_spec("temporalio"):
        return "the fleet extra is not installed"
    return ""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


class Temporal:
    """Entering it skips the test where Temporal is missing."""

    def __enter__(self):
        if reason := missing():
            import pytest

            pytest.skip(reason)
        self.folder = Path(tempfile.mkdtemp(prefix="dejatap-temporal-"))
        self.port, self._server = free_port(), None
        self.address = f"127.0.0.1:{self.port}"
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    @property
    def pid(self):
        return self._server.pid

    def start(self):
        """Returns once the server takes requests."""
        command = [program("temporal"), "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
        command += ["--port", str(self.port), "--db-filename", self.folder / "temporal.db"]
        command += ["--log-level", "error", "--disable-config-file", "--disable-config-env"]
        for side in ("Read", "Write"):
            command += ["--dynamic-config-value", f"matching.numTaskqueue{side}Partitions=1"]
        own = {name: value for name, value in os.environ.items() if "TEMPORAL" not in name}
        log = self.folder / "log"
        with log.open("ab") as output:
            self._server = subprocess.Popen(
                command,
                env=own | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        deadline = time.monotonic() + 90
        while self._server.poll() is None and time.monotonic() < deadline:
            with (
                suppress(OSError, RuntimeError),
                socket.create_connection(("127.0.0.1", self.port)),
            ):
                return self.call(lambda fleet: asyncio.sleep(0))
            time.sleep(0.05)
        raise RuntimeError(f"Temporal did not start: {log.read_text(encoding='utf-8')[-2000:]}")

    def stop(self):
        """As a crash would."""
        if self._server:
            self._server.kill()
            self._server.wait()

    def restart(self):
        self.stop()
        self.start()

    async def fleet(self):
        from temporalio.client import Client
        from temporalio.contrib.pydantic import pydantic_data_converter

        from dejatap.fleet.client import Fleet

        return Fleet(await Client.connect(self.address, data_converter=pydantic_data_converter))

    def call(self, work):
        """What `await work(fleet)` gives."""

        async def connected():
            return await work(await self.fleet())

        return asyncio.run(connected())


class Worker:
    """`dejatap fleet worker` as a process of its own, with what it prints in `log`."""

    def __init__(self, temporal, folder, *words, **environment):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder, self._log = folder, folder / "worker.log"
        self._command = [sys.executable, "-m", "dejatap", "fleet", "worker", *map(str, words)]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DEJATAP_")}
        own = {"DEJATAP_TEMPORAL_ADDRESS": temporal.address, "DEJATAP_HOME": str(folder / "home")}
        self.environment = inherited | own | {"PYTHONUTF8": "1"} | environment

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8", errors="replace")

    def start(self):
        with self._log.open("ab") as output:
            self._starts = self.log.count(" is ready at ")
            self.process = subprocess.Popen(
                self._command,
                env=self.environment,
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    @property
    def is_ready(self):
        return self.log.count(" is ready at ") > self._starts

    def ready(self):
        until(lambda: self.is_ready or self.process.poll() is not None, 120)
        assert self.is_ready, self.log
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
