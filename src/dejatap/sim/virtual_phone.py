"""The judge's handle on a virtual phone."""

import dataclasses
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from typing import Any, Self

from dejatap.sim.options import SimError, SimOptions


class VirtualPhone:
    """Starts a phone in a process of its own, with the options of `SimOptions`.

    `address` is for `adb connect`. Everything else goes by a port that adb cannot reach.
    """

    def __init__(self, **options: Any) -> None:
        flags = _flags(dataclasses.replace(SimOptions(**options), exit_with_stdin=True))
        self._lock = threading.Lock()
        with tempfile.TemporaryFile() as errors:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "dejatap.sim", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
                # Ctrl-C at a terminal is for the run, which still needs its phone to stop cleanly.
                start_new_session=True,
            )
            assert self._process.stdout
            self.address = self._process.stdout.readline().decode().strip()
            if not self.address:
                self._process.communicate()
                errors.seek(0)
                cause = errors.read().decode("utf-8", "replace").strip()
                raise SimError(cause or "The virtual phone ended as it started.")
        port = int(self._process.stdout.readline().rpartition(b":")[2])
        self._control = socket.create_connection(("127.0.0.1", port))
        self._control.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._control.makefile("rb")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def state(self) -> dict[str, Any]:
        """The apps' truth, or a recording's `step` and `finished`; Android's own under `system`."""
        return dict(self._call("state"))

    def inputs(self) -> list[dict[str, Any]]:
        """Each input that reached the phone, as in the log."""
        return list(self._call("inputs"))

    def commands(self) -> list[list[str]]:
        """The words of each command that the phone's shell ran or failed to find."""
        return list(self._call("commands"))

    def reset(self, **options: Any) -> None:
        """Become a new phone at the same address: as first started, but for these options."""
        self._call("reset", options=options)

    def update_app(self, package: str, version: int = 2) -> None:
        self._call("update_app", package=package, version=version)

    def arm(self, fault: str, after: int = 0, on: str = "", **options: Any) -> None:
        """Set off a fault after that many more inputs, or at a tap on a control with that text."""
        self._call("arm", name=fault, after=after, on=on, options=options)

    def control(self, name: str, /, **options: Any) -> Any:
        """Do what a person or the world does to a phone: `drop`, `authorize`, `settle` and more."""
        return self._call("control", name=name, options=options)

    def touch(
        self, x: int, y: int, to: tuple[int, int] | None = None, milliseconds: int = 60
    ) -> None:
        """A person's finger: a tap, a long press, or a swipe `to` another point."""
        self._call("touch", start=(x, y), end=to or (x, y), ms=milliseconds)

    def close(self) -> None:
        self._replies.close()
        self._control.close()
        if self._process.returncode is None:
            self._process.kill()
            self._process.communicate()

    def _call(self, method: str, **arguments: Any) -> Any:
        request = json.dumps({"method": method, "arguments": arguments}, default=os.fspath)
        try:
            with self._lock:
                self._control.sendall(request.encode() + b"\n")
                reply = json.loads(self._replies.readline())
        except (OSError, ValueError):
            raise SimError("The virtual phone has ended. Start another.") from None
        if "error" in reply:
            raise SimError(reply["error"])
        return reply["result"]


def _flags(options: SimOptions) -> list[str]:
    flags = []
    for name, value in dataclasses.asdict(options).items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif isinstance(value, list | tuple):
            flags.append(f"{flag}={('x' if name == 'size' else ',').join(map(str, value))}")
        elif value is not None and value is not False:
            flags.append(f"{flag}={value}")
    return flags
