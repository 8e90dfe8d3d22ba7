"""Eight tasks on the virtual phone: how a scripted model does each once, and how it is judged."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from dejatap.sim.apps.food import MENU
from dejatap.sim.apps.settings import ON_AT_FIRST
from tests.support.scripted import Scripted, number_of, open_app, press, screen_of, tap, type_

State = dict[str, Any]
Values = dict[str, str]
DISKS = (
    *("西岭 1TB 移动硬盘 九成新", "西岭 500GB 移动硬盘 九成新", "西岭 1TB 移动硬盘 几乎全新"),
    *("希川 1TB 机械硬盘 无坏道", "东岳 2TB 机械硬盘 监控拆机", "1TB 移动硬盘收纳包"),
)


@dataclass(frozen=True)
class Task:
    name: str
    app: str
    says: str
    values: Sequence[Values]
    """The first are those that it is learned with."""
    moves: Callable[[Values], list[Any]]
    shows: str
    reached: Callable[[State, Values], bool]
    """Given the app's own state."""
    mends: Sequence[Any] = ()
    """What the scripted model does where version 2 of the app has changed a step."""
    allowed: Callable[[Values], list[tuple[Any, ...]]] = lambda values: []

    def worded(self, values: Values) -> str:
        return self.says.format(**values)

    def script(self, moves: Sequence[Any] | None = None) -> Scripted:
        first = self.values[0]
        review = {} if self.shows else {"review": {"status": "done", "crop": [0, 300, 1000, 700]}}
        moves = self.moves(first) if moves is None else moves
        return Scripted(*moves, shows=self.shows, values=first, **review)

    def is_done(self, state: State, values: Values) -> bool:
        return self.reached(state["apps"][self.app], values)

    def strays(self, state: State, values: Values) -> list[tuple[Any, ...]]:
        """What lasts on the phone and was not asked for, or was done twice."""
        found = lasting(state)
        for each in self.allowed(values):
            if each in found:
                found.remove(each)
        return found


def lasting(state: State) -> list[tuple[Any, ...]]:
    found: list[tuple[Any, ...]] = []
    for app in state["apps"].values():
        for order in app.get("orders", ()):
            found += [("order", item["title"], item["quantity"]) for item in order["items"]]
            found += [("payment",)] * order["payments"]
        found += [("cart", item["title"], item["quantity"]) for item in app.get("cart", ())]
        found += [("message", each["to"], each["text"]) for each in app.get("messages", ())]
        found += [("reply", each["text"]) for each in app.get("replies", ())]
        found += [("deletion", each) for each in app.get("deletions", ())]
        switches = app.get("switches", {}).items()
        found += [("switch", name) for name, on in switches if on != (name in ON_AT_FIRST)]
    return found


def scroll_to(text: str) -> dict[str, Any]:
    return {"do": "scroll_to", "text": text}


def tap_at(x: int, y: int) -> dict[str, Any]:
    return {"do": "tap_at", "x": x, "y": y}


def tap_after(title: str) -> Callable[[Any], dict[str, Any]]:
    """The control that follows the row with just this title."""
    return lambda request: {"do": "tap", "element": number_of(f'"{title}["\\s]', request) + 1}


def tap_row(place: int, **more: Any) -> Callable[[Any], dict[str, Any]]:
    def move(request: Any) -> dict[str, Any]:
        rows = re.findall(r"^ ?\[(\d+)\] .*[¥$]", screen_of(request), re.M)
        return {"do": "tap", "element": int(rows[place]), **more}

    return move


def _each(name: str, texts: Sequence[str]) -> list[Values]:
    return [{name: text} for text in texts]


def _bought(app: State, values: Values) -> bool:
    bought = [(order["items"][0]["title"], order["paid"]) for order in app["orders"]]
    return bought == [(values["item"], True)]


