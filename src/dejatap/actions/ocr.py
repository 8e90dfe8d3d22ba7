"""Adding to a screen the words that only its picture holds. It needs the `ocr` extra."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from typing import Any

from rapidfuzz import fuzz

from dejatap.screen import Bounds, Screen, fold, pixels
from dejatap.screen.doubt import unread
from dejatap.screen.obstacles import is_loading

Word = tuple[str, Bounds]
# Below this, icons and textures come out as characters.
LEAST_SCORE = 0.8
# Pixels on the display's short side. Small print is still 20 high, and more only costs time.
READ_WIDTH = 720
# Of the display's short side: the room around a change, so that no line is cut through.
MARGIN = 0.05
STATUS_BAR = 0.045
MOST_RETAKES = 3
# A canvas with more of the tree's texts over it is only their backdrop.
BACKDROP_TEXTS = 4
# How like a secret, of 100, a reading must be to be taken for a misreading of it.
LIKE_SECRET = 70
_TOP_KEYS = "qwertyuiop"


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


@cache
def _engine() -> Any:
    # ONNX Runtime reports its use to Microsoft unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    # By default the detector enlarges a strip until its short side is 736 pixels.
    limits = {"Det.limit_type": "max", "Det.limit_side_len": 2000}
    # Waiting threads spin, which costs a busy computer more than they save.
    limits["EngineConfig.onnxruntime.intra_op_num_threads"] = 1
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False, **limits})


def words_in(picture: bytes, area: Bounds) -> list[Word]:
    image = pixels.opened(picture)
    scale = max(1.0, min(image.size) / READ_WIDTH)
    part = image.crop(area).resize((round(area.width / scale), round(area.height / scale)))
    found = _engine()(part)
    words = []
    for text, score, corners in (
        zip(found.txts, found.scores, found.boxes, strict=True) if found else ()
    ):
        if score >= LEAST_SCORE and text.strip():
            edges = (*corners.min(axis=0), *corners.max(axis=0))
            box = (round(at + edge * scale) for at, edge in zip(area[:2] * 2, edges, strict=True))
            words.append((text.strip(), Bounds(*box)))
    return words


class Reader:
    """It keeps its last picture's words, and reads again only the band that has changed."""

    def __init__(self, screenshot: Callable[[], bytes | None]) -> None:
        self._screenshot = screenshot
        self._picture, self._area = b"", Bounds(0, 0, 0, 0)
        self._words: list[Word] = []

    def completed(self, screen: Screen, secrets: Sequence[str]) -> Screen:
        area = _left_out(screen)
        picture = self._at_rest() if area.area and not is_loading(screen) else None
        if picture is None or pixels.size(picture) != screen.size:
            return screen
        if area != self._area:
            self._words, self._picture = words_in(picture, area), picture
        elif changed := pixels.changed_area(self._picture, picture, within=area):
            band = self._band(changed, round(MARGIN * min(screen.size)))
            kept = [word for word in self._words if not word[1].overlaps(band)]
            self._words, self._picture = [*kept, *words_in(picture, band)], picture
        self._area = area
        words = [(_spelled_out(text, secrets), box) for text, box in _without_keys(self._words)]
        return screen.with_words(words) if words else screen

    def _at_rest(self) -> bytes | None:
        """A page that is sliding in is not worth the seconds that reading it takes."""
        last, picture = self._picture, self._screenshot()
        for _ in range(MOST_RETAKES):
            if not picture or (last and not pixels.changed(last, picture)):
                break
            last, picture = picture, self._screenshot()
        return picture

    def _band(self, changed: Bounds, margin: int) -> Bounds:
        top, bottom = changed.top - margin, changed.bottom + margin
        while cut := [
            b for _, b in self._words if b.top < top < b.bottom or b.top < bottom < b.bottom
        ]:
            top, bottom = min(top, *(b.top for b in cut)), max(bottom, *(b.bottom for b in cut))
        return self._area._replace(top=top, bottom=bottom).clip(self._area)


def _left_out(screen: Screen) -> Bounds:
    """The box around what the tree leaves out, between the status bar and the keyboard."""
    width, height = screen.size
    worded = [e.bounds for e in screen.elements if e.words]
    areas = [
        area
        for area in unread(screen)
        if area.area == width * height or sum(map(area.overlaps, worded)) <= BACKDROP_TEXTS
    ] or [Bounds(0, 0, 0, 0)]
    left, top, right, bottom = zip(*areas, strict=True)
    lowest = screen.keyboard.top if screen.keyboard else height
    page = Bounds(0, round(STATUS_BAR * max(width, height)), width, lowest)
    return Bounds(min(left), min(top), max(right), max(bottom)).clip(page)


def _without_keys(words: list[Word]) -> list[Word]:
    """With no tree to tell of a keyboard, its top row of letters does."""
    for _, box in sorted(words, key=lambda word: word[1].top):
        level = sorted((b.left, t) for t, b in words if box.top <= b.centre[1] < box.bottom)
        if fuzz.ratio("".join(fold(text) for _, text in level).replace(" ", ""), _TOP_KEYS) > 80:
            return [word for word in words if word[1].centre[1] < box.top]
    return words


def _spelled_out(text: str, secrets: Sequence[str]) -> str:
    """A secret with a misread character would pass the redaction, so it is put right first."""
    for secret in secrets:
        if secret not in text and 2 * len(text) > len(secret):
            found = fuzz.partial_ratio_alignment(secret, text, score_cutoff=LIKE_SECRET)
            if found:
                text = text[: found.dest_start] + secret + text[found.dest_end :]
    return text
