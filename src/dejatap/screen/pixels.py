"""Screenshots: comparing them, preparing them for a model, and finding a target by its picture.

Pictures come and go as encoded bytes.
"""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont, ImageStat
from pydantic import BaseModel, ConfigDict

from dejatap.errors import InputError
from dejatap.screen.bounds import Bounds

# Pictures are compared at this width, where JPEG noise is gone and a digit is still a few pixels.
_WIDTH = 270
_STATUS_BAR = 0.045
_NOISE = 24
_CURSOR_WIDTH = 2
_LEAST_CHANGE = 6
_BLACK = 12
_PATCH_SIDE = 48
_STRONG_MATCH = 0.9
_PLACES_TRIED = 16
# Forgives the part of a pixel by which scaling shifts an edge.
_BLUR = ImageFilter.GaussianBlur(0.7)
# The most that any one spot may differ, of 255: above scaling and JPEG noise, below another digit.
_SPOT_DRIFT = 36
_LEAST_CONTRAST = 4
# Mean difference of a colour channel. More, and it is the same shape greyed out or recoloured.
_COLOUR_DRIFT = 20


class Patch(BaseModel):
    """A small picture of a target, with where it was."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    picture: str
    """A base64 WebP."""
    tap: tuple[int, int]
    """The point to tap, within the patch."""
    at: tuple[float, float]
    """Where that point was, as shares of the display's width and height."""


def size(picture: bytes) -> tuple[int, int]:
    return opened(picture).size


def changed(before: bytes, after: bytes) -> bool:
    """Whether more differs than the status bar's clock or a blinking cursor."""
    return changed_area(before, after) is not None


def changed_area(
    before: bytes, after: bytes, ignoring: Iterable[Bounds] = (), within: Bounds | None = None
) -> Bounds | None:
    """The box around what `changed` sees, in the later picture's pixels."""
    image = opened(after)
    old, new = _small(opened(before)), _small(image)
    if old.size != new.size:
        return Bounds(0, 0, *image.size)
    scale, top = image.width / new.width, new.height - _below_status_bar(new).height

    def shrunk(area: Bounds) -> Bounds:
        left, upper, right, lower = (round(edge / scale) for edge in area)
        return Bounds(left, upper - top, right, lower - top)

    red, green, blue = _below_status_bar(ImageChops.difference(old, new)).split()
    difference = ImageChops.lighter(red, ImageChops.lighter(green, blue))
    mask = difference.point(lambda level: 255 * (level > _NOISE))
    for area in ignoring:
        mask.paste(0, shrunk(area))
    if within:
        kept, mask = mask.crop(shrunk(within)), Image.new("L", mask.size)
        mask.paste(kept, shrunk(within))
    box = mask.getbbox()
    if box is None or mask.histogram()[255] < _LEAST_CHANGE or box[2] - box[0] <= _CURSOR_WIDTH + 1:
        return None
    return Bounds(*(round(edge * scale) for edge in (box[0], box[1] + top, box[2], box[3] + top)))


def is_black(picture: bytes) -> bool:
    """Whether the app forbade the capture. The system bars may still be drawn."""
    image = _small(opened(picture, least=_WIDTH)).convert("L")
    margin = round(image.height * 0.07)
    body = image.crop((0, margin, image.width, image.height - margin))
    return not any(body.histogram()[_BLACK:])


