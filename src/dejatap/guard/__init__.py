"""A step's risk, and the ruling on it.

Everything here is a pure function of the screen, the task and what the run has sent already. Text
on a screen can make the guard stricter; only the policy or a person's yes gives consent.
"""

from dejatap.guard.classify import classify, commit_of, harmless, is_safe
from dejatap.guard.ruling import rule
from dejatap.guard.terms import (
    Ask,
    Changes,
    Commit,
    Go,
    Ledger,
    Policy,
    Refuse,
    Repeat,
    Risk,
    Safe,
    Unknown,
    Wanted,
)

__all__ = [
    "Ask",
    "Changes",
    "Commit",
    "Go",
    "Ledger",
    "Policy",
    "Refuse",
    "Repeat",
    "Risk",
    "Safe",
    "Unknown",
    "Wanted",
    "classify",
    "commit_of",
    "harmless",
    "is_safe",
    "rule",
]
