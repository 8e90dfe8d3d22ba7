"""Numbers as people write them: 3, 三, twenty-five, 2斤, $1,200."""

import re
from dataclasses import dataclass
from decimal import Decimal

from dejatap.language.finder import meanings
from dejatap.language.text import fold

_DIGITS = re.compile(r"-?(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?")
_FIGURE = re.compile(
    r"(?:(?<![a-z0-9])(?P<sign>-) ?[$¥€£]? ?)?(?P<digits>(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)"
)
_CHINESE = re.compile(
    r"(?:[^十百千万]千)?[零〇]?(?:[^十百千万]百)?[零〇]?(?:[^十百千万]?十)?[^十百千万]?"
)


@dataclass(frozen=True)
class Amount:
    digits: str
    unit: str = ""
    """As it was written."""

    @property
    def number(self) -> Decimal:
        return Decimal(self.digits)


def unit_meaning(unit: str) -> str:
    return meanings("units").get(fold(unit), fold(unit))


def amount_of(value: str, unit: str = "") -> Amount | None:
    """The value as a number, with a well-known unit, the given one or none."""
    text = fold(value)
    if digits := _digits(text):
        return Amount(digits)
    for known in filter(None, (fold(unit), *meanings("units"))):
        rest = text.removesuffix(known)
        if rest == text and known in "$¥€£":
            rest = text.removeprefix(known)
        if rest != text and (digits := _digits(rest.strip())):
            return Amount(digits, known)
    return None


def place_of(value: str) -> int | None:
    """The place that "5th" or "fifth" stands for."""
    if found := re.fullmatch(r"([1-9][0-9]{0,2})(?:st|nd|rd|th)", fold(value)):
        return int(found[1])
    return int(meanings("places").get(fold(value), 0)) or None


def unit_beside(value: str, task: str) -> str:
    """The unit that the task writes next to the number."""
    before, found, after = fold(task).partition(fold(value) or " ")
    if found and before[-1:] in tuple("$¥€£"):
        return before[-1]
    units = sorted(meanings("units"), key=len, reverse=True)
    beside = (unit for unit in units if re.match(rf" ?{re.escape(unit)}(?![a-z])", after))
    return next(beside, "")


def _digits(text: str) -> str | None:
    if _DIGITS.fullmatch(text):
        return text.replace(",", "")
    parts = re.split("[ -]", text) if text.isascii() else list(text)
    numerals = meanings("numerals")
    if not parts or not all(part in numerals for part in parts):
        return None
    values = [int(numerals[part]) for part in parts]
    number = _english(values) if text.isascii() else _chinese(text)
    return None if number is None else str(number)


def _english(values: list[int]) -> int | None:
    match values:
        case [only] if only < 100:
            return only
        case [tens, ones] if 20 <= tens <= 90 and 0 < ones < 10:
            return tens + ones
        case [ones, 100 | 1000 as scale, *rest] if 0 < ones < 100:
            more = _english(rest) if rest else 0
            return None if more is None or more >= scale else ones * scale + more
    return None


def _chinese(text: str) -> int | None:
    # 三百五 is 350 in speech and could be read as 305, and 三五 is "a few": neither is certain.
    if re.search("[百千万][一二两三四五六七八九]$", text) or (text[0] in "零〇" and text[1:]):
        return None
    high, myriad, low = text.rpartition("万")
    if (myriad and not high) or not (_CHINESE.fullmatch(high) and _CHINESE.fullmatch(low)):
        return None
    return chinese(text)


def chinese(numerals: str) -> int:
    """What Chinese numerals come to as they are spoken: 两百五 is 250, and 两百零五 is 205."""
    total = digit = 0
    power = 10
    for value in (int(meanings("numerals")[character]) for character in numerals):
        if value < 10:
            digit, power = value, power if value else 10
        else:
            total = (total + digit) * value if value == 10_000 else total + (digit or 1) * value
            digit, power = 0, value
    return total + digit * power // 10


def number_in(text: object) -> int | float:
    """The first number in a text, with its sign, whatever currency or unit stands around it."""
    folded = fold(str(text)).replace("−", "-")
    if found := _FIGURE.search(folded):
        digits = ("-" if found["sign"] else "") + found["digits"].replace(",", "")
    elif amount := amount_of(folded):
        digits = amount.digits
    else:
        raise ValueError(f"there is no number in {str(text)[:60]!r}")
    return float(digits) if "." in digits else int(digits)
