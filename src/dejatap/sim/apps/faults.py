"""What goes wrong on the display, and when.

Options, all optional: `language` ("zh" or "en") for whatever shows words, and those that each
function below names. `seconds` is how long the fault lasts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from inspect import signature
from random import Random
from typing import Any

from dejatap.sim.apps.interruptions import BROWSER, Interruptions, lock
from dejatap.sim.apps.system import LAUNCHER, System
from dejatap.sim.ui.layout import Mark, Scene

SECONDS = 1.0
# A seeded fault first falls inside even a short task, then comes back only in a long loop.
FIRST_WITHIN = (1, 4)
AGAIN_WITHIN = (60, 120)

TAP_FAULTS = ("neighbour_tap", "lost_tap", "leave_app", "list_shift")
DELAYS = ("slow_loading", "slow_send")


@dataclass(frozen=True)
class Moment:
    system: System
    dice: Random
    show: Interruptions


def _app_closes(now: Moment, dialog: bool | None = None) -> None:
    now.system.stop(now.system.front_package)
    if now.dice.random() < 0.5 if dialog is None else dialog:
        now.show.crashed()


def _freeze(now: Moment, seconds: float = SECONDS, recovers: bool = True) -> None:
    now.system.front.frozen = True
    now.system.later(seconds, partial(now.show.not_responding, recovers))


def _error_page(now: Moment, retry_works: bool = True) -> None:
    now.show.error_page(retry_works)


def _lost_network(now: Moment, seconds: float = SECONDS) -> None:
    def restore() -> None:
        now.system.online = True
        now.system.close("lost_network")

    now.system.online = False
    now.show.offline()
    now.system.later(seconds, restore)


def _incoming_call(now: Moment, seconds: float = SECONDS) -> None:
    now.show.call()
    now.system.later(seconds, partial(now.system.close, "incoming_call"))


def _rotation(now: Moment) -> None:
    now.system.rotation = 1 - now.system.rotation


def _screen_off(now: Moment, keyguard: bool | None = None) -> None:
    now.system.awake = False
    if now.dice.random() < 0.5 if keyguard is None else keyguard:
        lock(now.system, secure=False)


def _delay(name: str, now: Moment, seconds: float = SECONDS) -> None:
    now.system.slow[name] = seconds


_EVENTS: dict[str, Callable[..., None]] = {
    "advert": lambda now: now.show.advert(),
    "permission": lambda now: now.show.permission(),
    "app_closes": _app_closes,
    "freeze": _freeze,
    "error_page": _error_page,
    "lost_network": _lost_network,
    "incoming_call": _incoming_call,
    "rotation": _rotation,
    "screen_off": _screen_off,
    "captcha": lambda now: now.show.captcha(),
    "restricted": lambda now: now.show.restricted(),
    "login_wall": lambda now: now.show.login_wall(),
    **{name: partial(_delay, name) for name in DELAYS},
}
_ANYWHERE = ("incoming_call", "rotation", "screen_off", *DELAYS)
FAULTS = (*TAP_FAULTS, *_EVENTS)


@dataclass(eq=False)
class Armed:
    name: str
    after: int
    on: str
    every: int
    language: str
    options: dict[str, Any]


class Faults:
    def __init__(self, system: System) -> None:
        self._system, self._dice = system, system.dice("faults")
        self._armed: list[Armed] = []

    def arm(
        self, name: str, after: int, on: str, every: int = 0, language: str = "", **options: Any
    ) -> None:
        if name not in FAULTS:
            raise ValueError(f"There is no fault {name!r}. Choose from: {', '.join(FAULTS)}.")
        try:
            signature(_EVENTS.get(name, lambda now: None)).bind(None, **options)
        except TypeError as error:
            raise ValueError(f"The fault {name!r} {error}.") from None
        self._armed.append(Armed(name, after, on, every, language, options))
        self._fire_due()

    def sow(self, name: str) -> None:
        after, every = self._dice.randint(*FIRST_WITHIN), self._dice.randint(*AGAIN_WITHIN)
        self.arm(name, after, "", every)

    def count_input(self) -> None:
        for armed in self._armed:
            armed.after = max(0, armed.after - 1)
        self._fire_due()

    def bend_tap(self, scene: Scene, target: Mark) -> Mark | bool:
        """What a tap meant for `target` does: another mark, True to hit whatever is now at the
        point, or False for nothing."""
        labels = set(target.view.labels())
        for armed in self._armed:
            if not armed.after and armed.on in labels and armed.name not in TAP_FAULTS:
                armed.on = ""
        self._fire_due(DELAYS)
        for armed in self._armed:
            aimed = not armed.after and (armed.on in labels or not armed.on)
            if aimed and armed.name in TAP_FAULTS and self._can_bend(armed.name, scene, target):
                self._system.record(armed.name)
                self._spend(armed)
                return self._bend(armed.name, scene, target)
        return target

    def _can_bend(self, name: str, scene: Scene, target: Mark) -> bool:
        if name == "neighbour_tap":
            return _neighbour(scene, target) is not None
        if name == "list_shift":
            return _list_of(scene, target) is not None
        return name == "lost_tap" or self._system.front_package != LAUNCHER

    def _bend(self, name: str, scene: Scene, target: Mark) -> Mark | bool:
        if name == "neighbour_tap":
            return _neighbour(scene, target) or False
        if name == "leave_app":
            self._system.launch(self._dice.choice((BROWSER, LAUNCHER)))
        if name == "list_shift" and (moved := _list_of(scene, target)):
            scroll, rows = moved.view.scroll, moved.view.rows
            if scroll and rows:
                scroll.offset += -rows.height if scroll.offset >= rows.height else rows.height
            return True
        return False

    def _fire_due(self, names: tuple[str, ...] = tuple(_EVENTS)) -> None:
        system = self._system
        for armed in list(self._armed):
            ready = armed.name in names and not armed.after and not armed.on
            if ready and (armed.name in _ANYWHERE or system.front_package != LAUNCHER):
                self._spend(armed)
                if armed.name not in DELAYS:
                    system.record(armed.name)
                show = Interruptions(system, self._dice, armed.language)
                _EVENTS[armed.name](Moment(system, self._dice, show), **armed.options)

    def _spend(self, armed: Armed) -> None:
        armed.after = armed.every
        if not armed.every:
            self._armed.remove(armed)


def _middle(mark: Mark) -> complex:
    left, top, right, bottom = mark.visible
    return complex(left + right, top + bottom) / 2


def _neighbour(scene: Scene, target: Mark) -> Mark | None:
    def reachable(mark: Mark) -> bool:
        at = _middle(mark)
        return scene.target(int(at.real), int(at.imag)) is mark

    others = (
        mark
        for mark in scene.marks
        if mark.view.tap and not mark.view.commits and mark is not target and reachable(mark)
    )
    return min(others, key=lambda mark: abs(_middle(mark) - _middle(target)), default=None)


def _list_of(scene: Scene, target: Mark) -> Mark | None:
    at = _middle(target)
    for mark in scene.under(int(at.real), int(at.imag)):
        rows = mark.view.rows
        if rows and (rows.count - 1) * rows.height * scene.unit > mark.box[3] - mark.box[1]:
            return mark
    return None
