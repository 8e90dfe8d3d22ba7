"""The link to an endpoint: waits out what will pass, and names what is set up wrongly."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from dejatap.errors import DejatapError, ModelError, ModelUnreachable, SetupError
from dejatap.reasoning.models.exchange import Answer, best_way, exchange
from dejatap.reasoning.models.faults import Fault, fault_of
from dejatap.reasoning.models.prompt import Prompt
from dejatap.reasoning.models.providers import Endpoint, Way
from dejatap.reasoning.models.replies import Json
from dejatap.reasoning.models.waiting import awaited, sleep
from dejatap.settings import Settings

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

# Short, since the agent has its own, longer patience with an endpoint that is down.
PAUSES = {"busy": (0.5, 1.0, 2.0, 4.0), "down": (0.5, 1.0), "slow": (0.5,), "strange": (0.5,)}
# Rate limits run by the minute. A longer wait is a daily quota, which no run should sit out.
LONGEST_WAIT = 120.0
TOLD_WAITS = 8


class Link:
    def __init__(
        self,
        source: "str | BaseChatModel",
        settings: Settings,
        parameters: Json,
        tell: Callable[[str], None],
    ) -> None:
        self._parameters = parameters
        self._tell = tell
        self._source = Endpoint.named(source, settings) if isinstance(source, str) else source
        self._client: BaseChatModel | None = None
        self.answered = False
        if isinstance(self._source, Endpoint):
            self.name, self.address = str(source), self._source.address
            self.way: Way = self._source.provider.way
        else:
            named = getattr(source, "model_name", None) or getattr(source, "model", None)
            self.name = named if isinstance(named, str) else type(source).__name__
            self.address = ""
            self.way = best_way(self._source)

    def send(self, prompt: Prompt, way: Way, schema: Json | None) -> Answer | Fault:
        """The answer, or a fault that a different request might avoid."""
        if self._client is None:
            source = self._source
            self._client = source.connect() if isinstance(source, Endpoint) else source
        # A client that the caller made has the caller's own sampling.
        sampling = prompt.sampling if isinstance(self._source, Endpoint) else {}
        tries = 0
        while True:
            parameters = {**sampling, **self._parameters}
            outcome = awaited(partial(exchange, self._client, prompt, way, schema, parameters))
            try:
                answer = outcome.result()
            except DejatapError:
                raise
            except Exception as error:  # Clients share no base class.
                secrets = self._source.secrets if isinstance(self._source, Endpoint) else []
                fault = fault_of(error, secrets)
                if fault.kind in ("overflow", "pictures", "refused"):
                    return fault
                pause = self._pause(fault, tries)
                if pause is None:
                    raise self.error(fault) from error
                self._tell(f"{self.name} {_STATES[fault.kind]}; trying again in {pause:.3g} s.")
                sleep(pause)
                tries += 1
            else:
                self.answered = True
                return answer

    def _pause(self, fault: Fault, tries: int) -> float | None:
        if fault.kind == "busy" and fault.retry_after is not None:
            return (
                None
                if tries >= TOLD_WAITS or fault.retry_after > LONGEST_WAIT
                else fault.retry_after
            )
        if fault.kind in ("down", "strange") and not self.answered:
            return None
        pauses = PAUSES.get(fault.kind, ())
        return pauses[tries] if tries < len(pauses) else None

    def error(self, fault: Fault) -> DejatapError:
        where = f"{self.name} at {self.address}" if self.address else self.name
        message = f"{where} {_STATES.get(fault.kind, 'refused the request')}: {fault.text}."
        if fault.kind == "key":
            key = self._source.key_variable if isinstance(self._source, Endpoint) else "its key"
            return SetupError(message, fix=f"Check {key}, and that it may use this model.")
        if fault.kind == "credit":
            return SetupError(message, fix="Add credit to the account, or use another model.")
        unheard = not self.answered and fault.kind in ("down", "slow", "strange")
        if unheard and isinstance(self._source, Endpoint) and self._source.proxy:
            return self._source.unreachable(fault.text)
        if fault.kind == "busy":
            when = f"in {fault.retry_after:.0f} s" if fault.retry_after else "later"
            return ModelUnreachable(message, fix=f"Try again {when}.")
        if fault.kind == "slow":
            return ModelUnreachable(message, fix="Raise DEJATAP_MODEL_TIMEOUT for a slow model.")
        if fault.kind == "refused" and not self.answered:
            fix = "Check the model's name. Add or correct a parameter in DEJATAP_MODEL_PARAMETERS."
            return SetupError(message, fix=fix)
        if fault.kind == "missing" or not self.answered:
            fix = "Check the model's name and the address (DEJATAP_BASE_URL often ends in /v1)."
            return SetupError(message, fix=fix)
        if fault.kind == "down":
            return ModelUnreachable(message, fix="Check the network, and that the server runs.")
        return ModelError(message, fix="Run `dejatap doctor`, or use another model.")


_STATES = {
    "key": "refused the key",
    "credit": "has no credit left",
    "missing": "was not found",
    "busy": "is busy",
    "slow": "did not answer in time",
    "down": "cannot be reached",
    "strange": "did not answer as a chat model does",
}
