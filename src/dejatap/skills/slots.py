"""A slot: a value in a skill that varies, what may fill it, and how a step writes it."""

import re
from datetime import date
from typing import Literal

from pydantic import BaseModel, ConfigDict

from dejatap.language.dates import FORMATS, day_of, is_day, time_of, write_day
from dejatap.language.finder import pattern, words
from dejatap.language.numbers import (
    Amount,
    amount_of,
    number_in,
    place_of,
    unit_beside,
    unit_meaning,
)
from dejatap.language.text import quotations, unquoted
from dejatap.screen import fold
from dejatap.skills import plain

SECRET = re.compile(r"\{secret:[^{}]+\}")
# Unquoted, a plain word may as well describe the password: "my password", "unchanged".
_PASSWORD = re.compile(r"(?=.*[0-9])[!-~]+")
_SENTENCES = re.compile("[,，、;；。\\n]")
_PHONE = re.compile(r"\+?(?:\(\d+\) ?)?\d(?:[ -]?\d){6,14}")
# The name of a thing or of a work, something to do (a reminder), or something to say (a message).
Holds = Literal["thing", "title", "errand", "speech"]


class Slot(BaseModel):
    model_config = ConfigDict(extra="forbid")

    type: Literal["text", "number", "date", "name", "place", "time", "choice"] = "text"
    unit: str = ""
    examples: list[str] = []
    secret: bool = False
    choices: list[str] = []
    past: bool = False
    """A date with no year is the last such day, not the next."""
    format: str = ""
    """How a step writes a date (as for strftime) or a number (`%d`, `%.2f`, or `%s` as said)."""


def slot_for(value: str, task: str) -> Slot:
    """The slot that this value of this task is an example of."""
    if SECRET.fullmatch(value):
        return Slot(secret=True)
    if is_day(value):
        return Slot(type="date", examples=[value])
    if place_of(value):
        return Slot(type="place", examples=[value])
    if amount := amount_of(value):
        unit = amount.unit or unit_beside(value, task)
        # In quotes and with no unit it is a text that happens to be digits, such as a code.
        if unit or value not in quotations(task):
            return Slot(type="number", unit=unit, examples=[value])
    before = fold(task).partition(fold(value) or " ")[0].rstrip()
    named = _ends_with(before, "before_name") and plain.is_one_name(value)
    return Slot(type="name" if named else "text", examples=[value])


def holding(name: str, slot: Slot, before: str) -> Holds:
    """What a slot holds, going by the words before it and by its name."""
    before = re.sub(r"[\W_]+$", "", fold(before))
    if slot.type != "text" or _ends_with(before, "before_name"):
        return "thing"
    word = name.lower().rpartition("_")[2]
    if _ends_with(before, "before_errand") or word in words("errand_names"):
        return "errand"
    if _ends_with(before, "before_speech") or word in words("speech_names"):
        return "speech"
    return "title" if word in words("title_names") else "thing"


def is_marked(value: str, slot: Slot, before: str) -> bool:
    """Whether the task shows a value to be the very words: after a colon, or after "saying"."""
    lead = fold(before)
    told = _ends_with(re.sub(r"[\W_]+$", "", lead), "before_speech")
    return told or lead.endswith(":") or fold(value) in map(fold, slot.examples)


def is_plain(value: str, slot: Slot, holds: Holds = "thing") -> bool:
    """Whether the value fits the slot and says nothing else. Quotes vouch for any text."""
    inner = unquoted(value)
    text = value if inner is None else inner
    if not text.strip():
        return False
    if SECRET.fullmatch(text):
        return slot.secret
    if slot.secret:
        return inner is not None or _PASSWORD.fullmatch(text) is not None
    if slot.type == "place":
        return place_of(text) is not None
    if slot.type == "date":
        return is_day(text)
    if fold(text) in map(fold, slot.examples):
        return True
    if slot.type == "number":
        return _is_amount(text, slot)
    return inner is not None or _is_like_examples(text, slot, holds)


def fits_program(value: str, slot: Slot, holds: Holds) -> bool:
    """Whether a program may take the value with no model: a mistake in it could do no harm."""
    text = value if (inner := unquoted(value)) is None else inner
    if slot.secret or not text.strip():
        return is_plain(value, slot, holds)
    if slot.type == "name":
        # It only picks what says exactly that, so more words than a name find nothing.
        return inner is not None or text in slot.examples or not _SENTENCES.search(text)
    if slot.type in ("text", "place"):
        return is_plain(value, slot, holds)
    return _parsed(text, slot, date(2000, 1, 1)) is not None


