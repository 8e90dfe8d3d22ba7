"""What finds an element again, and the three ways in which a search can end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict

from dejatap.screen.element import Element
from dejatap.screen.text import fold, quoted, says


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
    """Whether it is one of a list's items, which their ids do not tell apart."""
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
        plain = self._with(value=value, also=(), near="", place=None, nth=None, unlike=())
        if says([self.text, self.desc], value):
            return plain._with(row="")
        if says([self.row, self.near], value):
            # A row's price or picture has a label that goes with the old row.
            return plain._with(row=self.row if says([self.row], value) else "")
        in_row = self.row or self.near
        return plain._with(row="") if in_row else plain._with(text="", desc="")

    def in_any_row(self) -> Locator:
        """The same control, with its row's content and its position forgotten."""
        plain = self._with(row="", value="", also=(), near="", place=None, nth=None, unlike=())
        is_the_content = self.repeated and not self.row
        return plain._with(text="", desc="") if is_the_content else plain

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
