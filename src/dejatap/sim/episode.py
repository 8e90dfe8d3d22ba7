"""Reads an episode recorded on a real phone: its dumps, and the action taken on each."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from dejatap.sim.display import Box, Node, Window
from dejatap.sim.options import SimError

_NEEDS = {
    "tap": ("bounds",),
    "type": ("text",),
    "swipe": ("direction", "bounds"),
    "enter": (),
    "home": (),
    "back": (),
    "stop": (),
}
_FLAGS = (
    *("checkable", "checked", "clickable", "long-clickable", "focusable", "focused"),
    *("scrollable", "password", "selected"),
)
_REFERENCES = re.compile(r"(?:&#(?:[0-9]{1,7}|x[0-9a-fA-F]{1,6});)+")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TAG = re.compile(r"<(/?)(?!hierarchy\b)[^\s<>/?!]+")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")
_KEYBOARD = re.compile(r"inputmethod|keyboard|honeyboard|swiftkey|\.input|\.ime\b")


@dataclass(frozen=True)
class Step:
    xml: str
    windows: list[Window]
    type: str
    bounds: Box = (0, 0, 0, 0)
    text: str = ""
    direction: str = ""

    @property
    def package(self) -> str:
        apps = [window for window in self.windows if window.kind == "app"] or self.windows
        return apps[-1].package if apps else ""

    @cached_property
    def focused_id(self) -> str:
        return next((node.id for node in self.nodes() if node.focused and node.id), "")

    def nodes(self) -> list[Node]:
        return [node for window in self.windows for node in window.root.walk()]


@dataclass(frozen=True)
class Episode:
    app: str
    steps: list[Step]


def read_episode(folder: Path) -> Episode:
    path = folder / "episode.json"
    try:
        data = json.loads(path.read_bytes())
        steps = [_step(folder, step) for step in data["steps"]]
        if not steps:
            raise ValueError("it is empty")
        return Episode(str(data.get("app") or steps[-1].package), steps)
    except OSError as error:
        raise SimError(
            f"Cannot read {error.filename}: {error.strerror}. "
            "A recording is a folder with episode.json and the screens that it names."
        ) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise SimError(
            f"{path} is no episode: {cause}. It needs `steps`, each a `screen` and an `action`."
        ) from None


def _step(folder: Path, step: dict[str, Any]) -> Step:
    action = step["action"]
    if action["type"] not in _NEEDS:
        raise ValueError(f"there is no action {action['type']!r}")
    values = {name: action[name] for name in _NEEDS[action["type"]]}
    left, top, right, bottom = map(int, values.get("bounds", (0, 0, 0, 0)))
    xml = (folder / step["screen"]).read_bytes().decode("utf-8-sig", "replace")
    try:
        windows = windows_of(xml)
    except ElementTree.ParseError as error:
        raise ValueError(f"{step['screen']} is no dump ({error})") from None
    text, direction = str(values.get("text", "")), str(values.get("direction", ""))
    return Step(xml, windows, action["type"], (left, top, right, bottom), text, direction)


def windows_of(xml: str) -> list[Window]:
    # Appium names each tag after a class, `$` and all, and writes an emoji as two references.
    xml = _REFERENCES.sub(_joined, _BARE_AMPERSAND.sub("&amp;", _TAG.sub(r"<\1node", xml)))
    start, end = xml.find("<hierarchy"), xml.rfind(">") + 1
    root = ElementTree.fromstring(_NOT_XML.sub(".", xml[max(start, 0) : end]))
    return [_window(child) for child in root]


def _joined(references: re.Match[str]) -> str:
    numbers = [n.strip("&#") for n in references[0].split(";")[:-1]]
    codes = [int(n[1:], 16) if n[0] == "x" else int(n) for n in numbers]
    units = "".join(chr(min(code, 0x10FFFF)) for code in codes).encode("utf-16", "surrogatepass")
    return "".join(f"&#{ord(c)};" for c in _NOT_XML.sub(".", units.decode("utf-16", "replace")))


def _window(element: ElementTree.Element) -> Window:
    package = element.get("package", "")
    if package == "com.android.systemui":
        return Window(package, "system", _node(element))
    return Window(package, "keyboard" if _KEYBOARD.search(package) else "app", _node(element))


def _node(element: ElementTree.Element) -> Node:
    get = element.get
    left, top, right, bottom = map(int, re.findall(r"-?\d+", get("bounds", "")) or "0000")
    flags: dict[str, Any] = {flag.replace("-", "_"): get(flag) == "true" for flag in _FLAGS}
    return Node(
        cls=get("class", ""),
        bounds=(left, top, right, bottom),
        text=get("text", ""),
        id=get("resource-id", ""),
        desc=get("content-desc", ""),
        hint=get("hint", ""),
        enabled=get("enabled") != "false",
        children=[_node(child) for child in element],
        **flags,
    )
