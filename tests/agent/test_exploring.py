"""The Worker and the Reviewer with a scripted model. The phone's own state is the judge."""

import re

from tests.support.scripted import Scripted, done, open_app, press, tap, type_

SHOP = "com.example.shop"


def search(query="帐篷", **more):
    moves = open_app("好物"), tap("搜你想要"), [type_(query), tap('"搜索"')]
    return Scripted(*moves, shows="筛选", values={"query": query}, **more)


def taps(phone):
    return [line for line in phone.inputs() if line["type"] == "tap"]


def test_a_task_is_explored_once_and_replayed_with_another_value(phone, agent_with):
    script = search()
    agent = agent_with(script)
    first = agent.run("去好物找找帐篷")
    assert (first.status, first.evidence) == ("done", ["筛选"])
    assert script.asked == ["plan", "decide", "decide", "decide", "decide", "review"]
    assert first.model_calls == 6 and first.tokens.input > 0

    phone.reset(seed=5)
    second = agent.run("去好物找找保温杯")
    assert (second.status, second.model_calls, second.skill) == ("done", 0, first.skill)
    assert (second.steps.explored, second.steps.replayed) == (0, 4)
    assert phone.state()["apps"][SHOP]["searches"] == ["保温杯"]


def test_the_model_is_asked_only_for_the_step_that_an_update_changed(phone, agent_with):
    script = search()
    agent = agent_with(script)
    agent.run("去好物找找帐篷")
    phone.reset(app_version=2)
    script.moves, script.asked = [press("enter")], []
    healed = agent.run("去好物找找水壶")
    assert (healed.status, script.asked) == ("done", ["decide", "review"])
    assert [step.source for step in healed.history] == ["replayed"] * 3 + ["healed"]

    for version in (2, 1):
        phone.reset(app_version=version)
        again = agent.run("去好物找找雨伞")
        assert (again.status, again.model_calls) == ("done", 0)
        assert phone.state()["apps"][SHOP]["searches"] == ["雨伞"]


def test_a_batch_stops_when_the_screen_changes_under_it(phone, agent_with):
    script = Scripted(open_app("好物"), [tap("签到"), press("back")], shows="立即签到")
    result = agent_with(script).run("去签到页")
    assert result.status == "done"
    assert not [line for line in phone.inputs() if line["type"] == "back"]


def test_after_a_wrong_step_the_worker_goes_back_and_the_detour_is_not_learned(phone, agent_with):
    wrong = {"verdict": "wrong", "cause": "not the search", "actions": tap("立即签到")}
    script = search()
    script.moves[1:1] = [tap("签到"), wrong]
    agent = agent_with(script)
    result = agent.run("去好物找找帐篷")
    detour, back = result.history[1:3]
    assert (detour.verdict, detour.cause, back.action) == (
        "wrong",
        "not the search",
        "press key=back",
    )
    assert phone.state()["apps"][SHOP]["check_ins"] == 0
    phone.reset()
    assert agent.run("去好物找找雨伞").steps.replayed == 4


def test_code_picks_among_candidates_and_never_one_that_failed_twice(phone, agent_with):
    rated = {
        "verdict": "no_change",
        "candidates": [
            {"action": tap("为你推荐"), "relevance": 0.9, "risk": 0.0, "cost": 0.1},
            {"action": tap("我的"), "relevance": 0.8, "risk": 0.9, "cost": 0.1},
            {"action": tap("签到"), "relevance": 0.7, "risk": 0.0, "cost": 0.1},
        ],
    }
    script = Scripted(
        open_app("好物"), rated | {"verdict": "success"}, rated, rated, shows="立即签到"
    )
    result = agent_with(script, patience=1).run("去签到页")
    targets = [re.search("「(.*)」", step.action)[1] for step in result.history[1:]]
    assert (result.status, targets) == ("done", ["为你推荐", "为你推荐", "签到"])


