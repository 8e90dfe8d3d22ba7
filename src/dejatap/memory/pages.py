"""What each app's pages offer, so that a model can name targets on screens that it has not seen."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from dejatap.actions.taken import Seen
from dejatap.memory.shelf import Record, Shelf, digest, now
from dejatap.screen import Screen, Signature, fold
from dejatap.screen.items import lines_of

MOST_PAGES, MOST_LABELS, LONGEST_LABEL = 16, 30, 24
MOST_APPS = 2
_PLACE = ("pages",)


@dataclass(frozen=True)
class Page:
    app: str
    after: str
    """The step that led to it."""
    labels: tuple[str, ...]


class Pages:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def note(self, steps: Sequence[Seen]) -> None:
        """A page keeps the step that first led to it, and takes the labels last seen on it."""
        apps: dict[str, list[Record]] = {}
        for step in steps:
            screen, opens = step.after, step.call.action == "open_app"
            stayed = step.before.signature.same_page(screen.signature) and not opens
            if stayed or not step.took or step.dismissal or not (labels := _labels(screen)):
                continue
            pages = apps.setdefault(screen.app, self._of(screen.app))
            same = (p for p in pages if Signature(**p["page"]).same_page(screen.signature))
            if known := next(same, None):
                known["labels"] = labels
            elif opens or step.before.app == screen.app:
                page = screen.signature.model_dump(mode="json")
                pages.append({"page": page, "after": _told(step), "labels": labels})
        self._shelf.put(
            [
                (_PLACE, digest(app), {"app": app, "at": now(), "pages": _capped(pages)})
                for app, pages in apps.items()
                if pages
            ]
        )

    def of(self, app: str) -> list[Page]:
        return [Page(app, each["after"], tuple(each["labels"])) for each in self._of(app)]

    def for_task(self, task: str) -> list[Page]:
        """Of the apps whose labels the task has most of, else of the one that was explored last."""

        def bearing(record: Record) -> int:
            labels = {fold(label) for page in record["pages"] for label in page["labels"]}
            return sum(len(label) > 1 and label in fold(task) for label in labels)

        known = sorted(self._shelf.read(_PLACE).values(), key=lambda each: -each["at"])
        best = sorted(filter(bearing, known), key=bearing, reverse=True)[:MOST_APPS]
        return [page for record in best or known[:1] for page in self.of(record["app"])]

    def forget(self, app: str) -> None:
        self._shelf.drop([(_PLACE, digest(app))])

    def _of(self, app: str) -> list[Record]:
        return list(self._shelf.get(_PLACE, [digest(app)]).get(digest(app), {}).get("pages", ()))


def _capped(pages: list[Record]) -> list[Record]:
    """The first stays, since every task starts there."""
    return pages[:1] + pages[1:][1 - MOST_PAGES :]


def _told(step: Seen) -> str:
    element = step.call.target and step.call.target.find(step.before)
    words = next((part.words for part in element.walk() if part.words), "") if element else ""
    name = words or (element.label if element else "")
    return f"{step.call.action} {name[:LONGEST_LABEL]}".strip()


def _labels(screen: Screen) -> list[str]:
    """Of its controls. One with a figure in it is most likely data."""
    items = (item for line in lines_of(screen) for item in line if item.texts)
    said = (item.texts[0] for item in items if item.element.tappable or item.element.editable)
    short = (text for text in said if len(text) <= LONGEST_LABEL and not re.search(r"\d", text))
    labels = list(dict.fromkeys(short))
    # A page's tabs and its main button come last.
    half = MOST_LABELS // 2
    return labels if len(labels) <= MOST_LABELS else labels[:half] + labels[-half:]
