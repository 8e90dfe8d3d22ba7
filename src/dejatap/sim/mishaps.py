"""Faults of the link and the tools on the phone, as opposed to those of its apps."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dejatap.sim.inputs import Input
from dejatap.sim.options import SimError

# Each fault's options, with their defaults. `seconds=None` means for ever.
FAULTS: dict[str, dict[str, Any]] = {
    "drop_before": {"seconds": 1.0},
    "drop_after": {"seconds": 1.0},
    "server_500": {},
    "dead_object": {},
    "lost_characters": {},
    "server_dies": {},
    "server_hangs": {"seconds": None, "times": 1},
    "empty_dump": {"times": 1},
    "never_idle": {"times": 1},
    "slow_screenshot": {"seconds": 8.0, "times": 1},
    "automation_held": {"seconds": None},
}
# These strike an input itself; the others begin once their inputs have passed.
_STRIKES: dict[str, Callable[[Input], bool]] = {
    "drop_before": lambda given: given.via != "finger",
    "drop_after": lambda given: given.via != "finger",
    "server_500": lambda given: given.via == "uiautomator2",
    "dead_object": lambda given: given.via == "uiautomator2",
    "lost_characters": lambda given: len(given.text or "") > 1,
}
# A task of a dozen inputs meets a switched-on fault about every other run.
SEEDED_CHANCE = 0.05
# Nobody is there to end a seeded fault, so none lasts for ever.
SEEDED_SECONDS = 1.0


class LinkDropped(Exception):
    """The connection to the host is gone, so there is nobody to answer."""


class ReplySpoilt(Exception):
    """The input arrived, and the automation server reports a failure all the same."""


@dataclass
class Armed:
    name: str
    options: dict[str, Any]
    after: int = 0
    on: str = ""


class Mishaps:
    def __init__(self, seeded: Sequence[str], seed: int) -> None:
        self.random = random.Random(f"mishaps {seed}")
        self.fired: list[str] = []
        self._seeded = seeded
        self._armed: list[Armed] = []
        self._lasting: dict[str, dict[str, Any]] = {}
        self._held_until = 0.0

    def arm(self, name: str, after: int, on: str, options: dict[str, Any]) -> list[Armed]:
        """Returns the fault if it begins at once."""
        if unknown := options.keys() - FAULTS[name].keys():
            takes = ", ".join(FAULTS[name]) or "none"
            raise SimError(f"{name} has no option {min(unknown)!r}. It takes: {takes}.")
        for option, value in options.items():
            if value is not None and not (isinstance(value, int | float) and value >= 0):
                raise SimError(f"{name}'s {option} is {value!r}. Give a number, or None for ever.")
        fault = Armed(name, FAULTS[name] | options, after, on)
        if not after and not on and name not in _STRIKES:
            self.fired.append(name)
            return [fault]
        self._armed.append(fault)
        return []

    def due(self, given: Input, tapped: Callable[[], list[str]]) -> list[Armed]:
        """The faults that this input sets off. `tapped` gives the texts under the finger."""
        due = [fault for fault in list(self._armed) if self._spend(fault, given, tapped)]
        for name in self._seeded:
            if self.random.random() < SEEDED_CHANCE and _can_strike(name, given):
                due.append(Armed(name, FAULTS[name] | {"seconds": SEEDED_SECONDS}))
        self.fired += [fault.name for fault in due]
        return due

    def _spend(self, fault: Armed, given: Input, tapped: Callable[[], list[str]]) -> bool:
        fault.after -= 1
        due = (
            fault.after < (0 if fault.name in _STRIKES or fault.on else 1)
            and _can_strike(fault.name, given)
            and (not fault.on or fault.on in tapped())
        )
        if due:
            self._armed.remove(fault)
        return due

    def begin(self, fault: Armed) -> None:
        self._lasting[fault.name] = dict(fault.options)

    def take(self, name: str) -> dict[str, Any] | None:
        """The options of a fault that has begun, using up one of its times."""
        options = self._lasting.get(name)
        if options is None or options["times"] == 0:
            return None
        if options["times"] is not None:
            options["times"] -= 1
        return options

    def hold_automation(self, seconds: float | None) -> None:
        self._held_until = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def automation_held(self) -> bool:
        return time.monotonic() < self._held_until


def _can_strike(name: str, given: Input) -> bool:
    return name not in _STRIKES or _STRIKES[name](given)
