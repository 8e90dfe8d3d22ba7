"""From a person's touches, and the screens between them, to steps."""

from dejatap.actions.call import Call, Taken, Target
from dejatap.devices.android.touches import Touch
from dejatap.devices.protocol import Key
from dejatap.screen import Element, Screen, compare


class Demonstration:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._calls: list[tuple[Call, Screen]] = []
        self._typing_from: Screen | None = screen if screen.focused else None
        self._typing_to: Screen | None = None
        self._key_pressed = False

    def see(self, screen: Screen) -> None:
        """Keys are not steps. What counts is what a field came to hold, and Enter."""
        before, self._screen = self._screen, screen
        field = screen.focused
        began = self._typing_from and self._typing_from.focused
        if field and began and _same(field, began) and (field.value or not self._typing_to):
            if field.text != began.text or self._typing_to:
                self._typing_to = screen
        else:
            self._end_typing()
            if self._key_pressed and compare(before, screen).kind != "none":
                self._calls.append((Call(action="press", args={"key": "enter"}), before))
            self._typing_from = screen if field else None
        self._key_pressed &= compare(before, screen).kind == "none"

    def touch(self, touch: Touch) -> None:
        screen = self._screen
        on_keyboard = screen.keyboard is not None and screen.keyboard.contains(*touch.start)
        self._key_pressed = on_keyboard and touch.kind not in ("back", "home")
        if not self._key_pressed:
            self._end_typing()
            self._calls.append((_call(touch, screen), screen))

    def press(self, key: Key) -> None:
        """A key that is known by name, as a touch on the keyboard is not."""
        self._end_typing()
        self._calls.append((Call(action="press", args={"key": key}), self._screen))

    def _end_typing(self) -> None:
        start, end = self._typing_from, self._typing_to
        if start and start.focused and end and end.focused:
            text = end.focused.value or end.focused.text
            call = Call(action="type", args={"text": text}, target=Target.of(start, start.focused))
            self._calls.append((call, start))
            self._typing_from = end
        self._typing_to = None

    def steps(self, last: Screen) -> list[Taken]:
        self.see(last)
        self._end_typing()
        afters = [*(screen for _, screen in self._calls[1:]), last]
        return [
            Taken(call, before, after)
            for (call, before), after in zip(self._calls, afters, strict=False)
        ]


def _same(one: Element, other: Element) -> bool:
    return one.id == other.id and (bool(one.id) or one.bounds.contains(*other.bounds.centre))


def _call(touch: Touch, screen: Screen) -> Call:
    if touch.kind in ("back", "home"):
        return Call(action="press", args={"key": touch.kind})
    element = screen.at(*touch.start)
    if touch.kind == "swipe":
        dx, dy = (end - start for start, end in zip(touch.start, touch.end, strict=True))
        sideways, upright = "right" if dx < 0 else "left", "down" if dy < 0 else "up"
        if element and (scroller := screen.scroller(element)):
            direction = sideways if abs(dx) > abs(dy) else upright
            target = Target.of(screen, scroller)
            return Call(action="scroll", args={"direction": direction}, target=target)
        ends = (*_thousandths(touch.start, screen), *_thousandths(touch.end, screen))
        return Call(action="swipe", args=dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True)))
    if element and not screen.blind:
        return Call(action=touch.kind, target=Target.of(screen, element))
    x, y = _thousandths(touch.start, screen)
    return Call(action="tap_at", args={"x": x, "y": y, "long": touch.kind == "long_press"})


def _thousandths(point: tuple[int, int], screen: Screen) -> tuple[int, int]:
    return 1000 * point[0] // screen.size[0], 1000 * point[1] // screen.size[1]
