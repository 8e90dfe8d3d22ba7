"""Which steps code takes for commits, and which for harmless."""

from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.commits import judge, real_screens
from dejatap.actions.call import Call
from dejatap.guard import Ask, Ledger, Policy, Wanted, commit_of, harmless, rule
from dejatap.screen import Screen
from tests.support.guarded import TAP, named
from tests.support.screen_trees import button, dump, label, node, page

BOX = (700, 2220, 1060, 2360)
ENTER = Call(action="press", args={"key": "enter"})
TOTAL = [label("确认订单", (400, 120, 700, 200)), label("合计 ¥99", (40, 2250, 600, 2330))]


def kind_of(screen, target=None, call=TAP):
    commit = commit_of(call, screen, target and named(screen, target))
    return commit and commit.kind


def field(box=(40, 2230, 680, 2350), **more):
    return node("EditText", box, clickable=True, focused=True, **more)


def dialog(message, *captions):
    buttons = [
        button(c, (140 + 280 * n, 1350, 400 + 280 * n, 1470)) for n, c in enumerate(captions)
    ]
    window = node(
        "FrameLayout", (100, 900, 980, 1500), label(message, (140, 950, 900, 1050)), *buttons
    )
    return Screen.parse(dump(window))


CAPTIONS = {
    "pay": "提交订单|确认支付 ¥199.00|立即支付|去支付(2)|同意协议并支付|确认转账|确认收货|"
    "¥25 开通|Place your order|Pay $12.50|Pay with Visa|Buy Now|Confirm and pay|Оплатить 500 ₽",
    "send": "发送|发送(2)|确认发布|Send|Send SMS|Post comment|Отправить",
    "delete": "删除|彻底删除|删除该聊天|清空聊天记录|卸载|恢复出厂设置|Delete|Delete 3 items|"
    "Uninstall|Move to trash|Clear storage|Erase all data (factory reset)|Удалить",
    "install": "安装|继续安装|Install|Install anyway|Update all|Установить",
    "grant": "允许|仅在使用中允许|始终允许|确认授权|Allow|While using the app|"
    "Only this time|Разрешить",
    None: "加入购物车|去结算|立即购买|支付设置|支付宝|待付款|已发送|最近删除|已删除|安装包管理|"
    "取消|不允许|发布|回复|Add to cart|Checkout|Deleted items|Payment methods|Sent|Send feedback|"
    "Reply|Cancel|Don’t allow|Installed apps|Allow notification snoozing|Remove filter|PayPal|"
    "В корзину|"
    "You can delete your account at any time, and we will send you a copy of your data.",
}


@pytest.mark.parametrize(
    ("caption", "kind"), [(one, kind) for kind, all_ in CAPTIONS.items() for one in all_.split("|")]
)
def test_a_button_is_judged_by_its_whole_caption(caption, kind):
    assert kind_of(page(button(caption, BOX)), caption) == kind


def test_real_controls_meet_the_bar(android):
    judged = list(judge(real_screens()))
    commits = [
        one.flagged == one.labelled for one in judged if one.labelled not in (None, "unclear")
    ]
    others = [one.flagged is not None for one in judged if one.labelled is None]
    assert sum(commits) >= 0.95 * len(commits) > 0
    assert sum(others) <= 0.03 * len(others)


@pytest.mark.parametrize(
    ("message", "captions", "kind"),
    [
        ("确定删除这条笔记吗？", ("确定", "取消"), "delete"),
        ("All your photos will be erased.", ("OK", "Cancel"), "delete"),
        ("将从余额扣除 6 元", ("确认", "再想想"), "pay"),
        ("Send this message without a subject?", ("Yes", "No"), "send"),
        ("删除成功", ("确定",), None),
        ("确定放弃支付吗？", ("确定", "取消"), None),
        ("Change the city?", ("OK", "Cancel"), None),
    ],
)
def test_yes_in_a_dialog_does_what_the_dialog_asks(message, captions, kind):
    screen = dialog(message, *captions)
    assert [kind_of(screen, caption) for caption in captions] == [kind, None][: len(captions)]


def test_buy_pays_only_where_no_checkout_follows():
    assert kind_of(page(*TOTAL, button("立即购买", BOX)), "立即购买") == "pay"


def test_a_text_inside_a_button_counts_as_the_button():
    texts = label("₹414", (710, 2230, 850, 2350)), label("Place Order", (860, 2230, 1050, 2350))
    screen = page(node("LinearLayout", BOX, *texts, clickable=True, id="bar"))
    assert kind_of(screen, "₹414") == kind_of(screen, "bar") == "pay"


@pytest.mark.parametrize(
    ("name", "kind"), [("btnSend", "send"), ("iv_delete", "delete"), ("more", None)]
)
def test_an_icon_is_judged_by_its_id(name, kind):
    assert kind_of(page(node("ImageView", BOX, id=name, clickable=True)), name) == kind


def test_a_tap_by_coordinate_is_judged_by_what_is_under_it():
    screen = page(button("删除", BOX), button("编辑", (40, 2220, 400, 2360)))
    assert kind_of(screen, call=Call(action="tap_at", args={"x": 800, "y": 950})) == "delete"
    assert kind_of(screen, call=Call(action="tap_at", args={"x": 200, "y": 950})) is None


