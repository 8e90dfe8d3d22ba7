"""The invented apps do what their modules say, and their state tells the truth."""

import json
from random import Random

import pytest

from dejatap.sim.apps.notes import PIN
from dejatap.sim.apps.shop import PASSWORD
from dejatap.sim.draw import draw_tree
from dejatap.sim.handset import FAULTS, Handset
from tests.support.finger import Finger

SHOP, MARKET, FOOD, FEED, NOTES = (
    f"com.example.{name}" for name in ("shop", "market", "food", "feed", "notes")
)
BACK, ENTER, ESCAPE = 4, 66, 111
versions = pytest.mark.parametrize("version", [1, 2])


def test_some_apps_are_only_on_the_launchers_second_page():
    finger = Finger()
    assert finger.find("好物") and not finger.find("好物商家版")
    finger.phone.swipe(900, 1200, 100, 1200, 200)
    finger.tap("好物商家版")
    assert finger.phone.state()["front"] == "com.example.shop.merchant"


@pytest.mark.parametrize(("version", "section"), [(1, "Network"), (2, "Connections")])
def test_wifi_turns_on(version, section):
    finger = Finger(version=version).tap("Settings", section)
    assert not finger.app()["switches"]["Wi-Fi"]
    assert finger.tap("Wi-Fi").app()["switches"]["Wi-Fi"]


@pytest.mark.parametrize("size", [(1080, 2400), (720, 1280), (1440, 3120), (1600, 2560)])
@pytest.mark.parametrize(("version", "bar"), [(1, "search_bar"), (2, "home_query")])
def test_the_shop_searches_again_from_its_results_at_any_size(size, version, bar):
    finger = Finger(size=size, version=version).open(SHOP)
    for query in ("双肩包", "帐篷"):
        finger.tap(bar, "search_input").write(query)
        finger.tap("搜索") if version == 1 else finger.key(66)
        assert {query, "筛选"} <= set(finger.texts())
    assert finger.app()["searches"] == ["双肩包", "帐篷"]


def test_an_update_keeps_the_cart_and_renames_the_search_bar():
    finger = Finger().open(SHOP).tap("item", "加入购物车")
    finger.phone.update_app(SHOP)
    assert not finger.open(SHOP).find("search_bar")
    assert len(finger.app()["cart"]) == 1


def test_an_order_holds_the_cart_and_is_paid_only_once_confirmed():
    finger = Finger().open(SHOP).tap("item", "加入购物车", "购物车", "plus", "去结算", "提交订单")
    (order,) = finger.app()["orders"]
    assert not order["paid"]
    assert order["amount"] == pytest.approx(2 * order["items"][0]["price"])
    assert finger.tap("确认支付").app()["orders"][0]["payments"] == 1
    assert "支付成功" in finger.texts()


def test_the_check_in_counts_once_a_day():
    finger = Finger().open(SHOP).tap("签到", "do_check_in", "do_check_in")
    assert finger.app()["check_ins"] == 1


def test_the_login_needs_the_password_and_masks_it():
    finger = Finger().open(SHOP).tap("我的", "登录", "account_input").write("sam")
    assert not finger.tap("password_input").write("wrong").tap("login_button").app()["logged_in"]
    assert PASSWORD not in finger.write(PASSWORD).texts()
    assert finger.tap("login_button").app()["logged_in"]


@versions
def test_bazaar_has_no_ids_of_its_own_and_searches_on_enter(version):
    finger = Finger(version=version).open("com.example.bazaar")
    finger.tap("Search Bazaar" if version == 1 else "Explore").write("tent").key(ENTER)
    assert finger.app()["searches"] == ["tent"]
    assert {node.id for node in finger.nodes()} == {"", "android:id/content"}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("version", "narrow", "buy"), [(1, "筛选", "立即购买"), (2, "价格区间", "马上买")]
)
def test_the_market_sells_a_right_disk_among_traps(seed, version, narrow, buy):
    finger = Finger(seed=seed, version=version).open(MARKET).tap("搜索闲置").write("1TB 硬盘")
    finger.tap("搜索", narrow, "最高价").write("200").tap("确定")
    found = finger.app()["results"]
    assert all(item["price"] <= 200 for item in found)
    assert {"500GB", "enclosure"} <= {tag for item in found for tag in item["tags"]}
    right = next(item for item in found if item["tags"] == ["disk", "1TB"])
    finger.scroll_to(right["title"]).tap(right["title"], buy, "提交订单", "确认支付")
    assert [order["items"] for order in finger.app()["orders"]] == [[right]]


@pytest.mark.parametrize(("version", "add"), [(1, "Add to cart"), (2, "Add to order")])
def test_a_dish_far_down_the_menu_is_reached_by_scrolling(version, add):
    finger = Finger(version=version).open(FOOD).tap("Burgers")
    first = finger.find("dish_name")[0].text
    assert not finger.find("板烧鸡腿堡")
    assert not finger.scroll_to("板烧鸡腿堡").find(first)
    cart = finger.tap("板烧鸡腿堡", add).app()["cart"]
    assert [item["title"] for item in cart] == ["板烧鸡腿堡"]


