"""A suite for 好物, the virtual phone's shop. It needs no model.

pytest examples/suite --dejatap-device sim --dejatap-replay-only --dejatap-report report.html
"""

import re

import pytest

SHOP = "com.example.shop"
pytestmark = pytest.mark.clean_app(SHOP)


def add_to_cart(phone, query):
    """Adds the first result, and gives its price."""
    phone.open_link(f"haowu://search?q={query}")
    phone.run_skill("open-first")
    price = prices(phone)[0]
    phone.run_skill("add-to-cart")
    return price


def prices(phone):
    """The app draws a price's yuan and cents apart."""
    parts = (e.text for e in phone.screen.elements if e.id.endswith(("price_whole", "price_cents")))
    return [float(price) for price in re.findall(r"\d+\.\d\d", "".join(parts))]


def test_search(phone):
    phone.run("打开好物，搜索帐篷")
    phone.expect(shows=re.compile(r"已售\d+"), absent="没有找到")


def test_results_sort_by_price(phone):
    phone.open_link("haowu://search?q=水杯")
    phone.run_skill("pick-tab", {"tab": "价格"})
    phone.expect(of="价格", selected=True)
    shown = prices(phone)
    assert len(shown) > 1 and shown == sorted(shown), "the cheapest is not first"


def test_a_new_cart_is_empty(phone):
    phone.open_link("haowu://cart")
    phone.expect(id="checkout", enabled=False)
    phone.expect(id="quantity", count=0)


def test_adding_says_so(phone):
    add_to_cart(phone, "水杯")
    phone.expect(toast="已加入购物车")


def test_the_badge_counts(phone):
    add_to_cart(phone, "水杯")
    phone.expect(id="cart_count", value="1")


def test_the_cart_lists_each_item(phone):
    add_to_cart(phone, "水杯")
    add_to_cart(phone, "风扇")
    phone.open_link("haowu://cart")
    phone.expect("the cart shows 2 items")


def test_the_total(phone):
    price = add_to_cart(phone, "风扇")
    phone.open_link("haowu://cart")
    phone.expect(id="total", value=f"¥{price:.2f}")


def test_a_cart_outlasts_a_restart_and_can_be_checked_out(phone):
    add_to_cart(phone, "袜子")
    phone.stop(SHOP)
    phone.open_link("haowu://cart")
    phone.expect(id="checkout", enabled=True)


def test_an_item_can_be_unticked(phone):
    add_to_cart(phone, "袜子")
    phone.open_link("haowu://cart")
    phone.expect(id="tick", checked=True)
    phone.run_skill("untick")
    phone.expect(id="tick", checked=False)


def test_checking_in_earns_points(phone):
    phone.open_link("haowu://check-in")
    phone.run_skill("check-in")
    phone.expect(id="points", value=re.compile(r"\b125$"))


def test_a_wrong_password_is_refused(phone):
    phone.open_link("haowu://login")
    phone.run_skill("log-in-wrongly", {"account": "ann"})
    phone.expect(id="account_input", value="ann")


def test_orders_show_sideways(phone):
    phone.set_permissions(SHOP, {"POST_NOTIFICATIONS": True})
    phone.rotate("landscape")
    phone.open_link("haowu://orders", SHOP)
    phone.expect(shows="我的订单", timeout=5)
