"""adbd's packets: the handshake, and streams opened, fed and closed."""

import contextlib
import itertools
import math
import os
import socket
import struct
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from dejatap.sim.mishaps import LinkDropped
from dejatap.sim.wire.stream import Stream, StreamClosed

HEADER = struct.Struct("<4s5I")
NO_CHECKSUM_VERSION = 0x01000001
MAX_DATA = 1024 * 1024
AUTH_TOKEN, AUTH_SIGNATURE = 1, 2


@dataclass(frozen=True)
class Identity:
    banner: str = ""
    link: str = "offline"


def accept_each(listener: socket.socket, converse: Callable[[socket.socket], None]) -> None:
    """Give each connection a thread, until the listener closes."""

    def talk(connection: socket.socket) -> None:
        with connection, contextlib.suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            converse(connection)

    def accept() -> None:
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=talk, args=(listener.accept()[0],), daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()


class Adbd:
    def __init__(self, serve: Callable[[str, Stream], None]) -> None:
        self.serve = serve
        self.identity = Identity()
        self._hosts: set[Host] = set()
        self._away_until = 0.0

    def converse(self, connection: socket.socket) -> None:
        host = Host(self, connection)
        self._hosts.add(host)
        try:
            if time.monotonic() >= self._away_until:
                host.listen()
        finally:
            self._hosts.discard(host)
            host.cut()

    def become(self, identity: Identity) -> None:
        """Be another phone. Hosts stay connected unless the handshake would differ."""
        if identity != self.identity:
            self.identity = identity
            self.drop(0)
        self.come_back()
        for host in list(self._hosts):
            host.close_streams()

    def drop(self, seconds: float | None) -> None:
        """Cut every host off, and turn them away for that long, or for ever."""
        self._away_until = math.inf if seconds is None else time.monotonic() + seconds
        for host in list(self._hosts):
            host.cut()

    def come_back(self) -> None:
        self._away_until = 0.0

    def authorize(self) -> None:
        """The person taps Allow."""
        self.identity = replace(self.identity, link="device")
        for host in list(self._hosts):
            host.greet()


class Host:
    """The connection from one adb server."""

    def __init__(self, adbd: Adbd, connection: socket.socket) -> None:
        self._adbd = adbd
        self._connection = connection
        self._sending = threading.Lock()
        self._streams: dict[int, Stream] = {}
        self._ids = itertools.count(1)
        self._version, self._limit = NO_CHECKSUM_VERSION, MAX_DATA
        self._greeted = False

    def listen(self) -> None:
        with self._connection.makefile("rb") as packets:
            while len(header := packets.read(HEADER.size)) == HEADER.size:
                command, first, second, length, _, magic = HEADER.unpack(header)
                if magic != _magic(command) or length > MAX_DATA:
                    return
                data = packets.read(length)
                if command in (b"CNXN", b"AUTH"):
                    self._shake_hands(command, first, second)
                elif self._greeted:
                    self._route(command, first, second, data)

    def _shake_hands(self, command: bytes, first: int, second: int) -> None:
        if command == b"CNXN":
            self._version = min(first, NO_CHECKSUM_VERSION)
            self._limit = max(1, min(second, MAX_DATA))
            self._greeted = False
        link = self._adbd.identity.link
        if link == "device":
            self.greet()
        elif link == "unauthorized" and (command == b"CNXN" or first == AUTH_SIGNATURE):
            self._send(b"AUTH", AUTH_TOKEN, 0, os.urandom(20))

    def greet(self) -> None:
        if not self._greeted:
            self._greeted = True
            self._send(b"CNXN", self._version, self._limit, self._adbd.identity.banner.encode())

    def _route(self, command: bytes, theirs: int, ours: int, data: bytes) -> None:
        if command == b"OPEN":
            self._open(theirs, data.rstrip(b"\0").decode("utf-8", "replace"))
        elif stream := self._streams.get(ours):
            if command == b"WRTE":
                self._send(b"OKAY", ours, theirs, b"")
                stream.on_data(data)
            elif command == b"OKAY":
                stream.on_acknowledged()
            elif command == b"CLSE":
                stream.close(tell_host=False)

    def _open(self, theirs: int, service: str) -> None:
        ours = next(self._ids)

        def send(command: bytes, data: bytes) -> None:
            if command == b"DENY":
                self._send(b"CLSE", 0, theirs, b"")
            else:
                self._send(command, ours, theirs, data)

        def run() -> None:
            try:
                with contextlib.suppress(StreamClosed, LinkDropped):
                    self._adbd.serve(service, stream)
            finally:
                stream.close()
                del self._streams[ours]

        stream = self._streams[ours] = Stream(send, self._limit)
        threading.Thread(target=run, daemon=True).start()

    def _send(self, command: bytes, first: int, second: int, data: bytes) -> None:
        checked = self._version < NO_CHECKSUM_VERSION or command in (b"CNXN", b"AUTH")
        checksum = sum(data) & 0xFFFFFFFF if checked else 0
        header = HEADER.pack(command, first, second, len(data), checksum, _magic(command))
        # A broken connection also ends `listen`, which closes the streams.
        with self._sending, contextlib.suppress(OSError):
            self._connection.sendall(header + data)

    def close_streams(self) -> None:
        for stream in list(self._streams.values()):
            stream.close()

    def cut(self) -> None:
        with contextlib.suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)
        self.close_streams()


def _magic(command: bytes) -> int:
    return int.from_bytes(command, "little") ^ 0xFFFFFFFF
