"""A program's next move. Given the same answers it makes the same calls, so they are its place."""

import base64
import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from dejatap.actions.call import Call, Target
from dejatap.actions.registry import Registry
from dejatap.errors import ActionError
from dejatap.language.numbers import number_in
from dejatap.screen import Screen, fold
from dejatap.screen.states import scaled, state_of
from dejatap.skills.program.reading import Reading, Shown
from dejatap.skills.program.sandbox import Calling, Crashed, Returned, Sandbox
from dejatap.skills.skill import Skill
from dejatap.skills.slots import Slot, typed_value
from dejatap.skills.wording import fill

# Python has these names itself.
RENAMED = {"type_text": "type", "set_switch": "set"}
LOOKING = ("scroll", "scroll_to", "read_list", "wait")
MOST_DEPTH = 4
LONGEST_ANSWER = 1_000_000


class Host(Protocol):
    """What answers a program: the phone, or a trace."""

    actions: Registry

    def screen(self, reference: str) -> Screen: ...

    def skill(self, reference: str) -> Skill: ...

    def look(self) -> str:
        """A reference to the present screen."""

    def changed(self) -> bool:
        """Wait for the screen to change. False once there has been time enough."""

    def picture(self) -> bytes | None: ...

    def clock(self) -> datetime: ...

    def judge(self, question: str, options: Sequence[str] | None) -> JsonValue: ...

    def recall(self, task: str) -> tuple[str, dict[str, str]] | None:
        """The program that does this task beyond doubt, and its slots."""


@dataclass(frozen=True)
class Step:
    """The program wants this done. Its answer is made by `outcome`."""

    call: Call
    line: int
    skill: Skill
    seeking: bool = False
    """It only brings the call's real target into view, and is no answer to the call."""


@dataclass(frozen=True)
class Finished:
    answer: JsonValue
    evidence: Sequence[str]
    proofs: Sequence[Shown]
    """Those that it read after its last change."""


@dataclass(frozen=True)
class Failed:
    reason: str


def outcome(before: str, took: bool, toast: str, returned: JsonValue) -> JsonValue:
    """The answer to a `Step`."""
    return [before, took, toast, returned]


def rewound(answers: Sequence[JsonValue], before: str) -> list[JsonValue]:
    """The answers up to the last step on that screen, which the program then asks for again."""
    steps = [n for n, each in enumerate(answers) if isinstance(each, list) and each[0] == before]
    return list(answers[: steps[-1]] if steps else answers)


@dataclass
class _Frame:
    skill: Skill
    slots: Mapping[str, str]
    sandbox: Sandbox


