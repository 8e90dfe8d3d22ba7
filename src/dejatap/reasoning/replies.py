"""What a chat model may answer, and how that becomes a decision. Nothing here guesses."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from pydantic import BaseModel, JsonValue

from dejatap.actions.builtin import to_pixels
from dejatap.actions.call import Call, CommitKind, Target, Verdict
from dejatap.actions.registry import Registry
from dejatap.errors import ActionError
from dejatap.reasoning.models import Unusable
from dejatap.reasoning.models.replies import decoded
from dejatap.reasoning.protocol import Candidate, Decision, Ending, Goal, Plan, Review
from dejatap.screen import Bounds, Element, Rendering, Screen

Raw = dict[str, JsonValue]
MOST_ACTIONS = 8
_NAME_KEYS = ("do", "action", "name", "type")
_ELEMENT_KEYS = ("element", "target", "index", "number", "id")
_OTHER_NAMES = {
    "click": "tap",
    "input": "type",
    "input_text": "type",
    "launch": "open_app",
    "open": "open_app",
    "finish": "done",
}
_KEYS = ("back", "home", "enter")


@dataclass(frozen=True)
class Shown:
    """The screen as the model was shown it, which gives its numbers their meaning."""

    screen: Screen
    rendering: Rendering
    actions: Registry
    ways: Sequence[Sequence[Call]] = ()

    def calls(self, raw: Raw, ahead: bool) -> Sequence[Call]:
        name, args = _split(raw)
        if name != "follow_way" or name in self.actions:
            return [self.call(raw, ahead)]
        number = str(args.get("way"))
        if ahead or not (_is_number(number) and 0 < int(number) <= len(self.ways)):
            raise Unusable('follow_way comes first, and needs "way": the number of a known way.')
        return self.ways[int(number) - 1]

    def call(self, raw: Raw, ahead: bool = False) -> Call:
        """`ahead` says that other steps come first, so a label may be of another screen."""
        name, args = _split(raw)
        if name in _KEYS and name not in self.actions:
            name, args = "press", {**args, "key": name}
        action = self.actions.get(name)
        if action is None:
            raise Unusable(f"There is no action {name!r}.")
        commit = args.pop("commit", None)
        choose, compose = (str(args.pop(key, "") or "") for key in ("choose", "compose"))
        element = self._element(args) if action.takes_target else None
        target = element and Target.of(self.screen, element)
        if action.takes_target and "label" in args and "label" not in action.schema.model_fields:
            label = str(args.pop("label"))
            target = target or (Target.named(label) if ahead else self._named(label))
        if target is None and action.needs_target:
            raise Unusable(f'{name} needs "element": a number from the screen.')
        try:
            checked = action.checked(args).model_dump(mode="json", exclude_unset=True)
        except ActionError as error:
            raise Unusable(f"{error.message} Its form is {action.usage()}") from None
        return Call(
            action=name,
            args=checked,
            target=target,
            commit=_commit(commit),
            choose=choose,
            compose=compose,
        )

    def _named(self, label: str) -> Target:
        if len(found := self.screen.named(label)) != 1:
            raise Unusable(f'{len(found)} things here say {label[:40]!r}. Give "element".')
        return Target.of(self.screen, found[0])

    def _element(self, args: Raw) -> Element | None:
        key = next((key for key in _ELEMENT_KEYS if key in args), None)
        if key is None:
            return None
        number = str(args.pop(key)).strip("[] ")
        element = self.rendering.element(int(number)) if _is_number(number) else None
        if element is None:
            raise Unusable(f"The screen has no element numbered {number[:40]}.")
        return element

    def looked_at(self, args: Raw) -> Bounds:
        display = Bounds(0, 0, *self.screen.size)
        if element := self._element(args):
            return element.bounds.clip(display)
        corners = [args.get(key) for key in ("x1", "y1", "x2", "y2")]
        return self.area(corners) if any(each is not None for each in corners) else display

    def area(self, corners: Sequence[Any]) -> Bounds:
        if len(corners) != 4 or not all(type(n) is int and 0 <= n <= 1000 for n in corners):
            raise Unusable("An area is x1, y1, x2, y2, each a whole number from 0 to 1000.")
        area = Bounds(*to_pixels(self.screen, *corners[:2]), *to_pixels(self.screen, *corners[2:]))
        if area.right <= area.left or area.bottom <= area.top:
            raise Unusable("An area goes from its top left to its bottom right.")
        return area


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 7


def _split(raw: Raw) -> tuple[str, Raw]:
    args: Raw = {key: value for key, value in raw.items() if value is not None}
    key = next((key for key in _NAME_KEYS if isinstance(args.get(key), str)), None)
    if key is None:
        raise Unusable('Each action needs "do": its name.')
    name = str(args.pop(key)).strip().lower()
    return _OTHER_NAMES.get(name, name), args


def _commit(said: JsonValue) -> CommitKind | None:
    if not said or said == "none":
        return None
    for kind in get_args(CommitKind):
        if said == kind:
            return kind  # type: ignore[no-any-return]
    raise Unusable(f'"commit" is one of {", ".join(get_args(CommitKind))}.')


def checked_answer(answer: JsonValue, schema: Mapping[str, Any] | None) -> JsonValue:
    if schema:
        import jsonschema

        fits = jsonschema.validators.validator_for(schema)(schema).is_valid
        if not fits(answer) and isinstance(inside := decoded(answer), dict | list):
            answer = inside
        try:
            jsonschema.validate(answer, schema)
        except jsonschema.ValidationError as error:
            raise Unusable(f"The answer does not fit its schema: {error.message}") from None
    return answer


class CandidateReply(BaseModel):
    action: Raw = {}
    relevance: float = 0.5
    risk: float = 0.5
    cost: float = 0.5


class DecisionReply(BaseModel):
    verdict: str | None = None
    cause: str = ""
    thought: str = ""
    notes: list[str] = []
    actions: list[Raw] = []
    candidates: list[CandidateReply] = []
    expect: str = ""
    last: bool = False
    progress: float | None = None

    def decision(self, shown: Shown, schema: Mapping[str, Any] | None) -> Decision:
        verdicts: dict[str | None, Verdict] = {name: name for name in get_args(Verdict)}
        said = Decision(
            verdict=verdicts.get(self.verdict),
            cause=self.cause,
            thought=self.thought,
            notes=self.notes,
            expect=self.expect,
            progress=self.progress if 0 <= (self.progress or 0) <= 1 else None,
        )
        if self.actions:
            last = self.last and len(self.actions) <= MOST_ACTIONS
            return _with_actions(replace(said, last=last), self.actions, shown, schema)
        if not self.candidates:
            raise Unusable('The reply has neither "actions" nor "candidates".')
        best = max(self.candidates, key=lambda each: each.relevance)
        if _split(best.action)[0] not in shown.actions:
            return _with_actions(said, [best.action], shown, schema)
        rated = [
            Candidate(shown.call(each.action), each.relevance, each.risk, each.cost)
            for each in self.candidates
            if _split(each.action)[0] in shown.actions
        ]
        return replace(said, candidates=rated)


def _with_actions(
    said: Decision, raws: Sequence[Raw], shown: Shown, schema: Mapping[str, Any] | None
) -> Decision:
    calls: list[Call] = []
    for raw in raws[:MOST_ACTIONS]:
        name, args = _split(raw)
        if name not in ("done", "fail", "ask", "person", "look"):
            calls += shown.calls(raw, ahead=bool(calls))
        elif name != "look" and all(call.action == "read" for call in calls):
            return replace(said, calls=calls, ending=_ending(name, args, schema))
        elif not calls:
            return replace(said, crop=shown.looked_at(args))
        else:
            # An ending counts only once the screen after the other actions has been seen.
            return replace(said, calls=calls, last=said.last and name == "done")
    return replace(said, calls=calls)


def _ending(name: Any, args: Raw, schema: Mapping[str, Any] | None) -> Ending:
    if name == "done":
        return Ending("done", answer=checked_answer(args.get("answer"), schema))
    text = args.get("text") or args.get("reason") or args.get("question")
    if not text:
        raise Unusable(f'{name} needs "text".')
    return Ending(name, str(text))


class GoalReply(BaseModel):
    text: str = ""
    app: str = ""
    sign: str = ""
    commit: str | None = None
    question: bool = False


class PlanReply(BaseModel):
    intent: str = ""
    values: dict[str, str | int | float] = {}
    limits: list[str] = []
    goals: list[GoalReply] = []
    preferences: list[str] = []
    refers_back: bool = False

    def plan(self) -> Plan:
        if not self.goals or not all(goal.text.strip() for goal in self.goals):
            raise Unusable('The plan needs "goals", each with its "text".')
        return Plan(
            goals=[
                Goal(**goal.model_dump(exclude={"commit"}), commits=goal.commit in ("pay", "send"))
                for goal in self.goals
            ],
            intent=self.intent,
            values={name: str(value) for name, value in self.values.items()},
            limits=self.limits,
            preferences=self.preferences,
            refers_back=self.refers_back,
        )


class OpeningReply(DecisionReply, PlanReply):
    def opening(self, shown: Shown, schema: Mapping[str, Any] | None) -> Plan:
        plan = self.plan()
        # A sound plan is kept; the first step is then asked for by itself.
        with suppress(Unusable):
            plan.first = self.decision(shown, schema)
        return plan


class ReviewReply(BaseModel):
    reasons: str = ""
    status: Literal["done", "partly", "not_done"] | None = None
    quotes: list[str] = []
    advice: str = ""
    gone: list[str] = []
    look: bool = False
    closed: bool = False
    crop: list[int] = []
    probe: list[Raw] = []

    def review(self, shown: Shown) -> Review:
        if self.status is None and not (self.probe or self.look):
            raise Unusable('The review needs a "status".')
        return Review(
            status=self.status or "not_done",
            reasons=self.reasons,
            advice=self.advice,
            quotes=[quote for quote in self.quotes if quote.strip()],
            gone=[text for text in self.gone if text.strip()],
            look=self.look,
            closed=self.closed,
            crop=shown.area(self.crop) if self.crop else None,
            probe=[shown.call(raw) for raw in self.probe],
        )


class ReflectionReply(BaseModel):
    wrong: str = ""
    cause: str = ""
    instead: str = ""
    lesson: str = ""


class ConfirmReply(BaseModel):
    reason: str = ""
    fits: bool | None = None
    slots: dict[str, str | int | float] = {}


class SettleReply(BaseModel):
    reason: str = ""
    does: str = ""


class ChoiceReply(BaseModel):
    reason: str = ""
    option: int | None = None


class TextReply(BaseModel):
    text: str = ""


class AnswerReply(BaseModel):
    found: bool | None = None
    answer: JsonValue = None