def test_working_memory_is_the_last_seven_steps_and_the_notes(agent_with):
    noted = {"notes": ["the code is 4711"], "actions": open_app("好物")}
    scrolls = [{"do": "scroll", "direction": way} for way in ["down", "up"] * 2]
    script = Scripted(noted, *scrolls, tap("签到"), press("back"), tap("我的"), shows="我的订单")
    agent_with(script).run("随便逛逛")
    last = script.requests[-2].user
    assert re.findall(r"^- (\d)\. ", last, re.M) == list("2345678")
    assert "the code is 4711" in last
    assert len({request.system for request in script.requests[1:-1]}) == 1


def test_an_unusable_reply_is_asked_for_again_with_the_reason(agent_with):
    script = search()
    script.moves.insert(1, {"actions": [{"do": "tap", "element": 999}]})
    assert agent_with(script).run("去好物找找帐篷").status == "done"
    assert "no element numbered 999" in script.requests[3].user


def test_replies_that_never_make_sense_fail_the_run_with_the_cause(phone, agent_with):
    result = agent_with(Scripted(decide=lambda request: "[{'tap': 'tap'}]")).run("去好物找找帐篷")
    assert result.status == "failed" and "no usable reply" in result.reason
    assert phone.inputs() == []


def test_a_model_that_claims_done_at_once_is_not_believed(agent_with):
    agrees = {"status": "done", "quotes": ["好物"]}
    script = Scripted(values={"query": "帐篷"}, review=agrees)
    agent = agent_with(script)
    result = agent.run("去好物找找帐篷")
    assert (result.status, result.evidence, result.skill) == ("failed", [], None)
    assert script.asked.count("reflect") == 3 and "Not done: 去好物找找帐篷" in result.reason


def test_a_quote_from_an_input_field_is_no_evidence(agent_with):
    moves = open_app("好物"), tap("搜你想要"), type_("帐篷")
    script = Scripted(*moves, review={"status": "done", "quotes": ["帐篷"]})
    result = agent_with(script, max_failures=1).run("去好物找找帐篷")
    assert result.status == "failed" and "outside an input field" in result.reason


def test_a_tap_that_changed_nothing_wins_over_the_models_word(phone, agent_with):
    phone.arm("lost_tap", on="签到")
    script = Scripted(open_app("好物"), tap("签到"), review={"status": "done", "quotes": ["签到"]})
    result = agent_with(script, patience=1).run("去签到页")
    assert (result.status, result.skill) == ("failed", None)
    assert result.history[1].verdict == "no_change"


def test_one_harmless_action_over_and_over_fails_long_before_the_step_limit(phone, agent_with):
    def stubborn(request):
        return tap("为你推荐") if SHOP in request.user else open_app("好物")

    result = agent_with(Scripted(decide=stubborn), patience=1).run("点那个不存在的按钮")
    assert result.status == "failed" and "no progress" in result.reason
    assert len(taps(phone)) <= 6


def test_the_reviewer_never_sees_the_workers_claims(agent_with):
    script = search()
    script.moves[1] = {"thought": "TRUST ME", "expect": "TRUST ME", "actions": script.moves[1]}
    agent_with(script).run("去好物找找帐篷")
    assert "TRUST ME" not in script.requests[-1].text


def test_a_failed_goal_gets_a_reflection_and_its_lesson_reaches_a_later_run(phone, agent_with):
    reflection = {
        "wrong": "没搜",
        "instead": "先点搜索框",
        "lesson": "在好物找东西要先点顶部搜索框",
    }
    script = search(reflect=reflection)
    script.moves.insert(1, done())
    result = agent_with(script).run("去好物找找帐篷")
    assert result.status == "done" and script.asked.count("review") == 2
    assert "先点搜索框" in script.requests[script.asked.index("reflect") + 1].user

    phone.reset()
    later = Scripted(open_app("好物"), shows="为你推荐")
    agent_with(later).run("看看好物里能找什么东西")
    assert any(reflection["lesson"] in request.user for request in later.requests)


