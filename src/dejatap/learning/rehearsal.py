"""Running a program against one trace, with no phone and no model."""

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime

from pydantic import JsonValue

from dejatap.actions.call import Call
from dejatap.actions.lists import Gathered
from dejatap.actions.registry import Registry
from dejatap.actions.taken import Taken
from dejatap.screen import Screen, fold
from dejatap.screen.items import items_by_element
from dejatap.screen.text import says
from dejatap.skills.program.execution import Execution, Failed, Finished, Step, outcome
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

Recall = Callable[[str], tuple[Skill, dict[str, str]] | None]
MOST_MOVES = 500


@dataclass
class Rehearsal:
    """`fault` is empty for a program that did as the trace did, or went on past what it shows."""

    fault: str = ""
    finished: Finished | None = None
    lines: set[int] = field(default_factory=set)
    typed: list[str] = field(default_factory=list)
    entered: list[str] = field(default_factory=list)
    """What it typed, and what it set a control to."""
    opening: set[int] = field(default_factory=set)
    """The lines whose step opened a page."""


def rehearse(
    skill: Skill, trace: Trace, actions: Registry, recall: Recall, garbled: Collection[int] = ()
) -> Rehearsal:
    stage, answers = _Stage(trace, actions, recall), list[JsonValue]()
    with closing(Execution(skill, trace.values, stage, garbled=garbled)) as execution:
        for _ in range(MOST_MOVES):
            due = execution.next(answers)
            result = Rehearsal(
                lines=execution.lines,
                typed=stage.typed,
                entered=stage.entered,
                opening=stage.opening,
            )
            if isinstance(due, Failed):
                result.fault = f"On screen {stage.at}: {due.reason}."
                return result
            if isinstance(due, Finished):
                result.finished, result.fault = due, stage.left_undone() or _answer(due, trace)
                return result
            if (said := stage.take(due)) is None:
                # Another round of a loop, on a row that the trace did not open.
                again = due.line in execution.lines and not stage.left_undone()
                result.fault = "" if again else stage.strayed(due)
                return result
            answers = answers if due.seeking else [*execution.log, said]
    return Rehearsal(f"It had not ended after {MOST_MOVES} steps.")


def entered_by(call: Call) -> str:
    argument = {"type": "text", "set_value": "value"}.get(call.action)
    return str(call.args[argument]) if argument else ""


def _answer(finished: Finished, trace: Trace) -> str:
    given, recorded = finished.answer, trace.answer
    if recorded is None or given == recorded:
        return ""
    if isinstance(given, str | int | float) and says([str(recorded)], str(given)):
        return ""
    return f"It answered {given!r}, and the recorded answer is {recorded!r}."


