"""Speaks to models made for phones in the prompt, reply format and coordinates that they know."""

from dejatap.reasoning.phone_models.phone_model import PhoneModel, format_for
from dejatap.reasoning.phone_models.steps_first import GENERAL_MODELS, StepsFirst

__all__ = ["GENERAL_MODELS", "PhoneModel", "StepsFirst", "format_for"]
