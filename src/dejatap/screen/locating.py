"""Making a locator for an element, and finding the element that a locator means."""

from collections import Counter
from collections.abc import Iterator

from dejatap.language.text import fold
from dejatap.screen.element import Element
from dejatap.screen.locator import Ambiguous, Found, Locator, Missing
from dejatap.screen.meaning import is_command, is_interface
from dejatap.screen.outline import Outline
from dejatap.screen.rows import Lists
from dejatap.screen.text import readable
from dejatap.screen.traits import Traits
from dejatap.screen.weighing import ENOUGH, MARGIN, weigh
from dejatap.screen.written import as_written

_TEXTS_KEPT = 2
_RIVALS_KEPT = 12


class Finder:
    def __init__(self, outline: Outline, lists: Lists) -> None:
        self._outline, self._lists = outline, lists
        self._ids = Counter(element.id for element in outline.elements if element.id)
        self._known: dict[Element, Traits] = {}

    def locator(self, element: Element) -> Locator:
        traits = self._traits(element)
        locator = self._signals(traits)
        locator = locator.model_copy(update={"unlike": self._rivals(locator, traits)})
        twins = self._best(locator, None)
        if len(twins) > 1 and element in twins:
            return locator.model_copy(update={"nth": (twins.index(element) + 1, len(twins))})
        return locator

    def _rivals(self, locator: Locator, traits: Traits) -> tuple[str, ...]:
        """What is seen beside the target now is not the target later, even in its place."""
        weights = {}
        for other in self._candidates(locator, None):
            if traits.element.holds(other.element):
                continue
            moved = locator
            if other.name and other.cls == locator.cls:
                moved = locator.model_copy(update={"place": other.place, "between": other.between})
            marks = () if (weight := weigh(moved, other)) < ENOUGH - MARGIN else other.fingerprints
            if mark := next((mark for mark in marks if mark not in traits.fingerprints), None):
                weights[mark] = weight
        return tuple(sorted(weights, key=lambda mark: -weights[mark])[:_RIVALS_KEPT])

    def locate(self, locator: Locator, within: Element | None) -> Found | Ambiguous | Missing:
        fitting = (
            self._best(locator, within)
            if locator.cls
            else as_written(locator, self._outline, within, self._traits)
        )
        if locator.value and len(fitting) > 1:
            # Letter case counts only where nothing else tells "ok" from "OK".
            fitting = [e for e in fitting if locator.value in self._traits(e).names] or fitting
        which, count = locator.nth or (1, 1)
        if len(fitting) == count and 0 < which <= count:
            return Found(fitting[which - 1])
        return Ambiguous(tuple(fitting)) if fitting else Missing()

    def _traits(self, element: Element) -> Traits:
        if element not in self._known:
            self._known[element] = Traits(element, self._outline, self._lists, self._ids)
        return self._known[element]

    def _signals(self, traits: Traits) -> Locator:
        element, name = traits.element, traits.name
        row = self._row_named(traits)
        also = (
            [t for t in dict.fromkeys(traits.context) if t not in (row, name)]
            if row
            else traits.names[1:]
        )
        described = name == readable(element.description) and name != readable(element.text)
        repeated = traits.listed or traits.shares_id or (not element.id and traits.peers > 0)
        return Locator(
            id=element.id,
            text="" if described else name,
            desc=name if described else "",
            role=element.role,
            row=row,
            cls=traits.cls,
            also=tuple(also[:_TEXTS_KEPT]),
            near=traits.beside[0].words if not (row or traits.listed) and traits.beside else "",
            inner=traits.inner,
            under=traits.under,
            place=traits.place,
            repeated=repeated,
            peers=0 if name or element.id or row or traits.inner else traits.peers,
            between=traits.between if repeated and not row and is_interface(name) else None,
        )

    def _row_named(self, traits: Traits) -> str:
        """The text that says which thing this control acts on, where there could be others."""
        if traits.row and traits.listed:
            return traits.row.title
        twinned = self._has_twin(traits)
        if traits.row and twinned:
            return traits.row.title
        if traits.rows or not traits.beside:
            return ""
        caption = traits.beside[0]
        scrolls = any(above.role == "list" for above in traits.element.ancestors())
        acts_on_it = (
            scrolls
            and is_command(traits.name)
            and not (caption.tappable or fold(caption.words).endswith(":"))
        )
        return caption.words if twinned or (acts_on_it and traits.is_level_with(caption)) else ""

    def _has_twin(self, traits: Traits) -> bool:
        element = traits.element
        marked = bool(element.id or traits.name or traits.rows or element.checkable)
        return any(
            other.cls == element.cls
            and other.id == element.id
            and (marked or other.bounds[::2] == element.bounds[::2])
            and self._traits(other).name == traits.name
            and not self._is_one_thing(other, element)
            for other in self._outline.elements
        )

    def _candidates(self, locator: Locator, within: Element | None) -> Iterator[Traits]:
        outline = self._outline
        for element in outline.inside(within) if within else outline.elements:
            stands_alone = element.role != "group" and outline.owner(element) is element
            if stands_alone or element.role == locator.role:
                yield self._traits(element)

    def _best(self, locator: Locator, within: Element | None) -> list[Element]:
        """The best fit and all that come within the margin of it, in the order of the tree."""
        weights = {
            traits.element: weight
            for traits in self._candidates(locator, within)
            if (weight := weigh(locator, traits)) > ENOUGH - MARGIN
            and not _was_a_rival(traits, locator)
        }
        best = max(weights, key=weights.__getitem__, default=None)
        if best is None or weights[best] < ENOUGH:
            return []
        close = [e for e, weight in weights.items() if weight > weights[best] - MARGIN]
        return [e for e in close if e is best or not self._is_one_thing(e, best)]

    def _is_one_thing(self, one: Element, other: Element) -> bool:
        """Whether one only wraps the other, as a button does its caption."""
        if not (one.holds(other) or other.holds(one)):
            return False
        name = self._traits(one).name
        return (
            one.bounds == other.bounds
            or one is other
            or bool(name and name == self._traits(other).name)
        )


def _was_a_rival(traits: Traits, locator: Locator) -> bool:
    return bool(locator.unlike) and any(mark in locator.unlike for mark in traits.fingerprints)
