"""Alerts, through Apprise: what a task asks to be told, and that a run needs its person."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from dejatap.actions.registry import Action, Registry
from dejatap.actions.secrets import Secrets
from dejatap.agent.run import Control
from dejatap.errors import ActionError, InputError
from dejatap.language.catalogue import catalogue_for
from dejatap.runs.events import Asked, Ended, Event, Noted
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.settings import Saved, Settings, dotenv

if TYPE_CHECKING:
    from apprise import Apprise

_FOR_THE_MODEL = (
    "sends the user an alert, once, only if the task asks to be told and its condition holds"
)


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


def address_named(name: str, settings: Settings) -> str:
    """One that was saved under this name, or that a variable holds."""
    url = Saved.at(settings.home).alerts.get(name) or os.environ.get(name) or dotenv().get(name)
    if not url:
        raise InputError(
            f"--notify knows no address or variable named {name}.",
            fix="Give an Apprise URL, such as ntfy://topic, or save one with `dejatap setup`.",
        )
    if "://" not in url:
        raise InputError(f"{name} holds no Apprise URL.", fix="Give one such as ntfy://topic.")
    return url


def addressed(order: Order, settings: Settings) -> Order:
    """With every address spelled out and checked. Names are kept, for whoever resumes the run."""
    names = tuple(each for each in order.notify if ":" not in each)
    urls = [address_named(each, settings) if each in names else each for each in order.notify]
    for name in order.alerts:
        # An address that has been removed since must not hold up a run that waits.
        with suppress(InputError):
            urls.append(address_named(name, settings))
    if urls:
        reachable_at(urls)
    return order.model_copy(
        update={"notify": tuple(dict.fromkeys(urls)), "alerts": order.alerts or names}
    )


def with_notify(actions: Registry, order: Order, secrets: Secrets) -> Registry:
    """The action takes no address, so neither a model nor a program can choose one."""
    if not order.notify or "notify" in actions:
        return actions

    def notify(text: str) -> None:
        if not text.strip():
            raise ActionError("An alert needs a text.")
        if not deliver(order.notify, f"dejatap: {order.task}"[:100], secrets.redact(text)):
            raise ActionError("The notification could not be delivered.")

    return Registry([*actions, Action(notify, _FOR_THE_MODEL)])


def rehearsed(actions: Registry) -> Registry:
    """For checking a program against its traces, where no action is ever taken."""
    return with_notify(actions, Order(task="", notify=("",)), Secrets())


def on_event(
    order: Order, settings: Settings, control: Control, journal: Journal, event: Event
) -> None:
    """A prompt at a terminal needs its person as much as a pause does."""
    say, run = catalogue_for(settings.language).translate, journal.run
    if isinstance(event, Asked) and control.person:
        title = f"dejatap: run {run} is waiting at its terminal"
        lines = [say(event.text), *event.shown]
    elif isinstance(event, Ended) and event.status != "done" and not control.stop.is_set():
        if order.round and event.status == "failed":
            return
        title = f"dejatap: run {run} is {event.status}"
        way_on = f"To go on, open the console, or use `dejatap resume {run}`."
        lines = [say(event.reason), "" if event.final else say(way_on)]
    else:
        return
    if not deliver(order.notify, say(title), order.task, *lines):
        journal.append(Noted(text="The notification could not be delivered."))


def tell(order: Order, settings: Settings, title: str, reason: str) -> None:
    """About an order that has no run to note a failure in."""
    if order.notify:
        say = catalogue_for(settings.language).translate
        deliver(order.notify, say(title), order.task, say(reason))


def deliver(urls: Sequence[str], title: str, *lines: str) -> bool:
    from apprise import NotifyFormat

    body, heading = "\n".join(filter(None, lines)), " ".join(title.split())
    return bool(reachable_at(urls).notify(title=heading, body=body, body_format=NotifyFormat.TEXT))
