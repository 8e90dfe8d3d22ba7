"""The repeated items of lists, whether or not the tree calls them lists."""

from collections import Counter
from dataclasses import dataclass

from dejatap.screen.element import Element
from dejatap.screen.meaning import is_state
from dejatap.screen.outline import Outline, title_rank
from dejatap.screen.text import has_letters

# On the web a product's name is a link too, but longer than any button's caption.
_LONGEST_BUTTON = 30


@dataclass(frozen=True)
class Row:
    element: Element
    texts: tuple[str, ...]
    title: str


class Lists:
    """Finds the rows of one screen, each container's once."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._rows: dict[Element, dict[Element, Row]] = {}

    def row_of(self, element: Element) -> Row | None:
        return next(iter(self.rows_around(element)), None)

    def row_at(self, element: Element) -> Row | None:
        """The row that this very element is."""
        return self._rows_in(element.parent).get(element) if element.parent else None

    def rows_around(self, element: Element) -> list[Row]:
        """Every row that holds it, from the innermost."""
        found = []
        while element.parent is not None:
            if row := self._rows_in(element.parent).get(element):
                found.append(row)
            element = element.parent
        return found

    def rows(self, around: Element | None) -> list[Row]:
        if around is not None and around.role != "list" and (row := self.row_of(around)):
            assert row.element.parent is not None
            return list(self._rows_in(row.element.parent).values())
        containers = self._outline.inside(around) if around else self._outline.elements
        lists = [list(self._rows_in(e).values()) for e in containers if e.children]
        return max((rows for rows in lists if not _is_bar(rows)), key=_prominence, default=[])

    def _rows_in(self, container: Element) -> dict[Element, Row]:
        if len(container.children) < 2 and not is_adapter(container):
            return {}
        if container not in self._rows:
            items = {item: self._outline.worded_inside(item) for item in self._items(container)}
            counts = Counter(
                text for inside in items.values() for text in {e.words for e in inside}
            )
            self._rows[container] = {
                item: _row(item, inside, counts) for item, inside in items.items() if inside
            }
        return self._rows[container]

    def _items(self, container: Element) -> list[Element]:
        outline = self._outline
        if is_adapter(container):
            lone = len(container.children) == 1
            return [item for item in container.children if not (lone and outline.is_panel(item))]
        groups = [
            item for item in container.children if item.children and not outline.is_panel(item)
        ]
        kinds = Counter((item.cls, item.id) for item in groups)
        shapes = {item: self._shape(item) for item in groups if kinds[item.cls, item.id] > 1}
        repeated = {
            shape[:2] for shape, n in Counter(shapes.values()).items() if n > 1 and shape[2]
        }
        return [item for item, shape in shapes.items() if shape[:2] in repeated]

    def _shape(self, item: Element) -> tuple[str, str, frozenset[str]]:
        inside = self._outline.inside(item)
        leaves = [e for e in inside if e is not item and (e.words or e.tappable)]
        kinds = frozenset(e.id or e.cls for e in leaves if len(leaves) > 1 or item.tappable)
        return item.cls, item.id, kinds


def is_adapter(element: Element | None) -> bool:
    """Whether its children are items made from data."""
    return element is not None and element.widget.repeats


def _row(item: Element, worded: list[Element], counts: Counter[str]) -> Row:
    def rank(element: Element) -> tuple[bool, ...]:
        nameless, untitled, described = title_rank(element)
        button = element.tappable and element is not item and len(element.words) < _LONGEST_BUTTON
        changes = element.editable or (element.checkable and is_state(element.words))
        common = counts[element.words] > 1
        return changes, button and common, nameless, untitled, common, button, described

    title = min(worded, key=rank) if len(worded) > 1 else worded[0]
    return Row(item, tuple(dict.fromkeys(e.words for e in worded)), title.words)


def _is_bar(rows: list[Row]) -> bool:
    """Whether they stand side by side and never scroll, as tabs and toolbars do."""
    level = len({row.element.bounds.top for row in rows}) == 1
    return level and not any(above.role == "list" for above in rows[0].element.ancestors())


def _prominence(rows: list[Row]) -> float:
    """The main list covers the most, and has several rows that say something."""
    named = sum(has_letters(row.title) for row in rows)
    weight = 2 if rows and is_adapter(rows[0].element.parent) else 1
    return sum(row.element.bounds.area for row in rows) * (min(named, 4) + 0.1) * weight
