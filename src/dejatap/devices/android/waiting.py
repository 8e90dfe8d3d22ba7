"""Waiting for a condition."""

import time
from collections.abc import Callable, Iterator


def tries(seconds: float, every: float = 0.05) -> Iterator[None]:
    """Yields at once, and again after each pause until the time is up."""
    deadline = time.monotonic() + seconds
    yield
    while time.monotonic() < deadline:
        time.sleep(every)
        yield


def until(condition: Callable[[], object], seconds: float, every: float = 0.05) -> bool:
    """Whether the condition came to hold in time."""
    return any(condition() for _ in tries(seconds, every))
