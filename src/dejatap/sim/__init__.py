"""A virtual Android phone: a process of its own that the real adb connects to on loopback."""

from dejatap.sim.options import SimError, SimOptions
from dejatap.sim.server import serve
from dejatap.sim.virtual_phone import VirtualPhone

__all__ = ["SimError", "SimOptions", "VirtualPhone", "serve"]
