"""A task with `{column}` in it, filled so that a value is never read as more of the task."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from dejatap.actions.watch import names_in
from dejatap.errors import InputError
from dejatap.guard import wishes
from dejatap.language.numbers import amount_of
from dejatap.language.tasks import read
from dejatap.language.text import QUOTES

# With a colon it is no column, which leaves {secret:NAME} alone.
_FIELD = re.compile(r"\{\{|\}\}|\{([^{}:]*[^{}:\s][^{}:]*)\}")
_QUOTED_FIELD = re.compile(r"""[“「『"'‘](\{[^{}:]+\})[”」』"'’]""")


class _Wishes(NamedTuple):
    """What the guard reads in a task about a payment."""

    limit: Decimal | None
    amounts: list[Decimal]
    counts: list[int]
    measures: list[int]
    whole_cart: bool


class Template:
    def __init__(self, text: str, may_pay: bool = False) -> None:
        self._text = _QUOTED_FIELD.sub(r"\1", text.strip())
        self._may_pay = may_pay
        self.columns = list(dict.fromkeys(filter(None, _FIELD.findall(self._text))))
        if not self.columns:
            raise InputError(
                "The task names no column of the file.",
                fix='Put a heading in braces, as in "search for {item}".',
            )

    def task(self, values: Mapping[str, str]) -> str:
        """Each value is in quotes, but for a number that the guard must see: a limit, a count."""
        for name, value in values.items():
            if not value:
                raise InputError(f"{name} is empty.", fix="Fill it in, or delete the row.")
            if names_in(value):
                raise InputError(f"{name} names a secret.", fix="Only the task itself may.")
        numbers = {name: value for name, value in values.items() if self._counts(name, value)}
        task = self._filled(values, numbers)
        if self._may_pay:
            self._check_wishes(task, values, numbers)
        return task

    def _counts(self, name: str, value: str) -> bool:
        """It is a number where the task leaves room for one, and not a rival to the task's own."""
        if not amount_of(value):
            return False
        own, said = self._wishes_with({}), self._wishes_with({name: value})
        rival = any(old and old != new for old, new in zip(own, said, strict=True))
        return said != own and (not rival or self._wishes_with({name: "7"}) != own)

    def _check_wishes(self, task: str, values: Mapping[str, str], numbers: dict[str, str]) -> None:
        """The guard holds a payment against the task, so only a number may have a say in that."""
        meant = self._wishes_with(numbers)
        for name in values.keys() - numbers.keys():
            limits = {self._wishes_with(numbers | {name: sum_}).limit for sum_ in ("7", "¥7")}
            if limits != {meant.limit}:
                raise InputError(
                    f"{name} is a limit, and {values[name]!r} is no amount.",
                    fix="Write a number such as 1234.5.",
                )
        if _wishes(task) != meant:
            raise InputError(
                "a cell's words would change how much may be bought or paid.",
                fix="Write its numbers in digits, or leave out --allow pay and approve each one.",
            )

    def _wishes_with(self, numbers: Mapping[str, str]) -> _Wishes:
        return _wishes(self._filled(dict.fromkeys(self.columns, "x"), numbers))

    def _filled(self, quoted: Mapping[str, str], bare: Mapping[str, str]) -> str:
        own_quotes = read(self._text).quotes
        task, done, spans = "", 0, []
        for field in _FIELD.finditer(self._text):
            task, done, name = task + self._text[done : field.start()], field.end(), field[1]
            if name is None or name in bare:
                task += bare[name] if name else field[0][0]
                continue
            value = quoted[name]
            free = next((pair for pair in QUOTES if not set(pair) & set(value)), QUOTES[0])
            within = any(start < field.start() < end for start, end in own_quotes)
            left, right = ("", "") if within else (free[0], free[1])
            spans.append((name, len(task + left), len(task + left + value)))
            task += left + value + right
        task += self._text[done:]
        for name, first, last in spans:
            if not any(start < first and last < end for start, end in read(task).quotes):
                raise InputError(
                    f"the quotation marks in {name} would let it pass for a part of the task.",
                    fix="Take them out, or use another kind in the task.",
                )
        return task


def _wishes(task: str) -> _Wishes:
    return _Wishes(
        wishes.limit(task),
        wishes.stated_amounts(task),
        [count for count, _ in wishes.counts(task)],
        wishes.measures(task),
        wishes.whole_cart(task),
    )
