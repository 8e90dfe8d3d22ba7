"""A person's clicks as inputs to the phone, and as a demonstration to learn from."""

from dejatap.actions.builtin import to_pixels
from dejatap.actions.watch import Watch
from dejatap.devices.phones import Touch
from dejatap.learning import Success
from dejatap.learning.demonstration import Demonstration
from dejatap.screen import Screen
from dejatap.web.shapes import Input, Press, Swipe, Tap, Type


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
            watch.send(device.type, given.text, screen.focused)


class Showing:
    """A task that a person is showing."""

    def __init__(self, task: str, watch: Watch) -> None:
        self.task = task
        self._shown = Demonstration(watch.still())

    def send(self, watch: Watch, given: Input) -> None:
        before = watch.still()
        self._shown.see(before, watch.screenshot() if before.blind else None)
        send(watch, given)
        if isinstance(given, Press):
            self._shown.press(given.key)
        elif not isinstance(given, Type):
            self._shown.touch(_touch(given, before))
        watch.changed_from(before)
        self._shown.see(watch.still())

    def success(self, watch: Watch) -> Success:
        steps, device = self._shown.steps(watch.still()), watch.device
        version = device.app_version(steps[-1].after.app) if steps else ""
        picture = watch.screenshot() if watch.screen.blind else None
        today = device.now().date()
        return Success(self.task, steps, today, app_version=version, last_picture=picture)


def _touch(given: Tap | Swipe, screen: Screen) -> Touch:
    if isinstance(given, Tap):
        point = to_pixels(screen, given.x, given.y)
        return Touch(given.do, point, point)
    start, end = to_pixels(screen, given.x1, given.y1), to_pixels(screen, given.x2, given.y2)
    return Touch("swipe", start, end)
