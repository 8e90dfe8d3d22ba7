"""Judges a run by its steps and its last screen."""

import re
from collections.abc import Sequence

from dejatap.actions.taken import Taken
from dejatap.reasoning.protocol import Case, Review
from dejatap.reasoning.rules import finding
from dejatap.reasoning.rules.instructions import WORDS, Instruction
from dejatap.reasoning.rules.progress import SWITCHING, holds, progress_of, took_effect
from dejatap.screen import Bounds, compare

MOST_QUOTES = 2
_CHECKED_BY_STATE = ("open_app", "set", "type", "scroll_to")


def review(plan: Sequence[Instruction], case: Case) -> Review:
    progress = progress_of(plan, case.steps, case.screen)
    if progress.done < len(plan):
        return Review(
            "partly" if progress.done else "not_done",
            f"No step that took effect did this: {plan[progress.done]}.",
        )
    last = progress.last
    opened = last and last.call.action == "open_app" and holds(plan[-1], case.screen, last)
    if opened and case.screen.blind:
        # It says nothing that could be quoted, so its picture must do.
        return Review("done", "The app is in front.", crop=Bounds(0, 0, *case.screen.size))
    quotes = _evidence(plan[-1], last, case)
    if not quotes:
        return Review("not_done", f"The last screen does not show that this worked: {plan[-1]}.")
    return Review("done", "Each instruction was carried out.", quotes=quotes[:MOST_QUOTES])


def _evidence(last: Instruction, step: Taken | None, case: Case) -> list[str]:
    screen = case.screen
    if step and took_effect(step) and step.call.action not in _CHECKED_BY_STATE:
        return _effect(last, step, case)
    if not holds(last, screen, step):
        return []
    if last.kind in ("show", "search"):
        return [last.text]
    label = finding.switch_label(screen, last.name) if last.kind in SWITCHING else None
    if label:
        return [label.words or label.label]
    # What was checked, the app in front or a field's content, cannot be quoted; its page can.
    return _lasting(screen.texts())


def _effect(last: Instruction, step: Taken, case: Case) -> list[str]:
    """What a tap, a key or a scroll brought about."""
    screen, new = case.screen, _lasting(_new(step, case))
    # A page's own content may speak of errors; a toast, a dialog or a lone new line reports one.
    reports = new if screen.dialog or len(new) <= MOST_QUOTES else _toasts(step, case)
    if any(WORDS.pattern("trouble").search(text) for text in reports):
        return []
    if last.kind == "search":
        # An error page has the query too. Only a model can tell it from "no results".
        if not screen.rows():
            return []
        if screen.shows(last.text):
            return [last.text, *new]
        return new if screen.shows(last.text, fields=True) else []
    typed = [str(each.call.args["text"]) for each in case.steps if each.call.action == "type"]
    if step.call.commit == "send" and typed and screen.shows(typed[-1]):
        return [typed[-1]]
    if last.kind == "cart":
        # An open sheet may be asking for a size, with prices and counts of its own.
        told = _toasts(step, case) if screen.dialog else new
        return [text for text in told if WORDS.pattern("added").search(text)]
    if typed and any(e.editable and e.value == typed[-1] for e in screen.elements):
        # The form is still there, and what it now says may as well be what is wrong with it.
        stayed = len(new) <= MOST_QUOTES and not screen.dialog
        new = [text for text in new if not stayed or WORDS.says("succeeded", text)]
    # A tap on a switch or a tab may change its state and no text.
    labels = finding.named(screen, last.name) if last.name else []
    stateful = holds(last, screen, step) or any(map(screen.switch_of, labels))
    return new or ([labels[0].words] if stateful else [])


def _new(step: Taken, case: Case) -> list[str]:
    """What the last screen says, outside fields, that the one before the step did not."""
    texts = case.screen.texts()
    new = [text for text in texts if text in step.appeared]
    if not new and case.earlier:
        changes = [compare(screen, case.screen).appeared for _, screen in case.earlier]
        new = [text for text in texts if all(text in appeared for appeared in changes)]
    return [*new, *_toasts(step, case)]


def _toasts(step: Taken, case: Case) -> list[str]:
    return [toast for toast in case.toasts if toast == step.toast]


def _lasting(texts: Sequence[str]) -> list[str]:
    """First those likeliest to show next time too: short ones with no number in them."""
    unique = dict.fromkeys(texts)
    return sorted(unique, key=lambda text: (bool(re.search(r"\d", text)), not 2 <= len(text) <= 12))
