"""The uiautomator2 server: JSON-RPC over HTTP. Its methods bear the names that clients call."""

import base64
import json
import re
import time
from collections.abc import Callable
from typing import Any

from dejatap.sim import dumps, furniture, keys
from dejatap.sim.captures import capture
from dejatap.sim.inputs import Input
from dejatap.sim.mishaps import ReplySpoilt
from dejatap.sim.phone import InjectionRefused, Phone
from dejatap.sim.system import DENSITY
from dejatap.sim.wire.http import Request, Response
from dejatap.sim.wire.selectors import Match, select
from dejatap.sim.wire.stream import Hangup, StreamClosed

VIA = "uiautomator2"
STEP_MS = 5
POLL_SECONDS = 0.02
MAX_SCROLLS = 30
# `VelocityTracker` looks back this far.
HORIZON_MS = 100
PREVIEW_SECONDS = 6
_KEY_NAMES = {"DELETE": "DEL", "RECENT": "APP_SWITCH"} | {
    side: f"DPAD_{side}" for side in ("UP", "DOWN", "LEFT", "RIGHT", "CENTER")
}
Selector = dict[str, Any]


class JavaError(Exception):
    """Its text starts with the class that the server throws."""


def answer(service: "Automation", request: Request) -> Response:
    if request.path == "/ping":
        return Response(b"pong", content_type="text/plain")
    if request.method != "POST" or request.path != "/jsonrpc/0":
        return Response(b"Not Found", 404, "text/plain")
    try:
        call = json.loads(request.body)
        name, params = str(call["method"]), call.get("params") or ()
    except (ValueError, LookupError, TypeError):
        return _reply(None, error={"code": -32700, "message": "JSON parse error"})
    number = call.get("id")
    if name.startswith("_") or not hasattr(Automation, name):
        return _reply(number, error={"code": -32601, "message": "method not found"})
    try:
        return _reply(number, result=getattr(service, name)(*params))
    except (TypeError, ValueError, LookupError, AttributeError, re.error):
        return _reply(number, error={"code": -32602, "message": "method parameters invalid"})
    except ReplySpoilt as fault:
        if str(fault) == "server_500":
            return Response(b"SERVER INTERNAL ERROR", 500, "text/plain")
        thrown = "android.os.DeadObjectException"
    except (JavaError, InjectionRefused) as error:
        thrown = str(error)
    stack = f"{thrown}\n\tat com.wetest.uia2.stub.AutomatorServiceImpl.{name}(Unknown Source)"
    return _reply(number, error={"code": -32001, "message": thrown.split(":")[0], "data": stack})


def _reply(number: Any, **outcome: Any) -> Response:
    text = json.dumps({"jsonrpc": "2.0", "id": number, **outcome}, ensure_ascii=False)
    return Response(text.encode("utf-8", "replace"))


