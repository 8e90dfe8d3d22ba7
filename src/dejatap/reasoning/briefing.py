"""The text that tells a chat model where things stand, cut to a token budget."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, cast

from dejatap.actions.taken import Taken
from dejatap.reasoning.models import estimate_tokens
from dejatap.reasoning.protocol import Brief, Case, Failure, Goal, Judgment, Situation
from dejatap.screen import Bounds, Rendering, Screen, compare
from dejatap.screen.change import Change, Kind
from dejatap.screen.text import quoted

WORKING_MEMORY = 7
REVIEWED_STEPS = 30
LEAST_SCREEN = 600
GLIMPSE = 700
# More of one screen costs more than it tells; what bears on the task is kept first.
MOST_SCREEN = 7000
LONG_TEXT = 160
# Characters of earlier screens in a review: 6,000 in all, until the prompt must shrink.
SEEN_PER_ITEM = 200
_NUMBERING = re.compile(r"\[\d+\] (?:button )?")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_FOLLOW = 'To take all the taps of one: {"do": "follow_way", "way": 1}.'


def sections(**parts: str | Iterable[str]) -> str:
    """Each part that is not empty under its name, a list as one line for each item."""
    blocks = []
    for name, part in parts.items():
        title = name.replace("_", " ").capitalize()
        if isinstance(part, str):
            blocks += [f"{title}:{chr(10) if chr(10) in part else ' '}{part}"] if part else []
        elif items := [" ".join(item.split()) for item in part]:
            blocks.append(f"{title}:\n" + "\n".join(f"- {item}" for item in items))
    return "\n".join(blocks)


def fitted(
    screen: Screen, about: str, budget: int, around: Callable[[str, int], str]
) -> tuple[str, Rendering]:
    """`around(screen text, how many list items to keep)`, with less of both until it fits."""
    characters, items = MOST_SCREEN, REVIEWED_STEPS
    while True:
        rendering = screen.render(about, characters)
        text = around(rendering.text, items)
        if estimate_tokens(text) <= budget or (characters, items) == (LEAST_SCREEN, 2):
            return text, rendering
        characters = max(LEAST_SCREEN, min(characters, len(rendering.text)) * 2 // 3)
        items = max(2, items * 2 // 3)


def _steps(steps: Sequence[Taken], most: int, verdicts: bool) -> list[str]:
    lines = []
    for number, step in list(enumerate(steps, 1))[-most:]:
        failed = f" [{step.verdict}]" if verdicts and step.verdict == "wrong" else ""
        change = step.detail if number == len(steps) else _in_short(step)
        lines.append(f"{number}. {step.call.describe()[:200]} → {change}{failed}")
    return lines


def _in_short(step: Taken) -> str:
    """What went away matters for the last step only."""
    if not (step.took and step.appeared):
        return step.detail
    told = Change(cast(Kind, step.change), step.appeared).describe()
    return f"{told}; toast: {step.toast}" if step.toast else told


def clock(now: datetime | None) -> str:
    return f"{now:%Y-%m-%d %H:%M} {_DAYS[now.weekday()]}" if now else ""


def _aim(task: str, goal: Goal, now: datetime | None) -> dict[str, str]:
    whole = task if task != goal.text else ""
    return {"task": whole, "goal": goal.text, "done_when": goal.sign, "now": clock(now)}


def _whole_texts(screen: Screen, area: Bounds | None) -> list[str]:
    """The long texts in the part that was looked at, which a crowded screen cuts short."""
    inside = [e.words for e in screen.elements if area and area.contains(*e.bounds.centre)]
    long = sorted((text for text in inside if len(text) > LONG_TEXT), key=len, reverse=True)
    return [quoted(text, MOST_SCREEN) for text in long[:1]]


def _json(value: Any) -> str:
    return "" if value is None else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def for_plan(brief: Brief) -> str:
    return sections(
        task=brief.task,
        now=clock(brief.now),
        hint_from_the_user=brief.hint,
        already_reached=brief.done,
        known_wordings=brief.known,
        advice=brief.advice,
        earlier_tasks=[
            f"{each.task[:200]} ({each.status}) {str(each.answer or '')[:200]}"
            for each in brief.earlier
        ],
        app_in_front=brief.screen.app,
    )


def for_opening(brief: Brief, now: Situation, screen: str, items: int) -> str:
    advice = [each for each in now.advice if each not in brief.advice]
    return f"{for_plan(replace(brief, advice=[*brief.advice, *advice]))}\n" + sections(
        schema_of_the_answer=_json(now.answer_schema),
        secrets_to_type_as_they_are=" ".join(now.secrets),
        a_like_task_went=now.example if items > WORKING_MEMORY else "",
        notes=now.notes[-items:],
        known_ways=_ways(now, items),
        **_pages(now, items),
        screen=screen,
    )


def _ways(now: Situation, items: int) -> str:
    lines = [
        f"{number}. " + " > ".join(quoted(call.target.label, 24) for call in way if call.target)
        for number, way in enumerate(now.ways[:items], 1)
    ]
    return "\n".join([*lines, _FOLLOW]) if lines else ""


def _pages(now: Situation, items: int) -> dict[str, list[str]]:
    lines = [f"{page.app}, after {page.after}: {' | '.join(page.labels)}" for page in now.pages]
    return {"labels_that_earlier_tasks_saw": lines if items > WORKING_MEMORY else []}


def for_decision(now: Situation, screen: str, items: int) -> str:
    return sections(
        **_aim(now.task, now.goal, now.now),
        schema_of_the_answer=_json(now.answer_schema),
        secrets_to_type_as_they_are=" ".join(now.secrets),
        advice=now.advice[:items],
        a_like_task_went=now.example if items > WORKING_MEMORY else "",
        notes=now.notes[-items:],
        steps=_steps(now.history, min(items, WORKING_MEMORY), verdicts=True),
        you_expected=now.history[-1].expected if now.history else "",
        known_ways=_ways(now, items),
        **_pages(now, items),
        mind=now.warning,
        whole_text=_whole_texts(now.screen, now.crop),
        screen=screen,
    )


def for_review(case: Case, screen: str, items: int) -> str:
    earlier: Mapping[str, str] = {
        f"screen_{caption}": seen.render(_telling(seen, case), GLIMPSE * 2).text
        for caption, seen in (case.earlier if items > WORKING_MEMORY else case.earlier[-1:])
    }
    return sections(
        **_aim(case.task, case.goal, case.now),
        steps=_steps(case.steps, items, verdicts=False) or "none",
        **_seen(case, items),
        values_read=[each[: SEEN_PER_ITEM * items // 2] for each in case.readings[-items:]],
        **earlier,
        toasts=case.toasts,
        answer=_json(case.answer),
        your_last_review_was_refused=case.objection,
        probing="offered" if case.may_probe else "",
        screen_now=screen,
    )


def _telling(earlier: Screen, case: Case) -> str:
    """What to keep of a crowded screen: the goal's words, and what its page no longer shows."""
    change = compare(earlier, case.screen)
    return " ".join([case.goal.text, *(change.gone if change.kind == "content" else ())])


