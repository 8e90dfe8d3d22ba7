"""One phone: its display, its system, and the gate that every input passes."""

import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from dejatap.sim import furniture, keys, mishaps
from dejatap.sim.display import Display, Frame, Installed
from dejatap.sim.dumps import texts_at
from dejatap.sim.inputs import NAMED_KEYS, Input, InputLog
from dejatap.sim.mishaps import Armed, LinkDropped, Mishaps, ReplySpoilt
from dejatap.sim.options import LATENCIES, SimError, SimOptions, names
from dejatap.sim.profiles import profile_named
from dejatap.sim.recording import Recording
from dejatap.sim.system import System

INJECTION_REFUSED = (
    "java.lang.SecurityException: "
    "Injecting to another application requires INJECT_EVENTS permission"
)
# Android's default long-press time-out.
LONG_PRESS_MS = 400
# A finger that moves less than this has not swiped: 8 dp at 420 dpi.
TOUCH_SLOP = 21
# Keeps memory flat over a day of runs.
KEPT = 50_000
# As on Xiaomi's phones. It has no pages here.
CONTACTS = Installed(
    "com.android.contacts",
    "联系人",
    ".activities.PeopleActivity",
    "1.0",
    system=True,
    more_icons=((".activities.TwelveKeyDialer", "电话"),),
)
T = TypeVar("T")


class InjectionRefused(Exception):
    """The vendor allows no simulated input."""


