"""What a caller hands to a run, made fit for the journal."""

import os
from collections.abc import Mapping
from typing import Any

from dejatap.actions.secrets import Secrets
from dejatap.actions.sensitive import spelled_out
from dejatap.agent.settling import SAFE
from dejatap.errors import InputError
from dejatap.runs.events import Answered, Ended, Event, Reviewed, Trying
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order


def without_secrets(order: Order) -> Order:
    """With a placeholder wherever the caller's own words hold a secret's value."""
    declared = Secrets.from_environment(order.secrets)
    found = spelled_out(declared.redact(order.task))
    spelled = {f"{name}_GIVEN" if name in order.secrets else name: v for name, v in found.items()}
    spelled |= order.spelled
    names = tuple(dict.fromkeys([*order.spelled_names, *spelled]))
    order = order.model_copy(update={"spelled": spelled, "spelled_names": names})
    redact = secrets_of(order).redact

    def redacted(values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: redact(each) if isinstance(each, str) else each for name, each in values.items()
        }

    texts = order.model_dump(include={"hint", "instructions", "skill"})
    first = tuple(call.model_copy(update={"args": redacted(call.args)}) for call in order.first)
    update = {"task": redact(order.task.strip()), "slots": redacted(order.slots), "first": first}
    return order.model_copy(update=redacted(texts) | update)


def check_storable(task: str) -> None:
    """For a task that is kept until its turn comes, when no process has the value any more."""
    if name := next(iter(spelled_out(task)), None):
        raise InputError(
            "The task spells out a password, a code or a card number, and would have to be stored.",
            fix=f"Write {{secret:{name}}} in its place, add --secret {name},"
            f" and set {name} where the task runs.",
        )


def secrets_of(order: Order) -> Secrets:
    """Another process has none that the task spelled out, unless they are in its environment."""
    again = [name for name in order.spelled_names if name in os.environ]
    secrets = Secrets.from_environment([*order.secrets, *set(again) - set(order.spelled)])
    for name, value in order.spelled.items():
        secrets.add(name, value)
    return secrets


def answered(journal: Journal, approve: bool | None, answer: str | None) -> Answered | None:
    asked, run = journal.open_question(), journal.run
    if approve is not None and answer is not None:
        raise InputError("Give either an approval or an answer, not both.")
    if approve is False:
        return Answered(subject=asked.subject if asked else "", yes=False)
    if asked is None:
        if approve or answer is not None:
            raise InputError(f"Run {run} has asked nothing.", fix=f"Use `dejatap resume {run}`.")
        return None
    if asked.wants == "approval" and answer is not None and not (asked.control and answer == SAFE):
        raise InputError(f"Run {run} waits for a yes or no.", fix="Use --approve or --deny.")
    if asked.wants == "answer" and approve:
        raise InputError(f"Run {run} waits for an answer: {asked.text}", fix="Use --answer TEXT.")
    if approve or answer is not None or asked.wants == "person":
        return Answered(subject=asked.subject, text=answer or "")
    return None


def done_by_hand(journal: Journal) -> list[Event]:
    """The ending of a run that the person has finished. Its commits count as seen through."""
    trying, evidence = journal.last(Trying), ["You said that you finished it yourself."]
    return [
        Reviewed(goal=trying.goal if trying else 0, status="done", by="person", evidence=evidence),
        Ended(status="done", evidence=evidence),
    ]
