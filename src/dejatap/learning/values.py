"""Tracing a task's values to the steps that used them, and putting slots in their place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from urllib.parse import unquote

from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, Success, Unsafe, mentions
from dejatap.learning.guesses import free_name, guesses_of
from dejatap.learning.rounds import numbers_in
from dejatap.screen import fold
from dejatap.screen.text import says
from dejatap.skills.replay.seeing import is_entered, items_of
from dejatap.skills.slots import SECRET, Slot, forms, slot_for, written
from dejatap.skills.wording import names_in, template_of

_ON_TARGET = ("tap", "long_press", "set")


class Values:
    """The slots and variables known so far, by the text that each stood for in this run."""

    def __init__(self, secrets: Mapping[str, str]) -> None:
        self.slots: dict[str, Slot] = {}
        self.said: dict[str, str] = {}
        """Each slot's value in the task's own words."""
        self.texts: dict[str, str] = {}
        self.fixed: list[str] = []
        """The values that stay as they are in the wording."""
        self._secrets = secrets

    def add_slot(self, name: str, slot: Slot, said: str, text: str) -> None:
        self.slots[name], self.said[name], self.texts[name] = slot, said, text

    def add_variable(self, wish: str, text: str) -> str:
        name = free_name(wish, self.texts)
        self.texts[name] = text
        return name

    def written(self) -> dict[str, str]:
        """The texts that a step or a screen may hold. A place is only counted."""
        places = {name for name, slot in self.slots.items() if slot.type == "place"}
        return {name: text for name, text in self.texts.items() if name not in places}

    def put(self, text: str, numbers: bool = True) -> str:
        """The text as a template. `numbers` is off where a number may be any price or count."""
        known = {
            value: f"{{{name}}}"
            for name, value in reversed(self.written().items())
            if value and (numbers or fold(value) == fold(text) or not _is_number(value))
        }
        whole = next((field for value, field in known.items() if fold(value) == fold(text)), None)
        return whole or _replaced(text, {**known, **self._secrets})

    def put_in_question(self, question: str) -> str:
        """A model words a value as the task does, or as the screen does."""
        values = (*self.written().items(), *self.said.items())
        known = {text: f"{{{name}}}" for name, text in values}
        return _replaced(question, {**known, **self._secrets})

    def wording(self, task: str) -> str:
        for secret, placeholder in self._secrets.items():
            if secret not in self.said.values():
                task = task.replace(secret, placeholder)
        return template_of(task, self.said)

    def number(self, number: int) -> str:
        """A count or a place, as a slot where the task gives it as one."""
        names = [name for name in self.slots if self.texts[name] == str(number)]
        return f"{{{names[0]}}}" if names else str(number)


def trace(success: Success, drafts: list[Draft], secrets: Mapping[str, str]) -> Values:
    values = Values(secrets)
    if success.mends:
        for name, said in success.bound.items():
            slot = success.mends.slots.get(name)
            text = written(said, slot, success.today) if slot else said
            values.texts[name] = secrets.get(said, text) if slot and slot.secret else text
            if slot:
                values.add_slot(name, slot, said, values.texts[name])
        return values
    steps = [step for draft in drafts for step in (draft, *draft.body)]
    for secret, placeholder in secrets.items():
        name = placeholder[len("{secret:") : -1]
        typed = any(step.action == "type" and step.text() == placeholder for step in steps)
        template = template_of(success.task, {name: secret})
        if typed and names_in(template) == [name]:
            values.add_slot(name, Slot(secret=True), secret, placeholder)
    guesses = guesses_of(success, drafts)
    for wish, said in guesses.items():
        name = free_name(wish, values.slots)
        if said in secrets or SECRET.search(said):
            continue
        if not names_in(template_of(success.task, {name: said})):
            continue
        slot = slot_for(said, success.task)
        if slot.type == "place" and any(fold(step.text()) == fold(said) for step in steps):
            slot = slot.model_copy(update={"type": "text"})
        if slot.type == "name" and name in ("message", "subject", "title", "text"):
            slot = slot.model_copy(update={"type": "text"})
        twin = _count(said, guesses) > 1
        form = None if twin else _form_used(said, slot, steps, success)
        if form:
            values.add_slot(name, slot.model_copy(update={"format": form[0]}), said, form[1])
        else:
            values.fixed.append(said)
    return values


def labels_of(draft: Draft) -> list[str]:
    """The texts by which a person would pick its target: its own, and its row's title."""
    locator = draft.call.target.locator if draft.call.target else None
    if locator is None or draft.action not in _ON_TARGET:
        return []
    return [text for text in (draft.name, locator.row) if text]


def text_holding(value: str, draft: Draft) -> str | None:
    """The text of its target, or of the target's row, that holds the value."""
    labels = labels_of(draft)
    if not labels and draft.row is None:
        return None
    if _is_number(value):
        return draft.name if fold(draft.name) == fold(value) else None
    others = draft.row.texts if draft.row and draft.action in _ON_TARGET else ()
    exact = (text for text in (*labels, *others) if fold(text) == fold(value))
    return next(exact, None) or next((t for t in labels if _pattern([value]).search(t)), None)


def _count(said: str, guesses: Mapping[str, str]) -> int:
    """Two values that are the same cannot be told apart in a step."""
    return sum(fold(other) == fold(said) for other in guesses.values())


