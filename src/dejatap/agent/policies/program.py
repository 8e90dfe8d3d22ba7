"""Following a skill that is a program, and what happens where it does not fit."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pydantic import JsonValue

from dejatap.actions.call import Call
from dejatap.agent.effect import said_by_app
from dejatap.agent.moves import Do, Finish, Move, Pass, View, Wait, first_of, stuck
from dejatap.agent.policies import cycles, obstacles, recovery, skill, slips
from dejatap.agent.programs import recall_program
from dejatap.agent.run import Halt
from dejatap.agent.state import Outcome, pending
from dejatap.reasoning.protocol import Judgment
from dejatap.runs.events import NOTHING_CHANGED, Noted, Recovering
from dejatap.runs.journal import Record
from dejatap.screen import Screen
from dejatap.screen.obstacles import obstacle
from dejatap.skills.program.execution import LOOKING, Execution, Failed, Finished, Step, outcome
from dejatap.skills.replay.seeing import is_near_page
from dejatap.skills.skill import Skill

MOST_RESTARTS = 2
_SECOND_TRY = ("tap", "long_press", "press", "set", "set_value")


class _Interrupted(Exception):
    def __init__(self, move: Move) -> None:
        self.move = move


class _Phone:
    """Answers a program from the device, for one decision."""

    def __init__(self, view: View) -> None:
        self._view, self._run = view, view.run
        self.actions = view.run.actions
        self._deadline: float | None = None

    def screen(self, reference: str) -> Screen:
        return self._run.journal.screen(reference)

    def skill(self, reference: str) -> Skill:
        return self._run.skill(reference)

    def look(self) -> str:
        """Never at a pop-up or a page that is loading: what it lacks would prove nothing."""
        view, screen = self._view, self._run.watch.screen
        found = obstacle(screen)
        known = any(page.same_page(screen.signature) for page in view.skill.pages)
        its_own = known and screen.dialog and (found is None or found.kind == "popup")
        in_the_way = (found or screen.dialog) and not its_own
        if in_the_way and not isinstance(move := obstacles.clear_the_way(view), Pass):
            raise _Interrupted(move)
        return self._run.journal.keep_screen(self._run.watch.screen)

    def changed(self) -> bool:
        watch, view = self._run.watch, self._view
        if self._deadline is None:
            seconds = skill.patience_for_next(view) if view.work.following else 0
            self._deadline = time.monotonic() + seconds
        left = self._deadline - time.monotonic()
        return left > 0 and watch.changed_from(watch.screen, left) and bool(watch.still())

    def picture(self) -> bytes | None:
        return self._run.camera.fresh()

    def clock(self) -> datetime:
        return self._run.now

    def judge(self, question: str, options: Sequence[str] | None) -> JsonValue:
        run = self._run
        judgment = Judgment(run.order.task, question, run.watch.screen, options or ())
        with run.thinking("compose" if options is None else "choose") as reasoner:
            return reasoner.compose(judgment) if options is None else reasoner.choose(judgment)

    def recall(self, task: str) -> tuple[str, dict[str, str]] | None:
        found = recall_program(self._run.memory, task)
        return found and (self._run.keep_skill(found[0]), found[1])


def move_on(view: View) -> Move:
    """After a step: answer the program, or leave it to ask for the step again."""
    work, step, record = view.work, view.work.taken, view.last
    if not (step and record and record.acted) or step.readings is None or work.answers is None:
        return Pass()
    acted, acting = record.acted, record.acting
    took = acted.verdict == "success" or record.committing is not None
    unmoved = _only_unmoved(record)
    # What is safe gets a second try. Whether the rest did its job is for `expect` to say.
    once_more = not acting.lasting and acting.call.action in _SECOND_TRY
    if not took and not (unmoved and (not once_more or cycles.failed_twice(view, acting.call))):
        return Pass(events=[Recovering(level=1, cause=cycles.failure(record))])
    was_open = acting.call.action == "open_app" and acted.change == "none"
    said = outcome(acting.before, took and not was_open, acted.toast, acted.returned)
    answers = [*work.answers, *step.readings, said]
    before_step = work.before_step if acting.call.action in LOOKING else len(answers) - 1
    return Pass(work=work.but(answers=answers, before_step=before_step))


def _only_unmoved(record: Record) -> bool:
    """A step may rightly show nothing, but a text that shows nowhere was not typed."""
    typed = record.acting.call.action == "type" and bool(record.acting.content)
    return record.acted is not None and record.acted.cause == NOTHING_CHANGED and not typed


def follow(view: View) -> Move:
    work, run = view.work, view.run
    if work.answers is None:
        return Pass()
    if restart := _from_its_start(view):
        return restart
    if work.following and slips.opened_neighbour(view):
        return recovery.take_back(view, slips.OPENED_NEIGHBOUR)
    execution = run.execution or Execution(view.skill, work.slots, _Phone(view))
    run.execution, execution.host = execution, _Phone(view)
    try:
        due = execution.next(work.answers)
        if isinstance(due, Step) and due.call.action == "type":
            # With no field named, nothing has yet looked for a pop-up in front of it.
            execution.host.look()
    except _Interrupted as interrupted:
        execution.close()
        return interrupted.move
    if isinstance(due, Finished):
        return _finish(view, due, execution)
    if not work.following and not (isinstance(due, Step) and _may_rejoin(view, due)):
        return Pass()
    if isinstance(due, Failed):
        return Wait() if _was_too_early(view) else _misfit(view, due.reason)
    return _take(view, due, execution.log[len(work.answers) :])


def _take(view: View, due: Step, readings: list[JsonValue]) -> Move:
    call, run = due.call, view.run
    if call.action == "open_app" and not isinstance(move := obstacles.before_opening(view), Pass):
        return move
    if call.action == "type" and not call.target and _is_abroad(view, due.skill):
        return _misfit(view, f"It would type into {view.screen.app}")
    errors = _errors(view, call)
    if errors and (len(errors) >= cycles.MOST_ALIKE or errors[-1].acting.lasting or due.seeking):
        why = cycles.failure(errors[-1]).rstrip(".")
        return _misfit(view, why) if view.work.following else Pass()
    step = pending(
        call,
        "replayed",
        on=run.journal.keep_screen(view.screen),
        settles=True,
        rests_as=due.skill.layouts.get(view.screen.layout, []),
        readings=None if due.seeking else readings,
        unproven=due.line not in run.borne_out(due.skill).lines,
        opens=due.line in run.borne_out(due.skill).opening,
    )
    return Do([step], work=view.work.but(following=True))


def _is_abroad(view: View, program: Skill) -> bool:
    """In an app that the program neither saw when it was learned nor has opened."""
    calls = (record.acting.call for record in view.steps)
    opened = {call.args["app"] for call in calls if call.action == "open_app"}
    known = {page.app for page in program.pages}
    return bool(known) and view.screen.app not in known | opened


def _was_too_early(view: View) -> bool:
    """Whether the screen is still answering a step, so that what follows it is to be read anew."""
    watch, last = view.run.watch, view.last
    if not (last and last.acted and last.alters) or time.time() - last.acted.at > watch.patience:
        return False
    return watch.changed_from(watch.screen, watch.quiet) and bool(watch.still())


def _errors(view: View, call: Call) -> list[Record]:
    """Its failed tries here. Once the reasoner has acted, only those that may have lasted count."""
    helped = max((r.acting.step for r in view.steps if r.acting.source == "healed"), default=0)
    return [
        record
        for record in cycles.alike(view, call)
        if record.acted
        and record.acted.verdict != "success"
        and not _only_unmoved(record)
        and (record.acting.step > helped or record.acting.lasting)
    ]


def _may_rejoin(view: View, due: Step) -> bool:
    """Not by scrolling about, and not once the reasoner may have done a part of the work."""
    helped = [record for record in view.steps if record.acting.source == "healed"]
    aimed = due.call.target is not None and due.call.action not in ("scroll", "read_list")
    return aimed and bool(helped) and not any(map(_may_have_done_work, helped))


def _may_have_done_work(record: Record) -> bool:
    led_on = record.acted is not None and record.acted.change == "page"
    return record.alters and (record.committing is not None or not led_on)


def _finish(view: View, due: Finished, execution: Execution) -> Move:
    run = view.run
    schema = run.order.answer_schema if view.work.wants_answer else None
    answer = due.answer
    if schema and not skill.fits(answer, schema):
        if not run.mode.has_model:
            raise Halt(
                "stopped", f"The answer {answer} needs another schema, or a model to fit it."
            )
        values = {"what the program read": str(answer)}
        judgment = Judgment(run.order.task, run.order.task, view.screen, (), schema, values)
        with run.thinking("read") as reasoner:
            answer = reasoner.read(judgment)
        if answer is None:
            return _misfit(view, "The program's answer does not fit the schema")
    unproven = not execution.lines <= run.borne_out(view.skill).lines
    evidence = list(due.evidence)
    return Finish(Outcome(kind="shown", answer=answer, evidence=evidence, unproven=unproven))


def _from_its_start(view: View) -> Move | None:
    """An app comes to the front where it was left, and a program begins where it was learned."""
    last, pages = view.last, view.skill.pages
    just_opened = last and last.acting.source == "replayed" and not recovery.is_underway(view)
    if not (just_opened and pages and view.work.taken) or obstacle(view.screen):
        return None
    if view.screen.app != pages[0].app or is_near_page(pages[0], view.screen):
        return None
    return _restart(view, "The app is not where the skill starts.")


def _restart(view: View, cause: str) -> Do | None:
    """From the top, only if no step so far can have altered anything."""
    steps = [record.acting for record in view.run.steps_of(view.work.index)]
    if any(step.lasting or step.call.action in ("set", "set_value") for step in steps):
        return None
    closed = [place for place, step in enumerate(steps) if step.call.action == "close_app"]
    # The step after a closing opens the app. Undisturbed, a new start would end as the last did.
    since = steps[closed[-1] + 2 :] if closed else []
    disturbed = any(step.source in ("recovery", "dismissal") for step in since)
    if len(closed) >= (MOST_RESTARTS if disturbed else 1):
        return None
    queue, events = recovery.restart(view, view.skill.app), [Recovering(level=2, cause=cause)]
    return Do(queue, work=view.work.but(answers=[]), events=events) if queue else None


def _misfit(view: View, reason: str) -> Move:
    run, said = view.run, said_by_app(view.run.journal)
    view = replace(view, misfit=f"{reason}. The app said: “{said}”." if said else f"{reason}.")
    move = obstacles.clear_the_way(view)
    if not isinstance(move, Pass):
        return move
    skill.refuse_to_mend(view)
    move = first_of(recovery.FOR_PROGRAMS, view)
    if restart := _restart(view, view.misfit) if isinstance(move, Pass) else move:
        return restart
    if run.mode.has_model:
        warning = f"The stored program stopped: {view.misfit} Go on from here."
        left = view.work.but(following=False, warning=warning, example=view.skill.outline())
        return Wait(work=left, events=[Noted(text=f"The skill does not fit here: {view.misfit}")])
    if any(record.committing for record in run.steps_of(view.work.index)):
        return Finish(stuck(view.misfit))
    run.memory.skills.record(view.skill, False)
    raise Halt("stopped", f"{view.misfit} With a model, it would look for another way.")
