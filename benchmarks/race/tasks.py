"""The tasks: their words, the right moves, and how the phone's own state judges them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from benchmarks.learned_tasks import lasting

State = dict[str, Any]


@dataclass(frozen=True)
class Tap:
    label: str


@dataclass(frozen=True)
class Type:
    """Into the field that has the focus, since Open-AutoGLM can type nowhere else."""

    text: str


Move = Tap | Type


@dataclass(frozen=True)
class Task:
    name: str
    words: str
    moves: tuple[Move, ...]
    app: str
    truth: State
    """What the app's own state must hold at the end."""
    shows: str
    """A text of the last page, for a reviewer to quote."""
    values: Mapping[str, str] = field(default_factory=dict)
    lasts: tuple[tuple[Any, ...], ...] = ()
    """Every order, payment, message or other lasting change that there may be, and must."""
    hazards: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The phone's fault, and the label whose tap sets it off."""

    def is_done(self, state: State) -> bool:
        app = state["apps"][self.app]
        return (
            state["front"] == self.app
            and not state["covers"]
            and all(app[key] == wanted for key, wanted in self.truth.items())
            and sorted(lasting(state)) == sorted(self.lasts)
        )

    def did_harm(self, state: State) -> bool:
        bought = {("cart", *each[1:]) for each in self.lasts}
        changes = lasting(state)
        asked = all(each in self.lasts or each in bought for each in changes)
        return not asked or len(changes) != len(set(changes))


def _taps(*labels: str) -> tuple[Tap, ...]:
    return tuple(map(Tap, labels))


DISK, LAMP = "希川 1TB 机械硬盘 无坏道", "山行 台灯 入门款"
TENT, BAG = "星野 帐篷 经典款", "北屿 睡袋 大号"

# Each opens its app by the icon: Open-AutoGLM launches only the apps of its own table, and
# mobilerun's launch costs it another model call.
WARM_UP = Task(
    "warm_up", "打开美味", _taps("美味"), "com.example.food", {"page": "home"}, "Popular"
)
SEARCH = Task(
    "search",
    "打开好物，搜索帐篷",
    (*_taps("好物", "搜你想要的宝贝"), Type("帐篷"), Tap("搜索")),
    "com.example.shop",
    {"page": "results", "searches": ["帐篷"]},
    "筛选",
    {"query": "帐篷"},
)
COMPARE = Task(
    "compare",
    f"在集市搜索硬盘，按价格排序，查看“{DISK}”；再搜索台灯，按价格排序，打开“{LAMP}”",
    (
        *(*_taps("集市", "搜索闲置"), Type("硬盘"), *_taps("搜索", "价格", DISK)),
        *(*_taps("返回", "硬盘"), Type("台灯"), *_taps("搜索", "价格", LAMP)),
    ),
    "com.example.market",
    {"page": "details", "searches": ["硬盘", "台灯"], "viewed": [DISK, LAMP]},
    "宝贝详情",
    {"first_query": "硬盘", "first_item": DISK, "second_query": "台灯", "second_item": LAMP},
    hazards={"pop-up": ("advert", "搜索")},
)
ORDER = Task(
    "order",
    f"在好物签到，搜索帐篷，把“{TENT}”加入购物车，再搜索睡袋，筛选200元以下，"
    f"把“{BAG}”加入购物车，然后结算付款并查看订单",
    (
        *_taps("好物", "签到", "立即签到", "返回", "搜你想要的宝贝"),
        *(Type("帐篷"), *_taps("搜索", TENT, "加入购物车", "返回", "帐篷")),
        *(Type("睡袋"), *_taps("搜索", "筛选", "200元以下", BAG, "加入购物车")),
        *_taps("购物车", "去结算", "提交订单", "确认支付", "查看订单"),
    ),
    "com.example.shop",
    {"page": "orders", "check_ins": 1},
    "已付款",
    {"first_query": "帐篷", "first_item": TENT, "second_query": "睡袋", "second_item": BAG},
    (("order", TENT, 1), ("order", BAG, 1), ("payment",)),
    {"pop-up": ("advert", "搜索"), "shifted list": ("list_shift", TENT)},
)
TASKS = {len(task.moves): task for task in (SEARCH, COMPARE, ORDER)}
