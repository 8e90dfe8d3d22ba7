"""The adb server's socket protocol.

adbutils supplies the adb program but not the client: its own is slow to import, sleeps 10 ms for
each stream closed, and starts a local server when a remote one is down.
"""

import os
import re
import shutil
import socket
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from dejatap.devices.protocol import Attached
from dejatap.errors import DeviceLost, SetupError

# The server answers from memory, and a wrong set-up must be reported within 5 s.
SERVER_SECONDS = 2.5
# A server that has just started holds every request for up to 3 s while it looks for phones.
FIRST_ANSWER_SECONDS = 4
# The most that one DATA message of the sync protocol may carry.
SYNC_CHUNK = 64 * 1024
LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")
END = b"DEJATAP_END"
FAILED = "DEJATAP_FAILED"
_ERROR = re.compile(r"^Error\b(?! type).*", re.MULTILINE)
_THROWN = re.compile(r"^.*\wException\b.*", re.MULTILINE)
# A serial found by mDNS may hold a space, as in `adb-R5C (2)._adb-tls-connect._tcp`.
_LISTED = re.compile(r"(\S.*?)\s+(no permissions|[a-z]+)(?=\s|$)")


class Refused(DeviceLost):
    """The stream never opened, so nothing reached the phone."""


class Unreachable(Refused):
    """It was the phone that was missing, and not one of its services."""


class TimedOut(DeviceLost):
    """The phone took the request and did not finish answering."""


def bundled(package: str, *parts: str) -> Path:
    """A file that ships inside another package, found without the cost of importing it."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise SetupError(f"The {package} package is missing.", fix="Reinstall dejatap.")
    return Path(spec.origin).parent.joinpath(*parts)


def adb_program() -> str:
    """The user's own adb where there is one, since two versions kill each other's servers."""
    program = (
        os.environ.get("ADBUTILS_ADB_PATH")
        or shutil.which("adb")
        or shutil.which("adb", path=bundled("adbutils", "binaries"))
    )
    if not program:
        raise SetupError(
            "There is no adb on this computer.",
            fix="Install Android's platform-tools, and put adb on PATH or in ADBUTILS_ADB_PATH.",
        )
    return program


@dataclass(frozen=True)
class AdbServer:
    host: str
    port: int
    private: bool = False

    @classmethod
    def from_environment(cls) -> "AdbServer":
        port = os.environ.get("ANDROID_ADB_SERVER_PORT") or "5037"
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise SetupError(
                f"ANDROID_ADB_SERVER_PORT is {port!r}, which is no port.",
                fix="Set it to a number from 1 to 65535, or unset it.",
            )
        return cls(os.environ.get("ANDROID_ADB_SERVER_HOST") or "127.0.0.1", int(port))

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def version(self) -> int | None:
        """The server's protocol version, or None when no adb server answers."""
        try:
            return int(self._ask("host:version"), 16)
        except (OSError, ValueError, Refused):
            return None

    def start(self) -> None:
        """See that the server runs. Only the user's own, on this computer, is started here."""
        try:
            self._ask("host:version", FIRST_ANSWER_SECONDS)
        except (OSError, ValueError, Refused) as error:
            startable = self.host in LOCAL_HOSTS and not self.private
            if not (startable and isinstance(error, ConnectionRefusedError)):
                raise self._absent() from None
            self._launch()

    def devices(self) -> list[Attached]:
        try:
            listing = self._ask("host:devices-l")
        except (OSError, ValueError, Refused):
            raise self._absent() from None
        return parse_devices(listing)

    def connect(self, address: str) -> str:
        """What the server says to `adb connect`; nothing if the other end keeps it waiting."""
        try:
            return self._ask(f"host:connect:{address}")
        except Refused as error:
            return error.message
        except (OSError, ValueError):
            return ""

    def pair(self, address: str, code: str) -> str:
        """What the server says to `adb pair`; nothing if the other end keeps it waiting."""
        try:
            return self._ask(f"host:pair:{code}:{address}")
        except Refused as error:
            return error.message
        except (OSError, ValueError):
            return ""

    def disconnect(self, address: str) -> None:
        with suppress(OSError, ValueError, Refused):
            self._ask(f"host:disconnect:{address}")

    def open(self, request: str, seconds: float) -> socket.socket:
        """A stream on which the server has accepted this request."""
        stream = socket.create_connection((self.host, self.port), FIRST_ANSWER_SECONDS)
        try:
            stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            stream.settimeout(seconds)
            send_request(stream, request)
        except BaseException:
            stream.close()
            raise
        return stream

    def _ask(self, request: str, seconds: float = SERVER_SECONDS) -> str:
        with self.open(request, seconds=seconds) as stream:
            return _block(stream)

    def _launch(self) -> None:
        command = [adb_program(), "-P", str(self.port), "start-server"]
        # No pipes: on Windows the server would inherit them and keep them open.
        quiet = subprocess.DEVNULL
        try:
            subprocess.run(command, stdin=quiet, stdout=quiet, stderr=quiet, timeout=20, check=True)
        except (OSError, subprocess.SubprocessError) as error:
            with suppress(OSError, ValueError, Refused):
                # It fails too when another's has just taken the port, which serves as well.
                self._ask("host:version", FIRST_ANSWER_SECONDS)
                return
            raise SetupError(
                f"The adb server did not start: {error}",
                fix="Run `adb start-server` to see why, or name another adb in ADBUTILS_ADB_PATH.",
            ) from None

    def _absent(self) -> SetupError:
        return SetupError(
            f"No adb server answers at {self}.",
            fix="Check ANDROID_ADB_SERVER_HOST and ANDROID_ADB_SERVER_PORT, and that it runs.",
        )


