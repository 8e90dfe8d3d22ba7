"""The state of a control that the tree does not tell, read from its pixels."""

import io
from collections.abc import Iterable, Mapping
from typing import TypeVar

from PIL import Image, ImageChops, ImageFilter

from dejatap.screen import pixels
from dejatap.screen.bounds import Bounds

State = TypeVar("State")
# Samples are this many pixels high, at which a knob's side and a tick still show.
_HEIGHT = 24
_WIDEST = 12 * _HEIGHT
# The most that any one spot may differ, of 255. A mean would miss a small switch in a wide row.
_SPOT_DRIFT = 40
_BLUR = ImageFilter.GaussianBlur(1.5)


def sample(picture: bytes, bounds: Bounds) -> bytes:
    """A small PNG of the control, to keep as what one of its states looks like."""
    kept = io.BytesIO()
    _control(picture, bounds).save(kept, "PNG")
    return kept.getvalue()


def state_of(
    picture: bytes, bounds: Bounds, samples: Mapping[State, Iterable[bytes]]
) -> State | None:
    """The state that it looks like. None when it looks like none of them, or like several."""
    seen = _control(picture, bounds)
    alike = [state for state, kept in samples.items() if any(_is_like(seen, k) for k in kept)]
    return alike[0] if len(alike) == 1 else None


def _control(picture: bytes, bounds: Bounds) -> Image.Image:
    image = pixels.opened(pixels.crop(picture, bounds))
    width = min(_WIDEST, max(1, round(image.width * _HEIGHT / image.height)))
    return image.resize((width, _HEIGHT), Image.Resampling.BOX)


def _is_like(seen: Image.Image, kept: bytes) -> bool:
    known = pixels.opened(kept)
    if abs(known.width - seen.width) > max(2, known.width / 10):
        return False
    apart = ImageChops.difference(seen.resize(known.size).filter(_BLUR), known.filter(_BLUR))
    return not any(any(band.histogram()[_SPOT_DRIFT:]) for band in apart.split())


def scaled(bounds: Bounds, display: tuple[int, int], picture: bytes) -> Bounds:
    """Bounds on the display, in a picture of it that may have been made smaller."""
    share = pixels.size(picture)[0] / max(display[0], 1)
    return Bounds(*(round(edge * share) for edge in bounds))
