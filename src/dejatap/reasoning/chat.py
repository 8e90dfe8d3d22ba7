"""The reasoner that asks a chat model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.resources import files
from string import Template
from typing import TYPE_CHECKING, TypeVar, get_args

from pydantic import BaseModel, JsonValue

from dejatap.actions.call import Call, CommitKind, Does
from dejatap.actions.registry import Registry
from dejatap.reasoning import briefing, replies, writing
from dejatap.reasoning.models import Model, Prompt, Unusable, estimate_tokens
from dejatap.reasoning.phone_models import PhoneModel, format_for
from dejatap.reasoning.protocol import (
    Assignment,
    Brief,
    Case,
    Decision,
    Failure,
    Judgment,
    Plan,
    Reflection,
    Review,
    Situation,
    Usage,
    Written,
)
from dejatap.reasoning.replies import Shown
from dejatap.screen import Bounds, Element, Rendering, Screen, pixels
from dejatap.screen.doubt import leaves_doubt
from dejatap.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

Reply = TypeVar("Reply", bound=BaseModel)
Outcome = TypeVar("Outcome")
Camera = Callable[[], bytes | None]
_PICTURED = "\nThe screenshot shows the same numbers."
_CROPPED = " The second picture is the part that you asked for; points still refer to the first."
_NO_PICTURE = "\nThis window allows no screenshot."
_NO_SIGHT = "\nNo picture can be shown to you. Go by the text."


@cache
def _prompt(name: str) -> str:
    return (files(__package__) / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


class Chat:
    def __init__(
        self,
        model: "str | BaseChatModel",
        settings: Settings,
        instructions: str,
        tell: Callable[[str], None],
    ) -> None:
        self.usage = Usage()
        self._vision = settings.vision
        self._instructions = f"\n\nFrom the user: {instructions}" if instructions else ""
        self._worker = Model(model, settings, self.usage, tell)
        self._planner, self._reviewer = (
            Model(other, settings, self.usage, tell, parameters) if other else self._worker
            for other, parameters in (
                (settings.planner_model, settings.planner_model_parameters),
                (settings.reviewer_model, settings.reviewer_model_parameters),
            )
        )
        self.name = self._worker.name
        own_format = format_for(settings, self.name)
        self._phone_model = PhoneModel(self._worker, own_format) if own_format else None

    def plan(self, brief: Brief) -> Plan:
        now = brief.situation
        if now is None or self._phone_model or self._planner is not self._worker:
            prompt = Prompt(_prompt("plan") + self._instructions, briefing.for_plan(brief))
            return self._planner.ask(lambda _: prompt, replies.PlanReply, replies.PlanReply.plan)
        return self._about_step(
            now,
            f"{_prompt('plan')}\n\n{_prompt('open')}\n\n",
            partial(briefing.for_opening, brief, now),
            replies.OpeningReply,
            lambda reply, shown: reply.opening(shown, now.answer_schema),
        )

    def decide(self, situation: Situation) -> Decision:
        if self._phone_model:
            return self._phone_model.decide(situation)
        return self._about_step(
            situation,
            "",
            partial(briefing.for_decision, situation),
            replies.DecisionReply,
            lambda reply, shown: reply.decision(shown, situation.answer_schema),
        )

    def _about_step(
        self,
        now: Situation,
        preface: str,
        around: Callable[[str, int], str],
        reply: type[Reply],
        use: Callable[[Reply, Shown], Outcome],
    ) -> Outcome:
        usage = "\n".join(action.usage() for action in now.actions)
        last = now.history[-1] if now.history else None
        untold = last and (last.verdict == "no_change" or last.change == "picture")
        return self._about_screen(
            self._worker,
            preface + Template(_prompt("decide")).substitute(actions=usage) + self._instructions,
            _View(now.screen, now.goal.text, now.actions, now.crop),
            self._picture(self._worker, now.screen, now.screenshot, bool(untold or now.crop)),
            around,
            reply,
            lambda said, shown: use(said, replace(shown, ways=now.ways)),
        )

    def review(self, case: Case) -> Review:
        return self._about_screen(
            self._reviewer,
            _prompt("review"),
            _View(case.screen, f"{case.goal.text} {case.goal.sign}", case.actions),
            self._picture(self._reviewer, case.screen, case.screenshot, case.redrawn or case.looks),
            partial(briefing.for_review, case),
            replies.ReviewReply,
            replies.ReviewReply.review,
        )

    def reflect(self, failure: Failure) -> Reflection:
        def use(reply: replies.ReflectionReply, _: Shown) -> Reflection:
            _need(reply.instead, '"instead"')
            return Reflection(**reply.model_dump())

        return self._about_screen(
            self._planner,
            _prompt("reflect"),
            _View(failure.screen, failure.goal.text),
            None,
            partial(briefing.for_reflection, failure),
            replies.ReflectionReply,
            use,
        )

    def confirm(self, task: str, skill: str, slots: Sequence[str]) -> dict[str, str] | None:
        def use(reply: replies.ConfirmReply) -> dict[str, str] | None:
            _need(reply.fits is not None, '"fits"')
            if not reply.fits:
                return None
            for name in slots:
                _need(name in reply.slots, f"a value for the slot {name}")
            return {name: str(reply.slots[name]) for name in slots}

        text = briefing.sections(task=task, skill=skill, slots=", ".join(slots))
        return self._planner.ask(
            lambda _: Prompt(_prompt("confirm"), text), replies.ConfirmReply, use
        )

    def settle(
        self, call: Call, screen: Screen, element: Element | None, screenshot: Camera
    ) -> Does | None:
        def use(reply: replies.SettleReply, _: Shown) -> Does | None:
            known: tuple[Does, ...] = ("safe", "changes", *get_args(CommitKind))
            return next((one for one in known if one == reply.does.strip().lower()), None)

        label = element.label if element else ""
        where = f" at {element.bounds.centre} of {screen.size}" if element else ""
        return self._about_screen(
            self._reviewer,
            _prompt("settle"),
            _View(screen, label),
            self._picture(self._reviewer, screen, screenshot, not label),
            lambda shown, _: briefing.sections(step=call.describe() + where, screen=shown),
            replies.SettleReply,
            use,
        )

    def choose(self, judgment: Judgment) -> int | None:
        def use(reply: replies.ChoiceReply) -> int | None:
            most = len(judgment.options)
            _need(reply.option in range(most + 1), f'"option": a number from 0 to {most}')
            return reply.option - 1 if reply.option else None

        prompt = Prompt(
            _prompt("choose") + self._instructions, briefing.for_judgment(judgment, "rule")
        )
        return self._planner.ask(lambda _: prompt, replies.ChoiceReply, use)

    def write(self, assignment: Assignment) -> Written:
        system = Template(_prompt("check" if assignment.is_check else "write")).substitute(
            actions=writing.functions(assignment.actions),
            known=" | ".join(assignment.known) or "there are none",
        )
        return self._planner.ask(
            lambda budget: Prompt(system, writing.for_writing(assignment, budget)),
            Written,
            lambda written: written,
        )

    def compose(self, judgment: Judgment) -> str:
        def use(reply: replies.TextReply, _: Shown) -> str:
            _need(reply.text.strip(), '"text"')
            return reply.text

        return self._judge("compose", "write", judgment, replies.TextReply, use)

    def read(self, judgment: Judgment) -> JsonValue:
        def use(reply: replies.AnswerReply, _: Shown) -> JsonValue:
            if reply.found is False:
                return None
            _need(reply.answer is not None, '"answer"')
            return replies.checked_answer(reply.answer, judgment.schema)

        return self._judge("read", "question", judgment, replies.AnswerReply, use)

    def _judge(
        self,
        name: str,
        label: str,
        judgment: Judgment,
        reply: type[Reply],
        use: Callable[[Reply, Shown], Outcome],
    ) -> Outcome:
        return self._about_screen(
            self._planner,
            _prompt(name) + self._instructions,
            _View(judgment.screen, judgment.question),
            self._picture(self._planner, judgment.screen, judgment.screenshot),
            lambda screen, _: briefing.for_judgment(judgment, label, screen),
            reply,
            use,
        )

    def _picture(
        self, model: Model, screen: Screen, camera: Camera, needed: bool = False
    ) -> Camera | None:
        wanted = self._vision == "always" or (
            self._vision == "auto" and (needed or leaves_doubt(screen))
        )
        return cache(camera) if wanted and model.sees_images else None

    @staticmethod
    def _about_screen(
        model: Model,
        system: str,
        view: "_View",
        camera: Camera | None,
        around: Callable[[str, int], str],
        reply: type[Reply],
        use: Callable[[Reply, Shown], Outcome],
    ) -> Outcome:
        renderings: list[Rendering] = []

        def prompt(budget: int) -> Prompt:
            room = budget - estimate_tokens(system)
            text, rendering = briefing.fitted(view.screen, view.about, room, around)
            renderings.append(rendering)
            if camera is None:
                return Prompt(system, text + _NO_SIGHT * bool(view.crop))
            if (picture := camera()) is None:
                return Prompt(system, text + _NO_PICTURE)
            text += _PICTURED
            pictures = [pixels.for_model(picture, _marks(view.screen, rendering))]
            if view.crop and view.crop != Bounds(0, 0, *view.screen.size):
                text += _CROPPED
                pictures.append(pixels.for_model(picture, crop=view.crop))
            return Prompt(system, text, pictures)

        return model.ask(
            prompt, reply, lambda said: use(said, Shown(view.screen, renderings[-1], view.actions))
        )


@dataclass(frozen=True)
class _View:
    screen: Screen
    about: str
    actions: Registry = field(default_factory=Registry)
    crop: Bounds | None = None


def _marks(screen: Screen, rendering: Rendering) -> dict[int, Bounds]:
    numbered = ((rendering.number(element), element) for element in screen.elements)
    return {number: element.bounds for number, element in numbered if number is not None}


def _need(present: object, what: str) -> None:
    if not present:
        raise Unusable(f"The reply needs {what}.")
