import asyncio
import json
import subprocess
import sys

import pytest
from langchain_core.language_models import FakeListChatModel
from pydantic import BaseModel

from dejatap import Agent, DejatapError
from tests.support.scripted import Scripted, done, open_app, tap, type_

FOOD = "com.example.food"


class Phone(BaseModel):
    model: str
    android: int


def about(answer):
    scroll = {"do": "scroll_to", "text": "About phone"}
    return open_app("Settings"), scroll, tap("About phone"), *answer


def test_a_typed_answer_is_checked_and_read_anew_on_a_replay(phone, agent_with):
    answers = done({"model": "DT-1"}), done({"model": "DT-1", "android": 14})
    read = {"found": True, "answer": {"model": "DT-2", "android": 15}}
    script = Scripted(*about(answers), shows="DT-1", goal={"question": True}, read=read)
    agent = agent_with(script)
    assert agent.run("Which phone is this?", output=Phone).answer == Phone(model="DT-1", android=14)
    phone.reset()
    again = agent.run("Which phone is this?", output=Phone)
    assert (again.answer, again.model_calls) == (Phone(model="DT-2", android=15), 1)


def test_tasks_go_on_from_the_screen_that_the_last_one_left(phone, agent_with):
    agent = agent_with()
    for task in ("open 美味", "tap Burgers", "scroll down to 板烧鸡腿堡", "add it to the cart"):
        result = agent.run(task)
        assert result.status == "done", (task, result.reason)
    cart = phone.state()["apps"][FOOD]["cart"]
    assert [(item["title"], item["quantity"]) for item in cart] == [("板烧鸡腿堡", 1)]


def test_with_no_model_a_task_that_needs_one_stops_before_touching_anything(phone, agent_with):
    result = agent_with().run("到集市买一个 200 元以内的 1TB 硬盘")
    assert result.status == "stopped" and "needs a model" in result.reason
    assert phone.inputs() == []


def test_own_actions_sync_and_async_are_offered_and_their_results_used(phone, agent_with):
    moves = {"do": "wish", "person": "Ann"}, {"do": "count"}, open_app("好物"), tap("搜你想要")
    script = Scripted(*moves, [type_("雨伞"), tap('"搜索"')], shows="筛选")
    agent = agent_with(script)
    wishes = ["雨伞", "水杯"]

    @agent.action("What a person wishes for")
    def wish(person: str) -> str:
        return wishes.pop(0) if person == "Ann" else "nothing"

    @agent.action("How many")
    async def count() -> int:
        return 4711

    assert agent.run("Look up what Ann wishes for").status == "done"
    assert "wish(person) What a person wishes for" in script.requests[1].system
    assert "雨伞" in script.requests[3].user and "4711" in script.requests[3].user
    phone.reset()
    assert agent.run("Look up what Ann wishes for").model_calls == 0
    assert phone.state()["apps"]["com.example.shop"]["searches"] == ["水杯"]


def test_an_own_action_that_raises_is_a_failed_step_and_no_crash(agent_with):
    agent = agent_with(Scripted({"do": "broken"}, open_app("好物"), shows="为你推荐"))

    @agent.action("Breaks")
    def broken() -> None:
        raise OSError("no such thing")

    result = agent.run("逛逛")
    assert result.status == "done" and "OSError: no such thing" in result.history[0].cause


def test_excluded_actions_hints_and_instructions_shape_the_prompts(phone, agent_with):
    script = Scripted({"do": "tap_at", "x": 5, "y": 5}, open_app("好物"), shows="为你推荐")
    agent = agent_with(script, exclude=["tap_at"], instructions="Prefer red things.")
    assert agent.run("逛逛", hint="It is in 好物.").status == "done"
    plan, decide = script.requests[:2]
    assert "It is in 好物." in plan.user
    assert "Prefer red things." in decide.system and "tap_at(" not in decide.system
    assert [line["type"] for line in phone.inputs()] == ["launch"]