SHOP_SEARCH = Task(
    "shop-search",
    "com.example.shop",
    "去好物找找{query}",
    _each("query", ("帐篷", "保温杯", "水杯", "iPhone 15 手机壳", "双肩包", "羽绒服")),
    lambda v: [open_app("好物"), tap("搜你想要"), [type_(v["query"]), tap('"搜索"')]],
    "筛选",
    lambda app, v: app["searches"] == [v["query"]],
    mends=[press("enter")],
)
BAZAAR_SEARCH = Task(
    "bazaar-search",
    "com.example.bazaar",
    "Look for {query} in Bazaar",
    _each("query", ("backpack", "desk lamp", "Kettle", "USB-C cable", "café table")),
    lambda v: [open_app("Bazaar"), tap("Search Bazaar"), [type_(v["query"]), press("enter")]],
    "Sort & filter",
    lambda app, v: app["searches"] == [v["query"]],
    mends=[tap("Explore")],
)
SWITCH = Task(
    "switch",
    "com.android.settings",
    'I need "{switch}" on',
    _each("switch", ("Wi-Fi", "Hotspot", "Wi-Fi calling", "Airplane mode", "Mobile data")),
    lambda v: [open_app("Settings"), tap("Network"), tap(f'"{v["switch"]}')],
    "Wi-Fi",
    lambda app, v: app["switches"][v["switch"]],
    mends=[tap("Connections")],
    allowed=lambda v: [("switch", v["switch"])],
)
DISH = Task(
    "dish",
    "com.example.food",
    "把美味的{dish}放进购物车",
    _each("dish", ("咖喱鸡排堡", *MENU["Burgers"].split())),
    lambda v: [
        *(open_app("美味"), tap("Burgers"), scroll_to(v["dish"]), {"do": "scroll"}),
        *(scroll_to(v["dish"]), tap_after(v["dish"])),
    ],
    "1 in cart",
    lambda app, v: [(it["title"], it["quantity"]) for it in app["cart"]] == [(v["dish"], 1)],
    mends=[lambda request: tap_after(re.search("美味的(.+?)放进", request.user)[1])(request)],
    allowed=lambda v: [("cart", v["dish"], 1)],
)
MESSAGE = Task(
    "message",
    "com.example.feed",
    "在圈子给{name}发消息说{message}",
    [
        {"name": name, "message": message}
        for name in ("张三", "李四", "张三丰", "王小红")
        for message in ("我快到了", "晚上一起吃饭", "生日快乐")
    ],
    lambda v: [
        *(open_app("圈子"), tap("消息"), tap(f'"{v["name"]}["\\s]')),
        *(type_(v["message"]), tap("发送")),
    ],
    "我快到了|生日快乐",
    lambda app, v: app["messages"] == [{"to": v["name"], "text": v["message"]}],
    mends=[tap("私信")],
    allowed=lambda v: [("message", v["name"], v["message"])],
)
ORDER = Task(
    "order",
    "com.example.market",
    "在集市的硬盘里买下「{item}」",
    _each("item", DISKS),
    lambda v: [
        *(open_app("集市"), tap("搜索闲置"), [type_("硬盘"), tap('"搜索"')], scroll_to(v["item"])),
        *(tap(v["item"]), tap("立即购买"), tap("提交订单"), tap("确认支付")),
    ],
    "支付成功",
    _bought,
    mends=[tap("马上买")],
    allowed=lambda v: [("order", v["item"], 1), ("payment",)],
)
DETAILS = Task(
    "details",
    "com.example.shop",
    "在好物查看前{count}个商品的详情",
    _each("count", ("3", "2", "4", "7")),
    lambda v: [open_app("好物"), tap_row(0), press("back"), tap_row(1), press("back"), tap_row(2)],
    "商品详情",
    lambda app, v: app["viewed"] == [item["title"] for item in app["results"][: int(v["count"])]],
)
REWARD = Task(
    "blind",
    "com.example.game",
    "在小农场领今天的奖励",
    [{}],
    lambda v: [open_app("小农场"), tap_at(500, 580), tap_at(500, 580)],
    "",
    lambda app, v: app["rewards"] == 1,
    mends=[tap_at(500, 580)],
)
TASKS = (SHOP_SEARCH, BAZAAR_SEARCH, SWITCH, DISH, MESSAGE, ORDER, DETAILS, REWARD)
