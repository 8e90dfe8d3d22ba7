"""The forms in which texts are compared, and what counts as a quotation."""

import re
import unicodedata
from functools import lru_cache

INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe0f\ufeff]")
# Icon fonts draw from the private-use areas; the rest are arrows and marks that only decorate.
_ORNAMENT = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff\u200b-\u200f\u202a-\u202e\ufe0f›»→▸▶]")

QUOTES = ("“”", "「」", "『』", '""', "＂＂", "《》", "«»")
QUOTATION = re.compile(
    "|".join(f"{pair[0]}[^{pair}]*{pair[1]}" for pair in QUOTES)
    # Beside a letter, a single quote is an apostrophe.
    + r"|(?<![A-Za-z0-9])['‘＇].*?['’＇](?![A-Za-z0-9])",
    re.DOTALL,
)


@lru_cache(maxsize=8192)
def fold(text: str) -> str:
    """The form in which texts are compared: any width, letter case or spacing is the same."""
    return " ".join(unicodedata.normalize("NFKC", INVISIBLE.sub("", text)).casefold().split())


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    """The text folded, without icon glyphs or closing punctuation."""
    return fold(_ORNAMENT.sub(" ", text).replace("’", "'")).rstrip(" .。!>~").strip()


def quotations(text: str) -> list[str]:
    """What stands between each pair of quotation marks."""
    return [found[1:-1] for found in QUOTATION.findall(text)]


def unquoted(value: str) -> str | None:
    """What stands between the quotes, when the value is one quotation."""
    found = QUOTATION.match(value)
    return value[1:-1] if found and found.end() == len(value) else None
