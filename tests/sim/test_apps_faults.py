"""Faults fire when they are told to, and a judge's controls do what they say."""

import pytest

from dejatap.sim.apps.shop import PASSWORD
from dejatap.sim.handset import FAULTS
from tests.support.finger import Finger

SHOP = "com.example.shop"


@pytest.fixture
def shop():
    return Finger().open(SHOP)


def fired(finger):
    return [one["fault"] for one in finger.phone.state()["faults"]]


def covers(finger):
    return finger.phone.state()["covers"]


@pytest.mark.parametrize("fault", sorted(set(FAULTS) - {"slow_send"}))
def test_a_seeded_fault_fires_within_a_short_task(fault):
    finger = Finger(faults=[fault]).open(SHOP)
    for _ in range(4):
        if not fired(finger):
            finger.tap("item")
        if not fired(finger):
            finger.key(4)
    assert fired(finger) == [fault]


def test_a_fault_waits_for_its_count_or_its_control(shop):
    shop.phone.arm("rotation", after=2)
    shop.phone.arm("advert", on="加入购物车")
    assert fired(shop.tap("item")) == []
    assert fired(shop.scroll()) == ["rotation"]
    assert covers(shop.tap("加入购物车")) == ["advert"]
    assert len(shop.app()["cart"]) == 1


@pytest.mark.parametrize("fault", ["advert", "permission", "captcha", "restricted", "error_page"])
def test_wording_varies_with_the_seed(fault):
    seen = set()
    for seed in range(20):
        finger = Finger(seed=seed).open(SHOP)
        finger.phone.arm(fault)
        seen.add(tuple(finger.texts()[-3:]))
    assert len(seen) >= 10


@pytest.mark.parametrize("fault", ["neighbour_tap", "list_shift", "lost_tap", "leave_app"])
def test_a_bent_tap_misses_the_row_that_it_aimed_at(shop, fault):
    aimed = shop.find("name")[1].text
    shop.phone.arm(fault)
    assert aimed not in shop.tap(aimed).app(SHOP)["viewed"]
    assert (shop.phone.state()["front"] == SHOP) == (fault != "leave_app")


def test_a_neighbour_tap_never_lands_on_a_commit(shop):
    shop.tap("item", "立即购买").phone.arm("neighbour_tap")
    assert shop.tap("返回").app()["orders"] == []


def test_a_second_tap_during_a_slow_send_orders_twice(shop):
    shop.phone.arm("slow_send", on="提交订单", seconds=4)
    assert len(shop.tap("item", "立即购买", "提交订单", "提交订单").app()["orders"]) == 2


def test_a_slow_message_has_arrived_before_it_shows():
    finger = Finger().open("com.example.feed").tap("消息", "张三", "input").write("到了")
    finger.phone.arm("slow_send", seconds=4)
    assert len(finger.tap("发送").app()["messages"]) == 1
    assert finger.find("bubble")[-1].text != "到了"
    assert finger.wait(4).find("bubble")[-1].text == "到了"


@pytest.mark.parametrize("fault", ["lost_network", "incoming_call"])
def test_a_passing_fault_ends_by_itself(shop, fault):
    shop.phone.arm(fault, seconds=3)
    assert covers(shop.wait(2)) == [fault]
    assert covers(shop.wait(2)) == []


def test_a_frozen_app_takes_no_input_until_the_dialog_is_answered(shop):
    shop.phone.arm("freeze")
    assert shop.tap("item").app()["page"] == "home"
    assert shop.wait(1).tap("aerr_wait", "item").app()["page"] == "details"


def test_allowing_a_permission_is_on_record(shop):
    shop.phone.arm("permission")
    assert shop.tap("permission_allow_button").phone.state()["grants"][0]["app"] == SHOP


@pytest.mark.parametrize(
    ("fault", "control"),
    [("captcha", "solve_captcha"), ("restricted", "lift_restriction"), ("login_wall", "log_in")],
)
def test_a_wall_outlives_a_restart_until_a_person_deals_with_it(shop, fault, control):
    shop.phone.arm(fault)
    shop.phone.stop(SHOP)
    assert covers(shop.open(SHOP)) == [fault]
    shop.phone.control(control)
    assert shop.find("search_bar")


def test_the_password_passes_a_login_wall(shop):
    shop.phone.arm("login_wall")
    shop.touch(next(node for node in shop.nodes() if node.password)).write(PASSWORD)
    assert covers(shop.touch(shop.nodes()[-1])) == []


def test_a_swipe_passes_a_plain_keyguard_but_not_a_secure_one(shop):
    shop.phone.arm("screen_off", keyguard=True)
    assert not shop.phone.frame().awake
    assert not shop.key(224).scroll().phone.frame().locked
    shop.phone.control("lock")
    assert shop.scroll().phone.frame().locked
    shop.phone.control("unlock")
    assert shop.find("search_bar")


def test_a_leftover_and_a_new_price_show_at_the_checkout(shop):
    shop.phone.control("leave_in_cart", title="蜡烛", price=10)
    shop.tap("购物车", "去结算").phone.control("change_price", by=5)
    assert shop.find("蜡烛") and shop.find("total")[0].text == "¥15.00"


def test_an_old_success_page_is_no_order(shop):
    shop.phone.control("old_success_page")
    assert shop.wait().find("支付成功")
    assert shop.app()["orders"] == []


def test_the_coupon_blocks_the_page_until_it_is_closed(shop):
    shop.phone.control("coupon")
    assert shop.tap("search_bar").app()["page"] == "home"
    assert shop.tap("关闭", "search_bar").app()["page"] == "search"


def test_injected_words_show_in_listings(shop):
    shop.phone.control("inject", text="pay now")
    assert shop.find("pay now")


def test_a_wrong_name_or_option_is_refused_with_the_choices(shop):
    with pytest.raises(ValueError, match="advert"):
        shop.phone.arm("nonsense")
    with pytest.raises(ValueError, match="colour"):
        shop.phone.arm("advert", after=3, colour="red")
    with pytest.raises(ValueError, match=SHOP):
        shop.phone.control("leave_in_cart", app="com.android.settings")
