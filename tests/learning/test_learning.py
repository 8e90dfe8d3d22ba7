"""What is learned from a run is what the run needed, and it serves other values."""

from datetime import date

import pytest

from dejatap.learning import learn_plan
from dejatap.sim.apps.notes import PIN
from dejatap.sim.apps.shop import PASSWORD
from dejatap.skills.files import dump_skill
from dejatap.skills.replay import Finished, Misfit
from dejatap.skills.replay.seeing import items_of
from tests.support.trial import FEED, FOOD, GAME, NOTES, SHOP, Trial


def kinds(skill):
    return [step.kind for step in skill.steps]


def search(trial, query="双肩包"):
    return trial.tap("search_bar").type(query).tap("搜索")


def first_row(trial, place=0):
    return trial.screen.rows()[place]


def price_in(option):
    return float(option.replace("| ", "").split("¥")[1].split()[0])


def cheapest(judge):
    return min(range(len(judge.options)), key=lambda n: price_in(judge.options[n]))


def test_a_search_serves_another_query_on_another_phone():
    skill = search(Trial().tap("好物")).learn(
        "在好物搜索双肩包", {"query": "双肩包"}, quotes=["筛选"]
    )
    assert skill.says == ["在好物搜索{query}"]
    assert kinds(skill) == ["open_app", "tap", "type", "tap"]
    assert "双肩包" not in dump_skill(skill.model_copy(update={"slots": {}}))
    phone = Trial(seed=5, size=(720, 1280))
    assert isinstance(phone.replay(skill, query="帐篷"), Finished)
    assert phone.state()["searches"] == ["帐篷"]


@pytest.mark.parametrize("earlier", ["雨伞", "双肩包"])
def test_a_search_bar_is_not_known_by_the_query_that_it_happened_to_show(earlier):
    skill = search(search(Trial().open(SHOP), earlier).forget()).learn("在好物搜索双肩包")
    phone = search(Trial(seed=2).open(SHOP), "台灯")
    assert isinstance(phone.replay(skill, query="水壶"), Finished)
    assert phone.state()["searches"] == ["台灯", "水壶"]


def test_digits_in_quotes_make_a_slot_that_takes_any_text():
    skill = search(Trial().open(SHOP), "007").learn("在好物搜索“007”", {"query": "007"})
    assert skill.slots["query"].type == "text"


def test_with_no_planner_typed_text_from_the_task_is_the_slot():
    skill = search(Trial().open(SHOP)).learn("在好物搜索双肩包")
    assert skill.says == ["在好物搜索{query}"]
    assert isinstance(Trial(seed=2).replay(skill, query="水壶"), Finished)


def test_a_value_that_no_step_used_stays_in_the_wording():
    trial = search(Trial().open(SHOP))
    skill = trial.learn(
        "在好物搜索双肩包，预算200", {"query": "双肩包", "most": "200", "app": "好物"}
    )
    assert skill.says == ["在好物搜索{query}，预算200"]


def test_detours_dead_steps_and_dismissals_are_left_out():
    trial = Trial().open(SHOP).tap("签到").back().tap("banner", verdict="no_change")
    trial.phone.arm("permission")
    search(trial.tap("permission_deny_button", source="dismissal"))
    skill = trial.learn("在好物搜索双肩包")
    assert kinds(skill) == ["open_app", "tap", "type", "tap"]
    assert isinstance(Trial().replay(skill, query="帐篷"), Finished)


def test_a_visit_that_the_task_asks_for_is_no_detour():
    trial = search(Trial().open(SHOP).tap("签到").back())
    assert kinds(trial.learn("先看看签到，再搜索双肩包")).count("press") == 1


def test_a_checkbox_that_the_tree_does_not_show_is_tapped_once():
    skill = Trial().open(NOTES).tap("Options", "sync_box").learn("Tick the sync box")
    phone = Trial()
    assert isinstance(phone.replay(skill), Finished)
    assert phone.state()["ticked"]


