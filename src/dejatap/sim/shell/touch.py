"""`input`, which makes touches and keys, and `getevent`, which shows a person's."""

import itertools
import queue
import re
import time
from collections.abc import Iterator
from dataclasses import replace

from dejatap.sim import keys
from dejatap.sim.inputs import Input
from dejatap.sim.phone import InjectionRefused, Phone
from dejatap.sim.shell.call import Call, Program

VIA = "input"
PANEL = "/dev/input/event2"
_SOURCES = ("touchscreen", "keyboard", "touchpad", "mouse", "dpad", "stylus")
_CODES = {
    "SYN_REPORT": ("EV_SYN", 0, 0),
    "BTN_TOUCH": ("EV_KEY", 1, 0x14A),
    "ABS_MT_POSITION_X": ("EV_ABS", 3, 0x35),
    "ABS_MT_POSITION_Y": ("EV_ABS", 3, 0x36),
    "ABS_MT_TRACKING_ID": ("EV_ABS", 3, 0x39),
}
_DEVICES = (
    'add device 1: /dev/input/event0\n  name:     "gpio-keys"',
    f'add device 2: {PANEL}\n  name:     "touchscreen"',
)


def input_(call: Call) -> int:
    args = call.args[1:] if call.args[0] in _SOURCES else call.args
    verb, *rest = args[2:] if args[0] == "-d" else args
    call.spend(call.phone.latency.shell_input)
    try:
        if verb == "text":
            return _text(call, rest[0])
        if verb in ("tap", "swipe", "draganddrop"):
            return _gesture(call, verb, [int(float(number)) for number in rest])
        if verb == "keyevent" or (verb == "keycombination" and call.phone.profile.sdk >= 31):
            names = replace(call, args=rest).operands("--delay", "--duration", "-t")
            return _keys(call, verb, [keys.code_of(name) for name in names])
        if verb == "motionevent" and call.phone.profile.sdk >= 29:
            call.phone.move_finger(VIA, rest[0].upper(), (int(float(rest[1])), int(float(rest[2]))))
            return 0
    except InjectionRefused as error:
        return _thrown(call, verb, str(error))
    except (ValueError, IndexError):
        return _thrown(call, verb, "java.lang.IllegalArgumentException: Invalid arguments")
    if call.phone.profile.sdk < 31:
        return call.fail(f"Error: Unknown command: {verb}", "Usage: input <command>", status=0)
    return call.fail(f"Unknown command: {verb}", status=255)


def _thrown(call: Call, verb: str, error: str) -> int:
    return call.fail("", f"Exception occurred while executing '{verb}':", error, status=255)


def _text(call: Call, text: str) -> int:
    if not re.fullmatch(r"[ -~\t\n]*", text):
        error = "java.lang.NullPointerException: Attempt to get length of null array"
        return _thrown(call, "text", error)
    for piece in re.findall(r"[\t\n]|[^\t\n]+", text.replace("%s", " ")):
        if piece in "\t\n":
            call.phone.press(VIA, keys.CODES["TAB" if piece == "\t" else "ENTER"])
        else:
            call.phone.write(VIA, piece)
    return 0


def _gesture(call: Call, verb: str, numbers: list[int]) -> int:
    x, y, x2, y2, ms = [*numbers[:2] * 2, 0] if verb == "tap" else [*numbers, 300][:5]
    call.spend(call.phone.latency.gesture * ms / 1000)
    call.phone.touch(VIA, (x, y), (x2, y2), ms)
    return 0


def _keys(call: Call, verb: str, codes: list[int]) -> int:
    ctrl_keys = {keys.CODES["CTRL_LEFT"], keys.CODES["CTRL_RIGHT"]}
    ctrl = verb == "keycombination" and bool(ctrl_keys & set(codes))
    for code in codes:
        if code not in ctrl_keys:
            call.phone.press(VIA, code, ctrl)
    return 0


