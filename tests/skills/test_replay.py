"""A replay does the right thing or says that it does not fit."""

import pytest

from dejatap.errors import InputError
from dejatap.skills.files import parse_skills
from dejatap.skills.replay import Finished, Misfit, next_move, overtaken, rejoin, start
from tests.support.trial import FEED, SHOP, TODAY, Trial

WRITTEN = """
format: 1
name: shop-search
app: com.example.shop
says: ["打开好物，搜索{query}", "在好物搜索{query}"]
slots:
  query: {examples: [双肩包]}
steps:
  - open_app: com.example.shop
  - tap: {id: search_bar}
  - type: {text: "{query}", into: {id: search_input}}
  - tap: {text: 搜索}
done_when:
  - shows: 筛选
  - shows: "{query}"
"""


def written(steps, done_when, app=SHOP):
    text = f"{{format: 1, name: a, app: {app}, says: [a], steps: {steps}, done_when: {done_when}}}"
    return parse_skills(text)[0]


def search(trial, query="双肩包"):
    return trial.tap("search_bar").type(query).tap("搜索")


def buy(trial):
    trial.tap(trial.screen.rows()[0].title, "加入购物车", "购物车")
    return trial.tap("去结算", "提交订单", "确认支付")


@pytest.fixture(scope="module")
def learned():
    return search(Trial().open(SHOP)).learn(
        "在好物搜索双肩包", {"query": "双肩包"}, quotes=["筛选"]
    )


@pytest.fixture(params=["written", "learned"])
def searching(request, learned):
    return learned if request.param == "learned" else parse_skills(WRITTEN)[0]


@pytest.fixture(scope="module")
def buying():
    trial = buy(search(Trial().open(SHOP)))
    return trial.learn("在好物买第一个双肩包", {"query": "双肩包"}, quotes=["支付成功"])


@pytest.fixture(scope="module")
def messaging():
    trial = Trial().open(FEED).tap("消息", "张三").type("到了", "input").tap("发送")
    return trial.learn("给张三发消息说到了", {"name": "张三", "message": "到了"}, quotes=["到了"])


def test_a_search_runs_from_the_launcher(searching):
    phone = Trial()
    finished = phone.replay(searching, query="帐篷")
    assert "筛选" in finished.evidence
    assert phone.actions() == ["open_app", "tap", "type", "tap"]


def test_it_starts_from_any_of_its_screens(searching):
    phone = Trial().open(SHOP).tap("search_bar").forget()
    assert isinstance(phone.replay(searching, query="帐篷"), Finished)
    assert phone.actions() == ["type", "tap"]


@pytest.mark.parametrize("old", ["双肩包", "帐篷灯"])
def test_results_for_an_old_query_are_not_results_for_this_one(searching, old):
    phone = search(Trial().open(SHOP), old)
    move = phone.replay(searching, query="帐篷")
    assert isinstance(move, Finished) == (phone.state()["searches"] == [old, "帐篷"])


def test_a_skill_that_began_inside_its_app_opens_it():
    skill = search(Trial().open(SHOP).forget()).learn("搜索双肩包")
    assert isinstance(Trial().open(FEED).replay(skill, query="帐篷"), Finished)


def test_a_missing_value_is_named(learned):
    with pytest.raises(InputError, match="query"):
        start(learned, {}, TODAY)


def test_seeking_tries_both_ways_and_gives_up():
    trial = search(Trial().open(SHOP))
    title = trial.screen.rows()[0].title
    for _ in range(3):
        trial.do("scroll", direction="down")
    skill = written(f"[{{tap: {{text: '{title}'}}, seek: down}}]", "[shows: 商品详情]")
    assert isinstance(trial.replay(skill), Finished)
    absent = written("[{tap: {text: 没有这个}, seek: down}]", "[shows: 商品详情]")
    assert isinstance(trial.back().replay(absent), Misfit)


def test_two_elements_that_fit_are_a_doubt():
    phone = Trial().open(SHOP).forget()
    assert isinstance(phone.replay(written("[tap: {id: item}]", "[shows: 商品详情]")), Misfit)
    assert phone.actions() == []


def test_a_written_choice_that_is_missing_is_not_passed_over():
    skill = written(
        f"[open_app: {SHOP}, tap: {{text: 大号}}, tap: {{text: 签到}}]", "[shows: 每日签到]"
    )
    phone = Trial()
    assert isinstance(phone.replay(skill), Misfit)
    phone.cursor = phone.cursor.but(helped=True)
    assert isinstance(phone.go_on(skill), Finished)


