"""Moves that get back to known ground: reopening and restarting the app, and following its map."""

from collections.abc import Sequence
from itertools import takewhile

from dejatap.actions.call import Call, Target
from dejatap.agent import consent, repeats
from dejatap.agent.run import Run
from dejatap.agent.state import Pending, Work
from dejatap.runs.events import Answered, Committing, Event, Recovering, Started, Trying
from dejatap.screen import Signature
from dejatap.skills import replay
from dejatap.skills.replay.lists import scroll_on
from dejatap.skills.replay.seeing import is_near_page
from dejatap.skills.skill import Skill

MOST_REOPENINGS = 2
MOST_MAP_STEPS = 8
# An upright page is about this many screenfuls on its side.
MOST_LOOKS = 4
# One for the keyboard, and two for the pages that a round has opened.
MOST_BACKS = 3
BACK = Call(action="press", args={"key": "back"})


def _on_app(action: str, app: str) -> Pending:
    call = Call(action=action, args={"app": app})
    return Pending(call=call, source="recovery", changes=False)


def _count(work: Work, run: Run, action: str) -> int:
    return sum(
        record.acting.source == "recovery" and record.acting.call.action == action
        for record in repeats.of_try(work, run)
    )


def restart(work: Work, run: Run, app: str, cause: str) -> bool:
    if not app or "close_app" not in run.actions or "open_app" not in run.actions:
        return False
    run.journal.append(Recovering(level=2, cause=cause))
    work.queue = [_on_app("close_app", app), _on_app("open_app", app)]
    return True


def reopen(work: Work, run: Run, app: str) -> bool:
    if "open_app" not in run.actions or _count(work, run, "open_app") >= MOST_REOPENINGS + 1:
        return False
    run.journal.append(Recovering(level=2, cause=f"The run left {app}."))
    work.queue = [_on_app("open_app", app)]
    return True


def go_home(work: Work, run: Run) -> None:
    """What is in front may hold on to the display, and let go only for the launcher."""
    if "press" in run.actions and not _count(work, run, "press"):
        work.queue = [Pending(call=Call(action="press", args={"key": "home"}), source="recovery")]


def return_to_app(work: Work, run: Run, skill: Skill) -> bool:
    apps = {skill.app} | {step.page.app for step in skill.walk() if step.page}
    been = [record.acting.app for record in run.steps_of(work.index)]
    last = next((app for app in reversed(been) if app in apps), skill.app if been else "")
    now = run.watch.screen.app
    return bool(last) and now != last and now != skill.app and reopen(work, run, last)


def go_to_start(work: Work, run: Run, skill: Skill) -> bool:
    """From elsewhere in the skill's app: by the map where it knows a way, else by a restart."""
    first = next((step.page for step in skill.steps if step.page and not step.open_app), None)
    # Past a step that cannot be taken again, leaving would only lose the cashier's page.
    if (work.cursor and work.cursor.floor) or (
        first and first.same_page(run.watch.screen.signature)
    ):
        return False
    if first and not _count(work, run, "close_app"):
        # Going back keeps a round's place in its list, and costs no search of a growing map.
        inside = run.watch.screen.app == first.app
        if run.order.round and inside and _count(work, run, "press") < MOST_BACKS:
            work.queue = [Pending(call=BACK, source="recovery")]
            return True
        work.heading = first
        if follow_map(work, run):
            return True
    if not skill.steps[0].open_app or _count(work, run, "close_app"):
        return False
    return restart(work, run, skill.steps[0].open_app, "The app is not where the skill starts.")


def look_further(work: Work, run: Run, skill: Skill) -> bool:
    """A phone on its side shows less of a page, so the due step's target may be further down."""
    screen, cursor = run.watch.screen, work.cursor
    step, scroller = cursor and cursor.due(skill), screen.scroller()
    if not (cursor and step and step.target and scroller and screen.size[0] > screen.size[1]):
        return False
    if not (cursor.search.scrolls or step.page is None or is_near_page(step.page, screen)):
        return False
    act = scroll_on(scroller, "down", cursor, screen, MOST_LOOKS)
    if act:
        run.journal.append(Recovering(level=1, cause="The display has turned and shows less."))
        work.queue = [Pending(call=act.call, source="recovery", changes=False, then=act.then)]
    return act is not None


