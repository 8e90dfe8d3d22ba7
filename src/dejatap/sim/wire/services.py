"""The services that a host can open: shell, exec, sync and tcp."""

import struct
import time

from dejatap.sim.phone import Phone
from dejatap.sim.shell import PROGRAMS
from dejatap.sim.shell.call import Console
from dejatap.sim.shell.interpreter import Shell
from dejatap.sim.shell.system import properties
from dejatap.sim.wire.adbd import Identity
from dejatap.sim.wire.stream import Stream
from dejatap.sim.wire.sync import serve_sync

FRAME = struct.Struct("<BI")
STDIN, STDOUT, STDERR, EXIT, CLOSE_STDIN = range(5)


def identity_of(phone: Phone) -> Identity:
    known = properties(phone)
    names = ("ro.product.name", "ro.product.model", "ro.product.device")
    features = "shell_v2,cmd" if phone.profile.shell_v2 else ""
    banner = "".join(f"{name}={known[name]};" for name in names)
    return Identity(f"device::{banner}features={features}", phone.profile.link)


def open_service(phone: Phone, name: str, stream: Stream) -> None:
    """Returning without accepting the stream refuses it."""
    service, _, argument = name.partition(":")
    kind, *modes = service.split(",")
    if kind == "tcp":
        _connect(phone, argument, stream)
    elif kind == "sync":
        serve_sync(phone, stream)
    elif kind == "shell" and "v2" in modes:
        if phone.profile.shell_v2:
            status = _run(phone, argument, stream, _framed(stream))
            stream.write(FRAME.pack(EXIT, 1) + bytes([status & 0xFF]))
    elif kind in ("shell", "exec"):
        newline = b"\r\n" if kind == "shell" and not phone.profile.shell_v2 else b"\n"

        def write(data: bytes) -> None:
            stream.write(data.replace(b"\n", newline))

        _run(phone, argument, stream, Console(stream.read_some, write, write, stream.hangup))


def _connect(phone: Phone, port: str, stream: Stream) -> None:
    if listener := phone.system.ports.get(int(port) if port.isdecimal() else 0):
        stream.accept()
        listener.streams.add(stream)
        try:
            listener.answer(stream)
        finally:
            listener.streams.discard(stream)


def _run(phone: Phone, command: str, stream: Stream, console: Console) -> int:
    # A server's stream is accepted by its first output, once it listens. The client pings at
    # once, and would lose half a second whenever it won that race.
    if "app_process" not in command:
        stream.accept()
    done = time.monotonic() + phone.latency.shell
    status = Shell(phone, PROGRAMS).run(command or "sh", console)
    stream.accept()
    if (left := done - time.monotonic()) > 0:
        time.sleep(left)
    return status


def _framed(stream: Stream) -> Console:
    ended = False

    def read() -> bytes:
        nonlocal ended
        while not ended:
            kind, length = FRAME.unpack(stream.read(FRAME.size))
            data = stream.read(length)
            ended = kind == CLOSE_STDIN
            if kind == STDIN and data:
                return data
        return b""

    return Console(
        read,
        lambda data: stream.write(FRAME.pack(STDOUT, len(data)) + data),
        lambda data: stream.write(FRAME.pack(STDERR, len(data)) + data),
        stream.hangup,
    )
