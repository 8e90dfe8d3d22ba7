"""Parse a screen, render it for a model, locate an element on it and compare it with another.

Pure: nothing here touches a device or a model.
"""

from dejatap.language.text import fold
from dejatap.screen.bounds import Bounds
from dejatap.screen.change import Change, compare
from dejatap.screen.element import Element
from dejatap.screen.locator import Ambiguous, Found, Locator, Missing
from dejatap.screen.node import Node
from dejatap.screen.rendering import Rendering
from dejatap.screen.rows import Row
from dejatap.screen.screen import Screen
from dejatap.screen.signature import Signature

__all__ = [
    "Ambiguous",
    "Bounds",
    "Change",
    "Element",
    "Found",
    "Locator",
    "Missing",
    "Node",
    "Rendering",
    "Row",
    "Screen",
    "Signature",
    "compare",
    "fold",
]
