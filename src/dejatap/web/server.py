"""Listening on loopback."""

import secrets
import socket
from collections.abc import Callable

import anyio.to_thread
import uvicorn

from dejatap.errors import SetupError
from dejatap.settings import Settings
from dejatap.web.app import application
from dejatap.web.console import Console

LOOPBACK = "127.0.0.1"


class Server(uvicorn.Server):
    """`run` calls `ready` with the link, and serves until a signal comes or `should_exit`."""

    def __init__(self, settings: Settings, port: int, ready: Callable[[str], object]) -> None:
        self._socket = _listen(port)
        try:
            self._console = Console(settings)
        except BaseException:
            self._socket.close()
            raise
        self._ready, self._token = ready, secrets.token_urlsafe(24)
        app = application(self._console, self._token)
        # An access log would hold the token.
        super().__init__(
            uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off", ws="none")
        )

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([self._socket])
        self._console.scheduling.start()
        self._ready(f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/?token={self._token}")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn raises the signal again as it returns, so the phones are let go here.
        self._console.closing.set()
        await super().shutdown([self._socket])
        await anyio.to_thread.run_sync(self._console.close)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise SetupError(
            f"Cannot listen on port {port}: {cause}.",
            fix="Choose another with --port; --port 0 takes any free one.",
        ) from None
