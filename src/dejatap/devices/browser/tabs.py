"""The open tabs: which one is in front, what stops it, and going from site to site."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Dialog, Error, Frame, Page, Request

from dejatap.devices.browser.dialogs import Message
from dejatap.devices.browser.sites import site_of
from dejatap.errors import ActionError

T = TypeVar("T")
# Half the default `phone_timeout`: a page that one slow picture holds up is usable all the same.
LOAD_MILLISECONDS = 10_000


class Tabs:
    def __init__(self, context: BrowserContext) -> None:
        self.context = context
        self.pages: list[Page] = []
        """The one in front is last."""
        self._messages: list[tuple[Page, Message]] = []
        self._stopped = asyncio.Event()
        self._failed: dict[Page, str] = {}
        self._origins: set[str] = set()
        self._held: set[asyncio.Future[Any]] = set()
        context.on("page", self._opened)
        context.on("dialog", self._raised)
        for page in context.pages:
            self._opened(page)

    async def front(self) -> Page:
        return self.pages[-1] if self.pages else await self.context.new_page()

    @property
    def message(self) -> Message | None:
        return self._messages[0][1] if self._messages else None

    @property
    def site(self) -> str:
        """That of the tab which shows a message, else that of the one in front."""
        page = self._messages[0][0] if self._messages else next(reversed(self.pages), None)
        return self.site_of(page) if page else ""

    def site_of(self, page: Page) -> str:
        failed = page.url.startswith("chrome-error:")
        return site_of(self._failed.get(page, "") if failed else page.url.removeprefix("blob:"))

    def on(self, site: str) -> list[Page]:
        return [page for page in self.pages if self.site_of(page) == site]

    async def unless_stopped(self, work: Awaitable[T]) -> T | None:
        """None once a message stops the page: the work then ends when that is answered."""
        task = asyncio.ensure_future(work)
        stopped = asyncio.create_task(self._stopped.wait())
        try:
            await asyncio.wait([task, stopped], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            task.cancel()
            raise
        finally:
            stopped.cancel()
        if task.done():
            return task.result()
        self._held.add(task)
        task.add_done_callback(self._release)
        return None

    async def show(self, page: Page) -> None:
        self.pages.sort(key=lambda each: each is page)
        await page.bring_to_front()

    async def visit(self, url: str) -> None:
        """In the site's own tab, so that another site's keeps its place as an app would."""
        found = self.on(site_of(url)) or self.on("")
        page = found[-1] if found else await self.context.new_page()
        await self.show(page)
        try:
            await page.goto(url, wait_until="commit", timeout=0)
        except Error as error:
            if page.is_closed():
                raise
            cause = error.message.splitlines()[0].partition(": ")[2].partition(" at ")[0]
            raise ActionError(f"{url} did not open: {cause}.", fix="Check the address.") from None
        # The site is in front as soon as its address is, which says nothing of its content.
        with suppress(Error):
            await page.wait_for_load_state(timeout=LOAD_MILLISECONDS)

    async def back(self) -> None:
        """To the page before; from a tab's first page, to the tab that was in front before."""
        page = await self.front()
        session = await self.context.new_cdp_session(page)
        history = await session.send("Page.getNavigationHistory")
        earlier = history["entries"][: history["currentIndex"]]
        if earlier and site_of(earlier[-1]["url"]):
            await session.send("Page.navigateToHistoryEntry", {"entryId": earlier[-1]["id"]})
        elif len(self.pages) > 1:
            await page.close()
        with suppress(Error):
            await session.detach()

    async def close(self, site: str) -> None:
        closing = self.on(site)
        if len(closing) == len(self.pages):
            # A browser with a window ends with its last tab.
            await self.context.new_page()
        for page in closing:
            await page.close()

    async def forget(self, site: str) -> None:
        """Drop what the site has stored, at each scheme and port that a tab has been to."""
        session = await self.context.new_cdp_session(await self.front())
        for origin in [each for each in self._origins if site_of(each) == site]:
            await session.send(
                "Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"}
            )
        await session.detach()
        for cookie in await self.context.cookies():
            if f".www.{site}".endswith("." + cookie["domain"].lstrip(".")):
                await self.context.clear_cookies(domain=cookie["domain"])

    def _opened(self, page: Page) -> None:
        def arrived(frame: Frame) -> None:
            parts = urlsplit(frame.url)
            self._origins.add(f"{parts.scheme}://{parts.netloc}")

        def failed(request: Request) -> None:
            if request.is_navigation_request() and request.frame is page.main_frame:
                self._failed[page] = request.url

        self.pages.append(page)
        page.on("close", self._closed)
        page.on("requestfailed", failed)
        page.on("framenavigated", arrived)

    def _closed(self, page: Page) -> None:
        self.pages.remove(page)
        self._failed.pop(page, None)
        self._keep([each for each in self._messages if each[0] is not page])

    def _raised(self, dialog: Dialog) -> None:
        async def answer(accept: bool, entry: str) -> None:
            self._keep([each for each in self._messages if each[1] is not message])
            await (dialog.accept(entry) if accept else dialog.dismiss())

        message = Message(dialog.type, dialog.message, dialog.default_value, answer)
        self._keep([*self._messages, (dialog.page or self.pages[-1], message)])

    def _keep(self, messages: list[tuple[Page, Message]]) -> None:
        self._messages = messages
        if messages:
            self._stopped.set()
        else:
            self._stopped.clear()

    def _release(self, task: asyncio.Future[Any]) -> None:
        self._held.discard(task)
        if not task.cancelled():
            task.exception()
