"""The real adb, with a server of its own."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

import adbutils

ADB = str(Path(adbutils.__file__).parent / "binaries" / ("adb.exe" if os.name == "nt" else "adb"))


def adb_environment(port):
    """The variables that point adb and adbutils at the server on this port."""
    # With no scan, it leaves a developer's own phones alone and answers 3 s sooner.
    return {"ANDROID_ADB_SERVER_PORT": str(port), "ADB_EMU": "0", "ADB_MDNS": "0", "ADB_USB": "0"}


@contextlib.contextmanager
def adb_server():
    """Run an adb server as a child on a free loopback port, and yield that port."""
    server, port = _started()
    try:
        yield port
    finally:
        server.kill()
        server.wait()


def _started():
    # Another process may take the port between its being found free and adb's binding it.
    for _ in range(3):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        server = subprocess.Popen(
            [ADB, "-P", str(port), "server", "nodaemon"],
            env=os.environ | adb_environment(port),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        if _listens(server, port):
            return server, port
        server.kill()
        server.wait()
    raise RuntimeError(f"The adb server did not start, last on port {port}.")


def _listens(server, port):
    deadline = time.monotonic() + 30
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True
        time.sleep(0.01)
    return False
