"""Finding the listed words that a task holds."""

import re
from functools import cache

from dejatap.language.words import Words

_TASKS = Words("tasks")
_LATIN = "[a-z0-9ß-ɏ]"


def _split(text: str) -> list[str]:
    return [word.strip() for word in re.split("[,\n]", text) if word.strip()]


@cache
def words(kind: str) -> tuple[str, ...]:
    """The words of that kind in every language, longest first."""
    found = [word for file in _TASKS.languages.values() for word in _split(file.get(kind, ""))]
    return tuple(sorted(dict.fromkeys(found), key=len, reverse=True))


@cache
def meanings(kind: str) -> dict[str, str]:
    """What each word in that table stands for."""
    tables = [file.get(kind, {}) for file in _TASKS.languages.values()]
    return {
        word: meaning
        for table in tables
        for meaning, listed in table.items()
        for word in _split(listed)
    }


def shapes(kind: str) -> list[str]:
    """The regular expressions of that kind in every language."""
    return [shape for file in _TASKS.languages.values() for shape in file["shapes"].get(kind, [])]


class Finder:
    """Finds a word or shape of some kinds in folded text; a Latin word only as a whole word.

    Only what could be in the text is compiled: all the lists take a fifth of a second, which every
    replay would pay as it starts.
    """

    def __init__(self, kinds: tuple[str, ...]) -> None:
        self._words = sorted({w for kind in kinds for w in words(kind)}, key=len, reverse=True)
        self._shapes = [
            (language == "zh", shape)
            for language, file in _TASKS.languages.items()
            for kind in kinds
            for shape in file["shapes"].get(kind, [])
        ]

    def search(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self._for(text).search(text, start)

    def match(self, text: str) -> re.Match[str] | None:
        return self._for(text).match(text)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return self._for(text).fullmatch(text)

    def findall(self, text: str) -> list[re.Match[str]]:
        return list(self._for(text).finditer(text))

    def blank(self, text: str, filler: str) -> str:
        return self._for(text).sub(lambda found: filler * len(found[0]), text)

    def _for(self, text: str) -> re.Pattern[str]:
        spaced = " ".join(text.split())
        present = [word for word in self._words if word in spaced]
        latin = "|".join(re.escape(w).replace(r"\ ", r"\s+") for w in present if w.isascii())
        applies = {True: not text.isascii(), False: any(c < "\u3000" for c in text)}
        choices = [shape for chinese, shape in self._shapes if applies[chinese]]
        choices += [rf"(?<!{_LATIN})(?<!{_LATIN}['-])(?:{latin})(?!-?{_LATIN})"] if latin else []
        choices += [re.escape(word) for word in present if not word.isascii()]
        return re.compile("|".join(choices) or "(?!)")


@cache
def pattern(*kinds: str) -> Finder:
    return Finder(kinds)
