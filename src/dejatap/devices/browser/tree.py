"""What the scripts read of a page, as nodes."""

from collections.abc import Iterator
from typing import Any

from dejatap.screen.node import STATES, Node

Part = dict[str, Any]
"""As `scripts/reading.js` makes it: a `kind`, a `box`, `children`, and what else holds of it."""
Size = tuple[int, int]


def walk(part: Part) -> Iterator[Part]:
    yield part
    for child in part.get("children", ()):
        yield from walk(child)


def node_of(part: Part, app: str = "", scale: float = 1) -> Node:
    return Node(
        part["kind"],
        part.get("text") or "",
        id=part.get("id") or "",
        description=part.get("description") or "",
        hint=part.get("hint") or "",
        bounds=[side * scale for side in part["box"]],
        state=[state for state in STATES if part.get(state)],
        children=[node_of(child, scale=scale) for child in part.get("children", ())],
        app=app,
    )