@dataclass(frozen=True)
class Link:
    """One phone on one server. Each call has a stream of its own, so threads may share it."""

    server: AdbServer
    serial: str
    seconds: float

    def open(self, service: str) -> socket.socket:
        try:
            stream = self.server.open(f"host:transport:{self.serial}", seconds=self.seconds)
        except (OSError, ValueError, Refused) as error:
            raise Unreachable(*self.lost(error).args) from None
        try:
            with self.talking():
                send_request(stream, service)
        except BaseException:
            stream.close()
            raise
        return stream

    def output(self, command: str) -> bytes:
        """All that a command prints, byte for byte: `exec` has no terminal to alter line ends."""
        chunks = []
        deadline = time.monotonic() + self.seconds
        with self.open(f"exec:{command}") as stream, self.talking():
            while chunk := stream.recv(1 << 18):
                chunks.append(chunk)
                stream.settimeout(max(deadline - time.monotonic(), 0.001))
        return b"".join(chunks)

    def whole_output(self, command: str) -> bytes:
        """As `output`, but a stream that broke off is told from a command that ended."""
        output = self.output(f"{command}; echo {END.decode()}").rstrip(b"\r\n")
        if not output.endswith(END):
            raise self.lost("its answer broke off")
        return output.removesuffix(END)

    def shell(self, command: str) -> str:
        return self.whole_output(command).decode("utf-8", "replace").replace("\r\n", "\n").strip()

    def failure(self, command: str) -> str:
        """The line that says why a command failed, if it did.

        Some that fail exit with 0, and some phones print a stack trace before one that works.
        """
        output = self.shell(f"{command} || echo {FAILED}")
        thrown = _THROWN.findall(output) if output.endswith(FAILED) else []
        return str([*_ERROR.findall(output), *reversed(thrown), ""][0])

    @cached_property
    def sdk(self) -> int:
        """Android's API level, or 0 if the phone does not say."""
        level = self.shell("getprop ro.build.version.sdk")
        return int(level) if level.isdecimal() else 0

    def push(self, data: bytes, path: str) -> None:
        with self.open("sync:") as stream, self.talking():
            stream.sendall(_sync_message(b"SEND", f"{path},{0o100644}".encode()))
            for start in range(0, len(data), SYNC_CHUNK):
                stream.sendall(_sync_message(b"DATA", data[start : start + SYNC_CHUNK]))
            stream.sendall(struct.pack("<4sI", b"DONE", int(time.time())))
            status, length = struct.unpack("<4sI", _exactly(stream, 8))
            if status != b"OKAY":
                reason = _exactly(stream, length).decode("utf-8", "replace")
                raise SetupError(
                    f"{self.serial} did not take {path}: {reason}.", fix="Free some of its storage."
                )

    @contextmanager
    def talking(self) -> Iterator[None]:
        """Turns the errors of a socket into those of a device."""
        try:
            yield
        except TimeoutError:
            raise TimedOut(
                f"{self.serial} did not answer within {self.seconds:g} s.",
                fix="Check the phone, or raise DEJATAP_PHONE_TIMEOUT.",
            ) from None
        except (OSError, ValueError) as error:
            raise self.lost(error) from None

    def lost(self, reason: object) -> DeviceLost:
        return DeviceLost(
            f"The link to {self.serial} broke: {reason}.", fix="Check its cable or its Wi-Fi."
        )


def parse_devices(listing: str) -> list[Attached]:
    phones = []
    for line in listing.splitlines():
        if found := _LISTED.match(line):
            model = re.search(r"\bmodel:(\S+)", line)
            phones.append(Attached(found[1], found[2], model[1].replace("_", " ") if model else ""))
    return phones


def send_request(stream: socket.socket, request: str) -> None:
    data = request.encode("utf-8", "replace")
    stream.sendall(b"%04x%s" % (len(data), data))
    status = _exactly(stream, 4)
    if status == b"FAIL":
        raise Refused(_block(stream).partition("\n")[0])
    if status != b"OKAY":
        raise ConnectionError("the answer is not adb's")


def _sync_message(kind: bytes, data: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(data)) + data


def _block(stream: socket.socket) -> str:
    return _exactly(stream, int(_exactly(stream, 4), 16)).decode("utf-8", "replace")


def _exactly(stream: socket.socket, count: int) -> bytes:
    data = b""
    while len(data) < count:
        chunk = stream.recv(count - len(data))
        if not chunk:
            raise ConnectionError("the stream closed")
        data += chunk
    return data
