"""The way through a skill: the move that is due, and the step that a screen belongs to."""

from dejatap.actions.call import Call
from dejatap.language.dates import months_in
from dejatap.screen import Screen, fold
from dejatap.screen.obstacles import obstacle
from dejatap.skills.replay.cursor import (
    Act,
    Cursor,
    Finished,
    Judge,
    Misfit,
    Move,
    Picture,
    Search,
)
from dejatap.skills.replay.seeing import (
    is_entered,
    is_launcher,
    is_near_page,
    is_page,
    is_picked,
    quote,
    switch_state,
    times_met,
)
from dejatap.skills.replay.turn import Outcome, Turn
from dejatap.skills.skill import Skill
from dejatap.skills.steps import Step
from dejatap.skills.wording import names_in

# An app may restart or lose a tap. A replay that goes back more often is going round in circles.
MOST_REWINDS = 2


def next_move(skill: Skill, cursor: Cursor, screen: Screen, picture: Picture) -> Move:
    """What the due step does on this screen, if it fits."""
    if cursor.left == screen.digest:
        return Misfit("the last step changed nothing")
    if _already_set(skill, cursor, screen) and isinstance(
        end := _finish(skill, cursor, screen, picture), Finished
    ):
        return end
    while step := cursor.due(skill):
        outcome = _opening(skill, cursor, step, screen) or _turn(skill, cursor, screen, picture)
        if isinstance(outcome, Misfit) and step.optional:
            outcome = cursor.advanced(skill)
        if not isinstance(outcome, Cursor):
            return outcome
        cursor = outcome
    return _finish(skill, cursor, screen, picture)


def rejoin(skill: Skill, cursor: Cursor, screen: Screen, picture: Picture) -> Cursor | None:
    """The cursor at the step that this screen is certainly at, if there is one."""
    if cursor.left != screen.digest:
        cursor = cursor.but(left="")
        if ahead := _ahead(skill, cursor, screen, picture):
            return ahead
    return _behind(skill, cursor, screen, picture)


def fitness(skill: Skill, cursor: Cursor, screen: Screen) -> float:
    """The share of the steps on the skill's first page that have their target on this screen."""
    fits = []
    for step in skill.steps:
        if step.page and step.target:
            target = cursor.filled(step).target
            fits.append(bool(target and is_near_page(step.page, screen) and screen.find(target)))
        if fits and step.effect in ("page", "dialog", "app"):
            break
    return sum(fits) / len(fits) if fits else 0


def overtaken(skill: Skill, cursor: Cursor, before: Screen, picture: Picture) -> Cursor:
    """The cursor once the reasoner has itself made a commit, or added to a cart, on `before`.

    Where that is the due step, the replay goes on after it. Otherwise it makes no more of them.
    """
    step = cursor.due(skill)
    met = tuple(int(times_met(cursor.filled(sign), before, picture)) for sign in skill.done_when)
    if step is None or not step.final:
        return cursor.but(floor=len(skill.steps), barred=True, helped=True, before_commit=met)
    then = cursor.advanced(skill).but(floor=cursor.at + 1, left="")
    return then.but(before_commit=met) if step.commit else then


def _turn(skill: Skill, cursor: Cursor, screen: Screen, picture: Picture) -> Outcome:
    step = cursor.due(skill)
    assert step is not None
    if step.for_each is None:
        unknown = [n for text in step.texts() for n in names_in(text) if not cursor.values.get(n)]
        if unknown:
            return Misfit(f"there is no value for {unknown[0]}")
        if month := _other_month(step, cursor, screen):
            return Misfit(f"the calendar is not at month {month}")
    return Turn(skill, cursor, cursor.filled(step), screen, picture).outcome()


def _other_month(step: Step, cursor: Cursor, screen: Screen) -> int | None:
    """The month that a step needs, if it picks a day by its number and the screen has another."""
    shown = months_in(screen.texts()) if cursor.months else set()
    for name in (name for text in step.texts() for name in names_in(text)):
        month, current = cursor.months.get(name, (0, True))
        if month and not (month in shown if shown else current):
            return month
    return None


def _opening(skill: Skill, cursor: Cursor, step: Step, screen: Screen) -> Act | None:
    """A skill that begins inside its app opens it when another is in front."""
    app = step.page.app if step.page else skill.app
    anywhere = step.open_app or step.close_app or step.do or step.optional or step.press == "home"
    if cursor.opened or anywhere or not app or screen.app in (app, ""):
        return None
    if any(not earlier.optional for earlier in skill.steps[: cursor.at]):
        return None
    call = Call(action="open_app", args={"app": app})
    if is_launcher(app) and app != skill.app:
        call = Call(action="press", args={"key": "home"})
    return Act(call, (), cursor.but(opened=True), changes=True)


def _finish(skill: Skill, cursor: Cursor, screen: Screen, picture: Picture) -> Finished | Misfit:
    signs = [cursor.filled(sign) for sign in skill.done_when]
    if not signs:
        return Misfit("the skill does not say when it is done")
    if (found := obstacle(screen)) and found.kind in ("error", "offline"):
        return Misfit(f"the app says “{found.text}”")
    met = []
    for sign in signs:
        met.append(times_met(sign, screen, picture))
        if not met[-1]:
            return Misfit(f"not done, going by: {sign.describe()}")
    before = cursor.before_commit
    if before is not None and not any(now > then for now, then in zip(met, before, strict=False)):
        return Misfit("the screen shows nothing that it did not show before the commit")
    answers = [value for _, value in cursor.notes]
    if skill.steps[-1].read:
        answers = answers[-1:]
    evidence = [
        quote(sign, screen) for sign in signs if not (sign.page or sign.rows) or len(signs) == 1
    ]
    evidence = list(dict.fromkeys(evidence))
    return Finished(evidence, answers[0] if len(answers) == 1 else answers or None)


