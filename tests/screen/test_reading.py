import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.screen import Locator, Node, Screen, compare
from dejatap.screen.doubt import leaves_doubt
from tests.support.screen_trees import (
    alert,
    button,
    dish,
    dump,
    keyboard,
    label,
    menu,
    node,
    page,
    status_bar,
)

BOX = (0, 300, 1080, 500)


def setting(checked):
    switch = node("Switch", (900, 350, 1040, 450), checkable=True, checked=checked)
    return page(
        node("LinearLayout", BOX, label("Wi-Fi", (40, 350, 400, 450)), switch, clickable=True)
    )


def test_a_row_takes_its_label_from_its_children_and_keeps_its_price():
    screen = menu("Tea", "Coffee")
    rendering = screen.render()
    number = rendering.number(screen.find(Locator(text="Coffee")))
    assert f'[{number}] button "Coffee" "¥6"\n [{number + 1}] button "+"' in rendering.text
    assert rendering.element(number).id == "item"


def test_each_switch_of_a_card_stands_under_its_own_caption():
    def line(name, top):
        switch = node("Switch", (900, top, 1040, top + 90), checkable=True, clickable=True)
        caption = label(name, (40, top, 400, top + 90))
        return node("LinearLayout", (0, top, 1080, top + 100), caption, switch)

    def card(top, first, second):
        lines = line(first, top), line(second, top + 100)
        return node("FrameLayout", (0, top, 1080, top + 200), *lines)

    text = page(card(300, "Calls", "Texts"), card(600, "Sound", "Light")).render().text
    assert re.findall(r'^\[\d\] "(\w+)"\n \[\d\] switch', text, re.M) == [
        "Calls",
        "Texts",
        "Sound",
        "Light",
    ]


def test_state_is_rendered_and_a_password_is_not():
    field = node("EditText", BOX, text="hunter2", hint="PIN", password=True, focused=True)
    text = page(field, button("Go", (0, 600, 200, 700), enabled=False)).render().text
    assert 'field "PIN" filled focused password' in text and '"Go" disabled' in text
    assert "hunter2" not in text
    assert 'switch "Wi-Fi" on' in setting(True).render().text


def test_an_unlabelled_icon_is_hinted_by_its_id_and_place():
    icon = node("ImageView", (950, 100, 1050, 200), id="iv_shoppingCart", clickable=True)
    assert "#shopping_cart (top-right)" in page(icon).render().text


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    st.lists(st.sampled_from(['"', "\n", "\r", "\u2028", "\x9b", "\u202e", "[2]", " button", "x"]))
)
def test_screen_text_cannot_forge_a_line_or_steer_a_terminal(pieces):
    text = page(button("x", BOX)).rewrite(lambda _: "a" + "".join(pieces)).render().text
    _, line = text.splitlines()
    assert line.isprintable() and line.count('"') == 2 and re.findall(r"\[\d+\]", line) == ["[1]"]


def test_a_huge_screen_keeps_what_bears_on_the_task_and_states_the_cut():
    names = [f"Dish {n}" for n in range(300)] + ["板烧鸡腿堡"]
    rows = [dish(name, 200 * n) for n, name in enumerate(names)]

    screen = Screen.parse(dump(node("RecyclerView", (0, 0, 1080, 70000), *rows)))
    text = screen.render("点一份板烧鸡腿堡", budget=500).text
    assert len(text) <= 500 and "more not shown" in text
    assert re.search(r'"板烧鸡腿堡" "¥20"\n \[\d+\] button "\+"', text)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("¥199", True),
        ("199", True),
        ("19", False),
        ("20", False),
        ("200", True),
        ("ＰＡＩＤ", False),
        ("unpaid", True),
        ("支付成功", True),
        ("199200", False),
        ("", False),
        ("typed", False),
    ],
)
def test_shows_whole_words_and_numbers_only(text, shown):
    labels = [label(said, BOX) for said in ("¥", "199", "200.00", "Unpaid", "订单支付成功啦")]
    assert page(*labels, node("EditText", BOX, text="typed")).shows(text) is shown


def test_a_tap_on_a_row_avoids_the_button_at_its_centre():
    screen = page(
        node("LinearLayout", BOX, button("Buy", (400, 300, 700, 500)), clickable=True, id="row")
    )
    row = screen.find(Locator(id="row"))
    assert screen.at(*screen.tap_point(row)) is row


def test_a_sliver_and_what_the_keyboard_covers_cannot_be_tapped():
    screen = page(
        button("Sliver", (40, 1075, 1040, 1083)),
        button("Low", (0, 2000, 500, 2100)),
        over=[keyboard()],
    )
    assert [screen.tap_point(screen.find(Locator(text=t))) for t in ("Sliver", "Low")] == [
        None,
        None,
    ]


def test_a_row_half_under_a_bar_is_tapped_above_the_bar():
    rows = node("RecyclerView", (0, 0, 1080, 2400), dish("Tea", 2140), scrollable=True)
    screen = page(rows, button("Checkout", (0, 2200, 1080, 2400)))
    assert screen.tap_point(screen.find(Locator(text="Tea")))[1] < 2200


