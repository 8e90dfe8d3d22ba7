"""What a caller hands to a run, made fit for the journal."""

from collections.abc import Mapping
from typing import Any

from dejatap.actions.secrets import Secrets
from dejatap.errors import InputError
from dejatap.runs.events import Answered
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order


def without_secrets(order: Order) -> Order:
    """With a placeholder wherever the caller's own words hold a secret's value."""
    redact = Secrets.from_environment(order.secrets).redact

    def redacted(values: Mapping[str, Any]) -> dict[str, Any]:
        return {
            name: redact(each) if isinstance(each, str) else each for name, each in values.items()
        }

    texts = order.model_dump(include={"hint", "instructions", "skill"})
    first = tuple(call.model_copy(update={"args": redacted(call.args)}) for call in order.first)
    update = {"task": redact(order.task.strip()), "slots": redacted(order.slots), "first": first}
    return order.model_copy(update=redacted(texts) | update)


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
    if asked.wants == "approval" and answer is not None:
        raise InputError(f"Run {run} waits for a yes or no.", fix="Use --approve or --deny.")
    if asked.wants == "answer" and approve:
        raise InputError(f"Run {run} waits for an answer: {asked.text}", fix="Use --answer TEXT.")
    if approve or answer is not None or asked.wants == "person":
        return Answered(subject=asked.subject, text=answer or "")
    return None
