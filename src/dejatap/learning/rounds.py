"""Finding like steps over a list's successive rows, and the numbers in a task that count them."""

from dataclasses import replace

from dejatap.actions.call import Call
from dejatap.language.numbers import amount_of, place_of
from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, mentions
from dejatap.skills.replay.seeing import items_of


def numbers_in(kind: str, task: str) -> set[int]:
    """The task's counts ("3 posts") or places ("the third")."""
    said = LEARNING.captures(kind, task)
    amounts = (amount_of(word) for word in said)
    places = (1 if word == "top" else place_of(word) for word in said)
    return {int(amount.number) for amount in amounts if amount} | set(filter(None, places))


def with_loops(drafts: list[Draft], task: str) -> list[Draft]:
    drafts = _without_counting(drafts)
    kept, at = [], 0
    while at < len(drafts):
        loop, length = _loop(drafts[at:], task) or (drafts[at], 1)
        kept.append(loop)
        at += length
    return kept


def _without_counting(drafts: list[Draft]) -> list[Draft]:
    """A model may call "the first item", "the second item" and so on judgments. They are none."""
    counted = [draft for draft in drafts if numbers_in("place", draft.call.choose)]
    places = [numbers_in("place", draft.call.choose) for draft in counted]
    if len(counted) < 2 or places != [{n} for n in range(1, len(counted) + 1)]:
        return drafts
    return [
        replace(draft, call=draft.call.model_copy(update={"choose": ""}))
        if draft in counted
        else draft
        for draft in drafts
    ]


def _loop(drafts: list[Draft], task: str) -> tuple[Draft, int] | None:
    head = drafts[0]
    if not _takes_row(head, task) or head.scrolled or not _is_after(head, None):
        return None
    period = next((n for n, d in enumerate(drafts) if n and _is_next_head(d, head, task)), None)
    if period is None:
        return None
    length = period
    while length < len(drafts) and _repeats(drafts, length, period, task):
        length += 1
    rounds, extra = divmod(length, period)
    body = drafts[:period]
    # The last round has no need to come back to the list.
    if extra and length == len(drafts) and all(_only_leaves(step) for step in body[extra:]):
        rounds, end = rounds + 1, drafts[length - extra].before
    else:
        length, end = length - extra, drafts[length - extra - 1].after
    counted = rounds in numbers_in("count", task)
    if rounds < 2 or not (counted or LEARNING.mentions("every", task)):
        return None
    loop = Draft(Call(action="for_each"), head.before, end, body=tuple(body))
    return replace(loop, rounds=rounds if counted else None), length


def _takes_row(draft: Draft, task: str) -> bool:
    picked = draft.action in ("tap", "long_press", "set") and not draft.call.choose
    if not picked or draft.origin is not None or draft.row is None:
        return False
    return not mentions(task, draft.row.title) and not draft.row.title.isdecimal()


def _is_next_head(draft: Draft, head: Draft, task: str) -> bool:
    if not (_takes_row(draft, task) and draft.element and head.element):
        return False
    return (
        (draft.action, draft.element.id, draft.element.cls)
        == (head.action, head.element.id, head.element.cls)
        and head.before.signature.same_page(draft.before.signature)
        and _is_after(draft, head)
    )


def _is_after(draft: Draft, last: Draft | None) -> bool:
    """Whether its row follows the last one's, or is the first now that the last one has gone."""
    assert draft.row is not None
    titles = [row.title for row in items_of(draft.before, draft.element)]
    place = titles.index(draft.row.title) if draft.row.title in titles else -1
    if last and last.row and last.row.title in titles:
        return place == titles.index(last.row.title) + 1
    return place == 0 or (last is not None and draft.scrolled is not None)


def _repeats(drafts: list[Draft], at: int, period: int, task: str) -> bool:
    draft, like = drafts[at], drafts[at - period]
    if at % period == 0:
        return _is_next_head(draft, like, task)
    if draft.action != like.action or draft.origin is not None:
        return False
    if draft.action == "read" or (draft.call.compose and like.call.compose):
        return True
    same_id = draft.element and like.element and draft.element.id == like.element.id != ""
    return draft.call.args == like.call.args and bool(same_id or draft.name == like.name)


def _only_leaves(draft: Draft) -> bool:
    return draft.presses("back") or (
        draft.action == "tap" and LEARNING.mentions("undoing", draft.name)
    )