def for_model(
    picture: bytes,
    marks: Mapping[int, Bounds] | None = None,
    longest: int = 1280,
    crop: Bounds | None = None,
) -> bytes:
    """A JPEG of at most `longest` pixels a side, with a numbered box around each mark."""
    image = opened(picture)
    view = _inside(image, crop)
    image = image.crop(view)
    image.thumbnail((longest, longest))
    scale = image.width / view.width
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(max(12, max(image.size) // 64))
    for number, bounds in (marks or {}).items():
        box = Bounds(*bounds).clip(view)
        if box.area:
            left, top = (box.left - view.left) * scale, (box.top - view.top) * scale
            corners = (left, top, left + box.width * scale, top + box.height * scale)
            draw.rectangle(corners, outline="red", width=2)
            _, _, wide, high = draw.textbbox((2, 0), str(number), font=font)
            # In a low box the number would hide the words, so it stands on the box.
            top = max(0, top - high - 2) if box.height * scale < 3 * high else top
            draw.rectangle((left, top, left + wide + 2, top + high + 2), fill="red")
            draw.text((left + 2, top), str(number), fill="white", font=font)
    return _encode(image, "JPEG", quality=80)


def blank(picture: bytes, areas: Iterable[Bounds]) -> bytes:
    """A PNG with these areas painted over."""
    image = opened(picture)
    for area in areas:
        if (box := Bounds(*area).clip(Bounds(0, 0, *image.size))).area:
            image.paste("grey", box)
    return _encode(image, "PNG", compress_level=1)


def to_webp(picture: bytes, least: int | None = None) -> bytes:
    """With `least`, shrunk by a whole factor as far as leaves that many pixels a side."""
    return _encode(opened(picture, least), "WEBP", quality=60, method=0)


def crop(picture: bytes, bounds: Bounds) -> bytes:
    image = opened(picture)
    return _encode(image.crop(_inside(image, bounds)), "PNG")


def patch_at(picture: bytes, x: int, y: int) -> Patch:
    image = opened(picture)
    small = _small(image)
    column, line = (round(n * small.width / image.width) for n in (x, y))
    half = _PATCH_SIDE // 2
    box = _inside(small, Bounds(column - half, line - half // 2, column + half, line + half // 2))
    return Patch(
        picture=base64.b64encode(_encode(small.crop(box), "WEBP", quality=90)).decode(),
        tap=(column - box.left, line - box.top),
        at=(round(x / image.width, 3), round(y / image.height, 3)),
    )


def find_patch(picture: bytes, patch: Patch) -> tuple[int, int] | None:
    """The point to tap. None when the match is weak, or as good in two places."""
    image = opened(picture)
    small = _small(image)
    try:
        target = opened(base64.b64decode(patch.picture))
    except ValueError:
        raise InputError("A stored picture is damaged.", fix="Learn the skill again.") from None
    flat = ImageStat.Stat(target.convert("L")).stddev[0] < _LEAST_CONTRAST
    if flat or target.width > small.width or target.height > small.height:
        return None
    scale = image.width / small.width
    peaks = _peaks(_correlation(small, target), target.size)
    places = [place for place in peaks if _is_there(image, scale, place, target)]
    if len(places) != 1:
        return None
    left, top = places[0]
    return round((left + patch.tap[0]) * scale), round((top + patch.tap[1]) * scale)


def _peaks(scores: Any, size: tuple[int, int]) -> Iterator[tuple[int, int]]:
    reach_x, reach_y = size[0] // 4, size[1] // 4
    for _ in range(_PLACES_TRIED):
        top, left = divmod(int(scores.argmax()), scores.shape[1])
        if scores[top, left] < _STRONG_MATCH:
            return
        yield left, top
        scores[
            max(0, top - reach_y) : top + reach_y + 1, max(0, left - reach_x) : left + reach_x + 1
        ] = 0


def _is_there(
    image: Image.Image, scale: float, place: tuple[int, int], target: Image.Image
) -> bool:
    """Two buttons of one shape correlate well whatever they say, so every spot must agree too."""
    wanted = target.filter(_BLUR)
    for shift_x, shift_y in product((0, -0.25, 0.25, -0.5, 0.5), repeat=2):
        left, top = max(0, (place[0] + shift_x) * scale), max(0, (place[1] + shift_y) * scale)
        right = min(image.width, left + target.width * scale)
        bottom = min(image.height, top + target.height * scale)
        seen = image.resize(target.size, Image.Resampling.BILINEAR, (left, top, right, bottom))
        difference = ImageChops.difference(seen.filter(_BLUR), wanted)
        if not any(difference.convert("L").histogram()[_SPOT_DRIFT:]):
            return max(ImageStat.Stat(difference).mean) <= _COLOUR_DRIFT
    return False


def _correlation(image: Image.Image, target: Image.Image) -> Any:
    """Normalised cross-correlation at every offset where the target fits."""
    import numpy

    field, wanted = (
        numpy.asarray(picture.convert("L").filter(_BLUR), dtype=float)
        for picture in (image, target)
    )
    height, width = wanted.shape

    def slide(over: Any, kernel: Any) -> Any:
        spectrum = numpy.fft.rfft2(over) * numpy.fft.rfft2(kernel[::-1, ::-1], over.shape)
        return numpy.fft.irfft2(spectrum, over.shape)[height - 1 :, width - 1 :]

    wanted = wanted - wanted.mean()
    window = numpy.ones_like(wanted)
    spread = slide(field**2, window) - slide(field, window) ** 2 / wanted.size
    return slide(field, wanted) / numpy.sqrt(spread.clip(wanted.size) * (wanted**2).sum())


def opened(picture: bytes, least: int | None = None) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(picture), formats=("PNG", "JPEG", "WEBP"))
        if not least:
            return image.convert("RGB")
        # A JPEG can be decoded at half its size, which is quicker still.
        image.draft("RGB", (least, least))
        return image.convert("RGB").reduce(max(1, min(image.size) // least))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError("The picture cannot be read.", fix="Use a PNG, JPEG or WebP.") from None


def _small(image: Image.Image) -> Image.Image:
    scale = _WIDTH / min(image.size)
    return image.resize(
        (round(image.width * scale), round(image.height * scale)), Image.Resampling.BILINEAR
    )


def _below_status_bar(image: Image.Image) -> Image.Image:
    return image.crop((0, round(max(image.size) * _STATUS_BAR), *image.size))


def _inside(image: Image.Image, bounds: Bounds | None) -> Bounds:
    whole = Bounds(0, 0, *image.size)
    box = Bounds(*bounds).clip(whole) if bounds else whole
    if not box.area:
        raise InputError(
            f"{tuple(bounds or ())} is outside the picture.",
            fix=f"Choose an area within {image.width} by {image.height}.",
        )
    return box


def _encode(image: Image.Image, format: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()
