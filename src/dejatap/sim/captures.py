"""Screenshots."""

import io
import struct
import time
from typing import Literal

from dejatap.sim.display import Frame
from dejatap.sim.phone import Phone

# SurfaceFlinger's ids. A foldable lists its closed, dark panel first.
LIT_DISPLAY = "4619827259835644672"
DARK_DISPLAY = "4619827677550801153"
FOR_EVER = 24 * 3600


Form = Literal["PNG", "JPEG", "raw"]


def capture(phone: Phone, form: Form, seconds: float, dark: bool = False) -> bytes:
    """The display, no sooner than `seconds` from now. Empty where the phone refuses."""
    done = time.monotonic() + seconds
    with phone.lock:
        if slow := phone.mishaps.take("slow_screenshot"):
            done += FOR_EVER if slow["seconds"] is None else slow["seconds"]
        data = phone.render((form, dark), lambda frame: _encode(phone, frame, form, dark))
    time.sleep(max(0.0, done - time.monotonic()))
    return data


def _encode(phone: Phone, frame: Frame, form: Form, dark: bool) -> bytes:
    from PIL import Image

    if frame.secure and phone.profile.secure_capture == "empty":
        return b""
    dark = dark or frame.secure or not frame.awake
    picture = Image.new("RGB", frame.size) if dark else phone.display.picture().convert("RGB")
    if form == "raw":
        header = (*picture.size, 1, 1) if phone.profile.sdk >= 28 else (*picture.size, 1)
        return struct.pack(f"<{len(header)}I", *header) + picture.convert("RGBA").tobytes()
    encoded = io.BytesIO()
    picture.save(encoded, form, quality=80, compress_level=1)
    return encoded.getvalue()
