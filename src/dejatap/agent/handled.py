"""The items that a round of a loop dealt with, which later rounds leave alone."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from dejatap.actions.call import Call
from dejatap.language.words import LOOPS
from dejatap.runs.archive import Archive
from dejatap.runs.events import Committing
from dejatap.runs.journal import Journal, Record
from dejatap.screen import Screen, fold


class Handled:
    """Looked up by the screenful, so that a round's cost does not grow with those before it."""

    def __init__(self, archive: Archive, journal: Journal) -> None:
        self._archive = archive
        self._journal = journal
        self._order = journal.order
        self.marked: set[str] = set()
        """By this round."""

    def __bool__(self) -> bool:
        return self._order.round is not None

    def __contains__(self, title: str) -> bool:
        return bool(self.among([title]))

    def holds(self, call: Call, screen: Screen) -> bool:
        """Whether the call would take up an item of an earlier round."""
        taps = self and call.action in ("tap", "long_press")
        element = call.target.find(screen) if taps and call.target else None
        row = element and screen.row_of(element)
        return bool(row and self.among(row.texts))

    def among(self, texts: Iterable[str]) -> set[str]:
        """The texts that stand for an item of an earlier round."""
        items = {text: steady(text) for text in texts} if self else {}
        if not items:
            return set()
        known = self._archive.handled(self._order.task, list(items.values()))
        ours = {steady(text) for record in self._journal.steps for text in _committed(record)}
        ours.update(self.marked)
        return {text for text, item in items.items() if item in known and item not in ours}

    def picks(self) -> list[Record]:
        """Steps that took up a list item which the task does not name."""
        task = fold(self._order.task)
        chosen: list[Record] = []
        last = None
        for record in self._journal.steps:
            acting = record.acting
            sent = record.committing
            if sent and last and not chosen and self._is_item(last, sent):
                chosen.append(last)
            if (
                not acting.row
                or acting.call.action not in ("tap", "long_press")
                or record.committing
            ):
                continue
            if record.verdict in ("success", "progress") and acting.source != "dismissal":
                last = None if fold(acting.row[0]) in task else record
                if last and (acting.call.choose or len(acting.origin or ()) > 1):
                    chosen.append(record)
        return chosen

    def _is_item(self, record: Record, sent: Committing) -> bool:
        """Whether the last row tapped before a commit was an item, not a tab or a menu entry."""
        if sent.commit.object in record.acting.row:
            return True
        rows = self._journal.screen(record.acting.before).rows()
        return record.acting.source != "replayed" and any(
            (row.title, *row.texts) == record.acting.row for row in rows
        )

    def mark(self) -> None:
        if not (self._order.round and (picked := self.picks())):
            return
        items = {_name_of(record, self._journal.screen(record.acting.before)) for record in picked}
        # A chat's row shows its latest message, so whom or what a message went to counts too.
        sent = [
            event.commit for event in self._journal.all(Committing) if event.commit.kind == "send"
        ]
        items |= {
            steady(each.object) for each in sent if fold(each.object) not in fold(self._order.task)
        }
        if new := items - self.marked - {""}:
            self._archive.mark_handled(self._order.task, new)
            self.marked |= new
        if self.settles():
            self._archive.resolve(self._journal.run)

    def settles(self) -> bool:
        """Whether the loop may go on however the round's commit went: its item never returns.

        Money is the exception, since the next item would be bought on top of this one.
        """
        paid = any(event.commit.kind == "pay" for event in self._journal.all(Committing))
        return bool(self._order.round and not paid and self.picks())


@lru_cache(maxsize=256)
def steady(text: str) -> str:
    """The text without its age and its likes. Nothing is left of a bare count."""
    left = " ".join(LOOPS.pattern("counters").sub(" ", fold(text)).split())
    return "" if left.isdecimal() else left


def _committed(record: Record) -> list[str]:
    return [record.committing.commit.object] if record.committing else []


def _name_of(record: Record, screen: Screen) -> str:
    """The longest text that a picked row has to itself. Its title may be just the author."""
    texts = [text for text in map(steady, record.acting.row) if text]
    element = record.acting.call.target and record.acting.call.target.find(screen)
    rows = screen.rows(element) if element else []
    shared = Counter(text for row in rows for text in set(map(steady, row.texts)))
    return max(texts, key=lambda text: (shared[text] < 2, len(text)), default="")
