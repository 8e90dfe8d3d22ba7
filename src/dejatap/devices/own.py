"""Driving a user's own `Device`: what it lacks gets a default, or an error that names it."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from inspect import iscoroutinefunction, signature
from typing import Any

from dejatap.devices.android.names import choose_app
from dejatap.devices.protocol import App, Device, Key, Point
from dejatap.errors import ActionError, DejatapError, DeviceLost, InputError, SetupError
from dejatap.screen import Element, Node, Screen

_FIX = "See Your own device, in docs/python.md."
_NEEDED = ("read", "tap")
_PARAMETERS = {
    "read": (),
    "tap": ("x", "y"),
    "type": ("text", "append"),
    "long_press": ("x", "y"),
    "swipe": ("x1", "y1", "x2", "y2"),
    "hold": ("x", "y", "seconds"),
    "drag": ("x1", "y1", "x2", "y2"),
    "double_tap": ("x", "y"),
    "pinch": ("x", "y", "start", "end"),
    "clipboard": (),
    "back": (),
    "hide_keyboard": (),
    "press": ("key",),
    "screenshot": (),
    "apps": (),
    "open_app": ("app",),
    "close_app": ("app",),
    "now": (),
}
# The built-in actions that need one of these methods.
_ACTIONS = {
    "type": ("type",),
    "long_press": ("long_press",),
    "swipe": ("swipe",),
    "scroll": ("swipe",),
    "scroll_to": ("swipe",),
    "press": ("press", "back", "hide_keyboard"),
    **{name: (name,) for name in ("drag", "double_tap", "pinch", "clipboard")},
    "open_app": ("open_app",),
    "close_app": ("close_app",),
}


class OwnDevice:
    def __init__(self, device: Device) -> None:
        self._device = device
        self.name = self.address = getattr(device, "name", "")
        self._front, self._keyboard = "", False
        lacking = [_written(name) for name in _NEEDED if not self._has(name)]
        if not (isinstance(self.name, str) and self.name):
            lacking.insert(0, "a name")
        if lacking:
            raise InputError(
                f"This {type(device).__name__} is no device: it lacks {', '.join(lacking)}.", _FIX
            )
        for name in filter(self._has, _PARAMETERS):
            if iscoroutinefunction(getattr(device, name)):
                raise InputError(f"The {name} of {self.name} is async, and must not be.", _FIX)
            try:
                signature(getattr(device, name)).bind(*_PARAMETERS[name])
            except TypeError:
                raise InputError(
                    f"The {name} of {self.name} cannot be called as {_written(name)}.", _FIX
                ) from None

    @property
    def impossible(self) -> list[str]:
        """The built-in actions that this device has no method for."""
        return [action for action, needs in _ACTIONS.items() if not any(map(self._has, needs))]

    def read(self) -> Screen:
        root = self._get("read", Node)
        self._front = root.app or self.name
        screen = Screen.from_nodes(replace(root, app=self._front))
        self._keyboard = screen.keyboard is not None
        return screen

    def screenshot(self) -> bytes | None:
        return self._get("screenshot", bytes, type(None)) if self._has("screenshot") else None

    def toast(self) -> str | None:
        return None

    def tap(self, point: Point) -> None:
        self._call("tap", *point)

    def long_press(self, point: Point) -> None:
        self._call("long_press", *point)

    def swipe(self, start: Point, end: Point, fling: bool = True) -> None:
        self._call("swipe", *start, *end)

    def hold(self, point: Point, seconds: float) -> None:
        self._call("hold", *point, seconds)

    def drag(self, start: Point, end: Point) -> None:
        self._call("drag", *start, *end)

    def double_tap(self, point: Point) -> None:
        self._call("double_tap", *point)

    def pinch(self, centre: Point, start: int, end: int) -> None:
        self._call("pinch", *centre, start, end)

    def clipboard(self) -> str:
        text: str = self._get("clipboard", str)
        return text

    def press(self, key: Key) -> None:
        if key != "back":
            self._call("press", key)
        elif self._keyboard and self._has("hide_keyboard"):
            # To a model and in a skill, back under a keyboard closes it and nothing else.
            self.hide_keyboard()
        else:
            self._call("back")

    def hide_keyboard(self) -> None:
        self._keyboard = False
        self._call("hide_keyboard")

    def type(self, text: str, field: Element | None, append: bool = False) -> None:
        self._call("type", text, append)

    def find_app(self, name: str) -> App:
        if not self._has("apps"):
            # With no list, a name is the app's id; with no way to open one, there is only one.
            return App(name if self._has("open_app") else self._front or self.read().app, name)
        apps = self._get("apps", Mapping)
        if name in apps:
            return App(name, name)
        labels = {app: [said] if isinstance(said, str) else said for app, said in apps.items()}
        return choose_app(name, labels)

    def open_app(self, package: str) -> None:
        self._call("open_app", package)

    def close_app(self, package: str) -> None:
        self._call("close_app", package)

    def app_labels(self, package: str) -> list[str]:
        said = self._get("apps", Mapping).get(package, []) if self._has("apps") else package
        return [said] if isinstance(said, str) else list(said)

    def app_version(self, package: str) -> str:
        return ""

    def now(self) -> datetime:
        now: datetime = self._get("now", datetime) if self._has("now") else datetime.now()
        return now if now.tzinfo else now.astimezone()

    def wake(self) -> bool:
        return True

    def reconnect(self) -> None:
        """The next reading is the try."""

    def close(self) -> None:
        """Whoever made the object lets it go."""

    def _has(self, name: str) -> bool:
        return callable(getattr(self._device, name, None))

    def _get(self, name: str, *kinds: Any) -> Any:
        given = self._call(name)
        if not isinstance(given, kinds):
            raise SetupError(
                f"{_written(name)} of {self.name} gave a {given.__class__.__name__},"
                f" not a {kinds[0].__name__}.",
                _FIX,
            )
        return given

    def _call(self, name: str, *given: object) -> Any:
        if not self._has(name):
            raise ActionError(f"{self.name} has no {_written(name)}.", fix="Find another way.")
        try:
            return getattr(self._device, name)(*given)
        except DejatapError:
            raise
        except NotImplementedError as error:
            raise ActionError(f"{self.name} cannot do that {name}. {error}".strip()) from error
        except Exception as error:
            # Nothing says how far an input got, so it counts as one that may have arrived.
            raise DeviceLost(f"The {name} of {self.name} failed: {error!r}.", _FIX) from error


def _written(name: str) -> str:
    return f"{name}({', '.join(_PARAMETERS[name])})"
