"""Puts the pages, the keyboard and the status bar together as one frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from dejatap.sim.apps.page import Page
from dejatap.sim.apps.system import System
from dejatap.sim.display import Frame, Window
from dejatap.sim.ui.layout import Mark, Rect, Scene, height
from dejatap.sim.ui.view import LINE, PAPER, SHORT_SIDE, WHITE, View
from dejatap.sim.ui.widgets import PLAIN, column, icon, note, row, space, spinner, stack, text

SYSTEM_UI = "com.android.systemui"
KEYBOARD = "com.android.inputmethod.latin"
STATUS_BAR = 28
SCRIM = "#00000080"


@dataclass(frozen=True)
class Composition:
    frame: Frame
    marks: list[Mark]
    active: Scene
    keyboard: Scene | None


class Compositor:
    def __init__(
        self, system: System, size: tuple[int, int], press: Callable[[str], None], inset: float
    ) -> None:
        """`inset` is the share of the height that apps leave to a navigation bar."""
        self._inset = inset
        self._system, self._size, self._press = system, size, press
        self._unit = min(size) / SHORT_SIDE
        self._keyboards: dict[Rect, Scene] = {}

    def compose(self) -> Composition:
        system, pages = self._system, self._system.pages()
        top = pages[-1]
        rotation = 1 if pages[0].landscape else system.rotation
        size = (self._size[1], self._size[0]) if rotation % 2 else self._size
        w, h = size[0] / self._unit, size[1] / self._unit
        keys = min(250, h * 0.42) if system.keyboard and top.focus and not top.loading else 0
        room = h - max(keys if top.resizes else 0, h * self._inset)
        scenes = self._scenes(pages, (0, 0, w, h), room)
        status = self._scene(self._status_bar(), (0, 0, w, STATUS_BAR), SYSTEM_UI)
        keyboard = self._keyboard((0, h - keys, w, keys)) if keys else None
        package = top.package or system.front_package
        kind: Literal["app", "dialog"] = "dialog" if len(scenes) > 1 else "app"
        # Android reports no window that lies under a modal one.
        windows = [Window(package, kind, scenes[-1].root), Window(SYSTEM_UI, "system", status.root)]
        if keyboard:
            windows.append(Window(KEYBOARD, "keyboard", keyboard.root))
        frame = Frame(
            windows,
            size,
            package,
            self._activity(top),
            rotation,
            secure=any(page.secure for page in pages),
            moving=top.moving,
            awake=system.awake,
            locked=top.name == "keyguard",
        )
        marks = [mark for scene in (*scenes, status, keyboard) if scene for mark in scene.marks]
        return Composition(frame, marks, scenes[-1], keyboard)

    def _activity(self, top: Page) -> str:
        app = self._system.front
        if top.package:
            return f".{top.name.title().replace('_', '')}Activity"
        name = [page.name for page in app.pages if page.shape == "full"][-1]
        return app.activity if name == "home" else f".ui.{name.title().replace('_', '')}Activity"

    def _scenes(self, pages: list[Page], whole: Rect, room: float) -> list[Scene]:
        layers = [self._body(pages[0])]
        modal: list[Page] = []
        for page in pages[1:]:
            if page.shape == "float" and not modal:
                layers.append(stack(page.build(), bg=SCRIM, tap=lambda: None, pad=(30, 10)))
            else:
                modal.append(page)
        content = stack(*layers, id="android:id/content", h=room - STATUS_BAR, bg=PAPER)
        decor = column(space(h=STATUS_BAR), stack(content, id="action_bar_root", h=content.h))
        scenes = [self._scene(stack(decor, bg=WHITE), whole, pages[0].package, pages[-1])]
        for page in modal:
            view = stack(stack(page.build(), id="android:id/content"))
            w = whole[2] if page.shape == "sheet" else 340
            h = min(height(view, w), room)
            y = room - h if page.shape == "sheet" else (room - h) / 2
            scenes.append(self._scene(space(bg=SCRIM), whole, page.package))
            scenes.append(self._scene(view, ((whole[2] - w) / 2, y, w, h), page.package, page))
        return scenes

    def _body(self, page: Page) -> View:
        app = self._system.front
        if not page.loading:
            return page.build()
        if app.skeleton:
            blocks = (View(PLAIN, h=84, bg=LINE, radius=8) for _ in range(6))
            return column(*blocks, gap=14, pad=(16, 16), id="shimmer")
        words = "加载中…" if app.language == "zh" else "Loading…"
        return column(spinner(), note(words), center=True, gap=8)

    def _scene(self, view: View, rect: Rect, package: str, page: Page | None = None) -> Scene:
        ids = partial("{}:id/{}".format, package) if package else self._system.front.resource
        return Scene(view, rect, self._unit, ids, page.focus if page else None)

    def _status_bar(self) -> View:
        minutes = 9 * 60 + 41 + int(self._system.now() // 60)
        time = f"{minutes // 60 % 24}:{minutes % 60:02}"
        signal = ("5G", "Phone signal full.") if self._system.online else ("×", "No internet.")
        icons = row(
            icon(signal[0], desc=signal[1], id="mobile_signal", size=12, w=26),
            icon("86%", desc="Battery 86 percent.", id="battery", size=12, w=32),
            id="system_icons",
        )
        clock = text(time, desc=time, id="clock", size=13)
        return stack(row(clock, space(), icons, pad=(16, 0), id="status_bar_contents"), bg=WHITE)

    def _keyboard(self, rect: Rect) -> Scene:
        def key(name: str) -> View:
            face = icon({"Delete": "←", "Space": " "}.get(name, name), partial(self._press, name))
            grow = {"Space": 5, "Enter": 2}.get(name, 1)
            look = replace(face, h=rect[3] / 4 - 10, bg=WHITE, radius=6, size=17, grow=grow)
            return replace(look, cls="com.android.inputmethod.keyboard.Key", desc=name)

        if rect not in self._keyboards:
            lines = [
                "qwertyuiop",
                "asdfghjkl",
                [*"zxcvbnm", "Delete"],
                [",", "Space", ".", "Enter"],
            ]
            rows = (row(*map(key, line), gap=5, grow=1) for line in lines)
            view = stack(column(*rows, pad=(5, 6), id="keyboard_view"), bg=LINE)
            self._keyboards[rect] = self._scene(view, rect, KEYBOARD)
        return self._keyboards[rect]
