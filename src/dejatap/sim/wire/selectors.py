"""UiSelector, as the uiautomator2 client sends it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dejatap.sim.display import Box, Frame, Node
from dejatap.sim.dumps import active_window, clipped

_FLAGS = {
    name: name.replace("longC", "long_c")
    for name in (
        *("checkable", "checked", "clickable", "longClickable", "scrollable"),
        *("enabled", "focusable", "focused", "selected"),
    )
}
_TEXT_KEY = re.compile(
    "(text|className|description|packageName|resourceId)(Contains|Matches|StartsWith)?"
)


@dataclass(frozen=True, eq=False)
class Match:
    node: Node
    box: Box
    package: str
    index: int
    parent: "Match | None"

    @property
    def centre(self) -> tuple[int, int]:
        return (self.box[0] + self.box[2]) // 2, (self.box[1] + self.box[3]) // 2

    def below(self, size: tuple[int, int]) -> Iterator["Match"]:
        for index, child in enumerate(self.node.children):
            if box := clipped(child, size):
                match = Match(child, box, self.package, index, self)
                yield match
                yield from match.below(size)

    def info(self) -> dict[str, Any]:
        node, sides = self.node, ("left", "top", "right", "bottom")
        bounds = dict(zip(sides, self.box, strict=True))
        return {name: getattr(node, field) for name, field in _FLAGS.items()} | {
            "bounds": bounds,
            "visibleBounds": bounds,
            "childCount": len(node.children),
            "className": node.cls,
            "contentDescription": node.desc or None,
            "packageName": self.package,
            "resourceName": node.id or None,
            "text": node.text or None,
        }


def select(frame: Frame, selector: dict[str, Any]) -> list[Match]:
    active = active_window(frame)
    pool = []
    for window in sorted(frame.windows, key=lambda window: window is not active):
        if box := clipped(window.root, frame.size):
            root = Match(window.root, box, window.package, 0, None)
            pool += [root, *root.below(frame.size)]
    found = _filter(pool, selector)
    links = selector.get("childOrSibling", ()), selector.get("childOrSiblingSelector", ())
    for relation, inner in zip(*links, strict=True):
        scopes = [m if relation == "child" else m.parent or m for m in found]
        below = {id(m.node): m for scope in scopes for m in scope.below(frame.size)}
        found = _filter(list(below.values()), inner)
    return found


def _filter(pool: list[Match], selector: dict[str, Any]) -> list[Match]:
    for key, wanted in selector.items():
        if key in _FLAGS:
            pool = [m for m in pool if getattr(m.node, _FLAGS[key]) == wanted]
        elif key == "index":
            pool = [m for m in pool if m.index == wanted]
        elif parts := _TEXT_KEY.fullmatch(key):
            pool = [m for m in pool if _fits(_text(m, parts[1]), parts[2], wanted)]
    instance = selector.get("instance")
    return pool if instance is None else pool[instance : instance + 1]


def _text(match: Match, name: str) -> str:
    node = match.node
    texts = {"text": node.text, "className": node.cls, "description": node.desc}
    return (texts | {"resourceId": node.id}).get(name, match.package)


def _fits(text: str, how: str | None, wanted: str) -> bool:
    if how == "Contains":
        return wanted in text
    if how == "StartsWith":
        return text.startswith(wanted)
    return bool(re.fullmatch(wanted, text, re.DOTALL)) if how == "Matches" else text == wanted
