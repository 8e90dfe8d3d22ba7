"""Pictures of the display: from an app's own views, or from nothing but a tree."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from dejatap.sim.display import Box, Frame, Node
from dejatap.sim.ui.layout import Mark
from dejatap.sim.ui.text import LINE_HEIGHT, ems, wrap
from dejatap.sim.ui.view import GREY, INK, LINE, PAPER, SHORT_SIDE, WHITE, View

FONT = Path(__file__).parent / "font" / "NotoSansSC-Subset.otf"
BLUE = "#1a73e8"
TALLEST_LABEL = 120

Pen = ImageDraw.ImageDraw


def draw_marks(size: tuple[int, int], marks: Iterable[Mark]) -> Image.Image:
    image = Image.new("RGB", size, "black")
    unit = min(size) / SHORT_SIDE
    for mark in marks:
        view = mark.view
        if not (view.bg or view.text or view.glyph or view.field):
            continue
        if mark.box == mark.visible:
            _draw(image, mark, (*mark.box[:2], mark.box[2] - 1, mark.box[3] - 1), unit)
            continue
        # Drawing on a cut-out is what clips a row at the edge of its list.
        part = image.crop(mark.visible)
        x, y = mark.visible[:2]
        box = mark.box[0] - x, mark.box[1] - y, mark.box[2] - x - 1, mark.box[3] - y - 1
        _draw(part, mark, box, unit)
        image.paste(part, (x, y))
    return image


def draw_tree(frame: Frame) -> Image.Image:
    """A plain likeness of any tree, for screens of which no picture was kept."""
    unit = min(frame.size) / SHORT_SIDE
    whole = (0, 0, *frame.size)
    marks = [Mark(View("", bg=WHITE), whole, whole, False)]
    for window in frame.windows:
        if window.kind == "dialog":
            marks.append(Mark(View("", bg="#00000070"), whole, whole, False))
        if window.kind in ("dialog", "keyboard"):
            marks += _marks(View("", bg=WHITE), window.root.bounds, whole)
        for node in window.root.walk():
            marks += _marks(_likeness(node, unit), node.bounds, whole)
    return draw_marks(frame.size, marks)


def _marks(view: View, box: Box, whole: Box) -> Iterator[Mark]:
    seen = max(box[0], 0), max(box[1], 0), min(box[2], whole[2]), min(box[3], whole[3])
    if seen[0] < seen[2] and seen[1] < seen[3]:
        yield Mark(view, box, seen, False)


def _likeness(node: Node, unit: float) -> View:
    left, top, right, bottom = node.bounds
    w, h = (right - left) / unit, (bottom - top) / unit
    # A container's own text, such as a web page's title, is not on the display.
    words = "" if node.children and h > TALLEST_LABEL else node.text
    words = (words or ("" if node.children else node.desc)).replace("\u2011", "-")
    if node.checkable and not node.text:
        off, on = ("off", "on") if "Switch" in node.cls else ("unticked", "ticked")
        return View("", glyph=on if node.checked else off)
    size = 16.0
    while size > 8 and (size * 1.15 > h or ems(words) * size > w * max(1, h // (size * 1.4))):
        size -= 1
    boxed = not node.children and (node.clickable or "Image" in node.cls)
    return View(
        "",
        text=words,
        size=size,
        lines=max(1, int(h // (size * LINE_HEIGHT))),
        center="Button" in node.cls or not node.text,
        color=BLUE if node.selected else INK if node.text and node.enabled else GREY,
        bg="#8090a028" if boxed else "",
        radius=6,
    )


@lru_cache(maxsize=64)
def _font(pixels: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONT, max(1, pixels), layout_engine=ImageFont.Layout.BASIC)


def _draw(image: Image.Image, mark: Mark, box: Box, unit: float) -> None:
    view = mark.view
    # Blending takes ten times as long as filling, so it is only for colours with an alpha.
    pen = ImageDraw.Draw(image, "RGBA" if max(len(view.bg), len(view.color)) > 7 else None)
    if view.bg:
        radius = min(view.radius * unit, (box[2] - box[0]) / 2 - 1, (box[3] - box[1]) / 2 - 1)
        pen.rounded_rectangle(box, max(0, int(radius)), view.bg if view.enabled else "#c4c8ce")
    if shape := _SHAPES.get(view.glyph):
        middle = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
        shape(_Sketch(pen, middle, unit), view.color)
    elif not view.kids:
        _write(pen, mark, box, unit)


def _write(pen: Pen, mark: Mark, box: Box, unit: float) -> None:
    view, field = mark.view, mark.view.field
    words = field.shown if field else view.text or view.glyph
    color = GREY if field and not field.value else view.color
    pixels, inset = view.size * unit, view.pad[0] * unit
    font, step = _font(round(pixels)), pixels * LINE_HEIGHT
    lines = wrap(words, (box[2] - box[0] + 2 - 2 * inset) / pixels, view.lines)
    x = (box[0] + box[2]) / 2 if view.center else box[0] + inset
    y = (box[1] + box[3] - step * (len(lines) - 1)) / 2
    if field and field.multiline:
        y = box[1] + view.pad[1] * unit + step / 2
    for index, line in enumerate(lines):
        for nudge in (0, unit / 2) if view.bold else (0,):
            pen.text(
                (x + nudge, y + index * step), line, color, font, "mm" if view.center else "lm"
            )
    if field and mark.focused:
        x += font.getlength(lines[-1]) if field.value else 0
        y += step * (len(lines) - 1)
        pen.rectangle((x, y - pixels * 0.6, x + unit, y + pixels * 0.6), BLUE)


class _Sketch:
    """Draws in dp around the middle of a box."""

    def __init__(self, pen: Pen, middle: tuple[float, float], unit: float) -> None:
        self.pen, self._middle, self._unit = pen, middle, unit
        self.stroke = max(1, round(2 * unit))

    def at(self, *dp: float) -> list[float]:
        return [self._middle[axis % 2] + value * self._unit for axis, value in enumerate(dp)]

    def line(self, color: str, *dp: float) -> None:
        self.pen.line(self.at(*dp), color, self.stroke, "curve")

    def disc(self, color: str, x: float, y: float, radius: float) -> None:
        self.pen.ellipse(self.at(x - radius, y - radius, x + radius, y + radius), color)

    def ring(self, color: str, x: float, y: float, radius: float, degrees: int = 360) -> None:
        box = self.at(x - radius, y - radius, x + radius, y + radius)
        self.pen.arc(box, 0, degrees, color, self.stroke)

    def switch(self, on: bool) -> None:
        self.pen.rounded_rectangle(self.at(-22, -12, 22, 12), 11 * self._unit, BLUE if on else LINE)
        self.disc(WHITE if on else GREY, 10 if on else -10, 0, 9)

    def tick(self, on: bool) -> None:
        self.disc(BLUE if on else PAPER, 0, 0, 10)
        self.ring(BLUE if on else GREY, 0, 0, 10)
        if on:
            self.line(WHITE, -5, 0, -1, 4, 5, -4)

    def search(self, color: str) -> None:
        self.ring(color, -2, -2, 7)
        self.line(color, 3, 3, 8, 8)

    def cart(self, color: str) -> None:
        self.line(color, -11, -9, -7, -9, -4, 4, 8, 4, 10, -5, -6, -5)
        self.disc(color, -3, 9, 2)
        self.disc(color, 7, 9, 2)


_SHAPES: dict[str, Callable[[_Sketch, str], None]] = {
    "on": lambda sketch, _: sketch.switch(True),
    "off": lambda sketch, _: sketch.switch(False),
    "ticked": lambda sketch, _: sketch.tick(True),
    "unticked": lambda sketch, _: sketch.tick(False),
    "spinner": lambda sketch, color: sketch.ring(color, 0, 0, 16, 270),
    "back": lambda sketch, color: sketch.line(color, 3, -8, -5, 0, 3, 8),
    "search": _Sketch.search,
    "cart": _Sketch.cart,
}
