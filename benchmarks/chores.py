"""Everyday tasks on the virtual phone: how a scripted model teaches each, and how it is judged."""

import json
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from dejatap.sim.apps.settings import ON_AT_FIRST
from tests.support.endpoint import HANG_UP, Endpoint, Request
from tests.support.scripted import Scripted, number_of, open_app, tap, type_

SHOP, MARKET, FEED, FOOD = (f"com.example.{name}" for name in ("shop", "market", "feed", "food"))
# Seconds: above every seeded fault's one, with room for a busy machine.
PATIENCE = 4


State = dict[str, Any]
ALLOW = ("pay", "send")


@dataclass(frozen=True)
class Chore:
    wording: str
    values: tuple[str, ...]
    """The first is the one that it is learned with."""
    steps: tuple[str, ...]
    """What each step of its skill is: open, tap, row, type, or `once` if it cannot be repeated."""
    script: Callable[[str], Scripted]
    effects: Callable[[State], list[Any]]
    """All that has been done in its app that lasts."""
    wanted: Callable[[str], list[Any]]
    partly: Callable[[str], list[Any]] = lambda value: []
    """What a run that did not finish may have left behind."""
    program: tuple[str, ...] = ()
    """The same steps as the lines of a program, whose one parameter is `slot`."""
    slot: str = "value"

    def task(self, value: str | None = None) -> str:
        return self.wording.format(value or self.values[0])

    def teach(self, phone: VirtualPhone, home: Path, as_program: bool = False) -> None:
        phone.reset()
        script = self.script(self.values[0])
        script.replies["write"] = lambda request: {
            "slots": {self.slot: {"value": self.values[0]}},
            "program": "\n    ".join((f"def run({self.slot}):", *self.program)),
        }
        with opened(phone, home, script, **({"learn": "programs"} if as_program else {})) as runner:
            result = runner.run(order_of(self.task(), allow=ALLOW), Control())
            assert result.status == "done" and result.skill, result
            learned = runner.memory.recall(self.task()).skill
            assert learned, result
            assert learned.program if as_program else len(learned.steps) == len(self.steps), learned
        phone.reset()


def _last_search(state: State) -> list[str]:
    return state["apps"][SHOP]["searches"][-1:]


def _flipped(state: State) -> list[str]:
    switches = state["apps"]["com.android.settings"]["switches"]
    return [name for name, on in switches.items() if on != (name in ON_AT_FIRST)]


def _cart(state: State) -> list[tuple[str, int]]:
    return [(line["title"], line["quantity"]) for line in state["apps"][FOOD]["cart"]]


def _messages(state: State) -> list[tuple[str, str]]:
    return [(each["to"], each["text"]) for each in state["apps"][FEED]["messages"]]


def _orders(state: State) -> list[tuple[str, int]]:
    """The item of each order, and how often it was paid."""
    orders = state["apps"][MARKET]["orders"]
    return [(item["title"], order["payments"]) for order in orders for item in order["items"]]


def _switch_on(name: str, request: Request) -> str:
    """As text, since a move's `on` is its target."""
    action = {"do": "set", "element": number_of(f'"{name}"', request), "on": True}
    return json.dumps({"verdict": "success", "actions": [action]})


def buying(disk: str, *more: Any, **replies: Any) -> Scripted:
    return Scripted(
        *(open_app("集市"), tap("搜索闲置"), [type_("硬盘"), tap('"搜索"')]),
        *({"do": "scroll_to", "text": disk}, tap(disk), tap("立即购买"), tap("提交订单")),
        *(more or [tap("确认支付")]),
        **{"shows": "支付成功", "values": {"item": disk}, "goal": {"commit": "pay"}, **replies},
    )


