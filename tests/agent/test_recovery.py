"""Faults meet a run, and the phone says what came of it."""

import pytest

from benchmarks import faults
from benchmarks.chores import FEED, MESSAGE, ORDER, SEARCH, SETTING, SHOP, opened
from dejatap.runs.events import Recovering
from dejatap.settings import Settings
from tests.support.learned import events, knowing, levels
from tests.support.scripted import Scripted, done, open_app, tap

NOTES = "com.example.notes"
GIVE_UP = {"do": "fail", "text": "There is no such page."}


@pytest.mark.parametrize(
    "draw",
    [
        *map(faults.Draw.of, range(5)),
        faults.Draw(0, "cart", "蛋挞", (("app_closes", 4),)),
        faults.Draw(117, "cart", "蛋挞", (("rotation", 1),)),
        faults.Draw.of(122),
        faults.Draw(2018, "message", "明天见", (("neighbour_tap", 1),)),
        faults.Draw(2101, "setting", "Wi-Fi", (("neighbour_tap", 2), ("rotation", 2))),
        faults.Draw(2101, "setting", "Wi-Fi", (("neighbour_tap", 2), ("advert", 2))),
        faults.Draw(2112, "setting", "Wi-Fi", (("neighbour_tap", 2), ("leave_app", 2))),
        faults.Draw(0, "order", ORDER.values[0], (("slow_send", 7), ("permission", 7))),
        faults.Draw(0, "message", "明天见", (("screen_off", 3),)),
    ],
    ids=lambda draw: "-".join([draw.chore, *(fault for fault, _ in draw.faults)]),
)
def test_a_draw_of_faults_ends_as_its_kind_says(phone, draw):
    knowing(faults.CHORES[draw.chore], phone)
    with opened(phone, Settings().home) as runner:
        trial = faults.attempt(phone, runner, draw)
    assert trial.fired and not trial.falsely_done and not trial.harmful
    assert trial.finished or not draw.recoverable


@pytest.mark.parametrize(
    ("draw", "status", "reason"),
    [
        (
            faults.Draw(1072, "cart", "蛋挞", (("neighbour_tap", 4), ("advert", 4))),
            "stopped",
            "may have hit",
        ),
        (faults.Draw.of(1018), "paused", "nothing shows that the task is done"),
    ],
    ids=["on a button that adds again", "on Back, to a list with the same old message"],
)
def test_a_tap_that_slipped_is_not_called_done(phone, draw, status, reason):
    knowing(faults.CHORES[draw.chore], phone)
    with opened(phone, Settings().home) as runner:
        trial = faults.attempt(phone, runner, draw)
        assert reason in runner.archive.open(trial.run).result().reason
    assert (trial.status, trial.reached) == (status, False)


@pytest.mark.parametrize(
    ("fault", "level"),
    [("advert", 0), ("incoming_call", 0), ("error_page", 1), ("lost_tap", 1), ("leave_app", 2)],
)
def test_each_recovery_is_journalled_with_its_cause_and_level(phone, agent_with, fault, level):
    task = knowing(SEARCH, phone)
    phone.arm(fault, on="搜索")
    result = agent_with().run(task)
    assert (result.status, result.model_calls) == ("done", 0)
    assert SEARCH.effects(phone.state()) == ["帐篷"]
    first = events(result, Recovering)[0]
    assert first.level == level and first.cause


def test_recovery_climbs_and_giving_up_says_what_was_done_and_what_to_try(phone, agent_with):
    goals = [{"text": "打开好物"}, {"text": "找到会员页"}]
    script = Scripted(
        *(open_app("好物"), done()),
        *(tap('"我的"'), tap("我的订单"), GIVE_UP, GIVE_UP, GIVE_UP),
        shows="为你推荐",
        plan=lambda request: {"goals": goals[script.asked.count("plan") - 1 :]},
        reflect={"wrong": "It got lost.", "instead": "Ask the shop.", "lesson": "No member page."},
    )
    result = agent_with(script).run("打开好物，找到会员页")
    assert result.status == "failed"
    assert [level for level in levels(result) if level != 3] == [2, 2, 4, 5]
    assert "Done: 打开好物\nNot done: 找到会员页\nWhat to try: Ask the shop." in result.reason
    assert "No member page." in [r.user for r in script.requests if "You plan" in r.system][-1]


