"""A screen never changes, so what is worked out from it can stay with it."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from dejatap.screen.screen import Screen

Found = TypeVar("Found")


def once_a_screen(work_out: Callable[[Screen], Found]) -> Callable[[Screen], Found]:
    name = f"{work_out.__module__}.{work_out.__qualname__}"

    @wraps(work_out)
    def kept(screen: Screen) -> Found:
        known = vars(screen)
        if name not in known:
            known[name] = work_out(screen)
        return cast(Found, known[name])

    return kept