def show_result(work: Work, run: Run, skill: Skill) -> bool:
    """The work is done and the app has started anew: the last tap may lead there from here too."""
    screen, cursor, step = run.watch.screen, work.cursor, skill.steps[-1]
    if not (cursor and 0 < cursor.floor < len(skill.steps) <= cursor.at + 1 and step.tap):
        return False
    locator = cursor.filled(step).tap
    element = screen.find(locator) if locator and screen.app == skill.app else None
    if element is None or step.final or _count(work, run, "tap"):
        return False
    run.journal.append(Recovering(level=3, cause="The skill's last step is within reach."))
    call, then = (
        Call(action="tap", target=Target.of(screen, element)),
        cursor.but(at=len(skill.steps)),
    )
    work.queue = [Pending(call=call, source="recovery", then=then)]
    return True


def app_of(work: Work, run: Run) -> str:
    """The app that the goal is pursued in."""
    if work.skills and (app := run.skill(work.skills[0]).app):
        return app
    calls = [record.acting for record in run.steps_of(work.index)]
    opened = [str(acting.call.args["app"]) for acting in calls if acting.call.action == "open_app"]
    if opened:
        return opened[-1]
    apps = [acting.app for acting in calls] or [run.watch.screen.app]
    return max(reversed(apps), key=apps.count)


def start_over(work: Work, run: Run, cause: str) -> None:
    """Restart the app, then head for where things last went well."""
    app = app_of(work, run)
    restart(work, run, app, cause)
    if work.skills and not any(record.acting.lasting for record in run.steps_of(work.index)):
        work.cursor = replay.start(run.skill(work.skills[0]), work.slots, run.today)
    else:
        work.heading = _last_good_screen(work, run, app)


def carry_over(earlier: Work, work: Work) -> None:
    """What a new plan keeps of the try before it. The skill has had its chances."""
    work.queue, work.notes, work.warning = earlier.queue, earlier.notes, earlier.warning
    if earlier.skills:
        work.cursor = None


def after_unseen_commit(work: Work, run: Run, sent: Committing) -> None:
    """Nothing shows whether it went through, and only a person's fresh yes may send it again."""
    question = (
        f"“{sent.commit.control}” was sent at step {sent.step}, and nothing shows that the task is"
        " done. Check on the phone. Go on, which may send it a second time?"
    )
    asked, events = consent.approval(sent.commit, question), run.journal.events
    if not tries_since(events, run.journal.last(Started)):
        # It may have come through while the run was paused, or the person has finished it.
        return
    since = events[events.index(sent) :]
    yeses = [each for each in since if isinstance(each, Answered) and each.subject == asked.subject]
    if not yeses or tries_since(events, yeses[-1]) > 1:
        run.ask(asked)
    origin = run.journal.steps[sent.step - 1].acting.origin
    if work.cursor and origin:
        # The yes is for this step. An order that was placed before it stays placed.
        done = [each.acting.origin for each in run.steps_of(work.index) if each.acting.lasting]
        floor = max((each[0] + 1 for each in done if each and each[0] < origin[0]), default=0)
        work.cursor = work.cursor.but(at=origin[0], floor=floor, left="", rewinds=0)


def tries_since(events: Sequence[Event], mark: Event | None) -> int:
    later = takewhile(lambda event: event is not mark, reversed(events))
    return sum(isinstance(event, Trying) for event in later)


def _last_good_screen(work: Work, run: Run, app: str) -> Signature | None:
    for record in reversed(run.steps_of(work.index)):
        acting = record.acting
        own = acting.source in ("explored", "replayed", "healed")
        if own and record.verdict == "success" and acting.app == app and acting.content:
            return run.journal.screen(acting.before).signature
    return None


def follow_map(work: Work, run: Run) -> bool:
    """One step towards the screen that the try is heading for."""
    screen = run.watch.screen
    walked = sum(record.acting.source == "recovery" for record in repeats.of_try(work, run))
    call = None
    if work.heading and not work.heading.same_page(screen.signature) and walked < MOST_MAP_STEPS:
        call = run.memory.maps.way(screen, work.heading)
    if call is None:
        work.heading = None
        return False
    run.journal.append(Recovering(level=3, cause="The app map knows a way from here."))
    work.queue = [Pending(call=call, source="recovery")]
    return True
