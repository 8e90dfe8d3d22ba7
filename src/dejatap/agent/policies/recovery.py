"""Ways back to known ground that need no model.

They are tried in order when a skill does not fit the screen, the least drastic first. A new one is
a function in `RECOVERIES`, and in `FOR_PROGRAMS` too if it needs no place in a list of steps:

    def go_back_once(view: View) -> Move:
        if _count(view, "press"):  # each needs a limit, or the run goes in circles
            return Pass()
        return Do([pending(BACK, "recovery")], events=[Recovering(level=1, cause="Why.")])

The guard lets a step from "recovery" through only if it is safe; `state.Pending` has its options.
`Recovering` tells the user: level 0 waits, 1 tries again or goes back, 2 restarts the app, and
3 goes to a known screen. The functions after the lists are moves that other policies share.
"""

from collections.abc import Sequence

from dejatap.actions.call import Call, Target
from dejatap.agent.moves import Do, Move, Pass, Policy, View, Wait, first_of
from dejatap.agent.state import BACK, Pending, pending
from dejatap.runs.events import Event, Judged, Recovering
from dejatap.screen import Signature
from dejatap.skills.program.execution import LOOKING, rewound
from dejatap.skills.replay.lists import scroll_on
from dejatap.skills.replay.seeing import is_near_page

MOST_REOPENINGS = 2
MOST_RETAKES = 2
MOST_MAP_STEPS = 8
# An upright page is about this many screenfuls on its side.
MOST_LOOKS = 4
# One for the keyboard, and two for the pages that a round has opened.
MOST_BACKS = 3


def recover(view: View) -> Move:
    move = first_of(RECOVERIES if view.misfit else [follow_map], view)
    return Pass(work=view.work.but(heading=None)) if isinstance(move, Pass) else move


def return_to_app(view: View) -> Move:
    skill, now = view.skill, view.screen.app
    apps = {skill.app} | {step.page.app for step in skill.walk() if step.page}
    apps |= {page.app for page in skill.pages}
    been = [record.acting.app for record in view.run.steps_of(view.work.index)]
    last = next((app for app in reversed(been) if app in apps), skill.app if been else "")
    return reopen(view, last) if last and now not in (last, skill.app) else Pass()


def follow_map(view: View, heading: Signature | None = None) -> Move:
    """One step towards the screen that the try is heading for."""
    heading = heading or view.work.heading
    walked = sum(record.acting.source == "recovery" for record in view.steps)
    if not heading or heading.same_page(view.screen.signature) or walked >= MOST_MAP_STEPS:
        return Pass()
    if (call := view.run.memory.maps.way(view.screen, heading)) is None:
        return Pass()
    cause = Recovering(level=3, cause="The app map knows a way from here.")
    return Do(
        [pending(call, "recovery", opens=True)], work=view.work.but(heading=heading), events=[cause]
    )


def look_further(view: View) -> Move:
    """A phone on its side shows less of a page, so the due step's target may be further down."""
    screen, cursor = view.screen, view.work.cursor
    step, scroller = cursor and cursor.due(view.skill), screen.scroller()
    if not (cursor and step and step.target and scroller and screen.size[0] > screen.size[1]):
        return Pass()
    if not (cursor.search.scrolls or step.page is None or is_near_page(step.page, screen)):
        return Pass()
    if (act := scroll_on(scroller, "down", cursor, screen, MOST_LOOKS)) is None:
        return Pass()
    cause = Recovering(level=1, cause="The display has turned and shows less.")
    return Do([pending(act.call, "recovery", changes=False, then=act.then)], events=[cause])


def show_result(view: View) -> Move:
    """The work is done and the app has started anew: the last tap may lead there from here too."""
    screen, cursor, skill = view.screen, view.work.cursor, view.skill
    if not (cursor and 0 < cursor.floor < len(skill.steps) <= cursor.at + 1):
        return Pass()
    locator = cursor.filled(skill.steps[-1]).tap
    element = screen.find(locator) if locator and screen.app == skill.app else None
    if element is None or skill.steps[-1].final or _count(view, "tap"):
        return Pass()
    call = Call(action="tap", target=Target.of(screen, element))
    cause = Recovering(level=3, cause="The skill's last step is within reach.")
    return Do(
        [pending(call, "recovery", opens=True, then=cursor.but(at=len(skill.steps)))],
        events=[cause],
    )


