"""What gets in the way of any task: waited out, dismissed, or handed to a person."""

from collections.abc import Callable

from dejatap.actions.call import Call, Target
from dejatap.agent import repeats
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Pending, Work
from dejatap.language.words import LOOPS
from dejatap.runs.events import Asked, Committing, Recovering
from dejatap.screen import Element, Screen
from dejatap.screen.obstacles import Obstacle, obstacle

# As multiples of the `patience` setting: a phone stops ringing within a minute.
RINGING_SHARE = 6
MOST_DISMISSALS = 3
MOST_RECONNECTS = 6
_WALLS = ("captcha", "restricted", "login")
_FOR_A_PERSON = {
    "captcha": "The app shows a captcha, which only a person may answer",
    "restricted": "The app says that the account is restricted",
    "login": "The app wants a login",
    "call": "A call is going on",
}


def clear_the_way(work: Work, run: Run) -> bool:
    """Deal with whatever is in the way. False when nothing is, or nothing more can be done."""
    if _was_dark(work, run, run.watch.screen):
        return True
    screen = run.watch.screen
    found = obstacle(screen)
    if found is None:
        known = screen.dialog and run.memory.maps.popup(screen)
        return bool(known) and _dismiss(work, run, "a known pop-up", known)
    if run.order.replay_only and found.kind in ("error", "offline", "frozen", "crashed"):
        raise Halt("failed", f"The app showed a fault: {found.text}")
    # A wall that was up before the run began does not stand in the way of a task elsewhere.
    if found.kind in _WALLS and not run.journal.steps and run.is_elsewhere(work.goal.app, screen):
        return False
    return _HANDLERS[found.kind](work, run, found)


def is_over_apps(screen: Screen) -> bool:
    """Whether it is one of the system's own windows, which no app can be opened in front of."""
    if _may_be_dark(screen):
        return True
    found = obstacle(screen)
    return found is not None and found.kind in ("call", "permission", "frozen", "crashed")


def cut_in(before: Screen, now: Screen) -> bool:
    """Whether another app or an obstacle has come to the front since."""
    then, found = obstacle(before), obstacle(now)
    is_new = found is not None and found.kind not in ("loading", then and then.kind)
    return is_new or now.app != before.app


def is_loading(screen: Screen) -> bool:
    found = obstacle(screen)
    return found is not None and found.kind == "loading"


def _may_be_dark(screen: Screen) -> bool:
    return screen.blind or screen.app.endswith("systemui")


def _was_dark(work: Work, run: Run, screen: Screen) -> bool:
    last = next(reversed(run.journal.steps), None)
    unanswered = last is not None and last.verdict == "no_change"
    if last and last.acting.app == screen.app and not (unanswered or screen.blind):
        return False
    if not run.device.wake():
        run.ask(Asked(wants="person", text="The phone is locked. Unlock it.", subject="locked"))
        return True
    # An app's own tree is the same whether the display was on or off.
    if not (unanswered or _may_be_dark(screen)) or run.watch.read().app == screen.app:
        return False
    run.journal.append(Recovering(level=0, cause="The display was off, or showed another app."))
    return True


def _wait_out(work: Work, run: Run, found: Obstacle, seconds: float) -> bool:
    if work.waited == run.watch.screen.digest:
        return False

    def gone(screen: Screen) -> bool:
        now = obstacle(screen)
        return now is None or now.kind != found.kind

    if run.watch.until(gone, seconds):
        return True
    work.waited = run.watch.screen.digest
    return False


def _loading(work: Work, run: Run, found: Obstacle) -> bool:
    return _wait_out(work, run, found, run.watch.patience)


def _call(work: Work, run: Run, found: Obstacle) -> bool:
    run.journal.append(Recovering(level=0, cause="A call came in."))
    seconds = run.watch.patience * RINGING_SHARE
    return _wait_out(work, run, found, seconds) or _for_a_person(work, run, found)


def _for_a_person(work: Work, run: Run, found: Obstacle) -> bool:
    app = run.watch.screen.app
    text = f"{_FOR_A_PERSON[found.kind]}: “{found.text}”, in {app}. Deal with it on the phone."
    run.ask(Asked(wants="person", text=text, subject=found.kind))
    return True


def _login(work: Work, run: Run, found: Obstacle) -> bool:
    asked_to = run.secrets.placeholders or LOOPS.pattern("login").search(run.order.task)
    return not asked_to and _for_a_person(work, run, found)


def _popup(work: Work, run: Run, found: Obstacle) -> bool:
    if found.kind == "permission" and run.has_model and not (work.cursor and work.following):
        # Whether the task needs it is a judgment, and granting it a commit.
        return False
    way_out = run.memory.maps.popup(run.watch.screen) or found.way_out
    return _dismiss(work, run, f"{found.kind}: {found.text}", way_out)


def _error(work: Work, run: Run, found: Obstacle) -> bool:
    way_out = None if awaited_commit(run) else found.way_out
    return _dismiss(work, run, found.text, way_out, level=1)


def _offline(work: Work, run: Run, found: Obstacle) -> bool:
    tries = 0
    for record in reversed(repeats.of_try(work, run)):
        if record.acting.source != "dismissal":
            break
        tries += 1
    if tries >= MOST_RECONNECTS or work.waited == run.watch.screen.digest:
        return False
    run.journal.append(Recovering(level=0, cause=f"The network is away: {found.text}"))
    if found.way_out is None or awaited_commit(run):
        return _wait_out(work, run, found, run.watch.patience * RINGING_SHARE)
    if not run.watch.changed_from(run.watch.screen, run.watch.quiet * tries):
        _queue(work, run, Call(action="tap", target=Target.of(run.watch.screen, found.way_out)))
    return True


def awaited_commit(run: Run) -> Committing | None:
    """The commit that the app's own "try again" would send a second time."""
    for record in reversed(run.journal.steps):
        if record.committing:
            return record.committing
        acting, acted = record.acting, record.acted
        on_purpose = acting.source not in ("dismissal", "recovery") and acting.call.action != "wait"
        if acting.call.action == "close_app" or (on_purpose and acted and acted.change == "page"):
            return None
    return None


def _dismiss(work: Work, run: Run, cause: str, way_out: Element | None, level: int = 0) -> bool:
    screen = run.watch.screen
    call = (
        Call(action="tap", target=Target.of(screen, way_out))
        if way_out
        else Call(action="press", args={"key": "back"})
    )
    earlier = list(repeats.alike(run, call, screen, work.begun))
    # One that the reasoner brought back after it was dismissed is part of the task.
    wanted = not work.cursor and any(record.verdict == "success" for record in earlier)
    if wanted or len(earlier) >= MOST_DISMISSALS:
        return False
    run.journal.append(Recovering(level=level, cause=cause))
    _queue(work, run, call)
    return True


def _queue(work: Work, run: Run, call: Call) -> None:
    on = run.journal.keep_screen(run.watch.screen)
    work.queue = [Pending(call=call, source="dismissal", on=on)]


_HANDLERS: dict[str, Callable[[Work, Run, Obstacle], bool]] = {
    "loading": _loading,
    "call": _call,
    "captcha": _for_a_person,
    "restricted": _for_a_person,
    "login": _login,
    "popup": _popup,
    "permission": _popup,
    "frozen": _popup,
    "crashed": _popup,
    "error": _error,
    "offline": _offline,
}
