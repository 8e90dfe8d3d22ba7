"""What `dejatap doctor` finds out about the models in the settings."""

import io
import json
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from dejatap.actions.builtin import BUILTIN
from dejatap.errors import Check, DejatapError, ModelError, ModelUnreachable
from dejatap.reasoning import replies
from dejatap.reasoning.models import Model, Prompt, Unusable, estimate_tokens
from dejatap.reasoning.models.model import TRIES
from dejatap.reasoning.models.replies import Json
from dejatap.reasoning.phone_models import GENERAL_MODELS, PhoneModel, format_for
from dejatap.reasoning.protocol import Goal, Situation, Usage, Written
from dejatap.screen import Screen
from dejatap.settings import Settings

Sample = tuple[type[BaseModel], Json]

# A reply of each shape that a role is asked for, with the values that a server's grammar may spoil.
_TAP = {"do": "tap", "element": 7}
_SAMPLES: dict[str, list[Sample]] = {
    "model": [(replies.DecisionReply, {"actions": [_TAP, {"do": "type", "text": "tent"}]})],
    "planner model": [
        (replies.PlanReply, {"values": {"item": "tent"}, "goals": [{"text": "Find a tent"}]}),
        (replies.OpeningReply, {"goals": [{"text": "Find a tent"}], "actions": [_TAP]}),
        (replies.ReflectionReply, {"instead": "Search"}),
        (replies.ConfirmReply, {"fits": True, "slots": {"item": "tent"}}),
        (Written, {"slots": {"item": {"value": "tent"}}, "controls": {"add": [1, 2]}}),
        (replies.ChoiceReply, {"option": 2}),
        (replies.TextReply, {"text": "Hello"}),
        (replies.AnswerReply, {"found": True, "answer": ["tent", 2]}),
    ],
    "reviewer model": [
        (replies.ReviewReply, {"status": "partly", "probe": [_TAP]}),
        (replies.SettleReply, {"does": "pay"}),
    ],
}
_REPEAT = "Reply with the JSON object that you are given, unchanged, and nothing else."
_COLOURS = ("red", "green", "blue", "yellow")
_FILLER = "A line that only takes up room.\n"
_STRONGER = (
    "Use a more capable model. If it fails only under a schema, update the server, or send none: "
    "DEJATAP_MODEL_PARAMETERS='{\"response_format\": null}'."
)
_WITH_VISION = "Use a model with vision, or set DEJATAP_VISION=never."
_MORE_CONTEXT = (
    "Raise the server's context (Ollama: OLLAMA_CONTEXT_LENGTH; vLLM: --max-model-len), "
    "or lower DEJATAP_PROMPT_TOKENS."
)


def check_model(settings: Settings) -> list[Check]:
    """Sends each model a few small requests and one of the full prompt size."""
    roles = {
        "model": (settings.model, settings.model_parameters),
        "planner model": (settings.planner_model, settings.planner_model_parameters),
        "reviewer model": (settings.reviewer_model, settings.reviewer_model_parameters),
    }
    set_ups = [set_up if set_up[0] else roles["model"] for set_up in roles.values()]
    checks: list[Check] = []
    for at, (role, (name, parameters)) in enumerate(zip(roles, set_ups, strict=True)):
        if name and name != "rules" and set_ups.index((name, parameters)) == at:
            its = [each for each, of in zip(roles, set_ups, strict=True) if of == set_ups[at]]
            samples = [sample for each in its for sample in _SAMPLES[each]]
            checks += _check(role, name, parameters, samples, settings)
    return checks or [Check("model", None, "none is set, so the built-in rules are used")]


def _check(
    role: str, name: str, parameters: Json, samples: Sequence[Sample], settings: Settings
) -> list[Check]:
    try:
        model = Model(name, settings, Usage(), parameters=parameters)
        _reach(model)
    except DejatapError as error:
        return [Check(f"{role} is reachable", False, error.message, error.fix)]
    checks = [Check(f"{role} is reachable", True, name)]
    follows = _trial(f"{role} follows the format", lambda: _format(model, samples), _STRONGER)
    if own := format_for(settings, name) if role == "model" else None:
        fix = "Serve it with image input, or set DEJATAP_MODEL_FORMAT=dejatap."
        checks.append(_trial("model decides a step", lambda: _step(PhoneModel(model, own)), fix))
        if not follows.ok:
            # A model trained for steps alone cannot answer the other trials' questions either.
            detail = "It writes no JSON, so it can neither plan nor review."
            return [*checks, replace(follows, ok=None, detail=detail, fix=GENERAL_MODELS)]
    return [
        *checks,
        follows,
        _trial(f"{role} sees images", lambda: _images(model, settings), _WITH_VISION),
        _trial(f"{role} has enough context", lambda: _context(model, settings), _MORE_CONTEXT),
    ]


