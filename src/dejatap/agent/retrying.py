"""What the Master makes of a try that failed: the next one, or the end."""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from dejatap.agent import consent, learning
from dejatap.agent.moves import View
from dejatap.agent.policies import recovery, skill
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Supervision, Work
from dejatap.language.tasks import read
from dejatap.runs.events import Answered, Committing, Event, Recovering, Reflected, Started, Trying
from dejatap.screen import Signature, fold
from dejatap.skills.program.execution import rewound


def next_try(state: Supervision, run: Run) -> Work:
    assert state.work
    again = state.work.but(outcome=None, idle=0, waited="", following=True, queue=[])
    sent = [record.committing for record in run.steps_of(state.index) if record.committing]
    exhausted = state.attempt >= run.settings.max_failures
    # A person may grant more tries after a commit, but not without end.
    tries = _tries_since(run.journal.events, run.journal.last(Started))
    granted = tries < 2 * run.settings.max_failures
    if sent and granted and not run.handled.settles() and (exhausted or not run.mode.has_model):
        again = _after_unseen_commit(again, run, sent[-1])
    elif exhausted:
        raise _giving_up(state, run)
    again = again.but(
        attempt=state.attempt + 1,
        advice=list(dict.fromkeys([*again.advice, *state.advice])),
        warning=f"The last try failed: {state.failure}",
    )
    # A review that says what is missing needs no restart, and after a commit nothing starts over.
    if not (sent or state.review):
        return _started_over(again, run, state.failure)
    run.journal.append(Recovering(level=1, cause=state.failure))
    return again.but(cursor=None, answers=None) if state.review and run.mode.has_model else again


def unresolved(run: Run) -> list[str]:
    """Earlier runs that left a commit open, of this skill with these values in any words."""

    def is_same(other: str) -> bool:
        if read(other).key == read(run.order.task).key:
            return True
        ours, theirs = run.memory.recall(run.order.task), run.memory.recall(other)
        if not (ours.skill and theirs.skill and ours.skill.name == theirs.skill.name):
            return False
        if ours.verdict == theirs.verdict == "replay":
            return _folded(ours.slots.values()) == _folded(theirs.slots.values())
        # A new wording has no values yet, so it is the same if it holds those of the other.
        known, text = (ours, other) if ours.slots else (theirs, run.order.task)
        return "replay" in (ours.verdict, theirs.verdict) and all(
            value in fold(text) for value in _folded(known.slots.values())
        )

    tasks = run.archive.unresolved(run.journal)
    same = set(filter(is_same, set(tasks.values())))
    return [earlier for earlier, task in tasks.items() if task in same]


def _folded(values: Iterable[str]) -> list[str]:
    return sorted(map(fold, values))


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


def carry_over(earlier: Work, work: Work) -> Work:
    """What a new plan keeps of the try before it. The skill has had its chances."""
    work = work.but(queue=earlier.queue, notes=earlier.notes, warning=earlier.warning)
    return work.but(cursor=None, answers=None) if earlier.skills else work


def _started_over(work: Work, run: Run, cause: str) -> Work:
    """Restart the app, then head for where things last went well."""
    app = app_of(work, run)
    if queue := recovery.restart(View(work, run), app):
        run.journal.append(Recovering(level=2, cause=cause))
    if work.answers is not None:
        # The program has had its own fresh start.
        work = work.but(answers=None)
    elif (
        work.skills
        and not run.skill(work.skills[0]).program
        and not any(record.acting.lasting for record in run.steps_of(work.index))
    ):
        return work.but(queue=queue, cursor=skill.start(run.skill(work.skills[0]), work, run))
    return work.but(queue=queue, heading=_last_good_screen(work, run, app))


def _last_good_screen(work: Work, run: Run, app: str) -> Signature | None:
    for record in reversed(run.steps_of(work.index)):
        acting = record.acting
        # The page that an app happened to be left on is none that this run chose.
        own = (
            acting.source in ("explored", "replayed", "healed") and acting.call.action != "open_app"
        )
        if own and record.verdict == "success" and acting.app == app and acting.content:
            return run.journal.screen(acting.before).signature
    return None


def _after_unseen_commit(work: Work, run: Run, sent: Committing) -> Work:
    """Nothing shows whether it went through, and only a person's fresh yes may send it again."""
    question = (
        f"“{sent.commit.control}” was sent at step {sent.step}, and nothing shows that the task is"
        " done. Check on the phone. Go on, which may send it a second time?"
    )
    asked, events = consent.approval(sent.commit, question), run.journal.events
    if not _tries_since(events, run.journal.last(Started)):
        # It may have come through while the run was paused, or the person has finished it.
        return work
    since = events[events.index(sent) :]
    yeses = [each for each in since if isinstance(each, Answered) and each.subject == asked.subject]
    if not yeses or _tries_since(events, yeses[-1]) > 1:
        run.ask(asked)
    acting = run.journal.steps[sent.step - 1].acting
    if work.answers is not None:
        return work.but(answers=rewound(work.answers, acting.before))
    origin = acting.origin
    if not (work.cursor and origin):
        return work
    # The yes is for this step. An order that was placed before it stays placed.
    done = [each.acting.origin for each in run.steps_of(work.index) if each.acting.lasting]
    floor = max((each[0] + 1 for each in done if each and each[0] < origin[0]), default=0)
    return work.but(cursor=work.cursor.but(at=origin[0], floor=floor, left="", rewinds=0))


def _tries_since(events: Sequence[Event], mark: Event | None) -> int:
    later = takewhile(lambda event: event is not mark, reversed(events))
    return sum(isinstance(event, Trying) for event in later)


def _giving_up(state: Supervision, run: Run) -> Halt:
    assert state.plan and state.work
    if state.work.skills:
        followed = run.skill(state.work.skills[0])
        run.memory.skills.record(followed, False, learning.app_version(run, followed.app))
    run.journal.append(Recovering(level=5, cause=state.failure))
    goals = [goal.text for goal in state.plan.goals]
    reflected = run.journal.last(Reflected)
    advice = (
        "Look at the screen that it ended on. If nothing is amiss there, give it a model with"
        " --model, so that it can find another way."
    )
    if run.mode.has_model:
        advice = reflected.instead if reflected else "Word the task more exactly, or add a hint."
    return Halt(
        "failed" if run.mode.has_model or run.order.round else "stopped",
        f"Gave up after {state.attempt} tries: {state.failure}\n"
        f"Done: {'; '.join(goals[: state.index]) or 'nothing'}\n"
        f"Not done: {'; '.join(goals[state.index :])}\n"
        f"What to try: {advice}",
    )
