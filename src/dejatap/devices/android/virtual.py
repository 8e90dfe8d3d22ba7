"""Starts the virtual phone, and an adb server for it alone, as processes that end with ours."""

import hashlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from dejatap.devices.android.adb import AdbServer, adb_program
from dejatap.devices.android.waiting import until
from dejatap.errors import InputError, SetupError
from dejatap.settings import keep_private

START_SECONDS = 20
STOP_SECONDS = 5
WRONG_USAGE = 2
# The private server leaves the user's emulators, USB phones and network to the user's server.
ADB_ALONE = {"ADB_EMU": "0", "ADB_USB": "0", "ADB_MDNS": "0"}


@dataclass(frozen=True)
class Virtual:
    name: str
    address: str
    server: AdbServer
    stop: Callable[[], None]


def is_virtual(spec: str) -> bool:
    return spec.partition(":")[0] == "sim"


def start_virtual(spec: str, home: Path, *, resume: bool) -> Virtual:
    recording = _recording(spec)
    name = f"sim:{recording}" if recording else "sim"
    log = _log(home, name, keep=resume)
    command = [sys.executable, "-P", "-m", "dejatap.sim", "--exit-with-stdin", "--log", str(log)]
    command += ["--recording", str(recording)] if recording else []
    command += ["--restore"] if resume else []
    with ExitStack() as started:
        complaints = started.enter_context(tempfile.TemporaryFile())
        phone = _spawn(started, command, {"PYTHONUTF8": "1"}, subprocess.PIPE, complaints)
        server = _private_server(started)
        assert phone.stdout is not None
        address = phone.stdout.readline().decode("utf-8", "replace").strip()
        if not address:
            raise _failure(phone.wait(), complaints, recording)
        return Virtual(name, address, server, started.pop_all().close)


def _recording(spec: str) -> Path | None:
    if spec == "sim":
        return None
    given = spec.removeprefix("sim:")
    with suppress(OSError, ValueError, RuntimeError):
        folder = Path(given).expanduser().resolve()
        if given and folder.is_dir():
            return folder
    raise InputError(
        f"There is no recording at {given!r}.", fix="Give sim: the folder of a recording."
    )


def rewrite_log(home: Path, name: str, change: Callable[[str], str]) -> None:
    """The phone keeps what was typed, to be restored. Once a run is over, its secrets may go."""
    with suppress(OSError):
        log = _log_of(home, name)
        inputs = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
        changed = [
            one | {"text": change(one["text"])} if one.get("text") else one for one in inputs
        ]
        log.write_text("".join(f"{json.dumps(one)}\n" for one in changed), "utf-8")


def _log_of(home: Path, name: str) -> Path:
    stem = name if name == "sim" else hashlib.sha256(os.fsencode(name)).hexdigest()[:16]
    return home / "sim" / f"{stem}.jsonl"


def _log(home: Path, name: str, keep: bool) -> Path:
    log = _log_of(home, name)
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        keep_private(log)
        log.open("ab" if keep else "wb").close()
    except OSError as error:
        raise SetupError(
            f"Cannot write {log}: {error.strerror}.", fix="Set DEJATAP_HOME to a folder of yours."
        ) from None
    return log


@contextmanager
def private_adb() -> Iterator[None]:
    """Within it, phones are reached through an adb server that nothing else uses."""
    names = ("ANDROID_ADB_SERVER_HOST", "ANDROID_ADB_SERVER_PORT")
    before = {name: os.environ[name] for name in names if name in os.environ}
    with ExitStack() as started:
        server = _private_server(started)
        os.environ.update(zip(names, (server.host, str(server.port)), strict=True))
        try:
            yield
        finally:
            for name in names:
                del os.environ[name]
            os.environ.update(before)


def _private_server(started: ExitStack) -> AdbServer:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = AdbServer("127.0.0.1", probe.getsockname()[1], private=True)
    tether = [sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py"))]
    adb = [adb_program(), "-L", f"tcp:{server.port}", "server", "nodaemon"]
    process = _spawn(started, tether + adb, ADB_ALONE, subprocess.DEVNULL, subprocess.DEVNULL)
    until(lambda: server.version() or process.poll() is not None, START_SECONDS, every=0.01)
    if not server.version():
        raise SetupError(
            f"{adb[0]} did not start a server for the virtual phone.",
            fix="Name an adb that works in ADBUTILS_ADB_PATH.",
        )
    return server


def _spawn(
    started: ExitStack, command: list[str], env: dict[str, str], out: int, err: int | IO[bytes]
) -> "subprocess.Popen[bytes]":
    # In a group of its own, so that Ctrl-C leaves the phone there while the run winds up.
    process = subprocess.Popen(
        command,
        env=os.environ | env,
        stdin=subprocess.PIPE,
        stdout=out,
        stderr=err,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    started.callback(_stop, process)
    return process


def _stop(process: "subprocess.Popen[bytes]") -> None:
    try:
        process.communicate(timeout=STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.communicate()


def _failure(status: int, complaints: IO[bytes], recording: Path | None) -> Exception:
    complaints.seek(0)
    reason = complaints.read().decode("utf-8", "replace").strip().rpartition("\n")[2]
    if recording and status == WRONG_USAGE:
        return InputError(
            f"{recording} is no recording: {reason}", fix="Give sim: the folder of a recording."
        )
    return SetupError(
        f"The virtual phone did not start: {reason}", fix="Run `dejatap sim` to see more."
    )
