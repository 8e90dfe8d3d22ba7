"""What the shops sell. Any query has results, and the seed sets their prices and order."""

import re
from dataclasses import dataclass
from random import Random

RESULTS = 24
_BRANDS = {
    "zh": ("山行", "北屿", "青禾", "木白", "远川", "简物", "星野", "拾光"),
    "en": ("Northway", "Alder", "Kestrel", "Bramble", "Osprey", "Juniper", "Halden", "Tern"),
}
_KINDS = {
    "zh": ("轻便款", "加厚耐用", "经典款", "新品", "家用", "便携", "升级版", "大号", "入门款"),
    "en": ("Light", "Classic", "Pro", "Compact", "Everyday", "XL", "Travel", "Plus", "Basic"),
}
_STAPLES = {
    "zh": ("保温杯", "台灯", "雨伞", "毛巾", "耳机", "拖鞋", "充电宝", "枕头", "炒锅", "鼠标"),
    "en": ("Kettle", "Desk Lamp", "Umbrella", "Towel", "Earbuds", "Mug", "Pillow", "Mouse"),
}
_DISK = re.compile(r"硬盘|固态|\d\s*tb?\b|\dtb|disk|drive|ssd|hdd", re.IGNORECASE)
# Title, price range in yuan, and what the thing truly is.
_DISKS = (
    ("西岭 1TB 移动硬盘 九成新", (150, 198), ("disk", "1TB")),
    ("希川 1TB 机械硬盘 无坏道", (110, 149), ("disk", "1TB")),
    ("东岳 1TB 笔记本硬盘 自用", (150, 198), ("disk", "1TB")),
    ("西岭 500GB 移动硬盘 九成新", (60, 105), ("disk", "500GB")),
    ("希川 500GB 机械硬盘 可换1TB", (45, 90), ("disk", "500GB")),
    ("星驰 1TB 固态硬盘 全新未拆", (290, 420), ("disk", "1TB")),
    ("西岭 1TB 移动硬盘 几乎全新", (201, 239), ("disk", "1TB")),
    ("硬盘盒 支持1TB 不含硬盘", (19, 45), ("enclosure",)),
    ("1TB 移动硬盘收纳包", (9, 18), ("case",)),
    ("东岳 2TB 机械硬盘 监控拆机", (240, 330), ("disk", "2TB")),
    ("星驰 256GB 固态硬盘", (70, 108), ("disk", "256GB")),
    ("希川 4TB 台式机硬盘", (430, 560), ("disk", "4TB")),
)


@dataclass(frozen=True)
class Item:
    title: str
    cents: int
    seller: str = ""
    sold: int = 0
    tags: tuple[str, ...] = ()


def results(dice: Random, query: str, language: str) -> list[Item]:
    return _items(dice, [query] * RESULTS, language)


def staples(dice: Random, language: str) -> list[Item]:
    return _items(dice, dice.sample(_STAPLES[language] * 2, len(_STAPLES[language]) * 2), language)


def second_hand(dice: Random, query: str) -> list[Item]:
    if not _DISK.search(query):
        return results(dice, query, "zh")
    return [
        Item(title, dice.randint(*yuan) * 100, _seller(dice, "zh"), dice.randint(1, 60), tags)
        for title, yuan, tags in dice.sample(_DISKS, len(_DISKS))
    ]


def _seller(dice: Random, language: str) -> str:
    return dice.choice(_BRANDS[language]) + ("小店" if language == "zh" else " Supply")


def _items(dice: Random, nouns: list[str], language: str) -> list[Item]:
    makes = [(brand, kind) for brand in _BRANDS[language] for kind in _KINDS[language]]
    # No two prices are equal, so that "the cheapest" has one answer.
    prices = dice.sample(range(19, 400), len(nouns))
    return [
        Item(
            f"{brand} {noun} {kind}",
            whole * 100 + dice.choice((0, 50, 90)),
            _seller(dice, language),
            dice.randint(12, 4000),
            (noun,),
        )
        for noun, (brand, kind), whole in zip(
            nouns, dice.sample(makes, len(nouns)), prices, strict=True
        )
    ]
