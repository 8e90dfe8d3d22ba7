"""One thing on a screen."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from dejatap.screen.bounds import Bounds
from dejatap.screen.text import readable
from dejatap.screen.widgets import Widget, widget_of

# A label made of a container's texts stops here, so that a page's root costs no more than a row.
_LABEL_PARTS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Element:
    """A node of the tree. Two elements are equal only when they are the same object."""

    id: str
    text: str
    description: str
    hint: str
    package: str
    cls: str
    """The name of its kind. Compare it with another's, and ask `widget` what it means."""
    bounds: Bounds
    clickable: bool
    long_clickable: bool
    checkable: bool
    checked: bool
    selected: bool
    focused: bool
    enabled: bool
    password: bool
    scrollable: bool
    editable: bool
    displayed: bool
    drawing_order: int
    order: int
    """Its place in the tree, parents before children."""
    parent: Element | None
    children: tuple[Element, ...] = ()
    last: int = 0
    """The `order` of its last descendant."""
    origin: str = "tree"

    @cached_property
    def widget(self) -> Widget:
        return widget_of(self.cls)

    @cached_property
    def role(self) -> str:
        by_class = self.widget.role
        if self.editable:
            return "field"
        if by_class not in ("", "image", "button"):
            return by_class
        if self.checkable:
            return "checkbox"
        if self.scrollable and by_class != "button":
            return "list"
        if self.tappable:
            return "button"
        return by_class or ("text" if self.words else "group")

    @cached_property
    def tappable(self) -> bool:
        """Whether the tree says that a tap on it does something."""
        if self.widget.role in ("list", "web") and self.children:
            return False
        if self.clickable or self.long_clickable or self.editable:
            return True
        if self.widget.role == "slider":
            return True
        if self.checkable:
            return not any(above.tappable for above in self.ancestors(3))
        above = self.parent
        return above is not None and above.clickable and above.widget.passes_taps

    @cached_property
    def words(self) -> str:
        """What it says itself: its text, else its description."""
        if not (self.text or self.description):
            return ""
        return ("" if self.password else readable(self.text)) or readable(self.description)

    @cached_property
    def label(self) -> str:
        if self.words:
            return self.words
        parts: dict[str, None] = {}
        for inner in self.walk():
            if inner.words and inner.displayed:
                parts[inner.words] = None
                if len(parts) == _LABEL_PARTS:
                    break
        return " ".join(parts) or readable(self.hint)

    @property
    def tells_state(self) -> bool:
        """Whether `checked` can be believed. A switch that an app draws itself may never set it."""
        return self.checkable or self.checked

    @property
    def value(self) -> str:
        """What a field holds; nothing when it shows only its hint."""
        return "" if self.text == self.hint else self.text

    def walk(self) -> Iterator[Element]:
        """Itself and all that it holds, parents before children."""
        pending = [self]
        while pending:
            element = pending.pop()
            yield element
            pending.extend(reversed(element.children))

    def ancestors(self, limit: int = -1) -> Iterator[Element]:
        """From its parent outwards."""
        above = self.parent
        while above is not None and limit:
            yield above
            above, limit = above.parent, limit - 1

    def holds(self, other: Element) -> bool:
        """Whether `other`, from the same screen, is this element or lies inside it."""
        return self.order <= other.order <= self.last

    def __repr__(self) -> str:
        return f"Element({self.role}, {self.label[:40]!r}, id={self.id!r}, {tuple(self.bounds)})"
