"""The items that a round of a loop dealt with, which later rounds leave alone."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING

from dejatap.language.words import LOOPS
from dejatap.runs.archive import Archive
from dejatap.runs.events import Committing
from dejatap.runs.journal import Journal, Record
from dejatap.screen import Screen, fold

if TYPE_CHECKING:
    from dejatap.agent.run import Run


class Handled:
    """Looked up by the screenful, so that a round's cost does not grow with those before it."""

    def __init__(self, archive: Archive, journal: Journal) -> None:
        self._archive = archive
        self._journal = journal
        self.marked: set[str] = set()
        """By this round."""

    def __bool__(self) -> bool:
        return self._journal.order.round is not None

    def __contains__(self, title: str) -> bool:
        return bool(self.among([title]))

    def among(self, texts: Iterable[str]) -> set[str]:
        """The texts that stand for an item of an earlier round."""
        items = {text: steady(text) for text in texts} if self else {}
        if not items:
            return set()
        known = self._archive.handled(self._journal.order.task, list(items.values()))
        ours = {steady(text) for record in self._journal.steps for text in _committed(record)}
        ours.update(self.marked)
        return {text for text, item in items.items() if item in known and item not in ours}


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


def picks(run: "Run") -> list[Record]:
    """Steps that took up a list item which the task does not name."""
    task = fold(run.order.task)
    chosen: list[Record] = []
    last = None
    for record in run.journal.steps:
        acting = record.acting
        if record.committing and last and not chosen and _is_item(last, record.committing, run):
            chosen.append(last)
        if not acting.row or acting.call.action not in ("tap", "long_press") or record.committing:
            continue
        if record.verdict in ("success", "progress") and acting.source != "dismissal":
            last = None if fold(acting.row[0]) in task else record
            if last and (acting.call.choose or len(acting.origin or ()) > 1):
                chosen.append(record)
    return chosen


def _is_item(record: Record, sent: Committing, run: "Run") -> bool:
    """Whether the last row tapped before a commit was an item, and not a tab or a menu entry."""
    if sent.commit.object in record.acting.row:
        return True
    rows = run.journal.screen(record.acting.before).rows()
    return record.acting.source != "replayed" and any(
        (row.title, *row.texts) == record.acting.row for row in rows
    )


def mark(run: "Run") -> None:
    if not (run.order.round and (picked := picks(run))):
        return
    items = {_name_of(record, run.journal.screen(record.acting.before)) for record in picked}
    # A chat's row shows its latest message, so whom or what a message went to counts too.
    sent = [event.commit for event in run.journal.all(Committing) if event.commit.kind == "send"]
    items |= {steady(each.object) for each in sent if fold(each.object) not in fold(run.order.task)}
    if new := items - run.handled.marked - {""}:
        run.archive.mark_handled(run.order.task, new)
        run.handled.marked |= new
    if settles(run):
        run.archive.resolve(run.journal.run)


def settles(run: "Run") -> bool:
    """Whether the loop may go on however this round's commit went: its item never comes up again.

    Money is the exception, since the next item would be bought on top of this one.
    """
    paid = any(event.commit.kind == "pay" for event in run.journal.all(Committing))
    return bool(run.order.round and not paid and picks(run))
