"""Tasty (美味): tabs over a long menu, with an unlabelled + in each row.

It opens on Popular. Burgers holds 板烧鸡腿堡 far down, among its near namesakes. A row opens the
dish, with Add to cart. View cart leads to Checkout, Place order and Pay now. Version 2 reverses
the tabs, moves the + to the left with another id, and says Add to order and Continue.
"""

from functools import partial

from dejatap.sim.apps.goods import Item
from dejatap.sim.apps.store import Store
from dejatap.sim.ui.view import RED, WHITE, Scroll, View
from dejatap.sim.ui.widgets import (
    bar,
    button,
    card,
    column,
    heading,
    icon,
    photo,
    recycler,
    row,
    scrolling,
    tabs,
    text,
)

MENU = {
    "Popular": "薯条 香辣鸡腿堡 可乐 鸡米花 甜筒 牛肉堡",
    "Burgers": "香辣鸡腿堡 牛肉堡 双层牛肉堡 芝士牛肉堡 鳕鱼堡 鲜虾堡 培根蛋堡 蘑菇素堡 照烧猪排堡 "
    "黑椒牛排堡 藤椒鸡排堡 田园鸡肉堡 双层板烧鸡腿堡 烟熏火腿堡 咖喱鸡排堡 菠萝牛肉堡 "
    "板烧鸡腿堡 板烧鸡腿堡套餐 板烧鸡肉卷 儿童迷你堡",
    "Sides": "薯条 大份薯条 鸡米花 香辣鸡翅 洋葱圈 玉米杯 蔬菜沙拉 土豆泥 薯饼",
    "Drinks": "可乐 无糖可乐 橙汁 柠檬红茶 拿铁 美式咖啡 豆浆 热牛奶",
    "Desserts": "甜筒 草莓圣代 巧克力圣代 蛋挞 苹果派 香芋派",
}
# Dishes are shuffled only within runs of this length, so what is far down stays far down.
RUN = 8


class Food(Store):
    package = "com.example.food"
    label = "美味"
    english_label = "Tasty"
    accent = "#d62828"
    language = "en"

    def _menu(self, category: str) -> list[Item]:
        names, dice = MENU[category].split(), self.system.dice("food", category)
        runs = (names[at : at + RUN] for at in range(0, len(names), RUN))
        return [
            Item(name, self.system.dice("food", name).randint(12, 70) * 50, tags=("dish",))
            for run in runs
            for name in dice.sample(run, len(run))
        ]

    def home(self) -> None:
        scroll, category = Scroll(), "Popular"
        names = self.by_version(list(MENU), list(reversed(MENU)))
        self.listed = self._menu(category)

        def pick(name: str) -> None:
            nonlocal category
            category, scroll.offset, self.listed = name, 0, self._menu(name)

        def build() -> View:
            orders = text("Orders", tap=self.open_orders, pad=(10, 10), id="orders")
            return column(
                bar(heading("Tasty 美味", color=self.accent, grow=1), orders),
                tabs(names, category, pick, self.accent),
                recycler(scroll, self.listed, 100, self._row),
                self._cart_bar(),
            )

        self.open("home", build, loads=True)

    def _cart_bar(self) -> View:
        count = sum(self.cart.values())
        summary = text(f"{count} in cart" if count else "Nothing yet", grow=1, id="cart_summary")
        return bar(icon("cart"), summary, button("View cart", self.open_cart, id="view_cart"))

    def _row(self, item: Item) -> View:
        look = {"bg": self.accent, "color": WHITE, "radius": 16, "w": 32, "h": 32}
        plus = icon("+", partial(self.add, item), id=self.by_version("add", "btn_more"), **look)
        count = text(str(self.cart[item]), id="count") if item in self.cart else None
        facts = column(
            text(item.title, size=16, id="dish_name"),
            self.blurb("Made to order"),
            text(self.money(self.cost(item)), color=RED, id="dish_price"),
            grow=1,
        )
        cover = photo(item.title, w=76, h=76)
        kids = self.by_version((cover, facts, count, plus), (plus, count, facts, cover))
        return row(*kids, tap=partial(self._dish, item), gap=12, pad=(14, 0), bg=WHITE, id="dish")

    def _dish(self, item: Item) -> None:
        self.viewed.append(item.title)
        scroll, label = Scroll(), self.by_version("Add to cart", "Add to order")

        def build() -> View:
            facts = card(
                heading(item.title, id="dish_name"),
                text(self.money(self.cost(item)), color=RED, size=20, id="dish_price"),
                self.blurb("Made to order. Ready in about 10 minutes."),
                button(label, partial(self.add_and_say, item), self.accent, id="add_to_cart"),
            )
            page = scrolling(scroll, photo(item.title, h=220, size=96, radius=0), facts)
            return column(self.title_bar("Dish"), page, self._cart_bar())

        self.open("dish", build, loads=True)