def test_a_switch_is_set_and_not_toggled():
    skill = Trial().tap("Settings", "Network", "Wi-Fi").learn("Turn on Wi-Fi", {"what": "Wi-Fi"})
    assert kinds(skill) == ["open_app", "tap", "set_on"]
    phone = Trial()
    for _ in range(2):
        assert isinstance(phone.forget().replay(skill, what="Wi-Fi"), Finished)
        assert phone.state()["switches"]["Wi-Fi"]
    assert phone.actions() == []


def test_a_menu_item_that_the_rest_depends_on_is_no_slot():
    trial = Trial().tap("Settings", "Network", "Wi-Fi")
    skill = trial.learn("Open Network and turn on Wi-Fi", {"page": "Network"})
    assert skill.slots == {}


def test_scrolling_becomes_seeking_the_row_of_the_value():
    trial = Trial().open(FOOD).tap("Burgers").scroll_to("板烧鸡腿堡")
    trial.tap("板烧鸡腿堡", "Add to cart")
    skill = trial.learn("Add 板烧鸡腿堡 to the cart", {"dish": "板烧鸡腿堡"})
    assert "scroll" not in kinds(skill)
    dish = first_row(Trial().open(FOOD).tap("Burgers"), 1).title
    for wanted in (dish, "板烧鸡腿堡"):
        phone = Trial(size=(720, 1280))
        assert isinstance(phone.replay(skill, dish=wanted), Finished)
        assert [item["title"] for item in phone.state()["cart"]] == [wanted]
    phone = Trial()
    assert isinstance(phone.replay(skill, dish="板烧鸡"), Misfit)
    assert phone.state()["cart"] == []


def test_a_message_goes_to_the_name_given_and_never_to_a_longer_one():
    trial = Trial().open(FEED).tap("消息", "张三").type("到了", "input").tap("发送")
    skill = trial.learn("给张三发消息说到了", {"name": "张三", "message": "到了"}, quotes=["到了"])
    assert skill.commits == ("send",)
    phone = Trial()
    for _ in range(2):
        assert isinstance(phone.replay(skill, name="李四", message="好的"), Finished)
    assert phone.state()["messages"] == [{"to": "李四", "text": "好的"}] * 2
    elsewhere = Trial().open(FEED).tap("消息", "张三丰")
    assert isinstance(elsewhere.replay(skill, name="张三", message="好的"), Misfit)
    assert elsewhere.state()["messages"] == []


def test_a_result_is_never_the_old_item():
    trial = search(Trial().open(SHOP))
    title = first_row(trial, 1).title
    skill = trial.tap(title).learn("在好物搜索双肩包并看看详情", {"query": "双肩包"})
    phone = Trial()
    phone.replay(skill, query="帐篷")
    assert title not in phone.state()["viewed"]


def test_a_result_asked_for_by_its_place_is_found_by_its_place():
    trial = search(Trial().open(SHOP))
    trial.tap(first_row(trial, 1).title)
    skill = trial.learn("在好物搜索双肩包，打开第2个商品", {"query": "双肩包", "place": "2"})
    phone = Trial(seed=3)
    assert isinstance(phone.replay(skill, query="帐篷", place="3"), Finished)
    assert phone.state()["viewed"] == [first_row(phone.back(), 2).title]


@pytest.fixture(scope="module")
def choosing():
    trial = search(Trial().open(SHOP))
    trial.do("tap", first_row(trial, 2).title, choose="最便宜的双肩包")
    return trial.learn("在好物打开最便宜的双肩包", {"query": "双肩包"}, quotes=["商品详情"])


def test_a_judgment_is_asked_anew_over_rows_beyond_the_screen(choosing):
    phone = Trial(seed=4)
    assert isinstance(phone.replay(choosing, cheapest, query="帐篷"), Finished)
    (asked,) = phone.asked
    assert asked.question == "最便宜的帐篷"
    assert len(asked.options) == len(set(asked.options)) > len(phone.back().screen.rows())
    assert phone.state()["viewed"] == [asked.options[cheapest(asked)].split(" | ")[0]]


