"""Screenshots."""

import io
import struct
import time
from typing import Literal

from dejatap.sim.phone import Phone

# SurfaceFlinger's ids. A foldable lists its closed, dark panel first.
LIT_DISPLAY = "4619827259835644672"
DARK_DISPLAY = "4619827677550801153"
FOR_EVER = 24 * 3600


def capture(
    phone: Phone, form: Literal["PNG", "JPEG", "raw"], seconds: float, dark: bool = False
) -> bytes:
    """The display, no sooner than `seconds` from now. Empty where the phone refuses."""
    from PIL import Image

    started = time.monotonic()
    with phone.lock:
        frame = phone.display.frame()
        if slow := phone.mishaps.take("slow_screenshot"):
            seconds += FOR_EVER if slow["seconds"] is None else slow["seconds"]
        if frame.secure and phone.profile.secure_capture == "empty":
            return b""
        dark = dark or frame.secure or not frame.awake
        picture = Image.new("RGB", frame.size) if dark else phone.display.picture().convert("RGB")
    encoded = io.BytesIO()
    if form == "raw":
        header = (*picture.size, 1, 1) if phone.profile.sdk >= 28 else (*picture.size, 1)
        encoded.write(struct.pack(f"<{len(header)}I", *header) + picture.convert("RGBA").tobytes())
    else:
        picture.save(encoded, form, quality=80, compress_level=1)
    time.sleep(max(0.0, started + seconds - time.monotonic()))
    return encoded.getvalue()
