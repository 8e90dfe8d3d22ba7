"""Telling a person who is away that a run needs them, through Apprise."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from dejatap.errors import InputError
from dejatap.runs.result import Result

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


def notify(urls: Sequence[str], result: Result) -> bool:
    from apprise import NotifyFormat

    lines = [result.task, result.reason]
    if result.status == "paused":
        lines.append(f"dejatap resume {result.run}")
    return bool(
        reachable_at(urls).notify(
            title=f"dejatap: run {result.run} is {result.status}",
            body="\n".join(filter(None, lines)),
            body_format=NotifyFormat.TEXT,
        )
    )
