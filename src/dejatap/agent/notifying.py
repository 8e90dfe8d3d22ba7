"""Telling a person who is away that a run needs them, through Apprise."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dejatap.agent.run import Control
from dejatap.errors import InputError
from dejatap.runs.events import Asked, Ended, Event, Noted
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order

if TYPE_CHECKING:
    from apprise import Apprise


def reachable_at(urls: Sequence[str]) -> "Apprise":
    from apprise import Apprise

    services = Apprise()
    for url in urls:
        if not services.add(url):
            raise InputError(
                f"--notify does not know the address {url.partition(':')[0]}:…",
                fix="Give an Apprise URL, such as ntfy://topic or mailto://user:password@host.",
            )
    return services


def on_event(order: Order, control: Control, journal: Journal, event: Event) -> None:
    """A prompt at a terminal needs its person as much as a pause does."""
    if isinstance(event, Asked) and control.person:
        _send(order, journal, "waiting at its terminal", [event.text, *event.shown])
    elif isinstance(event, Ended) and event.status != "done" and not control.stop.is_set():
        if order.round and event.status == "failed":
            return
        resume = "" if event.final else f"dejatap resume {journal.run}"
        _send(order, journal, event.status, [event.reason, resume])


def loop_ended(order: Order, reason: str) -> None:
    _deliver(order.notify, "dejatap: the loop has ended", [order.task, reason])


def _send(order: Order, journal: Journal, state: str, lines: Sequence[str]) -> None:
    if not _deliver(order.notify, f"dejatap: run {journal.run} is {state}", [order.task, *lines]):
        journal.append(Noted(text="The notification could not be delivered."))


def _deliver(urls: Sequence[str], title: str, lines: Sequence[str]) -> bool:
    from apprise import NotifyFormat

    body = "\n".join(filter(None, lines))
    return bool(reachable_at(urls).notify(title=title, body=body, body_format=NotifyFormat.TEXT))
