"""A page: one thing that an app or the system puts on the display."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from dejatap.sim.ui.view import Field, View


@dataclass(eq=False)
class Page:
    name: str
    build: Callable[[], View]
    shape: Literal["full", "dialog", "sheet", "float"] = "full"
    """A dialog or sheet is a window of its own; a float lies over the page, in the same tree."""
    package: str = ""
    """Whose window it is, if not the front app's."""
    back: Literal["closes", "ignored", "leaves"] = "closes"
    lasting: bool = False
    """It is still there after the app is restarted."""
    focus: Field | None = None
    loading: bool = False
    secure: bool = False
    moving: bool = False
    ticking: bool = False
    """It looks different every second."""
    landscape: bool = False
    resizes: bool = True
    """It makes room for the keyboard; otherwise the keyboard covers its lower part."""
