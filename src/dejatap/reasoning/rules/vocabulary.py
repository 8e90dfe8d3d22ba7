"""The words of every language in `words/`, joined."""

import re
from functools import cache
from importlib.resources import files
from typing import Any

import yaml


@cache
def _languages() -> list[dict[str, Any]]:
    paths = sorted((files(__package__) / "words").iterdir(), key=lambda path: path.name)
    return [yaml.safe_load(path.read_text(encoding="utf-8")) for path in paths]


@cache
def listed(entry: str) -> tuple[str, ...]:
    return tuple(word for language in _languages() for word in language[entry])


@cache
def pattern(entry: str) -> re.Pattern[str]:
    return re.compile("|".join(listed(entry)), re.I)


@cache
def clauses() -> list[tuple[str, re.Pattern[str]]]:
    return [
        (kind, re.compile(form, re.I))
        for language in _languages()
        for clause in language["clauses"]
        for kind, form in clause.items()
    ]


def direction(word: str) -> str:
    ways = {said: way for language in _languages() for said, way in language["ways"].items()}
    return str(ways.get(word.lower(), "down"))