def _already_set(skill: Skill, cursor: Cursor, screen: Screen) -> bool:
    """Whether all that is left to do is to bring switches into a state that the signs check."""
    if skill.commits or not any(sign.is_on or sign.is_off for sign in skill.done_when):
        return False
    return all(
        (step.tap and step.effect is None)
        or step.open_app
        or _may_skip(skill, cursor.but(at=at, inner=None), screen)
        for at, step in enumerate(skill.steps[cursor.at :], cursor.at)
    )


def _ahead(skill: Skill, cursor: Cursor, screen: Screen, picture: Picture) -> Cursor | None:
    """The earliest step that fits, since taking a step again is safer than leaving it out."""
    here, skipped = cursor, False
    while step := here.due(skill):
        outcome = _turn(skill, here, screen, picture)
        if isinstance(outcome, Cursor):
            if step.for_each or step.choose:
                return here if step.page or not skipped else None
            here = outcome
        elif _is_certain(step, outcome, here, screen, skipped):
            return here
        elif _may_skip(skill, here, screen):
            here, skipped = here.advanced(skill), skipped or not step.optional
        else:
            return None
    if skipped and not _is_where_it_leads(skill, cursor, screen):
        return None
    return here if isinstance(_finish(skill, here, screen, picture), Finished) else None


def _is_where_it_leads(skill: Skill, cursor: Cursor, screen: Screen) -> bool:
    """A last tap that was left out: its signs may be labels that the app's other pages have too."""
    step = cursor.filled(skill.steps[-1])
    name = step.tap and step.effect == "page" and (step.tap.text or step.tap.desc)
    telling = any(sign.page or sign.is_on or sign.is_off for sign in skill.done_when)
    telling |= any(names_in(text) for sign in skill.done_when for text in sign.texts())
    return not name or telling or cursor.helped or is_picked(screen, name)


def _behind(skill: Skill, cursor: Cursor, screen: Screen, picture: Picture) -> Cursor | None:
    due = cursor.due(skill)
    lost = cursor.left == screen.digest
    if cursor.rewinds >= MOST_REWINDS or cursor.inner is not None or cursor.rounds:
        return None
    if not lost and due and due.page and is_page(due.page, screen):
        return None
    first = max(cursor.floor, cursor.at - 1 if lost else 0)
    for at in range(first, cursor.at):
        step = skill.steps[at]
        if step.for_each or not (is_page(step.page, screen) if step.page else step.tap):
            continue
        back = cursor.but(at=at, left="", search=Search(), rewinds=cursor.rewinds + 1)
        outcome = _turn(skill, back, screen, picture)
        if _is_certain(step, outcome, back, screen, moved=True):
            return back
    return None


def _is_certain(step: Step, outcome: Outcome, cursor: Cursor, screen: Screen, moved: bool) -> bool:
    if not isinstance(outcome, Act | Judge):
        return False
    if isinstance(outcome, Act) and outcome.then.origin == cursor.origin:
        # It would only scroll in search of its target: that is worth one try, on a known page.
        fresh = cursor.search == Search() or bool(step.choose)
        return fresh and (step.page is not None or not moved)
    if step.target or not moved or (step.tap_at and step.tap_at.picture):
        return True
    return step.page is not None and step.page.same_page(screen.signature)


def _may_skip(skill: Skill, cursor: Cursor, screen: Screen) -> bool:
    """Whether leaving the step out loses nothing: it only leads somewhere, or its work shows."""
    written = cursor.due(skill)
    assert written is not None
    step = cursor.filled(written)
    if step.final:
        return not step.commit and _was_stood_in_for(skill, cursor, screen)
    if step.type:
        return is_entered(screen, step.type.text)
    if switch := step.set_on or step.set_off:
        return switch_state(screen, switch) is (step.set_on is not None)
    if step.picks:
        return is_picked(screen, step.picks)
    if step.open_app:
        return screen.app == step.open_app.partition("/")[0]
    if step.tap_at or step.swipe or (step.target and step.effect is None and not step.call):
        # Nothing says whether such a step leads somewhere or chooses something.
        name = step.target and (step.target.row or step.target.text or step.target.desc)
        fixed = step.target == written.target
        done = fixed and (cursor.helped or _is_outrun(skill, cursor, screen))
        return done or bool(name and is_picked(screen, name))
    moves = ("tap", "long_press", "press", "scroll", "scroll_to", "wait", "hide_keyboard")
    return step.kind in moves


def _was_stood_in_for(skill: Skill, cursor: Cursor, screen: Screen) -> bool:
    """Whether the reasoner has reached the page that the step leads to, by a renamed button."""
    step, then = cursor.due(skill), cursor.advanced(skill).due(skill)
    leads_on = step is not None and step.effect == "page" and cursor.helped
    return leads_on and then is not None and then.page is not None and is_page(then.page, screen)


def _is_outrun(skill: Skill, cursor: Cursor, screen: Screen) -> bool:
    """Whether only typing or the end comes next, and nothing typed still waits to be sent."""
    then = cursor.advanced(skill).due(skill)
    if then is not None:
        return then.type is not None and then.target is not None
    typed = {fold(cursor.filled(step.type).text) for step in skill.walk() if step.type}
    return not any(e.editable and e.focused and fold(e.value) in typed for e in screen.elements)
