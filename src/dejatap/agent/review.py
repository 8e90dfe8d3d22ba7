"""The Reviewer: is the goal reached? It may probe, and code checks what it quotes."""

from dataclasses import replace

from dejatap.agent import evidence, exhibits
from dejatap.agent.evidence import Refused
from dejatap.agent.graph import ELSE, Graph
from dejatap.agent.policies import slips
from dejatap.agent.run import Halt, Run
from dejatap.agent.state import Reviewing, Work, pending
from dejatap.agent.worker import WORKER
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Case, Review
from dejatap.runs.events import Reviewed
from dejatap.screen import Screen, pixels
from dejatap.screen.obstacles import is_loading

MOST_PROBES = 3
MOST_PROBE_STEPS = 3


def judge(state: Reviewing, run: Run) -> Reviewing:
    work, state.probe = state.work, []
    assert work.outcome
    shown = work.outcome.kind == "shown" and bool(work.outcome.evidence)
    doubt = slips.doubt(work, run) if shown else ""
    if doubt and not run.mode.has_model:
        _conclude(state, run, Review("not_done", doubt), [], run.watch.screen)
        return state
    shown = shown and not doubt
    helped = any(r.acting.source == "healed" for r in run.steps_of(work.index))
    new_way = work.outcome.unproven and run.mode.has_model and not run.mode.replay_only
    if shown and not (helped or new_way):
        return _by_skill(state, run)
    run.watch.until(lambda screen: not is_loading(screen))
    case = _case(state, run, run.watch.screen)
    try:
        with run.thinking("review") as reasoner:
            review = reasoner.review(case)
    except NeedsModel as error:
        if shown:
            return _by_skill(state, run)
        if run.mode.has_model:
            reason = f"The steps were taken, and nothing can tell whether it is done. {error}"
            raise Halt("stopped", reason, final=False) from None
        review = Review("not_done", reasons=f"Nothing can tell whether it is done. {error}")
    if review.look and review.status != "done" and not state.looks:
        state.looks = True
        return state
    if review.probe and review.status != "done" and case.may_probe:
        state.probe, state.probes = list(review.probe[:MOST_PROBE_STEPS]), state.probes + 1
        return state
    if review.status != "done":
        _conclude(state, run, review, [], case.screen)
        return state
    held = evidence.weigh(review, work, run, case.screen, state.looks)
    if isinstance(held, Refused):
        if not held.final and not state.objection and run.mode.has_model:
            state.objection = held.why
            return state
        review, held = Review("not_done", f"The screen does not bear it out. {held.why}"), []
    _conclude(state, run, review, held, case.screen)
    return state


def probe(state: Reviewing, run: Run) -> Reviewing:
    queue, work = [pending(call, "probe") for call in state.probe], state.work
    errand = Work(goal=work.goal, index=work.index, attempt=work.attempt, begun=work.begun)
    WORKER(errand.but(errand=True, queue=queue), run)
    return state


def _by_skill(state: Reviewing, run: Run) -> Reviewing:
    assert state.work.outcome
    state.status, state.evidence, state.concluded = "done", state.work.outcome.evidence, True
    run.journal.append(
        Reviewed(
            goal=state.work.index,
            status="done",
            by="skill",
            evidence=state.evidence,
            screen=state.claimed_on,
        )
    )
    return state


def _case(state: Reviewing, run: Run, screen: Screen) -> Case:
    work = state.work
    assert work.outcome
    steps = run.steps_of(work.index)
    earlier = []
    # What was about to be sent or confirmed is often all that shows whether it was right.
    lasting = [(n, r) for n, r in enumerate(steps, 1) if r.committing] or [
        (n, r) for n, r in enumerate(steps, 1) if r.acting.source != "probe"
    ]
    for number, record in lasting[-1:]:
        before = run.journal.screen(record.acting.before)
        if before.digest != screen.digest and (
            record.committing or before.dialog or record.acting.lasting
        ):
            earlier.append((f"before step {number}", before))
    if state.probes and (claimed := run.journal.screen(state.claimed_on)).digest != screen.digest:
        earlier.append(("before probing", claimed))
    seen = [
        replace(
            record.taken,
            verdict=record.acted.verdict if record.acted else "progress",
            expected="",
            reply="",
        )
        for record in steps
    ]
    return Case(
        task=run.order.task,
        goal=work.goal,
        steps=seen,
        screen=screen,
        actions=run.actions,
        earlier=earlier,
        seen=exhibits.seen(work, run, screen),
        readings=exhibits.readings(steps, run),
        looks=state.looks,
        toasts=evidence.toasts(steps),
        answer=work.outcome.answer,
        may_probe=state.probes < MOST_PROBES and bool(steps),
        objection=state.objection,
        now=run.now,
        screenshot=run.camera.picture,
        redrawn=bool(steps) and evidence.only_redrew(steps[-1]),
    )


def _conclude(state: Reviewing, run: Run, review: Review, held: list[str], seen: Screen) -> None:
    picture = run.camera.picture() if held == [evidence.CROPPED] else None
    crop = picture and review.crop and pixels.to_webp(pixels.crop(picture, review.crop))
    state.status, state.reasons, state.advice = review.status, review.reasons, review.advice
    state.evidence, state.reviewed, state.concluded = held, True, True
    state.closed = held == [evidence.CLOSED]
    state.quotes = [quote for quote in held if quote in review.quotes]
    run.journal.append(
        Reviewed(
            goal=state.work.index,
            status=review.status,
            reasons=review.reasons,
            advice=review.advice,
            evidence=held,
            picture=run.journal.keep(crop) if crop else "",
            screen=run.journal.keep_screen(seen),
            clock=run.now if run.mode.has_model else None,
        )
    )


REVIEWER = Graph(
    Reviewing,
    {
        judge: {
            "end": lambda state: state.concluded,
            "probe": lambda state: state.probe,
            "judge": ELSE,
        },
        probe: {"judge": ELSE},
    },
)
