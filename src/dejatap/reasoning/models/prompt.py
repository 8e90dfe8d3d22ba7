"""One request to a model, and what it costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# Providers charge by area: at 750 to 1,000 pixels a token, 576 x 1280 comes to about this.
PICTURE_TOKENS = 900
# Prose runs to four characters a token; numbered screens and JSON run shorter.
ASCII_PER_TOKEN = 3.5


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    pictures: Sequence[bytes] = ()
    history: Sequence[tuple[str, str]] = ()
    """Earlier turns, oldest first: what the user said, and what the model replied."""
    pictures_first: bool = False
    sampling: Mapping[str, float] = field(default_factory=dict)
    """What the model's makers send, under OpenAI's names."""

    @property
    def tokens(self) -> int:
        texts = [self.system, self.user, *(text for turn in self.history for text in turn)]
        return sum(map(estimate_tokens, texts)) + PICTURE_TOKENS * len(self.pictures)


def estimate_tokens(text: str) -> int:
    """A count that needs no tokenizer: each character outside ASCII is taken as one token."""
    plain = len(text.encode("ascii", "ignore"))
    return int(-(-plain // ASCII_PER_TOKEN)) + len(text) - plain
