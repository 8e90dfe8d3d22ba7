"""Runs a virtual phone: adbd on one loopback port, and the judge's controls on another."""

import socket
import sys
import time

from dejatap.sim.options import SimError, SimOptions


def serve(options: SimOptions) -> None:
    """Print the phone's address, then its control address, and answer until interrupted."""
    # Imported here so that a judge, who only needs `VirtualPhone`, does not load the phone.
    from dejatap.sim.controls import Controls
    from dejatap.sim.wire.adbd import accept_each

    with _listen(options.port) as adb_port, _listen(0) as control_port:
        controls = Controls(options)
        accept_each(adb_port, controls.adbd.converse)
        accept_each(control_port, controls.converse)
        print(f"127.0.0.1:{adb_port.getsockname()[1]}")
        print(f"control 127.0.0.1:{control_port.getsockname()[1]}", flush=True)
        try:
            _wait(options.exit_with_stdin)
        finally:
            controls.adbd.drop(None)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        raise SimError(
            f"Port {port} is taken or forbidden. Give --port 0 for a free one."
        ) from None


def _wait(for_stdin: bool) -> None:
    if for_stdin:
        while sys.stdin.buffer.read(4096):
            pass
        return
    while True:
        # Unlike a wait on a lock, a sleep lets Ctrl-C through on Windows.
        time.sleep(3600)
