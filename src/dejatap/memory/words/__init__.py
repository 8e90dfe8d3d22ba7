"""The word lists that memory reads tasks with: one file for each language, with the same keys."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

LANGUAGES = ("zh", "en")
_LATIN = "[a-z0-9ß-ɏ]"


@cache
def _files() -> list[dict[str, Any]]:
    folder = files(__name__)
    return [tomllib.loads((folder / f"{name}.toml").read_text("utf-8")) for name in LANGUAGES]


def _split(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,\n]", text) if word.strip()]


@cache
def words(kind: str) -> tuple[str, ...]:
    """The words of that kind in every language, longest first."""
    found = [word for file in _files() for word in _split(file.get(kind, ""))]
    return tuple(sorted(dict.fromkeys(found), key=len, reverse=True))


@cache
def meanings(kind: str) -> dict[str, str]:
    """What each word in that table stands for."""
    tables = [file.get(kind, {}) for file in _files()]
    return {
        word: meaning
        for table in tables
        for meaning, listed in table.items()
        for word in _split(listed)
    }


def shapes(kind: str) -> list[str]:
    """The regular expressions of that kind in every language."""
    return [shape for file in _files() for shape in file["shapes"].get(kind, [])]


@cache
def pattern(*kinds: str) -> re.Pattern[str]:
    """Finds a word or shape of those kinds in folded text; a Latin word only as a whole word."""
    listed = sorted({word for kind in kinds for word in words(kind)}, key=len, reverse=True)
    latin = "|".join(re.escape(word).replace(r"\ ", r"\s+") for word in listed if word.isascii())
    choices = [shape for kind in kinds for shape in shapes(kind)]
    choices += [rf"(?<!{_LATIN})(?<!{_LATIN}['-])(?:{latin})(?!-?{_LATIN})"] if latin else []
    choices += [re.escape(word) for word in listed if not word.isascii()]
    return re.compile("|".join(choices))
