"""Asks a model until the reply can be used, in whatever form its endpoint accepts."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from pydantic import BaseModel

from dejatap.errors import ModelError
from dejatap.reasoning.models.exchange import Answer
from dejatap.reasoning.models.faults import Fault
from dejatap.reasoning.models.findings import Findings
from dejatap.reasoning.models.link import Link
from dejatap.reasoning.models.prompt import Prompt
from dejatap.reasoning.models.providers import Way
from dejatap.reasoning.models.replies import Json, Unusable
from dejatap.reasoning.models.shapes import read_reply, schema_of
from dejatap.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from dejatap.reasoning.protocol import Usage

R = TypeVar("R", bound=BaseModel)
T = TypeVar("T")
Build = Callable[[int], Prompt]

TRIES = 3
# Two cuts take the default budget of 6,000 well inside the smallest common context, 4,096.
SHRINK = 0.7
# Below this no screen fits beside the instructions.
SMALLEST_BUDGET = 300
QUOTED = 200


class Model:
    """A chat model. Nothing is imported or sent until it is first asked."""

    def __init__(
        self,
        source: "str | BaseChatModel",
        settings: Settings,
        usage: "Usage",
        tell: Callable[[str], None] = lambda _: None,
        parameters: Json | None = None,
    ) -> None:
        parameters = settings.model_parameters if parameters is None else parameters
        self._link = Link(source, settings, parameters, tell)
        self._tell = tell
        self.usage = usage
        self.name = self._link.name
        self.budget = settings.prompt_tokens
        self.sees_images = True
        """True until the endpoint has refused a picture."""
        self._took_pictures = False
        address = self._link.address
        self._findings = Findings(settings.home, address, self.name) if address else None
        self.way: Way = self._link.way
        if self._findings and self._findings.wants_plain():
            self.way = "plain"

    def ask(self, prompt: Build, reply: type[R], use: Callable[[R], T]) -> T:
        """What `use` makes of a JSON reply. It raises `Unusable` to have the model asked again.

        `prompt` is given a budget in tokens, and is called anew whenever the request must change.
        """
        return self._ask(prompt, schema_of(reply), lambda text: use(read_reply(text, reply)))

    def ask_text(self, prompt: Build, use: Callable[[str], T]) -> T:
        """As `ask`, for a model with a format of its own: `use` gets its words untouched."""
        return self._ask(prompt, None, use)

    def _ask(self, build: Build, schema: Json | None, use: Callable[[str], T]) -> T:
        note, reason, silent = "", "", True
        for attempt in range(1, TRIES + 1):
            # A server may accept a schema and then answer nothing under it.
            bare = attempt == TRIES and self.way != "plain"
            answer = self._answer(build, note, None if bare else schema)
            try:
                if answer.flaw:
                    raise Unusable(answer.flaw)
                outcome = use(answer.text)
            except Unusable as unusable:
                reason = str(unusable).rstrip(".")
            else:
                if bare and schema and silent:
                    self._settle_on_plain(lasting=False)
                return outcome
            silent &= not answer.text.strip()
            note = f"\n\nYour reply {attempt} could not be used: {reason}."
            if answer.text.strip():
                note += f" It ended: {answer.text.strip()[-QUOTED:]!r}"
            note += "\nReply again in full, in the format asked for."
            if attempt < TRIES:
                self._tell(f"Asking {self.name} again: {reason}.")
        raise ModelError(
            f"{self.name} gave no usable reply in {TRIES} tries: {reason}.",
            fix="Run `dejatap doctor`, or use a more capable model.",
        )

    def _answer(self, build: Build, note: str, schema: Json | None) -> Answer:
        """Gives up one thing after another until the endpoint accepts the request."""
        way: Way = self.way if schema else "plain"
        saw, blamed = self.sees_images, False
        prompt = self._build(build)
        try:
            while True:
                outcome = self._link.send(replace(prompt, user=prompt.user + note), way, schema)
                if isinstance(outcome, Answer):
                    break
                if outcome.kind == "overflow":
                    prompt = self._smaller(build, prompt, outcome)
                elif way != "plain" and not (outcome.kind == "pictures" and prompt.pictures):
                    way, blamed = "plain", outcome.of_format
                elif prompt.pictures:
                    self.sees_images = False
                    prompt = self._build(build)
                else:
                    raise self._link.error(outcome)
        except BaseException:
            self.sees_images = saw
            raise
        self._count(outcome)
        self._took_pictures |= bool(prompt.pictures)
        if schema and way != self.way:
            self._settle_on_plain(lasting=blamed)
        if saw and not self.sees_images:
            # One that has taken pictures before objects to this one only.
            self.sees_images = self._took_pictures
            self._tell(f"{self.name} refused a picture; going on with text alone.")
        return outcome

    def _build(self, build: Build) -> Prompt:
        prompt = build(self.budget)
        return prompt if self.sees_images else replace(prompt, pictures=())

    def _smaller(self, build: Build, refused: Prompt, fault: Fault) -> Prompt:
        before = self.budget
        self.budget = min(self.budget, refused.tokens)
        while (budget := int(self.budget * SHRINK)) >= SMALLEST_BUDGET:
            self.budget = budget
            if (prompt := self._build(build)).tokens < refused.tokens:
                self._tell(f"The request was too long for {self.name}; sending less.")
                return prompt
        self.budget = before
        raise ModelError(
            f"Even the shortest request is too long for {self.name}: {fault.text}.",
            fix="Give the model a context of 8,000 tokens or more.",
        )

    def _settle_on_plain(self, lasting: bool) -> None:
        self._tell(f"{self.name} does not answer under a schema; asking for plain JSON.")
        self.way = "plain"
        if lasting and self._findings:
            self._findings.note_plain()

    def _count(self, answer: Answer) -> None:
        self.usage.calls += 1
        self.usage.input += answer.input
        self.usage.output += answer.output
