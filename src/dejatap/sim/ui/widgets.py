"""The views that apps are written with. Keyword arguments are fields of `View`."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar
from zlib import crc32

from dejatap.sim.ui.view import GREY, INK, LINE, PAPER, RED, WHITE, Act, Field, Rows, Scroll, View

T = TypeVar("T")
PLAIN = "android.view.View"
GROUP = "android.view.ViewGroup"
_TINTS = ("#f2b8a2", "#a8c8ec", "#b5dbb0", "#e9d08f", "#c9b6e4", "#9fd6d2", "#eeb1c8")


def _view(cls: str, more: dict[str, Any], **defaults: Any) -> View:
    return View(**{"cls": cls, **defaults, **more})


def column(*kids: View | None, **more: Any) -> View:
    return _view("LinearLayout", more, kids=[kid for kid in kids if kid])


def row(*kids: View | None, **more: Any) -> View:
    return _view("LinearLayout", more, kids=[kid for kid in kids if kid], axis="row")


def stack(*kids: View | None, **more: Any) -> View:
    return _view("FrameLayout", more, kids=[kid for kid in kids if kid], axis="stack")


def space(**more: Any) -> View:
    return _view(PLAIN, more, grow=0 if more else 1, painted=True)


def text(words: str, **more: Any) -> View:
    return _view("TextView", more, text=words)


def note(words: str, **more: Any) -> View:
    return _view("TextView", more, text=words, size=12, color=GREY)


def heading(words: str, **more: Any) -> View:
    return _view("TextView", more, text=words, size=18, bold=True, lines=2)


def button(words: str, tap: Act, bg: str = "", **more: Any) -> View:
    look = {"bg": bg or LINE, "color": WHITE if bg else INK, "radius": 20, "pad": (18, 9)}
    return _view("Button", more, text=words, tap=tap, center=True, **look)


def icon(glyph: str, tap: Act | None = None, **more: Any) -> View:
    return _view("ImageView", more, glyph=glyph, tap=tap, w=40, h=40, size=22, center=True)


def photo(of: str, **more: Any) -> View:
    tint = _TINTS[crc32(of.encode()) % len(_TINTS)]
    look = {"bg": tint, "color": WHITE, "radius": 8, "size": 26, "center": True}
    return _view("ImageView", more, glyph=of[:1], **look)


def entry(field: Field, **more: Any) -> View:
    return _view("EditText", more, field=field, h=40, bg=PAPER, radius=8, pad=(12, 8))


def switch(on: bool, **more: Any) -> View:
    return _view("Switch", more, checked=on, glyph="on" if on else "off", w=48, h=28)


def checkbox(on: bool, tap: Act, **more: Any) -> View:
    look = {"glyph": "ticked" if on else "unticked", "w": 36, "h": 36}
    return _view("CheckBox", more, checked=on, tap=tap, **look)


def spinner() -> View:
    return View("ProgressBar", glyph="spinner", w=44, h=44, color=GREY)


def price(cents: int, sign: str = "¥") -> View:
    """A price in three nodes, as shops set it."""
    return row(
        text(sign, size=12, color=RED, id="price_sign"),
        text(str(cents // 100), size=19, color=RED, bold=True, id="price_whole"),
        text(f".{cents % 100:02}", size=12, color=RED, id="price_cents"),
    )


def bar(*kids: View | None, **more: Any) -> View:
    return row(*kids, **{"h": 56, "pad": (10, 0), "gap": 8, "bg": WHITE, **more})


def card(*kids: View | None, **more: Any) -> View:
    return column(*kids, **{"pad": (16, 12), "gap": 8, "bg": WHITE, **more})


def pair(name: str, value: str, **more: Any) -> View:
    return row(text(name, color=GREY), space(), text(value, **more))


def tabs(names: Sequence[str], now: str, pick: Callable[[str], object], accent: str) -> View:
    """Each tab is a clickable frame whose label is a child that is not."""

    def tab(name: str) -> View:
        label = text(name, color=accent if name == now else INK, size=14, id="tab_label")
        label.at, label.selected = (0.5, 0.5), name == now
        return stack(label, tap=partial(pick, name), selected=name == now, grow=1, h=48)

    return row(*map(tab, names), bg=WHITE, id="tabs")


def scrolling(scroll: Scroll, *kids: View | None, **more: Any) -> View:
    return column(*kids, **{"cls": "ScrollView", "scroll": scroll, "grow": 1, "gap": 8, **more})


def recycler(
    scroll: Scroll,
    items: Sequence[T],
    height: float,
    make: Callable[[T], View],
    *head: View | None,
    **more: Any,
) -> View:
    rows = Rows(len(items), height, lambda index: make(items[index]))
    cls = "androidx.recyclerview.widget.RecyclerView"
    return scrolling(scroll, *head, **{"cls": cls, "rows": rows, "gap": 1, "id": "list", **more})


def alert(title: str, message: str, *buttons: View) -> View:
    return card(
        heading(title, id="android:id/alertTitle"),
        text(message, lines=4, id="android:id/message") if message else None,
        row(space(), *buttons, gap=10, id="android:id/buttonPanel"),
        gap=14,
        pad=(22, 20),
        radius=18,
    )