SEARCH = Chore(
    "去好物找找{}",
    ("帐篷", "雨伞", "双肩包"),
    ("open", "tap", "type", "tap"),
    lambda query: Scripted(
        *(open_app("好物"), tap("搜你想要"), [type_(query), tap('"搜索"')]),
        shows="筛选",
        values={"query": query},
    ),
    _last_search,
    lambda query: [query],
    program=(
        f"open_app({SHOP!r})",
        "tap(find('搜你想要的宝贝'))",
        "type_text(value)",
        "tap(find('搜索'))",
        "expect(appeared('筛选'), 'the results are showing')",
        "expect(find(value), 'they are for this query')",
    ),
)
SETTING = Chore(
    "I need {} on",
    ("Wi-Fi",),
    ("open", "row", "tap"),
    lambda name: Scripted(
        *(open_app("Settings"), tap("Network"), partial(_switch_on, name)),
        shows=name,
    ),
    _flipped,
    lambda name: [name],
    program=(
        "open_app('com.android.settings')",
        "tap(find('Network'))",
        "set_switch(find(role='switch', row=value), True)",
        "switch = find(role='switch', row=value)",
        "expect(switch.checked and switch, 'it is on')",
    ),
)
CART = Chore(
    "在美味把一份{}放进购物车",
    ("蛋挞", "苹果派", "香芋派"),
    ("open", "tap", "tap", "once", "tap"),
    lambda dish: Scripted(
        *(open_app("美味"), tap("Desserts"), tap(dish), tap("Add to cart"), tap("View cart")),
        shows="Checkout",
        values={"dish": dish},
    ),
    _cart,
    lambda dish: [(dish, 1)],
    program=(
        f"open_app({FOOD!r})",
        "tap(find('Desserts'))",
        "tap(find(value))",
        "tap(find('Add to cart'))",
        "tap(find('View cart'))",
        "expect(appeared('Checkout'), 'the cart is open')",
        "expect(find(value), 'the dish is in it')",
    ),
)
MESSAGE = Chore(
    "在圈子里给张三发私信：{}",
    ("我十分钟后到", "明天见", "晚上一起吃饭"),
    ("open", "tap", "tap", "type", "once"),
    lambda text: Scripted(
        *(open_app("圈子"), tap('"消息"'), tap('"张三"'), [type_(text), tap('"发送"')]),
        shows=text,
        values={"text": text},
        goal={"commit": "send"},
    ),
    _messages,
    lambda text: [("张三", text)],
    program=(
        f"open_app({FEED!r})",
        "tap(find('消息'))",
        "tap(find('张三'))",
        "type_text(text, find(role='field'))",
        "tap(find('发送'))",
        "expect(appeared(text, role='text'), 'the message is in the chat')",
    ),
    slot="text",
)
ORDER = Chore(
    "在集市搜索硬盘，买下{}",
    ("希川 1TB 机械硬盘 无坏道",),
    ("open", "tap", "type", "tap", "row", "tap", "once", "once"),
    buying,
    _orders,
    lambda disk: [(disk, 1)],
    lambda disk: [(disk, 0)],
    program=(
        f"open_app({MARKET!r})",
        "tap(find('搜索闲置'))",
        "type_text('硬盘')",
        "tap(find('搜索'))",
        "tap(find(value))",
        "tap(find('立即购买'))",
        "tap(find('提交订单'))",
        "tap(find('确认支付'))",
        "expect(appeared('支付成功'), 'it is paid')",
    ),
)
CHORES = {"search": SEARCH, "setting": SETTING, "cart": CART, "message": MESSAGE, "order": ORDER}


class Judging(Scripted):
    """After its moves it takes the first option and writes replies, but finds no way by itself."""

    def __init__(self, *moves: Any, **more: Any) -> None:
        super().__init__(*moves, {"do": "done"}, **more)
        self.away = 0
        """How many requests are still to fail."""

    def __call__(self, request: Request) -> Any:
        self.asked.clear()
        if self.away:
            self.away -= 1
            return HANG_UP
        return super().__call__(request)

    def _decide(self, request: Request) -> Any:
        return self.moves.pop(0) if self.moves else {"do": "fail", "text": "The script is over."}

    def _choose(self, request: Request) -> Any:
        return {"option": 1}

    def _compose(self, request: Request) -> Any:
        return {"text": "写得真好"}


@contextmanager
def opened(
    phone: VirtualPhone | str, home: Path, script: Scripted | None = None, **more: Any
) -> Iterator[Runner]:
    """A runner with that scripted model, or with none."""
    with ExitStack() as stack:
        settings = {"patience": PATIENCE, "screenshots": "never", "learn": "steps", **more}
        if script:
            endpoint = stack.enter_context(Endpoint(script))
            # Kept requests would count as the loop's memory.
            endpoint.requests = deque(maxlen=1)
            settings |= {"model": "scripted", "base_url": endpoint.url}
        device = phone if isinstance(phone, str) else phone.address
        yield stack.enter_context(closing(Runner(Settings(home=home, device=device, **settings))))
