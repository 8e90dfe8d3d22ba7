"""The Portal app: one set of paths, reached through its content provider or over HTTP."""

import base64
import hashlib
import json
import time
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from dejatap.sim.apk import version_code
from dejatap.sim.captures import capture
from dejatap.sim.display import Frame, Node
from dejatap.sim.dumps import active_window, clipped
from dejatap.sim.inputs import Input
from dejatap.sim.keys import CODES
from dejatap.sim.phone import Phone
from dejatap.sim.system import DENSITY, PORTAL_VERSION, Listener, portal_service
from dejatap.sim.wire.http import Request, Response, serve_http

VIA = "portal"
PORT = 8080
# Smaller nodes are left out of a filtered tree.
MIN_ELEMENT_SIZE = 5
_WITHOUT_SERVICE = ("version", "auth_token", "packages")
_TREES = ("state", "state_full", "a11y_tree", "a11y_tree_full")
_GLOBAL_ACTIONS = {1: "BACK", 2: "HOME", 3: "APP_SWITCH", 4: "NOTIFICATION"}
_SIDES = ("left", "top", "right", "bottom")


class PortalError(Exception):
    pass


def get(phone: Phone, path: str) -> dict[str, Any]:
    name, _, query = path.partition("?")
    try:
        if name not in _WITHOUT_SERVICE:
            _need_service(phone)
        least = 0 if "filter=false" in query else MIN_ELEMENT_SIZE
        return _success(phone, _tree(phone, name, least) if name in _TREES else _read(phone, name))
    except PortalError as error:
        return {"status": "error", "error": str(error)}


def post(phone: Phone, path: str, values: dict[str, Any]) -> dict[str, Any]:
    try:
        _need_service(phone)
        if path.startswith("keyboard/"):
            _type(phone, path.removeprefix("keyboard/"), values)
        else:
            _act(phone, path, values)
    except PortalError as error:
        return {"status": "error", "error": str(error)}
    except (ValueError, LookupError, TypeError) as error:
        return {"status": "error", "error": f"Missing or invalid parameter: {error}"}
    return _success(phone, "ok")


def _success(phone: Phone, result: Any) -> dict[str, Any]:
    return {"status": "success", "data" if "droidrun" in phone.system.portal else "result": result}


def _need_service(phone: Phone) -> None:
    secure = phone.system.settings["secure"]
    enabled = portal_service(phone.system.portal) in secure.get(
        "enabled_accessibility_services", ""
    )
    # An automation client suspends every accessibility service while it runs.
    suspended = phone.system.automation or phone.mishaps.automation_held
    if not enabled or secure.get("accessibility_enabled") != "1" or suspended:
        raise PortalError("Accessibility service not available")


def _token(phone: Phone) -> str:
    return hashlib.sha256(phone.serial.encode()).hexdigest()[:32]


def _read(phone: Phone, name: str) -> Any:
    match name:
        case "ping":
            return "pong"
        case "version":
            return PORTAL_VERSION
        case "auth_token":
            return _token(phone)
        case "phone_state":
            return json.dumps(_phone_state(phone, phone.frame()), ensure_ascii=False)
        case "screenshot":
            return base64.b64encode(capture(phone, "PNG", phone.latency.screenshot)).decode()
        case "packages":
            return [
                {
                    "packageName": app.package,
                    "label": _label(phone, app.package),
                    "versionName": app.version,
                    "versionCode": version_code(app),
                    "isSystemApp": app.system,
                }
                for app in phone.installed().values()
                if app.activity
            ]
    raise PortalError(f"Unknown endpoint: {name}")


def _label(phone: Phone, package: str) -> str:
    app = phone.installed().get(package)
    english = phone.profile.locale.startswith("en")
    return (english and app.english_label) or app.label if app else package


def _tree(phone: Phone, name: str, least: int) -> Any:
    time.sleep(phone.latency.dump)
    with phone.lock:
        frame = phone.frame()
        window = active_window(frame)
        if window is None or phone.mishaps.take("empty_dump"):
            raise PortalError("No active window or root filtered out")
        if name.endswith("_full"):
            tree: Any = _full(window.root, window.package, frame, least, phone.profile.hints)
        else:
            tree = [_brief(n, node) for n, node in enumerate(window.root.walk(), 1)]
        state = {"a11y_tree": tree, "phone_state": _phone_state(phone, frame)}
    if name == "state_full":
        return state | {"device_context": _device_context(frame)}
    return json.dumps(state if name == "state" else tree, ensure_ascii=False)


def _editable(node: Node) -> bool:
    return "EditText" in node.cls or "AutoComplete" in node.cls


