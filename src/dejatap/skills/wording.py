"""Wordings: a task with its values taken out, and the values that another task puts in."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice

from dejatap.language.finder import pattern
from dejatap.language.tasks import HOLE, Span, Text, has_pack, narrowed, read, unfold
from dejatap.language.text import unquoted
from dejatap.screen import fold
from dejatap.skills.slots import SECRET, Slot, fits_program, holding, is_marked, is_plain

_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_EDGE = re.compile(r"[\s,，.。．;；:：!！?？、~～…—\u200b\ufeff]*")
# A task that a wording cuts in more ways than this is in doubt, whatever the cuts hold.
MOST_CUTS = 400


@dataclass(frozen=True)
class Wording:
    """A template as it is compared: one more literal than it has slots, with a slot between two."""

    literals: tuple[str, ...]
    names: tuple[str, ...]
    leads: tuple[str, ...]
    """The template's own text before each slot."""
    quoting: bool
    """A slot shares a quotation with other words."""
    has_pack: bool


@dataclass(frozen=True)
class Fit:
    values: dict[str, str]
    plain: bool
    covered: frozenset[int]
    """The places in the task's key that the wording's own words account for."""
    runs_on: bool = False
    """The value at the task's end is not plain, and may hold further instructions."""
    bare: bool = False
    """Nothing marks some text as words to say, so it may name a thing, as "a photo" does."""


def names_in(template: str) -> list[str]:
    return [found[1] for found in _FIELD.finditer(template) if found[1]]


def fill(template: str, values: Mapping[str, str]) -> str:
    """The template with its values in. Secrets and unknown names stay as they are."""
    return _FIELD.sub(
        lambda found: values.get(found[1], found[0]) if found[1] else found[0][0], template
    )


def template_of(task: str, values: Mapping[str, str]) -> str:
    """The task with a slot wherever it says one of the values as a whole."""
    text = read(task)
    taken: dict[Span, str] = {found.span(): found[0] for found in SECRET.finditer(task)}
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        # Two slots with one value take a place each; one slot alone takes them all.
        share = 1 if list(values.values()).count(value) > 1 else None
        free = (
            (start, end)
            for start, end in _places_of(value, text)
            if all(end <= left or right <= start for left, right in taken)
        )
        for span in islice(free, share):
            taken[span] = f"{{{name}}}"
    parts, done = [], 0
    for (start, end), field in sorted(taken.items()):
        parts += [_escape(task[done:start]), field]
        done = end
    return "".join(parts) + _escape(task[done:])


def bind(template: str, task: str, slots: Mapping[str, Slot]) -> dict[str, str] | None:
    """The values that make the template say the task, if they are plain and beyond doubt."""
    found = fit(template, task, slots)
    return found.values if found and found.plain else None


def parse(template: str, slots: Mapping[str, Slot]) -> Wording:
    names = tuple(name for name in names_in(template) if name in slots)
    holed = fill(template.replace(HOLE, ""), dict.fromkeys(names, HOLE))
    text = read(holed)
    quoted = [holed[start + 1 : end - 1] for start, end in text.quotes]
    quoting = any(HOLE in inner and inner != HOLE for inner in quoted)
    return Wording(
        tuple(text.key.split(HOLE)), names, tuple(holed.split(HOLE)[:-1]), quoting, has_pack(holed)
    )


def fit(template: str, task: str, slots: Mapping[str, Slot], program: bool = False) -> Fit | None:
    """How the task fits the template's own words, whether or not what is left is plain."""
    wording, text = parse(template, slots), read(task)
    head = wording.literals[0]
    if not text.key or not text.key.startswith(head):
        return None
    cuts = list(islice(_cuts(wording, text, 1, len(head)), MOST_CUTS + 1))
    fits = [_fit(wording, text, cut, slots, program) for cut in cuts]
    plain = [found for found in fits if found.plain]
    if len(plain) > 1:
        plain = [found for found in plain if _is_known(found, slots)] or plain
        plain = [one for one in plain if not any(_cuts_short(one, o, slots) for o in plain)]
    if len(plain) == 1 and len(cuts) <= MOST_CUTS and any(wording.literals):
        return plain[0]
    return next((replace(found, plain=False) for found in plain or fits), None)


def _is_known(found: Fit, slots: Mapping[str, Slot]) -> bool:
    return all(fold(value) in map(fold, slots[n].examples) for n, value in found.values.items())


def _cuts_short(one: Fit, other: Fit, slots: Mapping[str, Slot]) -> bool:
    """It gives a part of the other's day or time to a name, as the 下 of 下周日.

    If the name did end so, the other's picks nothing and the run stops.
    """
    differing = [name for name, value in one.values.items() if value != other.values[name]]
    timed = [name for name in differing if slots[name].type in ("date", "time")]
    named = all(slots[name].type == "name" for name in differing if name not in timed)
    return bool(timed) and named and all(one.values[n] in other.values[n] for n in timed)


