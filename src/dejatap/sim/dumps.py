"""A frame as the XML that `uiautomator dump` and the uiautomator2 server write."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace

from dejatap.sim.display import Box, Frame, Node, Window

DECLARATION = "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>"
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"} | {c: f"&#{ord(c)};" for c in "\t\n\r"}
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_WORD = ("false", "true")


def escape(text: str) -> str:
    return _NOT_XML.sub(".", text).translate(_ESCAPES) if text else ""


def active_window(frame: Frame) -> Window | None:
    windows = [window for window in frame.windows if window.kind in ("app", "dialog")]
    return (windows or frame.windows)[-1] if frame.windows else None


def clipped(node: Node, size: tuple[int, int]) -> Box | None:
    """The part of a node that is on the display, if any."""
    left, top, right, bottom = node.bounds
    box = max(left, 0), max(top, 0), min(right, size[0]), min(bottom, size[1])
    return box if box[0] < box[2] and box[1] < box[3] else None


def contains(box: Box, x: int, y: int) -> bool:
    return box[0] <= x < box[2] and box[1] <= y < box[3]


def texts_at(frame: Frame, x: int, y: int) -> list[str]:
    """What the control under a finger says, and its ids."""
    window = active_window(frame)
    under = [n for n in window.root.walk() if contains(n.bounds, x, y)] if window else []
    controls = [node for node in under if node.clickable]
    parts = controls[-1].walk() if controls else under[-1:]
    return [text for n in parts for text in (n.text, n.desc, n.id.rpartition("/")[2])]


def empty_dump(frame: Frame) -> str:
    return f'{DECLARATION}<hierarchy rotation="{frame.rotation}" />'


def shell_dump(frame: Frame, compressed: bool = False) -> str:
    """One line, the active window alone."""
    if frame.xml is not None:
        return frame.xml.decode("utf-8", "replace")
    window = active_window(frame)
    nodes = "".join(_plain(window.root, 0, window, frame, compressed)) if window else ""
    return f'{DECLARATION}<hierarchy rotation="{frame.rotation}">{nodes}</hierarchy>'


def server_dump(frame: Frame, depth: int = 50, active_only: bool = False) -> str:
    """Indented, with every window, in an order that says nothing of their stacking."""
    if frame.xml is not None:
        return frame.xml.decode("utf-8", "replace")
    active = active_window(frame)
    windows = [window for window in frame.windows if window is active or not active_only]
    windows.sort(key=lambda w: zlib.crc32(f"{frame.activity}{w.package}{w.kind}".encode()))
    lines = [DECLARATION, f'<hierarchy rotation="{frame.rotation}">']
    for window in windows:
        lines += window_lines(window, frame, depth)
    # The server filters UTF-16 units one by one, so each half of an emoji becomes a dot.
    return _ASTRAL.sub("..", "\r\n".join([*lines, "</hierarchy>"]))


def window_lines(window: Window, frame: Frame, depth: int = 50) -> list[str]:
    lines: list[str] = []
    if window.display:
        frame = replace(frame, size=window.root.bounds[2:])
    _indented(lines, window.root, 0, 1, window, frame, depth)
    return lines


def _plain(node: Node, index: int, window: Window, frame: Frame, short: bool) -> Iterator[str]:
    if (box := clipped(node, frame.size)) is None:
        return
    children = "".join(
        part
        for n, child in enumerate(node.children)
        for part in _plain(child, n, window, frame, short)
    )
    matters = node.text or node.desc or node.clickable or node.scrollable or node.focusable
    if short and not matters and node is not window.root:
        yield children
        return
    yield f'<node {_attributes(node, index, window)} bounds="{_bounds(box)}"'
    yield f">{children}</node>" if children else " />"


def _indented(
    lines: list[str], node: Node, index: int, level: int, window: Window, frame: Frame, depth: int
) -> None:
    if (box := clipped(node, frame.size)) is None:
        return
    indent = "  " * level
    lines.append(
        f'{indent}<node {_attributes(node, index, window)} visible-to-user="true" '
        f'bounds="{_bounds(box)}" drawing-order="{index + (level > 1)}" '
        f'hint="{escape(node.hint)}" display-id="{window.display}"'
    )
    opening = len(lines)
    for n, child in enumerate(node.children if level <= depth else ()):
        _indented(lines, child, n, level + 1, window, frame, depth)
    lines[opening - 1] += ">" if len(lines) > opening else " />"
    if len(lines) > opening:
        lines.append(f"{indent}</node>")


def _bounds(box: Box) -> str:
    return f"[{box[0]},{box[1]}][{box[2]},{box[3]}]"


def _attributes(node: Node, index: int, window: Window) -> str:
    unlabelled = node.clickable and node.enabled and not any(n.text or n.desc for n in node.walk())
    return ('NAF="true" ' if unlabelled else "") + (
        f'index="{index}" text="{escape(node.text)}" resource-id="{escape(node.id)}" '
        f'class="{escape(node.cls)}" package="{window.package}" '
        f'content-desc="{escape(node.desc)}" checkable="{_WORD[node.checkable]}" '
        f'checked="{_WORD[node.checked]}" clickable="{_WORD[node.clickable]}" '
        f'enabled="{_WORD[node.enabled]}" focusable="{_WORD[node.focusable]}" '
        f'focused="{_WORD[node.focused]}" scrollable="{_WORD[node.scrollable]}" '
        f'long-clickable="{_WORD[node.long_clickable]}" password="{_WORD[node.password]}" '
        f'selected="{_WORD[node.selected]}"'
    )
