"""Which of a task's words may be values: the planner's guesses, and what the steps suggest."""

import re
from collections.abc import Iterable

from dejatap.language.finder import meanings
from dejatap.language.numbers import place_of
from dejatap.language.tasks import read
from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, Success
from dejatap.screen import fold
from dejatap.screen.text import says

_LONGEST_NAME = 24
_FIELD_KINDS = {
    "query": "query",
    "search": "query",
    "recipient": "recipient",
    "subject": "subject",
    "title": "title",
    "message": "message",
    "body": "message",
    "name": "name",
    "amount": "amount",
}


def guesses_of(success: Success, drafts: list[Draft]) -> dict[str, str]:
    if success.mends:
        return dict(success.bound)
    task, steps = success.task, [step for draft in drafts for step in (draft, *draft.body)]
    found = {name: _whole(said, task) for name, said in success.values.items()}
    found = found or _typed_from_task(task, steps)
    more = [("place", word) for word in LEARNING.captures("the_place", task) if place_of(word)]
    days = sorted(meanings("days"), key=len, reverse=True)
    more += [("day", day) for day in days if says([task], day)][:1]
    if steps and not (success.by_rules or success.recorded):
        more += [("label", quote) for quote in _quotes(task) if _starts_label(quote, steps[-1])]
    for wish, said in more:
        if not says(list(found.values()), said):
            found[free_name(wish, found)] = said
    return found


def free_name(wish: str, taken: Iterable[str]) -> str:
    stem = re.sub(r"\W+", "_", wish).strip("_0123456789")[:_LONGEST_NAME] or "value"
    stem = wish if wish.isidentifier() else stem
    used = set(taken)
    names = (stem, *(f"{stem}{n}" for n in range(2, len(used) + 3)))
    return next(name for name in names if name not in used)


def _whole(said: str, task: str) -> str:
    """A planner may give "ann" for "@ann", and "5" for "5th"."""
    ending = "(?:st|nd|rd|th)?" if said.isdecimal() else ""
    found = set(re.findall(rf"(?<![\w@])@?{re.escape(said)}{ending}(?!\w)", task))
    return found.pop() if len(found) == 1 and said else said


def _quotes(task: str) -> list[str]:
    return [task[start + 1 : end - 1] for start, end in read(task).quotes]


def _starts_label(quote: str, last: Draft) -> bool:
    """No step depends on what the last one taps."""
    return last.action == "tap" and f"{fold(last.name)} ".startswith(f"{fold(quote)} ")


def _typed_from_task(task: str, steps: list[Draft]) -> dict[str, str]:
    found: dict[str, str] = {}
    for step in steps:
        text = step.text() if step.action == "type" and not step.call.compose else ""
        if text and says([task], text) and fold(text) not in map(fold, found.values()):
            id = step.element.id.lower() if step.element else ""
            kind = next((kind for word, kind in _FIELD_KINDS.items() if word in id), "text")
            found[free_name(kind, found)] = text
    return found
