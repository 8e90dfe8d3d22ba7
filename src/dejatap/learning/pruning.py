"""From the steps that a run took to the steps that it needed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from dejatap.actions.call import Call
from dejatap.actions.scrolling import Direction
from dejatap.actions.taken import Seen
from dejatap.language.words import LEARNING
from dejatap.learning.drafts import Draft, Success, mentions
from dejatap.screen import Screen, compare
from dejatap.screen.obstacles import obstacle
from dejatap.skills.replay.seeing import is_launcher

_MOVES = ("tap", "long_press", "press", "scroll", "scroll_to", "swipe", "tap_at", "open_app")
_SCROLLS = ("scroll", "scroll_to")


def drafts_of(steps: Sequence[Seen]) -> list[Draft]:
    """Without waits, dismissals and dead steps. Each ends where the next one began."""
    kept = [step for step in steps if not step.dismissal and step.call.action != "wait"]
    ends = [*(step.before for step in kept[1:]), steps[-1].after] if kept else []
    drafts = [
        Draft(step.call, step.before, end, step.verdict, step.picture, step.origin)
        for step, end in zip(kept, ends, strict=True)
    ]
    return [
        replace(draft, optional=True) if then and _closes_popup(draft) else draft
        for draft, then in zip(drafts, [*drafts[1:], None], strict=False)
        if not _is_dead(draft, then)
    ]


def with_apps_opened(drafts: list[Draft]) -> list[Draft]:
    """A tap on a launcher's icon is the opening of that app, wherever the icon is next time."""
    kept: list[Draft] = []
    afters = [draft.after for draft in drafts]
    for index, draft in enumerate(drafts):
        app = app_launched(draft.call, draft.before, afters[index:])
        if app is None:
            kept.append(draft)
            continue
        way: list[Draft] = []
        while kept and is_launcher(kept[-1].before.app) and _only_moves(kept[-1]):
            way.insert(0, kept.pop())
        by_hand = draft.action != "open_app"
        # Between two apps, leaving the first is the step that checks that it was reached.
        if kept and kept[-1].presses("home") and (len(kept) == 1 or not by_hand):
            way.insert(0, kept.pop())
        if by_hand:
            kept += [replace(step, optional=True) for step in way if step.verdict == "progress"]
        kept.append(replace(draft, call=Call(action="open_app", args={"app": app})))
    return kept


def with_scrolls_folded(drafts: list[Draft]) -> list[Draft]:
    """Scrolling that brought a target into view becomes part of the step that used it."""
    kept: list[Draft] = []
    for draft in drafts:
        run: list[Draft] = []
        while draft.call.target and draft.action not in _SCROLLS and _ends_in_scroll(kept):
            run.insert(0, kept.pop())
        if run and not _only_sought(run, draft):
            kept += run
        elif run:
            way = cast(Direction, run[0].text("direction") or "down")
            draft = replace(draft, scrolled=way, arrived=run[0].before)
        kept.append(draft)
    return kept


def without_detours(drafts: list[Draft], success: Success) -> list[Draft]:
    kept: list[Draft] = []
    for index, draft in enumerate(drafts):
        kept.append(draft)
        later = drafts[index + 1 :]
        start = _start_of_trip(kept) if later and _undoes(draft) else None
        if start is not None and not _is_the_point(kept[start:], kept[:start] + later, success):
            del kept[start:]
    return kept


def _is_dead(draft: Draft, then: Draft | None) -> bool:
    if draft.origin is not None or draft.action not in _MOVES or draft.action == "open_app":
        return False
    if draft.before.blind:
        return draft.verdict == "no_change"
    if draft.effect != "none" or draft.verdict == "progress":
        return False
    if draft.presses("back") and draft.before.focused:
        # It hid a keyboard, which not every dump shows.
        return False
    element = draft.element
    if then and (then.call.target, then.call.args) == (draft.call.target, draft.call.args):
        # A lost tap, made again. Two presses on a key that the tree cannot show are two steps.
        return then.action == draft.action and (then.effect != "none" or draft.verdict != "success")
    if draft.action in ("tap", "tap_at") and then and then.action == "type":
        return then.call.target is not None and draft.verdict != "success"
    if element and draft.action == "tap" and draft.before.switch_of(element):
        return draft.verdict == "wrong"
    return draft.verdict != "success" or draft.action in (*_SCROLLS, "press")


