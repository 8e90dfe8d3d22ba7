"""A model may open only the links that the task spells out, since a link can carry data away."""

import re

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.registry import Registry
from dejatap.devices import Driver, has_scene
from dejatap.errors import ActionError

ACTION = "open_link"
_LINK = re.compile(r"""[A-Za-z][A-Za-z0-9+.-]{0,40}://[^\s"<>“”「」，。；！？、（）]+""")


def links_in(task: str) -> set[str]:
    """Each with and without the punctuation that may only end its sentence."""
    return {link for found in _LINK.findall(task) for link in (found, found.rstrip(".,;:!?')"))}


def offered(actions: Registry, task: str, device: Driver) -> Registry:
    """A task with no link does not pay for the action in every prompt."""
    usable = links_in(task) and has_scene(device)
    return actions if usable or not is_ours(actions) else actions.without([ACTION])


def is_ours(actions: Registry) -> bool:
    return actions.get(ACTION) is BUILTIN.get(ACTION)


def check(url: str, task: str) -> None:
    if url not in links_in(task):
        raise ActionError(f"The task does not give the link {url}.", fix="Copy it exactly.")
