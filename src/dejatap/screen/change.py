"""What differs between two screens."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from dejatap.screen.element import Element
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.screen import Screen
from dejatap.screen.text import quoted

Kind = Literal["none", "state", "content", "scroll", "dialog", "page", "app"]

_TIME = re.compile(r"(?<![\d:])(\d{1,2}):(\d\d)(?::(\d\d))?(?![\d:])")
# A clock's last place moves by one between readings, a timer's by a few. More was set by someone.
_LONGEST_TICK = 5
_TEXTS_DESCRIBED = 4
_OPENING: dict[Kind, str] = {
    "none": "nothing changed",
    "state": "a control changed state",
    "content": "the content changed",
    "scroll": "the page scrolled",
    "dialog": "a dialog opened or closed",
    "page": "another page is showing",
    "app": "another app is in front",
}


@dataclass(frozen=True)
class Change:
    kind: Kind
    appeared: tuple[str, ...] = ()
    gone: tuple[str, ...] = ()

    def describe(self) -> str:
        parts = [_OPENING[self.kind]]
        for name, texts in (("new", self.appeared), ("gone", self.gone)):
            if texts:
                listed = " ".join(quoted(text, 30) for text in texts[:_TEXTS_DESCRIBED])
                more = len(texts) - _TEXTS_DESCRIBED
                parts.append(f"{name}: {listed}" + (f" and {more} more" if more > 0 else ""))
        return "; ".join(parts)


def compare(before: Screen, after: Screen) -> Change:
    """The largest kind of change that took place. Clocks and the status bar count for nothing."""
    if before is after:
        return Change("none")
    old, new = _texts(before), _texts(after)
    appeared, gone = _without_ticks(list(new - old), list(old - new))
    return Change(_kind(before, after, bool(appeared or gone)), appeared, gone)


@once_a_screen
def _texts(screen: Screen) -> Counter[str]:
    return Counter(screen.texts(fields=True))


def _without_ticks(appeared: list[str], gone: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    clocks = {_TIME.sub("", text): text for text in gone if _TIME.search(text)}
    ticked = set()
    for text in appeared:
        earlier = clocks.get(_TIME.sub("", text))
        if earlier and _TIME.search(text) and abs(_count(text) - _count(earlier)) <= _LONGEST_TICK:
            ticked |= {text, earlier}
    return tuple(t for t in appeared if t not in ticked), tuple(t for t in gone if t not in ticked)


def _count(text: str) -> int:
    count = 0
    for place in filter(None, _TIME.findall(text)[0]):
        count = count * 60 + int(place)
    return count


def _kind(before: Screen, after: Screen, reworded: bool) -> Kind:
    if (before.dialog is None) != (after.dialog is None) and (
        before.app == after.app or after.dialog is not None
    ):
        return "dialog" if before.app == after.app else "app"
    if before.app != after.app:
        return "app"
    if not reworded and _layout(before) == _layout(after):
        same = _states(before) == _states(after) and bool(before.keyboard) == bool(after.keyboard)
        return "none" if same else "state"
    # A field that grows as it is typed in moves what is under it, as scrolling does.
    typed = before.focused and after.focused and before.focused.text != after.focused.text
    if not typed and _scrolled(before, after):
        return "scroll"
    if before.signature != after.signature and not before.signature.same_page(after.signature):
        return "page"
    return (
        "state"
        if before.texts() == after.texts() and _states(before) != _states(after)
        else "content"
    )


@once_a_screen
def _layout(screen: Screen) -> list[tuple[str, str, int, int, str]]:
    """A clock's width follows its digits, so only its height on the screen counts."""
    return sorted(
        (e.id, e.cls, e.bounds.top, 0 if ":" in e.words else e.bounds.left, _TIME.sub("", e.words))
        for e in screen.elements
        if e.tappable or e.words or e.role in ("image", "progress")
    )


def _states(screen: Screen) -> list[tuple[object, ...]]:
    return [
        (e.id, e.checked, e.selected, e.enabled, e.editable and e.focused, e.editable and e.text)
        for e in screen.elements
        if e.checked or e.selected or e.editable or not e.enabled
    ]


def _scrolled(before: Screen, after: Screen) -> bool:
    """Whether most of the texts that both lists show have moved by one and the same distance."""
    old, new = _places(before), _places(after)
    moves = Counter(
        (new[key][0] - old[key][0], new[key][1] - old[key][1]) for key in old.keys() & new.keys()
    )
    still = moves.pop((0, 0), 0)
    if not moves:
        return False
    (across, down), count = max(moves.items(), key=lambda move: (move[1], move[0]))
    one_way = not (across and down)
    return (
        one_way
        and count >= moves.total() / 2
        and (count > still or count > 2)
        and (before.signature.likeness(after.signature) > 0.5)
    )


@once_a_screen
def _places(screen: Screen) -> dict[tuple[str, str], tuple[int, int]]:
    moving: list[Element] = [
        e for e in screen.elements if e.words and any(above.scrollable for above in e.ancestors())
    ]
    counts = Counter((e.id, e.words) for e in moving)
    return {(e.id, e.words): e.bounds[:2] for e in moving if counts[e.id, e.words] == 1}
