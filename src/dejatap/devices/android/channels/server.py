"""The life of the uiautomator2 server on the phone. It is a jar run from the shell, not an app."""

import hashlib
import socket
import threading
from contextlib import suppress

from dejatap.devices.android.adb import Link, Refused, Unreachable, bundled
from dejatap.devices.android.changes import Changes
from dejatap.devices.android.channels.protocol import Unavailable, held_by_another
from dejatap.devices.android.channels.rpc import PORT, Rpc, readable
from dejatap.devices.android.waiting import until
from dejatap.errors import DeviceLost, SetupError

JAR = "/data/local/tmp/u2.jar"
MAIN = "com.wetest.uia2.Main"
STOP_SECONDS = 2
_STARTED = "uiautomator2 server"
_TAKEN = b"already registered"
_FIX = "Restart the phone, or set DEJATAP_CHANNEL to adb."


class Server:
    """One that already answers is used, and left running unless an earlier run left it there."""

    def __init__(self, link: Link, changes: Changes, rpc: Rpc) -> None:
        self._link = link
        self._changes = changes
        self._rpc = rpc
        self._stream: socket.socket | None = None

    def start(self) -> None:
        if self._rpc.answers():
            # A toast from before our time would pass for news.
            with suppress(DeviceLost):
                self._rpc.call("clearLastToast")
            return
        self._hang_up()
        self._push()
        leftover = _STARTED in self._changes
        self._changes.note(_STARTED)
        output = self._launch()
        if output is not None and _TAKEN in output and leftover and self._kill():
            output = self._launch()
        if output is None:
            return
        self._changes.undo(_STARTED)
        if _TAKEN in output:
            raise held_by_another(self._link.serial)
        last = output.decode("utf-8", "replace").strip().rpartition("\n")[2]
        raise Unavailable(f"uiautomator2 did not start: {last or 'no answer'}.", fix=_FIX)

    def stop(self) -> None:
        ours = self._stream is not None
        self._hang_up()
        if _STARTED in self._changes:
            if not (ours and until(self._gone, STOP_SECONDS, every=0.02)):
                self._kill()
            self._changes.undo(_STARTED)

    def _push(self) -> None:
        jar = bundled("uiautomator2", "assets", "u2.jar").read_bytes()
        digest = hashlib.md5(jar, usedforsecurity=False).hexdigest()
        if digest not in self._link.shell(f"toybox md5sum {JAR}"):
            try:
                self._link.push(jar, JAR)
            except SetupError as error:
                raise Unavailable(error.message, error.fix) from None

    def _launch(self) -> bytes | None:
        """None once the server answers; else what it printed before it failed."""
        # On a `shell` stream, whose end ends the server even if this process is killed.
        stream = self._link.open(f"shell:CLASSPATH={JAR} app_process / {MAIN} -p {PORT}")
        self._stream = stream
        output = b""
        ready = False

        def settled() -> bool:
            nonlocal output, ready
            with self._link.talking():
                while readable(stream):
                    chunk = stream.recv(4096)
                    output += chunk
                    if not chunk or _TAKEN in output:
                        return True
            ready = self._rpc.answers()
            return ready

        until(settled, self._link.seconds, every=0.03)
        if ready:
            # It logs as it works, and would block if nobody read.
            threading.Thread(target=_drain, args=(stream,), daemon=True).start()
            return None
        self._hang_up()
        # A link that broke is not the server's failure.
        self._link.shell("true")
        return output

    def _kill(self) -> bool:
        # `ps` shows no arguments before Android 8. The brackets keep our own shell from matching.
        found = self._link.shell(f"pgrep -f '[{MAIN[0]}]{MAIN[1:]}'")
        if ids := [pid for pid in found.split() if pid.isdecimal()]:
            self._link.shell(f"kill -9 {' '.join(ids)}")
        return bool(ids)

    def _gone(self) -> bool:
        try:
            self._link.open(f"tcp:{PORT}").close()
        except Unreachable:
            raise
        except Refused:
            return True
        return False

    def _hang_up(self) -> None:
        self._rpc.hang_up()
        if self._stream:
            with suppress(OSError):
                self._stream.shutdown(socket.SHUT_RDWR)
            self._stream.close()
            self._stream = None


def stop_leftover(link: Link, changes: Changes) -> None:
    """A server that an earlier run could not stop would shut the other channels out."""
    Server(link, changes, Rpc(link)).stop()


def _drain(stream: socket.socket) -> None:
    with suppress(OSError):
        stream.settimeout(None)
        while stream.recv(1 << 16):
            pass
