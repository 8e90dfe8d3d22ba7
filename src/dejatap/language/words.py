"""The word lists in `packs/`: a folder for each language, and in it a file for each topic.

A list may raise a doubt or save a model call. That a word is missing from one proves nothing.
"""

import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from dejatap.language.text import plain

PACKS = Path(__file__).with_name("packs")


class Words:
    """One topic's lists, all languages together, since screens and tasks mix them."""

    def __init__(self, topic: str, flags: re.RegexFlag = re.NOFLAG) -> None:
        self._topic = topic
        self._flags = flags
        self._compiled: dict[str, re.Pattern[str]] = {}

    @cached_property
    def languages(self) -> dict[str, dict[str, Any]]:
        paths = sorted(PACKS.glob(f"*/{self._topic}.toml"))
        return {path.parent.name: tomllib.loads(path.read_text("utf-8")) for path in paths}

    def listed(self, name: str) -> list[Any]:
        return [entry for lists in self.languages.values() for entry in lists.get(name, ())]

    def pattern(self, name: str) -> re.Pattern[str]:
        """For a list of regular expressions: one that matches what any of them does."""
        if name not in self._compiled:
            either = "|".join(f"(?:{one})" for one in self.listed(name))
            self._compiled[name] = re.compile(either or "(?!)", self._flags)
        return self._compiled[name]

    def says(self, name: str, text: str) -> bool:
        """Whether the whole text is one of the list's phrases."""
        return self.pattern(name).fullmatch(plain(text)) is not None

    def mentions(self, name: str, text: str) -> bool:
        """Whether one of the list's phrases occurs in the text."""
        return self.pattern(name).search(plain(text)) is not None

    def captures(self, name: str, text: str) -> list[str]:
        """What the group of each phrase caught, wherever one occurs in the text."""
        found = self.pattern(name).finditer(plain(text))
        return [match[match.lastindex].strip() for match in found if match.lastindex]


LEARNING = Words("learning")
LOOPS = Words("loops", re.IGNORECASE)
