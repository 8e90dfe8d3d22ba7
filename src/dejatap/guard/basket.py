"""What a screen would charge, and for what."""

import re
from dataclasses import dataclass
from decimal import Decimal

from dejatap.guard.money import MONEY, amounts, bare_amount, even, value, without_amounts
from dejatap.guard.page import WORDS, Page, Piece, is_wordy, level, line_text
from dejatap.screen import Element
from dejatap.screen.obstacles.vocabulary import id_words

# An item's row is at most this share of the screen's height; anything taller holds several.
ROW_HEIGHT = 0.25


@dataclass(frozen=True)
class Item:
    name: str
    quantity: int
    price: Decimal | None

    def __str__(self) -> str:
        return self.name if self.quantity == 1 else f"{self.name} ×{self.quantity}"


def charge(page: Page, control: str, element: Element | None) -> Decimal | None:
    """The amount on the control, else the total, else the only amount that there is."""
    if on_control := amounts(_without_savings(control)):
        return on_control[0]
    if (stated := total(page)) is not None:
        return stated
    lines = [line_text(line) for line in page.lines]
    shown = [one for text in lines if not WORDS.mentions("balance", text) for one in amounts(text)]
    if len(basket := items(page)) == 1 and basket[0].price and set(shown) == {basket[0].price}:
        return basket[0].price * basket[0].quantity
    if len(set(shown)) == 1:
        return shown[0]
    # With no word for it, the total is the largest amount, if it comes last or beside the button.
    beside = [p for p in page.sums if element and level(p.bounds, element.bounds)]
    last = [one for piece in beside for one in amounts(piece.text)] or shown[-1:]
    return max(shown) if shown and max(shown) in last else None


def _without_savings(text: str) -> str:
    return re.sub(WORDS.pattern("saving").pattern, "", even(text), flags=re.IGNORECASE)


def total(page: Page) -> Decimal | None:
    for name in ("payable", "total", "sum"):
        if found := _stated(page, name):
            return max(found)
    return None


def subtotal(page: Page) -> Decimal | None:
    """What the goods alone come to."""
    return max(_stated(page, "subtotal"), default=None)


def count(page: Page) -> int:
    """How many things the page says that the order holds; 0 if it does not say."""
    said = [n for line in page.lines for n in WORDS.captures("item_count", line_text(line))]
    return max(map(int, said), default=0)


def items(page: Page) -> list[Item]:
    """The things being bought: not fees, suggestions, or rows that are not ticked."""
    found: dict[Element, Item] = {}
    suggested = _suggestions(page)
    for line in page.lines:
        for piece in line:
            if piece.element in suggested or not _is_price(piece, line):
                continue
            row = _row(page, piece)
            name = _name(row, piece)
            if name and name.element not in found and _is_chosen(page, row):
                found[name.element] = _item(name, row, piece)
    basket = list(found.values())
    if len(basket) == 1 and basket[0].quantity == 1:
        apart = [n for line in page.lines for n in WORDS.captures("quantity_line", line_text(line))]
        return [Item(basket[0].name, int(apart[0]), basket[0].price)] if apart else basket
    return basket


def _stated(page: Page, name: str) -> list[Decimal]:
    """The amounts that follow a caption of the list, on its line or alone on the next."""
    found = []
    texts = [even(line_text(line)) for line in page.lines]
    for text, below in zip(texts, [*texts[1:], ""], strict=False):
        if not (caption := WORDS.pattern(name).search(text.lower())):
            continue
        rest = _without_savings(text[caption.end() :])
        if not rest.strip(" :") and not is_wordy(without_amounts(below)):
            rest = below
        if (amount := _leading_amount(rest)) is not None:
            found.append(amount)
    return found


def _leading_amount(text: str) -> Decimal | None:
    first = MONEY.search(text)
    if first is None:
        return None if WORDS.mentions("item_count", text) else bare_amount(text)
    # Of two amounts in a row, the higher is the old price, struck through.
    second = MONEY.match(text[first.end() :].lstrip())
    return min(value(first), value(second)) if second else value(first)


