"""Word lists: named sets of regular expressions, in one TOML file for each language."""

import re
import tomllib
from functools import cached_property, lru_cache
from importlib.resources import files

from dejatap.screen import Element, fold

# Icon fonts draw from the private-use areas; the rest are arrows and marks that only decorate.
_ORNAMENT = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff\u200b-\u200f\u202a-\u202e\ufe0f›»→▸▶]")


class Vocabulary:
    """The lists in a package's `words` folder, all languages together, since screens mix them.

    Patterns are written in lower case and are held against `plain` text.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._compiled: dict[str, re.Pattern[str]] = {}

    @cached_property
    def _lists(self) -> dict[str, list[str]]:
        lists: dict[str, list[str]] = {}
        for file in sorted((files(self._package) / "words").iterdir(), key=lambda file: file.name):
            if file.name.endswith(".toml"):
                for name, patterns in tomllib.loads(file.read_text(encoding="utf-8")).items():
                    lists.setdefault(name, []).extend(patterns)
        return lists

    def pattern(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            self._compiled[name] = re.compile("|".join(f"(?:{one})" for one in self._lists[name]))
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


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """The text folded, without icon glyphs or closing punctuation."""
    return fold(_ORNAMENT.sub(" ", text).replace("’", "'")).rstrip(" .。!>~").strip()


def own_text(element: Element) -> str:
    """What an element says itself: its text, or its description where the text is only a glyph."""
    return element.text if plain(element.text) else element.description


@lru_cache(maxsize=4096)
def id_words(identifier: str) -> str:
    """`btnSendMsg` and `btn_send_msg` both as `btn send msg`."""
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", identifier)).lower()
