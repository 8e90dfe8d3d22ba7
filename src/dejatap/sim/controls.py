"""The control port: what a judge or a person does to the phone. adb has no way to reach it."""

import dataclasses
import json
import socket
import time
from collections.abc import Callable
from typing import Any

from dejatap.sim.options import SimError, SimOptions
from dejatap.sim.phone import Phone
from dejatap.sim.wire.adbd import Adbd
from dejatap.sim.wire.services import identity_of, open_service


class Controls:
    """Holds the phone of the moment, and answers one JSON line with another."""

    def __init__(self, options: SimOptions) -> None:
        self._options = dataclasses.replace(options, restore=False)
        self.adbd = Adbd(lambda name, stream: open_service(self.phone, name, stream))
        self.phone = Phone(options, self.adbd.drop)
        self.adbd.become(identity_of(self.phone))

    def converse(self, connection: socket.socket) -> None:
        with connection, connection.makefile("rb") as lines:
            for line in lines:
                try:
                    request = json.loads(line)
                    method, arguments = self._methods()[request["method"]], request["arguments"]
                except (ValueError, LookupError, TypeError):
                    # Not a judge: a browser, perhaps, whose later lines must not be obeyed.
                    return
                connection.sendall(self._reply(method, arguments).encode() + b"\n")

    def _reply(self, method: Callable[..., Any], arguments: dict[str, Any]) -> str:
        try:
            with self.phone.lock:
                return json.dumps({"result": method(**arguments)})
        except (SimError, ValueError, LookupError, TypeError) as error:
            return json.dumps({"error": str(error)})

    def _methods(self) -> dict[str, Callable[..., Any]]:
        phone = self.phone
        return {
            "state": phone.state,
            "inputs": lambda: list(phone.inputs),
            "commands": lambda: list(phone.commands),
            "reset": self._reset,
            "update_app": lambda package, version: phone.apps().update_app(package, version),
            "arm": phone.arm,
            "control": self._control,
            "touch": lambda start, end, ms: phone.touch("finger", tuple(start), tuple(end), ms),
        }

    def _reset(self, options: dict[str, Any]) -> None:
        wanted = dataclasses.replace(self._options, **options)
        old, self.phone = self.phone, Phone(wanted, self.adbd.drop)
        old.end_processes()
        self.adbd.become(identity_of(self.phone))

    def _control(self, name: str, options: dict[str, Any]) -> Any:
        phone, system = self.phone, self.phone.system
        own: dict[str, Callable[..., Any]] = {
            "drop": lambda seconds=None: self.adbd.drop(seconds),
            "come_back": self.adbd.come_back,
            "authorize": self.adbd.authorize,
            "release_automation": lambda: phone.mishaps.hold_automation(0),
            "settle": phone.display.settle,
            "renew_apps": phone.renew_apps,
            "set_clipboard": lambda text: setattr(system, "clipboard", text),
            "set_clock": lambda epoch: setattr(system, "clock_offset", epoch - time.time()),
        }
        return own[name](**options) if name in own else phone.apps().control(name, **options)
