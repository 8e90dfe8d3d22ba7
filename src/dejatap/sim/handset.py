"""The virtual phone's display, with its invented apps behind it."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from inspect import signature
from math import copysign
from typing import TYPE_CHECKING, Any

from dejatap.sim.apps import keys
from dejatap.sim.apps.catalogue import APPS
from dejatap.sim.apps.controls import CONTROLS
from dejatap.sim.apps.faults import FAULTS, Faults
from dejatap.sim.apps.system import LAUNCHER, System
from dejatap.sim.apps.windows import SCRIM, Composition, Compositor
from dejatap.sim.display import Box, Frame, Installed
from dejatap.sim.ui.layout import Mark, Scene

if TYPE_CHECKING:
    from PIL.Image import Image

__all__ = ["CONTROLS", "FAULTS", "Handset"]

# Android's own touch slop, in dp, and long-press time-out.
TOUCH_SLOP = 8
LONG_PRESS_MS = 400
# A swipe faster than this, in dp a millisecond, flings a list half as far again.
FLING_SPEED = 2.5
# `OverScroller`'s friction times its physical coefficient, in dp, and its least and most speed.
SPLINE = 0.015 * 9.80665 * 39.37 * 160 * 0.84
LEAST_SPEED, MOST_SPEED = 50, 8000


class Handset:
    """A `Display`. It has no thread: whatever has fallen due happens when it is next asked.

    Each of `faults` fires within the first few inputs, and again every hundred or so.
    """

    FAULTS = FAULTS

    def __init__(
        self,
        seed: int = 0,
        size: tuple[int, int] = (1080, 2400),
        version: int = 1,
        faults: Iterable[str] = (),
        page_delay: float = 0.0,
        launch_delay: float = 0.0,
        clock: Callable[[], float] = time.monotonic,
        fling: bool = False,
        inset: float = 0.0,
    ) -> None:
        self._fling = fling
        system = self._system = System(seed, clock, page_delay, launch_delay)
        system.apps = {app.package: app(system, version) for app in APPS}
        system.go_home()
        system.catch_up(everything=True)
        self._compositor = Compositor(system, size, self._soft_key, inset)
        self._shown: Composition | None = None
        self._changed, self._tick = True, 0
        self._faults = Faults(system)
        for name in faults:
            self._faults.sow(name)

    def frame(self) -> Frame:
        return self._look().frame

    def picture(self) -> "Image":
        return self.painter()()

    def painter(self) -> Callable[[], "Image"]:
        from dejatap.sim.draw import draw_marks

        shown = self._look()
        return partial(draw_marks, shown.frame.size, shown.marks if shown.frame.awake else ())

    def tap(self, x: int, y: int) -> None:
        with self._input():
            if scene := self._touched(x, y):
                self._tap(scene, x, y)

    def long_press(self, x: int, y: int) -> None:
        with self._input():
            if scene := self._touched(x, y):
                hold = next((mark.view.hold for mark in scene.under(x, y) if mark.view.hold), None)
                if hold:
                    hold()
                else:
                    self._tap(scene, x, y)

    def swipe(
        self, x1: int, y1: int, x2: int, y2: int, milliseconds: int, held: bool = False
    ) -> None:
        unit = self._look().active.unit
        dx, dy = (x2 - x1) / unit, (y2 - y1) / unit
        if max(abs(dx), abs(dy)) < TOUCH_SLOP:
            (self.long_press if milliseconds >= LONG_PRESS_MS else self.tap)(x1, y1)
            return
        with self._input():
            if scene := self._touched(x1, y1):
                keys.pass_keyguard(self._system)
                _drag(scene.under(x1, y1), dx, dy, 0 if held else self._run_on(dy, milliseconds))

    def _run_on(self, dy: float, milliseconds: int) -> float:
        """How far a list goes after the finger has lifted."""
        if not self._fling:
            return dy / 2 if abs(dy) > FLING_SPEED * milliseconds else 0
        speed = min(1000 * abs(dy) / max(milliseconds, 1), MOST_SPEED)
        return copysign(SPLINE * (0.35 * speed / SPLINE) ** 1.736, dy) * (speed >= LEAST_SPEED)

    def key(self, code: int, ctrl: bool = False) -> None:
        with self._input():
            keys.press(self._system, code, ctrl)

    def write(self, text: str, replace: bool) -> bool:
        with self._input():
            if field := keys.focused(self._system):
                field.all_selected |= replace
                field.insert(text)
            return field is not None

    def installed(self) -> Sequence[Installed]:
        return [app.listing() for app in self._system.apps.values() if app.package != LAUNCHER]

    def launch(self, package: str) -> None:
        with self._input():
            if package in self._system.apps:
                self._system.launch(package)

    def stop(self, package: str) -> None:
        with self._change():
            if package in self._system.apps and package != LAUNCHER:
                self._system.stop(package)

    def clear(self, package: str) -> None:
        self.stop(package)
        if package in self._system.apps and package != LAUNCHER:
            self._system.apps[package].fields.clear()
            self._system.apps[package].install()

    def open_link(self, package: str, url: str) -> None:
        with self._input():
            self._system.launch(package)
            self._system.front.follow(url)

    def take_toast(self) -> str | None:
        self._catch_up()
        toast, self._system.toast = self._system.toast, None
        return toast

    def settle(self) -> None:
        self._changed |= self._system.catch_up(everything=True)

    def update_app(self, package: str, version: int = 2) -> None:
        """Close the app and install another version. Its data stays."""
        if package not in self._system.apps:
            known = ", ".join(self._system.apps)
            raise ValueError(f"{package!r} is not installed. Choose from: {known}.")
        with self._change():
            self._system.apps[package].version = version
            self._system.stop(package)

    def arm(self, fault: str, after: int = 0, on: str = "", **options: Any) -> None:
        """Fire a fault after that many more inputs, or on the tap of a control whose text,
        description or id is `on`. `every=N` repeats it. One that needs an app in front,
        or a tap, waits for it.
        """
        with self._change():
            self._faults.arm(fault, after, on, **options)

    def control(self, name: str, **options: Any) -> None:
        """Do one of `CONTROLS`."""
        if name not in CONTROLS:
            raise ValueError(f"There is no control {name!r}. Choose from: {', '.join(CONTROLS)}.")
        try:
            signature(CONTROLS[name]).bind(self._system, **options)
        except TypeError as error:
            raise ValueError(f"The control {name!r} {error}.") from None
        with self._change():
            CONTROLS[name](self._system, **options)

    def where(self, label: str) -> Box | None:
        """Where those words are drawn, whether or not the tree has them. For judges."""
        marks = reversed(self._look().marks)
        return next((m.visible for m in marks if label in (m.view.text, m.view.glyph)), None)

    def state(self) -> dict[str, Any]:
        self._catch_up()
        system = self._system
        return {
            "front": system.front_package,
            "page": system.front.pages[-1].name,
            "covers": [page.name for page in (*system.front.covers, *system.covers)],
            "loading": system.front.pages[-1].loading,
            "keyboard": system.keyboard and keys.focused(system) is not None,
            "awake": system.awake,
            "locked": any(page.name == "keyguard" for page in system.covers),
            "online": system.online,
            "rotation": 1 if system.pages()[0].landscape else system.rotation,
            "grants": list(system.grants),
            "calls": list(system.calls),
            "wall_taps": list(system.wall_taps),
            "faults": list(system.fired),
            "apps": {package: app.state() for package, app in system.apps.items()},
        }

    def _catch_up(self) -> None:
        self._changed |= self._system.catch_up()

    def _look(self) -> Composition:
        self._catch_up()
        system = self._system
        tick = int(system.now() // (1 if system.top.ticking else 60))
        if self._shown is None or (
            not system.transitions and (self._changed or tick != self._tick)
        ):
            self._shown = self._compositor.compose()
            self._changed, self._tick = False, tick
        return self._shown

    @contextmanager
    def _change(self) -> Iterator[None]:
        self._catch_up()
        yield
        self._changed = True

    @contextmanager
    def _input(self) -> Iterator[None]:
        with self._change():
            yield
            self._faults.count_input()

    def _touched(self, x: int, y: int) -> Scene | None:
        shown = self._look()
        if self._system.transitions or not keys.responsive(self._system):
            return None
        return shown.keyboard if shown.keyboard and y >= shown.keyboard.box[1] else shown.active

    def _tap(self, scene: Scene, x: int, y: int) -> None:
        system, target = self._system, scene.target(x, y)
        for mark in scene.under(x, y):
            if mark.view.slide:
                mark.view.slide((x - mark.box[0]) / (mark.box[2] - mark.box[0]))
                return
        if target is None:
            if system.top.shape != "full" and not any(scene.under(x, y)):
                system.back()
            return
        bent = self._faults.bend_tap(scene, target)
        if bent is True:
            self._changed = True
            bent = self._look().active.target(x, y) or False
        if isinstance(bent, Mark) and bent.view.enabled:
            if bent.view.field:
                system.top.focus, system.keyboard = bent.view.field, True
            elif bent.view.tap:
                bent.view.tap()

    def _soft_key(self, name: str) -> None:
        keys.press(self._system, keys.SOFT_KEYS[name], ctrl=False)


def _drag(marks: Iterable[Mark], dx: float, dy: float, run_on: float) -> None:
    for view in (mark.view for mark in marks):
        if abs(dx) > abs(dy) and view.flick:
            view.flick(1 if dx < 0 else -1)
            return
        if abs(dy) >= abs(dx) and view.turn:
            view.turn(-dy - run_on)
            return
        if abs(dy) >= abs(dx) and view.scroll:
            if dy > 0 and not view.scroll.offset and view.scroll.refresh:
                view.scroll.refresh()
            view.scroll.offset -= dy + run_on
            return
        if view.bg == SCRIM:
            return
