"""The tools' work. It knows no protocol, and is done one call at a time."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from dejatap.actions.call import Call, Target
from dejatap.actions.watch import Watch
from dejatap.agent import ordering
from dejatap.agent.intake import without_secrets
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.state import Given, pending
from dejatap.agent.steering import WAITING
from dejatap.agent.turns import turn_on
from dejatap.errors import DejatapError, InputError
from dejatap.guard.confinement import refusal
from dejatap.mcp import arguments as a
from dejatap.mcp.grant import Grant
from dejatap.mcp.skills import key_name, tool_name
from dejatap.runs.events import Asked
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.screen import Rendering, Screen, pixels
from dejatap.screen.obstacles import is_loading

TOOLS: dict[str, type[a.Arguments]] = {
    "run_task": a.RunTask,
    "resume_run": a.ResumeRun,
    "read_screen": a.ReadScreen,
    "begin": a.Begin,
    "act": a.Act,
    "finish": a.Finish,
}
_VALUES = TypeAdapter(dict[str, str], config={"coerce_numbers_to_str": True})


@dataclass(frozen=True)
class Reply:
    facts: dict[str, Any] = field(default_factory=dict)
    screen: str = ""
    picture: bytes | None = None
    failed: bool = False
    approval: Asked | None = None
    """What the run waits for a person's yes to."""


