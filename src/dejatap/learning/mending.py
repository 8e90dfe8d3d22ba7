"""Joining what a reasoner did to the skill that it took over from."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from dejatap.learning.drafts import Draft, Unsafe
from dejatap.learning.turning import is_turn
from dejatap.learning.writing import Writer
from dejatap.skills.replay.seeing import NEAR_PAGE
from dejatap.skills.skill import Skill
from dejatap.skills.steps import Step
from dejatap.skills.wording import names_in


def replayed(drafts: list[Draft], old: Skill) -> list[Draft]:
    """Without the moves that a replay makes on its way to a step, and the steps that it lost."""
    kept: list[Draft] = []
    for draft in drafts:
        if not draft.origin or draft.origin[0] >= len(old.steps):
            if kept or draft.action != "open_app" or draft.text("app") != old.app:
                kept.append(replace(draft, origin=None))
            continue
        step = old.steps[draft.origin[0]]
        seeking = draft.action in ("scroll", "press") and step.kind != draft.action
        seeking |= bool(step.pages) and is_turn(draft)
        failed = draft.verdict in ("no_change", "wrong") and draft.effect == "none"
        if not seeking and (not failed or step.final or step.effect in (None, "none")):
            kept.append(draft)
    return kept


def mended(old: Skill, drafts: list[Draft], writer: Writer) -> list[Step]:
    steps: list[Step] = []
    done = 0
    explored: list[Draft] = []
    for is_explored, group in groupby(drafts, lambda draft: draft.origin is None):
        if is_explored:
            explored = list(group)
            continue
        for draft in group:
            assert draft.origin
            at = draft.origin[0]
            if explored and done and old.steps[done - 1].for_each and at < done:
                raise Unsafe("one round of a loop was mended")
            if at >= done:
                steps += [*_bridge(old.steps[done:at], explored, writer, draft), old.steps[at]]
                done = at + 1
            explored = []
    if explored and done and old.steps[done - 1].for_each:
        raise Unsafe("it is not known whether the loop had ended")
    steps += _bridge(old.steps[done:], explored, writer, None, ending=True)
    _check_whole(old, steps)
    return steps


def _bridge(
    gap: list[Step], explored: list[Draft], writer: Writer, then: Draft | None, ending: bool = False
) -> list[Step]:
    """The steps in place of those that were not replayed."""
    if not explored:
        return gap
    if not ending and all(step.open_app or step.optional or _is_judged(step) for step in gap):
        # Nothing is missing: the reasoner only found the way back to the skill.
        after_step = not gap and _continues(explored, then)
        return writer.all_steps(explored) if after_step else gap
    start = _taken_over_at(gap, explored[0])
    written = writer.all_steps(explored)
    # What the reasoner typed again was not passed over, however like a later page its screen was.
    typed = {step.type.text for step in written if step.type}
    start = min([start, *(n for n, s in enumerate(gap) if s.type and s.type.text in typed)])
    written = _once_as_before(_commits_as_before(written, gap[start:]), gap[start:])
    judged = [step for step in gap[start:] if _is_judged(step)]
    last = [step for step in judged[-1:] if ending and step is gap[-1] and step.read]
    needed = _names(written) | ({step.gives for step in judged} - {s.gives for s in last})
    kinds = {step.kind for step in written}
    first = [s for s in judged if s not in last and s.gives in needed and s.kind not in kinds]
    return [*gap[:start], *first, *written, *last]


def _commits_as_before(written: list[Step], replaced: list[Step]) -> list[Step]:
    """Where the way is the same button for button, one that sent before still sends."""
    new, old = _buttons(written), _buttons(replaced)
    if len(new) != len(old) or any(step.commit for step in written):
        return written
    steps = list(written)
    for at, was in zip(new, old, strict=True):
        if commit := replaced[was].commit:
            steps[at] = steps[at].model_copy(update={"commit": commit, "once": False})
    return steps


def _buttons(steps: list[Step]) -> list[int]:
    return [
        at
        for at, step in enumerate(steps)
        if (step.tap and step.tap.role != "field") or step.press == "enter"
    ]


def _once_as_before(written: list[Step], replaced: list[Step]) -> list[Step]:
    """A button that an update renamed still adds to the cart, however harmless it now looks."""
    taps = [at for at, step in enumerate(written) if step.tap]
    if not taps or any(step.final for step in written) or not any(s.once for s in replaced):
        return written
    return [
        s.model_copy(update={"once": True}) if at == taps[-1] else s for at, s in enumerate(written)
    ]


def _continues(explored: list[Draft], then: Draft | None) -> bool:
    """Whether the steps are a new stretch of the way, such as a page that an update put in."""
    return then is not None and then.origin != (0,) and explored[0].effect != "app"


def _taken_over_at(gap: list[Step], first: Draft) -> int:
    """The steps before this one were passed over by a late start, or needed no move."""
    here = first.before.signature
    alike = [step.page.likeness(here) if step.page else 0.0 for step in gap]
    start = alike.index(max(alike)) if alike and max(alike) >= NEAR_PAGE else 0
    while start < len(gap) and (gap[start].open_app or _is_judged(gap[start])):
        if gap[start].read and start == len(gap) - 1:
            break
        start += 1
    return start


def _is_judged(step: Step) -> bool:
    return bool(step.read or step.compose)


def _names(steps: Iterable[Step]) -> set[str | None]:
    return {name for step in steps for text in step.texts() for name in names_in(text)}


def _check_whole(old: Skill, steps: list[Step]) -> None:
    """A mended skill answers to the same wording, so it must do all that the old one did."""
    varying = set(old.slots) | {step.gives for step in steps}
    if lost := (_names(old.steps) & varying) - _names(steps):
        raise Unsafe(f"no step uses {lost.pop()} any more")
    new = [inner for step in steps for inner in step.walk()]
    if set(old.commits) - {step.commit for step in new}:
        raise Unsafe("a commit is missing")
    for kind in ("choose", "compose", "for_each"):
        if any(step.kind == kind for step in old.walk()) and all(s.kind != kind for s in new):
            raise Unsafe(f"a {kind} step would be frozen")
