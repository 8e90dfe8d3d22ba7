"""Gets a usable reply out of any chat model, or says why it cannot."""

from dejatap.reasoning.models.model import Model
from dejatap.reasoning.models.prompt import Prompt, estimate_tokens
from dejatap.reasoning.models.replies import Unusable

__all__ = ["Model", "Prompt", "Unusable", "estimate_tokens"]
