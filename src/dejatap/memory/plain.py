"""Whether unquoted words are one value and nothing more.

A wrong yes is a wrong action and a wrong no is one model call, so every doubt is a no.
"""

import re

from dejatap.memory.text import is_han
from dejatap.memory.words import pattern, words
from dejatap.screen import fold

# In words, of which a Chinese one is about two characters. Names of goods, places and songs stay
# below the first; what is longer has room for an instruction that no list knows.
LONGEST_VALUE = 7
LONGEST_NAME = 4
LONGEST_SENTENCE = 16

ADDRESS = re.compile(r"[a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+|https?://[!-+\--~]+")
_CLAUSE = re.compile(
    r"""(?<!\d)"|[a-z]{3}\+[a-z]{3}|[;!?。、\n“”「」『』《》()\[\]【】|→…—]|,(?!\d{3})|(?<!\d):|\s[-/+]+\s|->|--|\s&\s|&&"""
    r"""|(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\b[a-z])\.\s"""
    r"""|[^\x00-\x7f] ?[/+&.] ?[^\x00-\x7f]"""
)


def length(text: str) -> float:
    return sum(map(is_han, text)) / 2 + len(re.findall(r"[^\s\u3400-\u9fff]+", text))


def is_one_value(value: str, longest_known: float = 0) -> bool:
    """True of the name of a thing: no clause, limit, count, time or verb comes with it."""
    text = _bare(value)
    if _says_more(value, max(LONGEST_VALUE, longest_known)) or text in words("pronoun"):
        return False
    if pattern("leaning").match(text) and not pattern("whole").match(text):
        return False
    return not (
        pattern("limiting", "acting", "doing", "timing", "counting").search(text)
        or pattern("linking").search(text[1:-1])
    )


def is_one_name(value: str, longest_known: float = 0) -> bool:
    short = length(fold(value)) <= max(LONGEST_NAME, longest_known)
    # In "Dave again" the capitals say where the name ends.
    trails = re.search(r"[A-Z].*\s[a-z]+$", value) or pattern("unnaming").search(_bare(value))
    return short and not trails and is_one_value(value)


def is_one_sentence(value: str, errand: bool) -> bool:
    """True of a message or a note that cannot also be read as an instruction about itself."""
    text = _bare(value)
    # A time may say when to remind or to send. In Chinese, when to send stands before the verb.
    timed = (errand or text.isascii()) and pattern("timing").search(text)
    verb = pattern("acting").search(text, 1)
    return not (_says_more(value, LONGEST_SENTENCE) or timed or verb)


def _says_more(value: str, longest: float) -> bool:
    text = _bare(value)
    return bool(
        length(fold(value)) > longest
        or "\n" in value
        or _CLAUSE.search(text)
        or pattern("joining", "negating", "routing", "repeating").search(text)
        or pattern("between").search(text[1:-1])
    )


def _bare(value: str) -> str:
    """Folded, with no spaces in Chinese, and with the words that only look suspect blanked."""
    text = re.sub(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])", "", fold(value).replace("’", "'"))
    text = ADDRESS.sub("_", text)
    return pattern("innocent").blank(text, "_")
