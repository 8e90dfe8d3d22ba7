"""What `dejatap doctor` finds out about the models in the settings."""

import io
import secrets
from collections.abc import Callable

from pydantic import BaseModel

from dejatap.errors import Check, DejatapError, ModelError, ModelUnreachable
from dejatap.reasoning.models.model import Model
from dejatap.reasoning.models.prompt import Prompt, estimate_tokens
from dejatap.reasoning.models.replies import Unusable
from dejatap.reasoning.protocol import Usage
from dejatap.settings import Settings

_JSON = 'Reply with JSON only, as {"word": "..."}.'
_COLOURS = ("red", "green", "blue", "yellow")
_FILLER = "A line that only takes up room.\n"


class _Word(BaseModel):
    word: str = ""


def check_model(settings: Settings) -> list[Check]:
    """Sends each model a few small requests and one of the full prompt size."""
    roles = {
        "model": settings.model,
        "planner model": settings.planner_model,
        "reviewer model": settings.reviewer_model,
    }
    checks: list[Check] = []
    seen = {None, "rules"}
    for role, name in roles.items():
        if name and name not in seen:
            seen.add(name)
            checks += _check(role, name, settings)
    return checks or [Check("model", None, "none is set, so the built-in rules are used")]


def _check(role: str, name: str, settings: Settings) -> list[Check]:
    try:
        model = Model(name, settings, Usage())
        _reach(model)
    except DejatapError as error:
        return [Check(f"{role} is reachable", False, error.message, error.fix)]
    trials: list[tuple[str, Callable[[], str | None], str]] = [
        ("follows the format", lambda: _format(model), "Use a more capable model."),
        (
            "sees images",
            lambda: _images(model, settings),
            "Use a model with vision, or set DEJATAP_VISION=never.",
        ),
        (
            "has enough context",
            lambda: _context(model, settings),
            "Raise the server's context (Ollama: OLLAMA_CONTEXT_LENGTH; vLLM: --max-model-len), "
            "or lower DEJATAP_PROMPT_TOKENS.",
        ),
    ]
    checks = [Check(f"{role} is reachable", True, name)]
    for title, trial, fix in trials:
        try:
            found = trial()
            checks.append(Check(f"{role} {title}", True if found else None, found or "not tried"))
        except Unusable as reason:
            checks.append(Check(f"{role} {title}", False, str(reason), fix))
        except DejatapError as error:
            advice = fix if type(error) is ModelError else error.fix
            checks.append(Check(f"{role} {title}", False, error.message, advice))
    return checks


def _reach(model: Model) -> None:
    try:
        model.ask_text(lambda _: Prompt("", "Reply with the word: ready"), str)
    except ModelError as error:
        if isinstance(error, ModelUnreachable) or not model.usage.calls:
            raise


def _format(model: Model) -> str:
    word = model.ask(lambda _: Prompt(_JSON, "The word is: tent"), _Word, lambda reply: reply.word)
    if "tent" not in word.lower():
        raise Unusable(f"asked to repeat 'tent', it gave {word[:40]!r}")
    return {"schema": "by JSON schema", "tools": "by tool calls", "plain": "in plain JSON"}[
        model.way
    ]


def _images(model: Model, settings: Settings) -> str | None:
    if settings.vision == "never":
        return None
    from PIL import Image

    colour, picture = secrets.choice(_COLOURS), io.BytesIO()
    Image.new("RGB", (224, 224), colour).save(picture, "JPEG")
    question = "What colour is the picture? Answer with one English word."
    said = model.ask_text(lambda _: Prompt("", question, [picture.getvalue()]), str)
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
