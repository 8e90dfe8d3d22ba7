"""One virtual phone behind the real adb, and runners on it that each have a memory of their own."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.runs.result import Result
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment
from tests.support.endpoint import Endpoint
from tests.support.rig import rig_up
from tests.support.scripted import Scripted

# Seconds. The virtual phone answers at once, so only a run that is giving up waits this long.
PATIENCE = 1


@contextmanager
def bench(**options: Any) -> Iterator[tuple[VirtualPhone, Path]]:
    """The phone, and a folder for what is learned on it."""
    with rig_up(**options) as rig, tempfile.TemporaryDirectory() as folder:
        os.environ.update(adb_environment(rig.port))
        os.environ.pop("DEJATAP_STORE", None)
        yield rig.phone, Path(folder)


@contextmanager
def runner_on(phone: VirtualPhone, home: Path, script: Scripted | None = None) -> Iterator[Runner]:
    """With the scripted model if there is a script, else with no model."""
    with ExitStack() as opened:
        model: dict[str, Any] = {"model": None}
        if script:
            model = {"model": "scripted", "base_url": opened.enter_context(Endpoint(script)).url}
        settings = Settings(
            learn="steps",
            home=home,
            device=phone.address,
            patience=PATIENCE,
            screenshots="never",
            **model,
        )
        yield opened.enter_context(closing(Runner(settings)))


def run(runner: Runner, task: str, **options: Any) -> Result:
    return runner.run(order_of(task, allow=("pay", "send", "delete"), **options), Control())
