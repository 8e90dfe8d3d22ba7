"""Bazaar, an English shop: a grid of tiles, no resource ids, and no search button.

Search: Search Bazaar, type, Enter; the results show the query and Sort & filter. Buy: a tile, Add
to cart or Buy now, Cart, Checkout, Place order, Pay now. Version 2 moves the search to a tab named
Explore, and renames Add to cart to Add to bag and Checkout to Continue.
"""

from functools import partial

from dejatap.sim.apps import goods
from dejatap.sim.apps.goods import Item
from dejatap.sim.apps.store import Store
from dejatap.sim.ui.view import GREY, PAPER, WHITE, Act, Scroll, View
from dejatap.sim.ui.widgets import (
    PLAIN,
    bar,
    button,
    card,
    column,
    entry,
    heading,
    icon,
    note,
    photo,
    recycler,
    row,
    scrolling,
    space,
    tabs,
    text,
)


class Bazaar(Store):
    package = "com.example.bazaar"
    label = english_label = "Bazaar"
    accent = "#0f766e"
    language = "en"
    sign = "$"
    skeleton = True

    def resource(self, name: str) -> str:
        return ""

    def home(self) -> None:
        scroll, items = Scroll(), goods.staples(self.system.dice("bazaar"), "en")
        self.listed = items
        goes: dict[str, Act] = {"Home": self.go_home, "Orders": self.open_orders}
        if self.version > 1:
            goes["Explore"] = self._search

        def build() -> View:
            search = row(
                text("Search Bazaar", color=GREY, grow=1),
                icon("search"),
                cls=PLAIN,
                tap=self._search,
                bg=PAPER,
                pad=(12, 0),
                grow=1,
            )
            return column(
                bar(heading("Bazaar", color=self.accent, grow=1), self.cart_icon(desc="Cart")),
                self.by_version(bar(search), None),
                self._grid(scroll, items),
                tabs(list(goes), "Home", lambda name: goes[name](), self.accent),
            )

        self.open("home", build, loads=True)

    def _search(self) -> None:
        field = self.field("search", "What are you looking for?")
        field.enter = lambda: self._results(field.value.strip())
        clear = icon("×", partial(field.set, ""))
        top = bar(self.back_arrow(), entry(field, grow=1), clear)
        view = column(top, card(note("No recent searches"), grow=1))
        self.open("search", lambda: view, focus=field)

    def _results(self, query: str) -> None:
        if not query:
            return
        self.searches.append(query)
        items = self.listed = goods.results(self.system.dice("bazaar", query), query, "en")
        scroll = Scroll()

        def order(sign: int) -> None:
            items.sort(key=lambda item: sign * self.cost(item))
            scroll.offset = 0
            self.back()

        choices = card(
            heading("Sort by"),
            text("Price: low to high", tap=partial(order, 1), h=44),
            text("Price: high to low", tap=partial(order, -1), h=44),
        )
        sort = partial(self.open, "sort", lambda: choices, shape="sheet")

        def build() -> View:
            again = icon("search", self._search, desc="Search Bazaar")
            return column(
                self.title_bar(query, again, self.cart_icon(desc="Cart")),
                bar(note(f"{len(items)} results", grow=1), button("Sort & filter", sort, size=13)),
                self._grid(scroll, items),
            )

        self.open("results", build, loads=True, instead=("search", "results"))

    def _grid(self, scroll: Scroll, items: list[Item]) -> View:
        def line(at: int) -> View:
            return row(*map(self._tile, items[at : at + 2]), gap=8, cls=PLAIN)

        return recycler(scroll, range(0, len(items), 2), 226, line, cls=PLAIN, gap=8, pad=(8, 8))

    def _tile(self, item: Item) -> View:
        return column(
            photo(item.tags[0], h=116, size=48),
            text(item.title, size=14),
            self.blurb(f"{item.sold} ratings"),
            text(self.money(self.cost(item)), bold=True),
            cls=PLAIN,
            tap=partial(self._details, item),
            grow=1,
            h=218,
            gap=3,
            pad=(8, 8),
            bg=WHITE,
            radius=10,
        )

    def _details(self, item: Item) -> None:
        self.viewed.append(item.title)
        scroll, add = Scroll(), self.by_version("Add to cart", "Add to bag")

        def build() -> View:
            facts = card(
                heading(item.title),
                note(f"Sold by {item.seller}"),
                photo(item.tags[0], h=240, size=96),
                heading(self.money(self.cost(item)), size=24),
                self.blurb("In stock. Free returns within 30 days."),
                button(add, partial(self.add_and_say, item), self.accent),
                button("Buy now", partial(self.checkout, {item: 1})),
            )
            top = bar(self.back_arrow(), space(), self.cart_icon(desc="Cart"))
            return column(top, scrolling(scroll, facts))

        self.open("details", build, loads=True)