class Phone:
    def __init__(self, options: SimOptions, drop: Callable[[float | None], None]) -> None:
        self.profile = profile_named(options.profile)
        self.latency = LATENCIES[options.latency or "none"]
        self.serial = f"DEJATAP{options.seed:08d}"
        self.lock = threading.RLock()
        self.system = System(self.profile)
        self.inputs: deque[dict[str, Any]] = deque(maxlen=KEPT)
        self.commands: deque[list[str]] = deque(maxlen=KEPT)
        self.touch_watchers: list[Callable[[Input], None]] = []
        self._drop = drop
        self._rendered: tuple[Frame | None, dict[Hashable, Any]] = None, {}
        self._finger_down: tuple[tuple[int, int], float] | None = None
        faults = names(options.faults)
        seeded = [name for name in mishaps.FAULTS if name in faults or "all" in faults]
        self.mishaps = Mishaps(seeded, options.seed)
        self._new_display = partial(self._display, options, [n for n in faults if n not in seeded])
        self.display = self._new_display()
        self.launcher = self._launcher()
        self._log = InputLog(Path(options.log), options.restore) if options.log else None
        for given in self._log.earlier if self._log else ():
            self._apply(given)
            self.display.settle()

    def _display(self, options: SimOptions, faults: list[str]) -> Display:
        inset = furniture.BAR_SHARE * self.profile.launcher_bar
        if options.recording is not None:
            _check_faults(faults, ())
            return Recording(Path(options.recording), self.latency, inset)
        from dejatap.sim.handset import Handset

        _check_faults(faults, tuple(Handset.FAULTS))
        return Handset(
            seed=options.seed,
            size=options.pixels() or self.profile.size,
            version=options.app_version,
            faults=tuple(Handset.FAULTS if "all" in faults else faults),
            page_delay=self.latency.page,
            launch_delay=self.latency.launch,
            fling=self.profile.fling,
            inset=inset,
        )

    def renew_apps(self) -> None:
        """The apps are as at first. Android's own state stays, and so do a host's connections."""
        self.display = self._new_display()
        self.inputs.clear()

    def _launcher(self) -> Installed:
        package = self.display.launcher if isinstance(self.display, Recording) else ""
        frame = self.display.frame()
        activity = f"{package}.MainActivity" if package else frame.activity
        return Installed(package or frame.package, "Home", activity, "1.0", system=True)

    def frame(self) -> Frame:
        with self.lock:
            return self.display.frame()

    def render(self, form: Hashable, make: Callable[[Frame], T]) -> T:
        """The frame in some form, made once however often a host polls a still display."""
        with self.lock:
            frame = self.display.frame()
            if self._rendered[0] is not frame:
                self._rendered = frame, {}
            if form not in self._rendered[1]:
                self._rendered[1][form] = make(frame)
            return cast(T, self._rendered[1][form])

    def natural_size(self) -> tuple[int, int]:
        frame = self.frame()
        return frame.size[::-1] if frame.rotation % 2 else frame.size

    def installed(self) -> dict[str, Installed]:
        with self.lock:
            # The launcher has no icon of its own.
            listed = [dataclasses.replace(self.launcher, activity=""), *self.display.installed()]
            listed += [CONTACTS] if self.profile.two_icons else []
            apps = {app.package: app for app in listed} | self.system.tools
            return {name: app for name, app in apps.items() if name not in self.system.removed}

    def put_setting(self, space: str, name: str, value: str) -> None:
        with self.lock:
            self.system.settings[space][name] = value
            if name == "user_rotation" and not isinstance(self.display, Recording):
                self.apps().control("rotate", rotation=int(value))

    def now(self) -> float:
        return time.time() + self.system.clock_offset

    def touch(
        self,
        via: str,
        start: tuple[int, int],
        end: tuple[int, int],
        ms: int = 0,
        held: bool = False,
    ) -> None:
        """One finger down, perhaps moved, and up again."""
        if max(abs(end[0] - start[0]), abs(end[1] - start[1])) >= TOUCH_SLOP:
            self.deliver(
                Input("swipe", via, *start, x2=end[0], y2=end[1], milliseconds=ms, held=held)
            )
        else:
            self.deliver(Input("long_press" if ms >= LONG_PRESS_MS else "tap", via, *start))

    def move_finger(self, via: str, action: str, point: tuple[int, int]) -> None:
        """A touch that comes in pieces: DOWN, any MOVEs, and UP."""
        if action == "DOWN":
            self._finger_down = point, time.monotonic()
        elif action == "UP" and self._finger_down:
            (start, since), self._finger_down = self._finger_down, None
            self.touch(via, start, point, int((time.monotonic() - since) * 1000))

    def press(self, via: str, code: int, ctrl: bool = False) -> None:
        if code == keys.CODES["PASTE"] or (ctrl and code == keys.CODES["V"]):
            self.write(via, self.system.clipboard or "")
        elif code in keys.CHARACTERS and not ctrl:
            self.write(via, keys.CHARACTERS[code])
        else:
            code = keys.CODES["ENTER"] if code == keys.CODES["NUMPAD_ENTER"] else code
            # A field here is one paragraph, so Ctrl adds nothing to Home and End.
            ctrl = ctrl and code not in (keys.CODES["MOVE_HOME"], keys.CODES["MOVE_END"])
            self.deliver(Input(NAMED_KEYS.get(code, "key"), via, code=code, ctrl=ctrl))

    def write(self, via: str, text: str, replace: bool = False) -> bool:
        return self.deliver(Input("type", via, text=text, replace=replace))

    def deliver(self, given: Input) -> bool:
        if not self.profile.injection and given.via in ("input", "uiautomator2"):
            raise InjectionRefused(INJECTION_REFUSED)
        with self.lock:
            due = {f.name: f for f in self.mishaps.due(given, lambda: self._tapped(given))}
            if "lost_characters" in due and given.text:
                lost = self.mishaps.random.randrange(len(given.text))
                given = dataclasses.replace(given, text=given.text[:lost] + given.text[lost + 1 :])
            landed = "drop_before" not in due and self._apply(given)
            if self._log and "drop_before" not in due:
                self._log.append(self.inputs[-1])
            for fault in due.values():
                self._begin(fault)
        if "drop_before" in due or "drop_after" in due:
            raise LinkDropped
        for name in ("server_500", "dead_object"):
            if name in due:
                raise ReplySpoilt(name)
        return landed

    def _tapped(self, given: Input) -> list[str]:
        if given.type != "tap":
            return []
        return texts_at(self.display.frame(), given.x or 0, given.y or 0)

    def _apply(self, given: Input) -> bool:
        line = given.line()
        felt = self._past_furniture(given)
        if isinstance(self.display, Recording):
            step = self.display.step
            landed = felt.apply(self.display)
            line |= {"step": step, "hit": self.display.step > step}
        else:
            landed = felt.apply(self.display)
        self.inputs.append(line)
        if given.via == "finger":
            for watcher in self.touch_watchers:
                watcher(given)
        return landed

    def _past_furniture(self, given: Input) -> Input:
        if given.type != "tap" or not (self.profile.launcher_bar or self.system.preview_until):
            return given
        frame = self.display.frame()
        code = furniture.key_under(self.profile, self.system, frame, given.x or 0, given.y or 0)
        return given if code is None else Input("key", code=code)

    def arm(self, name: str, after: int, on: str, options: dict[str, Any]) -> None:
        with self.lock:
            if name in mishaps.FAULTS:
                for fault in self.mishaps.arm(name, after, on, options):
                    self._begin(fault)
            else:
                _check_faults([name], tuple(getattr(self.display, "FAULTS", ())))
                self.apps().arm(name, after=after, on=on, **options)

    def apps(self) -> Any:
        """The display, for what only the invented apps can do."""
        if isinstance(self.display, Recording):
            raise SimError("A recording has no apps to change. Start the phone without one.")
        return self.display

    def _begin(self, fault: Armed) -> None:
        match fault.name:
            case "drop_before" | "drop_after":
                self._drop(fault.options["seconds"])
            case "server_dies":
                self.end_processes()
            case "automation_held":
                self.end_processes()
                self.mishaps.hold_automation(fault.options["seconds"])
            case _:
                self.mishaps.begin(fault)

    def end_processes(self) -> None:
        for process in list(self.system.processes.values()):
            process.end()

    def claim_automation(self, client: str) -> bool:
        with self.lock:
            if self.system.automation or self.mishaps.automation_held:
                return False
            self.system.automation = client
            return True

    def state(self) -> dict[str, Any]:
        with self.lock:
            system = self.system.state() | {
                "installed": sorted(self.installed()),
                "permissions": {app: sorted(held) for app, held in self.system.permissions.items()},
                "faults": self.mishaps.fired,
            }
            return self.display.state() | {"system": system}


def _check_faults(given: list[str], of_apps: tuple[str, ...]) -> None:
    known = ("all", *of_apps, *mishaps.FAULTS)
    for name in given:
        if name not in known:
            raise SimError(f"This phone has no fault {name!r}. Choose from {', '.join(known)}.")