def _seen(case: Case, items: int) -> dict[str, str]:
    """One line for each screen. A list's next page leaves out the rows of the one before."""
    whole = {screen.digest for _, screen in case.earlier}
    screens = [(caption, each) for caption, each in case.seen if each.digest not in whole]
    room = min(2 * GLIMPSE, SEEN_PER_ITEM * items // max(1, len(screens)))
    found, last = {}, None
    before: list[str] = []
    for caption, screen in screens:
        text = screen.render(_telling(screen, case), 2 * room).text
        rows = [" ".join(_NUMBERING.sub("", row).split()) for row in re.split(r"\n(?=\[)", text)]
        scrolled = last is not None and compare(last, screen).kind == "scroll"
        new = " | ".join(row for row in rows if not (scrolled and row in before))
        found[f"seen_{caption}"] = new[:room] + "…" * (len(new) > room)
        last, before = screen, rows
    return found


def for_reflection(failure: Failure, screen: str, items: int) -> str:
    return sections(
        **_aim(failure.task, failure.goal, failure.now),
        steps=_steps(failure.steps, items, verdicts=True),
        it_failed_because=failure.reason,
        screen_now=screen,
    )


def for_judgment(judgment: Judgment, label: str, screen: str = "") -> str:
    return sections(
        task=judgment.task,
        now=clock(judgment.now),
        known=[f"{name}: {value}" for name, value in judgment.values.items()],
        **{label: judgment.question if judgment.question != judgment.task else "as the task says"},
        schema_of_the_answer=_json(judgment.schema),
        options="".join(
            f"{number}. {' '.join(option.split())[:300]}\n"
            for number, option in enumerate(judgment.options, 1)
        ),
        screen=screen,
    )
