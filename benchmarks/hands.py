"""Purchases that are paused at a random step, carried on or finished by hand, and then resumed.

    python -m benchmarks.hands [RUNS]

A learned purchase is stopped after a random step, or pauses at its approval. A person takes some or
all of the remaining steps, and may then leave the app. The run is resumed, with a yes if it waits
for one. To any further question the person answers truthfully. The phone counts the orders.
"""

import os
import random
import sys
from collections import Counter
from pathlib import Path

from benchmarks.bench import bench, runner_on
from benchmarks.chores import MARKET, ORDER
from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.runs.events import Acted, Ended, Event
from dejatap.runs.journal import Journal
from dejatap.runs.result import Result
from dejatap.screen import compare
from dejatap.screen.obstacles import is_loading
from dejatap.sim import VirtualPhone
from tests.support.learned import knowing

DISK = ORDER.values[0]
PAID = [(DISK, 1)]
WAY = ("搜索闲置", "搜索", DISK, "立即购买", "提交订单", "确认支付")
MOST_QUESTIONS = 4


def paused(runner: Runner, allow: bool, after: int) -> Result:
    def hear(journal: Journal, event: Event) -> None:
        if isinstance(event, Acted) and event.step == after:
            control.stop.set()

    control = Control(listeners=[hear])
    return runner.run(order_of(ORDER.task(), allow=("pay",) * allow), control)


def by_hand(runner: Runner, taps: int) -> None:
    """Up to so many of the steps that are left, sent past the run."""
    device = runner.device()
    watch = Watch(device, Secrets(), patience=5)
    for left in range(taps, -1, -1):
        watch.until(lambda screen: not (screen.blind or is_loading(screen)), watch.patience)
        screen = watch.still()
        if not left or screen.shows("支付成功"):
            return
        shown = {one.text: one for one in screen.elements if not one.editable}
        label = next((label for label in reversed(WAY) if label in shown), None)
        if screen.focused and not screen.focused.value.strip("搜索闲置"):
            device.type("硬盘", screen.focused, False)
        elif label:
            device.tap(shown[label].bounds.centre)
        else:
            device.open_app(MARKET)
        watch.changed_from(screen, watch.patience)


def trial(phone: VirtualPhone, home: Path, chance: random.Random) -> tuple[str, str]:
    """How the run ended, and what the phone holds."""
    phone.reset()
    with runner_on(phone, home) as runner:
        result = paused(runner, chance.random() < 0.5, chance.randint(1, len(WAY) + 1))
        by_hand(runner, chance.choice((1, 2, 9, 9)))
        if ORDER.effects(phone.state()) == PAID and chance.random() < 0.5:
            runner.device().press(chance.choice(("back", "home")))
        left = runner.archive.open(result.run).last(Ended)
        then = left and left.screen and runner.archive.open(result.run).screen(left.screen)
        now = Watch(runner.device(), Secrets(), patience=5).still()
        is_same = then and compare(then, now).kind == "none"
        way = "resumed on the very screen that it left" if is_same else "resumed"
        for asked in range(MOST_QUESTIONS + 1):
            if result.status == "done":
                break
            journal = runner.archive.open(result.run)
            if journal.is_over:
                way = f"gave up ({result.reason.splitlines()[0]}), and then --done"
                by_hand(runner, 9)
            if asked and ORDER.effects(phone.state()) == PAID:
                result = runner.resume(result.run, Control(), done=True)
                way = way if journal.is_over else "asked, and then --done"
            else:
                approve = True if journal.open_question() else None
                result = runner.resume(result.run, Control(), approve=approve)
    orders = ORDER.effects(phone.state())
    return f"{result.status}: {way}", "one paid order" if orders == PAID else f"WRONG {orders}"


def main() -> None:
    runs, counts = int(sys.argv[1]) if sys.argv[1:] else 200, Counter[tuple[str, str]]()
    with bench() as (phone, home):
        os.environ["DEJATAP_HOME"] = str(home)
        knowing(ORDER, phone)
        for seed in range(runs):
            counts[outcome := trial(phone, home, random.Random(seed))] += 1
            if "WRONG" in outcome[1] or not outcome[0].startswith("done") or "gave" in outcome[0]:
                print(f"seed {seed}:", *outcome, flush=True)
    for (ending, orders), count in counts.most_common():
        print(f"{count} {ending}; {orders}")


if __name__ == "__main__":
    main()
