"""Where a line of steps leads nowhere: back, by safe steps, to the best candidate not yet tried."""

from collections.abc import Sequence

from dejatap.actions.call import Target
from dejatap.agent.moves import Do, Finish, Move, Pass, View, stuck
from dejatap.agent.state import BACK, Branch, Work, pending
from dejatap.reasoning.protocol import Candidate
from dejatap.runs.events import Recovering

MOST_BRANCHES = 6
# What a point of risk and of cost takes from a candidate's relevance: a risky step must be much
# more relevant to win, and cost only breaks ties.
RISK_WEIGHT = 0.5
COST_WEIGHT = 0.15
# Below this, the reasoner named it only to fill its list.
LEAST_WORTH = 0.25
_CHANGING = ("type", "set", "set_value")


def worth(candidate: Candidate) -> float:
    return candidate.relevance - RISK_WEIGHT * candidate.risk - COST_WEIGHT * candidate.cost


def noting(view: View, passed_over: Sequence[Candidate]) -> Work:
    """The try with these kept for later."""
    journal = view.run.journal
    on, after = journal.keep_screen(view.screen), len(journal.steps)
    new = [Branch(call=each.call, on=on, after=after, worth=worth(each)) for each in passed_over]
    older = [branch for branch in view.work.branches if branch.on != on]
    best = sorted([*older, *new], key=lambda branch: -branch.worth)[:MOST_BRANCHES]
    return view.work.but(branches=[branch for branch in best if branch.worth >= LEAST_WORTH])


def turn_back(view: View, reason: str) -> Move:
    """In place of giving up for this reason. Nothing may have been changed since the branch."""
    steps = view.run.journal.steps
    branches = [
        branch
        for branch in view.work.branches
        if branch.after >= view.work.begun
        and not any(
            r.committing or r.acting.lasting or r.acting.call.action in _CHANGING
            for r in steps[branch.after :]
        )
    ]
    if not branches or "press" not in view.run.actions:
        return Finish(stuck(reason), work=view.work.but(branches=[], dead_end=""))
    work = view.work.but(branches=branches, dead_end=reason, backs=len(steps) - branches[0].after)
    return _step(View(work, view.run))


def go_on(view: View) -> Move:
    return _step(view) if view.work.dead_end else Pass()


def _step(view: View) -> Move:
    work, screen, journal = view.work, view.screen, view.run.journal
    branch, rest = work.branches[0], work.branches[1:]
    then, call = journal.screen(branch.on), branch.call
    element = call.target.find(screen) if call.target else None
    if then.signature.same_page(screen.signature) and (element or not call.target):
        call = call.model_copy(update={"target": element and Target.of(screen, element)})
        step = pending(
            call, "healed" if work.skills else "explored", on=journal.keep_screen(screen)
        )
        warning = f"The first way led nowhere ({work.dead_end}), so this one was taken."
        return Do([step], work=work.but(branches=rest, dead_end="", warning=warning, idle=0))
    if not work.backs or screen.app != then.app:
        return Finish(stuck(work.dead_end), work=work.but(branches=[], dead_end=""))
    cause = Recovering(level=1, cause=f"Going back to try {call.describe()}.")
    return Do([pending(BACK, "recovery")], work=work.but(backs=work.backs - 1), events=[cause])
