"""The `Driver` that drives Chromium.

Playwright is bound to one thread and a device is used from several, so every call is handed to an
event loop on a thread of the device's own.
"""

import asyncio
import threading
import uuid
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import datetime
from typing import Any, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Playwright, async_playwright

from dejatap.devices.browser import chromium
from dejatap.devices.browser.sites import site_of, web_address
from dejatap.devices.browser.tabs import Tabs
from dejatap.devices.browser.tree import node_of
from dejatap.devices.browser.window import Window
from dejatap.devices.protocol import App, Key, Point
from dejatap.errors import ActionError, DejatapError, DeviceLost, InputError, SetupError
from dejatap.screen import Element, Screen, fold
from dejatap.settings import Settings

T = TypeVar("T")
# Playwright gives a browser three minutes to start and half a minute to end.
START_SECONDS = 200
END_SECONDS = 40
_LOST = "The browser has closed."


class BrowserDevice:
    def __init__(self, start: str, settings: Settings) -> None:
        url = start if start.startswith("file://") else web_address(start)
        if url is None:
            raise InputError(
                f"{start!r} is no web address.", fix="Name one, as in browser:https://example.com."
            )
        profile = settings.browser_profile
        self.name = f"browser:{start}"
        self.address = f"browser:{profile.expanduser().resolve() if profile else uuid.uuid4()}"
        self._settings = settings
        self._path = chromium.executable(settings)
        self._size = chromium.viewport(settings)
        self._start = url
        self._homes = {site_of(url): url}
        self._named: dict[str, str] = {}
        self._playwright: Playwright | None = None
        self._context: BrowserContext | None = None
        self._lost = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="browser", daemon=True)
        self._thread.start()
        try:
            self._window = self._do(self._launch(), START_SECONDS)
            self._do(self._window.open(url))
        except BaseException as error:
            self.close()
            if isinstance(error, ActionError | DeviceLost):
                raise SetupError(error.message, fix=error.fix) from None
            raise

    def read(self) -> Screen:
        root, site = self._do(self._window.read())
        return Screen.from_nodes(node_of(root, site, root.get("scale", 1)), self._size)

    def screenshot(self) -> bytes | None:
        return self._do(self._window.screenshot())

    def toast(self) -> str | None:
        """A page's toast is a part of its screen."""
        return None

    def tap(self, point: Point) -> None:
        self._send(self._window.tap(point))

    def long_press(self, point: Point) -> None:
        self._send(self._window.tap(point, long=True))

    def swipe(self, start: Point, end: Point, fling: bool = True) -> None:
        self._send(self._window.swipe(start, end))

    def hold(self, point: Point, seconds: float) -> None:
        self._send(self._window.drag(point, point, seconds))

    def drag(self, start: Point, end: Point) -> None:
        self._send(self._window.drag(start, end))

    def double_tap(self, point: Point) -> None:
        self._send(self._window.double_tap(point))

    def pinch(self, centre: Point, start: int, end: int) -> None:
        raise ActionError("A browser has no pinch.", fix="Use the page's own zoom buttons.")

    def clipboard(self) -> str:
        raise ActionError("A browser's clipboard is this computer's, and is not read.")

    def press(self, key: Key) -> None:
        self._send(self._window.press(key))

    def hide_keyboard(self) -> None:
        """A browser shows none."""

    def type(self, text: str, field: Element | None, append: bool = False) -> None:
        self._send(self._window.type(text, append))

    def find_app(self, name: str) -> App:
        """The site of a host or URL, or a known one by a part of its host.

        Callers go on with the host alone, so a URL is kept for the next `open_app` of its site.
        """
        name = name.strip()
        known = {*self._homes, *map(self._window.tabs.site_of, self._window.tabs.pages[:])} - {""}
        if name in known:
            return App(name, name)
        if url := web_address(name):
            site, parts = site_of(url), urlsplit(url)
            self._homes.setdefault(site, f"{parts.scheme}://{parts.netloc}/")
            if fold(name) != parts.hostname:
                self._named[site] = url
            return App(site, site)
        fitting = [site for site in known if fold(name) in site.split(".")[:-1]]
        if len(fitting) != 1:
            raise ActionError(
                f"{name} names no site.", fix="Give its host or URL, such as example.com."
            )
        return App(fitting[0], fitting[0])

    def open_app(self, package: str) -> None:
        site = self.find_app(package).package
        if url := self._named.pop(site, None):
            self._do(self._window.open(url))
        else:
            self._do(self._window.open(self._homes.get(site, f"https://{site}/"), site))

    def close_app(self, package: str) -> None:
        self._do(self._window.close(self.find_app(package).package))

    def clear(self, package: str) -> None:
        """Close the site and drop its cookies and storage. The device's URL is its home screen."""
        self._named.pop(package, None)
        self.close_app(package)
        self._do(self._window.tabs.forget(package))
        self._do(self._window.open(self._start))

    def open_link(self, url: str, package: str = "") -> None:
        if (address := web_address(url)) is None:
            raise ActionError(f"{url!r} is no web address.", fix="Give it whole, with its host.")
        self._do(self._window.open(address))

    def put_back(self) -> None:
        """One new tab at the device's URL. Cookies and storage stay, as an app's data does."""
        for site in set(map(self._window.tabs.site_of, self._window.tabs.pages[:])) - {""}:
            self._do(self._window.close(site))
        self._named.clear()
        self._do(self._window.open(self._start))

    def app_labels(self, package: str) -> list[str]:
        return [package]

    def app_version(self, package: str) -> str:
        return ""

    def now(self) -> datetime:
        return datetime.now().astimezone()

    def wake(self) -> bool:
        return True

    def reconnect(self) -> None:
        """Start anew a browser that has closed or crashed."""
        if self._lost:
            self._window = self._do(self._launch(), START_SECONDS)
            self._do(self._window.open(self._start))

    def close(self) -> None:
        if self._loop.is_closed():
            return
        with suppress(DejatapError):
            self._do(self._end(), END_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _launch(self) -> Window:
        await self._end()
        self._playwright = await async_playwright().start()
        context = await chromium.launch(self._playwright, self._path, self._settings)
        self._context, self._lost = context, False
        context.on("close", lambda _: setattr(self, "_lost", True))
        touch = self._settings.browser_viewport == "phone"
        return Window(Tabs(context), self._size, touch, self._start)

    async def _end(self) -> None:
        playwright, self._playwright = self._playwright, None
        if playwright is None:
            return
        if self._context:
            # Only a browser that ends in good order writes its cookies to the profile.
            with suppress(Error):
                await self._context.close()
        await playwright.stop()

    def _send(self, put: Coroutine[Any, Any, None]) -> None:
        self._do(put, late=DeviceLost)

    def _do(
        self,
        work: Coroutine[Any, Any, T],
        seconds: float | None = None,
        late: Callable[[str], DejatapError] = ActionError,
    ) -> T:
        """`late` is the error for no answer in time: an input may have arrived all the same."""
        if self._loop.is_closed():
            work.close()
            raise DeviceLost(_LOST)
        seconds = seconds or self._settings.phone_timeout
        timed = asyncio.wait_for(work, seconds)
        try:
            return asyncio.run_coroutine_threadsafe(timed, self._loop).result()
        except TimeoutError:
            raise late(f"The page did not answer within {seconds:g} s.") from None
        except Error as error:
            cause = error.message.splitlines()[0]
            self._lost |= "crashed" in cause
            if self._lost or "has been closed" in cause:
                raise DeviceLost(_LOST, fix="Leave its window open during a run.") from None
            raise late(f"The browser failed: {cause}") from None
