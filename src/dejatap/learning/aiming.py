"""The locator for a step's target, with slots where the task's values picked it."""

import re
from dataclasses import dataclass

from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, Unsafe
from dejatap.learning.values import Values, text_holding
from dejatap.screen import Locator, fold


@dataclass
class Aim:
    values: Values
    menu_of: str = ""
    """The row whose menu the last step opened."""

    def locator(self, draft: Draft) -> Locator:
        assert draft.element is not None
        locator = draft.before.locator(draft.element)
        if draft.before.find(locator) is None and not self.holding(draft):
            raise Unsafe(f"nothing tells {locator.describe()} from the elements like it")
        if draft.element.password:
            locator = locator.model_copy(update={"also": ()})
        entry, row = self.entry(draft), self._row_held(draft)
        if entry and self.menu_of:
            locator = locator.map_text(lambda text: entry if text == draft.name else text)
            locator = locator.requiring(entry)
        elif entry and row:
            locator = locator.requiring(entry).model_copy(update={"row": row})
        elif text := self.holding(draft):
            locator = locator.requiring(text)
        elif draft.title:
            locator = _as_detail(locator, draft)
        return locator.map_text(lambda text: self._put_in_label(text, draft))

    def echoing_bar(self, draft: Draft, then: Draft | None) -> Locator | None:
        """A search bar that shows the last query is known by all but that."""
        field, element = draft.after.focused, draft.element
        if not (field and element and then and then.action == "type" and field.value):
            return None
        if fold(field.value) != fold(draft.name) or then.call.args.get("append"):
            return None
        bare = {"text": "", "desc": "", "value": "", "also": (), "unlike": ()}
        unworded = draft.before.locator(element).model_copy(update=bare)
        ways = [Locator(id=element.id)] if element.id else []
        return next((way for way in (*ways, unworded) if draft.before.find(way) is element), None)

    def _put_in_label(self, text: str, draft: Draft) -> str:
        own = text == draft.name
        if text.isdecimal() and not own:
            return text
        return self.values.put(text, numbers=False)

    def holding(self, draft: Draft) -> str | None:
        held = (text_holding(value, draft) for value in reversed(self._texts()))
        return next(filter(None, held), None)

    def _texts(self) -> list[str]:
        return list(filter(None, self.values.written().values()))

    def entry(self, draft: Draft, menu_of: str = "") -> str:
        """The value that its target is called by, alone or with the row whose menu it is in."""
        name, row = fold(draft.name), menu_of or self.menu_of
        called = (text for text in self._texts() if name in (fold(text), fold(f"{text} {row}")))
        return next(called, "") if draft.action == "tap" else ""

    def _row_held(self, draft: Draft) -> str:
        """The value that names its row, where its target is a control in that row."""
        texts = [text for text in draft.row.texts if text != draft.name] if draft.row else []
        known = set(map(fold, self._texts()))
        return next((text for text in texts if fold(text) in known), "")

    def note_menu(self, draft: Draft, then: Draft | None) -> None:
        """Takes in whether the tap opens a named row's menu for an entry that is named too."""
        row, self.menu_of = self._row_held(draft), ""
        if row and then and draft.element and self.entry(then, row):
            more = LEARNING.mentions("more", draft.name or draft.element.id)
            if more and draft.harmless and not draft.before.shows(then.name):
                self.menu_of = row


def _as_detail(locator: Locator, draft: Draft) -> Locator:
    """On a value's own page, a number or an address is known by its id or its caption."""
    if re.search(r"[\d@]", draft.name):
        for bare in (Locator(id=locator.id), Locator(role=locator.role, row=locator.near)):
            if (bare.id or bare.row) and draft.before.find(bare) is draft.element:
                return bare
    return locator
