"""A run as it may be shown to others: without secrets, and unless unmasked, personal data."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from PIL import Image, ImageFilter

from dejatap.actions.call import Call
from dejatap.actions.secrets import Secrets, mask_personal
from dejatap.actions.sensitive import kind_typed, spelled_out
from dejatap.errors import InputError
from dejatap.runs.events import Acted, Event, Reviewed
from dejatap.runs.journal import SCREENS_AT_HAND, Journal
from dejatap.runs.result import Result, result_of
from dejatap.screen import Bounds, Screen, pixels
from dejatap.screen.dump import read_dump

# Twice the width at which a report shows a picture, so that it is sharp on a dense display.
PICTURE_WIDTH = 480
# As a share of the picture's width. A price in the largest type is about 0.06 high.
_BLUR = 0.025


class Shareable:
    """A journal's content, masked or as it is. Reports and exports read nothing else."""

    def __init__(self, journal: Journal, masked: bool) -> None:
        self._journal = journal
        # The journal's own cache of screens belongs to the thread that is running it.
        self._stored = lru_cache(SCREENS_AT_HAND)(lambda each: Screen.parse(journal.kept(each)))
        self.masked = masked
        self.device = journal.device
        self._secrets = self._undeclared()
        self.events: list[Event] = [
            type(event).model_validate(self._clean(event.model_dump()))
            for event in list(journal.events)
        ]
        self.result = Result.model_validate(self._clean(journal.result().model_dump()))
        # A step's description is cut short, and half an address is no longer recognised.
        self.result.history = result_of(journal.run, "", self.events).history

    def _undeclared(self) -> Secrets:
        """These are hidden even when unmasked."""
        typed = []
        for number, record in enumerate(self._journal.steps, 1):
            if record.acting.call.action == "type":
                with suppress(InputError):
                    typed.append((number, record.acting.call, self._stored(record.acting.before)))
        return undeclared(self._journal.order.task, typed)

    def _hide(self, text: str) -> str:
        text = self._secrets.redact(text)
        return mask_personal(text) if self.masked else text

    def _clean(self, value: Any) -> Any:
        return _each_text(value, self._hide)

    def screen(self, reference: str) -> Screen:
        screen = self._secrets.redact_screen(self._stored(reference))
        return screen.rewrite(mask_personal) if self.masked else screen

    @property
    def last_screen(self) -> str:
        """The reference of the screen that the run ended on, if it kept any."""
        for event in reversed(self.events):
            if isinstance(event, Acted):
                return event.after
            if isinstance(event, Reviewed) and event.screen:
                return event.screen
        return ""

    def picture(self, reference: str) -> bytes:
        """A small WebP. Where no tree says what to blank, masking blurs all of it."""
        image = Image.open(io.BytesIO(self._journal.kept(reference))).convert("RGB")
        image.thumbnail((PICTURE_WIDTH, 4 * PICTURE_WIDTH))
        screens = self._screens_in(reference) if self.masked or self._secrets.placeholders else []
        if self.masked and (not screens or screens[0].drawn):
            image = image.filter(ImageFilter.GaussianBlur(PICTURE_WIDTH * _BLUR))
        for screen in screens:
            scale = image.width / max(screen.size[0], 1)
            for area in _hidden_areas(screen, self._hide):
                left, top, right, bottom = (round(edge * scale) for edge in area)
                image.paste("grey", (left - 1, top - 1, right + 1, bottom + 1))
        buffer = io.BytesIO()
        image.save(buffer, "WEBP", quality=70, method=1)
        return buffer.getvalue()

    def _screens_in(self, picture: str) -> list[Screen]:
        """A capture runs beside its step, so it may have caught the screen that came next."""
        references, steps = [], self._journal.steps
        for place, record in enumerate(steps):
            if record.picture == picture:
                following = [each.acting.before for each in steps[place + 1 : place + 2]]
                references += [record.acting.before, *(following or [self.last_screen])]
                references += [record.acted.after] if record.acted else []
        return [self._stored(each) for each in dict.fromkeys(references) if each]


def undeclared(task: str, steps: Iterable[tuple[int, Call, Screen]]) -> Secrets:
    """What a task spelled out, or its numbered steps typed in the clear."""
    secrets = Secrets(spelled_out(task))
    for number, call, screen in steps:
        text = str(call.args.get("text", "")) if call.action == "type" else ""
        if text.strip() and "{secret:" not in secrets.redact(text):
            field = call.target.find(screen) if call.target else screen.focused
            if kind := kind_typed(text, field, screen):
                secrets.add(f"{kind}_{number}", text)
    return secrets


def masked_picture(picture: bytes, screen: Screen, hide: Callable[[str], str]) -> bytes:
    """At its full size. Where no tree says what to blank, all of it is."""
    areas = [Bounds(0, 0, *screen.size)] if screen.drawn else list(_hidden_areas(screen, hide))
    return pixels.blank(picture, areas) if picture and areas else picture


def _hidden_areas(screen: Screen, hide: Callable[[str], str]) -> Iterator[Bounds]:
    # Every node, not only those in reach: a screenshot also shows what lies behind a dialog.
    for window in read_dump(screen.xml).windows:
        for element in window.walk():
            texts = (element.text, element.description, element.hint)
            if element.bounds.area and any(text and hide(text) != text for text in texts):
                yield element.bounds


def _each_text(value: Any, change: Callable[[str], str]) -> Any:
    match value:
        case str():
            return change(value)
        case dict():
            return {change(key): _each_text(inner, change) for key, inner in value.items()}
        case list() | tuple():
            return [_each_text(inner, change) for inner in value]
    return value
