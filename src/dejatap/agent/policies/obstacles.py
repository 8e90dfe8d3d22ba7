"""What gets in the way of any task: waited out, dismissed, or handed to a person."""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile

from dejatap.actions.call import Call, Target
from dejatap.agent.moves import Ask, Do, Move, Pass, View, Wait
from dejatap.agent.policies import cycles
from dejatap.agent.run import Halt
from dejatap.agent.state import BACK, pending
from dejatap.language.text import plain, quotations
from dejatap.language.words import LOOPS
from dejatap.runs.events import Asked, Recovering
from dejatap.screen import Element, Screen
from dejatap.screen.obstacles import Obstacle, obstacle
from dejatap.screen.obstacles.front import WORDS
from dejatap.screen.text import says

# As multiples of the `patience` setting: a phone stops ringing within a minute.
RINGING_SHARE = 6
MOST_DISMISSALS = 3
# In bytes. A shorter caption, such as "Update", is in many a task by chance.
TELLING_LABEL = 12
MOST_RECONNECTS = 6
_WALLS = ("captcha", "restricted", "login")
_FOR_A_PERSON = {
    "captcha": "The app shows a captcha, which only a person may answer",
    "restricted": "The app says that the account is restricted",
    "login": "The app wants a login",
    "call": "A call is going on",
}


def clear_the_way(view: View) -> Move:
    """It passes when nothing is in the way, or nothing more can be done about it."""
    if not (view.misfit or _waited_in_vain(view)):
        # A skill has waited for its step already. The reasoner gets a screen at rest.
        view.run.watch.still()
    return _deal_with(view)


def before_opening(view: View) -> Move:
    """No app can be opened in front of the system's own windows."""
    found = obstacle(view.screen)
    over_apps = found and found.kind in ("call", "permission", "frozen", "crashed")
    return _deal_with(view) if over_apps or _may_be_dark(view.screen) else Pass()


def _deal_with(view: View) -> Move:
    run = view.run
    if woken := _wake(view):
        return woken
    screen = view.screen
    found = obstacle(screen)
    if (found is None or found.kind in ("popup", "permission")) and _is_the_task(view, found):
        return Pass()
    if found is None:
        known = screen.dialog and run.memory.maps.popup(screen)
        return _dismiss(view, "a known pop-up", known) if known else Pass()
    if run.mode.replay_only and found.kind in ("error", "offline", "frozen", "crashed"):
        raise Halt("failed", f"The app showed a fault: {found.text}")
    # A wall that was up before the run began does not stand in the way of a task elsewhere.
    elsewhere = found.kind in _WALLS and not run.journal.steps
    if elsewhere and run.is_elsewhere(view.work.goal.app, screen):
        return Pass()
    return _HANDLERS[found.kind](view, found)


def _is_the_task(view: View, found: Obstacle | None) -> bool:
    """Whether the task is about this dialog: it names one of its buttons, or speaks of allowing."""
    task, dialog = view.run.order.task, view.screen.dialog
    if found and found.kind == "permission" and WORDS.mentions("about_permissions", task):
        return True
    quoted = set(map(plain, quotations(task)))
    labels = (plain(one.label) for one in (dialog.walk() if dialog else ()) if one.tappable)
    return any(
        label in quoted or (len(label.encode()) >= TELLING_LABEL and says([task], label))
        for label in labels
    )


def _may_be_dark(screen: Screen) -> bool:
    return screen.blind or screen.app.endswith("systemui")


def _wake(view: View) -> Move | None:
    run, screen = view.run, view.screen
    last = next(reversed(run.journal.steps), None)
    unanswered = last is not None and last.verdict == "no_change"
    if last and last.acting.app == screen.app and not (unanswered or screen.blind):
        return None
    if not run.device.wake():
        return Ask(Asked(wants="person", text="The phone is locked. Unlock it.", subject="locked"))
    # An app's own tree is the same whether the display was on or off.
    if not (unanswered or _may_be_dark(screen)) or run.watch.read().app == screen.app:
        return None
    return Wait(events=[Recovering(level=0, cause="The display was off, or showed another app.")])


def _waited_in_vain(view: View) -> bool:
    return view.work.waited == view.screen.digest


def _wait_out(view: View, found: Obstacle, share: float, cause: str = "") -> Move:
    def gone(screen: Screen) -> bool:
        now = obstacle(screen)
        return now is None or now.kind != found.kind

    events = [Recovering(level=0, cause=cause)] if cause else []
    return Wait(gone, view.run.watch.patience * share, events=events)


def _loading(view: View, found: Obstacle) -> Move:
    return Pass() if _waited_in_vain(view) else _wait_out(view, found, 1)


def _call(view: View, found: Obstacle) -> Move:
    if _waited_in_vain(view):
        return _for_a_person(view, found)
    return _wait_out(view, found, RINGING_SHARE, "A call came in.")


def _for_a_person(view: View, found: Obstacle) -> Move:
    what = f"{_FOR_A_PERSON[found.kind]}: “{found.text}”, in {view.screen.app}"
    text = f"{what}. Deal with it on the phone."
    return Ask(Asked(wants="person", text=text, subject=found.kind))


def _login(view: View, found: Obstacle) -> Move:
    run = view.run
    asked_to = run.secrets.placeholders or LOOPS.pattern("login").search(run.order.task)
    return Pass() if asked_to else _for_a_person(view, found)


def _popup(view: View, found: Obstacle) -> Move:
    if found.kind == "permission" and view.run.mode.has_model and not view.work.is_following:
        # Whether the task needs it is a judgment, and granting it a commit.
        return Pass()
    way_out = view.run.memory.maps.popup(view.screen) or found.way_out
    return _dismiss(view, f"{found.kind}: {found.text}", way_out)


def _error(view: View, found: Obstacle) -> Move:
    way_out = None if view.run.journal.awaited_commit() else found.way_out
    return _dismiss(view, found.text, way_out, level=1)


def _offline(view: View, found: Obstacle) -> Move:
    watch, cause = view.run.watch, f"The network is away: {found.text}"
    tries = len(list(takewhile(lambda r: r.acting.source == "dismissal", reversed(view.steps))))
    if tries >= MOST_RECONNECTS or _waited_in_vain(view):
        return Pass()
    if found.way_out is None or view.run.journal.awaited_commit():
        return _wait_out(view, found, RINGING_SHARE, cause)
    retry = _tap(view, Call(action="tap", target=Target.of(view.screen, found.way_out)))
    came_back = watch.changed_from(view.screen, watch.quiet * tries)
    return replace(Wait() if came_back else retry, events=[Recovering(level=0, cause=cause)])


def _dismiss(view: View, cause: str, way_out: Element | None, level: int = 0) -> Move:
    call = Call(action="tap", target=Target.of(view.screen, way_out)) if way_out else BACK
    earlier = cycles.alike(view, call)
    # One that the reasoner brought back after it was dismissed is part of the task.
    wanted = not view.work.has_skill and any(record.verdict == "success" for record in earlier)
    if wanted or len(earlier) >= MOST_DISMISSALS:
        return Pass()
    return replace(_tap(view, call), events=[Recovering(level=level, cause=cause)])


def _tap(view: View, call: Call) -> Do:
    return Do([pending(call, "dismissal", on=view.run.journal.keep_screen(view.screen))])


_HANDLERS: dict[str, Callable[[View, Obstacle], Move]] = {
    "loading": _loading,
    "call": _call,
    **dict.fromkeys(("captcha", "restricted"), _for_a_person),
    "login": _login,
    **dict.fromkeys(("popup", "permission", "frozen", "crashed"), _popup),
    "error": _error,
    "offline": _offline,
}
