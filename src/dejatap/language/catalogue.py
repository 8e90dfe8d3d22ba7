"""Translating at the edge, from a gettext catalogue: `packs/LANGUAGE/messages.po`.

The product speaks English within, so journals and `--json` are the same for everybody. What is
about to be shown is matched against the catalogue's templates, such as `There is no run {0}.`
A translation puts `{0}` where a value stays as it is, and `{0:t}` where it is a message itself.
So what a screen or a person said is never translated.
"""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

PLACEHOLDER = re.compile(r"\{(\d)(:t)?\}")
# Where one message may end and the next begin.
_BREAK = re.compile(r"(?P<quoted>「[^「」]*」|“[^“”]*”)|(?<=[.?!…]) +|\n\s*")
_PROSE = re.compile(r"[A-Za-z]+ [a-z]+")
# A template that begins with a value and has fewer characters of its own fits a stranger's
# sentences too, such as a model's "The cart is empty."
DISTINCTIVE = 20
# The work grows with the square of a text's sentences, so a message has at most this many.
MOST_SENTENCES = 6
DEEPEST = 4
Found = tuple[int, str]
"""How many characters the templates account for, and the translation."""


class Catalogue:
    def __init__(self, language: str, messages: Mapping[str, str]) -> None:
        self.language = language
        self._exact = messages
        self._templates = []
        for message, translation in messages.items():
            if len(literals := PLACEHOLDER.split(message)[::3]) > 1:
                self._templates.append((max(literals, key=len), literals, translation))
        self._text = lru_cache(4096)(self._segmented)

    def translate(self, text: str) -> str:
        """What the catalogue does not know stays as it is."""
        return self._text(text, 0)[1] if self._exact else text

    def _segmented(self, text: str, depth: int) -> Found:
        """As the run of messages that accounts for the most of it."""
        if not (core := text.strip()) or depth > DEEPEST:
            return 0, text
        breaks = [found.span() for found in _BREAK.finditer(core) if not found["quoted"]]
        starts = [0, *(end for _, end in breaks)]
        ends = [*(start for start, _ in breaks), len(core)]
        best: list[Found] = [(0, "")]
        for last, end in enumerate(ends):
            gap = core[end : starts[last + 1]] if last < len(breaks) else ""
            ways = [(best[last][0], best[last][1] + core[starts[last] : end] + gap)]
            for first in range(last, max(last - MOST_SENTENCES, -1), -1):
                for score, said in self._messages(core[starts[first] : end], depth):
                    # Full-width punctuation brings its own space.
                    space = "" if said.endswith(("。", "？", "！")) and "\n" not in gap else gap
                    ways.append((best[first][0] + score, best[first][1] + said + space))
            best.append(max(ways, key=lambda way: way[0]))
        before, _, after = text.partition(core)
        return best[-1][0], before + best[-1][1] + after

    def _messages(self, text: str, depth: int) -> Iterator[Found]:
        if text in self._exact:
            yield len(text) + 1, self._exact[text]
            return
        for longest, literals, translation in self._templates:
            if longest in text:
                for values in _readings(text, literals):
                    score, said = self._filled(translation, values, depth)
                    own = sum(map(len, literals))
                    loose = not (literals[0] or score) and own < DISTINCTIVE
                    if not (loose and _PROSE.match(values[0])):
                        yield score + own, said

    def _filled(self, translation: str, values: list[str], depth: int) -> Found:
        scores = []

        def value(place: re.Match[str]) -> str:
            given = values[int(place[1])]
            score, said = self._text(given, depth + 1) if place[2] else (0, given)
            scores.append(score)
            return said

        said = PLACEHOLDER.sub(value, translation)
        return sum(scores), said


def _readings(text: str, literals: list[str]) -> Iterator[list[str]]:
    """The values between the literals, each as short as can be. It never backtracks."""
    first, *middle, last = literals
    if text.startswith(first) and text[len(first) :].endswith(last):
        rest, values = text[len(first) : len(text) - len(last)], []
        for literal in middle:
            value, found, rest = rest.partition(literal) if literal else (rest, " ", "")
            if not found:
                return
            values.append(value)
        yield [*values, rest]


def catalogue_for(language: str) -> Catalogue:
    """`auto` is the language of the locale's variables."""
    if language == "auto":
        names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
        language = next(filter(None, map(os.environ.get, names)), "en")
    return _loaded("zh" if language.lower().startswith("zh") else "en")


def file_of(language: str) -> Path:
    return Path(__file__).with_name("packs") / language / "messages.po"


@cache
def _loaded(language: str) -> Catalogue:
    if language == "en":
        return Catalogue(language, {})
    import polib

    entries = polib.pofile(str(file_of(language))).translated_entries()
    return Catalogue(language, {entry.msgid: entry.msgstr for entry in entries})
