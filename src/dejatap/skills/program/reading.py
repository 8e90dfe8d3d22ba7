"""What a program has been shown, so that code, and not the program, says what an item was."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from dejatap.screen import Element, Screen, fold
from dejatap.screen.items import Item, Line, as_data, items_by_element, lines_of, texts_of
from dejatap.screen.keeping import once_a_screen
from dejatap.screen.text import same_text

Data = dict[str, Any]
_NO_ITEM: Data = {
    "role": "text",
    "value": "",
    "checked": None,
    "selected": False,
    "enabled": True,
    "tappable": False,
    "id": "",
    "x": 0,
    "y": 0,
}


@dataclass(frozen=True)
class Shown:
    """An item that a program was given."""

    data: Data
    row: tuple[str, ...]
    changes: int
    """How many changing steps had been taken when it was read."""
    screen: str = ""
    item: Item | None = None
    """With `screen`, for one that was not read from a whole list."""
    telling: str = ""
    """The text of its row that the fewest other rows of its list have."""
    look: int = 0
    """With `screen`, the number of the look at it, from 1."""

    def quote(self) -> str:
        state = {True: "on", False: "off"}.get(self.data["checked"], "")
        words = [*(self.data["texts"] or self.row)[:3], self.data["value"], state]
        return " ".join(filter(None, words))[:200]


class Reading:
    def __init__(self, load: Callable[[str], Screen], garbled: Collection[int] = ()) -> None:
        self.screen = cache(load)
        """An item belongs to one parsing of its screen, so that one is kept."""
        self._garbled, self._looked = garbled, 0
        self.shown: list[Shown] = []
        self.at = ""
        """The screen that was last looked at."""
        self.changes = 0
        self._before = ""
        self._toast = ""
        self._submitted = False
        self._looks: dict[str, tuple[int, str]] = {}
        self._earlier: dict[str, None] = {}
        self._last: dict[Element, int] = {}

    def stepped(self, before: str, changed: bool, toast: str, submits: bool) -> None:
        """A step that `submits` a search counts with the typing, which may have shown the rows."""
        self._earlier[before] = None
        if changed or toast:
            self._toast = toast
            self._submitted = submits
            self._before, self.changes = self._before if submits else before, self.changes + 1

    def look(self, at: str) -> list[list[Data]]:
        """The screen's rows. An item is new if the screen before the last change had fewer such."""
        screen, self.at, self._last = self.screen(at), at, {}
        self._looked += 1
        old = _states_on(self.screen(self._before)) if self._before else Counter()
        now, rows = _states_on(screen), []
        for line in lines_of(screen):
            row = []
            for item, data in zip(line, as_data(screen, line), strict=True):
                self._last[item.element] = len(self.shown)
                state = _state_of(item, line)
                new = now[state] > old[state] and not (self._submitted and item.role == "field")
                row.append(self._give(data, texts_of(line), new, at, item))
            rows.append(row)
        if self._toast:
            toast = _NO_ITEM | {"role": "toast", "texts": [self._toast]}
            rows.append([self._give(toast, (), True, at)])
        return rows

    def listed(self, rows: Sequence[Sequence[Data]]) -> list[list[Data]]:
        """The rows of a whole list, as its action returned them."""
        texts = [tuple(text for item in row for text in item["texts"]) for row in rows]
        counts = Counter(text for row in texts for text in set(row))
        old = self.screen(self._before).texts() if self._before else []
        return [
            [
                self._give(item, own, not set(own) <= set(old), telling=_telling(own, counts))
                for item in row
            ]
            for row, own in zip(rows, texts, strict=True)
        ]

    def gone(self, text: str) -> list[Data]:
        """Proof that a text was on a screen that a step was taken on, and is not on this one."""

        def has(at: str) -> bool:
            return any(same_text(shown, text) for shown in self.screen(at).texts())

        if has(self.at) or not any(map(has, self._earlier)):
            return []
        return [self._give(_NO_ITEM | {"texts": [f"{text} is gone"]}, (), new=True)]

    def looked_like(self, shown: Shown, name: str, state: str) -> None:
        """A control whose pixels have changed since before the last step is new too."""
        changes, earlier = self._looks.get(name, (self.changes, state))
        if earlier != state and changes < self.changes:
            shown.data["new"] = True
        else:
            self._looks[name] = self.changes, state

    def ref_of(self, element: Element | None) -> int | None:
        """For an element of the screen that was last looked at."""
        item = items_by_element(self.screen(self.at)).get(element) if element else None
        return self._last.get(item.element) if item else None

    def of(self, given: Any) -> Shown:
        """What the host knows of an item or row that a program hands back."""
        ref = getattr(given, "attributes", {}).get("ref")
        if type(ref) is not int or not 0 <= ref < len(self.shown):
            raise TypeError(f"needs an item or a row, such as find() gives, not {given!r:.60}")
        return self.shown[ref]

    def element_for(self, shown: Shown, screen: Screen) -> Element | None:
        """Where that item is on this screen, if that is certain."""
        then = self.screen(shown.screen) if shown.item else None
        if shown.item and then and then.digest == screen.digest:
            place = list(items_by_element(then)).index(shown.item.element)
            return list(items_by_element(screen))[place]
        alike = [
            (item, texts_of(line))
            for line in lines_of(screen)
            for item in line
            if item.role == shown.data["role"]
        ]
        same = [i for i, row in alike if (list(i.texts), row) == (shown.data["texts"], shown.row)]
        if not same and shown.telling:
            # A row's count or time may have changed since.
            first = shown.data["texts"][:1]
            same = [i for i, row in alike if shown.telling in row and list(i.texts[:1]) == first]
        if len(same) == 1:
            return same[0].element
        return screen.find(then.locator(shown.item.element)) if shown.item and then else None

    def _give(
        self,
        data: Data,
        row: tuple[str, ...],
        new: bool,
        screen: str = "",
        item: Item | None = None,
        telling: str = "",
    ) -> Data:
        look = self._looked if screen else 0
        if look in self._garbled:
            data = data | {"texts": ["?"] * len(data["texts"]), "value": "?" * bool(data["value"])}
        keys = [fold(text) for text in (*data["texts"], data["value"]) if text]
        data = {**data, "new": new, "keys": keys, "ref": len(self.shown)}
        self.shown.append(Shown(data, row, self.changes, screen, item, telling, look))
        return data


def _state_of(item: Item, line: Line) -> object:
    """An item with no text, such as a switch, is known by its row's."""
    return item.state, () if item.texts else texts_of(line)


@once_a_screen
def _states_on(screen: Screen) -> Counter[object]:
    return Counter(_state_of(item, line) for line in lines_of(screen) for item in line)


def _telling(texts: tuple[str, ...], counts: Counter[str]) -> str:
    return min(texts, key=lambda text: counts[text], default="")
