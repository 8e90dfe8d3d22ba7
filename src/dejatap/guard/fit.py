"""Holds what a commit would do against what the task asked for."""

import re
from decimal import Decimal

from dejatap.guard import basket, message, wishes
from dejatap.guard.basket import Item
from dejatap.guard.page import WORDS, Page
from dejatap.guard.terms import Commit, Wanted
from dejatap.language.text import plain

# A list may cut a name short. Fewer characters than this do not tell one item from another.
NAME_START = 8


def misfits(commit: Commit, page: Page | None, wanted: Wanted) -> list[str]:
    """Each way in which the commit is not what was asked for, as a sentence."""
    found = _amount(commit, page, wanted.task) if commit.kind == "pay" else []
    if page and commit.kind == "pay":
        found += _basket(page, wanted)
    if page and (commit.kind == "send" or (commit.kind == "pay" and not commit.items)):
        found += _recipients(commit, page, wanted)
    return found


def task_names(name: str, wanted: Wanted) -> bool:
    """Whether the task itself asks for a thing of this name."""
    return _has(wanted.task, _core(name)) or any(
        len(value) > 1 and not value.isdigit() and _has(name, value)
        for value in wanted.values.values()
        if _has(wanted.task, value)
    )


def was_picked(name: str, wanted: Wanted) -> bool:
    whole = plain(name)
    for picked in map(plain, wanted.picked):
        shorter, longer = sorted((whole, picked), key=len)
        if _stands_in(picked, whole) or (len(shorter) >= NAME_START and longer.startswith(shorter)):
            return True
        if len(picked) > 1 and picked == _core(name):
            return True
    return False


def _amount(commit: Commit, page: Page | None, task: str) -> list[str]:
    if commit.amount is None:
        return ["The amount cannot be read."]
    limit, stated = wishes.limit(task), wishes.stated_amounts(task)
    if limit is not None and commit.amount > limit:
        return [f"{commit.amount} is over the task's limit of {limit}."]
    prices = [item.price for item in basket.items(page)] if page and stated else []
    if stated and not {commit.amount, *prices} & {*stated, sum(stated)}:
        return [f"The task says {stated[0]}, not {commit.amount}."]
    return []


def _basket(page: Page, wanted: Wanted) -> list[str]:
    if wishes.whole_cart(wanted.task):
        return []
    items = basket.items(page)
    found = [
        f"The task does not name 「{item.name}」, and this run did not pick it."
        for item in items
        if not _belongs(item, items, wanted)
    ]
    found += [
        f"The quantity of 「{item.name}」 is {item.quantity}, not {right[0]}."
        for item in items
        if item.quantity not in (right := _quantities(item, items, wanted.task))
    ]
    return found or _unseen(page, items, wanted.task)


def _belongs(item: Item, items: list[Item], wanted: Wanted) -> bool:
    if was_picked(item.name, wanted) or _has(wanted.task, _core(item.name)):
        return True
    # A word such as 硬盘 names one item. Where two have it, one of them may be a leftover.
    terms = [*wanted.values.values(), *wanted.typed]
    if len(items) == 1:
        terms += _terms(wanted.task)
    return any(
        [one for one in items if _has(one.name, term)] == [item]
        for term in terms
        if len(term) > 1 and not term.isdigit()
    )


def _quantities(item: Item, items: list[Item], task: str) -> list[int]:
    counts = wishes.counts(task)
    if sum(one.quantity for one in items) in [n for n, _ in counts] and len(counts) == 1:
        return [item.quantity]
    for shares in (_has, lambda words, name: any(_has(name, term) for term in _terms(words))):
        if own := [n for n, words in counts if shares(words, _core(item.name))]:
            return own
    # A count that is followed by no item's name, as in 可乐两杯, may be this one's.
    loose = [n for n, words in counts if not any(_has(words, _core(one.name)) for one in items)]
    return loose if loose and len(items) == 1 else [1, *loose, *wishes.measures(task)]