@dataclass
class Execution:
    """One run of a program. `log` holds the answers that it has had."""

    skill: Skill
    slots: Mapping[str, str]
    host: Host
    log: list[JsonValue] = field(default_factory=list)
    lines: set[int] = field(default_factory=set)
    """Those of its own that have taken a step or held an `expect`."""
    garbled: Collection[int] = ()
    """For verifying: the looks at which it is shown other words than the screen has."""

    def __post_init__(self) -> None:
        self._frames: list[_Frame] = []
        self._given: Sequence[JsonValue] = ()
        self._reading = Reading(lambda reference: self.host.screen(reference), self.garbled)
        self._proofs: list[Shown] = []
        self._typed = False

    def next(self, answers: Sequence[JsonValue]) -> Step | Finished | Failed:
        """What it asks for after these answers and the readings that it then makes."""
        if list(answers[: len(self.log)]) != self.log or not self._frames:
            self.close()
            self.log, self.lines = [], set()
            self.__post_init__()
        self._given = answers
        try:
            if not self._frames:
                self._enter(self.skill, self.slots)
            while (move := self._go_on()) is None:
                pass
        except ActionError as error:
            move = Failed(error.message)
        if not isinstance(move, Step):
            self.close()
        return move

    def close(self) -> None:
        while self._frames:
            self._frames.pop().sandbox.close()

    def _enter(self, skill: Skill, slots: Mapping[str, str]) -> None:
        dated = any(slot.type == "date" for slot in skill.slots.values())
        today = self._now().date() if dated else None
        try:
            values = {
                n: typed_value(n, slots.get(n), slot, today) for n, slot in skill.slots.items()
            }
        except ValueError as error:
            raise ActionError(f"The slot {error}") from None
        self._frames.append(_Frame(skill, slots, Sandbox(skill.program, values)))

    def _go_on(self) -> Step | Finished | Failed | None:
        frame = self._frames[-1]
        match frame.sandbox.pause:
            case Crashed(reason, line):
                return Failed(f"{reason.removeprefix('LookupError: ')}{_where(frame.skill, line)}")
            case Returned(value) if len(self._frames) > 1:
                self._frames.pop().sandbox.close()
                self._frames[-1].sandbox.answer(value)
            case Returned(value):
                return self._finish(value)
            case Calling() as calling:
                try:
                    return self._serve(calling, frame)
                except (TypeError, ValueError, LookupError) as error:
                    kind = LookupError if isinstance(error, LookupError) else ValueError
                    frame.sandbox.refuse(kind(f"{calling.name.lstrip('_')}: {error}"))
        return None

    def _serve(self, calling: Calling, frame: _Frame) -> Step | Failed | None:
        if calling.name == "expect":
            return self._expect(frame, calling.line, *calling.args, **calling.kwargs)
        if calling.name == "use":
            self._use(*calling.args, **calling.kwargs)
        elif serve := self._functions(frame).get(calling.name):
            frame.sandbox.answer(serve(*calling.args, **calling.kwargs))
        else:
            return self._act(calling, frame)
        return None

    def _functions(self, frame: _Frame) -> dict[str, Callable[..., Any]]:
        return {
            "_look": lambda: self._reading.look(self._once(self.host.look)),
            "_changed": lambda: self._once(self.host.changed),
            "_key": lambda text: fold(text),
            "_gone": self._reading.gone,
            "_control": lambda name, row: self._control(frame, name, row),
            "state_of": lambda item, name: self._state_of(frame, item, name),
            "_number": number_in,
            "_day": self._day,
            "now": self._now,
            "today": lambda: self._now().date(),
            "write": lambda what: self._once(lambda: self.host.judge(str(what), None)),
            "choose": self._choose,
        }

    def _once(self, ask: Callable[[], Any]) -> Any:
        """The answer that this call has had, else a fresh one."""
        known = len(self.log) < len(self._given)
        self.log.append(self._given[len(self.log)] if known else ask())
        return self.log[-1]

    def _now(self) -> datetime:
        return datetime.fromisoformat(
            self._once(lambda: self.host.clock().replace(tzinfo=None).isoformat())
        )

    def _day(self, text: str, past: bool = False) -> Any:
        return typed_value("day", str(text), Slot(type="date", past=past), self._now().date())

    def _choose(self, rule: str, options: Sequence[Any]) -> int | None:
        texts = [str(option)[:300] for option in options]
        chosen: int | None = self._once(lambda: self.host.judge(str(rule), texts))
        return chosen

    def _control(self, frame: _Frame, name: str, row: str | None) -> int | None:
        if name not in frame.skill.controls:
            raise ValueError(f"the skill has no control named {name}")
        locator = frame.skill.controls[name].map_text(lambda text: fill(text, frame.slots))
        locator = locator.in_any_row().requiring(str(row)) if row else locator
        return self._reading.ref_of(self._reading.screen(self._reading.at).find(locator))

    def _state_of(self, frame: _Frame, item: Any, name: str) -> str:
        shown, kept = self._reading.of(item), frame.skill.states.get(name)
        if not kept:
            raise ValueError(f"the skill has no states named {name}")

        def read() -> str | None:
            screen = self.host.screen(self.host.look())
            element, picture = self._reading.element_for(shown, screen), self.host.picture()
            if not (element and picture):
                return None
            samples = {state: [base64.b64decode(png)] for state, png in kept.items()}
            return state_of(picture, scaled(element.bounds, screen.size, picture), samples)

        state: str | None = self._once(read)
        if state is None:
            raise LookupError(f"the picture does not show which state {name} is in")
        self._reading.looked_like(shown, name, state)
        return state

    def _use(self, task: str) -> None:
        if len(self._frames) >= MOST_DEPTH:
            raise ValueError(f"skills use each other more than {MOST_DEPTH} deep")
        found = self._once(lambda: to_jsonable_python(self.host.recall(str(task))))
        if found is None:
            raise LookupError(f"no program does “{task}”")
        self._enter(self.host.skill(found[0]), found[1])

    def _expect(self, frame: _Frame, line: int, proof: Any, what: str = "") -> Failed | None:
        if not proof:
            return Failed(f"Nothing shows that {what or 'it worked'}{_where(frame.skill, line)}")
        self._proofs += map(self._reading.of, proof if isinstance(proof, list) else [proof])
        self._cover(line)
        frame.sandbox.answer(None)
        return None

    def _finish(self, value: Any) -> Finished | Failed:
        changes = self._reading.changes
        fresh = [p for p in self._proofs if p.changes == changes and p.data["new"] and p.quote()]
        if not fresh:
            since = " and was not on the screen before its last step" if changes else ""
            return Failed(f"The program ended with no expect on something that it read{since}")
        try:
            answer = to_jsonable_python(value)
            if len(json.dumps(answer)) > LONGEST_ANSWER:
                return Failed("The program's answer is too long")
        except (ValueError, RecursionError):
            return Failed("The program's answer is no text, number, list or dict")
        quotes = dict.fromkeys(proof.quote() for proof in [*fresh, *self._proofs] if proof.quote())
        return Finished(answer, list(quotes)[:5], fresh)

    def _act(self, calling: Calling, frame: _Frame) -> Step | None:
        action, shown, args = self._bound(calling)
        if len(self.log) >= len(self._given):
            return self._step(Call(action=action, args=args), shown, calling.line, frame.skill)
        before, took, toast, returned = self._once(lambda: None)
        known = self.host.actions.get(action)
        on_screen = known is not None and known.touches_device and action not in LOOKING
        submits = self._typed and not frame.skill.commits
        self._reading.stepped(
            before, took and on_screen, "" if action in LOOKING else toast, submits
        )
        self._typed = action == "type"
        self._cover(calling.line)
        if action == "read_list":
            rows = self._reading.listed(returned)
            returned = rows if calling.name.startswith("_") else [_texts(row) for row in rows]
        frame.sandbox.answer(took if action == "scroll" else returned)
        return None

    def _cover(self, line: int) -> None:
        if line and len(self._frames) == 1:
            self.lines.add(line)

    def _bound(self, calling: Calling) -> tuple[str, Shown | None, dict[str, JsonValue]]:
        name = RENAMED.get(calling.name, calling.name.lstrip("_"))
        if (action := self.host.actions.get(name)) is None:
            raise ActionError(f"The program calls {calling.name}, which this agent does not have")
        if len(calling.args) > len(action.parameters):
            raise TypeError(f"takes only {', '.join(action.parameters) or 'nothing'}")
        given = dict(zip(action.parameters, calling.args, strict=False)) | dict(calling.kwargs)
        target = given.pop("element", None) or given.pop(action.target_name or "", None)
        shown = self._reading.of(target) if target is not None or action.needs_target else None
        try:
            args = action.checked(given).model_dump(mode="json", exclude_unset=True)
        except ActionError as error:
            raise ValueError(error.message) from None
        return name, shown, args

    def _step(self, call: Call, shown: Shown | None, line: int, skill: Skill) -> Step:
        if shown is None:
            return Step(call, line, skill)
        screen = self.host.screen(self.host.look())
        if element := self._reading.element_for(shown, screen):
            return Step(call.model_copy(update={"target": Target.of(screen, element)}), line, skill)
        if call.action in ("scroll", "read_list") and shown.item:
            # What named the list has scrolled away.
            then = self._reading.screen(shown.screen)
            scroller = then.scroller(shown.item.element)
            if found := scroller and screen.find(then.locator(scroller)):
                aimed = call.model_copy(update={"target": Target.of(screen, found)})
                return Step(aimed, line, skill)
        text = shown.telling or next(iter(shown.row), "")
        if not text or screen.shows(text):
            raise ActionError(f"“{shown.quote()}” is not on the screen, or is twice")
        seek = Call(action="scroll_to", args={"text": text, "direction": "up"})
        return Step(seek, line, skill, seeking=True)


def _texts(row: Sequence[Mapping[str, Any]]) -> list[str]:
    return [text for item in row for text in item["texts"]]


def _where(skill: Skill, line: int) -> str:
    lines = skill.program.splitlines()
    return f" (line {line}: {lines[line - 1].strip()[:120]})" if 0 < line <= len(lines) else ""
