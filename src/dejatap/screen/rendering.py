"""A screen as compact numbered text for a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise

from dejatap.language.text import fold
from dejatap.screen.dials import wheels
from dejatap.screen.element import Element
from dejatap.screen.layers import Layers
from dejatap.screen.meaning import is_command, telling_words
from dejatap.screen.outline import Outline
from dejatap.screen.rows import Lists
from dejatap.screen.tables import columns, index_bars
from dejatap.screen.text import has_letters, quoted, readable, says, tokens

# Texts are cut to these only where the screen does not fit its budget with them whole.
_LONGEST_TEXT = 160
_LONGEST_PROSE = 600
_WHOLE = 4000
_MOST_TEXTS = 24
_TOGGLES = ("switch", "checkbox", "radio")
_FILLS = 0.85
_CUT = "({} more not shown; those that bear on the task were kept)"
_BLIND = "(the app does not say what is on this screen)"


@dataclass(frozen=True)
class Rendering:
    text: str
    elements: Mapping[int, Element] = field(default_factory=dict)
    _numbers: Mapping[Element, int] = field(default_factory=dict, repr=False)

    def element(self, number: int) -> Element | None:
        return self.elements.get(number)

    def number(self, element: Element) -> int | None:
        """Its own number, or that of the control whose line it is part of."""
        return self._numbers.get(element)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class _Line:
    element: Element
    parts: list[Element]
    text: str
    whole: str
    """The same with no text cut short."""
    row: Element | None


def render(
    outline: Outline, layers: Layers, lists: Lists, blind: bool, task: str, budget: int
) -> Rendering:
    heading = [_heading(layers), *([_BLIND] if blind else [])]
    lines = _lines(outline, layers, lists)
    room = budget - sum(len(line) + 1 for line in heading)
    kept = _filled(_within(lines, room, task), room, len(lines), task)
    written, numbers, row = heading, {}, None
    for number, line in enumerate(kept, 1):
        indent = " " if line.row is not None and line.row is row else ""
        written.append(f"{indent}[{number}] {line.text}")
        numbers.update(dict.fromkeys(line.parts, number))
        row = line.row
    if len(kept) < len(lines):
        written.append(_CUT.format(len(lines) - len(kept)))
    elements = {number: line.element for number, line in enumerate(kept, 1)}
    return Rendering("\n".join(written), elements, numbers)


def _heading(layers: Layers) -> str:
    app = "".join(c for c in layers.app[:100] if c.isalnum() or c in "._") or "unknown"
    notes = [", dialog open"] * bool(layers.dialog) + [", keyboard open"] * bool(layers.keyboard)
    return f"app {app}{''.join(notes)}"


def _lines(outline: Outline, layers: Layers, lists: Lists) -> list[_Line]:
    lines: list[_Line] = []
    turning = {w.element: w for w in wheels(outline.elements, min(layers.display[2:]))}
    notches = {notch for wheel in turning.values() for notch in wheel.notches if not notch.tappable}
    items = [
        e
        for e in outline.elements
        if e in turning
        or (outline.owner(e) is e and e not in notches and _deserves_a_line(e, layers))
    ]
    index, headings = set(index_bars(items, layers.display)), columns(items)
    for element in items:
        if element in index or _repeats(element, lines):
            continue
        if wheel := turning.get(element):
            text = f"wheel = {quoted(wheel.chosen.words)} of "
            text += " ".join(quoted(notch.words) for notch in wheel.notches)
            parts = [element, *wheel.notches]
            lines.append(_Line(element, parts, text, text, _row(element, outline, lists)))
            continue
        parts = described = outline.parts(element)
        if lines and _only_wraps(lines[-1], element):
            parts = lines.pop().parts + parts
        notes = f" (column {quoted(headings[element], 20)})" if element in headings else ""
        if layers.keyboard and layers.keyboard.contains(*element.bounds.centre):
            notes += " (under keyboard)"
        text, whole = (_describe(element, described, outline, cut) + notes for cut in (True, False))
        lines.append(_Line(element, parts, text, whole, _row(element, outline, lists)))
    return lines


def _row(element: Element, outline: Outline, lists: Lists) -> Element | None:
    """The outermost row around it that is no card of several rows, one below the other."""
    rows = [row.element for row in lists.rows_around(element) if not outline.is_panel(row.element)]
    for inner, outer in pairwise(rows):
        acts = inner.tappable or any(part.checkable for part in outline.inside(inner))
        if acts and not outer.tappable and inner.bounds.width > outer.bounds.width * _FILLS:
            return inner
    return rows[-1] if rows else None


def _repeats(element: Element, lines: list[_Line]) -> bool:
    """An icon that says only what the text before it said."""
    silent = element.role == "image" and not element.tappable
    return silent and bool(lines and element.words) and lines[-1].element.words == element.words


def _filled(kept: list[_Line], room: int, among: int, task: str) -> list[_Line]:
    """With as many texts whole as the room allows, first those that bear on the task."""
    room -= sum(len(line.text) + len(f" [{among}] \n") for line in kept)
    room -= len(_CUT.format(among)) * (len(kept) < among)
    wanted, whole = _terms(task), set()
    shortened = [line for line in kept if line.whole != line.text]
    for line in sorted(shortened, key=lambda line: -len(_terms(line.whole) & wanted)):
        if (more := len(line.whole) - len(line.text)) <= room:
            room -= more
            whole.add(line.element)
    return [replace(line, text=line.whole) if line.element in whole else line for line in kept]


def _deserves_a_line(element: Element, layers: Layers) -> bool:
    if element.tappable or element.scrollable or element.words or element.checkable:
        return True
    if element.role in ("list", "web"):
        return element.clickable and not element.label
    if element.role == "image":
        # An app may handle taps on an icon itself, as advertisements do with their close mark.
        small = element.bounds.width < layers.display.width / 6
        named = is_command(" ".join(telling_words(element.id)[-1:]))
        return small and (named or layers.dialog is not None)
    return element.role in ("progress", "button", "switch", "tab")


def _only_wraps(line: _Line, inner: Element) -> bool:
    """Whether the line is a shell that `inner` fills and that says no more: the same thing."""
    shell = line.element
    if not shell.holds(inner) or (shell.tappable, shell.scrollable) != (
        inner.tappable,
        inner.scrollable,
    ):
        return False
    silent = all(
        p.words in ("", inner.words) and not (p.checkable or p.selected) for p in line.parts
    )
    return silent and inner.bounds.area >= _FILLS * shell.bounds.area


def _describe(element: Element, parts: list[Element], outline: Outline, cut: bool) -> str:
    switch = next((part for part in parts if part.tells_state), None)
    role = (switch or element).role
    said = _field(element, cut) if element.editable else _texts(parts, outline, cut)
    if not said and role not in ("list", "web", "progress"):
        said = _hint(element, parts, outline)
    states = {
        "on" if role == "switch" else "checked": switch is not None and switch.checked,
        "off" if role == "switch" else "unchecked": switch is not None and not switch.checked,
        "state unknown": switch is None and any(part.role in _TOGGLES for part in parts),
        "selected": any(part.selected for part in parts),
        "focused": element.focused and element.editable,
        "disabled": not element.enabled,
        "password": element.password,
        "scrollable": element.scrollable and role != "button",
    }
    name = "" if role == "text" else "select" if element.widget.select else role
    return " ".join(
        filter(None, [name, said, *(state for state, holds in states.items() if holds)])
    )


def _texts(parts: list[Element], outline: Outline, cut: bool) -> str:
    texts: dict[str, str] = {}
    for part in parts:
        if part.words and not outline.is_state(part):
            description = readable(part.description)
            # A description often repeats the text and explains it: "551" and "551 comments".
            repeats = says([description[:_LONGEST_TEXT]], part.words)
            for text in [description] if repeats else [part.words, description]:
                texts.setdefault(fold(text), text)
    said = [text for text in texts.values() if text]
    if len(said) > 1 and parts[0].words == said[0]:
        said[1:] = [text for text in said[1:] if not says([said[0][:_LONGEST_TEXT]], text)]
    longest = (_LONGEST_TEXT if parts[0].tappable else _LONGEST_PROSE) if cut else _WHOLE
    more = ["…"] * (len(said) > _MOST_TEXTS)
    return " ".join([quoted(text, longest) for text in said[:_MOST_TEXTS]] + more)


def _field(element: Element, cut: bool) -> str:
    name = readable(element.hint) or readable(element.description)
    if element.password and element.value:
        value = "filled" if element.hint or not has_letters(element.value) else ""
    else:
        value = element.value and f"= {quoted(element.value, _LONGEST_PROSE if cut else _WHOLE)}"
    about = (
        quoted(name)
        if name
        else "#" + "_".join(words)
        if (words := telling_words(element.id))
        else ""
    )
    return f"{about} {value}".strip()


def _hint(element: Element, parts: list[Element], outline: Outline) -> str:
    """For a control that says nothing: what its id suggests, and where it is."""
    words = next((words for part in parts if (words := telling_words(part.id))), ())
    x, y = element.bounds.centre
    display = outline.display
    down = ("top", "", "", "", "", "bottom")[min(5, max(0, 6 * y // max(1, display.height)))]
    across = ("left", "centre", "right")[min(2, max(0, 3 * x // max(1, display.width)))]
    place = "-".join(filter(None, (down, across)))
    if outline.count_worded(element) and not element.checkable:
        place = "holds the next"
    return f"#{'_'.join(words[:4])} ({place})" if words else f"({place})"


def _within(lines: list[_Line], budget: int, task: str) -> list[_Line]:
    """The lines that fit, taking first what bears on the task, with the rest of its row."""
    overhead = len(f" [{len(lines)}] \n")
    if sum(len(line.text) + overhead for line in lines) <= budget:
        return lines
    budget -= len(_CUT.format(len(lines)))
    wanted = _terms(task)
    shared = [_terms(" ".join(part.words for part in line.parts)) & wanted for line in lines]
    rarity = {term: 1 / max(1, sum(term in terms for terms in shared)) for term in wanted}
    bearing: dict[Element, float] = {}
    for line, terms in zip(lines, shared, strict=True):
        key = line.row or line.element
        bearing[key] = max(bearing.get(key, 0), sum(rarity[term] for term in sorted(terms)))
    heading = None
    for line, after in pairwise(lines):
        # A row is kept with the heading that it stands under.
        if (
            line.element.role == "text"
            and after.row
            and after.row is not line.row
            and (line.row is None or line.row.label == line.element.words)
        ):
            heading = line.row or line.element
        if heading and after.row:
            bearing[heading] = max(bearing[heading], bearing[after.row])

    def rank(line: _Line) -> tuple[bool, float, bool]:
        element = line.element
        frame = element.editable or element.scrollable or (element.tappable and line.row is None)
        return (
            not (element.editable and element.focused),
            -bearing[line.row or element] - frame / 4,
            not (element.tappable or line.row),
        )

    kept = set()
    for line in sorted(lines, key=rank):
        if len(line.text) + overhead <= budget:
            budget -= len(line.text) + overhead
            kept.add(line.element)
    return [line for line in lines if line.element in kept]


def _terms(text: str) -> set[str]:
    """Words, and pairs of neighbours, which stand in for words where a script has no spaces."""
    found = tokens(text)
    return {word for word in found if len(word) > 1} | set(map(str.__add__, found, found[1:]))