class _Stage:
    """Answers a program as the phone did. `at` is the number of the screen that is showing."""

    def __init__(self, trace: Trace, actions: Registry, recall: Recall) -> None:
        self.actions, self.at = actions, 0
        self.typed: list[str] = []
        self.entered: list[str] = []
        self.opening: set[int] = set()
        self._trace, self._steps, self._screens = trace, trace.steps, trace.screens
        self._recall = recall
        self._used: list[Skill] = []

    def screen(self, reference: str) -> Screen:
        return self._screens[int(reference)]

    def skill(self, reference: str) -> Skill:
        return self._used[int(reference)]

    def look(self) -> str:
        return str(self.at)

    def changed(self) -> bool:
        waited = self.at < len(self._steps) and self._steps[self.at].call.action == "wait"
        self.at += waited
        return waited

    def picture(self) -> bytes | None:
        return self._trace.picture(self.at)

    def clock(self) -> datetime:
        return self._trace.clock

    def judge(self, question: str, options: Sequence[str] | None) -> JsonValue:
        """As the model did at the next step that needed it."""
        for step in self._steps[self.at :]:
            if options is None and step.call.action == "type":
                return step.call.args["text"]
            label = step.call.target.label if step.call.target and step.call.choose else ""
            if options and label:
                words = label.split()
                return max(range(len(options)), key=lambda n: sum(w in options[n] for w in words))
        return None if options is not None else ""

    def recall(self, task: str) -> tuple[str, dict[str, str]] | None:
        if (found := self._recall(task)) is None:
            return None
        self._used.append(found[0])
        return str(len(self._used) - 1), found[1]

    def take(self, due: Step) -> JsonValue:
        """The step's outcome, or None where the trace does not show it."""
        call, before = due.call, self.at
        if due.seeking:
            return self._seek(str(call.args["text"]))
        self.typed += [str(call.args["text"])] if call.action == "type" else []
        self.entered += [said] if (said := entered_by(call)) else []
        for place in self._within_reach():
            step = self._steps[place]
            if self._is_same(call, step, place):
                self.at = place + 1
                if step.change == "page" and due.skill not in self._used:
                    self.opening.add(due.line)
                return outcome(str(place), step.change != "none", step.toast, step.returned)
        if call.action == "read_list":
            return outcome(str(before), True, "", self._scrolled_through(call))
        if self._changes_nothing(call):
            return outcome(str(before), False, "", None)
        return None

    def _within_reach(self) -> list[int]:
        """The steps that may come next: what lies between is safe, wrong, or a detour."""
        places, here, altered = [], self._screens[self.at], False
        for place in range(self.at, len(self._steps)):
            step, screen = self._steps[place], self._screens[place]
            back = screen.digest == here.digest or (
                not altered and screen.signature.same_page(here.signature)
            )
            if back or (step.call.action == "open_app" and not altered):
                places.append(place)
            if step.call.commit:
                break
            altered = (not back and altered) or _counts(step)
        # Of a step that did nothing and the same one that then worked, it means the second.
        return sorted(places, key=lambda place: not self._steps[place].took)

    def _is_same(self, call: Call, step: Taken, place: int) -> bool:
        done = step.call
        if call.action == "scroll":
            way = call.args.get("direction", "down")
            here = self._screens[place].digest == self._screens[self.at].digest
            return here and _scrolls(step) and _way(done) in (way, None)
        if call.action in ("open_app", "close_app"):
            return done.action == call.action and call.args["app"] == done.args["app"]
        toggles = {call.action, done.action} == {"set", "tap"} and self._toggles(call, done, place)
        if not (toggles or (call.action == done.action and self._args(call) == self._args(done))):
            return False
        if call.target is None or done.target is None:
            return call.target is done.target or call.action in ("type", "read_list")
        screen = self._screens[place]
        one, other = call.target.find(screen), done.target.find(screen)
        if not (one and other):
            return False
        if call.action == "read_list":
            return screen.scroller(one) is screen.scroller(other)
        if toggles or call.action == "set":
            return screen.switch_of(one) is screen.switch_of(other)
        items = items_by_element(screen)
        return items.get(one, one) is items.get(other, other)

    def _toggles(self, call: Call, done: Call, place: int) -> bool:
        setting, screen = call if call.action == "set" else done, self._screens[place]
        element = setting.target and setting.target.find(screen)
        switch = element and screen.switch_of(element)
        return bool(switch and switch.checked != setting.args["on"])

    def _args(self, call: Call) -> object:
        action = self.actions.get(call.action)
        args = action.checked(call.args).model_dump(mode="json") if action else call.args
        return {name: fold(each) if isinstance(each, str) else each for name, each in args.items()}

    def _changes_nothing(self, call: Call) -> bool:
        screen = self._screens[self.at]
        if call.action == "open_app":
            return call.args["app"] == screen.app
        element = call.target and call.target.find(screen)
        if call.action == "set" and element and (switch := screen.switch_of(element)):
            return switch.checked == call.args["on"]
        return call.action in ("scroll", "wait")

    def _seek(self, text: str) -> JsonValue:
        for place in range(self.at + 1, len(self._screens)):
            if self._steps[place - 1].call.action != "read_list" and not _scrolls(
                self._steps[place - 1]
            ):
                break
            if self._screens[place].shows(text):
                self.at = place
                return True
        return None

    def _scrolled_through(self, call: Call) -> JsonValue:
        """What the trace shows of a list that it did not read to its end."""
        sideways = call.args.get("direction") in ("left", "right")
        gathered = Gathered("right" if sideways else "down")
        while True:
            screen = self._screens[self.at]
            gathered.add(screen, call.target.find(screen) if call.target else None)
            if not (self.at < len(self._steps) and _scrolls(self._steps[self.at])):
                return gathered.rows()
            self.at += 1

    def left_undone(self) -> str:
        rest, here = self._steps[self.at :], self._screens[self.at]
        if here.digest == self._screens[-1].digest and not any(s.call.commit for s in rest):
            return ""
        for place, step in enumerate(rest, self.at):
            if _counts(step):
                return f"It ended on screen {self.at}, and left out {_told(step, place)}."
        return ""

    def strayed(self, due: Step) -> str:
        ahead = [_told(step, n) for n, step in enumerate(self._steps) if n >= self.at and step.took]
        recorded = f"The trace goes on with {ahead[0]}" if ahead else "The trace ends there"
        return f"On screen {self.at}, line {due.line} does {due.call.describe()}. {recorded}."


def _counts(step: Taken) -> bool:
    """Whether leaving it out may leave something undone."""
    return bool(step.call.commit) or (step.alters and step.took and not _scrolls(step))


def _scrolls(step: Taken) -> bool:
    moved = step.call.action == "swipe" and step.change == "scroll"
    return moved or step.call.action in ("scroll", "scroll_to")


def _way(call: Call) -> JsonValue:
    return call.args.get("direction", "down") if call.action == "scroll" else None


def _told(step: Taken, place: int) -> str:
    return f"{step.call.describe()} on screen {place}"
