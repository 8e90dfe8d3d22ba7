"""The guard's place in the loop: find the target afresh, then let the step through or not.

Every step comes to `rule_on` before it is sent. These are the ways in which it may not get through.

The run halts (`_check_limits`): it was told to stop, or is out of steps, time, tokens or disk.
It also halts before it would send a password that the app has just refused (`passwords.check`).

The step is dropped, and the run decides anew. After several in a row it is stuck.
- A person has used the phone, so the goal may be reached already: `hands.look`.
- Its action, app, link or secret is not to be had: `_completed`.
- The screen has moved on, the target is gone, or an earlier round had that item: `_aim`.
- It may only look, and is not known to be safe: `rule_on`.
- A field holds something else than was typed into it: `_check_typed`.

The step is held for a person's yes (`_obey`). `unused_yes` says how long one is good for.
- An unknown control stands in a risky place, or was sent before: `_doubt`. What is known of it
  comes from `guard.classify`, and what the model or a person has said from `settling.risk_of`.
- A program takes a step that it was never seen to take: `_first_time`.
- A commit is not allowed, does not fit the task, is over the limit, or may have been done by hand
  (`hands.doubts`): `guard.rule` says `Ask`.
- A commit would go a second time: `guard.rule` says `Repeat`, or `_retry_of` for the app's own
  "try again". The Reviewer looks first: until it has, the goal ends as unsure.

The goal ends (`_obey`).
- The step would leave the apps that are allowed: `guard.rule` says `Refuse`.
- It would send to an item of an earlier round: `_is_for_handled`.
- It is to dismiss a pop-up, and would commit.

The guard itself is a pure function. `_wanted` and `_ledger` read its inputs from the journal.
"""

from dataclasses import dataclass
from decimal import Decimal

from dejatap import guard
from dejatap.actions.call import Call
from dejatap.actions.watch import names_in
from dejatap.agent import hands, links, moves, passwords, settling
from dejatap.agent.moves import Finish, Move, Pass, View, Wait, stuck
from dejatap.agent.run import OutOfSteps, Run
from dejatap.agent.state import MOST_IDLE, Cleared, Outcome, Pending, Work
from dejatap.errors import ActionError
from dejatap.guard import (
    Ask,
    Changes,
    Commit,
    Go,
    Ledger,
    Refuse,
    Repeat,
    Risk,
    Safe,
    Unknown,
    Wanted,
)
from dejatap.guard.gestures import TAPS, gesture_of
from dejatap.runs.events import Acting, Answered, Asked, Committing, Moved, Noted, Reviewed
from dejatap.screen import Element, Screen, compare
from dejatap.screen.obstacles import obstacle, retries

# Between placing an order and paying for it there may be a pop-up, a wait or a choice of card.
MOST_STEPS_WITHIN_COMMIT = 3
_ELSEWHERE = ("page", "dialog", "app")


@dataclass(frozen=True)
class Through:
    """The step may be sent."""

    step: Pending
    cleared: Cleared


def rule_on(view: View) -> Through | Move:
    """Let the next step through, or say what happens in its place."""
    work, run, step = view.work, view.run, view.work.queue[0]
    _check_limits(run)
    if not isinstance(looked := hands.look(view), Pass):
        return Wait(work=work.but(queue=[], outcome=None)) if _asks(looked) else looked
    try:
        step, seen = step.but(call=_completed(step.call, run)), view.screen
        element = _aim(step, run, run.journal.screen(step.on) if step.on else None)
        risk = settling.risk_of(view, step, element)
        weighty = isinstance(risk, Commit) or (isinstance(risk, Unknown) and risk.place)
        if (run.watch.still() if weighty else view.screen) is not seen:
            # An amount may still have been loading, or the model took its time: judge afresh.
            element = _aim(step, run, seen)
            if compare(seen, view.screen).kind != "none":
                risk = settling.risk_of(view, step, element)
        if step.may == "look" and not isinstance(risk, Safe):
            raise ActionError(f"{step.call.describe()} might change something, so it was not done.")
        if not isinstance(risk, Safe) and step.call.action != "type" and step.may != "dismiss":
            _check_typed(run)
    except ActionError as error:
        dropped = work.but(queue=[], warning=str(error), heading=None, idle=work.idle + 1)
        if work.errand or dropped.idle > MOST_IDLE:
            return Finish(stuck(str(error)), work=dropped)
        return Wait(work=dropped.but(outcome=None))
    passwords.check(view, step)
    return _obey(view, step, risk, element)


