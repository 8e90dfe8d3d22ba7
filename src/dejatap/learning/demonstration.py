"""From a person's touches, and the screens between them, to steps."""

from dejatap.actions.builtin import to_thousandths
from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Seen
from dejatap.devices.phones import Touch
from dejatap.devices.protocol import Key
from dejatap.errors import InputError
from dejatap.screen import Element, Screen, compare

# As a share of the display's height: no keyboard begins higher up.
KEYBOARD_TOP = 0.45


class Demonstration:
    """Keys are not steps. What counts is what a field came to hold, and Enter."""

    def __init__(self, screen: Screen, picture: bytes | None = None) -> None:
        self._screen, self._picture = screen, picture
        self._calls: list[tuple[Call, Screen, bytes | None]] = []
        self._typing_from = screen
        self._typed: str | None = None
        self._keys = 0
        """How many were pressed since the screen last changed."""
        self._maybe_keys = 0
        """How many of the last calls are touches where a dump may leave out a keyboard."""
        self._passwords: list[Element] = []
        self._text_missed = False

    def see(self, screen: Screen, picture: bytes | None = None) -> None:
        """A blind screen needs its picture."""
        before, self._screen, self._picture = self._screen, screen, picture
        if before.digest == screen.digest and before.keyboard == screen.keyboard:
            return
        self._passwords += [e for e in before.elements if e.password and not self._is_secret(e)]
        old, new = before.focused, screen.focused
        if not (old and new and _same(old, new) and old.password == new.password):
            self._leave_field(before)
        elif old.value == new.value:
            if not (before.keyboard and not screen.keyboard and _is_other_page(before, screen)):
                return
            self._leave_field(before)
        elif not new.value and self._keys + self._maybe_keys < len(old.value):
            # Too few keys to have erased it: it was sent.
            self._leave_field(before)
        else:
            self._keep_typing(new)
        self._keys = self._maybe_keys = 0

    def touch(self, touch: Touch) -> None:
        screen = self._screen
        finger = touch.kind not in ("back", "home")
        if finger and screen.keyboard and screen.keyboard.contains(*touch.start):
            held = touch.kind == "long_press" and screen.focused
            self._keys += len(held.value) if held else 1
            return
        low = finger and touch.start[1] > KEYBOARD_TOP * screen.size[1]
        maybe_key = low and screen.focused is not None and screen.keyboard is None
        self._add(_call(touch, screen))
        self._maybe_keys = self._maybe_keys + 1 if maybe_key else 0

    def press(self, key: Key) -> None:
        """A key that is known by name, as a touch on the keyboard is not."""
        self._add(Call(action="press", args={"key": key}))
        self._maybe_keys = 0

    def steps(self, last: Screen) -> list[Seen]:
        self.see(last)
        self._end_typing(last)
        if self._text_missed:
            raise InputError(
                "Enter came before the last characters could be read, so nothing was learned.",
                fix="Show it again, and wait a moment before Enter.",
            )
        afters = [*(screen for _, screen, _ in self._calls[1:]), last]
        return [
            Seen(call, before, after, picture=picture)
            for (call, before, picture), after in zip(self._calls, afters, strict=False)
        ]

    def _add(self, call: Call) -> None:
        self._end_typing(self._screen)
        self._calls.append((call, self._screen, self._picture))
        self._keys = 0

    def _keep_typing(self, field: Element) -> None:
        if self._maybe_keys:
            del self._calls[-self._maybe_keys :]
            if self._calls and self._calls[-1][0].action == "type":
                earlier = self._calls[-1][1]
                if earlier.focused and _same(earlier.focused, field):
                    self._typing_from = self._calls.pop()[1]
        # A password that the person has uncovered is one still.
        bare = self._is_secret(field) and not field.password
        self._typed = "{secret:PASSWORD}" if bare else field.value

    def _leave_field(self, before: Screen) -> None:
        if self._keys > 1 and before.focused and not self._is_secret(before.focused):
            self._complete(before.focused.value, self._keys - 1)
        self._end_typing(self._screen)
        if self._keys:
            self._calls.append((Call(action="press", args={"key": "enter"}), before, None))

    def _complete(self, seen: str, keys: int) -> None:
        """The keys just before Enter were never read in the field. The next page may echo them."""
        begun = {text for text in self._screen.texts(fields=True) if text.startswith(seen)}
        echoes = begun & {seen} or {text for text in begun if len(text) == len(seen) + keys}
        self._text_missed |= len(echoes) != 1 or not seen
        self._typed = min(echoes, default=seen)

    def _end_typing(self, now: Screen) -> None:
        start = self._typing_from
        if self._typed is not None and start.focused:
            target = Target.of(start, start.focused)
            call = Call(action="type", args={"text": self._typed}, target=target)
            self._calls.append((call, start, None))
        self._typing_from, self._typed = now, None

    def _is_secret(self, field: Element) -> bool:
        return any(_same(field, other) for other in self._passwords)


def is_typing(before: Screen, after: Screen) -> bool:
    old, new = before.focused, after.focused
    return bool(old and new and _same(old, new) and new.value not in ("", old.value))


def _is_other_page(before: Screen, after: Screen) -> bool:
    return compare(before, after).kind in ("page", "dialog", "app")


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
        ends = (*to_thousandths(screen, *touch.start), *to_thousandths(screen, *touch.end))
        return Call(action="swipe", args=dict(zip(("x1", "y1", "x2", "y2"), ends, strict=True)))
    if element and not screen.blind:
        return Call(action=touch.kind, target=Target.of(screen, element))
    x, y = to_thousandths(screen, *touch.start)
    return Call(action="tap_at", args={"x": x, "y": y, "long": touch.kind == "long_press"})
