"""Reading the tab in front and giving it input, with the browser's own dialogs on top."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVarTuple

from playwright.async_api import Error, Frame, Page

from dejatap.devices.browser import documents
from dejatap.devices.browser.dialogs import Menu, Message, Option
from dejatap.devices.browser.tabs import Tabs
from dejatap.devices.browser.tree import Part, Size, walk
from dejatap.devices.protocol import Key, Point
from dejatap.errors import ActionError

Given = TypeVarTuple("Given")
LONG_PRESS_MILLISECONDS = 700
DRAG_STEPS = 10
_KEYS = {"enter": "Enter", "delete": "Backspace", "tab": "Tab", "menu": "ContextMenu"}
_NAVIGATED = ("context was destroyed", "navigat", "detached", "Cannot find context")


class Window:
    def __init__(self, tabs: Tabs, size: Size, touch: bool, home: str) -> None:
        self.tabs = tabs
        self._size, self._touch, self._home = size, touch, home
        self._menu: Menu | None = None
        self._seen: Message | None = None
        self._page: Part = {"kind": "page"}

    async def read(self) -> tuple[Part, str]:
        """What is on top, and its site."""
        while True:
            self._seen = self.tabs.message
            if dialog := self._seen or self._menu:
                return dialog.node(self._size), self.tabs.site
            page = await self.tabs.front()
            site = self.tabs.site
            try:
                root = await self.tabs.unless_stopped(documents.read(page.main_frame))
            except Error as error:
                if page in self.tabs.pages and not any(s in error.message for s in _NAVIGATED):
                    raise
                continue
            if root and site == self.tabs.site:
                self._page = root
                return root, site

    async def screenshot(self) -> bytes | None:
        """None under the browser's own dialogs, which no picture of the page holds."""
        if self.tabs.message or self._menu:
            return None
        page = await self.tabs.front()
        # Playwright's way to hide the caret restyles the page, which the page may notice.
        return await self.tabs.unless_stopped(page.screenshot(caret="initial", timeout=0))

    async def tap(self, point: Point, long: bool = False) -> None:
        if message := self._message():
            if (accepts := message.accepts_at(point, self._size)) is not None:
                await message.answer(accepts, message.entry)
        elif menu := self._menu:
            option = menu.option_at(point, self._size)
            if option is None or not option.disabled:
                self._menu = None
            if option and not option.disabled:
                await self.tabs.unless_stopped(menu.choose(option.index))
        else:
            await self._on_page(self._tap, point, long)

    async def swipe(self, start: Point, end: Point) -> None:
        if self._menu:
            self._menu.scroll(start[1] - end[1], self._size)
        elif not self.tabs.message:
            await self._on_page(self._swipe, start, end)

    async def drag(
        self, start: Point, end: Point, hold: float = LONG_PRESS_MILLISECONDS / 1000
    ) -> None:
        async def put(page: Page) -> None:
            await page.mouse.move(*self._in_page(start))
            await page.mouse.down()
            await asyncio.sleep(hold)
            await page.mouse.move(*self._in_page(end), steps=DRAG_STEPS)
            await page.mouse.up()

        await self._with_no_dialog(put)

    async def double_tap(self, point: Point) -> None:
        await self._with_no_dialog(lambda page: page.mouse.dblclick(*self._in_page(point)))

    async def _with_no_dialog(self, put: Callable[[Page], Awaitable[None]]) -> None:
        if self._message() or self._menu:
            raise ActionError("A dialog is open, so nothing was sent.")
        await self._on_page(put)

    async def type(self, text: str, append: bool) -> None:
        message = self._message()
        if message and message.kind == "prompt":
            message.entry = (message.entry if append else "") + text
        elif message or self._menu:
            raise ActionError("A dialog is open, so nothing was typed.")
        else:
            await self._on_page(self._type, text, append)

    async def press(self, key: Key) -> None:
        if message := self._message():
            if key in ("back", "enter"):
                await message.answer(key == "enter", message.entry)
        elif self._menu and key == "back":
            self._menu = None
        elif key == "home":
            await self.open(self._home)
        elif key == "recents":
            await self._list_tabs()
        elif not self._menu:
            await self._on_page(self._press, key)

    async def open(self, url: str, site: str = "") -> None:
        """Bring the tab of `site` to the front if there is one, else go to `url`."""
        self._menu = None
        if site and (pages := self.tabs.on(site)):
            await self.tabs.unless_stopped(self.tabs.show(pages[-1]))
        elif self.tabs.message:
            raise ActionError("A dialog is open.", fix="Answer it first.")
        else:
            await self.tabs.unless_stopped(self.tabs.visit(url))

    async def close(self, site: str) -> None:
        self._menu = None
        await self.tabs.close(site)

    def _message(self) -> Message | None:
        """An input that was meant for the page must not answer a question that nobody has read."""
        message = self.tabs.message
        if message and message is not self._seen:
            raise ActionError("A dialog opened first, so nothing was sent.")
        return message

    async def _on_page(self, put: Callable[[Page, *Given], Awaitable[None]], *args: *Given) -> None:
        page = await self.tabs.front()
        try:
            await self.tabs.unless_stopped(put(page, *args))
        except Error:
            # A tab that closes itself on a tap has taken the tap.
            if not (page.is_closed() and self.tabs.pages):
                raise

    def _in_page(self, point: Point) -> tuple[float, float]:
        scale = self._page.get("scale", 1)
        return point[0] / scale, point[1] / scale

    async def _tap(self, page: Page, point: Point, long: bool) -> None:
        x, y = self._in_page(point)
        frame, found = await documents.at(page.main_frame, x, y)
        if found.get("options"):
            options = [Option(**option) for option in found["options"]]
            self._menu = Menu(options, partial(_choose, frame))
        elif found.get("adds"):
            await page.keyboard.down("ControlOrMeta")
            await page.mouse.click(x, y)
            await page.keyboard.up("ControlOrMeta")
        elif long:
            await page.mouse.click(x, y, delay=LONG_PRESS_MILLISECONDS)
        elif self._touch:
            await page.touchscreen.tap(x, y)
        else:
            await page.mouse.move(x, y)
            await documents.ask(frame, "hovered")
            await page.mouse.click(x, y)

    async def _swipe(self, page: Page, start: Point, end: Point) -> None:
        """A drag only on what is made to be dragged: anywhere else it would end in a click."""
        (x1, y1), (x2, y2) = self._in_page(start), self._in_page(end)
        _, found = await documents.at(page.main_frame, x1, y1)
        if found.get("drags") and not self._is_scroll(start, end):
            await page.mouse.move(x1, y1)
            await page.mouse.down()
            await page.mouse.move(x2, y2, steps=DRAG_STEPS)
            await page.mouse.up()
        else:
            await page.mouse.move((x1 + x2) / 2, (y1 + y2) / 2)
            await page.mouse.wheel(x1 - x2, y1 - y2)

    def _is_scroll(self, start: Point, end: Point) -> bool:
        """Straight up or down where something scrolls, whatever lies under the finger."""
        return start[0] == end[0] and any(node.get("scrollable") for node in walk(self._page))

    async def _type(self, page: Page, text: str, append: bool) -> None:
        found = await documents.prepare(page.main_frame, text, append)
        if found["field"] == "none":
            raise ActionError("No field has the focus, so nothing was typed.")
        if found["field"] == "refused":
            raise ActionError(
                f"This {found['type']} field does not take that text.",
                fix="Write it as ISO 8601 does, such as 2025-06-01 or 13:30.",
            )
        if found["field"] == "set" or (append and not text):
            return
        if found["field"] == "line":
            # A line break in a one-line field would submit its form.
            text = " ".join(text.splitlines())
        # The last character is a real key press, since suggestions and checks often wait for one.
        last = text[-1:] if text[-1:].isascii() and text[-1:].isprintable() else ""
        if head := text.removesuffix(last):
            await page.keyboard.insert_text(head)
        await (page.keyboard.type(last) if text else page.keyboard.press("Delete"))

    async def _press(self, page: Page, key: Key) -> None:
        if key != "back":
            await page.keyboard.press(_KEYS[key])
        elif any(node["kind"] == "dialog" for node in walk(self._page)):
            await page.keyboard.press("Escape")
        else:
            await self.tabs.back()

    async def _list_tabs(self) -> None:
        pages = self.tabs.pages[::-1]
        titles = await asyncio.gather(*(page.title() for page in pages))
        options = [
            Option(index, title or self.tabs.site_of(page) or "Blank tab", selected=not index)
            for index, (page, title) in enumerate(zip(pages, titles, strict=True))
        ]
        self._menu = Menu(options, lambda index: self.tabs.show(pages[index]))


async def _choose(frame: Frame, index: int) -> None:
    if not await documents.ask(frame, "choose", index):
        raise ActionError("The list has left the page, so nothing was chosen.")
