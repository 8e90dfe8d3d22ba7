"""The home screen: two pages of icons, turned by a swipe. Version 2 orders them differently."""

from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.apps.system import LAUNCHER
from dejatap.sim.ui.view import WHITE, View
from dejatap.sim.ui.widgets import GROUP, column, photo, row, space, stack, text

FIRST_PAGE = 6
COLUMNS = 4


class Launcher(App):
    package = LAUNCHER
    label = "Launcher"
    activity = ".Launcher"
    language = "en"
    preinstalled = True

    def install(self) -> None:
        self.sheet = 0

    def home(self) -> None:
        self.open("home", self._workspace, back="ignored")
        self.pages[0].loading = False

    def go_home(self) -> None:
        self.sheet = 0

    def truth(self) -> dict[str, Any]:
        return {"sheet": self.sheet + 1}

    def _turn(self, by: int) -> None:
        self.sheet = max(0, min(1, self.sheet + by))

    def _workspace(self) -> View:
        apps = [app for app in self.system.apps.values() if app is not self]
        apps = apps[FIRST_PAGE:] if self.sheet else apps[:FIRST_PAGE]
        self.system.dice("launcher", self.version).shuffle(apps)
        cells = [*map(self._shortcut, apps), *(space() for _ in range(-len(apps) % COLUMNS))]
        grid = (row(*cells[at : at + COLUMNS], cls=GROUP) for at in range(0, len(cells), COLUMNS))
        dots = space(glyph="○ ●" if self.sheet else "● ○", color=WHITE, size=9, h=40, center=True)
        dots.painted, dots.desc = False, f"Home screen {self.sheet + 1} of 2"
        workspace = column(
            *grid, cls="ScrollView", id="workspace", flick=self._turn, grow=1, gap=14, pad=(12, 40)
        )
        return stack(column(workspace, dots, id="drag_layer"), id="launcher", bg="#3d5a80")

    def _shortcut(self, app: App) -> View:
        face = photo(app.label, w=56, h=56, radius=16, bg=app.accent, painted=True)
        name = text(app.label, color=WHITE, size=12, painted=True)
        return column(
            face,
            name,
            cls="TextView",
            text=app.label,
            desc=app.label,
            id="icon",
            tap=partial(self.system.launch, app.package),
            grow=1,
            gap=6,
            center=True,
        )
