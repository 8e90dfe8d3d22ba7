"""Waiting for a model in a way that a run's stop can cut short."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import ContextVar, copy_context
from typing import TypeVar

T = TypeVar("T")
PERIOD = 0.1
MAY_GO_ON: ContextVar[Callable[[], None]] = ContextVar("may_go_on", default=lambda: None)
"""Raises when the answer is no longer wanted."""


def awaited(request: Callable[[], T]) -> Future[T]:
    """Its outcome. No client can call a request back, so an unwanted one is left to end alone."""
    outcome: Future[T] = Future()

    def work() -> None:
        try:
            outcome.set_result(request())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=[work], daemon=True).start()
    while not wait([outcome], PERIOD).done:
        MAY_GO_ON.get()()
    return outcome


def sleep(seconds: float) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        MAY_GO_ON.get()()
        time.sleep(min(left, PERIOD))
