"""What a task's own words say about money, quantities and recipients."""

import re
from decimal import Decimal

from dejatap.guard.message import MAIL_ADDRESS
from dejatap.guard.money import MONEY, currency, found_in, value
from dejatap.guard.page import WORDS
from dejatap.language.numbers import chinese
from dejatap.language.text import QUOTATION, plain

_ENGLISH = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CHINESE_NUMBER = re.compile(
    "(?<![0-9])[零一二三四五六七八九两俩十][零一二三四五六七八九两十百千万]*"
)


def limit(task: str) -> Decimal | None:
    """The most that the task lets one purchase cost."""
    limits = [Decimal(found) for found in WORDS.captures("limit", _marked(task))]
    return max(limits, default=None)


def stated_amounts(task: str) -> list[Decimal]:
    """The sums that the task names outright: not limits, floors or coupons."""
    text = _marked(task)
    for name in ("limit", "not_a_price"):
        text = WORDS.pattern(name).sub(" ", text)
    found = re.findall(r"¤([\d.]+)", text) + WORDS.captures("paid_number", text)
    return [Decimal(one.rstrip(".")) for one in found]


def counts(task: str) -> list[tuple[int, str]]:
    """Each number of things that the task asks for, with the words that follow it."""
    text = _marked(task)
    found = list(WORDS.pattern("count").finditer(text))
    ends = [match.start() for match in found[1:]] + [len(text)]
    return [
        (int(match[match.lastindex or 0]), text[match.end() : end])
        for match, end in zip(found, ends, strict=False)
    ]


def measures(task: str) -> list[int]:
    """Numbers of kilos and the like, which a shop may sell as that many or as one pack."""
    return [int(found) for found in WORDS.captures("measure", _marked(task))]


def addressees(task: str) -> list[str]:
    """Whom the task says to write to or pay, unless only by a role such as "the seller"."""
    if addresses := MAIL_ADDRESS.findall(plain(task)):
        return addresses
    # In 发给微信联系人“小红”, the words before the quotation only say what kind of name it is.
    task = WORDS.pattern("named_in_quotes").sub(_only_the_name, plain(task))
    named = [name.strip("“”\"「」『』'@ ") for name in WORDS.captures("addressee", task)]
    names = [part for name in named for part in WORDS.pattern("and").split(name)]
    return [name for name in names if name and not WORDS.mentions("role", name)]


def _only_the_name(found: re.Match[str]) -> str:
    verb, name = filter(None, found.groups())
    return f"{verb}{name} "


def whole_cart(task: str) -> bool:
    """Whether the task asks for all that is in the cart, whatever it is."""
    return WORDS.mentions("whole_cart", QUOTATION.sub(" ", task))


def _marked(task: str) -> str:
    """The task with its numbers in digits, and each amount of money as `¤199.5`."""
    text = _CHINESE_NUMBER.sub(lambda found: str(chinese(found[0])), plain(task))
    text = re.sub(rf"\b({'|'.join(_ENGLISH)})\b", lambda m: str(_ENGLISH.index(m[0]) + 1), text)
    # What stands in quotes is a name or a message, and sets no limit or count.
    text = QUOTATION.sub(lambda quote: re.sub(r"\d", "#", quote[0]), text)
    # 块 also counts cakes and disks.
    text = WORDS.pattern("piece_not_money").sub("个", text)
    return MONEY.sub(lambda match: f"¤{value(match)}", _with_codes(text, task))


def _with_codes(text: str, task: str) -> str:
    """The folded text with its currencies as the task wrote them, since CHF is one and chf not."""
    for sign in {currency(found) for found in found_in(task)}:
        text = re.sub(rf"(?<![a-z]){re.escape(sign.casefold())}(?![a-z])", sign, text)
    return text
