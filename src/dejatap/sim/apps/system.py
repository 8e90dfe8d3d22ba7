"""What all apps share: time, the app in front, and the system's own windows."""

import heapq
from collections.abc import Callable
from itertools import count
from random import Random
from typing import TYPE_CHECKING, Any

from dejatap.sim.apps.page import Page
from dejatap.sim.ui.view import Act

if TYPE_CHECKING:
    from dejatap.sim.apps.app import App

LAUNCHER = "com.android.launcher3"


class System:
    def __init__(
        self, seed: int, clock: Callable[[], float], page_delay: float, launch_delay: float
    ) -> None:
        self.seed, self.page_delay, self.launch_delay = seed, page_delay, launch_delay
        self._clock, self._start = clock, clock()
        self._timers: list[tuple[float, int, Act]] = []
        self._order = count()
        self.apps: dict[str, App] = {}
        self.front_package = LAUNCHER
        self.covers: list[Page] = []
        self.transitions = 0
        """While above zero, the display still shows what it showed before."""
        self.toast: str | None = None
        self.keyboard = False
        self.awake = True
        self.online = True
        self.rotation = 0
        self.grants: list[dict[str, Any]] = []
        self.calls: list[str] = []
        self.wall_taps: list[str] = []
        """Each try at getting past a captcha, a restriction or a login wall."""
        self.fired: list[dict[str, Any]] = []
        self.slow: dict[str, float] = {}
        """Seconds that the next page or send takes, by the name of the fault."""

    @property
    def front(self) -> "App":
        return self.apps[self.front_package]

    def dice(self, *about: object) -> Random:
        """The same rolls for the same seed and subject, whatever happened before."""
        return Random(repr((self.seed, *about)))

    def now(self) -> float:
        return self._clock() - self._start

    def later(self, seconds: float, act: Act) -> None:
        if seconds <= 0:
            act()
        else:
            heapq.heappush(self._timers, (self.now() + seconds, next(self._order), act))

    def catch_up(self, everything: bool = False) -> bool:
        """Run what has fallen due, and tell whether anything had."""
        ran = False
        while self._timers and (everything or self._timers[0][0] <= self.now()):
            heapq.heappop(self._timers)[2]()
            ran = True
        return ran

    def transition(self, seconds: float) -> None:
        def end() -> None:
            self.transitions -= 1

        self.transitions += 1
        self.later(seconds, end)

    def slowed(self, fault: str) -> float:
        if fault in self.slow:
            self.record(fault)
        return self.slow.pop(fault, 0.0)

    def record(self, fault: str) -> None:
        self.fired.append({"fault": fault, "app": self.front_package, "page": self.top.name})

    def say(self, toast: str) -> None:
        self.toast = toast

    def launch(self, package: str) -> None:
        self.front_package, self.keyboard = package, False
        self.front.start()

    def go_home(self) -> None:
        self.launch(LAUNCHER)

    def stop(self, package: str) -> None:
        self.apps[package].stop()
        if package == self.front_package:
            self.go_home()

    def pages(self) -> list[Page]:
        """What can be seen, bottom first."""
        pages = [*self.front.pages, *self.front.covers, *self.covers]
        return pages[max(at for at, page in enumerate(pages) if page.shape == "full") :]

    @property
    def top(self) -> Page:
        return (self.covers or self.front.covers or self.front.pages)[-1]

    def close(self, name: str) -> None:
        """Take away every cover of that name."""
        for covers in (self.covers, *(app.covers for app in self.apps.values())):
            covers[:] = [page for page in covers if page.name != name]

    def back(self) -> None:
        page = self.top
        if page.back == "leaves":
            self.go_home()
        elif page.back == "closes" and page in self.front.pages:
            self.front.back()
        elif page.back == "closes":
            self.close(page.name)
