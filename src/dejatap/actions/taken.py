"""A step that was taken. The journal gives it; reasoners, traces and learning all read it."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal

from pydantic import JsonValue

from dejatap.actions.call import Call, Verdict
from dejatap.screen import Screen

Source = Literal["explored", "replayed", "healed", "given", "dismissal", "recovery", "probe"]


@dataclass(frozen=True)
class Taken:
    call: Call
    _: KW_ONLY
    source: Source = "explored"
    alters: bool = False
    """It may have changed more than what is in view."""
    verdict: Verdict = "success"
    change: str = ""
    """The kind of change that code saw."""
    detail: str = ""
    """That change in words."""
    appeared: tuple[str, ...] = ()
    """The first of the texts that it brought onto the screen."""
    toast: str = ""
    returned: JsonValue = None
    expected: str = ""
    reply: str = ""

    @property
    def took(self) -> bool:
        """It had an effect, and nobody called it wrong."""
        return self.verdict in ("success", "progress")

    @property
    def own(self) -> bool:
        """The reasoner chose it, and not a skill or a recovery."""
        return self.source in ("explored", "healed")

    @property
    def dismissal(self) -> bool:
        """It only got a pop-up or an error out of the way."""
        return self.source == "dismissal"


@dataclass(frozen=True)
class Seen(Taken):
    """With its screens at hand, which a long run cannot afford for every step."""

    before: Screen
    after: Screen
    picture: bytes | None = None
    """The screenshot before the step, where the screen was blind."""
    origin: tuple[int, ...] | None = None
    """Which step of the skill this was, when it was replayed."""
