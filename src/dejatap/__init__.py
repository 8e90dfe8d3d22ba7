"""dejatap operates an Android phone from a task in Chinese or English."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dejatap.agent.api import Agent
    from dejatap.devices.protocol import Device
    from dejatap.errors import DejatapError
    from dejatap.runs.result import Result
    from dejatap.screen import Node, Screen

__all__ = ["Agent", "DejatapError", "Device", "Node", "Result", "Screen"]
_HOMES = {
    "Agent": "agent.api",
    "DejatapError": "errors",
    "Device": "devices.protocol",
    "Node": "screen",
    "Result": "runs.result",
    "Screen": "screen",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that the virtual phone and `--help` start without the agent.
    if name not in _HOMES:
        raise AttributeError(f"module 'dejatap' has no attribute {name!r}")
    return getattr(import_module(f"dejatap.{_HOMES[name]}"), name)