def _escape(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _places_of(value: str, text: Text) -> Iterator[Span]:
    wanted = unfold(value)[0].strip()
    folded, origin = unfold(text.source)
    if not wanted:
        return
    for found in re.finditer(r"\s+".join(map(re.escape, wanted.split())), folded):
        span = origin[found.start()], origin[found.end() - 1] + 1
        if all(text.can_cut(sum(place < edge for place in text.places)) for edge in span):
            yield span


def _cuts(wording: Wording, text: Text, index: int, start: int) -> Iterator[tuple[Span, ...]]:
    """Each way to give the slots from `index` on a stretch of the task's key."""
    if index == len(wording.literals):
        if start == len(text.key):
            yield ()
        return
    if not _can_cut(wording, text, start) or not _in_order(wording.literals[index:], text, start):
        return
    literal = wording.literals[index]
    last = len(text.key) - len(literal)
    first = max(last, start + 1) if index == len(wording.literals) - 1 else start + 1
    for end in range(first, last + 1):
        if text.key.startswith(literal, end) and _can_cut(wording, text, end):
            for rest in _cuts(wording, text, index + 1, end + len(literal)):
                yield ((start, end), *rest)


def _in_order(literals: tuple[str, ...], text: Text, start: int) -> bool:
    """Whether the rest can fit at all, which spares trying every cut of a task that cannot."""
    for literal in literals:
        start = text.key.find(literal, start + 1)
        if start < 0:
            return False
        start += len(literal)
    return text.key.endswith(literals[-1])


def _can_cut(wording: Wording, text: Text, index: int) -> bool:
    return text.can_cut(index) and (wording.quoting or not text.in_quotes(index))


def _fit(
    wording: Wording, text: Text, cut: tuple[Span, ...], slots: Mapping[str, Slot], program: bool
) -> Fit:
    values: dict[str, str] = {}
    plain, runs_on, bare = True, False, False
    for name, lead, span in zip(wording.names, wording.leads, cut, strict=True):
        holds = holding(name, slots[name], lead)
        said, trimmed = _said(text, span)
        inner = unquoted(said)
        said = narrowed(said) if inner is None else said
        # Capitals mark nothing off in a task that gives every word one.
        if holds == "title" and not re.search(r"\s[a-z]", text.source):
            holds = "thing"
        value = said if inner is None else inner
        # In "tell Ann to wait please", the last word may be meant for Ann.
        if holds == "speech" and trimmed and inner is None:
            plain = False
        # A mark that ends a sentence may as well end the password.
        if slots[name].secret and inner is None and not SECRET.fullmatch(said):
            plain &= bool(re.search(f"(?<![!-~]){re.escape(said)}(?![!-~！？])", text.source))
        is_value = (fits_program if program else is_plain)(said, slots[name], holds)
        is_value = is_value or _is_announced_secret(value, lead)
        spoken = slots[name].type == "text" and (program or holds == "speech")
        bare |= spoken and inner is None and not is_marked(said, slots[name], lead)
        if not (wording.has_pack or inner is not None or SECRET.fullmatch(said)):
            # Without the language's lists, nothing tells a value from a further instruction.
            is_value = is_value and fold(said) in map(fold, slots[name].examples)
        runs_on, plain = not is_value and span[1] == len(text.key), plain and is_value
        plain = fold(values.setdefault(name, value)) == fold(value) and plain
    in_values = {index for span in cut for index in range(*span)}
    return Fit(values, plain, frozenset(range(len(text.key))) - in_values, runs_on, bare)


def _is_announced_secret(value: str, lead: str) -> bool:
    """The skill may have been learned with a password that was too short to be taken for one."""
    if not SECRET.fullmatch(value):
        return False
    # Imported here: matching any other task needs none of its word lists.
    from dejatap.actions.sensitive import announces_one

    return announces_one(lead)


def _said(text: Text, span: Span) -> tuple[str, bool]:
    """The user's own characters for that stretch, and whether courtesy was cut off them."""
    first, last = text.places[span[0]], text.places[span[1] - 1] + 1
    start = text.places[span[0] - 1] + 1 if span[0] else 0
    end = text.places[span[1]] if span[1] < len(text.key) else len(text.source)
    for left, right in text.quotes:
        if left < start < right <= first:
            start = max(start, right)
        elif last <= left < end < right:
            end = min(end, left)
        elif start <= left < first and last < right <= end:
            return text.source[left:right], False
        elif left < first and last < right:
            start, end = max(start, left + 1), min(end, right - 1)
    trimmed = False
    for left, right in text.courtesies:
        if last <= left < end:
            end, trimmed = left, True
        # Courtesy that starts a value is part of it, as in 请回答1988; 一下 is the verb's.
        elif start <= left < first and (
            span[0] == 0 or pattern("softener").fullmatch(text.source[left:right])
        ):
            start, trimmed = right, trimmed or span[0] == 0
    before, after = text.source[start:first], text.source[last:end]
    return _lead(before) + text.source[first:last] + _lead(after[::-1], dot=False)[::-1], trimmed


def _lead(text: str, dot: bool = True) -> str:
    """What stays of the marks before a value: a bracket, or the dot of .NET."""
    if dot and text.endswith(" ."):
        return "."
    return _EDGE.sub("", text, count=1)
