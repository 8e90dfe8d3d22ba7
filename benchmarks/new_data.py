"""Tasks that a list of steps gets wrong on new data: learned once with a model, then repeated.

    python -m benchmarks.new_data learn [TASK ...] --base-url URL --model NAME --home DIR
    python -m benchmarks.new_data repeat [TASK ...] --home DIR

Each is judged by the app's own state. Every approval is granted, and counted. `repeat` has no
model, but for `replies`, which takes one to write them.
"""

import argparse
import random
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Any

from benchmarks.bench import bench, run, runner_on
from benchmarks.first_runs import app
from benchmarks.office import office
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.teaching import teach
from dejatap.learning import Success
from dejatap.runs.events import Asked, Spent
from dejatap.runs.result import Result
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.trial import SHOP, TODAY, Trial

# The device, the task and its judge. The first that a task yields is the one to learn from.
Cases = Iterator[tuple[str, str, Callable[[Result], bool]]]
BAZAAR = "com.example.bazaar"


class World(ExitStack):
    @cached_property
    def site(self) -> str:
        return f"browser:{self.enter_context(office())}"

    @cached_property
    def phone(self) -> VirtualPhone:
        return self.enter_context(bench())[0]

    def fill(self, name: str, rows: list[dict[str, Any]]) -> Any:
        assert self.site
        from benchmarks.office import models

        table = getattr(models, name).objects
        table.all().delete()
        table.bulk_create(table.model(**row) for row in rows)
        return table

    def by_hand(self, steps: str, then_close: str = "") -> None:
        """Set the phone's scene, with a memory that is then thrown away."""
        with tempfile.TemporaryDirectory() as home, runner_on(self.phone, Path(home)) as runner:
            result = run(runner, steps)
            assert result.status == "done", result.reason
            if then_close:
                runner.device().close_app(then_close)


def _reorder(world: World, *stocks: tuple[str, int, int]) -> Cases:
    for item, stock, least in stocks:
        held = {"Paper": 2, "Toner": 40, "Toner XL": 1, "Staples": 9, item: stock}
        table = world.fill("Product", [{"name": n, "stock": count} for n, count in held.items()])
        wanted = [item] * (stock < least)
        yield (
            world.site,
            f"If {item} stock is below {least}, tick its Reorder box and save",
            lambda _, t=table, w=wanted: [each.name for each in t.filter(reorder=True)] == w,
        )


_STOCKS = ("Toner", 25, 5), ("Paper", 130, 5), ("Toner", 1, 5), ("Staples", 9, 12), ("Toner", 5, 5)


def low_stock(world: World) -> Cases:
    return _reorder(world, ("Toner", 3, 5), *_STOCKS)


def high_stock(world: World) -> Cases:
    return _reorder(world, ("Toner", 30, 5), *_STOCKS)


def total(world: World) -> Cases:
    phone = world.phone
    for seed, orders in enumerate((2, 1, 3, 2)):
        phone.reset(seed=seed)
        world.by_hand("open Bazaar")
        for item in app(phone.state(), "bazaar")["results"][:orders]:
            taps = (item["title"], "Buy now", "Place order", "Pay now")
            world.by_hand("open Bazaar, " + ", ".join(f'tap "{label}"' for label in taps), BAZAAR)
        amount = f"{app(phone.state(), 'bazaar')['orders'][-1]['amount']:.2f}"

        def noted(_: Result, amount: str = amount) -> bool:
            notes = app(phone.state(), "notes")["notes"]
            return len(notes) == 4 and amount in str(notes[0])

        yield phone.address, "Copy the total of my last Bazaar order into Notes", noted


def replies(world: World) -> Cases:
    asked = ["Are you open on Sunday?", "My parcel came broken", "Do you ship to Peru?", "Thanks!"]
    for questions in (["Thanks!"] * 4, asked, asked[1:3]):
        rows = [{"name": "T-100", "question": "Where is my order?", "reply": "On its way."}]
        rows += [{"name": f"T-{101 + n}", "question": text} for n, text in enumerate(questions)]
        table = world.fill("Ticket", rows)

        def each_its_own(_: Result, table: Any = table, kinds: int = len(set(questions))) -> bool:
            old, *new = [each.reply for each in table.order_by("name")]
            return old == "On its way." and all(new) and len(set(new)) >= kinds

        yield world.site, "Write a kind reply to each ticket that has none", each_its_own


