"""Reading the screen until something holds. Every wait of a run goes through here."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import ParamSpec

from dejatap.actions import ocr
from dejatap.actions.call import Call, Target
from dejatap.actions.secrets import Secrets
from dejatap.devices.protocol import Driver
from dejatap.errors import ActionError, DeviceLost, InputError
from dejatap.screen import Screen, compare, pixels
from dejatap.screen.doubt import unread

Given = ParamSpec("Given")
# A reading takes longer than this on a real phone; it only keeps an instant device from spinning.
READING_PERIOD = 0.04
RETRY_PERIOD = 0.25
# As shares of the `patience` setting, which is 10 s. An app answers a tap well within 2 s unless
# it shows that it is loading, and a phone that dropped off Wi-Fi is back within 30 s or not soon.
QUIET_SHARE = 0.2
AWAY_SHARE = 3
# Android's long toast lasts 3.5 s, and no tree says where it is drawn.
TOAST_SECONDS = 4


def names_in(text: str) -> list[str]:
    """The names of the secrets whose placeholders it holds."""
    return re.findall(r"\{secret:([\w.-]+)\}", text)


class Watch:
    """A device, and the last screen read from it with its secrets redacted."""

    def __init__(
        self,
        device: Driver,
        secrets: Secrets,
        patience: float,
        on_lost: Callable[[str], None] = lambda cause: None,
        may_go_on: Callable[[], None] = lambda: None,
        reads_pictures: bool = False,
    ) -> None:
        self._ocr = ocr.Reader(device.screenshot) if reads_pictures and ocr.is_installed() else None
        self.device = device
        self.secrets = secrets
        self.patience = patience
        self.quiet = patience * QUIET_SHARE
        self.may_go_on = may_go_on
        self._on_lost = on_lost
        self._screen: Screen | None = None
        self._since_input: Screen | None = None
        self._still = False
        self.secrets_typed = False
        self._forgotten: dict[str, Target | None] = {}
        self.stayed_away = False
        self._toast_until, self._toast_input = 0.0, -1
        self.inputs = 0
        self.sent_on: Screen | None = None

    def another(self, patience: float) -> "Watch":
        """One that sees the device as this one does, and that no stop holds up."""
        other = Watch(self.device, self.secrets, patience)
        other._ocr = self._ocr
        return other

    @property
    def screen(self) -> Screen:
        return self._screen or self.read()

    @property
    def is_fresh(self) -> bool:
        return self._screen is not None

    def send(self, put: Callable[Given, None], *args: Given.args, **kwargs: Given.kwargs) -> None:
        """Give the device an input, after which the last reading is out of date."""
        self.sent_on = self._screen or self.sent_on
        self.inputs += 1
        self.forget()
        put(*args, **kwargs)

    def forget(self) -> None:
        """Something was done, so the last reading says nothing of the next."""
        self._screen = self._since_input = None

    def outdate(self) -> None:
        """Time has passed, so the screen must be read again. If it agrees, it is at rest."""
        self._screen = None

    def go_on_from(self, calls: Iterable[Call]) -> None:
        """Take in what the run typed before it was resumed."""
        for call in calls:
            for name in names_in(str(call.args)) if call.action == "type" else ():
                self.secrets_typed = True
                if name not in names_in(str(self.secrets.placeholders)):
                    self._forgotten[name] = call.target

    def _recover_secrets(self, raw: Screen) -> None:
        """An action's secret ended with its process, but its field may still show it."""
        for name, target in list(self._forgotten.items()):
            field = target.find(raw) if target else raw.focused
            if field and field.editable and not field.password and field.value.strip():
                self.secrets.add(name, field.value)
                del self._forgotten[name]

    def read(self) -> Screen:
        try:
            raw = self.device.read()
        except (DeviceLost, ActionError) as error:
            self._on_lost(error.message)
            raw = self._read_once_back(error)
        self._recover_secrets(raw)
        if self._ocr:
            with suppress(ActionError, DeviceLost, InputError):
                raw = self._ocr.completed(
                    raw, [*map(self.secrets.reveal, self.secrets.placeholders)]
                )
        screen = self.secrets.redact_screen(raw)
        last = self._since_input
        self._still = last is not None and compare(last, screen).kind == "none"
        self._screen = self._since_input = screen
        return screen

    def _read_once_back(self, error: DeviceLost | ActionError) -> Screen:
        for _ in self._ticks(self.patience * AWAY_SHARE, RETRY_PERIOD):
            try:
                self.device.reconnect()
                return self.device.read()
            except (DeviceLost, ActionError) as again:
                error = again
        self.stayed_away = True
        raise DeviceLost(error.message, fix=error.fix or "Reconnect the phone.")

    def readings(self, seconds: float) -> Iterator[Screen]:
        """The present screen, then fresh ones until the time is up."""
        for tick in self._ticks(seconds, READING_PERIOD):
            yield self.read() if tick else self.screen

    def until(self, holds: Callable[[Screen], object], seconds: float | None = None) -> bool:
        return any(map(holds, self.readings(self.quiet if seconds is None else seconds)))

    def changed_from(self, before: Screen, seconds: float | None = None) -> bool:
        return self.until(lambda screen: compare(before, screen).kind != "none", seconds)

    def still(self) -> Screen:
        """The screen once two readings agree. One that never rests is taken as it is."""
        self.until(lambda _: self._still)
        return self.screen

    def screenshot(self, screen: Screen | None = None) -> bytes | None:
        """The display with secrets blanked, or None where the window forbids a capture."""
        picture = self.device.screenshot()
        if picture is None or not self.secrets.placeholders:
            return picture
        screen = screen or self.screen
        if self.inputs == self._toast_input or time.monotonic() < self._toast_until:
            return None
        if self.secrets_typed and (screen.blind or unread(screen)):
            # Nothing says where a secret might show.
            return None
        # A keyboard offers what was typed as a suggestion.
        keys = [screen.keyboard] if screen.keyboard and self.secrets_typed else []
        return pixels.blank(picture, [*self.secrets.areas(screen), *keys])

    def toast(self) -> str | None:
        try:
            toast = self.device.toast()
        except (DeviceLost, ActionError):
            return None
        redacted = self.secrets.redact(toast or "")
        if toast and redacted != toast:
            # Counted as an input, so that a picture taken just before is not used again.
            self.inputs += 1
            self._toast_until, self._toast_input = time.monotonic() + TOAST_SECONDS, self.inputs
        return redacted or None

    def _ticks(self, seconds: float, period: float) -> Iterator[int]:
        deadline = time.monotonic() + seconds
        tick = 0
        while True:
            began = time.monotonic()
            yield tick
            if began >= deadline:
                return
            self.may_go_on()
            if tick:
                time.sleep(max(0.0, began + period - time.monotonic()))
            tick += 1
