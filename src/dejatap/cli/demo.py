"""`dejatap demo`: explore, replay and heal on the virtual phone."""

import json
import tempfile
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path

import typer

from dejatap.cli import flags, output
from dejatap.cli.output import say

SHOP = "com.example.shop"
ACTS = (
    ("Explore: a new task", "打开好物，搜索双肩包"),
    ("Replay: the same task with another value", "打开好物，搜索帐篷"),
    ("Heal: the app has been updated", "打开好物，搜索水杯"),
    (
        "A program: a comparison and a condition, from a skill file",
        "If the cheapest of the Burgers in 美味 is under 20, put it in the cart",
    ),
)
HEALING = 3


def demo(model: flags.Model = None, as_json: flags.Json = False) -> None:
    """Explore, replay and heal on the virtual phone. It needs no phone and no model."""
    from dejatap.agent.runner import Runner
    from dejatap.cli.live import Live
    from dejatap.devices.phones import private_adb
    from dejatap.runs.order import Order
    from dejatap.settings import Saved, Settings
    from dejatap.sim import VirtualPhone
    from dejatap.skills.files import parse_skills

    results = []
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        stack.enter_context(private_adb())
        phone = stack.enter_context(VirtualPhone())
        settings = Settings.load(device=phone.address, model=model)
        with Saved.changing(home) as saved:
            saved.keys = Saved.at(settings.home).keys
        apart = settings.model_copy(update={"home": home, "store": None})
        runner = stack.enter_context(closing(Runner(apart)))
        (program,) = parse_skills((files("dejatap.sim") / "cheapest.yaml").read_text("utf-8"))
        runner.memory.skills.save(program, written=True)
        for number, (title, task) in enumerate(ACTS, 1):
            if number == HEALING:
                phone.update_app(SHOP)
            runner.device().close_app(SHOP)
            runner.device().press("home")
            say((f"\n{number}. {title}", "bold underline"), aside=as_json)
            live = Live(as_json)
            results.append(runner.run(Order(task=task), live.control))
            live.show(results[-1])
        reasoner = runner.settings.model or "the built-in rules, with no model"
    say(f"\nReasoner: {reasoner}. Phone: virtual, reached through the real adb.", aside=as_json)
    if as_json:
        output.as_json([json.loads(result.summary()) for result in results])
    raise typer.Exit(any(result.status != "done" for result in results))
