"""Checks of a screen that need no model. Each gives what is wrong, or nothing."""

from collections.abc import Callable

from dejatap.errors import InputError
from dejatap.screen import Element, Screen
from dejatap.screen.obstacles import obstacle
from dejatap.screen.text import says

Check = Callable[[Screen], str]
_FAULTS = ("error", "offline", "frozen", "crashed")


def shows(text: str) -> Check:
    return lambda screen: "" if screen.shows(text) else f"“{text}” does not show."


def absent(text: str) -> Check:
    return lambda screen: _says_nothing(screen) or f"“{text}” shows." * screen.shows(text)


def count(number: int, text: str) -> Check:
    def check(screen: Screen) -> str:
        found = sum(says([each.words], text) for each in screen.elements if _is_text(each))
        if found != number:
            return f"“{text}” shows {found} times, not {number}."
        return _says_nothing(screen) if number == 0 else ""

    return check


def _is_text(element: Element) -> bool:
    """A row's description often repeats the texts inside it, which would count them twice."""
    if element.editable or not element.words:
        return False
    return bool(element.text) or not any(inner.words for inner in list(element.walk())[1:])


def in_front(app: str) -> Check:
    return lambda screen: f"{app} is no longer in front; {screen.app} is." * (screen.app != app)


def _says_nothing(screen: Screen) -> str:
    """Any text is absent from a page that has crashed or has yet to load."""
    if screen.blind:
        return "The app does not say what is on its screen."
    found = obstacle(screen)
    if found and found.kind == "loading":
        return "The page is still loading."
    return f"The app shows a fault: {found.text}" if found and found.kind in _FAULTS else ""


def checks_of(
    shown: str | None, missing: str | None, number: int | None, of: str | None
) -> list[Check]:
    if (number is None) != (of is None):
        raise InputError("count and of go together.", fix='Write expect(count=2, of="Remove").')
    if any(text is not None and not text.strip() for text in (shown, missing, of)):
        raise InputError("An empty text checks nothing.", fix="Give words from the screen.")
    return [
        *([shows(shown)] if shown else []),
        *([absent(missing)] if missing else []),
        *([count(number, of)] if number is not None and of else []),
    ]
