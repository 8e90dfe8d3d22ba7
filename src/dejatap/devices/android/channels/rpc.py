"""JSON-RPC to the uiautomator2 server, over connections that stay open.

uiautomator2's own client opens a stream for each call, ignores its time-out, and sends a call
again after some errors, which can click twice. Nothing here sends anything again.
"""

import json
import select
import socket
import time
from collections import deque
from http.client import HTTPException, HTTPResponse
from typing import Any

from dejatap.devices.android.adb import Link
from dejatap.errors import ActionError, DeviceLost

PORT = 9008
# The server hangs up after 5 idle seconds. An input sent just then would be left in doubt.
IDLE_SECONDS = 3
_DEAD = ("UiAutomation not connected", "DeadObjectException", "DeadSystemRuntimeException")


class Rejected(ActionError):
    """The server is well, and the method threw."""

    def __init__(self, method: str, error: dict[str, Any]) -> None:
        # Only the exception's class is told: its message may repeat a secret.
        kind = str(error.get("message", "")).partition(":")[0]
        super().__init__(f"The phone refused {method} ({kind}).")
        self.trace = f"{error.get('message')} {error.get('data')}"


class Rpc:
    """One connection serves one thread; a second is opened only for a call made meanwhile."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._idle: deque[tuple[socket.socket, float]] = deque()

    def answers(self) -> bool:
        try:
            return self._request("GET /ping", b"") == b"pong"
        except DeviceLost:
            return False

    def call(self, method: str, *params: object) -> Any:
        """Raises `Refused` if the call was never sent, and any other `DeviceLost` if it may be."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        body = self._request("POST /jsonrpc/0", json.dumps(request).encode())
        try:
            reply = json.loads(body.decode("utf-8", "replace"))
        except ValueError:
            reply = None
        match reply:
            case {"error": dict(error)}:
                if any(sign in str(error) for sign in _DEAD):
                    raise self._link.lost("uiautomator2 lost its hold on the screen")
                raise Rejected(method, error)
            case {"result": result}:
                return result
        raise self._link.lost("uiautomator2 gave an answer that cannot be read")

    def hang_up(self) -> None:
        while stream := self._reusable():
            stream.close()

    def _request(self, line: str, body: bytes) -> bytes:
        head = (
            f"{line} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(body)}\r\n\r\n"
        )
        stream = self._reusable() or self._link.open(f"tcp:{PORT}")
        keep = False
        try:
            with self._link.talking(), HTTPResponse(stream) as response:
                stream.sendall(head.encode() + body)
                response.begin()
                content = response.read()
            if response.status != 200:
                raise self._link.lost(f"uiautomator2 answered with status {response.status}")
            keep = not response.will_close
            return content
        except HTTPException:
            raise self._link.lost("uiautomator2's answer broke off") from None
        finally:
            if keep:
                self._idle.append((stream, time.monotonic()))
            else:
                stream.close()

    def _reusable(self) -> socket.socket | None:
        while True:
            try:
                stream, since = self._idle.pop()
            except IndexError:
                return None
            # With no request under way, only its end can make a stream readable.
            if time.monotonic() - since < IDLE_SECONDS and not readable(stream):
                return stream
            stream.close()


def readable(stream: socket.socket) -> bool:
    return bool(select.select([stream], [], [], 0)[0])
