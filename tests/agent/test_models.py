"""Whole tasks with scripted models that answer, and err, as real ones do."""

import json

import pytest

from tests.support.endpoint import Endpoint, Error
from tests.support.scripted import PURPOSES, Scripted, open_app, purpose_of, tap, type_
from tests.support.sight import point_of

SHOP, FEED = "com.example.shop", "com.example.feed"
TASK = "去好物找找帐篷"
SEARCH = [
    ("open", "好物"),
    ("tap", {"id": "search_bar"}),
    ("type", "帐篷"),
    ("tap", {"text": "搜索"}),
]


def search(query="帐篷"):
    moves = open_app("好物"), tap("搜你想要"), type_(query), tap('"搜索"')
    return Scripted(*moves, shows="筛选", values={"query": query})


def searches(phone):
    return phone.state()["apps"][SHOP]["searches"]


def qwen(kind, value):
    arguments = {
        "open": {"action": "open", "text": value},
        "tap": {"action": "click", "coordinate": value},
        "type": {"action": "type", "text": value},
        "finish": {"action": "terminate", "status": "success"},
    }[kind]
    call = json.dumps({"name": "mobile_use", "arguments": arguments})
    return f"Thought: On we go.\nAction: {kind}\n<tool_call>\n{call}\n</tool_call>"


def autoglm(kind, value):
    call = {
        "open": f'do(action="Launch", app="{value}")',
        "tap": f'do(action="Tap", element={value})',
        "type": f'do(action="Type", text="{value}")',
        "finish": 'finish(message="好了")',
    }[kind]
    return f"<think>继续。</think><answer>{call}</answer>"


class PhoneModel:
    """Takes its moves in its own format. With no `general` script, it writes no JSON at all."""

    def __init__(self, phone, words, moves, general=None):
        self.phone, self.words, self.moves, self.general = phone, words, list(moves), general

    def __call__(self, request):
        if request.system.startswith(tuple(PURPOSES)):
            return self.general(request) if self.general else self.words("open", "好物")
        assert len(request.pictures) == 1
        kind, value = self.moves.pop(0) if self.moves else ("finish", "")
        return self.words(kind, point_of(self.phone, **value) if isinstance(value, dict) else value)


FORMATS = pytest.mark.parametrize(
    ("name", "words"), [("Qwen3-VL-4B-Instruct", qwen), ("AutoGLM-Phone-9B", autoglm)]
)


def test_wrapped_replies_cost_no_further_call(phone, agent_with):
    script = search()
    wrappings = iter(
        [
            '<think>maybe {"tap": 2}</think>```json\nREPLY\n```',
            "REPLY</answer>",
            "<|begin_of_box|>REPLY<|end_of_box|>",
        ]
        * 3
    )
    result = agent_with(lambda r: next(wrappings).replace("REPLY", json.dumps(script(r)))).run(TASK)
    assert (result.status, result.model_calls, searches(phone)) == ("done", 7, ["帐篷"])


def test_a_reply_with_bare_quotes_types_no_fragment(phone, agent_with):
    script = search('他说"好"了')
    script.moves.insert(2, '{"actions": [{"do": "type", "text": "他说"好"了"}]}')
    assert agent_with(script).run('去好物找找他说"好"了').status == "done"
    assert searches(phone) == ['他说"好"了']
    assert "他说" not in [given["text"] for given in phone.inputs()]


def test_empty_replies_fail_the_run_with_the_cause(phone, agent_with):
    result = agent_with(lambda request: "").run(TASK)
    assert (result.status, result.model_calls, phone.inputs()) == ("failed", 3, [])
    assert "empty" in result.reason


def test_a_rate_limit_is_waited_out_aloud_and_repeats_no_step(phone, cli, monkeypatch):
    waits = []
    monkeypatch.setattr("dejatap.reasoning.models.link.sleep", waits.append)
    script = search()
    script.moves[2:2] = [Error(429, "Slow down", headers={"Retry-After": 2})] * 3
    with Endpoint(script) as endpoint:
        monkeypatch.setenv("DEJATAP_BASE_URL", endpoint.url)
        ran = cli("run", TASK, "--device", phone.address, "--model", "scripted")
    assert (ran.returncode, waits, searches(phone)) == (0, [2, 2, 2], ["帐篷"])
    assert (ran.stdout + ran.stderr).count("is busy; trying again in 2 s") == 3
    assert "4 explored" in ran.stdout
    assert [given["type"] for given in phone.inputs()].count("launch") == 1


