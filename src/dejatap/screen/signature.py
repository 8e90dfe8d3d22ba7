"""Which page a screen is, apart from the data on it."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, Field

from dejatap.language.text import fold
from dejatap.screen.element import Element
from dejatap.screen.layers import Layers
from dejatap.screen.outline import Outline
from dejatap.screen.rows import is_adapter
from dejatap.screen.text import has_letters, short_hash

_BYTES = 48
_BITS = r"^([A-Za-z0-9_-]{64})?$"
# Two settings pages, alike but for their titles, score 0.70.
_SAME_PAGE = 0.72
_LAYOUT_WEIGHT = 0.55
# Of a page's few kinds of element, one or two come and go with its data.
_SAME_LAYOUT = 0.6
# A page's own wording is short; longer texts are its data.
_LONGEST_WORDING = 24
_LONGEST_OBFUSCATED = 3


class Signature(BaseModel):
    """Two sets, hashed into bits: the kinds of element, and the wording outside lists."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    app: str = ""
    dialog: bool = False
    layout: str = Field("", pattern=_BITS)
    wording: str = Field("", pattern=_BITS)

    def likeness(self, other: Signature) -> float:
        if self.app != other.app or not (self.layout and other.layout):
            return 0.0
        # Banners and optional parts come and go, so a partly shared layout counts for more.
        layout: float = _overlap(self.layout, other.layout) ** 0.7
        wording = _overlap(self.wording, other.wording)
        likeness = _LAYOUT_WEIGHT * layout + (1 - _LAYOUT_WEIGHT) * wording
        return likeness if self.dialog == other.dialog else likeness / 2

    def same_page(self, other: Signature) -> bool:
        """Never true of a blind screen: two that say nothing are not known to be the same."""
        return self.likeness(other) >= _SAME_PAGE

    def same_layout(self, other: Signature) -> bool:
        """Whether they are built alike, whatever they say."""
        comparable = self.dialog == other.dialog and self.likeness(other) > 0
        return comparable and _overlap(self.layout, other.layout) >= _SAME_LAYOUT


def signature_of(outline: Outline, layers: Layers, blind: bool) -> Signature:
    if blind:
        return Signature(app=layers.app)
    layout = {_kind(e) for e in outline.elements if e.id or e.tappable or e.words}
    named = [e for e in outline.worded if _is_wording(e)]
    fixed = [e for e in named if not _in_list(e, outline)] or named
    wording = {fold(e.words) for e in fixed}
    wording |= {f"selected {fold(e.words)}" for e in fixed if e.selected}
    return Signature(
        app=layers.app,
        dialog=layers.dialog is not None,
        layout=_pack(layout),
        wording=_pack(wording),
    )


def _kind(element: Element) -> str:
    """Web pages make ids from their data, and an obfuscator makes them anew for each release."""
    digits = len(re.findall(r"\d", element.id))
    made_up = digits > 2 or len(element.id) <= _LONGEST_OBFUSCATED + bool(digits)
    return element.cls if made_up else element.id


def _is_wording(element: Element) -> bool:
    words = element.words
    short = len(words) <= _LONGEST_WORDING and not re.search(r"\d", words)
    return short and has_letters(words) and not element.editable


def _in_list(element: Element, outline: Outline) -> bool:
    return any(
        is_adapter(above)
        or (above.scrollable and outline.is_panel(above) and not above.widget.pager)
        for above in element.ancestors()
    )


def _pack(features: Iterable[str]) -> str:
    bits = sum({1 << short_hash(feature) % (_BYTES * 8) for feature in features})
    return base64.urlsafe_b64encode(bits.to_bytes(_BYTES)).decode() if bits else ""


def _overlap(one: str, other: str) -> float:
    a, b = (int.from_bytes(base64.urlsafe_b64decode(bits)) for bits in (one, other))
    return (a & b).bit_count() / (a | b).bit_count() if a | b else 1.0
