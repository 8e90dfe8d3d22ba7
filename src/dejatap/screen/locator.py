"""What finds an element again, and the three ways in which a search can end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from dejatap.language.text import fold
from dejatap.screen.element import Element
from dejatap.screen.meaning import is_command
from dejatap.screen.text import quoted, says


class Locator(BaseModel):
    """Written by hand, every field given must hold. Learned, the fields are weighed together."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    id: str = ""
    text: str = ""
    desc: str = ""
    role: str = ""
    row: str = ""
    """A text of the row that it must be in."""

    value: str = ""
    """What its own label or its row must say exactly."""
    cls: str = ""
    """Its class. Only a learned locator has one."""
    also: tuple[str, ...] = ()
    """Further texts, its own or its row's."""
    near: str = ""
    """The text beside it, where it is in no row."""
    inner: str = ""
    """The id of what it holds, where it has none of its own."""
    under: str = ""
    """The nearest id around it."""
    place: tuple[int, int, int, int] | None = None
    """Its centre, width and height, in thousandths of the display's shorter side."""
    repeated: bool = False
    """Whether it is one of a set, such as a list's items, that only labels tell apart."""
    peers: int = 0
    """How many like it stood beside it, where only its place tells it from them."""
    between: tuple[str, str] | None = None
    """Fingerprints of the texts before and after a menu's entry, in case it is renamed."""
    nth: tuple[int, int] | None = None
    """Which of how many, among elements that nothing else tells apart."""
    unlike: tuple[str, ...] = ()
    """Fingerprints of the elements that could be mistaken for it, and were seen beside it."""

    def map_text(self, fn: Callable[[str], str]) -> Locator:
        """With `fn` applied to every text, to put slots in or to fill them."""
        changes: dict[str, Any] = {
            name: fn(text)
            for name in ("text", "desc", "row", "value", "near")
            if (text := getattr(self, name))
        }
        return self._with(**changes, also=tuple(map(fn, self.also)))

    def requiring(self, value: str) -> Locator:
        """Only an element whose own label or row says exactly `value` can match.

        The old element's other content and its position count for nothing.
        """
        if not self.cls:
            return self._with(value=value)
        if says([self.text, self.desc], value):
            return self._unplaced()._with(value=value, row="")
        row = self.row if says([self.row], value) else ""
        return self.in_any_row()._with(value=value, row=row)

    def in_any_row(self) -> Locator:
        """The same control, with its row's content and its position forgotten."""
        plain = self._unplaced()._with(row="", value="")
        if self.row or not self.cls:
            is_content = bool(self.cls and self.id) and self.role in ("text", "image")
        else:
            is_content = self.repeated and not is_command(self.text or self.desc)
        return plain._with(text="", desc="") if is_content else plain

    def _unplaced(self) -> Locator:
        return self._with(also=(), near="", place=None, peers=0, between=None, nth=None, unlike=())

    def describe(self) -> str:
        name = self.text or self.desc
        what = quoted(name, 40) if name else f"#{self.id}" if self.id else self.role or "element"
        row = self.row or (self.value if fold(self.value) != fold(name) else "")
        return f"{what} in the row {quoted(row, 40)}" if row else what

    def _with(self, **changes: Any) -> Locator:
        return self.model_copy(update=changes)


@dataclass(frozen=True)
class Found:
    element: Element


@dataclass(frozen=True)
class Ambiguous:
    elements: tuple[Element, ...]


@dataclass(frozen=True)
class Missing:
    pass