def _unseen(page: Page, items: list[Item], task: str) -> list[str]:
    """A leftover may be scrolled out of sight, and show only in the count or the sum."""
    seen = sum(item.quantity for item in items)
    asked = sum(n for n, _ in wishes.counts(task)) + sum(wishes.measures(task))
    if (count := basket.count(page)) > max(seen, asked, 1):
        return [f"The order holds {count} items, and not all of them can be read."]
    goods = basket.subtotal(page)
    priced = sum((item.price or Decimal(0)) * item.quantity for item in items)
    if items and goods is not None and goods > priced:
        return [f"The goods come to {goods}, but those that can be read only to {priced}."]
    return []


def addressees(wanted: Wanted) -> list[str]:
    """Unspaced text does not show where a name ends, but the plan's or the skill's value does."""
    values = sorted((plain(one) for one in wanted.values.values() if len(one) > 1), key=len)
    return [
        next((value for value in reversed(values) if name.startswith(value)), name)
        for name in wishes.addressees(wanted.task)
    ]


def _recipients(commit: Commit, page: Page, wanted: Wanted) -> list[str]:
    named = addressees(wanted)
    shown = message.named_recipients(page) or ([commit.recipient] if commit.recipient else [])
    if not named:
        return [
            f"It would go to 「{name}」, not 「{meant}」."
            for name in shown
            if (meant := _namesake(name, wanted))
        ]
    if not shown:
        # A form scrolls its first line away. What this run entered there stands in for it.
        shown = [one for text in wanted.typed for one in message.MAIL_ADDRESS.findall(text)]
    if not shown:
        chosen = [
            *wanted.picked,
            *(piece.text for piece in page.pieces if not piece.element.editable),
        ]
        if any(_stands_in(text, name) for text in chosen for name in named):
            return []
        if not wanted.picked and any(plain(text) in named for text in wanted.typed):
            return []
        return [f"The screen does not show that it goes to 「{named[0]}」."]
    return [
        f"It would go to 「{name}」, not 「{named[0]}」."
        for name in shown
        if not any(_stands_in(name, one) for one in named)
    ]


def _namesake(name: str, wanted: Wanted) -> str:
    """The shorter name that the task has in place of this one: 张三 for 张三丰."""
    if _has(wanted.task, name):
        return ""
    near = [value for value in wanted.values.values() if not _stands_in(name, value)]
    near += [name[:-1]] if _has(wanted.task, name[:-1]) and not _stands_in(name, name[:-1]) else []
    return next((one for one in near if len(one) > 1 and plain(one) in plain(name)), "")


def _core(name: str) -> str:
    """A name without what it has in brackets."""
    return re.sub(r"\(.*?\)|【.*?】|\[.*?\]", "", plain(name)).strip() or plain(name)


def _terms(text: str) -> list[str]:
    """The words of a text that could name a thing; Chinese ones as pairs of characters."""
    text = WORDS.pattern("task_filler").sub(" ", plain(text))
    words = [word.removesuffix("s") for word in re.findall(r"[a-zа-я]{4,}", text)]
    return words + re.findall(r"(?=([一-鿿]{2}))", text)


def _has(text: str, part: str) -> bool:
    """Whether the part occurs in the text, and not in the middle of a Latin word or a number."""
    letters = " ?".join(map(re.escape, plain(part).replace(" ", "")))
    return bool(letters and re.search(f"(?<![a-z0-9]){letters}(?:e?s)?(?![a-z0-9])", plain(text)))


def _stands_in(text: str, name: str) -> bool:
    """Whether the name is in the text as a whole: 张三 is not in 张三丰, nor Ann in Anna."""
    whole = rf"(?<![\w.@-]){re.escape(plain(name))}(?![\w@]|[.-]\w)"
    return bool(plain(name) and re.search(whole, plain(text)))
