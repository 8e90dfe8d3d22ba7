"""小农场, a game whose tree is one empty view: its buttons and its ticking clock are only pixels.

进入农场 leads to the farm (浇水, 收获), 每日奖励 to 领取, and 设置 to 音效. Version 2 reverses
the first page's buttons and renames 每日奖励 to 今日礼包.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.ui.view import WHITE, Act, View
from dejatap.sim.ui.widgets import PLAIN, button, column, heading, row, space, stack, text


class Game(App):
    package = "com.example.game"
    label = "小农场"
    english_label = "Little Farm"
    accent = "#3f8f29"

    def install(self) -> None:
        self.counts = {"watered": 0, "harvested": 0, "rewards": 0}
        self.sound = True

    def truth(self) -> dict[str, Any]:
        return {**self.counts, "sound": self.sound}

    def _scene(self, name: str, title: str, sky: str, body: Callable[[], list[View]]) -> None:
        def build() -> View:
            seconds = int(self.system.now())
            clock = text(f"{seconds // 60 % 60:02}:{seconds % 60:02}", color=WHITE, w=50)
            back = None if name == "home" else button("返回", self.back)
            middle = column(
                heading(title, size=34, color=WHITE), *body(), center=True, gap=18, grow=1
            )
            canvas = column(row(back, space(), clock, h=56, pad=(12, 0)), middle, painted=True)
            return stack(canvas, cls=PLAIN, bg=sky)

        self.open(name, build, ticking=True)

    def home(self) -> None:
        menu = [
            _plank("进入农场", self._farm, "#e08a1e"),
            _plank(self.by_version("每日奖励", "今日礼包"), self._reward, "#d9486e"),
            _plank("设置", self._settings, "#3b78c4"),
        ]
        self._scene("home", self.label, "#5aa846", lambda: self.by_version(menu, menu[::-1]))

    def _count(self, name: str) -> None:
        self.counts[name] += 1

    def _farm(self) -> None:
        def body() -> list[View]:
            tally = "已浇水 {watered} 次  已收获 {harvested} 筐".format(**self.counts)
            return [
                text(tally, color=WHITE, size=20),
                _plank("浇水", partial(self._count, "watered"), "#3b78c4"),
                _plank("收获", partial(self._count, "harvested"), "#e08a1e"),
            ]

        self._scene("farm", "我的菜地", "#8a6237", body)

    def _reward(self) -> None:
        def body() -> list[View]:
            if self.counts["rewards"]:
                return [text("已领取 50 金币", color=WHITE, size=24)]
            return [_plank("领取", partial(self._count, "rewards"), "#e08a1e")]

        self._scene("reward", "今天的礼物", "#7b4bb7", body)

    def _settings(self) -> None:
        def body() -> list[View]:
            toggle = partial(setattr, self, "sound", not self.sound)
            label, color = ("音效：开", "#3f8f29") if self.sound else ("音效：关", "#6b7280")
            return [_plank(label, toggle, color)]

        self._scene("settings", "游戏设置", "#2f4858", body)


def _plank(label: str, tap: Act, color: str) -> View:
    return button(label, tap, color, w=220, h=60, size=22, radius=14)