def test_rows_switches_and_scrollers_are_found_from_a_label():
    screen = menu("Tea", "Coffee")
    assert [row.title for row in screen.rows()] == ["Tea", "Coffee"]
    assert screen.row_of(screen.at(950, 600)).texts == ("Coffee", "¥6", "+")
    assert (
        screen.scroller() is screen.scroller(screen.at(950, 600)) is screen.find(Locator(id="list"))
    )
    wifi = setting(True)
    assert wifi.switch_of(wifi.find(Locator(text="Wi-Fi"))).checked


def test_a_label_does_not_borrow_the_next_rows_switch():
    switch = node("Switch", (900, 550, 1040, 650), checkable=True)
    screen = page(label("About", BOX), label("Wi-Fi", (0, 500, 800, 700)), switch)
    assert screen.switch_of(screen.find(Locator(text="About"))) is None
    assert screen.switch_of(screen.find(Locator(text="Wi-Fi"))).checkable


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        (menu("Tea", over=[status_bar("9:41")]), menu("Tea", over=[status_bar("9:59")]), "none"),
        (menu("Tea", title="00:59"), menu("Tea", title="01:00"), "none"),
        (menu("Tea", title="07:00"), menu("Tea", title="08:30"), "content"),
        (setting(False), setting(True), "state"),
        (menu("Tea"), menu("Coffee"), "content"),
        (menu("Tea", "Milk", "Cola"), menu("Milk", "Cola", "Soup"), "scroll"),
        (menu("Tea"), menu("Tea", over=[alert("Sure?")]), "dialog"),
        (menu("Tea"), setting(True), "page"),
        (menu("Tea"), page(label("Hi", BOX), package="com.other"), "app"),
    ],
)
def test_the_kind_of_change_is_told(before, after, kind):
    assert compare(before, after).kind == kind


def test_a_change_says_what_came_and_went():
    change = compare(menu("Tea"), menu("Pie"))
    assert change.describe() == 'the content changed; new: "Pie"; gone: "Tea"'


def test_a_page_is_the_same_with_other_data():
    assert menu("Tea").signature.same_page(menu("Soup", "Rice").signature)
    assert not menu("Tea").signature.same_page(setting(True).signature)


def texts(*placed):
    return Screen.from_nodes(
        Node(
            "group",
            bounds=(0, 0, 1000, 2000),
            children=[Node("text", t, bounds=b) for t, b in placed],
        )
    )


def test_a_long_text_is_whole_where_there_is_room_and_cut_where_there_is_none():
    screen = texts(("word " * 300 + "code 4711", (0, 100, 1000, 900)))
    assert "code 4711" in screen.render().text
    assert "…" in screen.render(budget=800).text


def test_a_cell_names_its_column_and_a_plain_list_has_none():
    def table(*rows):
        cells = [(y, x, text) for y, row in enumerate(rows) for x, text in enumerate(row)]
        boxes = [(t, (300 * x, 100 * y, 300 * x + 200, 100 * y + 80)) for y, x, t in cells if t]
        return texts(*boxes).render().text

    stock = table(["Item", "Stock", "Sold"], ["Tea", "4", "9"], ["Rice", "", "2"])
    assert '"4" (column "Stock")' in stock and '"2" (column "Sold")' in stock
    assert "column" not in table(["Mon", "Rain", "7°"], ["Tue", "Sun", "8°"], ["Wed", "Sun", "9°"])


def test_an_index_bar_takes_no_lines():
    bar = [(c, (950, 400 + 40 * n, 990, 435 + 40 * n)) for n, c in enumerate("ABCDEFGHIJ#")]
    shown = texts(("A", (20, 100, 60, 140)), ("Ann", (20, 200, 300, 280)), *bar).render()
    assert [element.words for element in shown.elements.values()] == ["A", "Ann"]


def test_rows_that_changed_places_are_a_change():
    upper, lower = (0, 100, 500, 200), (0, 200, 500, 300)
    before, after = texts(("Oslo", upper), ("Rome", lower)), texts(("Rome", upper), ("Oslo", lower))
    assert compare(before, after).kind == "content"


@pytest.mark.parametrize(
    ("role", "given", "doubted"),
    [
        ("button", {"description": "Search"}, False),
        ("button", {"id": "btn_search"}, False),
        ("switch", {}, False),
        ("button", {"id": "a27"}, True),
        ("slider", {"description": "Brightness"}, True),
        ("group", {"bounds": (0, 300, 1000, 1800)}, True),
    ],
)
def test_the_picture_joins_where_the_tree_leaves_doubt(role, given, doubted):
    title = Node("text", "Display", bounds=(0, 0, 500, 100))
    thing = Node(role, **{"bounds": (800, 200, 900, 300)} | given)
    screen = Screen.from_nodes(Node("group", bounds=(0, 0, 1000, 2000), children=[title, thing]))
    assert leaves_doubt(screen) is doubted
