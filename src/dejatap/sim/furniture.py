"""What Android puts around and over the apps: the navigation bar, previews, other displays."""

import re
import time

from dejatap.sim.display import Box, Frame, Node, Window
from dejatap.sim.dumps import contains, server_dump, window_lines
from dejatap.sim.keys import CODES
from dejatap.sim.profiles import Profile
from dejatap.sim.system import System

SYSTEM_UI = "com.android.systemui"
BAR_HOST = "com.google.android.apps.nexuslauncher"
CAST_APP = "com.example.cast"
CAST_DISPLAY = 2
# Of the display's height: 126 px of 2400.
BAR_SHARE = 0.0525
_BUTTONS = {
    "back": ("Back", "BACK"),
    "home": ("Home", "HOME"),
    "recent_apps": ("Overview", "APP_SWITCH"),
}
_FRAME = "android.widget.FrameLayout"
_HINT = re.compile(r' (?:showing-)?hint="[^"]*"')


def all_windows(profile: Profile, system: System, frame: Frame, depth: int, active: bool) -> str:
    """The uiautomator2 server's dump."""
    windows = [
        *([_bar(frame)] if profile.launcher_bar else []),
        *([_preview(frame, system.clipboard or "")] if _previewing(system) else []),
        *([_cast()] if profile.second_display else []),
    ]
    lines = [line for window in windows if not active for line in window_lines(window, frame)]
    head, end, tail = server_dump(frame, depth, active).rpartition("</hierarchy>")
    xml = head + "".join(f"{line}\r\n" for line in lines if end) + end + tail
    return xml if profile.hints else _HINT.sub("", xml)


def key_under(profile: Profile, system: System, frame: Frame, x: int, y: int) -> int | None:
    """Where a tap does not reach the app: the key that it presses instead, or 0 for none."""
    if _previewing(system) and contains(_preview_box(frame), x, y):
        return 0
    if not (profile.launcher_bar and contains((bar := _bar(frame).root).bounds, x, y)):
        return None
    buttons = zip(bar.children, _BUTTONS.values(), strict=True)
    return next((CODES[key] for node, (_, key) in buttons if contains(node.bounds, x, y)), 0)


def _bar(frame: Frame) -> Window:
    width, height = frame.size
    top = height - round(height * BAR_SHARE)
    buttons = [
        Node(
            "android.widget.ImageView",
            (width * n // 5, top, width * (n + 1) // 5, height),
            id=f"{BAR_HOST}:id/{name}",
            desc=said,
            clickable=True,
        )
        for n, (name, (said, _)) in enumerate(_BUTTONS.items(), 1)
    ]
    box = 0, top, width, height
    root = Node(_FRAME, box, id=f"{BAR_HOST}:id/navbuttons_view", children=buttons)
    return Window(BAR_HOST, "system", root)


def _previewing(system: System) -> bool:
    return time.monotonic() < system.preview_until


def _preview_box(frame: Frame) -> Box:
    width, height = frame.size
    return 0, height * 3 // 4, width // 2, height * 9 // 10


def _preview(frame: Frame, text: str) -> Window:
    box = _preview_box(frame)
    said = Node(
        "android.widget.TextView", box, text, f"{SYSTEM_UI}:id/text_preview", clickable=True
    )
    card = Node(_FRAME, box, id=f"{SYSTEM_UI}:id/clipboard_ui", desc="Clipboard", children=[said])
    return Window(SYSTEM_UI, "system", Node(_FRAME, (0, 0, *frame.size), children=[card]))


def _cast() -> Window:
    stop = Node("android.widget.Button", (100, 100, 500, 260), "Stop casting", clickable=True)
    return Window(CAST_APP, "app", Node(_FRAME, (0, 0, 1920, 1080), children=[stop]), CAST_DISPLAY)