def _trial(name: str, find: Callable[[], str | None], fix: str) -> Check:
    try:
        found = find()
    except Unusable as reason:
        return Check(name, False, str(reason), fix)
    except DejatapError as error:
        return Check(name, False, error.message, fix if type(error) is ModelError else error.fix)
    return Check(name, True if found else None, found or "not tried")


def _step(model: PhoneModel) -> str:
    screen = Screen.parse('<hierarchy><node package="app" bounds="[0,0][224,224]"/></hierarchy>')
    task = "Go back"
    model.decide(Situation(task, Goal(text=task), screen, BUILTIN, screenshot=_picture))
    return "from a screenshot, in its own format"


def _picture(colour: str = "white") -> bytes:
    from PIL import Image

    picture = io.BytesIO()
    Image.new("RGB", (224, 224), colour).save(picture, "JPEG")
    return picture.getvalue()


def _reach(model: Model) -> None:
    try:
        model.ask_text(lambda _: Prompt("", "Reply with the word: ready"), str)
    except ModelError as error:
        if isinstance(error, ModelUnreachable) or not model.usage.calls:
            raise


def _format(model: Model, samples: Sequence[Sample]) -> str:
    for shape, sample in samples:
        _repeat(model, shape, sample)
    return {"schema": "by JSON schema", "tools": "by tool calls", "plain": "in plain JSON"}[
        model.way
    ]


def _repeat(model: Model, shape: type[BaseModel], sample: Json) -> None:
    text, before = json.dumps(sample), model.usage.calls

    def use(reply: BaseModel) -> None:
        if not _holds(reply.model_dump(), sample):
            raise Unusable(f"it differs from {text}")

    model.ask(lambda _: Prompt(_REPEAT, text), shape, use)
    # The last try goes without the schema, so a run would pay for all of them at every step.
    if model.usage.calls - before == TRIES and model.way != "plain":
        raise Unusable(f"it wrote {text} only with no schema")


def _holds(reply: Any, sample: Any) -> bool:
    """A model may fill in the fields that the sample leaves out."""
    if isinstance(reply, dict) and isinstance(sample, dict):
        return all(_holds(reply.get(name), value) for name, value in sample.items())
    if isinstance(reply, list) and isinstance(sample, list):
        return len(reply) == len(sample) and all(map(_holds, reply, sample))
    return bool(reply == sample)


def _images(model: Model, settings: Settings) -> str | None:
    if settings.vision == "never":
        return None
    colour = secrets.choice(_COLOURS)
    question = "What colour is the picture? Answer with one English word."
    said = model.ask_text(lambda _: Prompt("", question, [_picture(colour)]), str)
    if not model.sees_images:
        raise Unusable("the endpoint refuses pictures")
    if colour not in said.lower():
        raise Unusable(f"shown a {colour} picture, it said {said[-40:]!r}")
    return "it named a picture's colour"


def _context(model: Model, settings: Settings) -> str:
    """Some servers drop the start of a long request without a word, so the start is asked for."""
    code = str(100_000 + secrets.randbelow(900_000))

    def prompt(budget: int) -> Prompt:
        filler = _FILLER * (budget // estimate_tokens(_FILLER))
        return Prompt("", f"The code is {code}.\n{filler}What is the code? Give only its digits.")

    said = model.ask_text(prompt, str)
    if model.budget < settings.prompt_tokens:
        raise Unusable(f"it takes about {model.budget} tokens of {settings.prompt_tokens}")
    if code not in said:
        raise Unusable(f"it lost the start of a request of {settings.prompt_tokens} tokens")
    return f"{settings.prompt_tokens} tokens"
