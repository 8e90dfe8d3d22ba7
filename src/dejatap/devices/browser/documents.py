"""Asking the scripts in a page, through however many frames."""

import asyncio
import json
from contextlib import suppress
from typing import Any

from playwright.async_api import Error, Frame

from dejatap.devices.browser.tree import Part, walk

# A frame that is stuck, as an advertisement's may be, must not hold up the page around it.
FRAME_SECONDS = 2
_CALL = "([name, given]) => window[Symbol.for('dejatap')]?.[name](given)"


async def ask(frame: Frame, name: str, given: object = None) -> Any:
    """None from a document without the scripts, such as a new browser's blank tab."""
    return await frame.evaluate(_CALL, [name, given])


async def read(frame: Frame, clip: list[float] | None = None) -> Part:
    """What shows of the document within `clip`, with its frames' content in place."""
    blank = {"kind": "page", "box": [0, 0, 0, 0]}
    root: Part = json.loads(await ask(frame, "read", clip) or "null") or blank
    await asyncio.gather(*(_fill(frame, node) for node in walk(root) if "frame" in node))
    return root


async def _fill(outer: Frame, node: Part) -> None:
    x, y = node["origin"]
    with suppress(Error, TimeoutError):
        async with asyncio.timeout(FRAME_SECONDS):
            inner = await read(await _inner(outer, node["frame"]), _moved(node["box"], -x, -y))
        for each in walk(inner):
            each["box"] = _moved(each["box"], x, y)
        node["children"] = [
            each for each in inner.get("children", ()) if each["kind"] != "progress"
        ]
        if inner.get("scrollable"):
            node.update(kind="scroller", scrollable=True)
        if not node.get("active"):
            # A frame remembers its focused field after the focus has left the frame.
            for each in walk(node):
                each["focused"] = False


def _moved(box: list[float], x: float, y: float) -> list[float]:
    return [box[0] + x, box[1] + y, box[2] + x, box[3] + y]


async def _inner(outer: Frame, index: int) -> Frame:
    element = (await outer.evaluate_handle(_CALL, ["frame", index])).as_element()
    inner = await element.content_frame() if element else None
    if element:
        await element.dispose()
    if inner is None:
        raise Error("The frame has gone.")
    return inner


async def at(frame: Frame, x: float, y: float) -> tuple[Frame, dict[str, Any]]:
    """The innermost frame at that point, and what an input there has to know."""
    found = await ask(frame, "at", [x, y]) or {}
    if "frame" not in found:
        return frame, found
    left, top = found["origin"]
    return await at(await _inner(frame, found["frame"]), x - left, y - top)


async def prepare(frame: Frame, text: str, append: bool) -> dict[str, Any]:
    """Make the focused field ready for this text, and say what kind of field it is."""
    found: dict[str, Any] = await ask(frame, "prepare", {"text": text, "append": append})
    if found and "frame" in found:
        return await prepare(await _inner(frame, found["frame"]), text, append)
    return found or {"field": "none"}
