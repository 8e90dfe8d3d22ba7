"""What a browser shows outside the page, laid out as dialogs: messages, options and tabs."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from dejatap.devices.browser.tree import Part, Size
from dejatap.devices.protocol import Point
from dejatap.screen import Bounds

_LINES = 12
_MARGIN_SHARE = 0.1


def _lines(size: Size, count: int) -> tuple[Bounds, list[Bounds]]:
    """A panel in the middle of the viewport, and the lines that fill it."""
    width, height = size
    step = height // (_LINES + 2)
    left, top = round(width * _MARGIN_SHARE), (height - step * count) // 2
    lines = [Bounds(left, top + n * step, width - left, top + (n + 1) * step) for n in range(count)]
    return Bounds(left, top, width - left, top + count * step), lines


@dataclass
class Message:
    """An alert, a confirm or a prompt. The page stands still until it is answered."""

    kind: str
    text: str
    entry: str
    answer: Callable[[bool, str], Awaitable[None]]

    def node(self, size: Size) -> Part:
        leaving = self.kind == "beforeunload"
        text = "Leave this page? Changes may not be saved." if leaving else self.text
        parts: list[Part] = [{"kind": "text", "id": "message", "text": text}]
        if self.kind == "prompt":
            parts.append({"kind": "field", "id": "entry", "text": self.entry, "focused": True})
        if self.kind != "alert":
            parts.append({"kind": "button", "id": "button2", "text": "Cancel"})
        parts.append({"kind": "button", "id": "button1", "text": "Leave" if leaving else "OK"})
        panel, lines = _lines(size, len(parts))
        for part, line in zip(parts, lines, strict=True):
            part.update(box=line, clickable=part["kind"] != "text")
        return {"kind": "dialog", "box": panel, "children": parts}

    def accepts_at(self, point: Point, size: Size) -> bool | None:
        """None where there is no button."""
        for part in self.node(size)["children"]:
            if part["kind"] == "button" and part["box"].contains(*point):
                return bool(part["id"] == "button1")
        return None


@dataclass(frozen=True)
class Option:
    index: int
    text: str
    selected: bool = False
    disabled: bool = False


@dataclass
class Menu:
    """A select's options, or the open tabs."""

    options: Sequence[Option]
    choose: Callable[[int], Awaitable[None]]
    first: int = 0

    def node(self, size: Size) -> Part:
        panel, shown = self._shown(size)
        rows = [
            {"kind": "text", "id": "option", "box": line, "clickable": True, **vars(option)}
            for option, line in shown
        ]
        more = len(self.options) > _LINES
        listed = {"kind": "list", "id": "options", "box": panel, "scrollable": more}
        return {"kind": "dialog", "box": panel, "children": [{**listed, "children": rows}]}

    def option_at(self, point: Point, size: Size) -> Option | None:
        return next((each for each, line in self._shown(size)[1] if line.contains(*point)), None)

    def scroll(self, pixels: int, size: Size) -> None:
        moved = self.first + round(pixels / _lines(size, 1)[0].height)
        self.first = max(0, min(moved, len(self.options) - _LINES))

    def _shown(self, size: Size) -> tuple[Bounds, list[tuple[Option, Bounds]]]:
        options = self.options[self.first : self.first + _LINES]
        panel, lines = _lines(size, len(options))
        return panel, list(zip(options, lines, strict=True))