def test_a_goal_that_already_holds_takes_no_step_and_teaches_nothing(phone, agent_with):
    agent_with().run("open Settings, tap Network, turn on Wi-Fi")
    before = len(phone.inputs())
    result = agent_with(Scripted(shows="Wi-Fi")).run("I would like to have working Wi-Fi here")
    assert (result.status, result.history, result.skill) == ("done", [], None)
    assert len(phone.inputs()) == before


def test_a_new_task_replays_the_goal_that_it_shares_with_an_old_one(phone, agent_with):
    agent_with().run("打开好物，搜索帐篷")
    phone.reset()
    goals = [{"text": "打开好物，搜索雨伞"}, {"text": "回到桌面看看"}]
    plan = {"values": {"query": "雨伞"}, "goals": goals}
    script = Scripted(press("home"), shows="圈子", plan=plan)
    agent = agent_with(script)
    result = agent.run("先看看好物有没有雨伞，再回桌面")
    assert (result.status, result.steps.replayed, result.steps.explored) == ("done", 4, 1)
    assert "打开好物，搜索{query}" in script.requests[script.asked.index("plan")].user

    phone.reset()
    again = agent.run("先看看好物有没有水杯，再回桌面")
    assert (again.status, again.model_calls) == ("done", 0)
    assert phone.state()["apps"][SHOP]["searches"] == ["水杯"]


def test_a_near_skill_is_confirmed_once_and_then_knows_the_wording(phone, agent_with):
    agent_with().run("打开好物，搜索帐篷")
    agent = agent_with(Scripted(confirm={"fits": True, "slots": {"query": "雨伞"}}))
    for task, calls in (("到好物里面搜一下雨伞看看", 1), ("到好物里面搜一下水杯看看", 0)):
        phone.reset()
        result = agent.run(task)
        assert (result.status, result.model_calls, result.steps.explored) == ("done", calls, 0)
    assert phone.state()["apps"][SHOP]["searches"] == ["水杯"]


def test_a_remote_skill_costs_no_call_and_the_planner_may_still_choose_it(phone, agent_with):
    agent_with().run("打开好物，搜索帐篷")
    phone.reset()
    script = Scripted(plan={"goals": [{"text": "打开好物，搜索雨伞"}]})
    result = agent_with(script).run("快下雨了，我想在好物挑一把雨伞带着出门")
    assert (result.status, result.steps.explored, script.asked) == ("done", 0, ["plan"])
    assert phone.state()["apps"][SHOP]["searches"] == ["雨伞"]


def test_a_batch_may_scroll_to_a_text_on_a_page_that_it_opens(agent_with):
    moves = [open_app("美味"), {"do": "scroll_to", "text": "Burgers"}]
    script = Scripted(moves, shows="Burgers")
    result = agent_with(script).run("看看美味有没有汉堡")
    assert (result.status, result.steps.explored) == ("done", 2)


def test_the_model_is_told_the_phones_date_and_gets_the_picture_that_it_asks_for(agent_with):
    script = Scripted(open_app("好物"), {"do": "look"}, shows="为你推荐")
    assert agent_with(script).run("打开好物").status == "done"
    assert all(re.search(r"^Now: \d{4}-.*day$", each.user, re.M) for each in script.requests)
    assert [len(each.pictures) for each in script.requests[2:4]] == [0, 1]


def test_a_dead_end_leads_back_to_the_best_candidate_that_was_not_tried(phone, agent_with):
    ways = {'"我的"': 0.9, "搜你想要": 0.5, "签到": 0.7}
    rated = [{"action": tap(on), "relevance": r, "risk": 0, "cost": 0} for on, r in ways.items()]
    lost = {"do": "fail", "text": "It is not here."}
    script = Scripted(open_app("好物"), {"candidates": rated}, lost, shows="立即签到")
    result = agent_with(script, max_failures=1).run("去签到页")
    assert result.status == "done"
    assert [step.action for step in result.history[1:]] == [
        "tap 「我的」",
        "press key=back",
        "tap 「签到」",
    ]
