"""Reading and writing the XML that uiautomator, uiautomator2 and Appium give.

Every screen is stored in it, whichever device gave it.
"""

import codecs
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from xml.parsers import expat

from dejatap.errors import InputError
from dejatap.screen.bounds import Bounds
from dejatap.screen.element import Element
from dejatap.screen.widgets import widget_of

MAX_BYTES = 20 * 1024 * 1024
MAX_DEPTH = 500
HOW_TO_DUMP = "Save one with `adb shell uiautomator dump`, or use Appium's page source."

_SURROGATE_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]")
_REFERENCE = re.compile(r"&#(?:(\d{1,8})|[xX]([0-9a-fA-F]{1,8}));")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)")
_CLASS_AS_TAG = re.compile(r"<(/?)(?!hierarchy\b)[^\s<>/!?\"=]+(?=[\s/>])")
_ESCAPES = str.maketrans(
    {
        "&": "&amp;",
        "<": "&lt;",
        ">": "&gt;",
        '"': "&quot;",
        "\n": "&#10;",
        "\r": "&#13;",
        "\t": "&#9;",
    }
)
_TO_ESCAPE = re.compile(f"[{''.join(map(chr, _ESCAPES))}]")
_EMPTY = re.compile(r"<hierarchy[^<>]*/>")
_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")


@dataclass(frozen=True)
class Dump:
    windows: tuple[Element, ...]
    rotation: int
    size: tuple[int, int] | None
    """The display's, where the dump states it."""


def read_dump(source: str | bytes) -> Dump:
    if len(source) > MAX_BYTES or (
        isinstance(source, str) and len(source.encode("utf-8", "replace")) > MAX_BYTES
    ):
        raise InputError("The screen dump is over 20 MB.", fix=HOW_TO_DUMP)
    text = _hierarchy(source if isinstance(source, str) else _decode(source))
    with suppress(expat.ExpatError, UnicodeEncodeError):
        return _Reader().read(text)
    try:
        return _Reader().read(_mend(text))
    except expat.ExpatError as error:
        raise InputError(f"The screen dump is not valid XML: {error}.", fix=HOW_TO_DUMP) from None


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    for encoding in ("utf-16-le", "utf-16-be"):
        if data.startswith("<".encode(encoding)):
            return data.decode(encoding, "replace")
    try:
        return data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        # Chinese Windows saves as GBK whatever the declaration says. A stray byte is not that.
        readings = (data.decode(encoding, "replace") for encoding in ("utf-8", "gb18030"))
        return min(readings, key=lambda text: text.count("\ufffd"))


def _hierarchy(text: str) -> str:
    """The root element alone. Leaving out what precedes it leaves out any entity declaration."""
    start = text.find("<hierarchy")
    if start < 0:
        raise InputError("This is not a screen dump: it has no <hierarchy>.", fix=HOW_TO_DUMP)
    if empty := _EMPTY.match(text, start):
        return empty.group()
    end = text.find("</hierarchy>", start)
    if end < 0:
        raise InputError("The screen dump is cut off before its end.", fix=HOW_TO_DUMP)
    return text[start:end] + "</hierarchy>"


class _Reader:
    """Builds elements as the parser meets them, so a dump that is too deep is refused at once."""

    def __init__(self) -> None:
        self._root: dict[str, str] = {}
        self._path: list[tuple[Element | None, list[Element]]] = []
        self._windows: list[Element] = []
        self._count = 0

    def read(self, text: str) -> Dump:
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.Parse(text, True)
        width, height, rotation = (
            _number(self._root.get(key)) for key in ("width", "height", "rotation")
        )
        return Dump(tuple(self._windows), rotation, (width, height) if width and height else None)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._path:
            self._root = attributes
            self._path.append((None, self._windows))
            return
        if len(self._path) > MAX_DEPTH:
            raise InputError(f"The screen dump is over {MAX_DEPTH} levels deep.", fix=HOW_TO_DUMP)
        parent, siblings = self._path[-1]
        if parent is None and _number(attributes.get("display-id")):
            # Taps and screenshots go to the default display, so another's window is left out.
            siblings = []
        siblings.append(_element(tag, attributes, parent, self._count))
        self._path.append((siblings[-1], []))
        self._count += 1

    def _end(self, tag: str) -> None:
        element, children = self._path.pop()
        if element is not None:
            # Parent and child point at each other, so one side is set after freezing.
            vars(element).update(children=tuple(children), last=self._count - 1)


