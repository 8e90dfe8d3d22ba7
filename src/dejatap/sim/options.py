"""What a virtual phone is started with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Smaller displays leave no room for the apps' layouts; larger ones are no phone's.
SIDES = range(320, 4097)


class SimError(Exception):
    """The virtual phone cannot do as asked. The message says why and what to do."""

    @property
    def message(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Latency:
    """Seconds that each kind of work takes."""

    dump: float = 0.0
    click: float = 0.0
    set_text: float = 0.0
    screenshot: float = 0.0
    shell_dump: float = 0.0
    shell_input: float = 0.0
    screencap: float = 0.0
    shell: float = 0.0
    page: float = 0.0
    launch: float = 0.0
    gesture: float = 0.0
    """The share of a swipe's or a wait's stated duration that really passes."""


LATENCIES = {
    "none": Latency(),
    "standard": Latency(
        dump=0.15,
        click=0.15,
        set_text=0.2,
        screenshot=0.25,
        shell_dump=2.0,
        shell_input=0.2,
        screencap=0.7,
        shell=0.03,
        page=0.4,
        launch=1.0,
        gesture=1.0,
    ),
}


@dataclass(frozen=True)
class SimOptions:
    port: int = 0
    seed: int = 0
    recording: str | Path | None = None
    faults: str | Sequence[str] | None = ()
    latency: str | None = None
    log: str | Path | None = None
    profile: str | Sequence[str] | None = None
    size: str | Sequence[int] | None = None
    app_version: int = 1
    restore: bool = False
    exit_with_stdin: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.port <= 65535:
            raise SimError(f"{self.port} is no port. Give 1 to 65535, or 0 for a free one.")
        if (self.latency or "none") not in LATENCIES:
            raise SimError(f"There is no latency {self.latency!r}. Give standard or none.")
        if self.app_version not in (1, 2):
            raise SimError(f"The apps have no version {self.app_version}. Give 1 or 2.")
        if self.restore and not self.log:
            raise SimError("There is nothing to restore from. Give --log FILE as well.")
        self.pixels()

    def pixels(self) -> tuple[int, int] | None:
        if self.size is None:
            return None
        text = self.size if isinstance(self.size, str) else "x".join(map(str, self.size))
        match = re.fullmatch(r"([0-9]{1,5})[xX×]([0-9]{1,5})", text)
        if not match or int(match[1]) not in SIDES or int(match[2]) not in SIDES:
            raise SimError(
                f"{text!r} is no display size. "
                f"Give one like 1080x2400, each side from {SIDES[0]} to {SIDES[-1]}."
            )
        return int(match[1]), int(match[2])


def names(given: str | Sequence[str] | None) -> list[str]:
    """The items of a list option, given as a sequence or with commas."""
    items = given.split(",") if isinstance(given, str) else given or ()
    return [item.strip() for item in items if item.strip()]
