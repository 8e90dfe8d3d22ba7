"""The phones of a suite, shared among the workers of pytest-xdist."""

import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

ASKING_PERIOD = 0.05


class Pool:
    def __init__(self, devices: str | None, workers: int, locks: Path) -> None:
        # A folder or an address may hold a comma of its own.
        one = not devices or devices.startswith(("sim:", "browser:"))
        named = [devices] if one else [each.strip() for each in str(devices).split(",")]
        # Each worker starts a virtual phone of its own.
        virtual = [each for each in named if each and each.partition(":")[0] == "sim"]
        self._phones = [*dict.fromkeys(named), *virtual * (workers - 1)]
        self._locks = locks
        self.is_short = workers > len(self._phones)
        """A worker must then give its phone back after each test."""

    @contextmanager
    def free_phone(self) -> Iterator[str | None]:
        """Waits for one. The lock of a worker that dies is released with it."""
        for number, phone in itertools.cycle(enumerate(self._phones)):
            lock = FileLock(self._locks / f"phone-{number}.lock", timeout=0)
            with suppress(Timeout):
                lock.acquire()
                try:
                    yield phone
                finally:
                    lock.release()
                return
            time.sleep(ASKING_PERIOD)
