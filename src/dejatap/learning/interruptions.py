"""Telling a dialog that only cut in from one that is a part of the task."""

from collections.abc import Sequence
from dataclasses import replace

from dejatap.actions.taken import Seen
from dejatap.guard import harmless
from dejatap.language.words import LEARNING
from dejatap.screen import Element


def with_popups_marked(steps: Sequence[Seen]) -> list[Seen]:
    """A dialog is a pop-up if the step that it cut short was taken again and did not bring it back.

    Closing it becomes a dismissal, and the step that it cut short is left out.
    """
    kept: list[Seen] = []
    for at, step in enumerate(steps):
        if step.before.dialog and step.call.action == "scroll" and not step.took:
            # A program has looked behind the dialog for its target.
            continue
        if kept and _closes(step, kept[-1]) and _went_through(kept[-1], steps[at + 1 :]):
            kept[-1] = replace(step, source="dismissal")
        else:
            kept.append(step)
    return kept


def _closes(step: Seen, cut: Seen) -> bool:
    if step.dismissal or cut.before.dialog or not step.before.dialog or step.after.dialog:
        return False
    back = cut.before.signature.same_page(step.after.signature)
    repeatable = cut.call.action == "type" or harmless(cut.call, cut.before, _element(cut))
    return back and repeatable and _chooses_nothing(step)


def _chooses_nothing(step: Seen) -> bool:
    element = _element(step)
    if not harmless(step.call, step.before, element):
        return False
    if element is None:
        return step.call.action == "press"
    only = sum(each.tappable for each in step.before.facing) == 1
    return only or LEARNING.mentions("undoing", element.label or element.id)


def _went_through(cut: Seen, later: Sequence[Seen]) -> bool:
    if cut.call.target is None or (element := _element(cut)) is None:
        return False
    for step in later:
        same = (step.call.action, step.call.args) == (cut.call.action, cut.call.args)
        on_it = _element(step) is (step.before.find(cut.call.target.locator) or False)
        if on_it and (same or element.editable):
            return step.after.dialog is None
    return False


def _element(step: Seen) -> Element | None:
    if step.call.target is None:
        return step.before.focused if step.call.action == "type" else None
    return step.call.target.find(step.before)
