"""Screenshots."""

import io
import struct
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any, Literal

from dejatap.sim.display import Frame
from dejatap.sim.phone import Phone

# SurfaceFlinger's ids. A foldable lists its closed, dark panel first.
LIT_DISPLAY = "4619827259835644672"
DARK_DISPLAY = "4619827677550801153"
CAST_PANEL = "11529215046336967767"
FOR_EVER = 24 * 3600
# The fonts are shared, and FreeType allows a font one thread.
_DRAWING = threading.Lock()


Form = Literal["PNG", "JPEG", "raw"]


def capture(phone: Phone, form: Form, seconds: float, dark: bool = False) -> bytes:
    """The display, no sooner than `seconds` from now. Empty where the phone refuses."""
    done = time.monotonic() + seconds
    with phone.lock:
        if slow := phone.mishaps.take("slow_screenshot"):
            done += FOR_EVER if slow["seconds"] is None else slow["seconds"]
        painter = phone.display.painter
        encode = phone.render(
            (form, dark), lambda frame: cache(partial(_encode, phone, frame, painter(), form, dark))
        )
    # Outside the lock: a real phone goes on taking taps and dumps while it captures.
    with _DRAWING:
        data = encode()
    time.sleep(max(0.0, done - time.monotonic()))
    return data


def cast_picture() -> bytes:
    from PIL import Image

    encoded = io.BytesIO()
    Image.new("RGB", (1920, 1080), "teal").save(encoded, "PNG")
    return encoded.getvalue()


def _encode(phone: Phone, frame: Frame, paint: Callable[[], Any], form: Form, dark: bool) -> bytes:
    from PIL import Image

    if frame.secure and phone.profile.secure_capture == "empty":
        return b""
    dark = dark or frame.secure or not frame.awake
    picture = Image.new("RGB", frame.size) if dark else paint().convert("RGB")
    if form == "raw":
        header = (*picture.size, 1, 1) if phone.profile.sdk >= 28 else (*picture.size, 1)
        return struct.pack(f"<{len(header)}I", *header) + picture.convert("RGBA").tobytes()
    encoded = io.BytesIO()
    picture.save(encoded, form, quality=80, compress_level=1)
    return encoded.getvalue()