def getevent(call: Call) -> int:
    if "p" in call.letters or "i" in call.letters:
        return _describe(call)
    named = call.operands("-c")
    touches: queue.SimpleQueue[Input | None] = queue.SimpleQueue()
    call.console.hangup.then(lambda: touches.put(None))
    watcher = touches.put
    with call.phone.lock:
        call.phone.touch_watchers.append(watcher)
    try:
        if not named and "q" not in call.letters:
            call.say(*_DEVICES)
        events = _events(call.phone, (t for t in iter(touches.get, None) if named in ([], [PANEL])))
        for moment, name, value in itertools.islice(events, int(call.option("-c") or 0) or None):
            stamp = f"[{moment:15.6f}] " if "t" in call.letters else ""
            call.say(stamp + ("" if named else f"{PANEL}: ") + _event(call, name, value))
    finally:
        with call.phone.lock:
            call.phone.touch_watchers.remove(watcher)
    return 0


def _event(call: Call, name: str, value: int) -> str:
    kind, kind_code, code = _CODES[name]
    if "l" not in call.letters:
        return f"{kind_code:04x} {code:04x} {value:08x}"
    shown = ("UP", "DOWN")[value] if name == "BTN_TOUCH" else f"{value:08x}"
    return f"{kind:<12} {name:<20} {shown:<20}"


def _maxima(phone: Phone) -> list[int]:
    sides = phone.profile.physical_size or phone.natural_size()
    return [phone.profile.touch_max or side - 1 for side in sides]


def _describe(call: Call) -> int:
    def label(name: str) -> str:
        return f"{name:<22}" if "l" in call.letters else f"{_CODES[name][2]:04x}  "

    names = ("ABS_MT_POSITION_X", "ABS_MT_POSITION_Y", "ABS_MT_TRACKING_ID")
    axes = [
        f"{label(name)}: value 0, min 0, max {most}, fuzz 0, flat 0, resolution 0"
        for name, most in zip(names, [*_maxima(call.phone), 65535], strict=True)
    ]
    return call.say(
        _DEVICES[0],
        "  events:\n    KEY (0001): KEY_VOLUMEDOWN        KEY_VOLUMEUP          KEY_POWER",
        "  input props:\n    <none>",
        _DEVICES[1],
        "  events:",
        *([f"    KEY (0001): {label('BTN_TOUCH')}"] if call.phone.profile.btn_touch else []),
        "    ABS (0003): " + "\n                ".join(axes),
        "  input props:\n    INPUT_PROP_DIRECT",
    )


def _on_panel(phone: Phone, x: float, y: float) -> list[int]:
    """The panel knows nothing of rotation, and has a scale of its own."""
    width, height = phone.natural_size()
    turned = [(x, y), (width - 1 - y, x), (width - 1 - x, height - 1 - y), (y, height - 1 - x)]
    axes = zip(turned[phone.frame().rotation], (width, height), _maxima(phone), strict=True)
    return [max(0, min(most, int((at + 0.5) * (most + 1) / side))) for at, side, most in axes]


def _events(phone: Phone, touches: Iterator[Input]) -> Iterator[tuple[float, str, int]]:
    last, moment = {"X": -1, "Y": -1}, 0.0
    for number, touch in enumerate(touches):
        x, y = touch.x or 0, touch.y or 0
        moves = 4 if touch.type == "swipe" else 0
        seconds = {"tap": 0.06, "long_press": 0.8}.get(touch.type, touch.milliseconds / 1000)
        moment = max(moment, time.monotonic())
        yield moment, "ABS_MT_TRACKING_ID", number
        for move in range(moves + 1):
            share = move / (moves or 1)
            point = _on_panel(phone, x + (touch.x2 - x) * share, y + (touch.y2 - y) * share)
            for axis, value in zip("XY", point, strict=True):
                # The kernel leaves out an axis that has not changed, even between touches.
                if last[axis] != value:
                    last[axis] = value
                    yield moment + seconds * share, f"ABS_MT_POSITION_{axis}", value
            if move == 0 and phone.profile.btn_touch:
                yield moment, "BTN_TOUCH", 1
            yield moment + seconds * share, "SYN_REPORT", 0
        moment += seconds
        yield moment, "ABS_MT_TRACKING_ID", 0xFFFFFFFF
        if phone.profile.btn_touch:
            yield moment, "BTN_TOUCH", 0
        yield moment, "SYN_REPORT", 0


PROGRAMS: dict[str, Program] = {"input": input_, "getevent": getevent}
