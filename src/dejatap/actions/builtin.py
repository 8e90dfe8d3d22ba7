"""The built-in actions. Each returns once its input is sent; the Worker checks the effect."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from dejatap.actions import entry, lists, scrolling, values
from dejatap.actions.registry import Registry
from dejatap.actions.scrolling import Direction
from dejatap.actions.watch import Watch
from dejatap.devices import scene_of
from dejatap.devices.protocol import Key, Point
from dejatap.errors import ActionError
from dejatap.screen import Element, Screen

Thousandths = Annotated[int, Field(ge=0, le=1000)]
Seconds = Annotated[float, Field(ge=0, le=15)]
# A control under this share of the display is a button, not a picture or a post.
BUTTON_SHARE = 0.15
BUILTIN = Registry()


def to_pixels(screen: Screen, x: int, y: int) -> Point:
    width, height = screen.size
    return min(x * width // 1000, width - 1), min(y * height // 1000, height - 1)


def to_thousandths(screen: Screen, x: float, y: float) -> tuple[int, int]:
    width, height = (max(side, 1) for side in screen.size)
    return min(max(round(1000 * x / width), 0), 1000), min(max(round(1000 * y / height), 0), 1000)


@BUILTIN.action("by label or package, from anywhere")
def open_app(watch: Watch, app: str) -> None:
    found, before = watch.device.find_app(app), watch.screen.app
    watch.send(watch.device.open_app, found.icon or found.package)
    # Another package may answer for it: a permission dialog, a chooser, a vendor's own settings.
    if not watch.until(
        lambda now: now.app == found.package or now.app not in (before, ""), watch.patience
    ):
        raise ActionError(f"{app} did not come to the front.")


@BUILTIN.action("a link of the task, in that app")
def open_link(watch: Watch, url: str, app: str) -> None:
    watch.send(scene_of(watch.device).open_link, url, watch.device.find_app(app).package)


@BUILTIN.action("")
def close_app(watch: Watch, app: str) -> None:
    watch.send(watch.device.close_app, watch.device.find_app(app).package)


@BUILTIN.action("")
def tap(watch: Watch, target: Element) -> None:
    watch.send(watch.device.tap, scrolling.reach(watch, target))


@BUILTIN.action("")
def long_press(watch: Watch, target: Element, seconds: Seconds = 0) -> None:
    if seconds:
        watch.send(watch.device.hold, scrolling.reach(watch, target), seconds)
    else:
        watch.send(watch.device.long_press, scrolling.reach(watch, target))


@BUILTIN.action("focuses the field and replaces its text; submits nothing")
def type_(watch: Watch, text: str, target: Element | None = None, append: bool = False) -> None:
    entry.enter(watch, text, target, append)


@BUILTIN.action("a switch or checkbox")
def set_(watch: Watch, target: Element, on: bool) -> None:
    switch = watch.screen.switch_of(target)
    if switch is None:
        raise ActionError(f"{target.label or 'That element'} is no switch.", fix="Tap it instead.")
    if not switch.tells_state:
        raise ActionError(
            "That switch does not tell its state, so it was left alone.",
            fix="Look at the picture, and tap it only if it stands wrong.",
        )
    if switch.checked != on:
        watch.send(watch.device.tap, scrolling.reach(watch, switch if switch.clickable else target))


@BUILTIN.action('a slider, wheel, stepper or select; wheels side by side take "07:30" at once')
def set_value(watch: Watch, target: Element, value: str) -> None:
    values.set_value(watch, target, value)


@BUILTIN.action("one page towards that side")
def scroll(watch: Watch, direction: Direction = "down", target: Element | None = None) -> None:
    scrolling.page(watch, direction, target)


@BUILTIN.action("scrolls a list to both ends and gives all its rows; to count, sum or compare")
def read_list(
    watch: Watch, target: Element | None = None, direction: Direction = "down"
) -> JsonValue:
    return lists.read_whole(watch, direction, target)


@BUILTIN.action("scrolls until that text shows")
def scroll_to(
    watch: Watch, text: str, direction: Direction = "down", target: Element | None = None
) -> None:
    scrolling.until_shown(watch, text, direction, target)


@BUILTIN.action("")
def press(watch: Watch, key: Key) -> None:
    watch.send(watch.device.press, key)


@BUILTIN.action("only for what has no number; thousandths of the screen, 0-1000")
def tap_at(watch: Watch, x: Thousandths, y: Thousandths, long: bool = False) -> None:
    watch.send(watch.device.long_press if long else watch.device.tap, to_pixels(watch.screen, x, y))


@BUILTIN.action("likewise; from y1=0 it opens the notifications")
def swipe(watch: Watch, x1: Thousandths, y1: Thousandths, x2: Thousandths, y2: Thousandths) -> None:
    watch.send(watch.device.swipe, to_pixels(watch.screen, x1, y1), to_pixels(watch.screen, x2, y2))


@BUILTIN.action("holds first, to move a thing")
def drag(watch: Watch, x1: Thousandths, y1: Thousandths, x2: Thousandths, y2: Thousandths) -> None:
    watch.send(watch.device.drag, to_pixels(watch.screen, x1, y1), to_pixels(watch.screen, x2, y2))


@BUILTIN.action("")
def double_tap(watch: Watch, x: Thousandths, y: Thousandths) -> None:
    screen, point = watch.screen, to_pixels(watch.screen, x, y)
    under, (width, height) = screen.at(*point), screen.size
    if under and under.role == "button" and under.bounds.area < BUTTON_SHARE * width * height:
        raise ActionError("A button would take that as two taps.", fix="Tap it once.")
    watch.send(watch.device.double_tap, point)


@BUILTIN.action("")
def pinch(watch: Watch, zoom: Literal["in", "out"]) -> None:
    width, height = watch.screen.size
    near, far = min(width, height) // 12, min(width, height) // 3
    reach = (near, far) if zoom == "in" else (far, near)
    watch.send(watch.device.pinch, (width // 2, height // 2), *reach)


@BUILTIN.action("gives its text")
def clipboard(watch: Watch) -> str:
    return watch.secrets.redact(watch.device.clipboard())


@BUILTIN.action("until the screen changes")
def wait(watch: Watch) -> None:
    watch.changed_from(watch.screen, watch.patience)


@BUILTIN.action("keeps a fact from this screen that you will need on another")
def read(name: str, question: str, value: str) -> None:
    """The reasoner has read it already. The step is there so that a skill learns to ask."""
