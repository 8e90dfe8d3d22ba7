"""Days as people name them, and as screens write them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from dejatap.language.finder import meanings
from dejatap.language.numbers import amount_of
from dejatap.language.text import fold

# Not `calendar`'s names, which follow this computer's locale rather than the phone's.
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAYS_ZH = "一二三四五六日"
_WEEKS = {"本": 0, "这": 0, "下": 1, "下下": 2, "上": -1}
_MONTH = "|".join(f"{name.lower()}|{name[:3].lower()}" for name in _MONTHS)
_NUMBER = r"[0-9一二两三四五六七八九十]{1,3}"
_WRITTEN = (
    r"(?P<y>\d{4})[-/.](?P<m>\d{1,2})[-/.](?P<d>\d{1,2})",
    rf"(?:(?P<y>\d{{4}})年)?(?P<m>{_NUMBER})月(?P<d>{_NUMBER})[日号]?",
    rf"(?P<m>{_MONTH})\.?(?P<d>\d{{1,2}})(?:st|nd|rd|th)?(?:,?(?P<y>\d{{4}}))?",
    rf"(?P<d>\d{{1,2}})(?:st|nd|rd|th)?(?:of)?(?P<m>{_MONTH})(?:,?(?P<y>\d{{4}}))?",
)

_TIME = re.compile(
    rf"(?P<part>凌晨|早上|上午|中午|下午|傍晚|晚上)?(?P<h>{_NUMBER})"
    rf"(?:(?P<mark>[:点时])(?P<m>{_NUMBER}|半)?分?)?(?P<half>am|pm)?"
)

# As for strftime. The fullest come first, and where two
# write one day alike, the more usual.
FORMATS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%-m月%-d日", "%Y年%m月%d日", "%m/%d/%Y", "%d/%m/%Y"),
    *("%B %-d, %Y", "%b %-d, %Y", "%-d %B %Y", "%-d %b %Y", "%a, %b %-d"),
    *("%-m月%-d日", "%m月%d日", "%B %-d", "%b %-d", "%-d %B", "%-d %b"),
    *("%m-%d", "%m/%d", "%-m/%-d", "%m.%d", "%-d日", "%-d"),
)


def day_of(value: str, today: date, past: bool = False) -> date | None:
    """The day that the words name. "Next Friday" names none: people disagree about it.

    A date with no year is the next such day, or with `past` the last.
    """
    text = fold(value)
    if text in meanings("days"):
        return today + timedelta(int(meanings("days")[text]))
    if found := re.fullmatch(rf"({_NUMBER}) ?天[以之]?后|in ([a-z]+|\d{{1,3}}) days?", text):
        days = _whole(found[1] or found[2])
        return None if days is None else today + timedelta(days)
    text = text.replace(" ", "")
    return _weekday(text, today) or _calendar_day(text, today, past)


def is_day(value: str) -> bool:
    return day_of(value, date(2000, 1, 1)) is not None


def time_of(value: str) -> str | None:
    """A time of day as HH:MM: 7:30, 7:30 pm, 7点半, 晚上八点."""
    found = _TIME.fullmatch(fold(value).replace(" ", ""))
    if not found or not (found["mark"] or found["half"]):
        return None
    hour, minute = _whole(found["h"]), 30 if found["m"] == "半" else _whole(found["m"] or "0")
    if hour is None or minute is None:
        return None
    if found["half"] in ("am", "pm") or found["part"] in ("凌晨", "下午", "傍晚", "晚上"):
        if found["part"] == "晚上" and hour == 12:
            return None
        hour = hour % 12 + 12 * (found["half"] == "pm" or found["part"] not in (None, "凌晨"))
    elif found["part"] == "中午" and hour < 3:
        hour += 12
    return f"{hour:02}:{minute:02}" if hour < 24 and minute < 60 else None


def months_in(texts: Iterable[str]) -> set[int]:
    """The months that these texts name, in words or after a year."""
    named = [name[:3].lower() for name in _MONTHS]
    shape = rf"\b({_MONTH})\b|(?<!\d)({_NUMBER}) ?月|\d{{4}}[-/.](\d{{1,2}})"
    found = (found for text in texts for found in re.finditer(shape, fold(text)))
    months = (named.index(m[1][:3]) + 1 if m[1] else _whole(m[2] or m[3]) for m in found)
    return {month for month in months if month}


def write_day(day: date, form: str) -> str:
    month, weekday = _MONTHS[day.month - 1], _WEEKDAYS[day.weekday()]
    fields = {
        "%Y": str(day.year),
        "%y": f"{day.year % 100:02}",
        "%B": month,
        "%b": month[:3],
        "%m": f"{day.month:02}",
        "%-m": str(day.month),
        "%A": weekday,
        "%a": weekday[:3],
        "%d": f"{day.day:02}",
        "%-d": str(day.day),
    }
    return re.sub(r"%-?[A-Za-z]", lambda found: fields.get(found[0], found[0]), form)


def _whole(text: str) -> int | None:
    amount = amount_of(text)
    return int(amount.number) if amount else None


def _weekday(text: str, today: date) -> date | None:
    names = [name.lower() for name in _WEEKDAYS]
    if text.removeprefix("this") in names:
        weekday = names.index(text.removeprefix("this"))
    elif found := re.fullmatch("(本|这|下下|下|上)?个?(?:周|星期|礼拜)([一二三四五六日天])", text):
        weekday = _WEEKDAYS_ZH.index(found[2].replace("天", "日"))
        if found[1]:
            return today + timedelta(7 * _WEEKS[found[1]] + weekday - today.weekday())
    else:
        return None
    return today + timedelta((weekday - today.weekday()) % 7)


def _calendar_day(text: str, today: date, past: bool) -> date | None:
    found = next(filter(None, (re.fullmatch(shape, text) for shape in _WRITTEN)), None)
    if not found:
        return None
    named = [name[:3].lower() for name in _MONTHS]
    month = named.index(found["m"][:3]) + 1 if found["m"][:3] in named else _whole(found["m"])
    # With no year, the next such day; the 29th of February may be eight years off.
    years = [today.year + (-n if past else n) for n in range(9)]
    for year in [int(found["y"])] if found["y"] else years:
        try:
            day = date(year, month or 0, _whole(found["d"]) or 0)
        except ValueError:
            continue
        if found["y"] or (day <= today if past else day >= today):
            return day
    return None