def go_to_start(view: View) -> Move:
    """From elsewhere in the skill's app: by the map where it knows a way, else by a restart."""
    skill, cursor, screen = view.skill, view.work.cursor, view.screen
    first = next((step.page for step in skill.steps if step.page and not step.open_app), None)
    # Beyond a step that cannot be taken again, leaving would only lose the cashier's page.
    if is_underway(view) or (cursor and cursor.floor) or _count(view, "close_app"):
        return Pass()
    if first and first.same_page(screen.signature):
        return Pass()
    if first:
        # Going back keeps a round's place in its list, and costs no search of a growing map.
        inside = screen.app == first.app
        if view.run.mode.in_loop and inside and _count(view, "press") < MOST_BACKS:
            return Do([pending(BACK, "recovery")])
        if not isinstance(move := follow_map(view, first), Pass):
            return move
    steps = restart(view, skill.steps[0].open_app or "")
    cause = Recovering(level=2, cause="The app is not where the skill starts.")
    return Do(steps, work=view.work.but(heading=None), events=[cause]) if steps else Pass()


def take_again(view: View) -> Move:
    """Something cut in at a program's last step, and that step's target is in view again."""
    work, screen = view.work, view.screen
    own = [r for r in view.steps if r.acting.source == "replayed"]
    steps = [r for r in own if r.acting.call.action not in LOOKING]
    if not (steps and work.answers and work.before_step is not None):
        return Pass()
    last = steps[-1].acting
    since = view.run.journal.steps[last.step :]
    cut_in = any(r.acting.source in ("recovery", "dismissal") for r in since)
    helped = any(r.acting.source == "healed" for r in since)
    tries = sum(
        r.acting.call.describe() == last.call.describe() for r in steps[-MOST_RETAKES - 1 :]
    )
    in_view = screen.app == last.app and last.call.target and last.call.target.find(screen)
    if last.lasting or helped or not (cut_in and in_view) or tries > MOST_RETAKES:
        return Pass()
    cause = Recovering(level=1, cause=f"Something cut in at {last.call.describe()}.")
    again = work.but(answers=work.answers[: work.before_step], before_step=None)
    return Wait(work=again, events=[cause])


RECOVERIES: Sequence[Policy] = (return_to_app, follow_map, look_further, show_result, go_to_start)
FOR_PROGRAMS: Sequence[Policy] = (return_to_app, take_again)


def go_home(view: View) -> Move:
    """When an app did not open, what is in front may let go only for the launcher."""
    step, last = view.work.taken, view.last
    opened = step and step.call.action == "open_app" and step.source == "replayed"
    failed = opened and last and last.acted and last.acted.verdict != "success"
    if not failed or "press" not in view.run.actions or _count(view, "press"):
        return Pass()
    return Do([pending(Call(action="press", args={"key": "home"}), "recovery")])


def reopen(view: View, app: str) -> Move:
    if "open_app" not in view.run.actions or _count(view, "open_app") > MOST_REOPENINGS:
        return Pass()
    return Do(
        [_on_app("open_app", app)], events=[Recovering(level=2, cause=f"The run left {app}.")]
    )


def restart(view: View, app: str) -> list[Pending]:
    actions = ("close_app", "open_app")
    possible = app and all(action in view.run.actions for action in actions)
    return [_on_app(action, app) for action in actions] if possible else []


def take_back(view: View, cause: str) -> Do:
    """Go back from where the last replayed step led, to take it again."""
    work = view.work
    last = next(r for r in reversed(view.run.journal.steps) if r.acting.source == "replayed")
    events: list[Event] = [
        Judged(step=last.acting.step, verdict="wrong", cause=cause),
        Recovering(level=1, cause=cause),
    ]
    answers = work.answers and rewound(work.answers, last.acting.before)
    again = work.but(cursor=work.earlier or work.cursor, answers=answers, following=True)
    return Do([pending(BACK, "recovery")], work=again, events=events)


def step_back(view: View) -> Move:
    """With no reasoner to ask: undo a step that may have hit its neighbour, to take it again."""
    steps = view.steps
    taken = [record for record in steps if record.acting.source == "replayed"]
    backs = sum(record.acting.source == "recovery" for record in steps)
    if not taken or taken[-1].acting.lasting or taken[-1].verdict == "no_change":
        return Pass()
    reopened = steps[-1].acting.call.action == "open_app" and steps[-1] is not taken[-1]
    before = view.run.journal.screen(taken[-1].acting.before)
    if backs >= MOST_BACKS or reopened or view.screen.signature.same_page(before.signature):
        return Pass()
    return take_back(view, "The last step led to an unknown screen.")


def is_underway(view: View) -> bool:
    """Whether the skill has done more in this try than open its app."""
    replayed = (r.acting.call.action for r in view.steps if r.acting.source == "replayed")
    return any(action != "open_app" for action in replayed)


def _on_app(action: str, app: str) -> Pending:
    return pending(Call(action=action, args={"app": app}), "recovery", changes=False)


def _count(view: View, action: str) -> int:
    """How often this try has taken that action in order to recover."""
    return sum((r.acting.source, r.acting.call.action) == ("recovery", action) for r in view.steps)