def _asks(move: Move) -> bool:
    """Such a question is for `decide`, which gets to it once the queue is dropped."""
    return isinstance(move, moves.Ask)


def _first_time(call: Call, ruling: object, run: Run) -> Asked | None:
    """Text on a screen may have steered what a model wrote, so --allow does not hold here."""
    action = run.actions.get(call.action)
    text = f"The skill has never been seen to do this: {call.describe()}. Go on?"
    asked = Asked(wants="approval", text=text, subject=f"step {len(run.journal.steps) + 1}")
    if isinstance(ruling, Go) and ruling.commit:
        asked = approval(ruling.commit, text)
    elif not isinstance(ruling, Go) or action is None or action.touches_device:
        return None
    return None if asked.subject in unused_yes(run) else asked


def _aim(step: Pending, run: Run, decided_on: Screen | None) -> Element | None:
    """The step's element on the latest reading. Raises where the step no longer makes sense."""
    call, screen = step.call, run.watch.screen
    element = call.target.find(screen) if call.target else None
    if decided_on and _moved_on(call, decided_on, screen):
        raise ActionError(f"The screen changed before {call.describe()}, so it was not done.")
    if call.target and element is None:
        raise ActionError(f"The target of {call.describe()} is not on the screen, or is twice.")
    if run.handled.holds(call, screen):
        raise ActionError("An earlier round dealt with that item. Pick another.")
    return element


def _obey(view: View, step: Pending, risk: Risk, element: Element | None) -> Through | Move:
    run, may_commit = view.run, step.may != "dismiss"
    ruling = _ruling(view, step, risk, element)
    control = risk.key if isinstance(risk, Unknown) else ""
    doubt = _doubt(view, step, risk, element) if ruling == Go() else None
    if doubt and doubt.subject not in unused_yes(run):
        return moves.Ask(doubt)
    if step.unproven and (asked := _first_time(step.call, ruling, run)):
        return moves.Ask(asked)
    match ruling:
        case Refuse(reason):
            return Finish(Outcome(kind="refused", reason=reason), events=[Noted(text=reason)])
        case _ if _is_for_handled(ruling.commit, run):
            reason = "An earlier round dealt with the item that is open."
            return Finish(stuck(reason), events=[Noted(text=reason)])
        case Go(commit, cost) if may_commit or not commit:
            run.aim = (len(run.journal.steps) + 1, element)
            return Through(step, _cleared(run.aim[0], step, commit or risk).but(cost=cost))
        case Repeat(commit, _) if not view.work.errand and not _is_worth_asking(run):
            reason = f"{commit.control} was sent once already."
            return Finish(Outcome(kind="unsure", reason=reason))
        case Ask(commit, question) | Repeat(commit, question) if may_commit:
            return moves.Ask(approval(commit, question).model_copy(update={"control": control}))
    return Finish(stuck("The only way past this screen is a commit."))


def _doubt(view: View, step: Pending, risk: Risk, element: Element | None) -> Asked | None:
    """The question about a step that is no known commit, and may still not go unasked."""
    run, gesture = view.run, gesture_of(step.call, view.screen, element)
    if again := settling.retried(run, gesture.element if gesture.kind == "tap" else None):
        return settling.question(again, retry=True)
    if not isinstance(risk, Unknown):
        return None
    retry = settling.is_retry(view, risk, step.call, element)
    return settling.question(risk, retry) if retry or risk.place else None


