"""What spares a first run its calls, and that none of it costs a wrong step."""

import re

from tests.support.scripted import Scripted, open_app, press, tap, type_

SHOP = "com.example.shop"


def by_label(label):
    return {"do": "tap", "label": label}


def test_a_first_run_costs_one_call_more_than_its_steps(phone, agent_with):
    moves = open_app("好物"), tap("搜你想要"), type_("帐篷"), tap('"搜索"')
    script = Scripted(*moves, shows="筛选", values={"query": "帐篷"}, brisk=True)
    assert agent_with(script).run("去好物找找帐篷").status == "done"
    assert script.asked == ["plan", "decide", "decide", "decide", "review"]
    assert phone.state()["apps"][SHOP]["searches"] == ["帐篷"]


def test_a_step_wrongly_called_the_last_is_no_failed_try(agent_with):
    early = {"actions": open_app("好物"), "last": True}
    script = Scripted(early, tap("签到"), shows="立即签到", brisk=True)
    result = agent_with(script, max_failures=1).run("去签到页")
    assert (result.status, script.asked) == ("done", ["plan", "review", "decide", "review"])


def test_a_batch_names_targets_on_unseen_screens_and_is_learned(phone, agent_with):
    batch = [open_app("好物"), by_label("签到"), by_label("立即签到")]
    script = Scripted(batch, shows="已签到", brisk=True)
    agent = agent_with(script)
    assert (agent.run("去好物签到").status, script.asked) == ("done", ["plan", "review"])
    phone.reset()
    assert agent.run("去好物签到").model_calls == 0
    assert phone.state()["apps"][SHOP]["check_ins"] == 1


def test_a_batch_stops_at_the_first_target_that_is_not_there(phone, agent_with):
    batch = [open_app("好物"), by_label("签"), press("back"), by_label("签到")]
    script = Scripted({"actions": batch, "last": True}, tap("签到"), shows="立即签到", brisk=True)
    result = agent_with(script).run("去签到页")
    assert (len(result.history), script.asked) == (2, ["plan", "decide", "review"])
    assert "「签」 was not done" in script.requests[1].user


def test_a_way_that_another_task_took_is_one_action(phone, agent_with):
    script = Scripted(
        open_app("好物"), tap('"我的"'), tap("我的订单"), shows="还没有订单", brisk=True
    )
    agent = agent_with(script)
    assert agent.run("看看好物的订单").status == "done"
    phone.reset()
    script.moves, script.asked = [open_app("好物"), {"do": "follow_way", "way": 1}], []
    result = agent.run("有没有买过什么东西")
    assert (result.status, len(result.history)) == ("done", 3)
    assert script.asked == ["plan", "decide", "review"]
    assert re.search(r"after tap 我的: .*我的订单", script.requests[-3].user)
