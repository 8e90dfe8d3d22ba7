"""集市, a second-hand market whose resource ids are obfuscated, anew in each version.

Search: 搜索闲置, type, 搜索. Narrow: 筛选 (最低价, 最高价, 确定), 价格 (sorts up, then down).
Buy: a row, 立即购买, 提交订单, 确认支付. 订单 lists the orders. A search for a disk gives three
right ones (tags "disk" and "1TB", under 200) among traps. Version 2 renames 筛选 to 价格区间,
puts it first, and renames 立即购买 to 马上买.
"""

from functools import partial
from zlib import crc32

from dejatap.sim.apps import goods
from dejatap.sim.apps.goods import Item
from dejatap.sim.apps.store import Store
from dejatap.sim.ui.view import GREY, PAPER, WHITE, Act, Field, Scroll, View
from dejatap.sim.ui.widgets import (
    GROUP,
    bar,
    button,
    card,
    column,
    entry,
    heading,
    icon,
    note,
    photo,
    price,
    recycler,
    row,
    scrolling,
    space,
    stack,
    tabs,
    text,
)


class Market(Store):
    package = "com.example.market"
    label = "集市"
    english_label = "Market"
    accent = "#d99a00"
    skeleton = True

    def resource(self, name: str) -> str:
        code = crc32(f"{self.version}{name}".encode())
        return super().resource(f"{chr(97 + code % 26)}{code // 26 % 4096:x}")

    def home(self) -> None:
        scroll, items = Scroll(), goods.staples(self.system.dice("market"), "zh")
        self.listed = items
        goes: dict[str, Act] = {"逛逛": self.go_home, "订单": self.open_orders}

        def build() -> View:
            return column(
                bar(heading("集市", color=self.accent), self._search_bar("")),
                recycler(scroll, items, 116, self._row),
                tabs(list(goes), "逛逛", lambda name: goes[name](), self.accent),
            )

        self.open("home", build, loads=True)

    def _search_bar(self, query: str) -> View:
        words = text(query, id="query") if query else text("搜索闲置", color=GREY, id="query")
        search = partial(self._search, query)
        return row(icon("search"), words, tap=search, grow=1, bg=PAPER, radius=10, id="search")

    def _search(self, query: str) -> None:
        field = self.field("search", "想找点什么", query)

        def submit() -> None:
            if field.value.strip():
                self._results(field.value.strip())

        field.enter = submit
        go = text("搜索", tap=submit, pad=(10, 10), id="go")
        view = column(bar(self.back_arrow(), entry(field, grow=1, id="input"), go))
        self.open("search", lambda: view, focus=field)

    def _results(self, query: str) -> None:
        self.searches.append(query)
        found = goods.second_hand(self.system.dice("market", query), query)
        items = self.listed = list(found)
        low = self.field("lowest_price", "最低价", digits=True)
        high = self.field("highest_price", "最高价", digits=True)
        scroll, order, direction = Scroll(), "综合", 0
        names = self.by_version(("综合", "价格", "筛选"), ("价格区间", "综合", "价格"))

        def refill() -> None:
            fits = (it for it in found if _cents(low, 0) <= self.cost(it) <= _cents(high, 1e12))
            items[:] = sorted(fits, key=lambda item: direction * self.cost(item))
            scroll.offset = 0

        def pick(name: str) -> None:
            nonlocal order, direction
            if name in ("综合", "价格"):
                order, direction = name, 0 if name == "综合" else -direction or 1
                refill()
            else:
                self._filter(low, high, refill)

        def build() -> View:
            summary = f"共{len(items)}件" + ("", " 价格从低到高", " 价格从高到低")[direction]
            return column(
                bar(self.back_arrow(), self._search_bar(query)),
                tabs(names, order, pick, self.accent),
                recycler(scroll, items, 116, self._row, note(summary, pad=(12, 6), id="summary")),
            )

        self.open("results", build, loads=True, instead=("search", "results"))

    def _filter(self, low: Field, high: Field, refill: Act) -> None:
        def confirm() -> None:
            self.back()
            refill()

        def reset() -> None:
            low.set("")
            high.set("")

        view = card(
            heading("价格区间（元）"),
            row(entry(low, grow=1, id="low"), text("—"), entry(high, grow=1, id="high"), gap=10),
            row(
                button("重置", reset, grow=1, id="reset"),
                button("确定", confirm, self.accent, grow=1, id="confirm"),
                gap=10,
            ),
            gap=16,
            pad=(16, 20),
        )
        self.open("filter", lambda: view, shape="sheet")

    def _row(self, item: Item) -> View:
        facts = column(
            text(item.title, id="name"),
            row(price(self.cost(item)), note(f"{item.sold}人想要", id="wanted"), gap=8),
            self.blurb(f"{item.seller} 信用极好"),
            grow=1,
            gap=3,
        )
        inner = row(facts, photo(item.title, w=92, h=92, id="cover"), gap=10, cls=GROUP)
        return stack(stack(inner), tap=partial(self._details, item), pad=(14, 0), bg=WHITE)

    def _details(self, item: Item) -> None:
        self.viewed.append(item.title)
        scroll, label = Scroll(), self.by_version("立即购买", "马上买")

        def build() -> View:
            facts = card(
                row(photo(item.seller, w=36, h=36, radius=18, size=16), text(item.seller), gap=8),
                price(self.cost(item)),
                heading(item.title, id="name"),
                self.blurb("个人闲置，功能正常，售出不退。"),
                photo(item.title, h=260, size=96),
            )
            return column(
                self.title_bar("宝贝详情"),
                scrolling(scroll, facts),
                bar(
                    icon("☆", partial(self.system.say, "已收藏"), id="star"),
                    space(),
                    button("聊一聊", partial(self.system.say, "卖家暂时不在线"), id="chat"),
                    button(label, partial(self.checkout, {item: 1}), self.accent, id="buy"),
                ),
            )

        self.open("details", build, loads=True)


def _cents(field: Field, otherwise: float) -> float:
    try:
        return float(field.value) * 100
    except ValueError:
        return otherwise
