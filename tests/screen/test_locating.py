import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.errors import InputError
from dejatap.screen import Ambiguous, Locator, Missing
from tests.support.screen_trees import button, label, menu, node, page

BOX = (600, 300, 1000, 420)
PLUS = (950, 400)


def row_found(screen, locator):
    element = screen.find(locator)
    return element and screen.row_of(element).title


def learned(screen, x, y):
    return screen.locator(screen.at(x, y))


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.lists(st.sampled_from(["Tea", "Green Tea", "Tea 2", "Tea set", "Soup"]), unique=True))
def test_a_control_is_found_in_its_own_row_or_not_at_all(names):
    for point in (PLUS, (500, 400)):
        locator = learned(menu("Tea", "Rice"), *point)
        assert row_found(menu(*names), locator) == ("Tea" if "Tea" in names else None)


def test_a_second_delete_button_is_told_apart_by_its_row():
    locator = learned(menu("草稿", action="删除"), *PLUS)
    assert row_found(menu("合同", "草稿", action="删除"), locator) == "草稿"


def test_a_second_delete_button_with_no_row_is_doubt():
    old = page(button("删除", BOX))
    new = page(button("删除", BOX), button("删除", (600, 500, 1000, 620)))
    assert isinstance(new.locate(learned(old, 700, 350)), Ambiguous)


def test_a_switch_keeps_to_its_row_whatever_it_says_of_its_state():
    def alarms(*times, state):
        rows = [
            node(
                "LinearLayout",
                (0, top, 1080, top + 200),
                label(time, (0, top, 400, top + 200)),
                node(
                    "Switch",
                    (900, top, 1080, top + 200),
                    text=state,
                    checkable=True,
                    clickable=True,
                ),
            )
            for top, time in zip((300, 500), times, strict=False)
        ]
        return page(node("RecyclerView", (0, 300, 1080, 2400), *rows))

    locator = learned(alarms("07:30", "08:00", state="OFF"), *PLUS)
    assert row_found(alarms("06:00", "07:30", state="ON"), locator) == "07:30"
    assert alarms("06:00", state="OFF").find(locator) is None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Log in", "Sign in"),
        ("General Settings", "General"),
        ("搜索", "搜一搜"),
        ("Cart (2)", "Cart (3)"),
        ("结算", "去结算"),
    ],
)
def test_a_reworded_control_is_found_though_it_moved_and_lost_its_id(old, new):
    locator = learned(page(button(old, BOX, id="main_action")), 700, 350)
    assert page(button(new, (0, 2000, 400, 2120), id="a1")).find(locator).text == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Follow", "Unfollow"),
        ("关注", "已关注"),
        ("Pay ¥50", "Pay ¥500"),
        ("Delete", "Delete all"),
        ("¥50", "¥100"),
        ("Turn on", "Turn off"),
        ("允许", "不允许"),
        ("Save", "Delete"),
        ("北京到上海", "上海到北京"),
        ("加入购物车", "立即购买"),
        ("Dark", "Light"),
        ("Archive", "Report"),
        ("转入", "转出"),
        ("Increase volume", "Decrease volume"),
        ("Price: low to high", "Price: high to low"),
        ("2斤", "2公斤"),
    ],
)
def test_a_control_that_now_means_something_else_is_not_the_same(old, new):
    for id in ("", "btn_submit"):
        locator = learned(page(button(old, BOX, id=id)), 700, 350)
        assert page(button(new, BOX, id=id)).locate(locator) == Missing()


def test_a_search_bar_is_found_whatever_it_suggests():
    def home(suggestion):
        return page(label(suggestion, BOX, id="search_bar", clickable=True))

    assert home("帐篷").find(learned(home("iPhone 15"), 700, 350)).id == "search_bar"


def test_a_heading_is_not_the_button_that_led_to_it():
    locator = learned(page(button("Settings", BOX)), 700, 350)
    assert page(label("Settings", (40, 100, 400, 200))).find(locator) is None


def test_a_bare_icon_is_not_replaced_by_its_neighbour():
    def toolbar(*lefts):
        return page(*(node("ImageView", (x, 100, x + 120, 220), clickable=True) for x in lefts))

    locator = learned(toolbar(700, 820, 940), 880, 150)
    assert toolbar(700, 820, 940).find(locator).bounds.left == 820
    assert toolbar(820, 940).find(locator) is None


@pytest.mark.parametrize("point", [PLUS, (500, 400)])
def test_a_slot_matches_its_value_exactly(point):
    template = learned(menu("李四", "张三"), *point).map_text(
        lambda text: text.replace("李四", "{who}")
    )
    locator = template.map_text(lambda text: text.replace("{who}", "张三")).requiring("张三")
    new = menu("张三丰", "李四", "张三")
    assert new.find(locator) is new.at(point[0], point[1] + 400)
    assert menu("张三丰", "李四").find(locator) is None


@pytest.mark.parametrize("point", [PLUS, (500, 400)])
def test_the_same_control_is_found_in_each_row(point):
    locator, new = learned(menu("Tea", "Rice"), *point).in_any_row(), menu("Soup", "Pie")
    found = [new.find(locator, within=row.element) for row in new.rows()]
    assert found == [new.at(*point), new.at(point[0], point[1] + 200)]


def test_every_field_of_a_written_locator_must_hold():
    screen = menu("Tea", "Rice")
    assert row_found(screen, Locator(text="+", row="rice")) == "Rice"
    assert screen.find(Locator(id="com.shop:id/checkout")).text == "Checkout"
    assert isinstance(screen.locate(Locator(id="add")), Ambiguous)
    for fields in (
        {},
        {"id": "checkout", "text": "Pay"},
        {"text": "+", "row": "Ric"},
        {"text": "Check"},
    ):
        assert screen.locate(Locator(**fields)) == Missing()


def test_a_locator_survives_yaml():
    locator = learned(menu("no", "007"), *PLUS)
    stored = yaml.safe_dump(locator.model_dump(mode="json", exclude_defaults=True))
    assert Locator.model_validate(yaml.safe_load(stored)) == locator


def test_a_locator_never_stores_what_was_typed():
    screen = page(node("EditText", BOX, text="my secret", id="note"))
    assert "secret" not in learned(screen, 700, 350).model_dump_json()


def test_a_locator_for_nothing_is_refused():
    with pytest.raises(InputError, match="no such element"):
        learned(menu("Tea"), -5, -5)