def typed_value(name: str, value: str | None, slot: Slot, today: date | None) -> object:
    """What a program gets for a slot. A secret stays its placeholder."""
    if value is None and slot.secret:
        return f"{{secret:{name}}}"
    parsed = None if value is None else _parsed(value, slot, today or date.min)
    if parsed is None:
        kind = f"one of {', '.join(slot.choices)}" if slot.choices else f"a {slot.type}"
        raise ValueError(f"{name} must be {kind}, and is {value!r}")
    return parsed


def _parsed(value: str, slot: Slot, today: date) -> object:
    match slot.type:
        case "number":
            known = (amount_of(example, slot.unit) for example in slot.examples)
            units = {
                "",
                unit_meaning(slot.unit),
                *(unit_meaning(each.unit) for each in known if each),
            }
            amount = amount_of(value, slot.unit)
            fitting = amount and (unit_meaning(amount.unit) in units or not slot.examples)
            return number_in(amount.digits) if amount and fitting else None
        case "date":
            return day_of(value, today, slot.past)
        case "time":
            return time_of(value)
        case "place":
            return place_of(value)
        case "choice":
            options = (*slot.choices, *slot.examples)
            return next((each for each in options if fold(each) == fold(value)), None)
    return value


def forms(value: str, slot: Slot, today: date) -> list[tuple[str, str]]:
    """Each (format, text) in which a step may hold the value, the likeliest first."""
    formats: tuple[str, ...] = ("",)
    if slot.type == "date" and day_of(value, today):
        formats = ("", *FORMATS)
    elif slot.type == "number" and amount_of(value, slot.unit):
        formats = ("%d", "", "%s", "%.2f")
    texts: dict[str, str] = {}
    for form in formats:
        texts.setdefault(written(value, slot.model_copy(update={"format": form}), today), form)
    return [(form, text) for text, form in texts.items()]


def written(value: str, slot: Slot, today: date) -> str:
    """The text that a step uses for the value."""
    if slot.type == "date" and slot.format and (day := day_of(value, today)):
        return write_day(day, slot.format)
    if slot.type == "number" and (amount := amount_of(value, slot.unit)):
        return _write_amount(value, amount, slot.format)
    if slot.type == "place":
        return str(place_of(value) or value)
    return value


def _write_amount(value: str, amount: Amount, form: str) -> str:
    if form == "%d":
        return amount.digits
    if form == "%.2f":
        # Never rounded: 1.005 is not what was asked for as 1.00.
        exact = len(amount.digits.partition(".")[2]) <= 2
        return f"{amount.number:.2f}" if exact else amount.digits
    if form == "%s" or amount.digits in value:
        return value
    space = " " if amount.unit.isascii() and amount.unit.isalpha() else ""
    return f"{amount.digits}{space}{amount.unit}"


def _ends_with(text: str, kind: str) -> bool:
    return any(found.end() == len(text) for found in pattern(kind).findall(text))


def _is_amount(text: str, slot: Slot) -> bool:
    amount = amount_of(text, slot.unit)
    if amount is None:
        dialled = [_PHONE.fullmatch(fold(number)) for number in (text, *slot.examples)]
        return bool(slot.examples) and not slot.unit and all(dialled)
    known = [seen for example in slot.examples if (seen := amount_of(example, slot.unit))]
    if amount.number < 0 and not any(seen.number < 0 for seen in known):
        return False
    units = {unit_meaning(seen.unit) for seen in known} or {""}
    return unit_meaning(amount.unit) in units | ({unit_meaning(slot.unit)} - {""})


def _is_like_examples(text: str, slot: Slot, holds: Holds) -> bool:
    """Where the examples are all of one shape, such as addresses or times, only the like fits."""
    if holds in ("errand", "speech"):
        return plain.is_one_sentence(text, errand=holds == "errand")
    shapes = {_shape(example) for example in slot.examples}
    if shapes and "" not in shapes:
        return _shape(text) in shapes and (_shape(text) != "amount" or _is_amount(text, slot))
    if slot.type == "name":
        return plain.is_one_name(text, slot.examples)
    return plain.is_one_value(text, slot.examples, title=holds == "title")


def _shape(value: str) -> str:
    text = fold(value)
    if plain.ADDRESS.fullmatch(text):
        return "address"
    if re.fullmatch(r"@[a-z0-9_.]+", text):
        return "handle"
    if re.fullmatch(r"(?:[01]?\d|2[0-3]):[0-5]\d", text):
        return "digital clock"
    if pattern("clock").fullmatch(text if text.isascii() else text.replace(" ", "")):
        return "spoken clock"
    if is_day(text):
        return "day"
    return "amount" if amount_of(text) else ""
