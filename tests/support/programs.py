"""Servers that some tests need and pip cannot install."""

import shutil
from pathlib import Path

SERVICES = Path(__file__).parents[2] / ".tools" / "services" / "bin"


def program(name) -> Path | None:
    """The program among the checkout's tools, else on PATH."""
    found = shutil.which(name, path=SERVICES) or shutil.which(name)
    return Path(found) if found else None
