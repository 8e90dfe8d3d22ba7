"""Plays back an episode. It moves on only when an action hits what the recorded one hit."""

import html
import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dejatap.sim import keys
from dejatap.sim.display import Frame, Installed, Node, Window
from dejatap.sim.dumps import contains, escape
from dejatap.sim.episode import Step, read_episode, windows_of
from dejatap.sim.inputs import NAMED_KEYS
from dejatap.sim.options import Latency

_ELEMENT = re.compile(r'<[^\s<>]+(?:\s+[\w:-]+="[^"]*")+')
_SHOWN = re.compile(r'(\s(?:text|content-desc)=")([^"]+)')
_FIELD = re.compile("EditText|AutoComplete")
_LAUNCHER = re.compile(r"launcher|\.home$")
_SAYS_NOTHING = {"android", "app", "apps", "mobile", "client", "main"}


class Recording:
    def __init__(self, folder: Path, latency: Latency, inset: float = 0.0) -> None:
        """`inset` is the share of the display that a navigation bar takes, below the recording."""
        episode = read_episode(folder)
        self.step = 0
        self._app, self._steps = episode.app, episode.steps
        self._latency = latency
        self._entered: dict[int, str] = {}
        """By the step at which it was typed."""
        self._all_selected = False
        self._frame: Frame | None = None
        self._leaving: tuple[Frame, float] | None = None
        """The frame that stays up while the next one loads, and until when."""
        homes = (step.package for n, step in enumerate(self._steps) if self._icon_at(n))
        self.launcher = next(homes, "com.android.launcher3")
        roots = [window.root.bounds for step in self._steps for window in step.windows]
        self._size = (
            max((box[2] for box in roots), default=1080),
            round(max((box[3] for box in roots), default=2400) / (1 - inset)),
        )

    def frame(self) -> Frame:
        if self._leaving and time.monotonic() < self._leaving[1]:
            return self._leaving[0]
        if self._frame is None:
            step = self._steps[self.step]
            xml = _ELEMENT.sub(self._with_entered_text, step.xml) if self._entered else step.xml
            windows = windows_of(xml)
            if self._takes_text():
                self._focus_a_field(windows)
            activity = f"{step.package}.MainActivity"
            self._frame = Frame(windows, self._size, step.package, activity, xml=xml.encode())
        return self._frame

    def painter(self) -> Callable[[], Any]:
        from dejatap.sim.draw import draw_tree

        return partial(draw_tree, self.frame())

    def tap(self, x: int, y: int) -> None:
        if self._awaits("tap") and contains(self._steps[self.step].bounds, x, y):
            self._advance()

    def long_press(self, x: int, y: int) -> None:
        """No episode records one, so it always misses."""

    def swipe(
        self, x1: int, y1: int, x2: int, y2: int, milliseconds: int, held: bool = False
    ) -> None:
        if abs(x2 - x1) > abs(y2 - y1):
            direction = "right" if x2 > x1 else "left"
        else:
            direction = "down" if y2 > y1 else "up"
        step = self._steps[self.step]
        if self._awaits("swipe") and step.direction == direction and contains(step.bounds, x1, y1):
            self._advance()

    def key(self, code: int, ctrl: bool = False) -> None:
        typed = self._entered.get(self.step - 1)
        if self._awaits(NAMED_KEYS.get(code, "key")):
            self._advance()
        elif ctrl and code == keys.CODES["A"]:
            self._all_selected = True
        elif typed and code == keys.CODES["DEL"]:
            self.write("" if self._all_selected else typed[:-1], replace=True)

    def write(self, text: str, replace: bool) -> bool:
        if not self._takes_text():
            return False
        if text and self._awaits("type"):
            self._entered[self.step] = _encodable(text)
            self._advance()
        elif self.step - 1 in self._entered:
            kept = "" if replace or self._all_selected else self._entered[self.step - 1]
            self._entered[self.step - 1] = kept + _encodable(text)
            self._frame, self._all_selected = None, False
        return True

    def installed(self) -> Sequence[Installed]:
        labels = {package: _label_from(package) for package in self._packages()}
        for number in range(len(self._steps)):
            if package := self._icon_at(number):
                labels[package] = _icon_label(self._steps[number]) or _label_from(package)
        return [Installed(p, label, f"{p}.MainActivity", "1.0") for p, label in labels.items()]

    def launch(self, package: str) -> None:
        if self._icon_at(self.step) == package:
            self._advance()

    def stop(self, package: str) -> None:
        """No episode records one, so it always misses."""

    def clear(self, package: str) -> None:
        self.stop(package)

    def open_link(self, package: str, url: str) -> None:
        self.launch(package)

    def take_toast(self) -> str | None:
        return None

    def settle(self) -> None:
        self._leaving = None

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "finished": self.step == len(self._steps) - 1,
            "package": self._steps[self.step].package,
            "entered": list(self._entered.values()),
        }

    def _awaits(self, kind: str) -> bool:
        return self.step < len(self._steps) - 1 and self._steps[self.step].type == kind

    def _takes_text(self) -> bool:
        return self._awaits("type") or self.step - 1 in self._entered

    def _advance(self) -> None:
        delay = self._latency.launch if self._icon_at(self.step) else self._latency.page
        at_once = not delay or self._steps[self.step].type in ("type", "swipe")
        self._leaving = None if at_once else (self.frame(), time.monotonic() + delay)
        self.step += 1
        self._frame, self._all_selected = None, False

    def _packages(self) -> list[str]:
        shown = dict.fromkeys([self._app, *(step.package for step in self._steps)])
        return [package for package in shown if package not in ("", "android", self.launcher)]

    def _icon_at(self, number: int) -> str:
        """The app that this step opens, if it is a tap on a launcher icon."""
        step, following = self._steps[number], self._steps[number + 1 : number + 2]
        if step.type != "tap" or not following or step.package in (self._app, following[0].package):
            return ""
        at_home = number == 0 or self._steps[number - 1].type == "home"
        return following[0].package if at_home or _LAUNCHER.search(step.package) else ""

    def _focus_a_field(self, windows: list[Window]) -> None:
        """Recorders often miss the focus, though the phone had one and selectors look for it."""
        nodes = [node for window in windows for node in window.root.walk()]
        if not nodes or any(node.focused for node in nodes):
            return
        taps = [step.bounds for step in self._steps[: self.step] if step.type == "tap"]
        left, top, right, bottom = taps[-1] if taps else (0, 0, 0, 0)
        fields = [node for node in nodes if _FIELD.search(node.cls)]
        tapped = [n for n in fields if contains(n.bounds, (left + right) // 2, (top + bottom) // 2)]
        (tapped or fields or nodes)[0].focused = True

    def _with_entered_text(self, element: re.Match[str]) -> str:
        # Where two fields were given the same words, each shows what was entered into it.
        numbers = sorted(self._entered, key=lambda number: self._is_field(number, element[0]))
        swaps = {self._steps[n].text: self._entered[n] for n in numbers if self._steps[n].text}
        words = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True))) or "(?!)"

        def swapped(attribute: re.Match[str]) -> str:
            shown = html.unescape(attribute[2])
            new = re.sub(f"(?<![A-Za-z])(?:{words})(?![A-Za-z])", lambda m: swaps[m[0]], shown)
            return attribute[0] if new == shown else attribute[1] + escape(new)

        return _SHOWN.sub(swapped, element[0])

    def _is_field(self, number: int, element: str) -> bool:
        field = self._steps[number + 1].focused_id
        return bool(field) and f'resource-id="{field}"' in element


def _encodable(text: str) -> str:
    return text.encode("utf-8", "replace").decode()


def _icon_label(step: Step) -> str:
    def inside(node: Node) -> bool:
        left, top, right, bottom = node.bounds
        return contains(step.bounds, left, top) and contains(step.bounds, right - 1, bottom - 1)

    parts = [node for node in step.nodes() if inside(node)]
    # A badge is a number of its own, or follows a comma in the description.
    labels = [n.text for n in parts] + [re.split("[,，]", n.desc)[0] for n in parts]
    return next((label for label in labels if label.strip("0123456789+ ")), "")


def _label_from(package: str) -> str:
    words = [word for word in package.split(".") if word not in _SAYS_NOTHING] or [package]
    return words[-1].title()
