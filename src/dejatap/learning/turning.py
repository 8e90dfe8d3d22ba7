"""Pages that were turned in search of a value or a place become part of the step that found it."""

from collections.abc import Collection
from dataclasses import replace

from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, mentions
from dejatap.learning.rounds import numbers_in
from dejatap.learning.values import place_asked, text_holding
from dejatap.screen import Missing, Screen
from dejatap.screen.text import has_letters
from dejatap.skills.replay import paging
from dejatap.skills.replay.lists import gathered
from dejatap.skills.replay.seeing import is_picked, items_of


def with_pages_folded(drafts: list[Draft], task: str, values: Collection[str]) -> list[Draft]:
    kept: list[Draft] = []
    for draft in drafts:
        start = len(kept)
        while start and _turns(kept[start - 1], task):
            start -= 1
        is_end = draft.action in ("tap", "long_press", "set") and not _turns(draft, task)
        turns = kept[start:] if is_end and draft.origin is None else []
        if turns and (found := _sought(turns, draft, task, values)):
            kept[start:] = [found]
        else:
            kept.append(draft)
    return kept


def _turns(draft: Draft, task: str) -> bool:
    if draft.origin is not None or not is_turn(draft) or mentions(task, draft.name):
        return False
    return not draft.commit and draft.before.signature.same_layout(draft.after.signature)


def is_turn(draft: Draft) -> bool:
    element = draft.element if draft.action == "tap" else None
    return element is not None and (paging.is_pager(element, draft.before) or _is_tab(draft))


def _is_tab(draft: Draft) -> bool:
    if not (draft.element and draft.call.target and paging.bar_of(draft.element, draft.before)):
        return False
    now = draft.after.find(draft.call.target.locator)
    return now is not None and paging.is_selected(now)


def _sought(turns: list[Draft], draft: Draft, task: str, values: Collection[str]) -> Draft | None:
    """The step as one that turns the pages itself, if the task says what they were turned for."""
    first, last = turns[0], turns[-1]
    assert last.element and last.call.target
    paged = replace(draft, arrived=first.arrived or first.before, pages="next")
    if not paging.is_pager(last.element, last.before):
        # One tab may as well be the task's meaning, as "Sent" is for "my mail to Ann".
        if len(turns) == 1 and not LEARNING.mentions("finding", task):
            return None
        paged = replace(paged, pages=last.call.target.locator)
    elif placed := _by_place(turns, paged, task):
        return placed
    if draft.call.choose:
        return None
    # A number is no sign of its page: each month of a calendar has most days.
    for value in filter(has_letters, values):
        if held := text_holding(value, draft):
            return None if any(_offers(turn.before, draft, held) for turn in turns) else paged
        if is_picked(draft.before, value) and not any(is_picked(t.before, value) for t in turns):
            return replace(paged, title=value)
    return None


def _offers(screen: Screen, draft: Draft, value: str) -> bool:
    """Whether a replay would have stopped at this page, which the reasoner passed over."""
    assert draft.call.target
    locator = draft.call.target.locator.requiring(value)
    return not isinstance(paging.just_so(locator, screen.locate(locator)), Missing)


def _by_place(turns: list[Draft], draft: Draft, task: str) -> Draft | None:
    """A model may call "the 7th result" a judgment. Where the count bears it out, it is none."""
    only_counts = numbers_in("bare_place", task) & numbers_in("place", draft.call.choose)
    if draft.call.choose and not only_counts:
        return None
    number = paging.page_number(draft.before) or len(turns) + 1
    passed = _rows_on(turns[0].arrived, turns[0].before) * (number - 1)
    call = draft.call.model_copy(update={"choose": ""})
    placed = replace(draft, call=call, rows_passed=passed)
    return placed if place_asked(placed, task) else None


def _rows_on(*screens: Screen | None) -> int:
    seen: tuple[tuple[str, ...], ...] = ()
    for screen in filter(None, screens):
        seen = gathered(seen, items_of(screen))
    return len(seen)
