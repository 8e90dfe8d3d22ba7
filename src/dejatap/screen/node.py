"""The nodes that a device gives, and how they become a screen's elements."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

from dejatap.errors import InputError
from dejatap.screen.bounds import Bounds
from dejatap.screen.dump import MAX_DEPTH, Dump, storable
from dejatap.screen.element import Element
from dejatap.screen.widgets import KEYBOARD_APP, STORED_AS

STATES = (
    "clickable",
    "long_clickable",
    "checked",
    "selected",
    "focused",
    "disabled",
    "password",
    "scrollable",
)
_TOGGLES = ("checkbox", "radio", "switch")
_CONTROLS = ("button", "field", "select", "slider", "tab", *_TOGGLES)
_FIX = "See Your own device, in docs/python.md."


@dataclass(frozen=True)
class Node:
    """One thing on a device's display, with all that it holds."""

    role: str
    text: str = ""
    _: KW_ONLY
    bounds: Sequence[float]
    """Left, top, right and bottom, in the pixels that a tap is given in."""
    id: str = ""
    state: Collection[str] = ()
    children: Sequence[Node] = ()
    origin: Literal["tree", "ocr"] = "tree"
    description: str = ""
    """The name of what shows no text, such as an icon."""
    hint: str = ""
    """What a field asks for."""
    app: str = ""
    """The app in front. It is read from the root alone."""

    def __post_init__(self) -> None:
        _one_of("role", [self.role], tuple(STORED_AS))
        _one_of("origin", [self.origin], ("tree", "ocr"))
        for name in ("text", "id", "description", "hint", "app"):
            if not isinstance(getattr(self, name), str):
                raise self._wrong(name, "a string")
        if isinstance(self.state, str) or not isinstance(self.state, Collection):
            raise self._wrong("state", 'a list such as ["checked"]')
        _one_of("state", self.state, STATES)
        if not isinstance(self.children, Sequence) or not all(
            isinstance(child, Node) for child in self.children
        ):
            raise self._wrong("children", "a list of nodes")
        try:
            object.__setattr__(self, "bounds", Bounds(*map(round, self.bounds)))
        except (TypeError, ValueError, OverflowError):
            raise self._wrong("bounds", "four numbers: left, top, right, bottom") from None

    def _wrong(self, name: str, wanted: str) -> InputError:
        return InputError(f"The {name} of a {self.role} node must be {wanted}.", fix=_FIX)


def _one_of(name: str, given: Collection[str], known: Sequence[str]) -> None:
    for each in given:
        if each not in known:
            raise InputError(
                f"A node's {name} cannot be {each!r}.", fix=f"Use one of: {', '.join(known)}."
            )


def read_nodes(root: Node, size: tuple[int, int] | None = None) -> Dump:
    """The app's window and its keyboard's. With no `size`, the root fills the display."""
    keyboards = [child for child in root.children if child.role == "keyboard"]
    content = replace(root, children=[each for each in root.children if each.role != "keyboard"])
    windows = [_element(content, storable(root.app), None, 0, 1)]
    for keyboard in keyboards:
        windows.append(_element(keyboard, KEYBOARD_APP, None, windows[-1].last + 1, 1))
    return Dump(tuple(windows), 0, size or windows[0].bounds[2:])


def _element(node: Node, app: str, parent: Element | None, order: int, depth: int) -> Element:
    if depth > MAX_DEPTH:
        raise InputError(f"The nodes are over {MAX_DEPTH} levels deep.", fix=_FIX)
    state = node.state
    element = Element(
        id=storable(node.id),
        text=storable(node.text),
        description=storable(node.description),
        hint=storable(node.hint),
        package=app,
        cls=STORED_AS[node.role],
        bounds=Bounds(*map(int, node.bounds)),
        clickable="clickable" in state or node.role in _CONTROLS,
        long_clickable="long_clickable" in state,
        checkable=node.role in _TOGGLES,
        checked="checked" in state,
        selected="selected" in state,
        focused="focused" in state,
        enabled="disabled" not in state,
        password="password" in state,
        scrollable="scrollable" in state or node.role == "scroller",
        editable=node.role == "field",
        displayed=True,
        drawing_order=0,
        order=order,
        parent=parent,
        origin=node.origin,
    )
    children, last = [], order
    for child in node.children:
        children.append(_element(child, app, element, last + 1, depth + 1))
        last = children[-1].last
    # Parent and child point at each other, so one side is set after freezing.
    vars(element).update(children=tuple(children), last=last)
    return element