def _full(node: Node, package: str, frame: Frame, least: int, hints: bool) -> dict[str, Any]:
    def shown(child: Node) -> bool:
        box = clipped(child, frame.size)
        return box is not None and min(box[2] - box[0], box[3] - box[1]) >= least

    return {
        "resourceId": node.id,
        "className": node.cls,
        "packageName": package,
        "text": node.text,
        "contentDescription": node.desc,
        "hint": node.hint if hints else "",
        "boundsInScreen": dict(zip(_SIDES, node.bounds, strict=True)),
        "isClickable": node.clickable,
        "isLongClickable": node.long_clickable,
        "isEditable": _editable(node),
        "isPassword": node.password,
        "isCheckable": node.checkable,
        "isChecked": node.checked,
        "isEnabled": node.enabled,
        "isFocusable": node.focusable,
        "isFocused": node.focused,
        "isSelected": node.selected,
        "isScrollable": node.scrollable,
        "isVisibleToUser": True,
        "children": [
            _full(child, package, frame, least, hints) for child in node.children if shown(child)
        ],
    }


def _brief(index: int, node: Node) -> dict[str, Any]:
    return {
        "index": index,
        "resourceId": node.id,
        "className": node.cls.rpartition(".")[2],
        "text": node.text or node.desc,
        "bounds": ", ".join(map(str, node.bounds)),
        "children": [],
    }


def _phone_state(phone: Phone, frame: Frame) -> dict[str, Any]:
    window = active_window(frame)
    focus = next((node for node in window.root.walk() if node.focused), None) if window else None
    return {
        "currentApp": _label(phone, frame.package),
        "packageName": frame.package,
        "activityName": frame.activity,
        "keyboardVisible": any(window.kind == "keyboard" for window in frame.windows),
        "isEditable": focus is not None and _editable(focus),
        "focusedElement": (
            {"text": focus.text, "className": focus.cls, "resourceId": focus.id} if focus else {}
        ),
    }


def _device_context(frame: Frame) -> dict[str, Any]:
    width, height = frame.size
    metrics = {"density": DENSITY / 160, "densityDpi": DENSITY}
    return {
        "screen_bounds": {"width": width, "height": height},
        "filtering_params": {"min_element_size": MIN_ELEMENT_SIZE, "overlay_offset": 0},
        "display_metrics": metrics | {"widthPixels": width, "heightPixels": height},
    }


def _true(value: Any) -> bool:
    return str(value).lower() == "true"


def _type(phone: Phone, verb: str, values: dict[str, Any]) -> None:
    time.sleep(phone.latency.set_text)
    if verb == "key":
        phone.press(VIA, int(values["key_code"]))
        return
    if verb not in ("input", "clear"):
        raise PortalError(f"Unknown endpoint: keyboard/{verb}")
    text = base64.b64decode(values["base64_text"]) if verb == "input" else b""
    if not phone.write(VIA, text.decode("utf-8", "replace"), _true(values.get("clear", True))):
        raise PortalError("No focused input element")


def _act(phone: Phone, path: str, values: dict[str, Any]) -> None:
    def point(x: str, y: str) -> tuple[int, int]:
        return int(values[x]), int(values[y])

    match path:
        case "tap":
            time.sleep(phone.latency.click)
            phone.touch(VIA, point("x", "y"), point("x", "y"))
        case "swipe":
            ms = int(values.get("duration", 300))
            time.sleep(phone.latency.gesture * ms / 1000)
            phone.touch(VIA, point("startX", "startY"), point("endX", "endY"), ms)
        case "global":
            phone.press(VIA, CODES[_GLOBAL_ACTIONS[int(values["action"])]])
        case "app" if values["package"] in phone.installed():
            phone.deliver(Input("launch", VIA, package=values["package"]))
        case "toggle_socket_server":
            phone.system.stop_listening(PORT)
            if _true(values["enabled"]):
                phone.system.ports[PORT] = Listener(
                    "portal", lambda stream: serve_http(stream, lambda asked: _answer(phone, asked))
                )
        case "overlay_visible":
            phone.system.portal_overlay = _true(values.get("visible", True))
        case _ if not path.startswith("overlay_"):
            raise PortalError(f"Could not do {path}")


def _answer(phone: Phone, request: Request) -> Response:
    path, status = request.path.lstrip("/"), 200
    if path != "ping" and request.headers.get("authorization") != f"Bearer {_token(phone)}":
        reply, status = {"status": "error", "error": "Unauthorized"}, 401
    elif request.method == "POST":
        reply = post(phone, urlsplit(path).path, _form(request.body))
    else:
        reply = get(phone, "" if path == "auth_token" else path)
    return Response(encoded(reply).encode("utf-8", "replace"), status)


def _form(body: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(body))
    except (ValueError, TypeError):
        return dict(parse_qsl(body.decode("utf-8", "replace")))


def encoded(reply: dict[str, Any]) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
