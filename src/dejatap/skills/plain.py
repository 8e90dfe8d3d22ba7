"""Whether unquoted words are one value and nothing more.

A wrong yes is a wrong action and a wrong no is one model call, so every doubt is a no.
"""

import re
from collections.abc import Sequence

from dejatap.language import phrases
from dejatap.language.finder import pattern, words
from dejatap.language.tasks import is_han
from dejatap.screen import fold

# In words, of which a Chinese one is about two characters. Names of goods, places and songs stay
# below the first; what is longer has room for an instruction that no list knows.
LONGEST_VALUE = 7
LONGEST_NAME = 4
LONGEST_SENTENCE = 16

ADDRESS = re.compile(r"[a-z0-9._%+-]+@[a-z0-9-]+(?:\.[a-z0-9-]+)+|https?://[!-+\--~]+")
_TRAILS = re.compile(r"[A-Z].*\s[a-z]+$")
_CAPITALISED = re.compile(r"\b[A-Z][a-z']*\b")
_CLAUSE = re.compile(
    r"""(?<!\d)"|[a-z]{3}\+[a-z]{3}|[;!?。、\n“”「」『』《》()\[\]【】|→…—]|,(?!\d{3})|(?<!\d):|\s[-/+]+\s|->|--|\s&\s|&&"""
    r"""|(?<!\bdr)(?<!\bmr)(?<!\bms)(?<!\bmrs)(?<!\bst)(?<!\b[a-z])\.\s"""
    r"""|[^\x00-\x7f] ?[/+&.] ?[^\x00-\x7f]"""
)


def length(text: str) -> float:
    return sum(map(is_han, text)) / 2 + len(re.findall(r"[^\s\u3400-\u9fff]+", text))


def is_one_value(value: str, examples: Sequence[str] = (), title: bool = False) -> bool:
    """True of the name of a thing: no clause, limit, count, time or verb comes with it."""
    if _says_more(value, max([LONGEST_VALUE, *map(length, examples)])):
        return False
    # In "Union Square pronto" the capitals say where the name ends.
    if examples and all(map(str.istitle, examples)) and _TRAILS.search(value):
        return False
    text = _bare(value)
    if text in words("pronoun") or pattern("timing").search(text):
        return False
    if title and _is_title(value):
        return _is_unqualified(_bare(_CAPITALISED.sub("_", value)))
    whole = _tight(value)
    return (
        (_is_unqualified(text) or phrases.is_proper_noun(whole))
        and phrases.is_noun_phrase(text if text.isascii() else whole)
        and phrases.is_kind_of(whole, examples)
    )


def is_one_name(value: str, examples: Sequence[str] = ()) -> bool:
    short = length(fold(value)) <= max([LONGEST_NAME, *map(length, examples)])
    trails = _TRAILS.search(value) or pattern("unnaming").search(_bare(value))
    # A channel or a shop may be called anything; the examples say whether these are people.
    people = bool(examples) and all(phrases.is_person(_tight(known)) for known in examples)
    if not short or trails or (people and not phrases.is_person(_tight(value))):
        return False
    return is_one_value(value, examples)


def is_one_sentence(value: str, errand: bool) -> bool:
    """True of a message or a note that cannot also be read as an instruction about itself."""
    text = _bare(value)
    # A time may say when to remind or to send. In Chinese, when to send stands before the verb.
    timed = (errand or text.isascii()) and pattern("timing").search(text)
    verb = pattern("acting").search(text, 1)
    return not (_says_more(value, LONGEST_SENTENCE) or timed or verb)


def _is_title(value: str) -> bool:
    """Capitals mark off a title as quotes do, as in "Nothing Else Matters"."""
    return len(_CAPITALISED.findall(value)) > 1 and not pattern("untitling").search(fold(value))


def _is_unqualified(text: str) -> bool:
    if pattern("leaning").match(text) and not pattern("whole").match(text):
        return False
    return not (
        pattern("limiting", "acting", "doing", "counting").search(text)
        or pattern("linking").search(text[1:-1])
    )


def _says_more(value: str, longest: float) -> bool:
    text = _bare(value)
    return bool(
        length(fold(value)) > longest
        or "\n" in value
        or _CLAUSE.search(text)
        or pattern("joining", "negating", "routing", "repeating").search(text)
        or pattern("between").search(text[1:-1])
    )


def _tight(value: str) -> str:
    """Folded, with no spaces in Chinese."""
    return re.sub(r"(?<=[\u3400-\u9fff]) | (?=[\u3400-\u9fff])", "", fold(value).replace("’", "'"))


def _bare(value: str) -> str:
    """Tight, and with the words that only look suspect blanked."""
    return pattern("innocent").blank(ADDRESS.sub("_", _tight(value)), "_")
