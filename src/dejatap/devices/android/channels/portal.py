"""The channel that reads through the DroidRun Portal app's content provider."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from dejatap.devices.android.adb import Link
from dejatap.devices.android.channels.plain import PlainChannel
from dejatap.devices.android.channels.protocol import Unavailable
from dejatap.devices.android.keyboards import PORTALS
from dejatap.devices.android.packages import Packages

TEXTS = {
    "text": "text",
    "resource-id": "resourceId",
    "class": "className",
    "package": "packageName",
    "content-desc": "contentDescription",
    "hint": "hint",
}
FLAGS = {
    "checkable": "isCheckable",
    "checked": "isChecked",
    "clickable": "isClickable",
    "enabled": "isEnabled",
    "focusable": "isFocusable",
    "focused": "isFocused",
    "scrollable": "isScrollable",
    "long-clickable": "isLongClickable",
    "password": "isPassword",
    "selected": "isSelected",
    "editable": "isEditable",
}
SIDES = ("left", "top", "right", "bottom")
OVERLAY = "Portal's overlay"
_OVERLAY = re.compile(r"\bty=(ACCESSIBILITY_OVERLAY|2032)\b")
_NOT_XML = re.compile(r"[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class PortalChannel(PlainChannel):
    name = "portal"
    _portal: str | None = None

    def start(self) -> None:
        if self._portal:
            return
        super().start()
        portal = installed_portal(self._link)
        if portal is None:
            raise Unavailable(
                "The Portal app is not on the phone.",
                fix="Install it yourself, or set DEJATAP_CHANNEL to auto.",
            )
        if query(self._link, portal, "phone_state") is None:
            raise Unavailable(
                "The Portal app's accessibility service is not running.",
                fix="Turn it on under Settings > Accessibility, and stop other automation tools.",
            )
        self._hide_overlay(portal)
        self._portal = portal

    def dump(self) -> str:
        state = query(self._link, self._portal or "", "state_full?filter=false")
        return to_xml(state) if isinstance(state, dict) else ""

    def more_dumps(self) -> Iterator[str]:
        self._portal = None
        self.start()
        yield self.dump()

    def stop(self) -> None:
        self._portal = None
        self._changes.undo(OVERLAY)

    def _hide_overlay(self, portal: str) -> None:
        """Its numbered boxes would be in every screenshot. Only its window tells that it is on."""
        show = f"content insert --uri content://{portal}/overlay_visible --bind visible:b:"
        windows = self._link.shell("dumpsys window windows").split("Window #")
        if any(f"package={portal} " in window and _OVERLAY.search(window) for window in windows):
            self._changes.note(OVERLAY, f"{show}true")
        self._link.shell(f"{show}false")


def installed_portal(link: Link) -> str | None:
    packages = Packages(link).names()
    return next((portal for portal in PORTALS if portal in packages), None)


def query(link: Link, portal: str, path: str) -> Any:
    """What the provider answers, or None if it reports an error."""
    output = link.shell(f"content query --uri 'content://{portal}/{path}'")
    try:
        reply = json.loads(output.partition("result=")[2], strict=False)
        if not isinstance(reply, dict) or reply.get("status") != "success":
            return None
        result = reply.get("result", reply.get("data"))
        return json.loads(result) if isinstance(result, str) else result
    except (ValueError, RecursionError):
        return None


def to_xml(state: dict[str, Any]) -> str:
    """Portal's tree as uiautomator would have dumped it."""
    display = (state.get("device_context") or {}).get("screen_bounds") or {}
    sideways = display.get("width", 0) > display.get("height", 0)
    root = etree.Element("hierarchy", rotation=str(int(sideways)))
    tree = state.get("a11y_tree") or []
    pending = [(root, tree if isinstance(tree, list) else [tree])]
    while pending:
        parent, nodes = pending.pop()
        for index, node in enumerate(nodes):
            if node.get("isVisibleToUser", True):
                child = etree.SubElement(parent, "node", {"index": str(index)} | _attributes(node))
                pending.append((child, node.get("children") or []))
    return etree.tostring(root, encoding="unicode")


def _attributes(node: dict[str, Any]) -> dict[str, str]:
    box = node.get("boundsInScreen") or {}
    flags = {"isEnabled": True, "isCheckable": node.get("isChecked")} | node
    return {
        **{name: _NOT_XML.sub(".", str(node.get(key) or "")) for name, key in TEXTS.items()},
        **{name: "true" if flags.get(key) else "false" for name, key in FLAGS.items()},
        "bounds": "[{},{}][{},{}]".format(*(box.get(side, 0) for side in SIDES)),
    }
