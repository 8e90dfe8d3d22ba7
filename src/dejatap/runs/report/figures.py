"""A screen as a report shows it: its screenshot or a drawing of its tree, and the target."""

import base64
import math
import unicodedata
from dataclasses import dataclass

from dejatap.actions.call import Call
from dejatap.runs.masking import Shareable
from dejatap.screen import Bounds, Element, Screen

# Type sizes, in hundredths of the display's width: about 8 and 17 sp on a phone.
_SMALLEST, _LARGEST = 2.0, 4.4
_LINE_HEIGHT = 1.2
_LONGEST_TEXT = 300
_FINGER = 0.05
_OUTLINED = ("field", "switch", "checkbox", "radio", "image", "button")


@dataclass(frozen=True)
class Shape:
    place: str
    """CSS that puts it where it is on the screen."""
    kind: str
    text: str


@dataclass(frozen=True)
class Figure:
    size: tuple[int, int]
    picture: str
    """A data URL. Without one, the shapes stand for the screen."""
    shapes: list[Shape]
    mark: str
    blurred: bool


def figure_of(
    run: Shareable, reference: str, picture: str = "", call: Call | None = None
) -> Figure:
    screen = run.screen(reference)
    target = call and _target(call, screen)
    return Figure(
        size=(max(screen.size[0], 1), max(screen.size[1], 1)),
        picture=data_url(run.picture(picture)) if picture else "",
        shapes=[] if picture else [s for e in screen.elements if (s := _shape(e, screen))],
        mark=_place(target, screen) if target else "",
        blurred=bool(picture) and run.masked and screen.drawn,
    )


def data_url(picture: bytes) -> str:
    return "data:image/webp;base64," + base64.b64encode(picture).decode()


def _target(call: Call, screen: Screen) -> Bounds | None:
    if call.target:
        element = call.target.find(screen)
        return element.bounds if element else call.target.bounds
    if call.action == "type" and screen.focused:
        return screen.focused.bounds
    x, y = (call.args.get(name, call.args.get(f"{name}1")) for name in "xy")
    if call.action in ("tap_at", "swipe") and isinstance(x, int) and isinstance(y, int):
        width, height = screen.size
        x, y, reach = x * width // 1000, y * height // 1000, round(width * _FINGER)
        return Bounds(x - reach, y - reach, x + reach, y + reach)
    return None


def _shape(element: Element, screen: Screen) -> Shape | None:
    kind = element.role if element.role in _OUTLINED else "text"
    text = "" if element.children and not element.text else element.words[:_LONGEST_TEXT]
    if element is screen.dialog:
        kind = "dialog"
    elif kind in ("switch", "checkbox", "radio", "image") and not element.text:
        text = ""
    if not element.bounds.area or (kind == "text" and not text):
        return None
    size = f";font-size:{_type_size(text, element.bounds, screen):.1f}cqw" if text else ""
    return Shape(_place(element.bounds, screen) + size, kind + " on" * element.checked, text)


def _type_size(text: str, bounds: Bounds, screen: Screen) -> float:
    """The largest at which the text fits its box."""
    ems = sum(1 if unicodedata.east_asian_width(c) in "WF" else 0.6 for c in text)
    width, height = (100 * side / max(screen.size[0], 1) for side in (bounds.width, bounds.height))
    size = _LARGEST
    while size > _SMALLEST and math.ceil(ems * size / width) * size * _LINE_HEIGHT > height:
        size -= 0.2
    return size


def _place(bounds: Bounds, screen: Screen) -> str:
    width, height = (max(side, 1) for side in screen.size)
    box = Bounds(*bounds).clip(Bounds(0, 0, width, height))
    return (
        f"left:{box.left / width:.1%};top:{box.top / height:.1%};"
        f"width:{box.width / width:.1%};height:{box.height / height:.1%}"
    )
