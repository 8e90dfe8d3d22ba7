"""Patterns for what a task may say, in one file for each language."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def words(name: str) -> str:
    """One regular expression for all languages."""
    tables = (
        tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(files(__name__).iterdir(), key=str)
        if file.name.endswith(".toml")
    )
    return "|".join(f"(?:{pattern})" for table in tables for pattern in table[name])
