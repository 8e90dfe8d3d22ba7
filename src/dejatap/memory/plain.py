"""Whether unquoted words are one value and nothing more.

A wrong yes is a wrong action and a wrong no is one model call, so every doubt is a no.
"""

import re

from dejatap.memory.text import fold, is_han
from dejatap.memory.words import pattern, words

# In words, of which a Chinese one is about two characters. Names of goods, places and songs stay
# below the first; what is longer has room for an instruction that no list knows.
LONGEST_VALUE = 7
LONGEST_PROSE = 20

ADDRESS = re.compile(r"[a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+|https?://[!-+\--~]+")
_CLAUSE = re.compile(
    r"""[;!?。、\n"“”「」『』《》|→…—]|,(?!\d{3})|(?<!\d):|\s[-/+]+\s|->|--|\s&\s|&&"""
    r"""|(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\b[a-z])\.\s"""
    r"""|[^\x00-\x7f] ?[/+&.] ?[^\x00-\x7f]"""
)


def length(text: str) -> float:
    return sum(map(is_han, text)) / 2 + len(re.findall(r"[^\s\u3400-\u9fff]+", text))


def is_one_value(value: str, longest: float = LONGEST_VALUE) -> bool:
    """True of the name of a thing: no clause, limit, count, time or verb comes with it."""
    text = _bare(value)
    if _says_more(value, longest) or text in words("pronoun"):
        return False
    if pattern("leaning").match(text) and not pattern("whole").match(text):
        return False
    return not (
        pattern("limiting", "acting", "timing", "counting").search(text)
        or pattern("between").search(text[1:-1])
    )


def is_one_sentence(value: str) -> bool:
    """True of a message or a note that cannot also be read as an instruction about itself."""
    text = _bare(value)
    # "…at five" may say when to send it. In Chinese that would stand before the verb.
    timed = text.isascii() and pattern("timing").search(text)
    verb = pattern("acting").search(text, 1)
    return not (_says_more(value, LONGEST_PROSE) or timed or verb or text.startswith("给"))


def _says_more(value: str, longest: float) -> bool:
    text = _bare(value)
    return bool(
        length(fold(value)) > longest
        or "\n" in value
        or _CLAUSE.search(text)
        or pattern("joining", "negating", "routing", "repeating").search(text)
    )


def _bare(value: str) -> str:
    """Folded, with no spaces in Chinese, and with the words that only look suspect blanked."""
    text = re.sub(r"(?<=[^\x00-\x7f]) | (?=[^\x00-\x7f])", "", fold(value))
    text = ADDRESS.sub("_", text)
    return pattern("innocent").sub(lambda found: "_" * len(found[0]), text)