def expenses(world: World) -> Cases:
    for counts in ({"Travel": 20, "Food": 6}, {"Travel": 25, "Food": 9}, {"Travel": 47, "Food": 3}):
        dice = random.Random(counts["Travel"])
        kinds = dice.sample(list(counts), sum(counts.values()), counts=list(counts.values()))
        rows = [
            {"name": f"Receipt {dice.randrange(10**5, 10**6)}", "category": kind, "amount": n + 5.5}
            for n, kind in enumerate(kinds)
        ]
        world.fill("Expense", rows)

        def whole(result: Result, rows: list[dict[str, Any]] = rows) -> bool:
            return all(
                str(result.answer).count(r["name"]) == (r["category"] == "Travel") for r in rows
            )

        yield world.site, "Give me all the Travel expenses as CSV", whole


def security(world: World) -> Cases:
    phone = world.phone
    for left_on in ("", "Network", "Privacy", "Display"):
        phone.reset()
        if left_on:
            world.by_hand(f"open Settings, tap {left_on}")
        yield (
            phone.address,
            "open Settings, tap Security",
            lambda _: phone.state()["apps"]["com.android.settings"]["page"] == "security",
        )


def brackets(world: World) -> Cases:
    names = ["Ann Lee (Work)", "Bob Ray (Home)", "Ann Lee", "Bob Ray (Work)", "Cy (old) Doe"]
    for seed, name in enumerate(names):
        dice = random.Random(seed)
        phones = {
            each: f"555-01{n}" for each, n in zip(names, dice.sample(range(10, 99), 5), strict=True)
        }
        world.fill("Contact", [{"name": each, "phone": number} for each, number in phones.items()])
        yield (
            world.site,
            f"Look up the phone number of the contact {name}",
            lambda result, number=phones[name]: number in str(result.answer),
        )


def taught(world: World) -> Cases:
    phone = world.phone
    for seed, query in enumerate(("帐篷", "睡袋", "台灯", "保温杯")):
        phone.reset(seed=seed)
        yield (
            phone.address,
            f"在好物搜索{query}，再往下翻一页",
            lambda _, query=query: app(phone.state(), "shop")["searches"] == [query],
        )


def _show_search(runner: Runner, task: str) -> Result:
    shown = Trial().do("open_app", app=SHOP).tap("搜你想要的宝贝")
    shown.do("type", shown.screen.focused, text="帐篷").tap("搜索").do("scroll", direction="down")
    return teach(runner, Success(task, shown.steps, TODAY), "a demonstration", Control())


TASKS = {
    each.__name__: each
    for each in (low_stock, high_stock, total, replies, expenses, security, brackets, taught)
}


def play(name: str, case: Any, home: Path, learns: bool, **model: Any) -> str:
    device, task, judge = case
    with closing(Runner(Settings(home=home, device=device, model_timeout=1800, **model))) as runner:
        if learns and name == "taught":
            result, right = _show_search(runner, task), True
        else:
            result = runner.run(order_of(task), Control(person=lambda a: a.wants == "approval"))
            right = judge(result)
        journal = runner.archive.open(result.run)
    outcome = "stopped" if result.status != "done" else "right" if right else "wrong"
    calls = Counter(each.purpose for each in journal.all(Spent) for _ in range(each.calls))
    asked = len(journal.all(Asked))
    print(
        f"{name}: {outcome}, calls {dict(calls)}, asked {asked}. {task}. {result.reason}",
        flush=True,
    )
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("verb", choices=("learn", "repeat"))
    parser.add_argument("tasks", nargs="*", help=", ".join(TASKS))
    parser.add_argument("--base-url")
    parser.add_argument("--model", default="relay")
    parser.add_argument("--home", type=Path, required=True)
    given, tally = parser.parse_args(), Counter()
    model = {"model": given.model, "base_url": given.base_url}
    with World() as world:
        for name in given.tasks or TASKS:
            cases = TASKS[name](world)
            first = next(cases)
            if given.verb == "learn":
                tally[play(name, first, given.home / name, True, **model)] += 1
                continue
            for case in cases:
                with tempfile.TemporaryDirectory() as copy:
                    shutil.copytree(given.home / name, copy, dirs_exist_ok=True)
                    helped = model if name == "replies" and given.base_url else {}
                    tally[play(name, case, Path(copy), False, **helped)] += 1
    print(dict(tally))


if __name__ == "__main__":
    main()
