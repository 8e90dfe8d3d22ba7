"""A browser with one page: where adverts and stray taps lead."""

from functools import partial

from dejatap.sim.apps.app import App
from dejatap.sim.apps.interruptions import BROWSER
from dejatap.sim.ui.view import RED
from dejatap.sim.ui.widgets import bar, button, card, column, heading, note, photo


class Browser(App):
    package = BROWSER
    label = "浏览器"
    english_label = "Browser"
    accent = "#0ea5e9"

    def home(self) -> None:
        offer = card(
            photo("%", w=300, h=160, size=72),
            heading("年中大促 全场五折"),
            button("了解更多", partial(self.system.say, "活动已结束"), RED),
            cls="android.webkit.WebView",
            center=True,
            grow=1,
        )
        address = bar(note("promo.example.com/sale", id="url_bar", size=14))
        self.open("home", lambda: column(address, offer, gap=1), loads=True)