def _mend(text: str) -> str:
    text = _CLASS_AS_TAG.sub(r"<\1node", _REFERENCE.sub(_resolve_forbidden, text))
    return _BARE_AMPERSAND.sub("&amp;", storable(text))


def _resolve_forbidden(reference: re.Match[str]) -> str:
    code = int(reference[1]) if reference[1] else int(reference[2], 16)
    if code > 0x10FFFF:
        return "."
    return chr(code) if _NOT_XML.match(chr(code)) else f"&#{code};"


def storable(text: str) -> str:
    """Surrogate pairs joined, and a dot, as Android writes, for what XML cannot hold."""
    joined = _SURROGATE_PAIR.sub(
        lambda pair: pair[0].encode("utf-16", "surrogatepass").decode("utf-16"), text
    )
    return _NOT_XML.sub(".", joined)


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else 0


@lru_cache(maxsize=4096)
def _bounds(text: str) -> Bounds:
    corners = _BOUNDS.match(text)
    return Bounds(*map(int, corners.groups())) if corners else Bounds(0, 0, 0, 0)


def _element(tag: str, attributes: dict[str, str], parent: Element | None, order: int) -> Element:
    get = attributes.get
    cls = get("class", tag)
    # A frozen dataclass's own __init__ makes a call for each field, and this is the hot path.
    element = object.__new__(Element)
    fields = {
        "id": get("resource-id", "").rpartition(":id/")[2],
        "text": get("text", ""),
        "description": get("content-desc", ""),
        "hint": get("hint", ""),
        "package": get("package", ""),
        "cls": cls,
        "bounds": _bounds(get("bounds", "")),
        "clickable": get("clickable") == "true",
        "long_clickable": get("long-clickable") == "true",
        "checkable": get("checkable") == "true",
        "checked": get("checked") == "true",
        "selected": get("selected") == "true",
        "focused": get("focused") == "true",
        "enabled": get("enabled") != "false",
        "password": get("password") == "true",
        "scrollable": get("scrollable") == "true",
        "editable": get("editable") == "true" or widget_of(cls).role == "field",
        "displayed": get("visible-to-user") != "false" and get("displayed") != "false",
        "drawing_order": _number(get("drawing-order")),
        "order": order,
        "parent": parent,
        "origin": get("origin", "tree"),
    }
    object.__setattr__(element, "__dict__", fields)
    return element


def write_dump(
    dump: Dump,
    rewrite: Callable[[str], str] = str,
    more: Mapping[Element, Sequence[Element]] | None = None,
) -> str:
    """Well-formed XML in uiautomator's format, with each text passed through `rewrite`.

    `more` gives elements further children.
    """
    size = ' width="{}" height="{}"'.format(*dump.size) if dump.size else ""
    parts = [f'<hierarchy rotation="{dump.rotation}"{size}>']
    pending: list[tuple[int, Element] | None] = [*reversed(list(enumerate(dump.windows)))]
    while pending:
        if (entry := pending.pop()) is None:
            parts.append("</node>")
            continue
        index, element = entry
        parts.append(f'<node index="{index}" {_attributes(element, rewrite)}>')
        pending.append(None)
        added = more.get(element, ()) if more else ()
        pending.extend(list(enumerate((*added, *element.children)))[::-1])
    return "".join(parts) + "</hierarchy>"


def _attributes(e: Element, rewrite: Callable[[str], str]) -> str:
    text, description, hint = (
        said and _escaped(storable(rewrite(said))) for said in (e.text, e.description, e.hint)
    )
    package, flag = _escaped(e.package), ("false", "true")
    identifier = e.id and f"{package}:id/{_escaped(e.id)}"
    return (
        f'text="{text}" resource-id="{identifier}"'
        f' class="{_escaped(e.cls)}" package="{package}" content-desc="{description}"'
        f' hint="{hint}" checkable="{flag[e.checkable]}" checked="{flag[e.checked]}"'
        f' clickable="{flag[e.clickable]}" enabled="{flag[e.enabled]}" focused="{flag[e.focused]}"'
        f' scrollable="{flag[e.scrollable]}" long-clickable="{flag[e.long_clickable]}"'
        f' password="{flag[e.password]}" selected="{flag[e.selected]}"'
        f' visible-to-user="{flag[e.displayed]}"'
        + (' editable="true"' if e.editable else "")
        + (' origin="ocr"' if e.origin == "ocr" else "")
        + ' bounds="[{},{}][{},{}]"'.format(*e.bounds)
        + (f' drawing-order="{e.drawing_order}"' if e.drawing_order else "")
    )


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES) if _TO_ESCAPE.search(text) else text