def test_a_written_tap_leaves_a_switch_that_is_already_on():
    phone = Trial().tap("Settings", "Network", "Wi-Fi").forget()
    skill = written("[tap: {text: Wi-Fi}]", "[is_on: {text: Wi-Fi}]", phone.screen.app)
    assert isinstance(phone.replay(skill), Finished)
    assert phone.actions() == []


def test_a_purchase_replays_once_with_other_goods(buying):
    phone = Trial(seed=7)
    assert isinstance(phone.replay(buying, query="帐篷"), Finished)
    (order,) = phone.state()["orders"]
    assert order["payments"] == 1 and "帐篷" in order["items"][0]["title"]


def test_an_earlier_payments_page_is_not_this_ones(buying):
    phone = buy(search(Trial().open(SHOP)))
    assert isinstance(phone.replay(buying, query="双肩包"), Misfit)


def test_it_never_goes_back_over_what_was_added_to_the_cart(buying):
    phone = Trial(version=1)
    phone.replay(buying.model_copy(update={"steps": buying.steps[:6]}), query="帐篷")
    phone.phone.stop(SHOP)
    phone.open(SHOP).go_on(buying)
    assert sum(step.call.describe().count("加入购物车") for step in phone.steps) == 1


def test_an_identical_message_from_before_is_no_evidence(messaging):
    phone = Trial().open(FEED).tap("消息", "张三").type("到了", "input").tap("发送")
    phone.type("到了", "input")
    values = {"name": "张三", "message": "到了"}
    cursor = start(messaging, values, TODAY).but(at=len(messaging.steps) - 1)
    sent = next_move(messaging, cursor, phone.screen, phone.picture).then
    phone.type("别的", "input")
    assert isinstance(next_move(messaging, sent, phone.screen, phone.picture), Misfit)
    assert rejoin(messaging, sent, phone.screen, phone.picture) is None


def test_a_commit_that_the_reasoner_made_is_not_made_again(messaging):
    phone = Trial().open(FEED).tap("消息", "张三")
    cursor = start(messaging, {"name": "张三", "message": "到了"}, TODAY)
    before = phone.type("到了", "input").screen
    phone.cursor = overtaken(messaging, cursor, before, phone.picture)
    phone.tap("发送").go_on(messaging)
    assert len(phone.state()["messages"]) == 1


def healed(phone, skill, **slots):
    """Stands in for the reasoner on the shop's second version."""
    move, helped = phone.replay(skill, **slots), []
    while isinstance(move, Misfit):
        assert len(helped) < 5, move
        helped.append("enter" if phone.screen.shows("取消") else "home_query")
        phone.do("press", key="enter") if helped[-1] == "enter" else phone.tap(helped[-1])
        move = phone.go_on(skill)
    return helped


def test_after_an_update_only_the_changed_steps_need_help_and_only_once(searching):
    phone = Trial(version=2)
    assert set(healed(phone, searching, query="帐篷")) <= {"home_query", "enter"}
    mended = phone.learn("在好物搜索帐篷", mends=searching, bound={"query": "帐篷"})
    assert (mended.name, mended.says) == (searching.name, searching.says)
    assert len(mended.steps) == 4 and mended.steps[2] == searching.steps[2]
    assert healed(Trial(version=2, seed=3), mended, query="水壶") == []


def test_a_mended_skill_keeps_its_slots_and_its_commit(messaging):
    phone, values = Trial(version=2), {"name": "李四", "message": "你好"}
    assert isinstance(phone.replay(messaging, **values), Misfit)
    assert isinstance(phone.tap("私信").go_on(messaging), Finished)
    mended = phone.learn("给李四发消息说你好", mends=messaging, bound=values)
    assert mended.steps[2:] == messaging.steps[2:]
    again = Trial(version=2)
    assert isinstance(again.replay(mended, name="张三", message="早"), Finished)
    assert again.state()["messages"] == [{"to": "张三", "text": "早"}]


def test_a_skill_mended_after_a_late_start_keeps_its_first_steps(learned):
    phone = Trial(version=2).open(SHOP).tap("home_query").forget()
    stale = learned.steps[3].model_copy(update={"tap": learned.steps[1].tap})
    skill = learned.model_copy(update={"steps": [*learned.steps[:3], stale]})
    assert healed(phone, skill, query="帐篷") == ["enter"]
    mended = phone.learn("在好物搜索帐篷", mends=skill, bound={"query": "帐篷"})
    assert mended.steps[:3] == learned.steps[:3] and mended.steps[3].press == "enter"


def test_a_mend_that_would_lose_a_slot_is_not_kept(learned):
    phone = Trial().open(SHOP).tap("search_bar", "水杯")
    assert phone.learn("在好物搜索杯子", mends=learned, bound={"query": "杯子"}) is None
