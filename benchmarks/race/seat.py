"""One lane's process, with a phone, an adb server and a model endpoint that are all its own."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from benchmarks.race.endpoint import Endpoint
from benchmarks.race.installing import ROOT
from benchmarks.race.lanes import Lane
from benchmarks.race.samples import Sample
from benchmarks.race.tasks import WARM_UP, Task
from benchmarks.race.tokens import Counter
from tests.support.adb import ADB, adb_environment
from tests.support.rig import rig_up

# Every lane's phone has what any lane needs.
PROFILE = "portal,adb_keyboard"
PASSED_ON = ("SYSTEMROOT", "TEMP", "TMP", "TMPDIR")


class LaneError(Exception):
    """A lane could not be made to run. The message says what stopped it."""


class Seat:
    def __init__(self, lane: Lane, count: Counter | None = None, latency: str = "standard") -> None:
        self.lane, self._count = lane, count or (lambda request: (0, 0))
        self._worker: subprocess.Popen[str] | None = None
        with ExitStack() as stack:
            self._scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            rig = stack.enter_context(rig_up(latency=latency, profile=PROFILE))
            self._phone = rig.phone
            self._endpoint = stack.enter_context(closing(Endpoint()))
            self._log = stack.enter_context((self._scratch / "log").open("w+b"))
            self._port = rig.port
            stack.callback(self._end)
            self.close = stack.pop_all().close

    def _environment(self) -> dict[str, str]:
        """None of the user's settings or keys, and no way out to the web."""
        proxies = dict.fromkeys(("http_proxy", "https_proxy"), self._endpoint.root)
        return {
            **{name: os.environ[name] for name in PASSED_ON if name in os.environ},
            **adb_environment(self._port),
            **proxies,
            "no_proxy": "127.0.0.1,localhost",
            "PATH": os.pathsep.join([str(Path(ADB).parent), os.defpath]),
            "HOME": str(self._scratch),
            "USERPROFILE": str(self._scratch),
            "PYTHONPATH": str(ROOT),
            "PYTHONUTF8": "1",
            "MOBILERUN_TELEMETRY_ENABLED": "false",
        }

    def start_up(self, lesson: Path | None = None) -> None:
        """Connect and do a one-step task in another app, so that no sample pays for imports."""
        if self.lane.remembers:
            self._shut()
        elif self._worker and not lesson:
            return
        self._worker = self._worker or subprocess.Popen(
            self.lane.command(),
            cwd=self._scratch,
            env=self._environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            text=True,
        )
        self._folder = Path(tempfile.mkdtemp(dir=self._scratch))
        if lesson:
            shutil.copytree(lesson, self._folder, dirs_exist_ok=True)
        url = f"{self._endpoint.root}/v1"
        self._ask("open", address=self._phone.address, url=url, folder=str(self._folder))
        if (sample := self.run(WARM_UP)).outcome != "right":
            raise LaneError(f"{self.lane.name} failed to warm up: {sample.stopped}\n{self._tail()}")

    def run(self, task: Task, delay: float = 0, hazard: str = "") -> Sample:
        phone, model = self._phone, self.lane.model
        phone.control("renew_apps")
        if hazard:
            fault, label = task.hazards[hazard]
            phone.arm(fault, on=label)
        self._endpoint.play(model and model(task), delay)
        reply = self._ask("run", name=task.name, words=task.words)
        learning = self._endpoint.learning
        reply["seconds"] -= time.monotonic() - learning[0] if learning else 0
        state = phone.state()
        if self._endpoint.refused:
            raise LaneError(f"{self.lane.name} tried to reach {self._endpoint.refused[0]}.")
        if hazard and not state["faults"]:
            raise LaneError(f"{self.lane.name} never met the {hazard}: {reply['stopped']}")
        outcome = "stopped" if reply["stopped"] else "right"
        if task.did_harm(state) or not (reply["stopped"] or task.is_done(state)):
            outcome = "wrong"
        tokens = [self._count(request) for request in self._endpoint.requests]
        return Sample(
            lane=self.lane.name,
            steps=len(task.moves),
            delay=delay if model else None,
            hazard=hazard,
            outcome=outcome,
            calls=len(tokens) - len(learning),
            text_tokens=sum(text for text, _ in tokens),
            image_tokens=sum(image for _, image in tokens),
            **reply,
        )

    def teach(self, task: Task, lesson: Path) -> Sample:
        """Do the task after start-up, and leave in `lesson` what the lane then has on disk."""
        if (sample := self.run(task)).outcome != "right":
            raise LaneError(f"{self.lane.name} left nothing to replay: {sample.stopped}")
        self._shut()
        shutil.copytree(self._folder, lesson)
        return sample

    def _shut(self) -> None:
        if self._worker and self.lane.remembers:
            self._ask("close")
        self._end()

    def _end(self) -> None:
        if self._worker:
            self._worker.kill()
            self._worker.communicate()
        self._worker = None

    def _ask(self, method: str, **arguments: str) -> dict[str, Any]:
        try:
            print(json.dumps({"method": method, **arguments}), file=self._worker.stdin, flush=True)
            return json.loads(self._worker.stdout.readline())
        except (OSError, ValueError):
            raise LaneError(f"{self.lane.name}'s process ended:\n{self._tail()}") from None

    def _tail(self) -> str:
        return Path(self._log.name).read_text(encoding="utf-8", errors="replace")[-2000:]
