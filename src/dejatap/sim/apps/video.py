"""Clips: a list of videos. A playing one never goes idle; Full screen turns the display, and
Back turns it upright. Version 2 renames Full screen to Expand and swaps the buttons."""

from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.ui.view import WHITE, Scroll, View
from dejatap.sim.ui.widgets import bar, button, column, heading, photo, recycler, row, text

TITLES = ("Mountain railway", "Baking bread", "City at night", "Tide pools", "Paper planes")


class Video(App):
    package = "com.example.video"
    label = english_label = "Clips"
    accent = "#be123c"
    language = "en"

    def install(self) -> None:
        self.viewed: list[str] = []
        self.liked: set[str] = set()

    def truth(self) -> dict[str, Any]:
        playing = bool(self.pages) and self.pages[-1].moving
        return {"viewed": list(self.viewed), "liked": sorted(self.liked), "playing": playing}

    def home(self) -> None:
        def line(title: str) -> View:
            kids = photo("▶" + title, w=128, h=72), text(title, id="video_title")
            return row(*kids, tap=partial(self._watch, title), gap=12, pad=(12, 0), bg=WHITE)

        scroll, titles = Scroll(), self.system.dice("video").sample(TITLES, len(TITLES))
        self.open("home", lambda: column(bar(heading("Clips")), recycler(scroll, titles, 92, line)))

    def _watch(self, title: str) -> None:
        self.viewed.append(title)
        self._player(title, self.system.now(), wide=False)

    def _player(self, title: str, started: float, wide: bool) -> None:
        seconds = 0

        def pause() -> None:
            page = self.pages[-1]
            page.moving = page.ticking = not page.moving

        def build() -> View:
            nonlocal seconds
            playing = self.pages[-1].moving
            seconds = int(self.system.now() - started) if playing else seconds
            like = partial(self.liked.symmetric_difference_update, {title})
            widen = partial(self._player, title, started, wide=True)
            buttons = [
                button("Pause" if playing else "Play", pause, id="play_pause"),
                button("Liked" if title in self.liked else "Like", like, id="like"),
                None if wide else button(self.by_version("Full screen", "Expand"), widen),
            ]
            picture = photo(f"{seconds}{title}", glyph="▶", radius=0, h=225, grow=wide, size=60)
            picture.cls, picture.id = "android.view.SurfaceView", "surface"
            position = text(f"{seconds // 60}:{seconds % 60:02}", id="position", grow=1)
            controls = bar(position, *self.by_version(buttons, buttons[::-1]))
            return column(self.title_bar(title), picture, controls)

        name = "full_screen" if wide else "player"
        self.open(name, build, moving=True, ticking=True, landscape=wide)
