"""The reasoner that needs no model: it follows a task that spells out each step."""

from dejatap.reasoning.rules.reasoner import Rules

__all__ = ["Rules"]
