import json
import os
from contextlib import ExitStack
from dataclasses import dataclass

import pytest

from benchmarks.chores import MESSAGE, ORDER
from dejatap.sim import VirtualPhone
from dejatap.sim.apps.shop import PASSWORD
from tests.support.adb import adb_environment, adb_server
from tests.support.endpoint import Endpoint
from tests.support.rig import Rig
from tests.support.temporal import Temporal, Worker


@dataclass
class Lab:
    """A worker with two phones, that knows how to send a message and how to order."""

    worker: Worker
    red: VirtualPhone
    blue: VirtualPhone
    model: Endpoint
    inbox: Endpoint
    """Gets the worker's notifications."""
    password: str = PASSWORD
    token: str = "token-of-the-inbox"


@pytest.fixture(scope="session")
def _temporal():
    with Temporal() as server:
        yield server


@pytest.fixture
def temporal(_temporal, monkeypatch):
    monkeypatch.setenv("DEJATAP_TEMPORAL_ADDRESS", _temporal.address)
    return _temporal


@pytest.fixture(scope="module")
def _lab(_temporal, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with ExitStack() as stack:
        port = stack.enter_context(adb_server())
        red, blue = (stack.enter_context(VirtualPhone()) for _ in range(2))
        for phone in (red, blue):
            Rig(port, phone).attach()
        with pytest.MonkeyPatch.context() as patch:
            for name in [name for name in os.environ if name.startswith("DEJATAP_")]:
                patch.delenv(name)
            for name, value in adb_environment(port).items():
                patch.setenv(name, value)
            for chore in (MESSAGE, ORDER):
                chore.teach(red, folder / "home")
        model, inbox = (stack.enter_context(Endpoint(lambda request: {})) for _ in range(2))
        worker = Worker(
            _temporal,
            folder,
            *("--name", "lab", "--device", red.address, "--device", blue.address),
            *("--label", "CN", "--label", f"{red.address}=red", "--label", f"{blue.address}=blue"),
            *("--secret", "PW", "--only-allow", "send,pay", "--max-spend", "1000"),
            *("--notify", f"{inbox.root.replace('http', 'json')}/{Lab.token}"),
            PW=PASSWORD,
            DEJATAP_MODEL="scripted",
            DEJATAP_BASE_URL=model.url,
            DEJATAP_PATIENCE="2",
            DEJATAP_PHONE_TIMEOUT="4",
            DEJATAP_SCREENSHOTS="never",
            **adb_environment(port),
        )
        yield Lab(stack.enter_context(worker).ready(), red, blue, model, inbox)


@pytest.fixture
def lab(_lab, temporal):
    for phone in (_lab.red, _lab.blue):
        phone.reset()
    yield _lab
    print(_lab.worker.log)
    assert "Traceback" not in _lab.worker.log


@pytest.fixture
def fleet(cli, temporal):
    """Runs a fleet command, and gives its JSON with its exit status as `exit`."""

    def run(*words):
        ran = cli("fleet", *words, "--json")
        return json.loads(ran.stdout) | {"exit": ran.returncode}

    return run