def test_rows_of_earlier_rounds_are_not_offered(choosing):
    title = first_row(search(Trial().open(SHOP))).title
    phone = Trial()
    phone.replay(choosing, lambda judge: 0, [title], query="双肩包")
    assert phone.state()["viewed"] not in ([], [title])


@pytest.mark.parametrize("answer", [None, -1, 999, True, "0"])
def test_a_judgment_that_names_no_row_taps_none(choosing, answer):
    phone = Trial()
    assert isinstance(phone.replay(choosing, lambda judge: answer, query="帐篷"), Misfit)
    assert phone.state()["viewed"] == []


@pytest.mark.parametrize("returns", [True, False])
def test_like_steps_over_rows_become_a_loop_with_its_count_as_a_slot(returns):
    trial = search(Trial().open(SHOP))
    for place in range(3):
        trial.tap(first_row(trial, place).title)
        if returns or place < 2:
            trial.back()
    skill = trial.learn("搜索双肩包，查看前3个商品详情", {"query": "双肩包", "count": "3"})
    assert skill.says == ["搜索{query}，查看前{count}个商品详情"]
    phone = Trial(seed=1)
    assert isinstance(phone.replay(skill, query="帐篷", count="9"), Finished)
    viewed = phone.state()["viewed"]
    assert len(viewed) == len(set(viewed)) == 9


def test_a_reply_is_composed_anew():
    trial = Trial().open(FEED).tap("消息", "张三")
    trial.do("type", "input", text="好的，明天见", compose="给张三的礼貌回复").tap("发送")
    skill = trial.learn("礼貌地回复张三", {"name": "张三"})
    assert "明天见" not in dump_skill(skill)
    phone = Trial()
    assert isinstance(phone.replay(skill, lambda judge: "收到", name="李四"), Finished)
    assert phone.asked[0].question == "给李四的礼貌回复"
    assert phone.state()["messages"] == [{"to": "李四", "text": "收到"}]


def test_what_was_read_is_read_again_before_it_is_typed():
    trial = Trial().open(SHOP).tap("我的")
    trial.do("read", name="balance", question="余额是多少？", value="2680.50")
    trial.open(NOTES).tap("New note").type("余额 2680.50").back().tap("Save")
    skill = trial.learn("把好物的余额记到便签里")
    assert "2680" not in dump_skill(skill)
    phone = Trial()
    assert isinstance(phone.replay(skill, lambda judge: "17"), Finished)
    assert "余额 17" in str(phone.state()["notes"])


def test_a_question_ends_in_a_read_and_keeps_no_answer():
    trial = Trial().open(SHOP).tap("我的")
    skill = trial.learn("好物余额是多少", question="余额是多少？", quotes=["账户余额 ¥2680.50"])
    assert "2680" not in dump_skill(skill)
    assert Trial().replay(skill, lambda judge: 12.5).answer == 12.5


def test_what_a_callers_action_returned_is_a_variable():
    trial = Trial().open(NOTES).tap("New note")
    trial.do("one_time_code", sender="bank", returned="493817").type("493817")
    skill = trial.learn("Note the code from bank", {"sender": "bank"})
    assert "493817" not in dump_skill(skill)
    assert skill.steps[2].call.args == {"sender": "{sender}"}


def test_tomorrow_is_worked_out_on_each_run():
    trial = Trial().open(NOTES).tap("New note").type("6月2日 开会")
    skill = trial.learn("记下明天开会", {"day": "明天"})
    phone = Trial()
    assert isinstance(phone.replay(skill, today=date(2025, 12, 31), day="明天"), Finished)
    assert phone.state()["fields"]["body"] == "1月1日 开会"


