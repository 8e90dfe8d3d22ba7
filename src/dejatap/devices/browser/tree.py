"""A page's nodes, written as uiautomator writes an app's."""

from collections.abc import Iterator
from typing import Any
from xml.sax.saxutils import quoteattr

from dejatap.screen import Screen

Node = dict[str, Any]
"""As `scripts/reading.js` makes it: a `kind`, a `box`, `children`, and what else holds of it."""
Size = tuple[int, int]

_CLASSES = {
    "page": "android.webkit.WebView",
    "dialog": "android.app.Dialog",
    "group": "android.view.View",
    "canvas": "android.view.SurfaceView",
    "list": "android.widget.ListView",
    "scroller": "android.widget.ScrollView",
    "text": "android.widget.TextView",
    "image": "android.widget.Image",
    "progress": "android.widget.ProgressBar",
    "button": "android.widget.Button",
    "select": "android.widget.Spinner",
    "field": "android.widget.EditText",
    "checkbox": "android.widget.CheckBox",
    "radio": "android.widget.RadioButton",
    "switch": "android.widget.Switch",
    "slider": "android.widget.SeekBar",
    "tab": "android.widget.TabView",
}
_TEXTS = {"text": "text", "content-desc": "description", "hint": "hint", "resource-id": "id"}
_FLAGS = ("clickable", "checkable", "checked", "selected", "focused", "password", "scrollable")


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.get("children", ()):
        yield from walk(child)


def screen_of(root: Node, site: str, size: Size) -> Screen:
    window = _written(root, quoteattr(site), root.get("scale", 1))
    return Screen.parse(f'<hierarchy width="{size[0]}" height="{size[1]}">{window}</hierarchy>')


def _written(node: Node, package: str, scale: float) -> str:
    parts = [f'class="{_CLASSES[node["kind"]]}" package={package}']
    parts += [f"{name}={quoteattr(node[key])}" for name, key in _TEXTS.items() if node.get(key)]
    parts += [f'{flag}="true"' for flag in _FLAGS if node.get(flag)]
    if node.get("disabled"):
        parts.append('enabled="false"')
    parts.append('bounds="[{},{}][{},{}]"'.format(*(round(n * scale) for n in node["box"])))
    children = "".join(_written(child, package, scale) for child in node.get("children", ()))
    return f"<node {' '.join(parts)}>{children}</node>"