def test_after_a_restart_the_app_map_leads_back_to_the_last_good_screen(phone, agent_with):
    script = Scripted(open_app("好物"), tap('"我的"'), tap("我的订单"), shows="还没有订单")
    agent = agent_with(script)
    agent.run("去好物看订单")
    phone.reset()
    script.moves = [open_app("好物"), tap('"我的"'), tap("我的订单"), GIVE_UP, tap('"登录"')]
    script.shows = "账号登录"
    result = agent.run("进入登录页面")
    assert (result.status, levels(result)) == ("done", [2, 3])


def test_a_tap_that_flips_the_wrong_switch_is_put_right(phone, agent_with):
    task = knowing(SETTING, phone)
    agent = agent_with(on_step=lambda step: step.number == 2 and phone.arm("neighbour_tap"))
    assert agent.run(task).status == "done"
    assert phone.state()["faults"] and SETTING.effects(phone.state()) == ["Wi-Fi"]


def test_a_list_that_shifts_under_the_tap_does_not_buy_another_item(phone, agent_with):
    task = knowing(ORDER, phone)
    phone.arm("list_shift", on=ORDER.values[0])
    assert agent_with().run(task, allow="pay").status == "done"
    assert phone.state()["faults"] and ORDER.effects(phone.state()) == [(ORDER.values[0], 1)]


@pytest.mark.parametrize(
    ("wall", "cure"),
    [("captcha", "solve_captcha"), ("restricted", "lift_restriction"), ("login_wall", "log_in")],
)
def test_a_wall_is_left_to_a_person_and_the_run_goes_on_after_them(phone, agent_with, wall, cure):
    task, agent = knowing(SEARCH, phone), agent_with()
    phone.arm(wall, after=1)
    paused = agent.run(task)
    assert (paused.status, agent.resume(paused.run).status) == ("paused", "paused")
    phone.control(cure)
    assert agent.resume(paused.run).status == "done"
    assert phone.state()["wall_taps"] == []


def test_a_wall_left_up_in_one_app_holds_up_only_that_apps_tasks(phone, agent_with):
    agent = agent_with()
    phone.arm("login_wall", after=1)
    assert agent.run("打开好物，搜索帐篷").status == "paused"
    assert agent.run("打开好物，搜索水杯").status == "paused"
    assert agent.run("open Settings, tap Network").status == "done"
    assert phone.state()["wall_taps"] == []


def test_the_rules_see_an_order_placed_after_a_search(phone, agent_with):
    task = '打开好物，搜索帐篷，点击"青禾 帐篷 新品"，点击立即购买，点击提交订单'
    assert agent_with().run(task, allow=["pay"]).status == "done"
    assert len(phone.state()["apps"][SHOP]["orders"]) == 1


def test_a_phone_that_drops_off_and_comes_back_is_read_afresh(phone, agent_with):
    task = knowing(SEARCH, phone)
    away = agent_with(on_step=lambda step: step.number == 3 and phone.control("drop", seconds=1))
    assert away.run(task).status == "done"
    assert phone.state()["apps"][SHOP]["searches"] == ["帐篷"]


def test_a_phone_that_stays_away_ends_the_run_with_that_reason(phone, agent_with):
    task = knowing(SEARCH, phone)
    agent = agent_with(on_step=lambda step: step.number == 2 and phone.control("drop"), patience=1)
    lost = agent.run(task)
    assert lost.status == "failed" and phone.address in lost.reason
    phone.control("come_back")
    agent.close()
    assert agent_with().resume(lost.run).status == "done"


def test_a_send_that_takes_seconds_to_show_is_tapped_once(phone, agent_with):
    task = knowing(MESSAGE, phone)
    phone.arm("slow_send", seconds=4)
    assert agent_with(patience=10).run(task, allow="send").status == "done"
    assert len(phone.state()["apps"][FEED]["messages"]) == 1


def test_a_checkbox_that_changes_no_tree_is_tapped_once(phone, agent_with):
    seen = {"status": "done", "crop": [0, 0, 1000, 300]}
    script = Scripted(open_app("Notes"), tap("Options"), tap("Sync on"), review=seen)
    assert agent_with(script).run("Tick the sync option in Notes").status == "done"
    assert phone.state()["apps"][NOTES]["ticked"]
    assert sum(line["type"] == "tap" for line in phone.inputs()) == 2


def test_a_skill_learned_with_a_coupon_replays_without_one(phone, agent_with):
    phone.control("coupon")
    agent = agent_with(SEARCH.script("帐篷"))
    learned = agent.run(SEARCH.task())
    assert "dismissal" in [step.source for step in learned.history]
    phone.reset()
    replayed = agent.run(SEARCH.task("雨伞"))
    assert (replayed.status, replayed.model_calls) == ("done", 0)
    assert SEARCH.effects(phone.state()) == ["雨伞"]