def _cleared(number: int, step: Pending, risk: Risk) -> Cleared:
    match risk:
        case Commit():
            return Cleared(step=number, risk="commit", commit=risk)
        case Unknown(key=key):
            return Cleared(step=number, risk="unknown", control=key)
        case Changes(repeatable):
            lasting = not (repeatable or step.may == "dismiss")
            return Cleared(step=number, risk="changes", lasting=lasting)
    return Cleared(step=number, risk="safe", lasting=False)


def approval(commit: Commit, question: str) -> Asked:
    return Asked(wants="approval", text=question, subject=commit.fingerprint, shown=commit.shown)


def _check_typed(run: Run) -> None:
    """Nothing is sent while a field holds something else than was typed into it."""
    screen = run.watch.screen
    typed = (record for record in run.journal.steps if record.acting.call.action == "type")
    last = {each.acting.call.target and each.acting.call.target.locator.id: each for each in typed}
    for record in last.values():
        if record.acted and record.acted.verdict == "wrong":
            left = run.journal.screen(record.acted.after).focused
            field = left and screen.find(run.journal.screen(record.acted.after).locator(left))
            if left and field and field.value == left.value:
                raise ActionError(f"{record.acted.cause} Nothing is sent until it is right.")


def _check_limits(run: Run) -> None:
    run.may_go_on()
    run.archive.check_room()
    if len(run.journal.steps) >= run.settings.max_steps:
        raise OutOfSteps(run.settings.max_steps)


def _completed(call: Call, run: Run) -> Call:
    """With its app as a package or a page's address, and the commit that its action declares."""
    action = run.actions.get(call.action)
    if action is None:
        raise ActionError(f"There is no action {call.action}.")
    for name in set(names_in(str(call.args))) - set(names_in(str(run.secrets.placeholders))):
        if name in run.actions:
            raise ActionError(f"The secret from {name} is not at hand. Call {name} again.")
    update: dict[str, object] = {"commit": action.commit or call.commit}
    if call.action in ("open_app", "close_app"):
        name = str(call.args.get("app"))
        app = run.device.find_app(name)
        address = name if "/" in name else app.package
        update["args"] = {"app": app.icon or address if call.action == "open_app" else app.package}
    if call.action == links.ACTION and links.is_ours(run.actions):
        links.check(str(call.args.get("url")), run.order.task)
        update["args"] = call.args | {"app": run.device.find_app(str(call.args.get("app"))).package}
    return call.model_copy(update=update)


def _moved_on(call: Call, then: Screen, now: Screen) -> bool:
    if then is now or call.action in ("open_app", "close_app", "wait", "read"):
        return False
    kind = compare(then, now).kind
    return kind in _ELSEWHERE or (kind == "scroll" and call.action == "tap_at")


def _is_for_handled(commit: Commit | None, run: Run) -> bool:
    """A list that shifted under the tap has opened an item of an earlier round."""
    return commit is not None and commit.kind == "send" and commit.object in run.handled


def _ruling(
    view: View, step: Pending, risk: Risk, element: Element | None
) -> Go | Ask | Repeat | Refuse:
    run, call, screen = view.run, step.call, view.screen
    wanted, ledger = Wanted(), Ledger()
    if isinstance(risk, Commit | Unknown) or run.journal.all(Committing):
        wanted, ledger = _wanted(view.work, step, run), _ledger(run)
    if call.action == "open_app" and "/" in (address := str(call.args["app"])):
        call = call.model_copy(update={"args": {"app": run.device.find_app(address).package}})
    ruling = guard.rule(call, screen, element, run.policy, wanted, ledger, risk)
    sent = run.journal.awaited_commit() if ledger.sent and ruling == Go() else None
    touch = gesture_of(call, screen, element)
    if sent and touch.kind in ("tap", "hold") and touch.element and retries(touch.element):
        return _retry_of(sent.commit, touch.element, ledger)
    return ruling


def _retry_of(sent: Commit, button: Element, ledger: Ledger) -> Go | Repeat:
    """The app's own "try again" after a commit is that commit again."""
    again = sent.model_copy(update={"control": button.label or sent.control})
    if again.fingerprint in ledger.approved:
        return Go(again, again.amount or Decimal(0))
    return Repeat(again, f"「{again.control}」 may send 「{sent.control}」 a second time. Tap it?")


