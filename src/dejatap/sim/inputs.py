"""The inputs that reach the phone, and the log that keeps them."""

import json
from dataclasses import MISSING, dataclass, fields
from pathlib import Path
from typing import Any

from dejatap.sim.display import Display
from dejatap.sim.options import SimError

FORMAT = 1
NAMED_KEYS = {3: "home", 4: "back", 66: "enter"}
TYPES = {
    "tap",
    "long_press",
    "swipe",
    "type",
    "key",
    "launch",
    "stop",
    "clear",
    "link",
    *NAMED_KEYS.values(),
}


@dataclass(frozen=True)
class Input:
    type: str
    via: str = ""
    """The way it came: uiautomator2, input, ime, portal, am, monkey or finger."""
    x: int | None = None
    y: int | None = None
    """Of a touch. Text that has them was set by a call that taps the field first."""
    text: str | None = None
    x2: int = 0
    y2: int = 0
    milliseconds: int = 0
    held: bool = False
    code: int = 0
    ctrl: bool = False
    replace: bool = False
    package: str = ""
    activity: str = ""
    """Of a launch by any icon but the app's first."""
    link: str = ""

    def apply(self, display: Display) -> bool:
        """False when text found no field."""
        x, y = self.x or 0, self.y or 0
        match self.type:
            case "tap":
                display.tap(x, y)
            case "long_press":
                display.long_press(x, y)
            case "swipe":
                display.swipe(x, y, self.x2, self.y2, self.milliseconds, self.held)
            case "type":
                if self.x is not None:
                    display.tap(x, y)
                return display.write(self.text or "", self.replace)
            case "launch":
                display.launch(self.package)
            case "stop":
                display.stop(self.package)
            case "clear":
                display.clear(self.package)
            case "link":
                display.open_link(self.package, self.link)
            case _:
                display.key(self.code, self.ctrl)
        return True

    def line(self) -> dict[str, Any]:
        values = {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if field.default in (MISSING, None) or getattr(self, field.name) != field.default
        }
        return values | {"format": FORMAT}


class InputLog:
    """One phone's inputs as JSON lines. A new phone starts the file afresh."""

    def __init__(self, path: Path, restore: bool) -> None:
        self._path = path
        try:
            # Read even when not restoring, so that a file that is no log is never overwritten.
            lines = path.read_bytes().split(b"\n") if path.is_file() else [b""]
            if len(lines) == 1 and lines[0]:
                raise ValueError
            # What follows the last newline was cut short by a crash.
            earlier = [_parse(line) for line in lines[:-1]]
            self.earlier = earlier if restore else []
            with path.open("ab") as file:
                if path.is_file():
                    file.truncate(sum(len(line) + 1 for line in lines[: len(self.earlier)]))
        except OSError as error:
            raise SimError(f"Cannot write {path}: {error.strerror}. Name another log.") from None
        except (ValueError, TypeError, AttributeError):
            raise SimError(f"{path} is no log of a virtual phone. Name another file.") from None

    def append(self, line: dict[str, Any]) -> None:
        with self._path.open("ab") as file:
            text = json.dumps(line, ensure_ascii=False) + "\n"
            file.write(text.encode("utf-8", "backslashreplace"))


def _parse(line: bytes) -> Input:
    values = json.loads(line)
    if values.get("format") != FORMAT or values.get("type") not in TYPES:
        raise ValueError
    return Input(**{f.name: values[f.name] for f in fields(Input) if f.name in values})
