"""A program in `pydantic-monty`: no files, no network, and limits on time and memory."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

# Far above what reading a list of a thousand rows takes.
MOST_SECONDS = 5
MOST_BYTES = 128 * 2**20
MOST_CALLS = 20_000
_PROGRAM = "<python-input-1>"


@dataclass(frozen=True)
class Calling:
    """The program waits for the host. `line` is 0 for a call from the prelude."""

    name: str
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    line: int


@dataclass(frozen=True)
class Returned:
    value: Any


@dataclass(frozen=True)
class Crashed:
    reason: str
    line: int = 0


Pause = Calling | Returned | Crashed


@cache
def _prelude() -> str:
    return (files(__package__) / "prelude.monty").read_text(encoding="utf-8")


class Sandbox:
    """One call of a program's `run`. `pause` says where it stands."""

    def __init__(self, source: str, slots: Mapping[str, Any]) -> None:
        import pydantic_monty as monty

        self._source = f"{source}\nrun(**_slots)\n"
        self._opened = ExitStack()
        pool = self._opened.enter_context(monty.Monty())
        limits: monty.ResourceLimits = {
            "max_feed_duration_secs": MOST_SECONDS,
            "max_memory": MOST_BYTES,
            "max_suspensions": MOST_CALLS,
        }
        # The same answers must give the same calls, so it has no clock or chance of its own.
        policy: monty.OSPolicy = {
            "datetime": "call_host",
            "sleep": "zero",
            "random_start": {"seed": 0},
        }
        session = self._opened.enter_context(pool.checkout(limits=limits, os_policy=policy))
        session.feed_run(_prelude())
        self._snapshot: Any = None
        self.pause = self._until_paused(
            lambda: session.feed_start(
                self._source, inputs={"_slots": dict(slots)}, print_callback=lambda *_: None
            )
        )

    def answer(self, value: Any) -> None:
        self.pause = self._until_paused(lambda: self._snapshot.resume({"return_value": value}))

    def refuse(self, error: Exception) -> None:
        """The call raises this in the program."""
        self.pause = self._until_paused(lambda: self._snapshot.resume({"exception": error}))

    def close(self) -> None:
        self._opened.close()

    def _until_paused(self, go: Callable[[], Any]) -> Pause:
        import pydantic_monty as monty

        try:
            at = go()
            while isinstance(at, monty.NameLookupSnapshot):
                at = at.resume()
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            lines = [frame.line for frame in error.traceback() if frame.filename == _PROGRAM]
            return Crashed(error.display("type-msg")[:500], lines[-1] if lines else 0)
        except monty.MontyError as error:
            return Crashed(str(error)[:500])
        if isinstance(at, monty.MontyComplete):
            return Returned(at.output)
        if not isinstance(at, monty.FunctionSnapshot) or at.is_os_function:
            return Crashed("A program has no files, environment or clock but today() and now()")
        self._snapshot = at
        own = at.position.filename == _PROGRAM
        line = self._source.encode()[: at.position.start].count(b"\n") + 1 if own else 0
        return Calling(str(at.function_name), at.args, at.kwargs, line)