def _form_used(
    said: str, slot: Slot, steps: list[Draft], success: Success
) -> tuple[str, str] | None:
    """The (format, text) in which the steps hold the value, where it is safe to vary it."""
    ways = forms(said, slot, success.today)
    if any(says([re.sub(r"[-_+]", " ", unquote(step.address))], said) for step in steps):
        return None
    if slot.type == "place":
        counted = any(str(place_asked(step, success.task)) == ways[0][1] for step in steps)
        return ways[0] if counted else None
    used = _forms_by_step(ways, steps, success.task)
    if len(used) > 1 and slot.type == "date":
        raise Unsafe(f"{said} is written in more than one way")
    if len(used) == 1:
        (form,) = used
        typed = any(step.action == "type" and says([step.text()], form[1]) for step in steps)
        depends = _leads_to_data if typed else _is_menu_item
        return None if slot.type != "number" and depends(form[1], steps, success.task) else form
    questions = [success.question, *(text for step in steps for text in _questions(step))]
    asked = any(_pattern([said]).search(question) for question in questions)
    return ("", written(said, slot, success.today)) if asked and not used else None


def _forms_by_step(
    ways: list[tuple[str, str]], steps: list[Draft], task: str
) -> set[tuple[str, str]]:
    """For each step the fullest form that it holds, since 12月26日 holds 26 too."""
    used = set()
    for step in steps:
        held = [way for way in ways if _holds(step, way[1], task)]
        if held:
            used.add(max(held, key=lambda way: len(way[1])))
    return used


def _holds(step: Draft, text: str, task: str) -> bool:
    if step.body:
        return text == str(step.rounds)
    if step.call.choose or step.call.compose or step.action in ("read", "open_app", "close_app"):
        return False
    if place := place_asked(step, task):
        return text == str(place)
    if text == step.title:
        return True
    plain = step.action in ("press", "scroll", "swipe", "tap_at", "set")
    given = [] if plain else list(_leaves(step.call.args))
    return text_holding(text, step) is not None or any(
        fold(text) == fold(arg) or _pattern([text]).search(arg) for arg in given
    )


def place_asked(step: Draft, task: str) -> int | None:
    """Which row the step took, where the task asks for that row by its place."""
    if step.action != "tap" or step.row is None or step.scrolled or step.call.choose:
        return None
    rows = [row.element for row in items_of(step.before, step.element)]
    place = step.rows_passed + rows.index(step.row.element) + 1 if step.row.element in rows else 0
    # A result may be titled just as the query is, and the task still asks for it by its place.
    echo = place in numbers_in("the_place", task) and is_entered(step.before, step.row.title)
    by_place = place in numbers_in("place", task) and (echo or not mentions(task, step.row.title))
    main = items_of(step.before)
    return place if by_place and main and main[0].element is rows[0] else None


def _is_menu_item(text: str, steps: list[Draft], task: str) -> bool:
    """Whether tapping it opened a page of its own, on which the next step needs a fixed entry."""
    for step, then in pairwise(steps):
        if step.effect == "page" and fold(step.name) == fold(text) and then.row:
            judged = then.call.choose or then.body or place_asked(then, task)
            shared = then.call.target and then.call.target.locator.row
            plain_row = step.row is None or len(step.row.texts) <= 2
            if not judged and (then.action == "set" or not shared) and plain_row:
                return True
    return False


def _leads_to_data(text: str, steps: list[Draft], task: str) -> bool:
    """Whether a result of searching for it was tapped that nothing in the task accounts for."""
    for step in steps:
        held = any(e.editable and fold(e.value) == fold(text) for e in step.before.elements)
        if not (held and step.action == "tap" and step.row and len(step.row.texts) > 1):
            continue
        judged = step.call.choose or place_asked(step, task) or LEARNING.mentions("any", task)
        named = text_holding(text, step) or mentions(task, step.row.title)
        looped = any(step in loop.body for loop in steps)
        listed = step.row in items_of(step.before) and not (step.element and step.element.editable)
        if listed and not (judged or named or looped):
            return True
    return False


def _questions(step: Draft) -> list[str]:
    return [step.call.choose, step.call.compose, step.text("question")]


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from () if name == "returned" else _leaves(item)
    elif isinstance(value, list):
        for item in value:
            yield from _leaves(item)
    elif not isinstance(value, bool) and value is not None:
        yield str(value)


def _is_number(text: str) -> bool:
    return re.fullmatch(r"[\d.,]{1,6}", text) is not None


def _pattern(texts: Iterable[str]) -> re.Pattern[str]:
    """Finds any of the texts, but not as a part of a longer word or number."""
    choices = []
    for text in sorted(filter(None, texts), key=len, reverse=True):
        head = r"(?<!\d)(?<!\d[.:])" if text[0].isdigit() else _edge(text[0], "(?<![A-Za-z])")
        tail = r"(?![.:]?\d)" if text[-1].isdigit() else _edge(text[-1], "(?![A-Za-z])")
        choices.append(head + re.escape(text) + tail)
    return re.compile("|".join(choices) or "(?!)")


def _edge(character: str, guard: str) -> str:
    return guard if character.isascii() and character.isalpha() else ""


def _replaced(text: str, fields: Mapping[str, str]) -> str:
    finder = re.compile(f"{SECRET.pattern}|{_pattern(fields).pattern}|[{{}}]")
    return finder.sub(lambda found: fields.get(found[0]) or _kept(found[0]), text)


def _kept(text: str) -> str:
    return text * 2 if text in "{}" else text


def plan_values(task: str, goals: Iterable[str], guesses: Mapping[str, str]) -> Values:
    """The values that a plan's goals repeat in the task's own words."""
    values = Values({})
    for wish, said in guesses.items():
        name, slot = free_name(wish, values.slots), slot_for(said, task)
        in_task = names_in(template_of(task, {name: said}))
        if (
            in_task
            and _count(said, guesses) == 1
            and any(_pattern([said]).search(g) for g in goals)
        ):
            values.add_slot(name, slot, said, said)
        elif in_task and slot.type == "date":
            raise Unsafe(f"the goals have {said} in another form, which holds only today")
    return values
