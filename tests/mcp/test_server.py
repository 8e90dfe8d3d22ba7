"""The official client against the server, on the virtual phone."""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager, closing

import pytest
from mcp import Client, StdioServerParameters, types

from benchmarks.chores import ORDER
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.mcp.grant import Grant
from dejatap.mcp.server import PhoneServer
from dejatap.runs.order import Order
from dejatap.settings import Settings
from tests.support.learned import knowing

SHOP = "com.example.shop"
BUY = "在好物买下第一件商品"
TO_CHECKOUT = ("已售", "立即购买")


class Assistant:
    """Plays the assistant's part by script: it finds its targets with regular expressions."""

    def __init__(self, client):
        self.client = client
        self.run = self.screen = ""

    async def call(self, tool, **arguments):
        self.result = await self.client.call_tool(tool, arguments)
        facts = self.result.structured_content or {"error": self.result.content[0].text}
        self.run, self.screen = facts.get("run", self.run), facts.get("screen", self.screen)
        return facts

    async def act(self, do, on=None, **args):
        number = on and int(re.search(rf"\[(\d+)\].*{on}", self.screen)[1])
        return await self.call("act", run=self.run, do=do, element=number, args=args)

    async def shop(self, task, *taps, **more):
        await self.call("begin", task=task, **more)
        facts = await self.act("open_app", app="好物")
        for pattern in taps:
            facts = await self.act("tap", pattern)
        return facts


@pytest.fixture
def connected(phone):
    @asynccontextmanager
    async def connect(person=None, mode="auto", **flags):
        runner = Runner(Settings.load(device=phone.address, patience=2))
        with closing(PhoneServer(runner, Grant.of(**flags))) as server:
            async with Client(server.protocol, elicitation_callback=person, mode=mode) as client:
                yield Assistant(client)

    return connect


def orders(phone):
    return phone.state()["apps"][SHOP]["orders"]


def person_who(action, approve=None):
    async def answer(context, question):
        answer.heard.append(question.message)
        return types.ElicitResult(action=action, content=approve and {"approve": approve[0]})

    answer.heard = []
    return answer


def test_a_client_does_a_task_saves_a_skill_calls_it_and_is_refused_a_payment(phone):
    command = ["-m", "dejatap", "mcp", "--device", phone.address]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    heard = []

    async def hear(message):
        heard.append(message)

    async def session():
        async with Client(server, mode="legacy", message_handler=hear) as client:
            assistant = Assistant(client)
            await assistant.shop("帮我在好物找找双肩包", "搜你想要", values={"query": "双肩包"})
            await assistant.act("type", "field", text="双肩包")
            await assistant.act("press", key="enter")
            early = await assistant.call("finish", run=assistant.run, evidence=["支付成功"])
            assert early["status"] == "paused" and assistant.result.is_error
            done = await assistant.call("finish", run=assistant.run, evidence=["筛选", "双肩包"])
            assert (done["status"], done["steps"]["explored"]) == ("done", 4)

            tool = next(t for t in (await client.list_tools()).tools if t.name == done["tool"])
            assert re.fullmatch(r"[\w-]{1,64}", tool.name, re.ASCII)
            assert tool.input_schema["required"] == ["query"]
            again = await assistant.call(tool.name, query="帐篷", key="once")
            assert (again["status"], again["model_calls"]) == ("done", 0)
            assert again["steps"]["explored"] == 0 and "帐篷" in again["evidence"]
            inputs = phone.inputs()
            assert (await assistant.call(tool.name, query="帐篷", key="once")) == again
            assert phone.inputs() == inputs

            refused = await assistant.shop(BUY, *TO_CHECKOUT, "提交订单")
            assert refused["status"] == "paused" and "may not pay" in refused["reason"]
            assert (await assistant.call("run_task", task="打开设置"))["status"] == "done"

    asyncio.run(session())
    assert orders(phone) == []
    assert any(isinstance(each, types.ToolListChangedNotification) for each in heard)
    assert not any(isinstance(each, Exception) for each in heard)


def test_no_tool_argument_gives_consent_and_a_person_can_still_approve(
    phone, connected, agent_with
):
    async def session():
        async with connected() as assistant:
            await assistant.shop(BUY, *TO_CHECKOUT, "提交订单")
            run = assistant.run
            assert "approve" in (await assistant.call("resume_run", run=run, approve=True))["error"]
            assert "error" in await assistant.call("resume_run", run=run, answer="yes")
            assert "error" in await assistant.call("run_task", task=BUY, allow=["pay"])
            assert (await assistant.call("resume_run", run=run))["status"] == "paused"
            return run

    run = asyncio.run(session())
    assert orders(phone) == []
    assert agent_with().resume(run, approve=True).status == "paused"
    assert len(orders(phone)) == 1


@pytest.mark.parametrize(
    ("mode", "action", "approve", "status", "ordered"),
    [
        ("auto", "accept", [True], "paused", 1),
        ("legacy", "accept", [True], "paused", 1),
        ("auto", "cancel", None, "paused", 0),
        ("legacy", "accept", [False], "stopped", 0),
    ],
)
def test_the_person_is_asked_through_their_client(
    phone, connected, mode, action, approve, status, ordered
):
    person = person_who(action, approve)

    async def session():
        async with connected(person, mode) as assistant:
            return await assistant.shop(BUY, *TO_CHECKOUT, "提交订单")

    assert asyncio.run(session())["status"] == status
    assert len(orders(phone)) == ordered
    assert len(person.heard) == 1 and "提交订单" in person.heard[0]