class Automation:
    def __init__(self, phone: Phone, ended: Hangup, shell: Callable[[str], dict[str, Any]]) -> None:
        self._phone = phone
        self._latency = phone.latency
        self._ended = ended
        self._shell = shell
        self._toast: str | None = None
        with phone.lock:
            phone.display.take_toast()

    def _spend(self, seconds: float | None) -> None:
        if self._ended.wait(seconds):
            raise StreamClosed

    def _until(self, holds: Callable[[], bool], milliseconds: float) -> bool:
        deadline = time.monotonic() + milliseconds / 1000
        while not holds():
            if time.monotonic() >= deadline:
                return False
            self._spend(POLL_SECONDS)
        return True

    def _shown(self) -> str:
        return self._phone.render("shown", dumps.shell_dump)

    def _all(self, selector: Selector) -> list[Match]:
        return select(self._phone.frame(), selector)

    def _one(self, selector: Selector) -> Match:
        if found := self._all(selector):
            return found[0]
        raise JavaError(f"androidx.test.uiautomator.UiObjectNotFoundException: {selector}")

    def ping(self) -> str:
        return "pong"

    def deviceInfo(self) -> dict[str, Any]:
        frame = self._phone.frame()
        return {
            "currentPackageName": frame.package,
            "displayWidth": frame.size[0],
            "displayHeight": frame.size[1],
            "displayRotation": frame.rotation,
            "displaySizeDpX": round(frame.size[0] * 160 / DENSITY),
            "displaySizeDpY": round(frame.size[1] * 160 / DENSITY),
            "productName": "dejatap_sim",
            "naturalOrientation": frame.rotation % 2 == 0,
            "screenOn": frame.awake,
            "sdkInt": self._phone.profile.sdk,
        }

    def dumpWindowHierarchy(self, _: bool = False, depth: int = 50, active: bool = False) -> str:
        self._spend(self._latency.dump)
        if hang := self._phone.mishaps.take("server_hangs"):
            self._spend(hang["seconds"])
        with self._phone.lock:
            if self._phone.mishaps.take("empty_dump"):
                return dumps.empty_dump(self._phone.frame())
            profile, system = self._phone.profile, self._phone.system
            preview = time.monotonic() < system.preview_until and (system.clipboard,)
            return self._phone.render(
                (depth, active, preview),
                lambda frame: furniture.all_windows(profile, system, frame, depth, active),
            )

    def takeScreenshot(self, scale: float = 1, quality: int = 80) -> str | None:
        picture = capture(self._phone, "JPEG", self._latency.screenshot)
        return base64.encodebytes(picture).decode() or None

    def click(self, x: float | Selector, y: float = 0, milliseconds: int = 100) -> bool:
        point = self._one(x).centre if isinstance(x, dict) else (int(x), int(y))
        self._spend(max(self._latency.click, self._latency.gesture * milliseconds / 1000))
        self._phone.touch(VIA, point, point, int(milliseconds))
        return True

    def longClick(self, x: float | Selector, y: float = 0) -> bool:
        return self.click(x, y, 600)

    def swipe(self, x1: float, y1: float, x2: float, y2: float, steps: int = 55) -> bool:
        self._spend(self._latency.gesture * steps * STEP_MS / 1000)
        self._phone.touch(VIA, (int(x1), int(y1)), (int(x2), int(y2)), int(steps * STEP_MS))
        return True

    drag = swipe

    def swipePoints(self, points: list[float], steps: int) -> bool:
        milliseconds = (len(points) // 2 - 1) * steps * STEP_MS
        held = points[-4:-2] == points[-2:] and (steps - 1) * STEP_MS >= HORIZON_MS
        x1, y1, *_, x2, y2 = map(int, points)
        self._spend(self._latency.gesture * milliseconds / 1000)
        self._phone.touch(VIA, (x1, y1), (x2, y2), milliseconds, held)
        return True

    def gesture(self, within: Selector, *given: Any) -> bool:
        """Two fingers. The virtual phone's apps know only one, so it is sent the second."""
        _, start, _, end, steps = given
        return self.swipe(start["x"], start["y"], end["x"], end["y"], steps)

    def injectInputEvent(self, action: int, x: float, y: float, meta: int = 0) -> bool:
        self._phone.move_finger(VIA, ("DOWN", "UP", "MOVE")[action], (int(x), int(y)))
        return True

    def pressKeyCode(self, code: int, meta: int | None = 0) -> bool:
        self._spend(self._latency.shell)
        self._phone.press(VIA, code, ctrl=bool((meta or 0) & 0x7000))
        return True

    def pressKey(self, name: str) -> bool:
        if not (code := keys.code_of(_KEY_NAMES.get(name.upper(), name.upper()))):
            return False
        if name.upper() not in ("BACK", "HOME"):
            return self.pressKeyCode(code)
        before = self._shown()
        self.pressKeyCode(code)
        patience = 1000 * self._latency.gesture
        return self._until(lambda: self._shown() != before, patience)

    def wakeUp(self) -> None:
        if not self._phone.frame().awake:
            self.pressKeyCode(keys.CODES["WAKEUP"])
            self._spend(0.5 * self._latency.gesture)

    def sleep(self) -> None:
        self.pressKeyCode(keys.CODES["SLEEP"])

    def isScreenOn(self) -> bool:
        return self._phone.frame().awake

    def openNotification(self) -> bool:
        return self.pressKeyCode(keys.CODES["NOTIFICATION"])

    openQuickSettings = openNotification

    def freezeRotation(self, frozen: bool) -> None:
        self._phone.put_setting("system", "accelerometer_rotation", str(int(not frozen)))

    def setOrientation(self, name: str) -> None:
        self.freezeRotation(True)
        self._phone.put_setting("system", "user_rotation", str("nlur".index(name[0])))

    def setText(self, selector: Selector, text: str | None) -> bool:
        x, y = self._one(selector).centre
        self._spend(self._latency.set_text)
        self._phone.deliver(Input("type", VIA, x, y, text or "", replace=True))
        return True

    def clearTextField(self, selector: Selector) -> None:
        self.setText(selector, "")

    def clearInputText(self) -> None:
        self._spend(self._latency.set_text)
        self._phone.write(VIA, "", replace=True)

    def setClipboard(self, label: str | None, text: str | None) -> None:
        if not self._phone.profile.clipboard:
            raise JavaError("java.lang.SecurityException: Package android does not belong to 2000")
        self._phone.system.clipboard = text
        if self._phone.profile.clipboard_preview:
            self._phone.system.preview_until = time.monotonic() + PREVIEW_SECONDS

    def getClipboard(self) -> str | None:
        return self._phone.system.clipboard if self._phone.profile.clipboard else None

    def pasteClipboard(self) -> None:
        self._spend(self._latency.set_text)
        self._phone.press(VIA, keys.CODES["PASTE"])

    def getLastToast(self, *_: Any) -> str | None:
        with self._phone.lock:
            self._toast = self._phone.display.take_toast() or self._toast
        return self._toast

    def clearLastToast(self) -> bool:
        self.getLastToast()
        self._toast = None
        return True

    def exist(self, selector: Selector) -> bool:
        return bool(self._all(selector))

    def count(self, selector: Selector) -> int:
        return len(self._all(selector))

    def waitForExists(self, selector: Selector, milliseconds: float) -> bool:
        # Finding an element reads the tree, and so costs what a dump does.
        self._spend(self._latency.dump)
        return self._until(lambda: self.exist(selector), milliseconds)

    def waitUntilGone(self, selector: Selector, milliseconds: float) -> bool:
        self._spend(self._latency.dump)
        return self._until(lambda: not self.exist(selector), milliseconds)

    def waitForIdle(self, milliseconds: float = 0) -> None:
        self._until(lambda: not self._phone.frame().moving, milliseconds)

    def objInfo(self, selector: Selector) -> dict[str, Any]:
        return self._one(selector).info()

    def objInfoOfAllInstances(self, selector: Selector) -> list[dict[str, Any]]:
        return [match.info() for match in self._all(selector)]

    def getText(self, selector: Selector) -> str:
        return self._one(selector).node.text

    def _scroll(self, selector: Selector, vertical: bool, steps: int, way: int) -> bool:
        """True if the list moved."""
        match = self._one(selector)
        (x, y), (left, top, right, bottom) = match.centre, match.box
        dx, dy = (0, (bottom - top) * 0.4 * way) if vertical else ((right - left) * 0.4 * way, 0)
        before = self._shown()
        self.swipe(x + dx, y + dy, x - dx, y - dy, steps)
        return self._shown() != before

    def scrollForward(self, selector: Selector, vertical: bool, steps: int = 5) -> bool:
        return self._scroll(selector, vertical, steps, 1)

    def scrollBackward(self, selector: Selector, vertical: bool, steps: int = 5) -> bool:
        return self._scroll(selector, vertical, steps, -1)

    def scrollToEnd(self, selector: Selector, vertical: bool, most: int, steps: int = 5) -> bool:
        return not all(self._scroll(selector, vertical, steps, 1) for _ in range(most))

    def scrollToBeginning(
        self, selector: Selector, vertical: bool, most: int, steps: int = 5
    ) -> bool:
        return not all(self._scroll(selector, vertical, steps, -1) for _ in range(most))

    flingForward, flingBackward = scrollForward, scrollBackward
    flingToEnd, flingToBeginning = scrollToEnd, scrollToBeginning

    def scrollTo(self, selector: Selector, target: Selector, vertical: bool) -> bool:
        if not self.exist(target):
            self.scrollToBeginning(selector, vertical, MAX_SCROLLS, 55)
        for _ in range(MAX_SCROLLS):
            if self.exist(target) or not self.scrollForward(selector, vertical, 55):
                break
        return self.exist(target)

    def executeShellCommand(self, command: str, milliseconds: float = 0) -> dict[str, Any]:
        return self._shell(command)