def _is_price(piece: Piece, line: list[Piece]) -> bool:
    if not amounts(piece.text) or piece.element.editable:
        return False
    if any(_is_charge(other.text) for other in line if other.bounds.left <= piece.bounds.left):
        return False
    return not _is_name(piece.text) or bool(WORDS.captures("quantity", piece.text))


def _is_charge(text: str) -> bool:
    """The caption of a fee, a discount, a total or a way to pay."""
    bare = re.sub(r"\(.*?\)", "", without_amounts(text)).strip(" :-–")
    return WORDS.says("charge", bare) or any(WORDS.says(verb, bare) for verb in ("pay", "order"))


def _is_name(text: str) -> bool:
    bare = WORDS.pattern("quantity").sub("", without_amounts(text))
    return is_wordy(bare) and not WORDS.says("row_furniture", bare)


def _row(page: Page, price: Piece) -> list[Piece]:
    """The pieces that belong with a price: its row in the tree, or else those just above it."""
    limit = ROW_HEIGHT * page.screen.size[1]
    row: list[Piece] = []
    for around in (price.element, *price.element.ancestors()):
        pieces = page.within(around)
        prices = [one for one in pieces if amounts(one.text)]
        several = any(
            abs(one.bounds.top - price.bounds.top) > 2 * price.bounds.height for one in prices
        )
        if around.bounds.height > limit or several or any(_is_charge(p.text) for p in pieces):
            break
        row = pieces
        if around.bounds.width > 0.8 * page.screen.size[0] and _name(row, price):
            break
    return row if _name(row, price) else _lines_above(page, price)


def _lines_above(page: Page, price: Piece) -> list[Piece]:
    at = next(index for index, line in enumerate(page.lines) if price in line)
    row = list(page.lines[at])
    for line in reversed(page.lines[max(at - 2, 0) : at]):
        far = price.bounds.top - line[0].bounds.bottom > 3 * price.bounds.height
        if _name(row, price) or far or any(amounts(piece.text) for piece in line):
            break
        row = line + row
    return [] if any(_is_charge(piece.text) or piece.text == page.title for piece in row) else row


def _name(row: list[Piece], price: Piece) -> Piece | None:
    names = [
        piece
        for piece in row
        if _is_name(piece.text) and piece.bounds.top < price.bounds.bottom
        if not piece.element.editable and piece.element.role != "image"
    ]
    by_id = [one for one in names if WORDS.mentions("name_id", id_words(one.element.id))]
    return max(by_id or names, key=lambda piece: len(piece.text), default=None)


def _item(name: Piece, row: list[Piece], price: Piece) -> Item:
    marked = [n for piece in row for n in WORDS.captures("quantity", piece.text)]
    stepper = [piece.text for piece in row if re.fullmatch("[1-9][0-9]?", piece.text)]
    title = name.text
    if name is price:
        title = WORDS.pattern("quantity").sub("", without_amounts(title)).strip()
    return Item(title, int((marked or stepper or ["1"])[-1]), amounts(price.text)[0])


def _is_chosen(page: Page, row: list[Piece]) -> bool:
    if any(WORDS.says("add", piece.text) for piece in row):
        return False
    top, bottom = min(p.bounds.top for p in row), max(p.bounds.bottom for p in row)
    ticks = [
        one
        for one in page.elements
        if one.checkable
        and (top <= one.bounds.centre[1] <= bottom or level(one.bounds, row[0].bounds))
    ]
    return not ticks or any(tick.checked for tick in ticks)


def _suggestions(page: Page) -> set[Element]:
    """What stands under a heading such as "You may also like", in that heading's section."""
    suggested: set[Element] = set()
    for heading in page.pieces:
        if WORDS.says("suggestions", heading.text):
            for section in heading.element.ancestors():
                below = [p for p in page.within(section) if p.bounds.top >= heading.bounds.bottom]
                if any(amounts(piece.text) for piece in below):
                    suggested.update(piece.element for piece in below)
                    break
    return suggested