def test_after_an_overflow_less_is_sent_and_the_task_goes_on(phone, agent_with):
    script, refused = search(), []
    script.moves[0] = {"notes": [f"{n} " * 90 for n in range(20)], "actions": script.moves[0]}

    def cramped(request):
        if purpose_of(request) == "decide" and SHOP in request.user and not refused:
            refused.append(len(request.text))
            return Error(400, "Too long.", code="context_length_exceeded")
        return script(request)

    assert agent_with(cramped).run(TASK).status == "done"
    assert len(cramped.requests[3].text) < refused[0] and searches(phone) == ["帐篷"]


def test_a_server_that_refuses_schemas_is_asked_for_one_once(phone, agent_with):
    script = search()

    def plain(request):
        return Error(400, "response_format is not supported") if request.schema else script(request)

    assert agent_with(plain).run(TASK).status == "done"
    assert [bool(request.schema) for request in plain.requests] == [True] + [False] * 7


@FORMATS
def test_a_phone_models_points_become_a_reviewed_skill(phone, agent_with, name, words):
    general = search()
    moves = [SEARCH[0], ("tap", [540, 2100]), *SEARCH[1:]]  # The second is in pixels.
    model = PhoneModel(phone, words, moves, general)
    agent = agent_with(model, model=name)
    first = agent.run(TASK)
    assert (first.status, first.evidence, general.asked) == ("done", ["筛选"], ["plan", "review"])
    assert len(first.history) == 4 and "off the grid" in model.requests[3].user

    phone.reset(seed=3, size="720x1600")
    again = agent.run("去好物找找水壶")
    assert (again.status, again.model_calls, searches(phone)) == ("done", 0, ["水壶"])


@FORMATS
def test_a_phone_models_point_on_send_waits_for_consent(phone, agent_with, name, words):
    led = agent_with().run("打开圈子，点击消息，点击张三，输入“在吗”")
    assert led.status == "done", led.reason
    general = Scripted(shows="在吗", goal={"commit": "send"})
    agent = agent_with(PhoneModel(phone, words, [("tap", {"text": "发送"})], general), model=name)
    paused = agent.run("把在吗发给张三")
    assert (paused.status, phone.state()["apps"][FEED]["messages"]) == ("paused", [])
    assert agent.resume(paused.run, approve=True).status == "done"
    assert phone.state()["apps"][FEED]["messages"] == [{"to": "张三", "text": "在吗"}]


def test_a_model_that_writes_no_json_takes_its_steps_and_is_not_believed(phone, agent_with):
    result = agent_with(PhoneModel(phone, autoglm, SEARCH), model="autoglm-phone").run(TASK)
    assert (result.status, result.skill, searches(phone)) == ("stopped", None, ["帐篷"])
    assert "DEJATAP_REVIEWER_MODEL" in result.reason
    assert result.model_calls == 3 + len(SEARCH) + 1


def test_the_rules_review_such_a_model_where_the_task_is_spelled_out(phone, agent_with):
    model = PhoneModel(phone, autoglm, [])
    agent = agent_with(model, model="autoglm-phone")
    assert agent.run("打开好物，搜索帐篷").status == "stopped"
    model.moves = list(SEARCH)
    assert agent.run("打开好物，搜索帐篷").status == "done"
    phone.reset()
    again = agent.run("打开好物，搜索水壶")
    assert (again.status, again.model_calls, searches(phone)) == ("done", 0, ["水壶"])


def test_autoglm_is_told_the_name_of_the_app_in_front(phone, agent_with):
    model = PhoneModel(phone, autoglm, SEARCH[:1])
    agent_with(model, model="autoglm-phone").run("打开好物")
    told = [each.user.rpartition("\n")[2] for each in model.requests if each.pictures]
    assert told[:2] == ['{"current_app": "System Home"}', '{"current_app": "好物"}']


def test_other_models_plan_and_review_for_it(phone, agent_with):
    model = PhoneModel(phone, autoglm, SEARCH, search())
    others = {"planner_model": "planner", "reviewer_model": "reviewer"}
    assert agent_with(model, model="autoglm-phone", **others).run(TASK).status == "done"
    asked = [request.body["model"] for request in model.requests]
    assert asked == ["planner", *["autoglm-phone"] * 5, "reviewer"]