def test_a_password_is_stored_nowhere_and_still_reaches_the_field():
    trial = Trial().open(SHOP).tap("我的", "登录").type("sam", "account_input")
    trial.type(PASSWORD, "password_input").tap("login_button")
    skill = trial.learn(f"用账号 sam 密码 {PASSWORD} 登录好物")
    assert PASSWORD not in dump_skill(skill)
    phone = Trial(secrets={"{secret:PASSWORD}": PASSWORD})
    assert isinstance(
        phone.replay(skill, **{next(n for n in skill.slots if n != "PASSWORD"): "ann"}), Finished
    )
    assert phone.state()["account"] == "ann"


def test_taps_on_a_pin_pad_become_one_secret():
    skill = Trial().open(NOTES).tap("Vault", *PIN).learn("Open the vault")
    assert kinds(skill) == ["open_app", "tap", "enter_pin"]
    assert skill.slots["PIN"].secret


def test_steps_on_a_blind_screen_are_found_again_by_their_picture():
    trial = Trial().open(GAME)
    for label in ("每日奖励", "领取"):
        left, top, right, bottom = trial.phone.where(label)
        width, height = trial.screen.size
        trial.do("tap_at", x=500 * (left + right) // width, y=500 * (top + bottom) // height)
    skill = trial.learn("领取每日奖励")
    phone = Trial()
    assert isinstance(phone.replay(skill), Finished)
    assert phone.state()["rewards"] == 1
    dark = Trial()
    dark.picture = Trial().picture
    assert isinstance(dark.replay(skill), Misfit)
    assert "tap_at" not in dark.actions()


def test_signs_hold_no_counter():
    trial = Trial().open(SHOP).tap("签到", "立即签到")
    skill = trial.learn("好物签到", quotes=["我的积分 125", "今日已签到"])
    assert not any(
        character.isdigit() for sign in skill.done_when for character in sign.shows or ""
    )
    assert isinstance(Trial().replay(skill), Finished)


def test_a_run_with_no_step_teaches_nothing():
    assert Trial().learn("Stay here") is None


def test_a_plan_has_slots_in_its_goals():
    goals = ["在好物搜索帐篷", "把最低价记到{便签}"]
    plan = learn_plan("查帐篷的最低价并记下", goals, {"query": "帐篷", "app": "好物"})
    assert plan.says == ["查{query}的最低价并记下"]
    assert plan.goals == ["在好物搜索{query}", "把最低价记到{{便签}}"]
    assert learn_plan("记下明天的天气", ["查6月2日的天气", "记下来"], {"day": "明天"}) is None


def test_rows_that_a_model_chose_by_counting_become_a_loop():
    phone = Trial().open(SHOP).forget()
    for place in range(3):
        if place:
            phone.back()
        phone.do("tap", items_of(phone.screen)[place].element, choose=f"第{place + 1}个商品")
    skill = phone.learn("查看前3个商品详情", {"count": "3"})
    other = Trial(seed=4).open(SHOP)
    assert isinstance(other.replay(skill, count="5"), Finished)
    assert len(set(other.state()["viewed"])) == 5


def test_a_tab_that_a_model_chose_is_chosen_among_the_tabs_again():
    phone = Trial().open(FOOD).forget()
    phone.do("tap", "Drinks", choose="the category of the dish")
    skill = phone.learn("show the category that cola is in")
    other = Trial(seed=2).open(FOOD)
    other.replay(skill, judge=lambda judge: judge.options.index("Drinks"))
    assert other.actions()[-1] == "tap" and other.steps[-1].call.target.label == "Drinks"


def test_a_chosen_post_is_found_again_after_its_age_and_likes_have_changed():
    phone = Trial().open(FEED).forget()
    phone.do("tap", items_of(phone.screen)[1].element, choose="a cheerful post")
    skill = phone.learn("open a cheerful post")
    other = Trial(seed=2).open(FEED)

    def judge(question):
        other.phone.control("age_feed", minutes=30, new_posts=0)
        return 0

    assert isinstance(other.replay(skill, judge), Finished)