def test_a_reply_is_sent_by_button_or_enter_and_can_be_deleted():
    finger = Finger().open(FEED).tap("post_text", "input")
    finger.write("好看").tap("发送").write("同感").key(ENTER).tap("delete", "button1")
    replies = [(reply["text"], reply["deleted"]) for reply in finger.app()["replies"]]
    assert replies == [("好看", True), ("同感", False)]


def test_a_message_goes_to_the_chat_that_was_opened():
    finger = Finger().open(FEED).tap("消息", "张三", "input").write("到了").tap("发送")
    assert finger.app()["messages"] == [{"to": "张三", "text": "到了"}]


def test_the_feed_repeats_no_post_and_ages_without_changing_its_words():
    finger, seen = Finger().open(FEED), []
    before = {name: [node.text for node in finger.find(name)] for name in ("post_text", "age")}
    finger.phone.control("age_feed")
    assert [node.text for node in finger.find("post_text")] == before["post_text"]
    assert [node.text for node in finger.find("age")] != before["age"]
    for _ in range(200):
        seen += [
            node.text for node in finger.scroll().find("post_text") if node.text not in seen[-8:]
        ]
    assert len(seen) == len(set(seen)) > 200


def test_a_field_has_a_cursor_a_selection_and_newlines():
    finger = Finger().open(NOTES).tap("New note").write("a好😀").key(21).key(ENTER)
    assert finger.app()["fields"]["body"] == "a好\n😀"
    finger.phone.key(29, ctrl=True)
    assert finger.key(67).app()["fields"]["body"] == ""


def test_the_keyboard_covers_save_until_back_hides_it():
    finger = Finger().open(NOTES).tap("New note", "Save")
    assert finger.app()["page"] == "editor"
    assert len(finger.key(BACK).tap("Save").app()["notes"]) == 4


def test_escape_closes_a_dialog_where_back_only_hides_the_keyboard():
    finger = Finger().open(NOTES).tap("New folder")
    assert finger.key(BACK).app()["page"] == "folder"
    assert finger.tap("folder_name").key(ESCAPE).app()["page"] == "home"


def test_the_pin_opens_a_secure_page():
    assert Finger().open(NOTES).tap("Vault", *PIN).phone.frame().secure


def test_a_checkbox_changes_its_pixels_but_not_the_tree():
    finger = Finger().open(NOTES).tap("Options")
    frame, picture = finger.phone.frame(), finger.phone.picture()
    assert finger.tap("sync_box").app()["ticked"]
    assert finger.phone.frame() == frame
    assert finger.phone.picture() != picture


def test_the_game_exists_only_in_pixels_and_its_clock_ticks():
    finger = Finger().open("com.example.game")
    picture = finger.phone.picture()
    assert finger.wait(1).phone.picture() != picture
    for label in ("每日奖励", "领取"):
        assert not finger.texts() and not any(node.clickable for node in finger.nodes())
        left, top, _, _ = finger.phone.where(label)
        finger.phone.tap(left + 20, top + 20)
    assert finger.app()["rewards"] == 1


def test_a_video_never_idles_and_turns_the_display():
    finger = Finger().open("com.example.video").tap("video_title", "Full screen")
    assert finger.phone.frame().moving
    assert finger.phone.frame().size == (2400, 1080)
    assert finger.key(BACK).phone.frame().size == (1080, 2400)


def test_the_old_page_lingers_and_the_new_one_loads_late():
    finger = Finger(page_delay=0.4).open(SHOP).tap("签到")
    assert finger.find("search_bar")
    assert finger.wait(0.2).texts() == ["加载中…"]
    finger.phone.settle()
    assert finger.find("立即签到")


def test_the_seed_alone_decides_the_data():
    first, same, other = (Finger(seed=seed).open(SHOP).texts() for seed in (1, 1, 2))
    assert first == same != other


def test_a_frame_is_kept_until_something_changes():
    phone = Handset()
    assert phone.frame() is phone.frame()


def test_a_plain_tree_is_drawn_with_real_chinese_glyphs():
    finger = Finger().open(SHOP)
    before = draw_tree(finger.phone.frame())
    finger.find("签到")[0].text = "帐篷"
    assert draw_tree(finger.phone.frame()) != before


@pytest.mark.parametrize("seed", range(6))
def test_random_input_breaks_nothing_and_every_node_lies_on_the_display(seed):
    dice = Random(seed)
    size = dice.choice([(1080, 2400), (480, 800), (1600, 2560)])
    finger = Finger(seed=seed, size=size, version=seed % 2 + 1, faults=dice.sample(FAULTS, 3))
    phone = finger.phone
    for step in range(600):
        if step % 25 == 0:
            for control in ("unlock", "solve_captcha", "lift_restriction", "log_in"):
                phone.control(control)
            finger.open(dice.choice(phone.installed()).package)
        nodes, (width, height) = finger.nodes(), phone.frame().size
        for left, top, right, bottom in (node.bounds for node in nodes):
            assert 0 <= left < right <= width and 0 <= top < bottom <= height
        finger.touch(dice.choice([node for node in nodes if node.clickable] or nodes))
        phone.write(dice.choice(["硬盘", "1.2.", "x\n" * 40, ""]), replace=dice.random() < 0.5)
        if dice.random() < 0.3:
            finger.scroll().key(dice.choice([BACK, ENTER, ESCAPE, 67]))
        if step % 150 == 0:
            assert phone.picture().size == phone.frame().size
    assert json.dumps(phone.state())
