"""Making a locator for an element, and finding the element that a locator means."""

from collections import Counter

from dejatap.screen.element import Element
from dejatap.screen.locator import Ambiguous, Found, Locator, Missing
from dejatap.screen.meaning import is_command, is_interface
from dejatap.screen.outline import Outline
from dejatap.screen.rows import Lists
from dejatap.screen.text import fold, readable
from dejatap.screen.traits import Traits
from dejatap.screen.weighing import ENOUGH, MARGIN, PLAIN_ROLES, weigh

_TEXTS_KEPT = 2
_RIVALS_KEPT = 12
# A rival that only just falls short may pass once it has moved into the target's place.
_RIVAL_FROM = ENOUGH - 1


class Finder:
    def __init__(self, outline: Outline, lists: Lists) -> None:
        self._outline, self._lists = outline, lists
        self._ids = Counter(element.id for element in outline.elements if element.id)
        self._known: dict[Element, Traits] = {}

    def locator(self, element: Element) -> Locator:
        traits = self._traits(element)
        locator = self._signals(traits)
        locator = locator.model_copy(update={"unlike": self._rivals(locator, traits)})
        twins = self._twins(locator, None)
        if len(twins) > 1 and element in twins:
            return locator.model_copy(update={"nth": (twins.index(element) + 1, len(twins))})
        return locator

    def _rivals(self, locator: Locator, traits: Traits) -> tuple[str, ...]:
        """What is seen beside the target now is not the target later, however well it fits."""
        marks: dict[str, None] = {}
        for rival in self._weighed(locator, None, _RIVAL_FROM):
            if not traits.element.holds(rival):
                theirs = self._traits(rival).fingerprints
                marks.update(dict.fromkeys([m for m in theirs if m not in traits.fingerprints][:1]))
        return tuple(marks)[:_RIVALS_KEPT]

    def locate(self, locator: Locator, within: Element | None) -> Found | Ambiguous | Missing:
        if not locator.cls:
            fitting = self._as_written(locator, within)
        elif locator.nth is None:
            fitting = self._best(locator, within)
        else:
            fitting = self._twins(locator, within)
            which, count = locator.nth
            if len(fitting) != count or not 0 < which <= count:
                return Ambiguous(tuple(fitting)) if fitting else Missing()
            fitting = [fitting[which - 1]]
        if len(fitting) == 1:
            return Found(fitting[0])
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
        repeated = traits.listed or traits.shares_id or (not element.id and traits.has_peers)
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
        acts_on_it = scrolls and is_command(traits.name) and not caption.tappable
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

    def _weighed(
        self, locator: Locator, within: Element | None, least: float
    ) -> dict[Element, float]:
        """The elements that weigh at least so much, the heaviest first."""
        outline = self._outline
        plain = locator.role in PLAIN_ROLES
        weights = {}
        for element in outline.inside(within) if within else outline.elements:
            stands_alone = outline.owner(element) is element and element.role != "group"
            if plain or stands_alone or element.role == locator.role:
                traits = self._traits(element)
                weight = weigh(locator, traits)
                if weight >= least and not _was_a_rival(traits, locator):
                    weights[element] = weight
        return dict(sorted(weights.items(), key=lambda item: -item[1]))

    def _best(self, locator: Locator, within: Element | None) -> list[Element]:
        """The heaviest element, and any other that comes within the margin of it."""
        weights = self._weighed(locator, within, ENOUGH - MARGIN)
        best = next(iter(weights), None)
        if best is None or weights[best] < ENOUGH:
            return []
        close = [e for e, weight in weights.items() if weight > weights[best] - MARGIN]
        return [best, *(e for e in close if not self._is_one_thing(e, best))]

    def _twins(self, locator: Locator, within: Element | None) -> list[Element]:
        """The best fit and all that differ from it only by position, in the order of the tree."""
        best = self._best(locator, within)
        return sorted(best, key=lambda element: element.order)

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

    def _as_written(self, locator: Locator, within: Element | None) -> list[Element]:
        if not (
            locator.id
            or locator.text
            or locator.desc
            or locator.role
            or locator.row
            or locator.value
        ):
            return []
        outline = self._outline
        fitting: dict[Element, tuple[bool, bool]] = {}
        for element in outline.inside(within) if within else outline.elements:
            if self._holds(locator, element):
                owner = outline.owner(element)
                named = locator.id or (locator.role and locator.role != owner.role)
                target = element if named or (within and not within.holds(owner)) else owner
                fitting[target] = (not owner.tappable, bool(locator.text) and owner.editable)
        # A button is meant before a field that hints the same word, and both before a heading.
        first = min(fitting.values(), default=None)
        best = [element for element, rank in fitting.items() if rank == first]
        return [
            e
            for e, after in zip(best, [*best[1:], None], strict=False)
            if not (after and self._is_one_thing(e, after))
        ]

    def _holds(self, locator: Locator, element: Element) -> bool:
        if locator.id and locator.id.rpartition(":id/")[2] != element.id:
            return False
        if locator.role and locator.role != element.role:
            return False
        parts = self._outline.inside(element) if locator.id or locator.role else (element,)
        if locator.desc and not any(fold(locator.desc) == fold(e.description) for e in parts):
            return False
        if locator.text and not any(_is_called(e, locator.text) for e in parts):
            return False
        if not (locator.id or locator.text or locator.desc or locator.role):
            return _is_called(element, locator.row or locator.value)
        traits = self._traits(element)
        return all(
            fold(wanted) in map(fold, (*traits.names, *traits.context))
            for wanted in (locator.row, locator.value)
            if wanted
        )


def _was_a_rival(traits: Traits, locator: Locator) -> bool:
    return bool(locator.unlike) and any(mark in locator.unlike for mark in traits.fingerprints)


def _is_called(element: Element, name: str) -> bool:
    said = (element.words, element.text, element.description, element.hint)
    return fold(name) in (fold(text) for text in said if text)
