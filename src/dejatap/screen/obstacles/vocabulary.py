"""The parts of an element that word lists are held against."""

import re
from functools import lru_cache

from dejatap.language.text import plain
from dejatap.screen import Element


def own_text(element: Element) -> str:
    """What an element says itself: its text, or its description where the text is only a glyph."""
    return element.text if plain(element.text) else element.description


@lru_cache(maxsize=4096)
def id_words(identifier: str) -> str:
    """`btnSendMsg` and `btn_send_msg` both as `btn send msg`."""
    return " ".join(re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", identifier)).lower()
