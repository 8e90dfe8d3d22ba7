"""Speaks to models made for phones in the prompt, reply format and coordinates that they know."""

from dejatap.reasoning.phone_models.phone_model import PhoneModel, format_for

__all__ = ["PhoneModel", "format_for"]
