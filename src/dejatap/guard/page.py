"""A screen as a person reads it: pieces of text, side by side in lines."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

from dejatap.guard.money import SIGN, amounts, even, without_amounts
from dejatap.language.text import plain
from dejatap.language.words import Words
from dejatap.screen import Bounds, Element, Screen
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.obstacles.vocabulary import id_words, own_text

WORDS = Words("commits")

# The share of the height within which a title bar's text is centred.
TITLE_BAR = 0.12
# Cards and wallets keep their names in every language, and a card's number its dots.
_WAY_TO_PAY = re.compile(
    r"(?i)(?:[•●∙*·x.]{2,} ?-?|[*…])\d{4}(?!\d)|[•●*]{4} [•●*]{4}|\((?!19|20)\d{4}\)"
    r"|\b[A-Z]{2}\d\d(?: ?[\d•*]{4}){2}|\b(?:visa|master ?card|amex|jcb"
    r"|paypal|klarna|(?:apple|google|g|samsung|union|ali|pay|kakao|naver|line) ?pay|upi|pix|sepa)\b"
)
_ACCOUNT = re.compile(r"(?:[A-Z]{2}\d\d|\d{4})(?:[ -]\w{4}){3}[ \w]*|\{secret:CARD\w*\}")
_ENDS_IN_SIGN = re.compile(rf"(?:^|[^\dA-Za-z ] ?|[A-Za-z] )(?:{SIGN})$")
_ENDS_AMOUNT = re.compile(rf"[.,]\d\d?|元|{SIGN}")
_BARE_SIGN, _BARE_NUMBER = re.compile(rf"(?:{SIGN})\.?"), re.compile(r"\d[\d.,' ]*")
_SUM_ID = re.compile(r"\b(?:total|amount|payable)\b")


@dataclass(frozen=True)
class Piece:
    text: str
    bounds: Bounds
    element: Element


class Page:
    """The dialog of a screen if it has one, else all of it."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.elements = screen.facing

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

    @cached_property
    def controls(self) -> list[Element]:
        """What can be tapped, but for fields and switches."""
        return [
            one for one in self.elements if one.tappable and not (one.editable or one.checkable)
        ]

    @cached_property
    def has_pad(self) -> bool:
        return {piece.text.partition(" ")[0] for piece in self.pieces}.issuperset("0123456789")

    @cached_property
    def is_right_to_left(self) -> bool:
        ways = [unicodedata.bidirectional(c) for piece in self.pieces for c in piece.text]
        return ways.count("R") + ways.count("AL") > ways.count("L")

    @cached_property
    def sums(self) -> list[Piece]:
        """The pieces that show money. In a field, only a sum and nothing else does."""
        return [piece for piece in self.pieces if self._is_sum(piece)]

    def _is_sum(self, piece: Piece) -> bool:
        if piece.element.editable and is_wordy(without_amounts(piece.text)):
            return False
        if amounts(piece.text):
            return True
        if _BARE_SIGN.fullmatch(even(piece.text)):
            # The currency of a field or of a number that is set apart, above or below it.
            return any(_BARE_NUMBER.fullmatch(even(other.text)) for other in self.pieces)
        if not re.search(r"\d", piece.text):
            return False
        if not is_wordy(piece.text) and _SUM_ID.search(id_words(piece.element.id)):
            return True
        line = next(line_text(line) for line in self.lines if piece in line)
        priced = re.search(r"\d[.,]\d\d\b", piece.text)
        return bool(priced) and any(WORDS.mentions(name, line) for name in ("total", "payable"))

    @cached_property
    def takes_a_sum(self) -> bool:
        """An amount stands by itself, outside any list: it is what the page is about."""
        return any(
            not is_wordy(without_amounts(piece.text))
            and not any(above.widget.repeats for above in piece.element.ancestors())
            for piece in self.sums
        )

    @cached_property
    def names_a_way_to_pay(self) -> bool:
        texts = (piece.text for piece in self.pieces if not piece.element.editable)
        typed = any(_ACCOUNT.fullmatch(field.value) for field in self.fields)
        return typed or self.mentions("pay_method") or any(map(names_a_card, texts))

    @cached_property
    def asks_for_payment(self) -> bool:
        """More than showing a price, as a product's page does."""
        if self.mentions("paid"):
            return False
        titled = WORDS.says("checkout_title", self.title)
        if not self.sums:
            return titled and self.names_a_way_to_pay
        totalled = self.mentions("total") or self.mentions("payable")
        by_id = any("total" in id_words(piece.element.id) for piece in self.sums)
        return titled or totalled or by_id or self.names_a_way_to_pay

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


def names_a_card(text: str) -> bool:
    return _WAY_TO_PAY.search(even(text)) is not None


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
    for piece, after in zip(line, [*line[1:], None], strict=True):
        starts_amount = after and after.text[:1].isdigit() and not piece.text.startswith((".", ","))
        before, text = (even(joined[-1].text) if joined else ""), even(piece.text)
        if (_ENDS_IN_SIGN.search(before) and text[:1].isdigit()) or (
            before[-1:].isdigit() and _ENDS_AMOUNT.fullmatch(text) and not starts_amount
        ):
            box = joined[-1].bounds._replace(right=piece.bounds.right)
            joined[-1] = replace(joined[-1], text=joined[-1].text + piece.text, bounds=box)
        else:
            joined.append(piece)
    return joined
