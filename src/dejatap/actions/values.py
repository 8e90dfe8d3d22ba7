"""Setting a control to a value. Each move is read back, so nothing rests on how far a drag goes."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from dejatap.actions import scrolling
from dejatap.actions.watch import Watch
from dejatap.errors import ActionError
from dejatap.screen import Element, Screen, dials
from dejatap.screen.dials import Stepper, Wheel, means, number

MOST_TURNS = 60
# In notches. At a half, nothing tells which of two values the app has taken.
MOST_ASKEW = 0.35
# Halving a track this often leaves less than a pixel.
MOST_SLIDES = 12
MOST_PRESSES = 100
MOST_LISTED = 20


def set_value(watch: Watch, target: Element, value: str) -> None:
    screen = watch.screen
    wheels = _wheels(screen)
    own = [w for w in wheels if w.element.holds(target) or target.holds(w.element)]
    sliders = [e for e in target.walk() if e.role == "slider"]
    if own:
        for wheel, part in _shared_out(own, wheels, value):
            _turn(watch, wheel, part)
    elif len(sliders) == 1:
        _slide(watch, sliders[0], value)
    elif target.widget.select:
        _select(watch, target, value)
    elif stepper := dials.stepper_at(target, screen.elements):
        _step(watch, stepper, value)
    else:
        raise ActionError(
            f"{target.label[:40] or 'That element'} is no slider, wheel, stepper or select.",
            fix="Type into it." if target.editable else "Tap it, and pick from what opens.",
        )


def _wheels(screen: Screen) -> list[Wheel]:
    return dials.wheels(screen.elements, min(screen.size))


def _shared_out(own: list[Wheel], wheels: list[Wheel], value: str) -> list[tuple[Wheel, str]]:
    """A time or a date, such as 07:30 or 2027-03-05, goes to the wheels side by side."""
    parts = [f"{abs(part):g}" for part in dials.numbers(value)]
    if len(own) == 1 and (len(parts) < 2 or len(dials.numbers(own[0].chosen.words)) > 1):
        return [(own[0], value)]
    box = own[0].element.bounds
    level = [w for w in wheels if box.top <= w.element.bounds.centre[1] < box.bottom]
    shown = [number(wheel.chosen.words) for wheel in level]
    # Only where a year stands tells the order of a date's wheels.
    years = [[(each or 0) > 999 for each in side] for side in (shown, map(float, parts))]
    if None in shown or years[0] != years[1] or any(years[0][1:]):
        raise ActionError(f"{value} does not fit these wheels.", fix="Set each by itself.")
    return list(zip(level, parts, strict=True))


def _moved(watch: Watch, before: Screen) -> Screen:
    watch.changed_from(before, watch.quiet / 2)
    return watch.still()


def _turn(watch: Watch, wheel: Wheel, value: str) -> None:
    # How far the wheel turns for the distance dragged: more than 1 where it runs on.
    gain, way, idle = 1.0, 1, 0
    seen: set[str] = set()
    for _ in range(MOST_TURNS):
        watch.may_go_on()
        wheel = _wheel_again(watch, wheel)
        if means(wheel.chosen.words, value) and abs(wheel.askew) <= MOST_ASKEW:
            return
        notches = _notches_to(wheel, value)
        if notches is None and wheel.chosen.words in seen:
            if way < 0:
                break
            way, seen = -1, set()
        seen.add(wheel.chosen.words)
        by = way * max(1, len(wheel.notches) - 2) if notches is None else notches + wheel.askew
        x, y = wheel.element.bounds.centre
        reach = 0.4 * wheel.element.bounds.height
        half = round(max(-reach, min(reach, by * wheel.pitch / gain / 2)))
        before, was = watch.screen, wheel
        watch.send(watch.device.swipe, (x, y + half), (x, y - half), fling=False)
        _moved(watch, before)
        wheel = _wheel_again(watch, wheel)
        back = _notches_to(wheel, was.chosen.words)
        turned = None if back is None else was.askew - wheel.askew - back
        if turned and turned * half > 0:
            measured, idle = turned * wheel.pitch / (2 * half), 0
            # A wheel that snaps makes a short turn a poor measure, so that only ever adds caution.
            gain = measured if abs(turned) > 2 else max(gain, (gain + measured) / 2)
        elif turned is not None and notches is not None:
            gain, idle = gain / 1.5, idle + 1
            if idle > 3:
                break
    raise ActionError(f"The wheel does not come to {value}. It stands at {wheel.chosen.words}.")


def _wheel_again(watch: Watch, wheel: Wheel) -> Wheel:
    def there(screen: Screen) -> list[Wheel]:
        return [
            w for w in _wheels(screen) if w.element.bounds.contains(*wheel.element.bounds.centre)
        ]

    if not watch.until(there):
        raise ActionError("The wheel is gone.")
    return there(watch.screen)[0]


def _notches_to(wheel: Wheel, value: str) -> int | None:
    """How far down the wheel that value lies, where it is in sight or can be counted."""
    here = wheel.notches.index(wheel.chosen)
    places = [n - here for n, notch in enumerate(wheel.notches) if means(notch.words, value)]
    if places:
        return min(places, key=abs)
    counts = [number(notch.words) for notch in wheel.notches]
    now, wanted = counts[here], number(value)
    steps = [b - a for a, b in pairwise(counts) if a is not None and b]
    if now is None or wanted is None or not (step := min(steps, key=abs, default=0)):
        return None
    notches = (wanted - now) / step
    return round(notches) if abs(notches - round(notches)) < 1e-6 and notches else None


def _slide(watch: Watch, slider: Element, value: str) -> None:
    wanted, box = number(value), slider.bounds
    if wanted is None:
        raise ActionError(f"A slider takes a number, not {value}.")
    in_percent = value.strip().endswith("%") and 0 <= wanted <= 100

    def read(screen: Screen) -> list[float]:
        there = [e for e in screen.elements if e.role == "slider" and e.bounds.overlaps(box)]
        return dials.readouts(there[0], screen.elements) if there else []

    def put(share: float) -> list[float]:
        before, upright = watch.screen, box.height > box.width
        along = round(share * (max(box.width, box.height) - 1))
        point = (
            (box.centre[0], box.bottom - 1 - along)
            if upright
            else (box.left + along, box.centre[1])
        )
        if (
            (there := before.at(*point)) is None
            or not there.bounds.overlaps(box)
            or there.role != "slider"
        ):
            raise ActionError("The slider is covered or gone.")
        watch.send(watch.device.tap, point)
        return read(_moved(watch, before))

    first = read(watch.screen)
    if first == [wanted]:
        return
    if not first:
        if not in_percent:
            raise ActionError("This slider shows no number.", fix='Give its place, as in "70%".')
        put(wanted / 100)
        return
    _close_in(put, first, wanted, wanted / 100 if in_percent else 0.5)


def _close_in(
    put: Callable[[float], list[float]], first: list[float], wanted: float, share: float
) -> None:
    """Of the numbers beside a slider, its value is the one that moves with it."""
    low, high = 0.0, 1.0
    tried: list[tuple[float, float]] = []
    place = 0 if len(first) == 1 else None
    for _ in range(MOST_SLIDES):
        now = put(share)
        moved = [n for n, (old, new) in enumerate(zip(first, now, strict=False)) if old != new]
        place = moved[0] if place is None and len(moved) == 1 else place
        if len(now) != len(first):
            break
        if place is None:
            share = (share + 0.37) % 1
            continue
        if now[place] == wanted:
            return
        low, high = (share, high) if now[place] < wanted else (low, share)
        tried.append((share, now[place]))
        share = (low + high) / 2
        with suppress(ValueError, ZeroDivisionError):
            (a, at_a), (b, at_b) = tried[-2:]
            straight = max(0.0, min(1.0, b + (wanted - at_b) * (b - a) / (at_b - at_a)))
            if low <= straight <= high and straight not in dict(tried):
                share = straight
    stands = f" It stands at {tried[-1][1]:g}." if tried else ""
    raise ActionError(f"The slider does not come to {wanted:g}." + stands)


def _step(watch: Watch, stepper: Stepper, value: str) -> None:
    wanted, now = number(value), number(stepper.count.words)
    if wanted is None or now is None:
        raise ActionError(f"A stepper takes a number, not {value}.")
    if wanted <= 0 < now:
        raise ActionError("Counting down to nothing may delete the item.", fix="Set 1, then tap.")
    for _ in range(MOST_PRESSES):
        if now == wanted:
            return
        watch.may_go_on()
        before = watch.screen
        key = stepper.more if now < wanted else stepper.less
        watch.send(watch.device.tap, scrolling.reach(watch, key))
        screen = _moved(watch, before)
        same = (e for e in screen.elements if (e.bounds, e.cls) == (key.bounds, key.cls))
        again = next(filter(None, (dials.stepper_at(e, screen.elements) for e in same)), None)
        count = number(again.count.words) if again else None
        if again is None or count is None:
            raise ActionError(f"The stepper went away after {now:g}.")
        stepper, now, nearer = again, count, abs(count - wanted) < abs(now - wanted)
        if not nearer:
            break
    if now != wanted:
        raise ActionError(f"The stepper does not come to {value}. It stands at {now:g}.")


def _select(watch: Watch, select: Element, value: str) -> None:
    def holds(screen: Screen) -> bool:
        there = (e for e in screen.elements if e.widget.select and e.bounds.overlaps(select.bounds))
        return any(means(inner.words, value) for each in there for inner in each.walk())

    before = watch.screen
    if holds(before):
        return
    watch.send(watch.device.tap, scrolling.reach(watch, select))
    if not watch.until(lambda now: now.dialog and now.digest != before.digest):
        raise ActionError("No list of options opened.")
    if not watch.still().named(value) and watch.screen.scroller():
        with suppress(ActionError):
            scrolling.until_shown(watch, value, "down", None)
    options = watch.screen.named(value)
    if len(options) != 1:
        listed = " | ".join(watch.screen.texts()[:MOST_LISTED])
        raise ActionError(f"{len(options)} options say {value}. The open list has: {listed}")
    watch.send(watch.device.tap, scrolling.reach(watch, options[0]))
    if not watch.until(holds):
        raise ActionError(f"{value} was picked, and the select does not show it.")
