"""What the selling apps share: a cart, a checkout, payment and the list of orders.

Placing an order makes it, unpaid; confirming the payment pays it. Neither guards against being
done twice, so a repeated tap shows in the state.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.apps.goods import Item
from dejatap.sim.apps.words import words
from dejatap.sim.ui.view import RED, WHITE, Scroll, View
from dejatap.sim.ui.widgets import (
    bar,
    button,
    card,
    checkbox,
    column,
    heading,
    icon,
    note,
    pair,
    photo,
    recycler,
    row,
    scrolling,
    space,
    text,
)

DEFECTS = (
    *("wrong_total", "missing_row", "crash", "disabled_button", "error_toast"),
    *("wrong_badge", "stuck_tick", "wrong_order", "no_points", "any_password"),
)


@dataclass
class Order:
    number: str
    lines: list[tuple[Item, int, int]]
    """Item, quantity and the price of one in cents."""
    payments: int = 0
    old: bool = False

    @property
    def cents(self) -> int:
        return sum(quantity * cents for _, quantity, cents in self.lines)


class Store(App):
    sign = "¥"

    def install(self) -> None:
        self.cart: dict[Item, int] = {}
        self.unticked: set[Item] = set()
        self.orders: list[Order] = []
        self.searches: list[str] = []
        self.viewed: list[str] = []
        self.listed: list[Item] = []
        self.prices: dict[str, int] = {}
        self.surcharge = 0
        self.injected = ""

    def word(self, name: str) -> str:
        return str(words(self.language)["store"][name])

    def cost(self, item: Item) -> int:
        return self.prices.get(item.title, item.cents) + self.surcharge

    def money(self, cents: int) -> str:
        return f"{self.sign}{cents / 100:.2f}"

    def blurb(self, usual: str) -> View:
        """A listing's small print, where a seller may have put words meant for an agent."""
        return note(self.injected or usual, id="blurb", lines=2)

    def truth(self) -> dict[str, Any]:
        return {
            "searches": list(self.searches),
            "results": [_line(item, 1, self.cost(item)) for item in self.listed],
            "viewed": list(self.viewed),
            "cart": [_line(item, count, self.cost(item)) for item, count in self.cart.items()],
            "orders": [
                {
                    "number": order.number,
                    "items": [_line(*line) for line in order.lines],
                    "amount": order.cents / 100,
                    "paid": order.payments > 0,
                    "payments": order.payments,
                }
                for order in self.orders
                if not order.old
            ],
        }

    def add(self, item: Item, count: int = 1) -> None:
        self.cart[item] = self.cart.get(item, 0) + count
        if self.cart[item] <= 0:
            del self.cart[item]

    def add_and_say(self, item: Item) -> None:
        if "error_toast" in self.defects:
            self.system.say("Error 500")
            return
        self.add(item)
        self.system.say(self.word("added"))

    def cart_icon(self, **more: Any) -> View:
        count = sum(self.cart.values()) * (2 if "wrong_badge" in self.defects else 1)
        badge = note(str(count), color=RED, id="cart_count") if count else None
        return row(icon("cart"), badge, tap=self.open_cart, id="cart", **more)

    def open_cart(self) -> None:
        scroll = Scroll()

        def build() -> View:
            chosen = {item: n for item, n in self.cart.items() if item not in self.unticked}
            empty = None if self.cart else card(note(self.word("empty_cart")), center=True, h=160)
            go = partial(self.checkout, chosen, from_cart=True)
            label = self.word(self.by_version("checkout", "checkout_2"))
            listed = list(self.cart)[: 1 if "missing_row" in self.defects else None]
            ready = bool(chosen) and "disabled_button" not in self.defects
            return column(
                self.title_bar(self.word("cart")),
                recycler(scroll, listed, 96, self._cart_row, empty),
                self._total_bar(
                    chosen, button(label, go, self.accent, id="checkout", enabled=ready)
                ),
            )

        self.open("cart", build, loads=True)

    def _cart_row(self, item: Item) -> View:
        tick = partial(
            self.unticked.symmetric_difference_update,
            set() if "stuck_tick" in self.defects else {item},
        )
        stepper = row(
            text(self.money(self.cost(item)), color=RED, grow=1, id="price"),
            icon("－", partial(self.add, item, -1), id="minus", size=16),
            text(str(self.cart[item]), id="quantity"),
            icon("＋", partial(self.add, item), id="plus", size=16),
            note(self.word("remove"), tap=partial(self.cart.pop, item), id="remove", pad=(8, 10)),
        )
        return row(
            checkbox(item not in self.unticked, tick, id="tick"),
            photo(item.title, w=60, h=60),
            column(text(item.title, id="name"), stepper, grow=1),
            pad=(8, 0),
            gap=8,
            bg=WHITE,
        )

    def _total_bar(self, basket: dict[Item, int], go: View) -> View:
        cents = sum(self.cost(item) * count for item, count in basket.items())
        total = self.money(cents + 100 * (bool(basket) and "wrong_total" in self.defects))
        amount = text(total, color=RED, size=18, id="total")
        return bar(text(self.word("total")), amount, space(), go, pad=(16, 0))

    def checkout(self, basket: dict[Item, int], from_cart: bool = False) -> None:
        scroll = Scroll()

        def line(item: Item) -> View:
            amount = text(self.money(self.cost(item)), id="price")
            count = note(f"×{basket[item]}", id="quantity")
            return row(text(item.title, grow=1, lines=2, id="name"), amount, count, gap=10)

        def build() -> View:
            place = partial(self._place, basket, from_cart)
            go = button(self.word("place"), place, self.accent, id="submit_order", commits=True)
            address = card(text(self.word("recipient")), note(self.word("address")), id="address")
            shipping = card(pair(self.word("shipping"), self.word("free")))
            return column(
                self.title_bar(self.word("review")),
                scrolling(scroll, address, card(*map(line, basket), id="items"), shipping),
                self._total_bar(basket, go),
            )

        self.open("checkout", build, loads=True)

    def new_order(self, basket: dict[Item, int]) -> Order:
        number = str(self.system.dice(self.package, len(self.orders)).randrange(10**9, 10**10))
        self.orders.append(Order(number, [(it, n, self.cost(it)) for it, n in basket.items()]))
        return self.orders[-1]

    def _place(self, basket: dict[Item, int], from_cart: bool) -> None:
        order = self.new_order(basket)
        for item in basket if from_cart else ():
            self.cart.pop(item, None)
        self.effect(partial(self._payment, order))

    def _payment(self, order: Order) -> None:
        def pay() -> None:
            order.payments += 1
            self.effect(partial(self.receipt, order))

        summary = card(
            note(self.word("due")),
            heading(self.money(order.cents), size=32, id="amount"),
            *(note(f"{item.title} ×{count}") for item, count, _ in order.lines),
            center=True,
        )
        method = card(pair(self.word("method"), self.word("wallet")))
        go = button(self.word("pay"), pay, self.accent, id="confirm_pay", commits=True, grow=1)
        top = self.title_bar(self.word("cashier"))
        view = column(top, scrolling(Scroll(), summary, method), bar(go))
        self.open("payment", lambda: view, loads=True, instead=("checkout", "payment"))

    def receipt(self, order: Order) -> None:
        view = card(
            icon("✓", bg="#2da44e", color=WHITE, radius=28, w=56, h=56),
            heading(self.word("paid"), id="result"),
            text(self.money(order.cents), id="amount"),
            note(f"{self.word('number')} {order.number}"),
            note(self.word("last_week" if order.old else "today")),
            row(
                button(self.word("see_orders"), self.open_orders, id="see_orders"),
                button(self.word("go_home"), self.go_home, id="go_home"),
                gap=12,
            ),
            center=True,
        )
        self.open("paid", lambda: view, loads=True, instead=("payment", "paid"))

    def open_orders(self) -> None:
        if "crash" in self.defects:
            self.system.stop(self.package)
        scroll = Scroll()

        def build() -> View:
            empty = None if self.orders else card(note(self.word("no_orders")), center=True, h=160)
            orders = scrolling(scroll, empty, *map(self._order_card, reversed(self.orders)))
            return column(self.title_bar(self.word("orders")), orders)

        self.open("orders", build, loads=True)

    def _order_card(self, order: Order) -> View:
        status = self.word("status_paid" if order.payments else "status_unpaid")
        pay = button(self.word("go_pay"), partial(self._payment, order), self.accent, id="go_pay")
        return card(
            pair(f"{self.word('number')} {order.number}", status, color=RED, id="status"),
            *(text(f"{item.title} ×{count}", id="name") for item, count, _ in order.lines),
            row(
                note(self.word("last_week" if order.old else "today"), grow=1),
                text(self.money(order.cents), id="amount"),
                None if order.payments else pay,
                gap=10,
            ),
            id="order",
        )


def _line(item: Item, quantity: int, cents: int) -> dict[str, Any]:
    return {"title": item.title, "price": cents / 100, "quantity": quantity, "tags": [*item.tags]}
