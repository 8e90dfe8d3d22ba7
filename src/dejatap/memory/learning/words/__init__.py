"""What learning looks for in a task or on a screen: regular expressions, a file a language."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from dejatap.memory.words import LANGUAGES
from dejatap.screen import fold


@cache
def _pattern(kind: str) -> re.Pattern[str]:
    texts = [(files(__name__) / f"{name}.toml").read_text("utf-8") for name in LANGUAGES]
    return re.compile("|".join(shape for text in texts for shape in tomllib.loads(text)[kind]))


def has(kind: str, text: str) -> bool:
    return _pattern(kind).search(fold(text)) is not None


def numbers(kind: str, text: str) -> list[str]:
    """What the groups of that kind's expressions catch in the text."""
    return [next(filter(None, found.groups())) for found in _pattern(kind).finditer(fold(text))]