def _closes_popup(draft: Draft) -> bool:
    found = obstacle(draft.before) if draft.action == "tap" and draft.before.dialog else None
    return found is not None and found.way_out is draft.element and not draft.commit


def app_launched(call: Call, before: Screen, later: Sequence[Screen]) -> str | None:
    """The app that a step opened, by name or by its icon. `later` are the screens that followed."""
    if call.action == "open_app":
        return str(call.args["app"])
    if call.action not in ("tap", "tap_at") or not is_launcher(before.app):
        return None
    if later[0].app in ("", before.app):
        return None
    # A permission dialog may come up before the app does.
    return next((screen.app for screen in later[:4] if screen.dialog is None), later[0].app)


def _only_moves(draft: Draft) -> bool:
    return draft.action in _MOVES and draft.after.app == draft.before.app and draft.harmless


def _ends_in_scroll(drafts: list[Draft]) -> bool:
    last = drafts[-1] if drafts else None
    return bool(last and last.action in _SCROLLS and last.origin is None and not last.optional)


def _only_sought(scrolls: list[Draft], draft: Draft) -> bool:
    """Whether the scrolls did nothing but bring the target within reach in its own list."""
    if scrolls[-1].verdict != "progress" or draft.call.target is None or draft.call.choose:
        return True
    listed = draft.element is not None and draft.before.scroller(draft.element) is not None
    one_way = len({scroll.text("direction") or "down" for scroll in scrolls}) == 1
    locator = draft.call.target.locator
    in_reach = any(
        (element := scroll.before.find(locator)) and scroll.before.tap_point(element)
        for scroll in scrolls
    )
    return listed and one_way and not in_reach and all(s.effect != "none" for s in scrolls)


def _undoes(draft: Draft) -> bool:
    if draft.origin is not None:
        return False
    if draft.presses("back") or draft.action == "open_app":
        return True
    if draft.action != "tap" or draft.element is None:
        return False
    if draft.name:
        return LEARNING.mentions("undoing", draft.name)
    return LEARNING.mentions("undoing", draft.element.id)


def _start_of_trip(drafts: list[Draft]) -> int | None:
    """Where the steps begin that the last one has undone, leaving nothing changed."""
    end = drafts[-1].after
    for start in range(len(drafts) - 2, -1, -1):
        step = drafts[start]
        if step.action not in _MOVES or step.call.choose or step.body:
            return None
        if not step.harmless and not _only_asked(step, drafts[start + 1 :]):
            return None
        if step.effect != "none" and _is_back(step, end):
            return start
    return None


def _only_asked(step: Draft, later: list[Draft]) -> bool:
    """Whether a button that may act at once only put up a question, which was then closed."""
    unchanged = compare(step.before, later[-1].after).kind == "none"
    return len(later) == 1 and step.effect in ("dialog", "page") and unchanged


def _is_back(step: Draft, end: Screen) -> bool:
    if step.before.blind:
        return False
    if step.verdict == "wrong":
        return step.before.signature.same_page(end.signature)
    left = step.effect in ("page", "dialog", "app")
    change = compare(step.before, end).kind
    return change == "none" or (left and change in ("state", "content"))


def _is_the_point(trip: list[Draft], others: list[Draft], success: Success) -> bool:
    first, task = trip[0], success.task
    if success.recorded and all(step.harmless for step in trip):
        return True
    if any(step.verdict == "wrong" for step in trip):
        return False
    if first.name and any(step.name == first.name for step in others):
        return False
    if first.action == "open_app" or any(mentions(task, step.name) for step in trip):
        return True
    counted = LEARNING.mentions("count", task) or LEARNING.mentions("place", task)
    return LEARNING.mentions("returning", task) or bool(
        first.row and counted and LEARNING.mentions("visiting", task)
    )
