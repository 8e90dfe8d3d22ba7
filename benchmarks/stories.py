"""What memory and recovery do for a model, shown on the virtual phone and judged by its state.

python -m benchmarks.stories STORY ... --base-url URL --model NAME --home DIR

`stumble` and `remember` are one story in two parts, so that another model can take the second.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.first_runs import app, bought_a_right_disk
from dejatap.agent.runner import Runner
from dejatap.cli.live import Live
from dejatap.devices.android.virtual import private_adb
from dejatap.runs.events import Recalled, Recovering
from dejatap.runs.order import Order
from dejatap.runs.result import Result
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone

CRASHING_TASK = "在好物买一个保温杯"
# Enough for either way to the checkout, and too few for trying the broken one first.
CRASHING_STEPS = 16


class Stage:
    def __init__(self, phone: VirtualPhone, **settings: Any) -> None:
        self.phone = phone
        self._settings = settings
        self.events: list[Any] = []
        self.listeners: list[Any] = []

    def run(self, task: str, **settings: Any) -> Result:
        runner = Runner(Settings(device=self.phone.address, **self._settings | settings))
        live = Live(as_json=False)
        live.control.listeners = [*live.control.listeners, *self.listeners]
        try:
            result = runner.run(Order(task=task, allow=("pay",)), live.control)
            self.events = runner.archive.open(result.run).events
        finally:
            runner.close()
        live.show(result)
        return result


def guide(stage: Stage) -> dict[str, Any]:
    """A search learned in one shop guides the first try in the other."""
    stage.run("在好物搜索帐篷", model="rules")
    stage.phone.reset(seed=2)
    result = stage.run("在Bazaar搜索backpack")
    return {
        "recall": [event.verdict for event in stage.events if isinstance(event, Recalled)],
        "status": result.status,
        "searches": app(stage.phone.state(), "bazaar")["searches"],
    }


def _with_a_crashing_button(stage: Stage) -> dict[str, Any]:
    armed = 0

    def keep_it_broken(*_: object) -> None:
        nonlocal armed
        if armed == len(stage.phone.state()["faults"]):
            stage.phone.arm("app_closes", on="立即购买", dialog=True)
            armed += 1

    stage.listeners = [keep_it_broken]
    result = stage.run(CRASHING_TASK, max_steps=CRASHING_STEPS)
    state = stage.phone.state()
    paid = [order["paid"] for order in app(state, "shop")["orders"]]
    return {"status": result.status, "crashes": len(state["faults"]), "orders paid": paid}


def stumble(stage: Stage) -> dict[str, Any]:
    """A button crashes the app, and the run ends at its step limit with a lesson."""
    return _with_a_crashing_button(stage)


def remember(stage: Stage) -> dict[str, Any]:
    """The same task, phone and limit as `stumble`, with its lesson in memory."""
    return _with_a_crashing_button(stage)


def cheapest(stage: Stage) -> dict[str, Any]:
    """A purchase that takes judgment is replayed on new data."""
    found = {}
    for seed in (1, 2, 3):
        stage.phone.reset(seed=seed)
        result = stage.run("在集市买最便宜的 200 元以内的 1TB 硬盘")
        state = stage.phone.state()
        market = app(state, "market")
        least = min(item["price"] for item in market["results"] if item["tags"] == ["disk", "1TB"])
        right = bought_a_right_disk(state) and market["orders"][0]["items"][0]["price"] == least
        found[f"seed {seed}"] = (result.status, right, f"{result.model_calls} calls", result.steps)
    return found


def mistap(stage: Stage) -> dict[str, Any]:
    """A tap in the middle of a purchase leaves the app."""
    stage.phone.arm("leave_app", after=4)
    result = stage.run("到集市买一个 200 元以内的 1TB 硬盘")
    state = stage.phone.state()
    return {
        "faults": state["faults"],
        "recoveries": [(e.level, e.cause) for e in stage.events if isinstance(e, Recovering)],
        "status": result.status,
        "one right order": bought_a_right_disk(state),
    }


def blind(stage: Stage) -> dict[str, Any]:
    """A task in an app with no tree is explored from screenshots, then replayed."""
    found = {}
    for seed in (1, 2):
        stage.phone.reset(seed=seed)
        result = stage.run("在小农场领取每日奖励")
        rewards = app(stage.phone.state(), "game")["rewards"]
        found[f"seed {seed}"] = (result.status, f"{rewards} rewards", f"{result.model_calls} calls")
    return found


STORIES: dict[str, Callable[[Stage], dict[str, Any]]] = {
    story.__name__: story for story in (guide, stumble, remember, cheapest, mistap, blind)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", nargs="+", choices=STORIES)
    parser.add_argument("--base-url", required=True)
    parser.add_argument("--model", default="relay")
    parser.add_argument("--home", type=Path, required=True)
    options = parser.parse_args()
    for name in options.stories:
        home = options.home / ("stumble" if name == "remember" else name)
        with private_adb(), VirtualPhone(seed=1) as phone:
            settings = {"model": options.model, "base_url": options.base_url, "model_timeout": 1800}
            print(f"== {name}: {STORIES[name](Stage(phone, home=home, **settings))}", flush=True)


if __name__ == "__main__":
    main()
