"""A sentence as a check: a program with no steps, whose trace is the screen that was judged."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache

from pydantic import ValidationError

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.registry import Registry
from dejatap.learning.author import MOST_TRIES
from dejatap.learning.rehearsal import rehearse
from dejatap.memory.shelf import digest
from dejatap.reasoning.protocol import Assignment, Written
from dejatap.screen import Screen
from dejatap.screen.text import says
from dejatap.skills.skill import PROGRAM_FORMAT, Skill
from dejatap.skills.trace import Trace
from dejatap.skills.wording import template_of
from dejatap.testing.checks import Check

_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def name_of(sentence: str) -> str:
    words = re.sub(r"\W+", "-", sentence.lower()).strip("-")[:40]
    return f"{words}-{digest(sentence)[:6]}"


def check_of(program: Skill, clock: datetime) -> Check:
    """It runs on a record of the screen, so it can touch neither the phone nor a model."""

    @lru_cache(1)
    def on(dump: str) -> str:
        return _fault(program, Trace(task="", clock=clock, steps=[], dumps=[dump]))

    return lambda screen: on(screen.xml)


def written(sentence: str, trace: Trace, write: Callable[[Assignment], Written]) -> Skill | str:
    """The verified program, or why there is none."""
    assignment = Assignment(trace, Registry(), is_check=True)
    for _ in range(MOST_TRIES):
        reply = write(assignment)
        if not reply.program.strip():
            return reply.about or "The model wrote no program."
        try:
            program = Skill(
                format=PROGRAM_FORMAT,
                name=name_of(sentence),
                app=trace.screens[0].app,
                says=[template_of(sentence, {})],
                program=reply.program.strip() + "\n",
            )
        except ValidationError as error:
            fault = error.errors()[0]["msg"]
        else:
            if not (fault := _fault(program, trace) or _blind_spot(program, sentence, trace)):
                return program
        assignment = replace(assignment, refused=reply, fault=fault)
    return assignment.fault


def _fault(program: Skill, trace: Trace) -> str:
    result = rehearse(program, trace, BUILTIN, lambda task: None)
    if result.fault:
        return result.fault.removeprefix("On screen 0: ")
    return "" if result.finished else "A check takes no step."


def _blind_spot(program: Skill, sentence: str, trace: Trace) -> str:
    for how, screen in _spoilt(sentence, trace):
        other = Trace(task=trace.task, clock=trace.clock, steps=[], dumps=[screen.xml])
        if screen.digest != trace.screens[0].digest and not _fault(program, other):
            return f"It still passes {how}. It must read what showed the sentence true."
    return ""


def _spoilt(sentence: str, trace: Trace) -> Iterator[tuple[str, Screen]]:
    """The judged screen, less what the Reviewer took as proof."""
    screen, quotes = trace.screens[0], trace.evidence

    def is_quoted(text: str) -> bool:
        return bool(text) and any(says([text], quote) or says([quote], text) for quote in quotes)

    def raised(number: str) -> Callable[[str], str]:
        def change(found: re.Match[str]) -> str:
            return f"1{number}" if found[0] == number else found[0]

        return lambda text: _NUMBER.sub(change, text) if is_quoted(text) else text

    yield f"without {quotes} on the screen", screen.rewrite(lambda t: "" if is_quoted(t) else t)
    for number in dict.fromkeys(_NUMBER.findall(sentence)):
        yield f"with 1{number} in place of {number}", screen.rewrite(raised(number))
