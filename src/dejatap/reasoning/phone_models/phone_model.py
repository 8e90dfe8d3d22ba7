"""Decides a step with a model that looks at the screenshot and answers with points."""

import json
import re
from dataclasses import replace
from importlib.resources import files
from typing import Literal

import jsonschema

from dejatap.errors import ActionError, SetupError
from dejatap.reasoning.models import Model, Prompt, Unusable
from dejatap.reasoning.phone_models import autoglm, qwen
from dejatap.reasoning.protocol import Decision, Ending, Situation
from dejatap.screen import pixels
from dejatap.settings import Settings

Format = Literal["qwen3-vl", "autoglm"]

REMEMBERED_STEPS = 7
# Pixels on the picture's longer side for each token of budget, up to the most that is useful.
PIXELS_PER_TOKEN = 0.5
LONGEST_SIDE = 1280
_NAMES: dict[Format, str] = {"qwen3-vl": r"qwen-?3[-_]?vl", "autoglm": r"autoglm"}


def format_for(settings: Settings, model_name: str) -> Format | None:
    """The model's own format, or None where it is to be asked in dejatap's."""
    if settings.model_format != "auto":
        return None if settings.model_format == "dejatap" else settings.model_format
    if settings.vision == "never":
        return None
    return next((name for name, form in _NAMES.items() if re.search(form, model_name, re.I)), None)


class PhoneModel:
    def __init__(self, model: Model, format: Format) -> None:
        self._model = model
        self._format = qwen if format == "qwen3-vl" else autoglm

    def decide(self, situation: Situation) -> Decision:
        picture = situation.screenshot()
        if picture is None:
            reason = "This window allows no screenshot, and the model works from screenshots."
            return Decision(ending=Ending("person", reason))
        return self._model.ask_text(
            lambda budget: self._prompt(situation, picture, budget),
            lambda text: _checked(self._format.decision(text, situation.screen), situation),
        )

    def _prompt(self, situation: Situation, picture: bytes, budget: int) -> Prompt:
        if not self._model.sees_images:
            raise SetupError(
                f"{self._model.name} works from screenshots, and its server refused one.",
                fix="Serve it with image input, or set DEJATAP_MODEL_FORMAT=dejatap.",
            )
        system = (files(__package__) / self._format.PROMPT).read_text(encoding="utf-8")
        longest = min(LONGEST_SIDE, int(budget * PIXELS_PER_TOKEN))
        pictures = [pixels.for_model(picture, longest=longest)]
        steps = list(situation.history[-REMEMBERED_STEPS:])
        while True:
            history, user = self._format.conversation(_task(situation), steps, situation.app_labels)
            user = f"{user}\n{situation.warning}".strip()
            prompt = Prompt(
                system, user, pictures, history, self._format.PICTURE_FIRST, self._format.SAMPLING
            )
            if prompt.tokens <= budget or not steps:
                return prompt
            del steps[0]


def _task(situation: Situation) -> str:
    lines = [situation.goal.text, *situation.advice, *situation.notes]
    if situation.task != situation.goal.text:
        lines.append(f"This is one part of: {situation.task}")
    if situation.secrets:
        lines.append(f"To enter a secret, type its placeholder: {' '.join(situation.secrets)}")
    if situation.answer_schema:
        lines.append(f"Answer in JSON of this schema: {json.dumps(dict(situation.answer_schema))}")
    return "\n".join(lines)


def _checked(decision: Decision, situation: Situation) -> Decision:
    for call in decision.calls:
        action = situation.actions.get(call.action)
        if action is None:
            raise Unusable(f"{call.action} is not allowed here")
        try:
            action.checked(call.args)
        except ActionError as error:
            raise Unusable(error.message) from None
    ending = decision.ending
    if ending is None or ending.kind != "done":
        return decision
    if situation.answer_schema:
        try:
            answer = json.loads(str(ending.answer))
            jsonschema.validate(answer, situation.answer_schema)
        except (ValueError, RecursionError, jsonschema.ValidationError):
            raise Unusable("the answer must be JSON of the schema given") from None
        return replace(decision, ending=replace(ending, answer=answer))
    if situation.goal.question and not ending.answer:
        raise Unusable("the user asked a question, so give the answer")
    return (
        decision
        if situation.goal.question
        else replace(decision, ending=replace(ending, answer=None))
    )