def test_an_assistant_that_may_pay_does_so_once_in_a_run(phone, connected):
    async def session():
        async with connected(allow=["pay"]) as assistant:
            await assistant.shop(BUY, *TO_CHECKOUT, "提交订单", "确认支付")
            await assistant.act("close_app", app="好物")
            await assistant.act("open_app", app="好物")
            for pattern in (*TO_CHECKOUT, "提交订单"):
                facts = await assistant.act("tap", pattern)
            return facts

    assert "once already" in asyncio.run(session())["reason"]
    assert [order["paid"] for order in orders(phone)] == [True]


def test_the_basket_is_held_against_what_the_assistant_picked_in_this_run(phone, connected):
    async def session():
        async with connected(allow=["pay"]) as assistant:
            await assistant.shop(BUY, *TO_CHECKOUT)
            await assistant.call("begin", task="在好物买一顶帐篷")
            return await assistant.act("tap", "提交订单")

    assert "did not pick it" in asyncio.run(session())["reason"]
    assert orders(phone) == []


def test_max_spend_bounds_all_runs_of_one_server(phone, connected):
    async def session():
        async with connected(allow=["pay"], max_spend="60") as assistant:
            await assistant.shop(BUY, *TO_CHECKOUT, "提交订单", "确认支付")
            await assistant.call(
                "finish", run=assistant.run, evidence=["支付成功"], save_skill=False
            )
            await assistant.call("begin", task="关闭好物")
            await assistant.act("close_app", app="好物")
            return await assistant.shop(BUY, *TO_CHECKOUT, "提交订单")

    assert "over 60" in asyncio.run(session())["reason"]
    assert len(orders(phone)) == 1


def test_a_run_with_wider_consent_is_not_taken_over(phone, connected):
    order = Order(task=BUY, key="theirs", allow=("pay",), extent="steered")
    with closing(Runner(Settings.load(device=phone.address))) as runner:
        run = runner.run(order, Control()).run

    async def session():
        async with connected() as assistant:
            return [
                await assistant.call("resume_run", run=run),
                await assistant.call("begin", task=BUY, key="theirs"),
                await assistant.call("act", run=run, do="wait"),
            ]

    assert all("may do more" in facts["error"] for facts in asyncio.run(session()))


def test_only_app_confines_reading_as_well_as_acting(phone, connected, agent_with):
    with agent_with() as agent:
        agent.run("打开设置")

    async def session():
        async with connected(only_apps=["好物"]) as assistant:
            hidden = await assistant.call("read_screen", screenshot=True)
            assert "may use only" in hidden["screen"] and len(assistant.result.content) == 1
            await assistant.shop("逛逛好物")
            assert "may use only" in (await assistant.act("open_app", app="集市"))["reason"]
            assert "签到" in (await assistant.call("read_screen", screenshot=True))["screen"]
            assert assistant.result.content[-1].mime_type == "image/jpeg"

    asyncio.run(session())


def test_a_secret_is_typed_and_never_shown(phone, connected, monkeypatch):
    monkeypatch.setenv("WORD", "hunter2-tent")

    async def session():
        async with connected(secrets=["WORD"]) as assistant:
            await assistant.shop("搜索暗号", "搜你想要")
            assert "error" in await assistant.act("type", "field", text="{secret:OTHER}")
            return await assistant.act("type", "field", text="{secret:WORD}")

    facts = asyncio.run(session())
    assert "{secret:WORD}" in facts["screen"] and "hunter2" not in str(facts)
    assert any(each.get("text") == "hunter2-tent" for each in phone.inputs())


def test_a_captcha_is_left_to_a_person(phone, connected):
    async def session():
        async with connected() as assistant:
            await assistant.shop("逛逛好物")
            phone.arm("captcha")
            await assistant.call("read_screen")
            inputs = phone.inputs()
            facts = await assistant.act("swipe", x1=200, y1=500, x2=800, y2=500)
            assert "Only a person" in facts["reason"] and phone.inputs() == inputs

    asyncio.run(session())


def test_bad_calls_are_told_what_is_wrong_and_touch_nothing(phone, connected):
    async def session():
        async with connected() as assistant:
            run = (await assistant.call("begin", task="逛逛"))["run"]
            for tool, arguments, told in [
                ("skill_gone", {}, "no tool"),
                ("run_task", {"task": " "}, "empty"),
                ("act", {"run": "nope", "do": "wait"}, "no run nope"),
                ("act", {"run": run, "do": "fly"}, "open_app"),
                ("act", {"run": run, "do": "tap"}, "number of an element"),
                ("act", {"run": run, "do": "tap", "element": 999}, "number of an element"),
                ("act", {"run": run, "do": "press", "args": {"key": "power"}}, "back"),
            ]:
                assert told in (await assistant.call(tool, **arguments))["error"]
                assert assistant.result.is_error

    asyncio.run(session())
    assert phone.inputs() == []


def test_i_did_it_myself_ends_a_paused_run_and_sends_nothing(connected, phone):
    async def session():
        async with connected() as assistant:
            paused = await assistant.call("run_task", task=knowing(ORDER, phone))
            inputs = phone.inputs()
            ended = await assistant.call("resume_run", run=paused["run"], done=True)
            assert (paused["status"], ended["status"], phone.inputs()) == ("paused", "done", inputs)

    asyncio.run(session())
