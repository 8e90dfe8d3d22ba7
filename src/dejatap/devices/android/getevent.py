"""Turns what `getevent` prints into strokes of a finger and presses of a key. Pure."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

Place = tuple[float, float]
"""On the unrotated display, each coordinate from 0 to 1."""

X, Y = "ABS_MT_POSITION_X", "ABS_MT_POSITION_Y"
LIFTED = "ffffffff"
_EVENT = re.compile(
    r"\[\s*(\d{1,12}\.\d{1,9})\]\s+(?:(\S+):\s+)?(EV_\w+)\s+(\w+)\s+(\w{1,8})\s*$", re.ASCII
)
_AXIS = re.compile(rf"({X}|{Y})\s*:.*?min (-?\d{{1,10}}), max (\d{{1,10}})", re.ASCII)
_HEX = re.compile(r"[0-9a-fA-F]+")


@dataclass(frozen=True)
class Panel:
    """The raw values that a touch screen reports."""

    x: range
    y: range

    def place(self, x: int, y: int) -> Place:
        return _fraction(x, self.x), _fraction(y, self.y)


@dataclass(frozen=True)
class Stroke:
    path: tuple[Place, ...]
    seconds: float


def panels(listing: str) -> dict[str, Panel]:
    """The touch screens in the output of `getevent -lp`, by their path."""
    found = {}
    for block in re.split(r"add device \d+: *", listing)[1:]:
        axes = {axis: range(int(low), int(high) + 1) for axis, low, high in _AXIS.findall(block)}
        if axes.get(X) and axes.get(Y):
            found[block.split()[0]] = Panel(axes[X], axes[Y])
    return found


def events(lines: Iterable[str], screens: Mapping[str, Panel]) -> Iterator[Stroke | str]:
    """Each stroke of one finger, and each key's name, in the output of `getevent -lt`."""
    trackers = {path: _Tracker(panel) for path, panel in screens.items()}
    for line in lines:
        found = _EVENT.search(line)
        if not found:
            continue
        time, path, _, code, value = found.groups()
        if code.startswith("KEY_"):
            if value == "UP":
                yield code
            continue
        tracker = trackers.get(path or next(iter(trackers), ""))
        if tracker and (stroke := tracker.feed(float(time), code, value)):
            yield stroke


@dataclass
class _Tracker:
    """The kernel reports only what changed, so each slot's axes carry over to its next touch."""

    panel: Panel
    slot: int = 0
    axes: dict[tuple[int, str], int] = field(default_factory=dict)
    fingers: set[int] = field(default_factory=set)
    path: list[Place] = field(default_factory=list)
    began: float = 0
    pressed: bool = False
    spoilt: bool = False

    def feed(self, time: float, code: str, value: str) -> Stroke | None:
        if code == "SYN_REPORT":
            return self._report(time)
        if code == "SYN_DROPPED":
            self.spoilt = True
        elif code == "BTN_TOUCH" and value == "UP":
            self.fingers.clear()
            self.pressed = False
        elif code == "BTN_TOUCH":
            self.pressed = True
        elif _HEX.fullmatch(value):
            self._axis(code, value)
        return None

    def _axis(self, code: str, value: str) -> None:
        if code == "ABS_MT_SLOT":
            self.slot = int(value, 16)
        elif code == "ABS_MT_TRACKING_ID" and value == LIFTED:
            self.fingers.discard(self.slot)
        elif code == "ABS_MT_TRACKING_ID":
            self.fingers.add(self.slot)
        elif code in (X, Y):
            self.axes[self.slot, code] = int(value, 16)

    def _report(self, time: float) -> Stroke | None:
        if self.pressed:
            # Older panels have no tracking ids.
            self.fingers, self.pressed = self.fingers or {self.slot}, False
        if not self.fingers:
            path, spoilt = tuple(self.path), self.spoilt
            self.path, self.spoilt = [], False
            return Stroke(path, time - self.began) if path and not spoilt else None
        # A pinch is no tap, and no swipe.
        self.spoilt |= len(self.fingers) > 1
        slot = min(self.fingers)
        if (slot, X) in self.axes and (slot, Y) in self.axes:
            if not self.path:
                self.began = time
            self.path.append(self.panel.place(self.axes[slot, X], self.axes[slot, Y]))
        return None


def _fraction(raw: int, values: range) -> float:
    return (min(max(raw, values[0]), values[-1]) - values.start) / (values.stop - values.start)
