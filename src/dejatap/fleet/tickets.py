"""From what a submitter gives to a checked `Ticket`."""

import os
from collections.abc import Iterable
from typing import Any

from dejatap import settings
from dejatap.actions.secrets import Secrets
from dejatap.agent import looping, ordering
from dejatap.agent.intake import check_storable
from dejatap.errors import InputError
from dejatap.fleet import queues
from dejatap.fleet.payloads import Loop, Ticket

# A task is repeated in a dozen events, and Temporal refuses a large history.
LONGEST_TEXT = 20_000


def ticket_of(
    task: str,
    device: str | None = None,
    labels: Iterable[str] = (),
    rest: tuple[float, float] | None = None,
    times: int | None = None,
    seconds: float | None = None,
    **options: Any,
) -> Ticket:
    """The options are those of a run. With a rest, times or seconds it is a loop."""
    order, wanted = ordering.order_of(task, **options), queues.checked_labels(labels)
    if not task.strip():
        raise InputError("The task is empty.", fix='Give one, such as "open Settings".')
    if device is not None and wanted:
        raise InputError("--device and --label each choose the phone.", fix="Give one of them.")
    always = (rest, times, seconds) != (None, None, None)
    order = looping.as_loop(order, rest, times, always=always)
    redact, place = _known(order.secrets).redact, order.round
    task = redact(checked_text(order.task.strip(), "The task"))
    check_storable(task)
    return Ticket(
        task=task,
        hint=redact(checked_text(order.hint, "--hint")),
        device=None if device is None else queues.checked_name(device, "--device"),
        labels=wanted,
        loop=Loop(times=place.times, seconds=seconds, rest=place.rest) if place else None,
        **order.model_dump(include={"allow", "max_spend", "only_apps", "secrets"}),
    )


def checked_text(text: str, what: str) -> str:
    if len(text) > LONGEST_TEXT or any("\ud800" <= char <= "\udfff" for char in text):
        raise InputError(
            f"{what} is too long, or is not Unicode text.",
            fix=f"Give at most {LONGEST_TEXT} characters.",
        )
    return text


def _known(names: Iterable[str]) -> Secrets:
    """The worker has the secrets. Where this computer has one too, its value stays here."""
    found = settings.dotenv() | dict(os.environ)
    return Secrets({name: found[name] for name in names if found.get(name, "").strip()})
