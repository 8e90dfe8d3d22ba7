"""A screen as a person reads it: pieces of text, side by side in lines."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from dejatap.guard.money import SIGN
from dejatap.language.text import plain
from dejatap.language.words import Words
from dejatap.screen import Bounds, Element, Screen
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.obstacles.vocabulary import id_words, own_text

WORDS = Words("commits")

# The share of the height within which a title bar's text is centred.
TITLE_BAR = 0.12


@dataclass(frozen=True)
class Piece:
    text: str
    bounds: Bounds
    element: Element


class Page:
    """The dialog of a screen if it has one, else all of it."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        dialog = screen.dialog
        self.elements = [one for one in screen.elements if dialog is None or dialog.holds(one)]

    @cached_property
    def fields(self) -> list[Element]:
        return [one for one in self.elements if one.editable]

    @cached_property
    def lines(self) -> list[list[Piece]]:
        pieces = [Piece(text, one.bounds, one) for one in self.elements if (text := _shown(one))]
        lines: list[list[Piece]] = []
        for piece in sorted(pieces, key=lambda piece: piece.bounds.centre[1]):
            if lines and level(lines[-1][0].bounds, piece.bounds):
                lines[-1].append(piece)
            else:
                lines.append([piece])
        return [_join_prices(sorted(line, key=lambda piece: piece.bounds.left)) for line in lines]

    @cached_property
    def pieces(self) -> list[Piece]:
        return [piece for line in self.lines for piece in line]

    @cached_property
    def title(self) -> str:
        if self.screen.dialog:
            return ""
        width, height = self.screen.size
        bar = [
            piece
            for piece in self.pieces
            if piece.bounds.centre[1] < TITLE_BAR * height
            and piece.bounds.left < 0.6 * width
            and piece.element.text
            and not piece.element.editable
            and is_wordy(piece.text)
            and not WORDS.says("retreat", piece.text)
        ]
        named = [one for one in bar if WORDS.mentions("name_id", id_words(one.element.id))]
        return (named or bar)[0].text if bar else ""

    def mentions(self, name: str) -> bool:
        return any(WORDS.mentions(name, piece.text) for piece in self.pieces)

    def within(self, element: Element) -> list[Piece]:
        return [piece for piece in self.pieces if element.holds(piece.element)]

    def left_of(self, element: Element) -> str:
        """The caption that stands before a field."""
        box = element.bounds
        before = [
            piece
            for piece in self.pieces
            if piece.bounds.centre[0] < box.left and level(piece.bounds, box)
        ]
        return before[-1].text if before else ""


@once_a_screen
def page_of(screen: Screen) -> Page:
    return Page(screen)


def level(one: Bounds, other: Bounds) -> bool:
    """Whether two things stand side by side."""
    return abs(one.centre[1] - other.centre[1]) <= min(one.height, other.height) * 0.6


def is_wordy(text: str) -> bool:
    return sum(character.isalpha() for character in text) >= 2


def line_text(line: list[Piece]) -> str:
    return " ".join(dict.fromkeys(piece.text for piece in line))


def _shown(element: Element) -> str:
    if element.editable:
        return "" if element.password else element.value
    if not (element.text or element.description):
        return ""
    # A group's description repeats what its children show.
    if not plain(element.text) and any(plain(one.text) for one in element.walk()):
        return ""
    text = own_text(element)
    return text.strip() if plain(text) else ""


def _join_prices(line: list[Piece]) -> list[Piece]:
    """Shops set "¥", "199" and ".00" in three sizes, and so in three elements."""
    joined: list[Piece] = []
    for piece in line:
        before, text = (plain(joined[-1].text) if joined else ""), plain(piece.text)
        if (re.search(f"(?:{SIGN})$", before) and text[:1].isdigit()) or (
            before[-1:].isdigit() and re.fullmatch(r"\.\d\d?|元|₽", text)
        ):
            box = joined[-1].bounds._replace(right=piece.bounds.right)
            joined[-1] = replace(joined[-1], text=joined[-1].text + piece.text, bounds=box)
        else:
            joined.append(piece)
    return joined
