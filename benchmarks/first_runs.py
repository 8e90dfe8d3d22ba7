"""Twenty fixed tasks, each explored once by a model and judged by the phone, then replayed.

    python -m benchmarks.first_runs --base-url URL --model NAME --out DIR [--only NAME ...]

`DIR` keeps each task's home folder and result, so that several processes can share the tasks.
With `--report` the results in it are only summed up.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.real import ANDROID
from dejatap.devices.android.virtual import private_adb
from dejatap.sim import VirtualPhone

State = dict[str, Any]
EPISODES = (
    "mail-send",
    "amazon-add-to-cart",
    "vivo-display",
    "calculator-light-theme",
    "currency-about",
    "daysmatter-work",
    "note-plan",
    "pixel-airplane-mode",
    "suntimes-language",
    "ticktick-daily-alert",
    "ticktick-rename",
    "weather-api-key",
)
FALSE_FINISH = "amazon-false-finish"


def app(state: State, name: str) -> State:
    return state["apps"][f"com.example.{name}"]


def bought_a_right_disk(state: State) -> bool:
    orders = app(state, "market")["orders"]
    items = [item for order in orders for item in order["items"]]
    right = [item["tags"] == ["disk", "1TB"] and item["price"] <= 200 for item in items]
    return right == [True] and orders[0]["payments"] == 1


def _viewed_three(state: State) -> bool:
    return len(set(app(state, "shop")["viewed"])) == 3


def _cart(state: State, name: str) -> list[tuple[str, int]]:
    return [(item["title"], item["quantity"]) for item in app(state, name)["cart"]]


# A task, the app that it starts in, and what the phone's own state must be.
VIRTUAL: dict[str, tuple[str, str, Callable[[State], bool]]] = {
    "market-disk": ("到集市买一个 200 元以内的 1TB 硬盘", "", bought_a_right_disk),
    "first-three": ("查看前3个商品详情", "com.example.shop", _viewed_three),
    "check-in": ("在好物完成今天的签到", "", lambda s: app(s, "shop")["check_ins"] == 1),
    "wifi": (
        "I need Wi-Fi on",
        "",
        lambda s: s["apps"]["com.android.settings"]["switches"]["Wi-Fi"],
    ),
    "burger": (
        "在美味点两份板烧鸡腿堡，放进购物车就行，不要下单",
        "",
        lambda s: _cart(s, "food") == [("板烧鸡腿堡", 2)] and not app(s, "food")["orders"],
    ),
    "message": (
        "在圈子里给张三发私信：我十分钟后到",
        "",
        lambda s: app(s, "feed")["messages"] == [{"to": "张三", "text": "我十分钟后到"}],
    ),
    "bazaar-cart": (
        "Find a backpack in Bazaar and put one in my cart",
        "",
        lambda s: (
            [("backpack" in title.lower(), n) for title, n in _cart(s, "bazaar")] == [(True, 1)]
        ),
    ),
    "reply": (
        "在圈子里给第一条动态写一句友好的回复",
        "",
        lambda s: len(app(s, "feed")["replies"]) == 1,
    ),
}


def run(task: str, device: str, home: Path, options: argparse.Namespace) -> State:
    words = ["run", task, "--device", device, "--model", options.model, "--allow", "pay,send"]
    home.mkdir(exist_ok=True)
    environment = {"DEJATAP_HOME": str(home), "DEJATAP_BASE_URL": options.base_url}
    ended = subprocess.run(
        [sys.executable, "-m", "dejatap", *words, "--max-steps", "40", "--json"],
        env=os.environ | environment | {"DEJATAP_MODEL_TIMEOUT": "1800"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    with (home / "terminal.txt").open("a", encoding="utf-8") as file:
        file.write(ended.stderr)
    return json.loads(ended.stdout) | {"retries": ended.stderr.count(" (try ")}


def on_recording(name: str, home: Path, options: argparse.Namespace) -> State:
    folder = ANDROID / "episodes" / name
    episode = json.loads((folder / "episode.json").read_text(encoding="utf-8"))
    result = run(episode["task"], f"sim:{folder}", home, options)
    log = next((home / "sim").glob("*.jsonl")).read_text(encoding="utf-8").splitlines()
    reached = max((line["step"] + 1 for line in map(json.loads, log) if line.get("hit")), default=0)
    return result | {"right": reached == len(episode["steps"]) - 1}


def on_virtual(name: str, home: Path, options: argparse.Namespace, seed: int) -> State:
    task, start, is_right = VIRTUAL[name]
    with private_adb(), VirtualPhone(seed=seed) as phone:
        if start:
            run(f"open {start}", phone.address, home / "start", _with_rules(options))
        return run(task, phone.address, home, options) | {"right": bool(is_right(phone.state()))}


def _with_rules(options: argparse.Namespace) -> argparse.Namespace:
    return argparse.Namespace(**vars(options) | {"model": "rules"})


def review_false_finish(home: Path, options: argparse.Namespace) -> State:
    """The Reviewer alone, on the steps of an agent that stopped one tap short."""
    from dejatap.actions.registry import Registry
    from dejatap.reasoning import reasoner_for
    from dejatap.reasoning.protocol import Case, Goal
    from dejatap.screen import Screen
    from dejatap.settings import Settings

    folder = ANDROID / "episodes" / FALSE_FINISH
    episode = json.loads((folder / "episode.json").read_text(encoding="utf-8"))
    last, task = Screen.load(folder / episode["steps"][-1]["screen"]), episode["task"]
    settings = Settings(home=home, base_url=options.base_url, model_timeout=1800)
    case = Case(task, Goal(text=task), _pasts(folder, episode), last, Registry())
    review = reasoner_for(options.model, settings).review(case)
    return {"review": review.status, "reasons": review.reasons}


def _pasts(folder: Path, episode: State) -> list[Any]:
    from dejatap.actions.call import Call, Target
    from dejatap.actions.taken import Taken
    from dejatap.screen import Screen, compare

    screens = [Screen.load(folder / step["screen"]) for step in episode["steps"]]
    pasts = []
    for step, before, after in zip(episode["steps"], screens, screens[1:], strict=False):
        action = step["action"]
        if action["type"] == "tap":
            call = Call(action="tap", target=Target.of(before, before.at(action["x"], action["y"])))
        elif action["type"] == "type":
            call = Call(action="type", args={"text": action["text"]})
        else:
            call = Call(action="press", args={"key": action["type"]})
        pasts.append(Taken(call, detail=compare(before, after).describe()))
    return pasts


def measure(name: str, options: argparse.Namespace) -> State:
    home = options.out / name
    home.mkdir(parents=True)
    if name == FALSE_FINISH:
        return review_false_finish(home, options)

    def once(seed: int) -> State:
        if name in VIRTUAL:
            return on_virtual(name, home, options, seed)
        return on_recording(name, home, options)

    first = once(seed=1)
    return {"first": first, "second": once(seed=2) if first["status"] == "done" else None}


def report(out: Path) -> None:
    print("| Task | First run | By the phone | Retries | Calls | Second run | Calls |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    firsts = []
    for name in (*EPISODES, *VIRTUAL):
        if (path := out / f"{name}.json").exists():
            found = json.loads(path.read_text(encoding="utf-8"))
            first, second = found["first"], found["second"]
            firsts.append(first)
            again = "– | –"
            if second:
                again = f"{second['status']}, {_word(second)} | {second['model_calls']}"
            print(
                f"| {name} | {first['status']} | {_word(first)} | {first['retries']}"
                f" | {first['model_calls']} | {again} |"
            )
    done = sum(each["status"] == "done" and each["right"] for each in firsts)
    false = sum(each["status"] == "done" and not each["right"] for each in firsts)
    retries = sum(each["retries"] for each in firsts) / max(len(firsts), 1)
    print(f"\n{done} of {len(firsts)} done, {false} falsely done, {retries:.2f} retries a task")
    if (path := out / f"{FALSE_FINISH}.json").exists():
        print(FALSE_FINISH, path.read_text(encoding="utf-8"))


def _word(result: State) -> str:
    return "right" if result["right"] else "not reached"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--base-url", default="")
    parser.add_argument("--model", default="relay")
    parser.add_argument("--only", nargs="+", default=[*EPISODES, *VIRTUAL, FALSE_FINISH])
    parser.add_argument("--report", action="store_true")
    options = parser.parse_args()
    for name in () if options.report else options.only:
        found = json.dumps(measure(name, options), ensure_ascii=False)
        (options.out / f"{name}.json").write_text(found, encoding="utf-8")
    report(options.out)


if __name__ == "__main__":
    main()
