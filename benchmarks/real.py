"""Where the screens and episodes from real phones are. They are read in place, never copied."""

import os
from pathlib import Path

ANDROID = Path(
    os.environ.get("ANDROID_SAMPLES") or Path(__file__).resolve().parents[2] / "shared" / "android"
)
