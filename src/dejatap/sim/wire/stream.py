"""One of the many two-way streams that share a connection to adb."""

import threading
from collections.abc import Callable


class StreamClosed(Exception):
    """The other end has gone."""


class Hangup(threading.Event):
    """Set when whoever started some work has gone."""

    def __init__(self) -> None:
        super().__init__()
        self._callbacks: list[Callable[[], None]] = []

    def then(self, callback: Callable[[], None]) -> None:
        """The callback must bear being called twice."""
        self._callbacks.append(callback)
        if self.is_set():
            callback()

    def set(self) -> None:
        super().set()
        for callback in self._callbacks:
            callback()


class Stream:
    def __init__(self, send: Callable[[bytes, bytes], None], limit: int) -> None:
        self.hangup = Hangup()
        self._send = send
        self._limit = limit
        self._changed = threading.Condition()
        self._received = bytearray()
        self._accepted = False
        self._acknowledged = True
        self._closed = False

    def accept(self) -> None:
        """Tell the host that the service exists. A stream closed before this was refused."""
        if not self._accepted:
            self._accepted = True
            self._send(b"OKAY", b"")

    def read(self, count: int) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: len(self._received) >= count or self._closed)
            if len(self._received) < count:
                raise StreamClosed
            data = bytes(self._received[:count])
            del self._received[:count]
            return data

    def read_some(self) -> bytes:
        """Whatever has come, or nothing once the stream has closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._received or self._closed)
            return self.read(len(self._received))

    def read_until(self, mark: bytes) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: mark in self._received or self._closed)
            if (end := self._received.find(mark)) < 0:
                raise StreamClosed
            return self.read(end + len(mark))

    def write(self, data: bytes) -> None:
        self.accept()
        for start in range(0, len(data), self._limit):
            with self._changed:
                self._changed.wait_for(lambda: self._acknowledged or self._closed)
                if self._closed:
                    raise StreamClosed
                self._acknowledged = False
            self._send(b"WRTE", data[start : start + self._limit])

    def close(self, tell_host: bool = True) -> None:
        with self._changed:
            if self._closed:
                return
            self._closed = True
            self._changed.notify_all()
        if tell_host:
            self._send(b"CLSE" if self._accepted else b"DENY", b"")
        self.hangup.set()

    def on_data(self, data: bytes) -> None:
        with self._changed:
            self._received += data
            self._changed.notify_all()

    def on_acknowledged(self) -> None:
        with self._changed:
            self._acknowledged = True
            self._changed.notify_all()
