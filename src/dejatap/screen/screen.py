"""One reading of the display."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from dejatap.errors import InputError
from dejatap.language.text import fold
from dejatap.screen import touch
from dejatap.screen.bounds import Bounds
from dejatap.screen.dump import HOW_TO_DUMP, MAX_BYTES, Dump, read_dump, write_dump
from dejatap.screen.element import Element
from dejatap.screen.layers import layers_of
from dejatap.screen.locating import Finder
from dejatap.screen.locator import Ambiguous, Found, Locator, Missing
from dejatap.screen.node import Node, read_nodes
from dejatap.screen.outline import Outline
from dejatap.screen.rendering import Rendering, render
from dejatap.screen.rows import Lists, Row
from dejatap.screen.signature import Signature, signature_of
from dejatap.screen.text import readable, says

# A canvas this large is the page, and the few controls around it are only its frame.
_CANVAS_SHARE = 0.6
_FRAME_TEXTS = 4


class Screen:
    """What the display showed at one moment. Make one with `load`, `parse` or `from_nodes`."""

    def __init__(self, dump: Dump) -> None:
        self._dump = dump
        self._layers = layers_of(dump)

    @classmethod
    def parse(cls, xml: str | bytes) -> Screen:
        """Read a uiautomator dump or Appium page source."""
        return cls(read_dump(xml))

    @classmethod
    def from_nodes(cls, root: Node, size: tuple[int, int] | None = None) -> Screen:
        """What a device gave. `size` is the display's, where the root does not fill it."""
        return cls(read_nodes(root, size))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Screen:
        try:
            with Path(path).open("rb") as file:
                return cls.parse(file.read(MAX_BYTES + 1))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.", fix=HOW_TO_DUMP) from None
        except InputError as error:
            raise InputError(f"{path}: {error.message}", fix=error.fix) from None

    @cached_property
    def xml(self) -> str:
        return write_dump(self._dump)

    @cached_property
    def digest(self) -> str:
        """Equal for equal content, whatever the status bar and the keyboard show."""
        windows = sorted(
            repr([_content(e) for e in window.walk()]) for window in self._layers.windows
        )
        return hashlib.sha256(repr((self.rotation, windows)).encode()).hexdigest()[:20]

    @cached_property
    def layout(self) -> str:
        """Equal where the same kinds of thing lie in the same places, whatever they say."""
        places = [(e.cls, e.id, *e.bounds) for e in self.elements if e.package == self.app]
        return hashlib.sha256(repr(places).encode()).hexdigest()[:8]

    @property
    def app(self) -> str:
        return self._layers.app

    @property
    def size(self) -> tuple[int, int]:
        return self._layers.display.width, self._layers.display.height

    @property
    def rotation(self) -> int:
        return self._dump.rotation

    @property
    def keyboard(self) -> Bounds | None:
        return self._layers.keyboard

    @property
    def bars(self) -> tuple[Element, ...]:
        """The windows of the status and navigation bars, where the reading has them."""
        return self._layers.bars

    @property
    def dialog(self) -> Element | None:
        """The root of the dialog, sheet, drawer or menu on top."""
        return self._layers.dialog

    @property
    def elements(self) -> tuple[Element, ...]:
        """Those that a person can see: not off screen, not under a dialog."""
        return self._layers.visible

    @cached_property
    def facing(self) -> tuple[Element, ...]:
        """What faces the user: the dialog's elements if there is one, else the page's."""
        dialog = self.dialog
        return tuple(e for e in self.elements if dialog is None or dialog.holds(e))

    @cached_property
    def focused(self) -> Element | None:
        return next((e for e in self.elements if e.editable and e.focused), None)

    @cached_property
    def blind(self) -> bool:
        """Whether the tree says too little to act on."""
        outline = self._outline
        if not outline.worded:
            return sum(bool(e.id) or e.editable for e in outline.controls) < 2 and not self.focused
        return len(outline.worded) <= _FRAME_TEXTS and any(
            e.widget.canvas
            and e.bounds.area > _CANVAS_SHARE * outline.display.area
            and not any(inner.words or inner.tappable for inner in outline.inside(e)[1:])
            for e in self.elements
        )

    @cached_property
    def drawn(self) -> bool:
        """Whether it is known only by its picture, with or without words read from that."""
        return self.blind or any(e.origin == "ocr" for e in self.elements)

    @cached_property
    def signature(self) -> Signature:
        return signature_of(self._outline, self._layers, self.blind)

    def at(self, x: float, y: float) -> Element | None:
        """The control that a tap there would reach, else the deepest thing shown."""
        return touch.element_at(self._outline, x, y)

    def tap_point(self, element: Element) -> tuple[int, int] | None:
        """A point that reaches it and nothing over it. None if it is covered or a sliver."""
        return touch.tap_point(self._outline, self._layers, element)

    def locator(self, element: Element | None) -> Locator:
        """What finds this element again on another screen."""
        if element is None or element not in self._outline.shown:
            raise InputError(
                "There is no such element on this screen.",
                fix="Pass one that this screen's `at`, `find` or `elements` gave.",
            )
        return self._finder.locator(element)

    def locate(
        self, locator: Locator, within: Element | None = None
    ) -> Found | Ambiguous | Missing:
        return self._finder.locate(locator, within)

    def find(self, locator: Locator, within: Element | None = None) -> Element | None:
        """The element, or None when it is absent or in doubt."""
        outcome = self.locate(locator, within)
        return outcome.element if isinstance(outcome, Found) else None

    def named(self, text: str) -> list[Element]:
        """The controls that say exactly this; with none, the plain texts that do."""
        wanted = fold(text)
        saying = (e for e in self.elements if wanted in map(fold, _names(e)))
        owners = list(dict.fromkeys(map(self._outline.owner, saying))) if wanted else []
        return [owner for owner in owners if owner.tappable] or owners

    def texts(self, fields: bool = False) -> list[str]:
        """Visible texts and descriptions in reading order; input fields' only if asked."""
        texts = []
        for element in self._outline.worded:
            if fields or not element.editable:
                texts.append(element.words)
                if element.description and readable(element.description) not in ("", element.words):
                    texts.append(readable(element.description))
        return texts

    def shows(self, text: str, fields: bool = False) -> bool:
        """Also across neighbouring elements, but never as part of a longer number or word."""
        return says(self.texts(fields), text)

    def switch_of(self, element: Element) -> Element | None:
        """The checkable thing that it is, holds, or labels in its row."""
        if _is_switch(element):
            return element
        outline = self._outline
        owner = outline.owner(element)
        for scope in (element, *element.ancestors()):
            if scope is not element and (scope.role == "list" or outline.is_panel(scope)):
                break
            switches = [e for e in outline.inside(scope) if _is_switch(e)]
            if not owner.holds(scope):
                switches = [
                    e for e in switches if _level(e.bounds, owner.bounds) or _is_pair(scope, owner)
                ]
            if switches:
                return switches[0] if len(switches) == 1 else None
        beside = [e for e in self.elements if _is_switch(e) and _level(e.bounds, owner.bounds)]
        return beside[0] if len(beside) == 1 else None

    def scroller(self, element: Element | None = None) -> Element | None:
        """The scrollable thing around it, or the screen's main one."""
        if element is not None:
            return next((e for e in (element, *element.ancestors()) if e.scrollable), None)
        return max(
            (e for e in self.elements if e.scrollable and e.role != "button"),
            key=lambda e: (e.bounds.area * (0.3 if e.widget.sideways else 1), e.order),
            default=None,
        )

    def rows(self, around: Element | None = None) -> list[Row]:
        """The items of the list around that element, or of the main list."""
        return self._lists.rows(around)

    def row_of(self, element: Element) -> Row | None:
        return self._lists.row_of(element)

    def render(self, task: str = "", budget: int = 6000) -> Rendering:
        """Numbered text for a model, of at most `budget` characters."""
        return render(self._outline, self._layers, self._lists, self.blind, task, budget)

    def rewrite(self, fn: Callable[[str], str]) -> Screen:
        """This screen with every text, description and hint passed through `fn`."""
        return Screen.parse(write_dump(self._dump, fn))

    def with_words(self, words: Sequence[tuple[str, Bounds]]) -> Screen:
        """This screen with texts that were read from its picture, each in what lies around it."""
        more: dict[Element, list[Element]] = {}
        for text, box in _in_reading_order(words):
            around = [e for e in self.elements if e.bounds.contains(*box.centre)]
            if around and not any(e.editable or (e.words and not e.children) for e in around):
                home = min(reversed(around), key=lambda e: e.bounds.area)
                node = Node("text", text, bounds=box, origin="ocr", app=home.package)
                more.setdefault(home, []).append(read_nodes(node).windows[0])
        return Screen.parse(write_dump(self._dump, more=more))

    def __repr__(self) -> str:
        return f"Screen({self.app!r}, {len(self.elements)} elements)"

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self._layers)

    @cached_property
    def _lists(self) -> Lists:
        return Lists(self._outline)

    @cached_property
    def _finder(self) -> Finder:
        return Finder(self._outline, self._lists)


def _in_reading_order(words: Sequence[tuple[str, Bounds]]) -> list[tuple[str, Bounds]]:
    def line(box: Bounds) -> int:
        return min(other.top for _, other in words if other.top <= box.centre[1] <= other.bottom)

    return sorted(words, key=lambda word: (line(word[1]), word[1].left))


def _content(e: Element) -> tuple[object, ...]:
    state = (e.clickable, e.checked, e.selected, e.focused, e.enabled, e.scrollable, e.displayed)
    return e.package, e.cls, e.id, e.text, e.description, e.hint, *e.bounds, len(e.children), state


def _names(e: Element) -> tuple[str, ...]:
    return (e.hint, e.description) if e.editable else (e.words, e.description)


def _is_switch(element: Element) -> bool:
    return element.checkable or element.role in ("switch", "checkbox", "radio")


def _level(one: Bounds, other: Bounds) -> bool:
    return one.top <= other.centre[1] < one.bottom or other.top <= one.centre[1] < other.bottom


def _is_pair(scope: Element, label: Element) -> bool:
    """Whether `scope` is no taller than a title and its summary, so that it is one setting."""
    return not label.tappable and scope.bounds.height <= 4 * label.bounds.height
