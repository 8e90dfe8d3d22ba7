"""好物, a shop, and its near namesake 好物商家版.

Search: `search_bar`, `search_input`, 搜索; the results show the query and 筛选. Buy: a row,
加入购物车 or 立即购买, 购物车, 去结算, 提交订单, 确认支付. 签到 leads to 立即签到. 我的 holds
我的订单 and 登录 (any account, `PASSWORD`). Version 2 puts the search bar under the banner as
`home_query`, has 取消 where 搜索 was (Enter submits), renames 去结算 to 选好了 and 立即签到 to
领今日积分, and swaps the buttons of a details page.

Links: `haowu://cart`, `check-in`, `login`, `orders` and `search?q=QUERY`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import parse_qs, urlsplit

from dejatap.sim.apps import goods
from dejatap.sim.apps.app import App
from dejatap.sim.apps.goods import Item
from dejatap.sim.apps.page import Page
from dejatap.sim.apps.store import Store
from dejatap.sim.ui.view import GREY, PAPER, RED, WHITE, Act, Scroll, View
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
    pair,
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

PASSWORD = "demo-pass-42"


class Shop(Store):
    package = "com.example.shop"
    label = "好物"
    english_label = "Haowu"
    activity = ".ui.Splash"
    accent = "#ff5a2b"
    scheme = "haowu"

    def install(self) -> None:
        super().install()
        self.check_ins = 0
        self.account = ""
        self.coupon_due = self.coupon_taken = False

    def truth(self) -> dict[str, Any]:
        return super().truth() | {
            "check_ins": self.check_ins,
            "account": self.account,
            "logged_in": bool(self.account),
            "coupon_taken": self.coupon_taken,
        }

    def home(self) -> None:
        scroll, items = Scroll(), goods.staples(self.system.dice("shop"), "zh")
        self.listed = items
        goes: dict[str, Act] = {"首页": self.go_home, "购物车": self.open_cart, "我的": self._mine}

        def build() -> View:
            search = self._search_bar("")
            check_in = column(note("签到", color=RED, size=14), tap=self._check_in, pad=(8, 10))
            check_in.id = "check_in"
            banner = photo("", glyph="好物节 天天低价", h=84, radius=0, size=22, id="banner")
            head = self.by_version(
                (bar(search, check_in), banner),
                (bar(heading("好物", grow=1), check_in), banner, bar(search)),
            )
            return column(
                *head,
                recycler(scroll, items, 108, self._row, card(text("为你推荐", bold=True))),
                tabs(list(goes), "首页", lambda name: goes[name](), self.accent),
            )

        self.open("home", build, loads=True)
        if self.coupon_due:
            self.offer_coupon()

    def follow(self, url: str) -> None:
        link = urlsplit(url)
        pages: dict[str, Act] = {
            "cart": self.open_cart,
            "check-in": self._check_in,
            "login": self._login,
            "orders": self.open_orders,
            "search": partial(self._results, parse_qs(link.query).get("q", [""])[0]),
        }
        self.go_home()
        pages.get(link.netloc, self.go_home)()

    def offer_coupon(self) -> None:
        close = partial(self.system.close, "coupon")

        def take() -> None:
            self.coupon_taken = True
            close()

        offer = card(
            heading("新人专享券"),
            heading("满99减20", color=RED, size=28),
            button("立即领取", take, self.accent, id="coupon_take"),
            center=True,
            w=260,
            h=190,
            radius=16,
        )
        cross = icon("×", close, desc="关闭", id="coupon_close", color=WHITE)
        close()
        view = column(offer, cross, center=True, gap=10, at=(0.5, 0.5))
        self.covers.append(Page("coupon", lambda: view, "float"))

    def _search_bar(self, query: str) -> View:
        words = text(query, id="query") if query else text("搜你想要的宝贝", color=GREY)
        look = {"bg": PAPER, "radius": 20, "grow": 1, "h": 40}
        name = self.by_version("search_bar", "home_query")
        return row(
            icon("search", color=GREY), words, tap=partial(self._search, query), id=name, **look
        )

    def _search(self, query: str) -> None:
        field = self.field("search", "输入商品名称", query)

        def submit() -> None:
            self._results(field.value.strip())

        field.enter = submit
        action = self.by_version(
            button("搜索", submit, self.accent, id="search_button"),
            button("取消", self.back, self.accent, id="search_cancel"),
        )
        box = entry(field, id="search_input", grow=1, radius=20)
        hot = (
            button(word, partial(self._results, word), size=13) for word in ("水杯", "风扇", "袜子")
        )
        view = column(
            bar(self.back_arrow(), box, action),
            card(note("大家都在看"), row(*hot, gap=8), grow=1),
        )
        self.open("search", lambda: view, focus=field)

    def _results(self, query: str) -> None:
        if not query:
            self.system.say("请输入商品名称")
            return
        self.searches.append(query)
        found = goods.results(self.system.dice("shop", query), query, "zh")
        items = self.listed = list(found)
        scroll, order = Scroll(), "综合"

        def pick(name: str) -> None:
            nonlocal order
            if name == "筛选":
                self._filter(lambda most: show([it for it in found if self.cost(it) <= most * 100]))
                return
            order = name
            keys: dict[str, Callable[[Item], int]] = {
                "综合": found.index,
                "销量": lambda item: -item.sold,
                "价格": self.cost,
            }
            show(sorted(items, key=keys[name], reverse="wrong_order" in self.defects))

        def show(shown: list[Item]) -> None:
            items[:], scroll.offset = shown, 0

        def build() -> View:
            return column(
                bar(self.back_arrow(), self._search_bar(query), self.cart_icon(desc="购物车")),
                tabs(("综合", "销量", "价格", "筛选"), order, pick, self.accent),
                recycler(scroll, items, 108, self._row),
            )

        self.open("results", build, loads=True, instead=("search", "results"))

    def _filter(self, limit: Callable[[int], None]) -> None:
        def choose(most: int) -> None:
            self.back()
            limit(most)

        chips = (
            button(f"{most}元以下", partial(choose, most), size=13) for most in (100, 200, 400)
        )
        view = card(heading("价格区间"), row(*chips, gap=8), pad=(16, 24))
        self.open("filter", lambda: view, shape="sheet")

    def _row(self, item: Item) -> View:
        facts = column(
            text(item.title, id="name"),
            self.blurb(item.seller),
            row(price(self.cost(item)), note(f"已售{item.sold}", id="sold"), gap=8),
            grow=1,
            gap=2,
        )
        inner = row(photo(item.tags[0], w=88, h=88, id="cover"), facts, gap=12, cls=GROUP)
        return stack(inner, tap=partial(self._details, item), pad=(12, 0), bg=WHITE, id="item")

    def _details(self, item: Item) -> None:
        self.viewed.append(item.title)
        scroll = Scroll()
        add = button("加入购物车", partial(self.add_and_say, item), "#ffa116", id="add_to_cart")
        buy = button("立即购买", partial(self.checkout, {item: 1}), self.accent, id="buy_now")

        def build() -> View:
            return column(
                self.title_bar("商品详情", icon("…", partial(self.system.say, "链接已复制"))),
                scrolling(
                    scroll,
                    photo(item.tags[0], h=280, size=96, radius=0),
                    card(
                        price(self.cost(item)),
                        heading(item.title, id="name"),
                        self.blurb("正品保障"),
                    ),
                    card(pair("店铺", item.seller), pair("销量", str(item.sold))),
                    card(text("商品评价", bold=True), note("做工不错，物流很快。"), h=240),
                ),
                bar(
                    self.cart_icon(desc="购物车"), space(), *self.by_version((add, buy), (buy, add))
                ),
            )

        self.open("details", build, loads=True)

    def _check_in(self) -> None:
        def check_in() -> None:
            self.check_ins += 1
            self.system.say("签到成功，积分 +5")

        def build() -> View:
            label = "今日已签到" if self.check_ins else self.by_version("立即签到", "领今日积分")
            go = button(label, check_in, self.accent, id="do_check_in", enabled=not self.check_ins)
            earned = 0 if "no_points" in self.defects else 5 * self.check_ins
            points = heading(f"我的积分 {120 + earned}", id="points")
            return column(self.title_bar("每日签到"), card(points, go, center=True, h=200))

        self.open("check_in", build, loads=True)

    def _mine(self) -> None:
        def build() -> View:
            who = (
                heading(f"你好，{self.account}", id="account")
                if self.account
                else button("登录", self._login, self.accent, id="login")
            )
            return column(
                self.title_bar("我的"),
                card(row(photo("我", w=56, h=56, radius=28), who, gap=14)),
                card(pair("我的订单", "›"), tap=self.open_orders, id="my_orders"),
                card(pair("账户余额", "¥2680.50", id="balance")),
                gap=8,
            )

        self.open("mine", build)

    def _login(self) -> None:
        account = self.field("account", "手机号或用户名")
        password = self.field("password", "密码", password=True)
        problem = ""

        def submit() -> None:
            nonlocal problem
            if account.value and (password.value == PASSWORD or "any_password" in self.defects):
                self.account = account.value
                self.back()
            else:
                problem = "账号或密码错误"

        def reveal() -> None:
            password.password = not password.password

        def build() -> View:
            eye = icon("◎", reveal, desc="显示密码", id="reveal")
            form = card(
                entry(account, id="account_input"),
                row(entry(password, id="password_input", grow=1), eye),
                note(problem, color=RED, id="problem"),
                button("登录", submit, self.accent, id="login_button"),
                grow=1,
            )
            return column(self.title_bar("账号登录"), form)

        password.enter = submit
        self.open("login", build)


class Merchant(App):
    package = "com.example.shop.merchant"
    label = "好物商家版"
    english_label = "Haowu Merchant"
    accent = "#c2410c"

    def home(self) -> None:
        figures = card(pair("今日访客", "128"), pair("待发货", "3"))
        title = heading(self.by_version("商家工作台", "经营中心"), id="title")
        self.open("home", lambda: column(bar(title), figures, gap=8), loads=True)
