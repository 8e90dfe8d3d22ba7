"""The signals that tell one element from the others on its screen."""

from bisect import bisect_left
from collections import Counter
from functools import cached_property

from dejatap.language.text import fold
from dejatap.screen.element import Element
from dejatap.screen.outline import Outline, is_title, title_rank
from dejatap.screen.rows import Lists, Row, is_adapter
from dejatap.screen.text import has_letters, is_figure, short_hash

# A group with more texts than this is a section, and its first text names none of its controls.
_GROUP_TEXTS = 8
# Siblings are looked at this far on each side, so that a flat page costs no more than a deep one.
_SIBLINGS = 12


class Traits:
    """Each is worked out when first asked for: most elements are ruled out by their name alone."""

    def __init__(self, element: Element, outline: Outline, lists: Lists, ids: Counter[str]) -> None:
        self.element = element
        self.names = outline.names(element)
        if len(self.names) > 1 and (row := lists.row_at(element)) and row.title in self.names:
            self.names.sort(key=lambda name: name != row.title)
        self.name = self.names[0] if self.names else ""
        self.cls = element.cls.rpartition(".")[2] or "View"
        self.shares_id = ids[element.id] > 1
        self._outline, self._lists = outline, lists

    @cached_property
    def inner(self) -> str:
        """The first id that it holds, or the code of the icon-font glyph that it shows."""
        parts = [] if self.element.id else self._outline.parts(self.element)
        glyphs = (str(ord(part.text)) for part in parts if len(part.text) == 1 and _is_glyph(part))
        return next((part.id for part in parts if part.id), "") or next(glyphs, "")

    @cached_property
    def titled(self) -> bool:
        """Whether an id says that its name is its title, and not a badge before the title."""
        parts = self._outline.parts(self.element)
        return any(part.words == self.name and is_title(part) for part in parts)

    @cached_property
    def under(self) -> str:
        return next((above.id for above in self.element.ancestors() if above.id), "")

    @cached_property
    def place(self) -> tuple[int, int, int, int]:
        box, display = self.element.bounds, self._outline.display
        scale = 1000 / max(1, min(display.width, display.height))
        x, y, width, height = (round(n * scale) for n in (*box.centre, box.width, box.height))
        return x, y, width, height

    @cached_property
    def rows(self) -> list[Row]:
        around = self._lists.rows_around(self.element)
        is_panel = self._outline.is_panel
        # A post in a feed may fill the screen and is still one of several; a pager's page is not.
        return [row for row in around if not is_panel(row.element) or _has_like(row.element)]

    @cached_property
    def listed(self) -> bool:
        return any(is_adapter(row.element.parent) for row in self.rows)

    @cached_property
    def row(self) -> Row | None:
        """The innermost row that is named by something other than this element."""
        said = {part.words for part in self._outline.worded_inside(self.element)}
        for row in self.rows:
            narrow = row.element.bounds.width < self._outline.display.width / 2
            gauge = narrow and is_figure(row.title) and not is_adapter(row.element.parent)
            if row.title not in said:
                return None if gauge else row
        return None

    @cached_property
    def siblings(self) -> list[Element]:
        """Those nearest to it in the tree, itself among them."""
        children = self.element.parent.children if self.element.parent else (self.element,)
        at = bisect_left(children, self.element.order, key=lambda child: child.order)
        return list(children[max(0, at - _SIBLINGS) : at + _SIBLINGS + 1])

    @cached_property
    def peers(self) -> int:
        """How many siblings make a set with it, as a menu's entries or a keypad's keys do."""
        element = self.element
        return sum(
            (other.cls, other.tappable) == (element.cls, element.tappable)
            and abs(other.bounds.height - element.bounds.height) <= element.bounds.height / 20
            and other is not element
            for other in self.siblings
        )

    @cached_property
    def between(self) -> tuple[str, str]:
        """Fingerprints of the texts that come just before it and just after it."""
        before, after = (
            _fingerprint(fold(neighbour.words)) if neighbour else ""
            for neighbour in self._outline.neighbours(self.element)
        )
        return before, after

    @cached_property
    def beside(self) -> list[Element]:
        """The texts that it is grouped with or level with, the most telling first."""
        element, outline = self.element, self._outline
        for above in element.ancestors():
            if outline.count_worded(above) > _GROUP_TEXTS or above.role == "list":
                break
            if others := self._captions(outline.worded_inside(above)):
                return others
        shown = [other for other in self.siblings if other in outline.shown]
        return [other for other in self._captions(shown) if self.is_level_with(other)]

    def is_level_with(self, other: Element) -> bool:
        box = self.element.bounds
        return other.bounds.top < box.bottom and box.top < other.bounds.bottom

    def _captions(self, around: list[Element]) -> list[Element]:
        element = self.element
        others = [
            other
            for other in around
            if other.words not in ("", self.name)
            and not (other.editable or element.holds(other) or self._outline.is_state(other))
        ]
        if not any(has_letters(other.words) for other in others) and not element.checkable:
            return []
        kind = (element.cls, element.id, element.words)
        if sum((other.cls, other.id, other.words) == kind for other in self.siblings) > 1:
            # Rows laid out flat: only what is level with it, or else just before it, is its own.
            level = [other for other in others if self.is_level_with(other)]
            others = level or [other for other in others if other.order < element.order][-1:]
        return sorted(others, key=lambda e: (not self.is_level_with(e), *title_rank(e)))

    @cached_property
    def context(self) -> list[str]:
        """What its row says; outside a list, what stands beside it."""
        row = self.row or (self.rows[0] if self.listed else None)
        return [row.title, *row.texts] if row else [other.words for other in self.beside]

    @cached_property
    def fingerprints(self) -> tuple[str, str]:
        """One that outlasts changes around it, and one that tells it from its near twins."""
        element = self.element
        where = () if self.name or element.id or self.row else [n // 20 for n in self.place[:2]]
        kind = (element.id, self.cls, element.tappable, self.under, self.inner, where)
        lasting = (*kind, fold(self.name), self.row and fold(self.row.title))
        return _fingerprint(lasting), _fingerprint((lasting, self.names, self.context))


def _fingerprint(marks: object) -> str:
    """It starts with a letter, so that YAML never reads it as a number."""
    return f"x{short_hash(repr(marks)) % 16**5:05x}"


def _is_glyph(element: Element) -> bool:
    return not (element.words or element.editable or element.password)


def _has_like(item: Element) -> bool:
    assert item.parent is not None
    return any(other.bounds.top != item.bounds.top for other in item.parent.children[:2])
