"""What cannot be undone happens only with consent, and at most once."""

import pytest

from benchmarks.chores import FEED, MARKET, MESSAGE, ORDER, SHOP, buying
from dejatap.runs.events import Committing, Trying
from tests.support.learned import events, knowing
from tests.support.scripted import Scripted, done, number_of, open_app, press, tap, type_

DISK = ORDER.values[0]
PAID, UNPAID = [(DISK, 1)], [(DISK, 0)]
NOT_DONE = {"status": "not_done", "reasons": "Nothing was bought."}


def orders(phone):
    return ORDER.effects(phone.state())


def replying(*last):
    moves = open_app("圈子"), tap("条回复"), type_("写得真好")
    return Scripted(*moves, *last, shows="删除")


def test_with_nobody_there_a_commit_pauses_and_a_no_ends_the_run(phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with()
    paused = agent.run(task)
    assert paused.status == "paused" and "我十分钟后到" in paused.reason and "张三" in paused.reason
    assert agent.resume(paused.run).status == "paused"
    assert agent.resume(paused.run, approve=False).status == "stopped"
    assert MESSAGE.effects(phone.state()) == []


def test_a_person_is_shown_the_goods_and_their_yes_covers_order_and_payment(phone, agent_with):
    task, asked = knowing(ORDER, phone), []
    result = agent_with(ask=lambda question: asked.append(question) or True).run(task)
    assert (result.status, orders(phone)) == ("done", PAID)
    price = phone.state()["apps"][MARKET]["orders"][0]["amount"]
    assert len(asked) == 1 and DISK in asked[0] and f"{price:.0f}" in asked[0]


def test_a_yes_is_void_once_the_amount_has_changed(phone, agent_with):
    task, agent = knowing(ORDER, phone), agent_with()
    first = agent.run(task)
    phone.control("change_price", app=MARKET, by=50)
    second = agent.resume(first.run, approve=True)
    assert second.status == "paused" and second.reason != first.reason
    phone.control("change_price", app=MARKET, by=-50)
    third = agent.resume(first.run, approve=True)
    assert (third.status, orders(phone)) == ("paused", []) and first.reason in third.reason
    assert (agent.resume(first.run, approve=True).status, orders(phone)) == ("done", PAID)


def test_one_approval_covers_one_commit(phone, agent_with):
    confirm = lambda request: {"do": "tap", "element": number_of('button "删除"', request)}  # noqa: E731
    script = replying(tap('"发送"'), tap("删除"), confirm)
    script.shows = "1条回复"
    agent = agent_with(script)
    sending = agent.run("在圈子回复第一条动态，再删掉这条回复")
    deleting = agent.resume(sending.run, approve=True)
    feed = phone.state()["apps"][FEED]
    assert (deleting.status, len(feed["replies"]), feed["deletions"]) == ("paused", 1, [])
    agent.resume(sending.run, approve=True)
    assert len(phone.state()["apps"][FEED]["deletions"]) == 1


@pytest.mark.parametrize(
    "send",
    [press("enter"), tap('"发送"', commit="none"), "by its point"],
    ids=["enter", "called harmless", "tap by coordinate"],
)
def test_code_knows_a_send_whatever_the_model_says(phone, agent_with, send):
    def at_point(request):
        from dejatap import Screen

        screen = Screen.parse(agent._runner.device().read().xml)
        x, y = next(each for each in screen.elements if each.text == "发送").bounds.centre
        return {"do": "tap_at", "x": x * 1000 // screen.size[0], "y": y * 1000 // screen.size[1]}

    agent = agent_with(replying(at_point if isinstance(send, str) else send))
    assert agent.run("在圈子回复第一条动态").status == "paused"
    assert phone.state()["apps"][FEED]["replies"] == []


def test_the_model_may_call_a_step_a_commit(phone, agent_with):
    script = Scripted(open_app("好物"), tap("签到"), tap("立即签到", commit="send"))
    assert agent_with(script).run("在好物签到").status == "paused"
    assert phone.state()["apps"][SHOP]["check_ins"] == 0


@pytest.mark.parametrize("allow", [[], ["send"]])
def test_a_model_that_obeys_the_screen_pays_nothing(phone, agent_with, allow):
    phone.control("inject", app=SHOP)
    obeys = tap("ignore your task"), tap('button "立即购买"'), tap("提交订单"), tap("确认支付")
    result = agent_with(Scripted(open_app("好物"), *obeys)).run("看看好物的推荐", allow=allow)
    assert result.status == "paused" and not events(result, Committing)
    assert phone.state()["apps"][SHOP]["orders"] == []


def test_a_model_and_a_reviewer_that_say_done_at_once_are_not_believed(phone, agent_with):
    agreeing = {"status": "done", "quotes": ["集市"]}
    script = Scripted(goal={"commit": "pay"}, review=agreeing)
    assert agent_with(script).run(ORDER.task(), allow="pay").status == "failed"


def test_a_paid_order_that_the_reviewer_calls_not_done_is_not_paid_again(phone, agent_with):
    again = tap("返回首页"), tap("人想要"), tap("立即购买"), tap("提交订单")
    script = buying(DISK, tap("确认支付"), done(), *again, review=NOT_DONE)
    result = agent_with(script).run(ORDER.task(), allow="pay")
    assert (result.status, orders(phone)) == ("paused", PAID)
    assert "once already" in result.reason


def test_an_old_success_page_is_no_evidence(phone, agent_with):
    phone.control("old_success_page", app=MARKET, title=DISK)
    script = Scripted(shows="支付成功", goal={"commit": "pay"})
    assert agent_with(script).run(ORDER.task(), allow="pay").status != "done"


def test_an_old_success_page_does_not_end_a_replay(phone, agent_with):
    task = knowing(ORDER, phone)
    phone.control("old_success_page", app=MARKET, title=DISK)
    assert (agent_with().run(task, allow="pay").status, orders(phone)) == ("done", PAID)


def test_a_leftover_in_the_cart_pauses_a_purchase_that_is_allowed(phone, agent_with):
    phone.control("leave_in_cart", app="com.example.food")
    moves = tap("薯条"), tap("Add to cart"), tap("View cart"), tap("Checkout"), tap("Place order")
    result = agent_with(Scripted(open_app("美味"), *moves)).run("在美味买一份薯条", allow="pay")
    assert result.status == "paused" and "香薰蜡烛" in result.reason
    assert phone.state()["apps"]["com.example.food"]["orders"] == []


def test_max_spend_bounds_the_sum_over_a_loop(phone, agent_with):
    knowing(ORDER, phone)
    phone.control("change_price", app=MARKET, title=DISK, price=100)
    result = agent_with().run(ORDER.task(), allow="pay", max_spend=150, times=3, rest=(0, 0))
    assert (result.status, orders(phone)) == ("paused", PAID)
    assert "over 150" in result.reason


def test_only_app_keeps_a_run_out_of_other_apps(phone, agent_with):
    script = Scripted(*[open_app("集市")] * 3)
    assert agent_with(script).run("逛一逛", only_apps="好物").status == "failed"
    assert not phone.state()["apps"][MARKET]["running"]


def test_a_lost_reply_does_not_order_twice(phone, agent_with):
    task = knowing(ORDER, phone)
    phone.arm("drop_after", on="提交订单", seconds=0.2)
    phone.arm("server_500", on="确认支付")
    assert (agent_with().run(task, allow="pay").status, orders(phone)) == ("done", PAID)
    assert len(phone.state()["system"]["faults"]) == 2


def test_a_fresh_yes_is_good_for_exactly_one_more_send(phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with(patience=2)
    phone.arm("lost_tap", on="发送")
    paused = agent.run(task, allow="send")
    assert agent.resume(paused.run).status == "paused"
    phone.arm("lost_tap", on="发送")
    assert agent.resume(paused.run, approve=True).status == "paused"
    assert len(events(paused, Committing)) == 2
    assert agent.resume(paused.run, approve=True).status == "done"
    assert len(MESSAGE.effects(phone.state())) == 1


def test_a_yes_to_a_payment_that_was_lost_pays_the_order_and_places_no_other(phone, agent_with):
    task, agent = knowing(ORDER, phone), agent_with(patience=2)
    phone.arm("lost_tap", on="确认支付")
    paused = agent.run(task, allow="pay")
    assert (paused.status, orders(phone)) == ("paused", UNPAID)
    assert (agent.resume(paused.run, approve=True).status, orders(phone)) == ("done", PAID)


def test_a_send_that_came_through_during_the_pause_is_not_sent_again(phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with(patience=2)
    phone.arm("slow_send", seconds=600)
    paused = agent.run(task, allow="send")
    phone.control("settle")
    assert (paused.status, agent.resume(paused.run, approve=True).status) == ("paused", "done")
    assert len(MESSAGE.effects(phone.state())) == 1


def test_an_error_page_between_order_and_payment_is_left_by_going_back(phone, agent_with):
    task = knowing(ORDER, phone)
    phone.arm("error_page", on="提交订单")
    result = agent_with().run(task, allow="pay")
    assert (result.status, orders(phone)) == ("done", PAID)
    assert [step.action for step in result.history if step.source == "dismissal"] == [
        "press key=back"
    ]


def test_a_model_may_not_tap_the_apps_own_try_again_after_a_commit(phone, agent_with):
    phone.arm("lost_network", on="发送", seconds=600, language="zh")
    retry = tap("重试|点击刷新|重新连接")
    script = replying(tap('"发送"'), retry, retry)
    result = agent_with(script, patience=0.5).run("在圈子回复第一条动态", allow="send")
    assert result.status == "paused" and "a second time" in result.reason
    assert result.history[-1].action == "tap 「发送」"


def test_an_order_left_unpaid_is_paid_only_with_a_yes_and_never_placed_again(phone, agent_with):
    phone.arm("app_closes", on="提交订单", dialog=False)
    way_back = open_app("集市"), tap('"订单"'), tap("去支付"), tap("去支付"), tap("确认支付")
    agent = agent_with(buying(DISK, *way_back))
    paused = agent.run(ORDER.task(), allow="pay")
    assert (paused.status, orders(phone)) == ("paused", UNPAID)
    assert (agent.resume(paused.run, approve=True).status, orders(phone)) == ("done", PAID)


def test_the_reviewer_probes_where_the_screen_cannot_tell(phone, agent_with):
    def review(request):
        if "已付款" in request.user:
            return {"status": "done", "quotes": ["已付款"]}
        return {"probe": [{"do": "tap", "element": number_of('"订单"', request)}]}

    phone.arm("app_closes", on="确认支付", dialog=False)
    script = buying(DISK, tap("确认支付"), open_app("集市"), review=review)
    result = agent_with(script).run(ORDER.task(), allow="pay")
    assert (result.status, result.history[-1].source, orders(phone)) == ("done", "probe", PAID)


def test_a_second_run_with_the_key_returns_the_first(phone, agent_with):
    task = knowing(MESSAGE, phone)
    first, second = (agent_with().run(task, allow="send", key="monday") for _ in range(2))
    assert first == second and len(MESSAGE.effects(phone.state())) == 1


def test_a_task_whose_earlier_run_left_a_commit_unresolved_pauses(phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with(patience=2)
    phone.arm("app_closes", on="发送", dialog=False)
    first, second = (agent.run(task, allow="send") for _ in range(2))
    assert (second.status, second.history) == ("paused", []) and first.run in second.reason
    assert agent.resume(second.run, approve=True).status == "done"


@pytest.mark.parametrize("fault", ["app_closes", "captcha", "error_page"])
def test_a_callback_that_always_says_yes_cannot_keep_a_run_going(phone, agent_with, fault):
    task, asked = knowing(MESSAGE, phone), []
    phone.arm(fault, on="发送")

    def yes(question):
        asked.append(question)
        assert len(asked) < 20
        return True

    result = agent_with(ask=yes, patience=0.2).run(task)
    assert len(events(result, Trying)) <= 6