def test_first_actions_run_before_the_task_and_each_step_is_reported(phone, agent_with):
    steps = []
    first = [{"do": "open_app", "app": "Settings"}, {"do": "tap", "target": {"text": "Network"}}]
    result = agent_with(on_step=steps.append).run("turn on Wi-Fi", first=first)
    assert [(step.number, step.source) for step in steps] == [
        (1, "given"),
        (2, "given"),
        (3, "explored"),
    ]
    assert result.status == "done"
    assert phone.state()["apps"]["com.android.settings"]["switches"]["Wi-Fi"]


def test_a_single_action_is_one_call_with_no_plan_and_no_review(agent_with):
    script = Scripted(open_app("好物"), tap("签到"))
    result = agent_with(script).run("开好物", single_action=True)
    assert (result.status, script.asked, len(result.history)) == ("done", ["decide"], 1)


@pytest.mark.parametrize(
    ("limit", "named"), [({"max_steps": 1}, "1 steps"), ({"max_tokens": 100}, "100 tokens")]
)
def test_a_run_ends_at_its_limit(agent_with, limit, named):
    result = agent_with(Scripted(open_app("好物"), tap("签到")), **limit).run("去签到页")
    assert result.status == "failed" and named in result.reason


def test_any_langchain_chat_model_can_reason(agent_with):
    replies = [
        {"goals": [{"text": "逛逛"}]},
        {"actions": [open_app("好物")]},
        {"verdict": "success", "progress": 1, "actions": [done()]},
        {"status": "done", "quotes": ["为你推荐"]},
    ]
    model = FakeListChatModel(responses=[json.dumps(reply) for reply in replies])
    result = agent_with(model=model).run("逛逛")
    assert (result.status, result.model_calls, result.history[0].progress) == ("done", 4, 1)


def test_cancelling_arun_stops_before_the_next_action_and_frees_the_phone(phone, agent_with):
    async def main():
        loop, running = asyncio.get_running_loop(), []

        async def cancel():
            running[0].cancel()
            await asyncio.sleep(0.01)

        agent = agent_with(
            on_step=lambda step: asyncio.run_coroutine_threadsafe(cancel(), loop).result()
        )
        running.append(asyncio.ensure_future(agent.arun("打开好物，搜索帐篷", key="k")))
        with pytest.raises(asyncio.CancelledError):
            await running[0]
        agent.close()
        assert [line["type"] for line in phone.inputs()] == ["launch"]
        return await agent_with().arun("打开好物，搜索帐篷", key="k")

    assert asyncio.run(main()).status == "done"
    assert [line["type"] for line in phone.inputs()].count("launch") == 1


@pytest.mark.parametrize(
    ("use", "named"),
    [
        (lambda: Agent(max_step=3), "max_step"),
        (lambda: Agent(max_steps=0), "max_steps"),
        (lambda: Agent(exclude=["fly"]), "fly"),
        (lambda: Agent().run("  "), "empty"),
        (lambda: Agent().run("x", allow=["everything"]), "everything"),
        (lambda: Agent().run("x", first=[{"do": "tap"}]), "target"),
        (lambda: Agent().run("x", secrets=["NOT_SET_ANYWHERE"]), "NOT_SET_ANYWHERE"),
        (lambda: Agent().resume("nothing"), "no run nothing"),
        (lambda: Agent().action("Untyped")(lambda x: x), "parameter x"),
    ],
)
def test_wrong_use_is_a_clear_error(use, named):
    with pytest.raises(DejatapError, match=named):
        use()


@pytest.mark.usefixtures("sqlite_only")
def test_a_replay_imports_no_model_client_and_no_extra(phone, agent_with):
    with agent_with() as agent:
        agent.run("打开好物，搜索帐篷")
    phone.reset()
    program = (
        "import sys; from dejatap import Agent\n"
        f"agent = Agent({phone.address!r}, 'openai:gpt-5')\n"
        "result = agent.run('打开好物，搜索水杯')\n"
        "unused = 'openai', 'langchain_openai', 'psycopg', 'dejatap.runs.telemetry.recording'\n"
        "print(result.status, [m for m in unused if m in sys.modules])"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout == "done []\n", ran.stderr
