"""What only the places of a screen's texts tell: a table's columns, and an index bar."""

from collections.abc import Iterator, Sequence
from itertools import groupby, takewhile

from dejatap.screen.bounds import Bounds
from dejatap.screen.element import Element
from dejatap.screen.text import has_letters, is_figure

_LEAST_COLUMNS = 3
_LEAST_ROWS = 2
_LEAST_INDEX = 8
# An index bar stands within this share of the display's width from its side.
_EDGE = 0.12


def columns(items: Sequence[Element]) -> dict[Element, str]:
    """Each cell's heading. A table is a band of names over bands that have a column of figures."""
    bands = _bands([item for item in items if item.label and not item.scrollable])
    found: dict[Element, str] = {}
    for place, heads in enumerate(bands):
        if len(heads) < _LEAST_COLUMNS or heads[0] in found or not all(map(_is_name, heads)):
            continue
        body = list(takewhile(bool, (_cells(heads, band) for band in bands[place + 1 :])))
        figures = (all(head in row and _counts(row[head]) for row in body) for head in heads)
        if len(body) >= _LEAST_ROWS and any(figures):
            found |= {cell: head.label for row in body for head, cell in row.items()}
    return found


def _bands(items: Sequence[Element]) -> list[list[Element]]:
    bands: list[list[Element]] = []
    for item in items:
        last = bands[-1][-1].bounds if bands else None
        if last and last.top <= item.bounds.centre[1] < last.bottom:
            bands[-1].append(item)
        else:
            bands.append([item])
    return bands


def _cells(heads: list[Element], band: list[Element]) -> dict[Element, Element]:
    """Each heading's cell. Nothing where the band does not line up under them."""
    cells = {min(heads, key=lambda head: _apart(head.bounds, cell.bounds)): cell for cell in band}
    return cells if len(cells) == len(band) > 1 else {}


def _apart(head: Bounds, cell: Bounds) -> int:
    """Columns are set flush left, flush right or centred."""
    edges = (head.left - cell.left, head.right - cell.right, head.centre[0] - cell.centre[0])
    return min(map(abs, edges))


def _is_name(element: Element) -> bool:
    return has_letters(element.label) and not any(map(str.isdigit, element.label))


def _counts(cell: Element) -> bool:
    return is_figure(cell.label.split()[0])


def index_bars(items: Sequence[Element], display: Bounds) -> Iterator[Element]:
    """The single letters, one below the other along a side, that jump through a list."""

    def strip(item: Element) -> str:
        share = item.bounds.centre[0] / max(1, display.width)
        single = len(item.words) == 1 and not item.words.isdigit()
        small = item.bounds.height < _EDGE * display.width / 2
        side = "left" if share < _EDGE else "right" if share > 1 - _EDGE else ""
        return side if single and small else ""

    for side, run in groupby(items, strip):
        letters = list(run)
        if side and len({letter.words for letter in letters}) == len(letters) >= _LEAST_INDEX:
            yield from letters
