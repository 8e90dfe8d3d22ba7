"""An Android phone as a `Driver`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from dejatap.devices.android.adb import Link, TimedOut
from dejatap.devices.android.apps import Apps
from dejatap.devices.android.changes import Changes, Notebook
from dejatap.devices.android.channels.plain import DRAG_MS, PlainChannel
from dejatap.devices.android.channels.portal import PortalChannel
from dejatap.devices.android.channels.protocol import Channel, Unavailable
from dejatap.devices.android.channels.uiautomator import UiautomatorChannel
from dejatap.devices.android.display import Display
from dejatap.devices.android.keys import CODES, send_input
from dejatap.devices.android.reach import Reached, mend
from dejatap.devices.android.scene import Scene
from dejatap.devices.protocol import App, Key, Point
from dejatap.errors import ActionError, DeviceLost, InputError
from dejatap.screen import Element, Screen
from dejatap.settings import Settings

# The share of the display's height that a keyboard takes. Nothing tells it, so these are generous.
LEAST_KEYBOARD, MOST_KEYBOARD = 0.2, 0.45
# Best first.
CHANNELS: dict[str, Callable[[Link, Changes], Channel]] = {
    "uiautomator2": UiautomatorChannel,
    "portal": PortalChannel,
    "adb": PlainChannel,
}


class AndroidDevice:
    """Nothing on the phone is touched before the first reading or input."""

    def __init__(self, reached: Reached, settings: Settings) -> None:
        self.name = reached.name
        self.address = reached.link.serial
        self.link = reached.link
        self.display = Display(self.link)
        self.scene = Scene(self.link)
        self._release = reached.release
        self._home = settings.home
        self._names: list[str] = (
            list(CHANNELS) if settings.channel == "auto" else [settings.channel]
        )
        self._changes = Changes(self.link)
        self._apps = Apps(self.link, Notebook(settings.home, self.name, "labels"))
        self._channel: Channel | None = None
        self._blind = False
        self._last: tuple[str, Screen | None] = ("", None)
        self._typed: str | None = None

    @property
    def channel(self) -> Channel:
        """The channel in use, ready for a call. One that cannot start gives way to the next."""
        if self._channel is None:
            self._changes = Changes(self.link, Notebook(self._home, self.name, "changes"))
            self._channel = CHANNELS[self._names[0]](self.link, self._changes)
        while True:
            try:
                self._channel.start()
            except Unavailable:
                rest = self._names[self._names.index(self._channel.name) + 1 :]
                if not rest:
                    raise
                self._channel = CHANNELS[rest[0]](self.link, self._changes)
            else:
                return self._channel

    def read(self) -> Screen:
        try:
            return self._read()
        except Unavailable:
            return self._read()

    def screenshot(self) -> bytes | None:
        try:
            channel = self._channel
            return self.display.screenshot(channel.picture() if channel else None)
        except TimedOut as error:
            raise ActionError(f"The screenshot timed out: {error.message}", error.fix) from None

    def toast(self) -> str | None:
        try:
            return self.channel.toast()
        except Unavailable:
            return self.channel.toast()

    def tap(self, point: Point) -> None:
        self._input(lambda channel: channel.tap(point))

    def long_press(self, point: Point) -> None:
        self._input(lambda channel: channel.long_press(point))

    def swipe(self, start: Point, end: Point, fling: bool = True) -> None:
        self._input(lambda channel: channel.swipe(start, end, fling))

    def hold(self, point: Point, seconds: float) -> None:
        stroke = "swipe {} {} {} {} {}".format(*point, *point, round(1000 * seconds))
        self._input(lambda _: send_input(self.link, stroke))

    def drag(self, start: Point, end: Point) -> None:
        stroke = "draganddrop {} {} {} {} {}".format(*start, *end, DRAG_MS)
        self._input(lambda _: send_input(self.link, stroke))

    def double_tap(self, point: Point) -> None:
        # Android allows 0.3 s between the taps, which is less than `input` takes to start.
        fast = self._fast_channel("A double tap")
        self._input(lambda _: fast.double_tap(point))

    def pinch(self, centre: Point, start: int, end: int) -> None:
        fast = self._fast_channel("A pinch")
        self._input(lambda _: fast.pinch(centre, start, end))

    def clipboard(self) -> str:
        return self._fast_channel("The clipboard").clipboard()

    def _fast_channel(self, what: str) -> UiautomatorChannel:
        if not isinstance(channel := self.channel, UiautomatorChannel):
            raise ActionError(f"{what} needs the uiautomator2 channel.", fix="Find another way.")
        return channel

    def press(self, key: Key) -> None:
        self._input(lambda channel: channel.press(CODES[key]))

    def hide_keyboard(self) -> None:
        # While a keyboard is up, back closes it and nothing else.
        self.press("back")

    def type(self, text: str, field: Element | None, append: bool = False) -> None:
        if any(char == "\0" or "\ud800" <= char <= "\udfff" for char in text):
            raise ActionError("That text cannot be typed: it holds a NUL or half a character.")
        again = text == self._typed and not append
        self._input(lambda channel: channel.type(text, field, append, again))
        self._typed = text

    def find_app(self, name: str) -> App:
        return self._apps.find(name)

    def open_app(self, package: str) -> None:
        self._typed = None
        self._apps.open(package)

    def close_app(self, package: str) -> None:
        self._apps.close(package)

    def app_labels(self, package: str) -> list[str]:
        return self._apps.labels(package)

    def app_version(self, package: str) -> str:
        return self._apps.version(package)

    def now(self) -> datetime:
        answer = self.link.shell("date +%Y-%m-%dT%H:%M:%S%z")
        try:
            return datetime.strptime(answer.rpartition("\n")[2], "%Y-%m-%dT%H:%M:%S%z")
        except ValueError:
            # The computer is nearly always in the phone's zone.
            return datetime.now().astimezone()

    def wake(self) -> bool:
        return self.display.wake()

    def reconnect(self) -> None:
        mend(self.link)

    def close(self) -> None:
        channel, self._channel = self._channel, None
        try:
            # What cannot be put back now stays noted, for the next run on this phone.
            with suppress(DeviceLost, Unavailable):
                if channel:
                    channel.stop()
                    self._changes.undo_all()
        finally:
            self._changes.release()
            self._release()

    def _input(self, send: Callable[[Channel], None]) -> None:
        self._typed = None
        channel = self.channel
        try:
            send(channel)
        except Unavailable as error:
            # Part of it may have gone out, so the next channel is not asked to repeat it.
            raise DeviceLost(error.message, error.fix) from None

    def _read(self) -> Screen:
        channel = self.channel
        # Most readings of a wait are the last one again, and need none of its work again.
        if (xml := channel.dump()) != self._last[0]:
            self._last = xml, _parsed(xml)
        screen = self._last[1]
        # Once only for a page that stays blind, which is then read at full speed.
        if screen is None and not self._blind:
            screen = next(filter(None, map(_parsed, channel.more_dumps())), None)
        self._blind = screen is None
        if screen and screen.focused and not screen.keyboard and channel.name != "uiautomator2":
            screen = self._with_keyboard(screen)
        return screen or self._blind_screen()

    def _with_keyboard(self, screen: Screen) -> Screen:
        """A dump of the app's window alone hides that a tap low on it would hit a key."""
        if "mInputShown=true" not in self.link.shell("dumpsys input_method | grep mInputShown"):
            return screen
        width, height = self.display.size(screen.rotation)
        if screen.size[1] < (1 - LEAST_KEYBOARD) * height:
            # The window has made room, so nothing of it is covered.
            return screen
        keyboard = (
            '<node class="android.widget.FrameLayout" package="android.inputmethod"'
            f' bounds="[0,{round((1 - MOST_KEYBOARD) * height)}][{width},{height}]"/>'
        )
        return Screen.parse(screen.xml.replace("</hierarchy>", f"{keyboard}</hierarchy>"))

    def _blind_screen(self) -> Screen:
        """What can be known with no tree: the app in front and the size of the display."""
        rotation = self.display.rotation()
        width, height = self.display.size(rotation)
        return Screen.parse(
            f'<hierarchy rotation="{rotation}"><node class="android.widget.FrameLayout"'
            f' package="{self._apps.in_front()}" enabled="true"'
            f' bounds="[0,0][{width},{height}]"/></hierarchy>'
        )


def _parsed(xml: str) -> Screen | None:
    try:
        screen = Screen.parse(xml)
    except InputError:
        return None
    return None if screen.blind and not screen.app else screen