def _wanted(work: Work, step: Pending, run: Run) -> Wanted:
    taken = [record.acting for record in run.journal.steps if record.verdict != "wrong"]
    picks = (acting for acting in reversed(taken) if acting.row and _is_a_pick(acting, run))
    return Wanted(
        task=run.order.task,
        values={**work.values, **work.slots},
        picked=[
            text
            for acting in taken
            if acting.call.target and acting.source != "dismissal"
            for text in (acting.call.target.label, *acting.row)
        ],
        typed=[str(acting.call.args["text"]) for acting in taken if acting.call.action == "type"],
        row=next((acting.row[0] for acting in picks), ""),
        by_skill=step.source == "replayed",
    )


def _is_a_pick(acting: Acting, run: Run) -> bool:
    """Of a row of the page's own list, and not of a menu."""
    if acting.source in ("dismissal", "recovery") or acting.call.action not in TAPS:
        return False
    before = run.journal.screen(acting.before)
    return not before.dialog and any(row.title == acting.row[0] for row in before.rows())


def _ledger(run: Run) -> Ledger:
    journal = run.journal
    return Ledger(
        sent=[event.commit for event in journal.all(Committing)],
        follows=_follows(run),
        approved=unused_yes(run),
        spent=journal.spent(),
        shown=_has_shown(run),
        doubts=hands.doubts(run),
    )


def _has_shown(run: Run) -> bool:
    """Whether the app has answered the last commit, with neither silence nor an error."""
    last = run.journal.last(Committing)
    if last is None or any(
        e.status == "done" and e.at >= last.at for e in run.journal.all(Reviewed)
    ):
        return True
    record = run.journal.steps[last.step - 1]
    if record.acted is None or record.acted.verdict == "no_change":
        return False
    found = obstacle(run.journal.screen(record.acted.after))
    return not (found and found.kind in ("error", "offline", "frozen", "crashed"))


def unused_yes(run: Run) -> list[str]:
    """The subject of the last yes, until it is used, or something else voids it."""
    stepped = False
    for event in reversed(run.journal.events):
        match event:
            case Committing() | Asked(wants="approval") | Reviewed(status="done"):
                break
            case Moved(in_hand=True):
                break
            case Moved(how=how) if how == "page" or (how == "content" and stepped):
                # On the same page its facts say whether it is still the commit that was agreed to.
                break
            case Acting():
                stepped = True
            case Answered(yes=True) if event.subject in _asked_to_approve(run):
                about_control = event.subject.startswith(("control ", "again "))
                return [] if stepped and about_control else [event.subject]
    return []


def _asked_to_approve(run: Run) -> set[str]:
    return {each.subject for each in run.journal.all(Asked) if each.wants == "approval"}


def _follows(run: Run) -> bool:
    """The last commit led straight to this screen."""
    last = run.journal.last(Committing)
    if last is None or any(
        e.how == "page" and e.steps >= last.step for e in run.journal.all(Moved)
    ):
        return False
    sent, *since = run.journal.steps[last.step - 1 :]
    since = [record for record in since if record.acting.source != "dismissal"]
    before = run.journal.screen(sent.acting.before)
    # "Delete" that is picked from a list of actions waits for the button beside that list.
    picked = last.commit.kind == "delete" and before.dialog and not last.commit.object
    strayed = any(record.acting.source in ("recovery", "probe") for record in since) or any(
        record.acting.call.action != "wait" and record.acted and record.acted.change == "page"
        for record in since[1 if picked else 0 :]
    )
    moved = compare(before, run.watch.screen).kind in _ELSEWHERE
    return moved and not strayed and len(since) <= MOST_STEPS_WITHIN_COMMIT


def _is_worth_asking(run: Run) -> bool:
    """About a repeat: only once the Reviewer has looked, and not where the loop can go on."""
    kinds = (e for e in reversed(run.journal.events) if isinstance(e, Reviewed | Committing))
    return isinstance(next(kinds, None), Reviewed) and not run.handled.settles()