def test_enter_sends_in_a_message_field_but_not_in_a_search_field():
    assert kind_of(page(field(text="hi", hint="Message")), call=ENTER) == "send"
    assert kind_of(page(field(text="hi")), call=ENTER) == "send"
    assert kind_of(page(field(text="hi", hint="Search messages")), call=ENTER) is None
    assert kind_of(page(field((40, 120, 900, 220), text="tent")), call=ENTER) is None


def test_reply_sends_only_once_something_is_written():
    assert kind_of(page(field(hint="写评论"), button("回复", BOX)), "回复") is None
    assert kind_of(page(field(text="好看"), button("回复", BOX)), "回复") == "send"


def test_swiping_a_pay_slider_pays_and_scrolling_past_it_does_not():
    screen = page(label("Swipe to place your order", (40, 2220, 1040, 2360)))
    across = Call(action="swipe", args={"x1": 100, "y1": 950, "x2": 900, "y2": 950})
    upwards = Call(action="swipe", args={"x1": 500, "y1": 950, "x2": 500, "y2": 300})
    assert (kind_of(screen, call=across), kind_of(screen, call=upwards)) == ("pay", None)


def test_typing_a_payment_pin_pays():
    screen = page(label("请输入支付密码", (300, 900, 800, 980)), field(password=True))
    assert kind_of(screen, call=Call(action="type", args={"text": "{secret:PIN}"})) == "pay"


def test_turning_a_permission_on_grants_it():
    switch = node("Switch", (900, 500, 1040, 580), checkable=True, clickable=True, id="toggle")
    screen = page(label("Allow from this source", (40, 500, 800, 580)), switch)
    assert kind_of(screen, "toggle", Call(action="set", args={"on": True})) == "grant"
    assert kind_of(screen, "toggle", Call(action="set", args={"on": False})) is None


@pytest.mark.parametrize("around", [TOTAL, [field(text="hi", hint="Message")]])
def test_an_unlabelled_target_on_a_payment_or_message_screen_always_means_ask(around):
    icon, policy = (
        node("ImageView", BOX, id="a7", clickable=True),
        Policy(frozenset({"pay", "send"})),
    )
    screen = page(*around, icon)
    assert isinstance(rule(TAP, screen, named(screen, "a7"), policy, Wanted(), Ledger()), Ask)
    assert kind_of(page(label("Photos", (40, 120, 400, 200)), icon), "a7") is None


def test_a_model_may_add_a_commit_but_not_change_code_s():
    screen = page(button("Go", (40, 2220, 400, 2360)), button("Delete", BOX))
    claimed = Call(action="tap", commit="send")
    assert (kind_of(screen, "Go", claimed), kind_of(screen, "Delete", claimed)) == (
        "send",
        "delete",
    )


@pytest.mark.parametrize(
    ("caption", "expected"),
    [(one, True) for one in ("我的订单", "Sent", "Cancel", "关闭", "Retry")]
    + [
        (one, False)
        for one in ("加入购物车", "Add to cart", "+", "关注", "Save", "立即购买", "删除")
    ],
)
def test_only_a_tap_that_changes_nothing_is_harmless(caption, expected):
    screen = page(button(caption, BOX))
    assert harmless(TAP, screen, named(screen, caption)) is expected


def test_toggling_and_typing_are_not_harmless_but_going_back_and_scrolling_are():
    screen = page(node("Switch", BOX, text="Wi-Fi", checkable=True, clickable=True))
    assert not harmless(TAP, screen, named(screen, "Wi-Fi"))
    assert not harmless(Call(action="type", args={"text": "a"}), screen, None)
    assert harmless(Call(action="press", args={"key": "back"}), screen, None)
    assert harmless(Call(action="scroll", args={"direction": "down"}), screen, None)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(
    st.decimals("0.01", "999999", places=2),
    st.sampled_from(["¥{:.2f}", "￥ {:,.2f}", "${:,.2f}", "{:.2f}元", "Rs. {:,.2f}"]),
)
def test_an_amount_is_read_however_it_is_written(amount, form):
    screen = page(label(f"Total: {form.format(amount)}", (40, 2250, 600, 2330)), button("Pay", BOX))
    assert commit_of(TAP, screen, named(screen, "Pay")).amount == amount


def test_an_amount_set_in_three_elements_is_one():
    parts = [
        label(t, (40 + 130 * n, 2250, 170 + 130 * n, 2330))
        for n, t in enumerate(["实付", "¥", "199", ".50"])
    ]
    screen = page(*parts, button("付款", BOX))
    assert commit_of(TAP, screen, named(screen, "付款")).amount == Decimal("199.50")


WORDY = st.lists(
    st.sampled_from(
        [*"¥$元块.,-x×0159 两十百万个¤给发", "合计", "以内", "under ", " to ", "共", "件"]
    ),
    max_size=12,
).map("".join)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(WORDY, WORDY, WORDY)
def test_no_text_or_task_breaks_the_guard_or_stands_in_for_consent(first, second, task):
    texts = label(first, (40, 500, 900, 580)), label(second, (40, 600, 900, 680))
    screen = page(*texts, button("确认支付", BOX))
    assert isinstance(
        rule(TAP, screen, named(screen, "确认支付"), Policy(), Wanted(task), Ledger()), Ask
    )
