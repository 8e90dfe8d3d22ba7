"""A person's fingers on the phone, as they come."""

import math
import socket
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from threading import Event
from typing import Literal

from dejatap.devices.android import getevent
from dejatap.devices.android.device import AndroidDevice
from dejatap.devices.android.getevent import Panel, Place, Stroke
from dejatap.devices.protocol import Driver, Point
from dejatap.errors import SetupError
from dejatap.screen import Screen

Kind = Literal["tap", "long_press", "swipe", "back", "home"]
Box = tuple[int, ...]

# As shares of the display's short side, which is about 400 dp. Android takes a finger to have
# moved after 8 dp, and gives gestures the outer 24 dp.
SLOP = 0.02
EDGE = 0.06
LONG_PRESS_SECONDS = 0.5
GESTURE_NAVIGATION = "2"
# Short enough for Ctrl-C to be noticed on Windows, where it does not interrupt a socket.
LISTEN_SECONDS = 0.5
START_SECONDS = 5
KEYS: dict[str, Kind] = {"KEY_BACK": "back", "KEY_HOME": "home", "KEY_HOMEPAGE": "home"}
BUTTONS: dict[str, Kind] = {"back": "back", "home": "home"}


@dataclass(frozen=True)
class Touch:
    """In screen pixels. A hardware key is at (0, 0)."""

    kind: Kind
    start: Point
    end: Point
    at: float = field(default_factory=time.monotonic, compare=False)
    """When the finger came down."""


@dataclass(frozen=True)
class Navigation:
    """How this phone goes back and home: by swipes from its edges, or by buttons on a bar."""

    gestures: bool
    buttons: Mapping[Kind, Box]
    rotation: int = 0


def watch(device: Driver, stop: Event | None = None) -> Generator[Touch, None, None]:
    """Every touch from now on, until the generator is closed or another thread sets `stop`."""
    if not isinstance(device, AndroidDevice):
        raise SetupError(
            f"Touches cannot be watched on {device.name}.", fix="Teach on an Android phone."
        )
    panels = getevent.panels(device.link.shell("getevent -lp"))
    if not panels:
        raise SetupError(
            f"{device.name} shows no touch screen to adb.",
            fix="Run the task with a model instead, or teach from a recording.",
        )
    screen = device.read()
    mode = device.link.shell("settings get secure navigation_mode")
    navigation = Navigation(mode == GESTURE_NAVIGATION, _buttons(screen), screen.rotation)
    stream = device.link.open("shell:getevent -lt")
    # It names its devices once it listens. A touch made before that would be lost.
    stream.settimeout(START_SECONDS)
    with suppress(OSError):
        stream.recv(1, socket.MSG_PEEK)
    return _touches(device, stream, stop or Event(), panels, navigation)


def interpret(stroke: Stroke, size: Point, rotation: int, navigation: Navigation) -> Touch:
    """What a stroke means on a display that has this size at this rotation."""
    points = [_pixel(place, size, rotation) for place in stroke.path]
    start, end = points[0], points[-1]
    if any(math.dist(start, point) > SLOP * min(size) for point in points):
        return Touch(_gesture(start, end, size) if navigation.gestures else "swipe", start, end)
    if rotation == navigation.rotation:
        for kind, (left, top, right, bottom) in navigation.buttons.items():
            if left <= start[0] < right and top <= start[1] < bottom:
                return Touch(kind, start, start)
    return Touch("long_press" if stroke.seconds >= LONG_PRESS_SECONDS else "tap", start, start)


def _touches(
    device: AndroidDevice,
    stream: socket.socket,
    stop: Event,
    panels: Mapping[str, Panel],
    navigation: Navigation,
) -> Generator[Touch, None, None]:
    with stream, device.link.talking():
        for event in getevent.events(_lines(stream, stop), panels):
            if isinstance(event, Stroke):
                at = time.monotonic() - event.seconds
                rotation = device.display.rotation()
                touch = interpret(event, device.display.size(rotation), rotation, navigation)
                yield replace(touch, at=at)
            elif event in KEYS:
                yield Touch(KEYS[event], (0, 0), (0, 0))


def _lines(stream: socket.socket, stop: Event) -> Iterator[str]:
    stream.settimeout(LISTEN_SECONDS)
    rest = b""
    while not stop.is_set():
        try:
            chunk = stream.recv(1 << 16)
        except TimeoutError:
            continue
        if not chunk:
            raise ConnectionError("its touch events stopped")
        *lines, rest = (rest + chunk).split(b"\n")
        yield from (line.decode("utf-8", "replace") for line in lines)


def _pixel(place: Place, size: Point, rotation: int) -> Point:
    x, y = place
    for _ in range(rotation):
        x, y = y, 1 - x
    return min(round(x * size[0]), size[0] - 1), min(round(y * size[1]), size[1] - 1)


def _gesture(start: Point, end: Point, size: Point) -> Kind:
    edge = EDGE * min(size)
    across, down = end[0] - start[0], end[1] - start[1]
    if abs(across) > abs(down):
        inward = start[0] < edge if across > 0 else start[0] > size[0] - edge
        return "back" if inward else "swipe"
    return "home" if down < 0 and start[1] > size[1] - edge else "swipe"


def _buttons(screen: Screen) -> dict[Kind, Box]:
    parts = (part for bar in screen.bars for part in bar.walk())
    return {BUTTONS[part.id]: part.bounds for part in parts if part.id in BUTTONS}
