"""A phone takes one run at a time, whichever process or home folder the runs belong to."""

import getpass
import hashlib
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dejatap.devices import Driver
from dejatap.errors import SetupError


class Busy(SetupError):
    """Another run has the phone."""


def _place(device: Driver) -> Path:
    user = "user"
    with suppress(KeyError, OSError, ImportError):
        user = getpass.getuser()
    name = hashlib.sha256(f"{user} {device.address}".encode()).hexdigest()[:20]
    return Path(tempfile.gettempdir()) / f"dejatap-{name}"


@contextmanager
def turn_on(device: Driver, holder: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that renames the holder, for a run that gets its id later."""
    place = _place(device)
    lock, note = FileLock(place.with_suffix(".lock"), timeout=0), place.with_suffix(".holder")
    try:
        lock.acquire()
    except Timeout:
        whose = "another run"
        with suppress(OSError):
            whose = note.read_text(encoding="utf-8") or whose
        raise Busy(
            f"{device.name} is busy with {whose}.", fix="Wait for it to end, or use another phone."
        ) from None

    def name(holder: str) -> None:
        # The note is a courtesy, and Windows will not replace one that another process is reading.
        with suppress(OSError):
            note.unlink(missing_ok=True)
            with note.open("x", encoding="utf-8") as file:
                file.write(f"{holder} in process {os.getpid()}")

    try:
        name(holder)
        yield name
    finally:
        with suppress(OSError):
            note.unlink()
        lock.release()
