"""Decides whether a step is a commit, and whether it may be sent.

Everything here is a pure function of the screen, the task and what the run has sent already. Text
on a screen can make the guard stricter; only the policy or a person's yes gives consent.
"""

from dejatap.guard.effects import commit_of, harmless, opens_checkout
from dejatap.guard.ruling import rule
from dejatap.guard.terms import Ask, Commit, Go, Ledger, Policy, Refuse, Repeat, Wanted

__all__ = [
    "Ask",
    "Commit",
    "Go",
    "Ledger",
    "Policy",
    "Refuse",
    "Repeat",
    "Wanted",
    "commit_of",
    "harmless",
    "opens_checkout",
    "rule",
]
