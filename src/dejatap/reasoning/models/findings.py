"""Remembers which endpoints refuse a schema or tools, so that each is asked only once."""

import hashlib
import json
import time
from contextlib import suppress
from pathlib import Path

FORMAT = 1
# Servers get upgraded. Asking again costs one refused request.
KEEP_SECONDS = 30 * 24 * 3600


class Findings:
    """A file for each endpoint and model, so that processes never write over each other's."""

    def __init__(self, home: Path, address: str, model: str) -> None:
        self._about = {"format": FORMAT, "address": address, "model": model, "way": "plain"}
        name = hashlib.sha256(json.dumps([address, model]).encode()).hexdigest()[:16]
        self._path = home / "models" / f"{name}.json"

    def wants_plain(self) -> bool:
        try:
            fresh = time.time() - self._path.stat().st_mtime < KEEP_SECONDS
            return fresh and json.loads(self._path.read_text(encoding="utf-8")) == self._about
        except (OSError, ValueError):
            return False

    def note_plain(self) -> None:
        # Losing this costs one request in the next run, which is no reason to fail this one.
        with suppress(OSError):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps(self._about), encoding="utf-8")
