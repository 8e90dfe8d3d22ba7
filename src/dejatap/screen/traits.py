"""The signals that tell one element from the others on its screen."""

from collections import Counter
from functools import cached_property

from dejatap.screen.element import Element
from dejatap.screen.outline import Outline, title_rank
from dejatap.screen.rows import Lists, Row, is_adapter
from dejatap.screen.text import fold, has_letters, short_hash

# A group with more texts than this is a section, and its first text names none of its controls.
_GROUP_TEXTS = 8


class Traits:
    """Each is worked out when first asked for: most elements are ruled out by their name alone."""

    def __init__(self, element: Element, outline: Outline, lists: Lists, ids: Counter[str]) -> None:
        self.element = element
        self.names = outline.names(element)
        self.name = self.names[0] if self.names else ""
        self.cls = element.cls.rpartition(".")[2] or "View"
        self.shares_id = ids[element.id] > 1
        self._outline, self._lists = outline, lists

    @cached_property
    def inner(self) -> str:
        if self.element.id:
            return ""
        return next((part.id for part in self._outline.parts(self.element) if part.id), "")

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
        return [
            row
            for row in self._lists.rows_around(self.element)
            if row.element is self.element or not self._outline.is_panel(row.element)
        ]

    @cached_property
    def listed(self) -> bool:
        return any(is_adapter(row.element.parent) for row in self.rows)

    @cached_property
    def row(self) -> Row | None:
        """The innermost row that is named by something other than this element."""
        own = self._outline.worded_inside(self.element)
        said = {part.words for part in own}
        for row in self.rows:
            if row.title not in said and has_letters(row.title):
                return row
        return None

    @cached_property
    def beside(self) -> list[str]:
        """The texts that it is grouped with or level with, the most telling first."""
        element, outline = self.element, self._outline
        for above in element.ancestors():
            worded = outline.worded_inside(above)
            if len(worded) > _GROUP_TEXTS or above.role == "list":
                break
            others = [
                e
                for e in worded
                if not element.holds(e) and not e.editable and e.words != self.name
            ]
            if any(has_letters(e.words) for e in others):
                return self._nearest(others)
        y = element.bounds.centre[1]
        around = outline.worded_inside(element.parent) if element.parent else []
        level = [e for e in around if e.bounds.top <= y < e.bounds.bottom and not element.holds(e)]
        return self._nearest([e for e in level if not e.editable])

    def _nearest(self, others: list[Element]) -> list[str]:
        box = self.element.bounds
        level = [e for e in others if e.bounds.top < box.bottom and box.top < e.bounds.bottom]
        twinned = self.element.parent is not None and any(
            other is not self.element
            and (other.cls, other.id, other.words)
            == (self.element.cls, self.element.id, self.element.words)
            for other in self.element.parent.children[:50]
        )
        if twinned and level:
            others = level
        return [e.words for e in sorted(others, key=lambda e: (e not in level, *title_rank(e)))]

    @cached_property
    def context(self) -> list[str]:
        """What its row says; outside a list, what stands beside it."""
        row = self.row or (self.rows[0] if self.listed else None)
        return [row.title, *row.texts] if row else self.beside

    @cached_property
    def fingerprint(self) -> str:
        said = fold(self.name) if self.name else "" if self.element.id else self.place[:2]
        around = fold(self.context[0]) if self.context else ""
        marks = (self.element.id, self.cls, self.under, said, around)
        return f"x{short_hash(repr(marks)) % 16**5:05x}"
