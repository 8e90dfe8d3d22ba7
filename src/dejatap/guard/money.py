"""Amounts of money as screens and tasks write them."""

import re
from decimal import Decimal

from dejatap.language.text import plain

_NUMBER = (
    r"\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)(?:\.\d+)?"  # 1,234.50 and 1,23,456
    r"|\d{1,3}(?:\.\d{3})+,\d\d(?!\d)"  # 1.234,50
    r"|\d{1,3}(?: \d{3})+(?:,\d\d)?(?= ?(?:₽|руб|€))"  # 1 234,50 ₽
    r"|\d+(?:\.\d+|,\d\d(?!\d))?"
)
SIGN = r"(?:us|hk|nt)?[¥$€£₹₽₩]|(?<![a-z])(?:rs\.?|rmb|cny|usd|eur|inr|gbp)"
_UNIT = r"元|块钱?|[€₽]|руб\w*|(?:yuan|rmb|cny|usd|eur|inr|dollars?|bucks|euros?|rupees?)\b"
MONEY = re.compile(
    rf"(?:{SIGN}) ?({_NUMBER})([万千]|k\b)?(?: ?元)?|(?<![\d.])({_NUMBER}) ?([万千])? ?(?:{_UNIT})"
)
_SCALE = {"万": 10_000, "千": 1000, "k": 1000}


def amounts(text: str) -> list[Decimal]:
    """Every number in the text that has a currency with it."""
    return [value(match) for match in MONEY.finditer(plain(text))]


def value(match: re.Match[str]) -> Decimal:
    return _number(match[1] or match[3]) * _SCALE.get(match[2] or match[4], 1)


def bare_amount(text: str) -> Decimal | None:
    """The number that a text starts with, where its place says that it is money."""
    match = re.match(rf"[ :]*({_NUMBER})(?: |$)", plain(text))
    return _number(match[1]) if match else None


def without_amounts(text: str) -> str:
    return " ".join(MONEY.sub(" ", plain(text)).split())


def _number(digits: str) -> Decimal:
    if re.search(r",\d\d$", digits):
        digits = digits.replace(".", "").replace(",", ".")
    return Decimal(re.sub("[ ,]", "", digits))
