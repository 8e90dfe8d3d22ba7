"""Amounts of money as screens and tasks write them, in any currency."""

import re
import unicodedata
from decimal import Decimal
from functools import lru_cache

from price_parser.parser import OTHER_CURRENCY_SYMBOLS, SAFE_CURRENCY_SYMBOLS, parse_number

from dejatap.language.text import INVISIBLE, plain

# Codes that are everyday words in capitals, and the two-letter signs that are not.
_WORDS = {"ALL", "TOP", "CUP", "GEL", "SOS", "SIT", "AMD", "PHP", "man."}
_SHORT = {"kr", "Ft", "TL", "RM", "Rs", "Tk", "Bs"}
_NAMES = "rmb|cny|usd|eur|inr|gbp|yuan|dollars?|bucks|euros?|rupees?|rs|руб\\w*|บาท|रुपये|रु"
_THREE_DECIMALS = re.compile("BHD|IQD|JOD|KWD|LYD|OMR|TND|د\\.[كبعأتل]|ر\\.ع")
_SCALE = {"万": 10_000, "萬": 10_000, "만": 10_000, "千": 1000, "k": 1000, "K": 1000}


@lru_cache(maxsize=8192)
def even(text: str) -> str:
    """One width, one space and one set of separators. Letter case tells TRY from try, and stays."""
    text = unicodedata.normalize("NFKC", INVISIBLE.sub("", text))
    return " ".join(text.translate(str.maketrans("’٬٫", "',.")).split())


def _signs() -> str:
    other = (s for s in OTHER_CURRENCY_SYMBOLS if len(s) > 2 or s in _SHORT or not s.isascii())
    signs = {even(sign).rstrip(".") for sign in (*SAFE_CURRENCY_SYMBOLS, *other)}
    signs -= {word.rstrip(".") for word in _WORDS} | {"M"}
    listed = "|".join(map(re.escape, sorted(signs, key=lambda sign: (-len(sign), sign))))
    return f"(?i:{_NAMES}|(?:us|hk|nt)\\$)|{listed}|S/"


SIGN = _signs()
_NUMBER = r"\d{1,3}(?: \d{3}(?!\d))+(?:[.,]\d\d?)?|\d+(?:[.,']\d+)*"
_TIMES = r"[万萬만千]|[kK]\b"
MONEY = re.compile(
    rf"(?<![A-Za-zЀ-ӿ])(?P<sign>{SIGN})\.? ?(?P<after>{_NUMBER})(?P<scale>{_TIMES})?(?: ?元)?"
    rf"|(?<![\d.])(?P<before>{_NUMBER})(?:[.,]-)? ?(?P<times>[万萬만千])? ?"
    rf"(?P<unit>元|块钱?|(?:{SIGN})(?![A-Za-zЀ-ӿà-ỹ]|\d))"
)
_CLEAR = re.compile(
    r"\d+(?:[.,]\d\d?)?|[1-9]\d{0,2}([.,' ])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,]\d\d?)?"
)


def found_in(text: str) -> list[re.Match[str]]:
    return list(MONEY.finditer(even(text))) if any(map(str.isdigit, text)) else []


def amounts(text: str) -> list[Decimal]:
    """Every number in the text that has a currency with it."""
    return [value(match) for match in found_in(text)]


def value(match: re.Match[str]) -> Decimal:
    scale = _SCALE.get(match["scale"] or match["times"], 1)
    return _number(match["after"] or match["before"]) * scale


def currency(match: re.Match[str]) -> str:
    return match["sign"] or match["unit"]


def is_clear(match: re.Match[str]) -> bool:
    """Not where a separator may mean either: 1.250 KWD, $0.299, 1,2,3 €."""
    digits = "".join(str(unicodedata.digit(c, c)) for c in match["after"] or match["before"])
    thirds = _THREE_DECIMALS.match(currency(match)) and re.search(r"[.,]\d{3}$", digits)
    return bool(_CLEAR.fullmatch(digits)) and not thirds


def bare_amount(text: str) -> Decimal | None:
    """The number that a text starts with, where its place says that it is money."""
    found = re.match(rf"[ :]*({_NUMBER})(?![\d%])", even(text))
    return _number(found[1]) if found else None


def without_amounts(text: str) -> str:
    return plain(MONEY.sub(" ", even(text)))


def _number(digits: str) -> Decimal:
    return parse_number(digits.replace("'", "")) or Decimal(0)
