"""Whether a task speaks of coming round again, and when that might be. It only ever makes an offer:
"set an alarm for every morning" is done once."""

import re
from dataclasses import dataclass

from dejatap.language.numbers import amount_of
from dejatap.language.text import QUOTATION
from dejatap.language.words import Words

_WORDS = Words("schedules", re.IGNORECASE)
_HOURS = {"evening": 20, "afternoon": 15, "noon": 12}
_DAYS = ("sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday")
_WEEKDAYS = {"weekday": "1-5", "weekend": "0,6"} | {day: str(n) for n, day in enumerate(_DAYS)}


@dataclass(frozen=True)
class Recurrence:
    said: str
    cron: str
    """A guess, for a person to correct."""


def recurrence_in(task: str) -> Recurrence | None:
    text = QUOTATION.sub(" ", task)
    if found := _WORDS.pattern("minutes").search(text):
        return Recurrence(found[0], f"*/{min(_numbers(found)[0] or 1, 30)} * * * *")
    if found := _WORDS.pattern("hours").search(text):
        hours = min(_numbers(found)[0], 12)
        return Recurrence(found[0], f"0 {f'*/{hours}' if hours > 1 else '*'} * * *")
    if not (found := _WORDS.pattern("recurs").search(text)):
        return None

    def has(name: str) -> bool:
        return _WORDS.pattern(name).search(text) is not None

    hour, minute = next((hour for name, hour in _HOURS.items() if has(name)), 8), 0
    if time := _WORDS.pattern("time").search(text):
        said, minute = _numbers(time)
        minute = 30 if _WORDS.pattern("half").search(time[0]) else minute % 60
        hour = (said + 12 if hour > 12 > said else said) % 24
    weekdays = ",".join(days for name, days in _WEEKDAYS.items() if has(name))
    weekdays = weekdays or ("1" if has("week") else "*")
    return Recurrence(found[0], f"{minute} {hour} {'1' if has('month') else '*'} * {weekdays}")


def _numbers(found: re.Match[str]) -> tuple[int, int]:
    amounts = [amount_of(group) for group in found.groups() if group]
    first, second, *_ = [*(int(each.number) if each else 0 for each in amounts), 0, 0]
    return first, second
