"""A person's clicks as inputs to the phone, and as a demonstration to learn from."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from operator import methodcaller

from dejatap.actions.builtin import to_pixels
from dejatap.actions.watch import Watch
from dejatap.devices.phones import Touch
from dejatap.errors import ActionError, InputError
from dejatap.learning import Success
from dejatap.learning.demonstration import Demonstration
from dejatap.screen import Screen, compare
from dejatap.web.problems import Conflict
from dejatap.web.shapes import Input, Press, Swipe, Tap, Type

Sight = Callable[[Demonstration], object]


def send(watch: Watch, given: Input) -> None:
    device, screen = watch.device, watch.screen
    match given:
        case Tap():
            put = device.tap if given.do == "tap" else device.long_press
            watch.send(put, to_pixels(screen, given.x, given.y))
        case Swipe():
            touch = _touch(given, screen)
            watch.send(device.swipe, touch.start, touch.end)
        case Press():
            watch.send(device.press, given.key)
        case Type():
            if not (screen.focused or screen.keyboard or screen.blind):
                raise Conflict(
                    "No field on the phone has the focus, so nothing was typed.",
                    fix="Tap the field first.",
                )
            watch.send(device.type, given.text, screen.focused, given.append)


@dataclass
class _Turn:
    """One input, and what the demonstration was shown of it."""

    before: Screen
    sights: list[Sight] = field(default_factory=list)


class Showing:
    """A task that a person is showing. Its steps are worked out anew, so that one can be undone."""

    def __init__(self, task: str, watch: Watch) -> None:
        self.task = task
        self.pictures: dict[str, bytes] = {}
        """By their screens' digests."""
        self.steps: list[str] = []
        self._first = watch.still()
        self._turns: list[_Turn] = []

    def send(self, watch: Watch, given: Input) -> None:
        before = watch.still()
        picture = self._picture(watch)
        send(watch, given)
        turn = _Turn(before, [methodcaller("see", before, picture if before.blind else None)])
        if isinstance(given, Press):
            # What a field comes to hold is the step, however it got there.
            if not (given.key == "delete" and before.focused):
                turn.sights.append(methodcaller("press", given.key))
        elif not isinstance(given, Type):
            turn.sights.append(methodcaller("touch", _touch(given, before)))
        self._turns.append(turn)
        watch.changed_from(before)
        turn.sights.append(methodcaller("see", watch.still()))
        self._tell(watch)

    def undo(self, watch: Watch) -> None:
        """Forgets the last step, and goes back if it opened a page. It puts nothing else back."""
        steps, now = len(self.steps), watch.still()
        before = now
        while self._turns and len(self.steps) >= steps:
            before = self._turns.pop().before
            self._tell(watch, before)
        if compare(before, now).kind in ("page", "dialog", "app"):
            watch.send(watch.device.press, "back")
            watch.changed_from(now)

    def _shown(self) -> Demonstration:
        shown = Demonstration(self._first)
        for sight in (sight for turn in self._turns for sight in turn.sights):
            sight(shown)
        return shown

    def _tell(self, watch: Watch, last: Screen | None = None) -> None:
        with suppress(InputError):
            self.steps = [
                each.call.describe() for each in self._shown().steps(last or watch.screen)
            ]

    def _picture(self, watch: Watch) -> bytes | None:
        with suppress(ActionError):
            if picture := watch.screenshot():
                self.pictures[watch.screen.digest] = picture
            return picture
        return None

    def success(self, watch: Watch) -> Success:
        steps, device = self._shown().steps(watch.still()), watch.device
        version = device.app_version(steps[-1].after.app) if steps else ""
        picture = self._picture(watch)
        today, last = device.now().date(), picture if watch.screen.blind else None
        return Success(self.task, steps, today, app_version=version, last_picture=last)


def _touch(given: Tap | Swipe, screen: Screen) -> Touch:
    if isinstance(given, Tap):
        point = to_pixels(screen, given.x, given.y)
        return Touch(given.do, point, point)
    start, end = to_pixels(screen, given.x1, given.y1), to_pixels(screen, given.x2, given.y2)
    return Touch("swipe", start, end)
