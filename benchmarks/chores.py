"""Everyday tasks on the virtual phone: how a scripted model teaches each, and how it is judged."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from dejatap.agent.runner import Runner
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.endpoint import HANG_UP, Endpoint, Request
from tests.support.scripted import Scripted

SHOP, MARKET, FEED = (f"com.example.{name}" for name in ("shop", "market", "feed"))
# Seconds: above every seeded fault's one, with room for a busy machine.
PATIENCE = 4


class Judging(Scripted):
    """After its moves it takes the first option and writes replies, but finds no way by itself."""

    def __init__(self, *moves: Any, **more: Any) -> None:
        super().__init__(*moves, {"do": "done"}, **more)
        self.away = 0
        """How many requests are still to fail."""

    def __call__(self, request: Request) -> Any:
        self.asked.clear()
        if self.away:
            self.away -= 1
            return HANG_UP
        return super().__call__(request)

    def _decide(self, request: Request) -> Any:
        return self.moves.pop(0) if self.moves else {"do": "fail", "text": "The script is over."}

    def _choose(self, request: Request) -> Any:
        return {"option": 1}

    def _compose(self, request: Request) -> Any:
        return {"text": "写得真好"}


@contextmanager
def opened(
    phone: VirtualPhone | str, home: Path, script: Scripted | None = None, **more: Any
) -> Iterator[Runner]:
    """A runner with that scripted model, or with none."""
    with ExitStack() as stack:
        settings = {"patience": PATIENCE, "screenshots": "never", **more}
        if script:
            endpoint = stack.enter_context(Endpoint(script))
            # Kept requests would count as the loop's memory.
            endpoint.requests = deque(maxlen=1)
            settings |= {"model": "scripted", "base_url": endpoint.url}
        device = phone if isinstance(phone, str) else phone.address
        yield stack.enter_context(closing(Runner(Settings(home=home, device=device, **settings))))
