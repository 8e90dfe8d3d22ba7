"""Checks of a screen that need no model. Each gives what is wrong, or nothing."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches

from dejatap.errors import InputError
from dejatap.screen import Element, Screen, fold
from dejatap.screen.obstacles import obstacle
from dejatap.screen.text import says

Check = Callable[[Screen], str]
Words = str | re.Pattern[str]
_FAULTS = ("error", "offline", "frozen", "crashed")


def _among(texts: Sequence[str], words: Words) -> bool:
    return says(texts, words) if isinstance(words, str) else any(map(words.search, texts))


def _quoted(words: Words) -> str:
    return f"“{words}”" if isinstance(words, str) else f"/{words.pattern}/"


def shows(words: Words) -> Check:
    def check(screen: Screen) -> str:
        if _among(screen.texts(), words):
            return ""
        if _among([each.value for each in screen.elements if each.editable], words):
            return f"{_quoted(words)} is only in an input field, which value= checks."
        return f"{_quoted(words)} does not show.{_nearest(words, screen.texts())}"

    return check


def _nearest(words: Words, there: Iterable[str]) -> str:
    """What the tester may have meant, or the app may now say."""
    if not isinstance(words, str):
        return ""
    texts = [text for text in there if text]
    with suppress(re.error):
        if any(re.fullmatch(words, text) for text in texts):
            return " It would as a pattern, which needs re.compile(…)."
    return "".join(f" The nearest is “{text}”." for text in get_close_matches(words, texts, 1))


def absent(words: Words) -> Check:
    return lambda screen: (
        _says_nothing(screen) or f"{_quoted(words)} shows." * _among(screen.texts(), words)
    )


def toasted(words: Words, heard: Callable[[], Sequence[str]]) -> Check:
    def check(screen: Screen) -> str:
        toasts = heard()
        if any(_among([toast], words) for toast in toasts):
            return ""
        others = f" The app said {', '.join(map(_quoted, toasts))}." if toasts else ""
        return f"No toast said {_quoted(words)}.{others}"

    return check


def in_front(app: str) -> Check:
    return lambda screen: f"{app} is no longer in front; {screen.app} is." * (screen.app != app)


@dataclass(frozen=True)
class Elements:
    """Those with this text and id: how many there are, and the state of each."""

    of: Words | None
    id: Words | None
    count: int | None
    value: Words | None
    enabled: bool | None
    checked: bool | None
    selected: bool | None

    def __call__(self, screen: Screen) -> str:
        found = [each for each in screen.elements if self._is_meant(each)]
        id_ = self.id if isinstance(self.id, str | None) else _quoted(self.id)
        name = " with ".join(filter(None, [self.of and _quoted(self.of), id_ and f"the id {id_}"]))
        name = name[0].upper() + name[1:]
        if self.count not in (None, len(found)):
            return f"{name} shows {len(found)} times, not {self.count}."
        if not found and self.count == 0:
            return _says_nothing(screen)
        if not found:
            return f"{name} does not show.{self._instead(screen)}"
        faults = (fault for each in found for fault in self._faults(each, screen))
        return " ".join(dict.fromkeys(f"{name} {fault}." for fault in faults))

    def _instead(self, screen: Screen) -> str:
        if self.id and not any(map(self._has_id, screen.elements)):
            # The screen's text, which follows, leaves most ids out.
            ids = dict.fromkeys(each.id for each in screen.elements if each.id)
            return f"{_nearest(self.id, ids)} The ids here are: {', '.join(ids) or 'none'}."
        return _nearest(self.of or "", screen.texts())

    def _has_id(self, element: Element) -> bool:
        if isinstance(self.id, re.Pattern):
            return bool(element.id and self.id.search(element.id))
        return not self.id or self.id.rpartition(":id/")[2] == element.id

    def _is_meant(self, element: Element) -> bool:
        if not self._has_id(element):
            return False
        if self.of is None:
            return True
        if self.id:
            return _among([element.label], self.of)
        if element.editable and self.value is not None:
            return _among([element.hint, element.description], self.of)
        return _is_text(element) and _among([element.words], self.of)

    def _faults(self, element: Element, screen: Screen) -> list[str]:
        # A caption has no state of its own: that belongs to the control around it.
        around = [element, *element.ancestors()]
        control = around[: next((n for n, e in enumerate(around) if e.clickable), 0) + 1]
        switch = screen.switch_of(element) if self.checked is not None else None
        states = {
            "enabled": (self.enabled, all(each.enabled for each in control)),
            "selected": (self.selected, any(each.selected for each in control)),
            "checked": (self.checked, switch.checked if switch and switch.tells_state else None),
        }
        faults = [
            f"does not tell whether it is {state}"
            if now is None
            else f"is {'not ' * wanted}{state}"
            for state, (wanted, now) in states.items()
            if wanted is not None and now != wanted
        ]
        held = element.value if element.editable else element.label
        if self.value is not None and not _is_value(held, self.value):
            said = "another text" if element.password else _quoted(held)
            faults.append(f"holds {said}, not {_quoted(self.value)}")
        return faults


def _is_value(held: str, wanted: Words) -> bool:
    return fold(held) == fold(wanted) if isinstance(wanted, str) else bool(wanted.search(held))


def _is_text(element: Element) -> bool:
    """A row's description often repeats the texts inside it, which would count them twice."""
    if element.editable or not element.words:
        return False
    return bool(element.text) or not any(inner.words for inner in list(element.walk())[1:])


def _says_nothing(screen: Screen) -> str:
    """Any text is absent from a page that has crashed or has yet to load."""
    if screen.blind:
        return "The app does not say what is on its screen."
    found = obstacle(screen)
    if found and found.kind == "loading":
        return "The page is still loading."
    return f"The app shows a fault: {found.text}" if found and found.kind in _FAULTS else ""


def checks_of(
    shown: Words | None,
    missing: Words | None,
    toast: Words | None,
    elements: Elements,
    heard: Callable[[], Sequence[str]],
) -> list[Check]:
    texts = (shown, missing, toast, elements.of, elements.id)
    for given in (*texts, elements.value):
        if not isinstance(given, str | re.Pattern | None):
            raise InputError(f"{given!r} is no text.", fix="Give a text, or re.compile(…).")
    if any(isinstance(text, str) and not text.strip() for text in texts):
        raise InputError("An empty text checks nothing.", fix="Give words from the screen.")
    for state in ("enabled", "checked", "selected"):
        if not isinstance(wanted := getattr(elements, state), bool | None):
            raise InputError(f"{state} cannot be {wanted!r}.", fix="Give True or False.")
    if elements.count is not None and (type(elements.count) is not int or elements.count < 0):
        raise InputError(f"count cannot be {elements.count!r}.", fix="Give a whole number.")
    named = bool(elements.of or elements.id)
    if not named and any(each is not None for each in vars(elements).values()):
        raise InputError(
            "A count, a state or a value needs of or id.", fix='Write expect(count=2, of="Remove").'
        )
    return [
        *([shows(shown)] if shown else []),
        *([absent(missing)] if missing else []),
        *([toasted(toast, heard)] if toast else []),
        *([elements] if named else []),
    ]
