"""What lies over what: system bars, the keyboard, dialogs, and the app beneath them."""

import re
from dataclasses import dataclass

from dejatap.screen.bounds import Bounds
from dejatap.screen.dump import Dump
from dejatap.screen.element import Element
from dejatap.screen.overlays import FULL_SHARE, uncovered

_SYSTEM_UI = "com.android.systemui"
# Launcher3's, from which vendors make their launchers.
_NAVIGATION_ID = "navbuttons_view"
_KEYBOARD = re.compile(r"inputmethod|keyboard|honeyboard|swiftkey|[._]ime\b|\.input(_|\b)|wetype")
_DIALOG_IDS = {"parentPanel", "touch_outside"}
# Status and navigation bars take up to 7% of the display; the notification shade far more.
_BAR_SHARE = 0.12
# Another app's window below this share is a floating button or a picture-in-picture video.
_FLOATING_SHARE = 0.1


@dataclass(frozen=True)
class Layers:
    display: Bounds
    app: str
    windows: tuple[Element, ...]
    """Without the system bars and the keyboard, from the bottom up."""
    bars: tuple[Element, ...]
    keyboard: Bounds | None
    dialog: Element | None
    visible: tuple[Element, ...]
    """In the order of the tree."""


def layers_of(dump: Dump) -> Layers:
    display = _display(dump)
    shown = [window for window in dump.windows if window.bounds.area or window.children]
    bars = [window for window in shown if _is_bar(window, shown, display)]
    keyboards = [window for window in shown if _is_keyboard(window, display)]
    windows = [window for window in shown if window not in bars and window not in keyboards]
    windows = windows or keyboards
    windows.sort(key=lambda w: (-w.bounds.area, w.package == _SYSTEM_UI, w.order - w.last))
    front = _front(windows, display)
    visible = [
        element
        for window in sorted(front, key=lambda window: window.order)
        for element in window.walk()
        if element.displayed and element.bounds.area and element.bounds.overlaps(display)
    ]
    dialog = None
    if front:
        dialog, visible = uncovered(front[0], visible)
        if dialog is None and (front[0] is not windows[0] or _floats(front[0], visible, display)):
            dialog = front[0]
    return Layers(
        display=display,
        app=front[0].package if front else "",
        windows=tuple(windows),
        bars=tuple(bars),
        keyboard=next((_keys(window) for window in keyboards), None),
        dialog=dialog,
        visible=tuple(visible),
    )


def _display(dump: Dump) -> Bounds:
    """A lone dialog's dump does not state the display's size, but its margins are even."""
    boxes = [window.bounds for window in dump.windows] or [Bounds(0, 0, 0, 0)]
    width, height = max(box.right for box in boxes), max(box.bottom for box in boxes)
    if dump.size:
        return Bounds(0, 0, max(width, dump.size[0]), max(height, dump.size[1]))
    if len(boxes) == 1 and 0 < boxes[0].left < boxes[0].width / 2 and boxes[0].top > 0:
        width, height = width + boxes[0].left, height + boxes[0].top
    if not (width > 0 and height > 0):
        inner = [element.bounds for window in dump.windows for element in window.walk()] or boxes
        width, height = max(box.right for box in inner), max(box.bottom for box in inner)
    return Bounds(0, 0, max(0, width), max(0, height))


def _is_bar(window: Element, shown: list[Element], display: Bounds) -> bool:
    box = window.bounds
    small = box.area < _BAR_SHARE * display.area
    thin = min(box.width, box.height) < _BAR_SHARE * max(box.width, box.height)
    if window.package == _SYSTEM_UI:
        return small or thin
    if not (small or thin):
        return False
    # The launcher draws the navigation bar now: a strip along one edge, beside another app's page.
    along_an_edge = sum(mine == its for mine, its in zip(box, display, strict=True)) == 3
    pages = {w.package for w in shown if w.bounds.area >= FULL_SHARE * display.area}
    if along_an_edge and pages and window.package not in pages:
        return True
    return any(inner.id == _NAVIGATION_ID for inner in window.walk())


def _is_keyboard(window: Element, display: Bounds) -> bool:
    if window.bounds.top > 0 and any(inner.id == "inputArea" for inner in window.walk()):
        return True
    # A keyboard's own settings page is an app like any other.
    return bool(_KEYBOARD.search(window.package)) and _keys(window).top > display.height / 4


def _keys(window: Element) -> Bounds:
    """Some keyboards' windows fill the display, and only the keys' part hides anything."""
    if window.bounds.top > window.bounds.bottom / 4:
        return window.bounds
    tops = [e.bounds.top for e in window.walk() if e.bounds.area and (e.clickable or e.words)]
    return window.bounds._replace(top=min(tops, default=window.bounds.top))


def _front(windows: list[Element], display: Bounds) -> list[Element]:
    """The window that takes input, then those that float over it without blocking it."""
    front = windows[:1]
    for window in windows[1:]:
        if not any(inner.words or inner.tappable for inner in window.walk()):
            continue
        if _blocks(window, front[0], display):
            front = [window]
        else:
            front.append(window)
    return front


def _blocks(window: Element, below: Element, display: Bounds) -> bool:
    if not window.bounds.overlaps(below.bounds):
        return False
    if window.package != below.package:
        return window.bounds.area >= _FLOATING_SHARE * display.area
    suggests = any(
        inner.editable
        and inner.focused
        and abs(inner.bounds.bottom - window.bounds.top) < inner.bounds.height / 2
        for inner in below.walk()
    )
    return not suggests and any(inner.tappable for inner in window.walk())


def _floats(window: Element, visible: list[Element], display: Bounds) -> bool:
    box = window.bounds
    if box.area and (box.left > 0 or box.top > 0) and box.area < FULL_SHARE * display.area:
        return True
    return any(inner.id in _DIALOG_IDS for inner in visible)