class Tools:
    def __init__(self, runner: Runner, grant: Grant) -> None:
        self._runner = runner
        self._grant = grant
        self._shown: tuple[Screen, Rendering] | None = None
        """What the assistant's element numbers refer to."""

    def call(self, name: str, given: dict[str, Any], control: Control) -> Reply:
        try:
            if name not in TOOLS:
                return self._skill(name, given, control)
            checked = TOOLS[name].model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            raise InputError(f"{name}: {where}: {first['msg']}.") from None
        reply: Reply = getattr(self, f"_{name}")(checked, control)
        return reply

    def answer(self, run: str, asked: Asked, yes: bool, control: Control) -> Reply:
        """A person's own word, which holds only for the question that they were shown."""
        if self._runner.archive.open(run).open_question() != asked:
            raise InputError(f"Run {run} has moved on since it asked.", fix="Use resume_run.")
        return self._reply(self._runner.resume(run, control, approve=yes))

    def _run_task(self, given: a.RunTask, control: Control) -> Reply:
        order = ordering.order_of(given.task, key=given.key, **self._grant.options)
        return self._start(order, control)

    def _skill(self, tool: str, given: dict[str, Any], control: Control) -> Reply:
        library = self._runner.memory.skills
        best = next((each for each in library.all() if tool_name(each.name) == tool), None)
        if best is None:
            raise InputError(f"There is no tool {tool}.", fix="List the tools again.")
        values = _VALUES.validate_python({k: v for k, v in given.items() if v is not None})
        key = values.pop(key_name(best), None)
        versions = [best, *(each for each in library.versions(best.name) if each != best)]
        order = ordering.order_for_skill(versions, values, key=key, **self._grant.options)
        return self._start(order, control)

    def _begin(self, given: a.Begin, control: Control) -> Reply:
        order = ordering.order_of(
            given.task, key=given.key, extent="steered", slots=given.values, **self._grant.options
        )
        return self._start(order, control)

    def _start(self, order: Order, control: Control) -> Reply:
        task = without_secrets(order).task
        if earlier := self._runner.archive.keyed(order.model_copy(update={"task": task})):
            self._grant.check(earlier)
        return self._reply(self._runner.run(order, control))

    def _resume_run(self, given: a.ResumeRun, control: Control) -> Reply:
        self._grant.check(self._runner.archive.open(given.run))
        approve = False if given.stop else None
        asked = self._runner.archive.open(given.run).open_question()
        if given.answer is not None and asked and asked.wants == "approval":
            raise InputError(f"Run {given.run} waits for the person's own yes or no.")
        result = self._runner.resume(given.run, control, approve, given.answer, done=given.done)
        return self._reply(result)

    def _act(self, given: a.Act, control: Control) -> Reply:
        journal = self._steered(given.run)
        if self._shown is None:
            raise InputError("You have not seen the screen.", fix="Use read_screen first.")
        step = pending(
            self._call_of(given, *self._shown),
            "explored",
            on=journal.keep_screen(self._shown[0]),
            thought=self._grant.secrets.redact(given.thought),
        )
        return self._give(journal, Given(step=step), control)

    def _call_of(self, given: a.Act, screen: Screen, shown: Rendering) -> Call:
        action = self._runner.actions.get(given.do)
        if action is None:
            names = ", ".join(each.name for each in self._runner.actions)
            raise InputError(f"There is no action {given.do}.", fix=f"Use one of {names}.")
        element = None if given.element is None else shown.element(given.element)
        if element is None and (action.needs_target or given.element is not None):
            raise InputError(
                f"{action.name} needs the number of an element on the screen that you last got."
            )
        redact = self._grant.secrets.redact
        args = action.checked(given.args).model_dump(mode="json", exclude_unset=True)
        # An unknown placeholder is the caller's slip, to be told before a step is journalled.
        self._grant.secrets.reveal(str(args.get("text", "")))
        return Call(
            action=action.name,
            args={k: redact(v) if isinstance(v, str) else v for k, v in args.items()},
            target=Target.of(screen, element) if element and action.takes_target else None,
            commit=given.commit,
            choose=redact(given.choose),
            compose=redact(given.compose),
        )

    def _finish(self, given: a.Finish, control: Control) -> Reply:
        quotes = [self._grant.secrets.redact(each) for each in given.evidence if each.strip()]
        claim = Given(quotes=quotes, learn=given.save_skill)
        reply = self._give(self._steered(given.run), claim, control)
        if given.save_skill and reply.facts["status"] == "done" and not reply.facts["skill"]:
            reply.facts["note"] = "No skill was saved: no step was seen that is safe to repeat."
        return reply

    def _steered(self, run: str) -> Journal:
        journal = self._runner.archive.open(run)
        self._grant.check(journal)
        if journal.order.extent != "steered" or journal.is_over:
            raise InputError(f"Run {run} takes no steps from you.", fix="Start one with begin.")
        return journal

    def _give(self, journal: Journal, given: Given, control: Control) -> Reply:
        return self._reply(self._runner.resume(journal.run, replace(control, given=given)))

    def _reply(self, result: Result) -> Reply:
        journal = self._runner.archive.open(result.run)
        facts = json.loads(result.summary())
        if result.skill:
            facts["tool"] = tool_name(result.skill)
        asked = journal.open_question() if result.status == "paused" else None
        approval = (
            asked if asked and (asked.wants, asked.text) == ("approval", result.reason) else None
        )
        if approval:
            facts["shown"] = list(approval.shown)
            facts["note"] = (
                "It was not done. Only the person can allow it: in a terminal with"
                f" `dejatap resume {result.run} --approve`. Tell them, and do not go around it."
            )
        steered = journal.order.extent == "steered"
        if steered and journal.steps and (acted := journal.steps[-1].acted):
            facts["last_step"] = f"{result.history[-1].action}: {acted.detail}"
        screen = ""
        if steered and not journal.is_over:
            try:
                screen = self._look(result.task).screen
            except DejatapError as error:
                # The step has been taken all the same, and the assistant must hear of it.
                self._shown, screen = None, f"The screen cannot be read. {error}"
        fine = result.status == "done" or result.reason == WAITING
        return Reply(facts, screen, failed=not fine, approval=approval)

    def _read_screen(self, given: a.ReadScreen, control: Control) -> Reply:
        return self._look(pictured=given.screenshot)

    def _look(self, task: str = "", pictured: bool = False) -> Reply:
        device = self._runner.device()
        with turn_on(device, "an assistant"):
            watch = Watch(device, self._grant.secrets, self._runner.settings.patience)
            # An earlier call may have typed one.
            watch.secrets_typed = True
            watch.until(lambda screen: not is_loading(screen))
            screen = watch.still()
            apps = [device.find_app(name).package for name in self._grant.only_apps]
            if refused := refusal(Call(action="scroll"), screen, None, apps):
                self._shown = screen, Rendering(refused.reason)
                return Reply(screen=refused.reason)
            picture = watch.screenshot() if pictured else None
        shown = screen.render(task)
        self._shown = screen, shown
        marks = {number: element.bounds for number, element in shown.elements.items()}
        text = shown.text + "\n(this screen gives no screenshot)" * (pictured and not picture)
        return Reply(screen=text, picture=picture and pixels.for_model(picture, marks))
