"""Makes the home folder that later releases must open. Run it once, on the release's own commit:

    python -m tests.release.make_home tests/release/v1

It writes `home.tar.xz`, and `held.json`, which says what the release itself read from that home and
which inputs the phone had received when each unfinished run was cut off.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks import learned_tasks
from benchmarks.chores import CART, MESSAGE, ORDER, SEARCH, SETTING
from benchmarks.healing import heal
from dejatap import Agent
from tests.release.scenes import EVERY_STEP, ORDERS, ROWS, SEND, finding_orders
from tests.support.adb import adb_environment
from tests.support.endpoint import Endpoint
from tests.support.rig import rig_up
from tests.support.scripted import Scripted, open_app, tap

# The process ends as a kill would end it, on its way into a node for the nth time.
KILLED = """
import os, sys
from dejatap.agent.flow import Flow
name, times = sys.argv.pop(1), [int(sys.argv.pop(1))]
sound = Flow._as_node
def as_node(self, node):
    step = sound(self, node)
    def fatal(stored, runtime):
        times[0] -= node.__name__ == name
        return step(stored, runtime) if times[0] else os._exit(9)
    return fatal
Flow._as_node = as_node
"""
AFTER_A_STEP = {"first": [open_app("Settings")], "allow": ["send"]}
# The given step is the first, so the sixth is the tap on Send.
IN_A_REPLAY = [
    *((node, 1) for node in ("prepare", "recall", "assign", "work", "review", "judge", "learn")),
    *((node, 4) for node in ("observe", "decide", "guard", "act", "check")),
    *((node, 6) for node in ("guard", "act", "check")),
]
GIVE_UP = {"do": "fail", "text": "There is no such page."}
ASK = {"do": "ask", "text": "Which orders?"}


class Maker:
    def __init__(self, phone):
        self.phone, self.unfinished = phone, {}

    def cli(self, *words):
        ran = subprocess.run([sys.executable, "-m", "dejatap", *words], capture_output=True)
        assert ran.returncode == 0, ran
        return ran.stdout.decode()

    def listed(self, *words):
        return json.loads(self.cli(*words, "--json"))

    def note(self, name):
        (newest,) = self.listed("runs", "list", "--limit", "1")
        self.unfinished[name] = {"run": newest["run"], "inputs": self.phone.inputs()}
        self.phone.reset()

    def kill(self, node, times, code, script=None, name=None):
        with Endpoint(script or Scripted()) as endpoint:
            model = {"DEJATAP_MODEL": "scripted", "DEJATAP_BASE_URL": endpoint.url}
            ended = subprocess.run(
                [sys.executable, "-c", KILLED + code, node, str(times)],
                env=os.environ | (model if script else {}),
            )
        assert ended.returncode == 9, (node, times)
        self.note(name or f"killed at {node} {times}")

    def run(self, task, script=None, **options):
        with Endpoint(script or Scripted()) as endpoint:
            model = {"model": "scripted", "base_url": endpoint.url} if script else {}
            with Agent(screenshots="explored", **model) as agent:
                return agent.run(task, **options)

    def remember(self, home):
        for chore in (SEARCH, SETTING, CART, MESSAGE, ORDER):
            chore.teach(self.phone, home)
        assert all(heal(self.phone, home, learned_tasks.DISH).done)
        self.phone.reset()
        self.phone.control("coupon")
        assert self.run(SEARCH.task("雨伞")).status == "done"
        self.phone.reset()
        lost = Scripted(
            *(open_app("好物"), tap('"我的"'), GIVE_UP, GIVE_UP, GIVE_UP),
            reflect={"wrong": "It got lost.", "instead": "Ask.", "lesson": "No member page."},
        )
        assert self.run("在好物找到会员页", lost).status == "failed"
        self.phone.reset()
        assert self.run(MESSAGE.task("hello"), allow=["send"], key="monday").status == "done"
        self.phone.reset()
        assert self.run("打开设置").status == "done"
        self.phone.reset()
        Path("every-step.yaml").write_text(EVERY_STEP, encoding="utf-8")
        self.cli("skills", "import", "every-step.yaml")
        self.cli("memory", "add", "My address is the office one.")
        self.cli("memory", "add", "--app", "com.example.shop", "Orders are under 我的.")

    def cut_off(self):
        def running(task, **options):
            return f"from dejatap import Agent\nAgent().run({task!r}, **{options!r})"

        for node, times in IN_A_REPLAY:
            self.kill(node, times, running(MESSAGE.task(f"{node}{times}"), **AFTER_A_STEP))
        self.kill("plan", 1, running(ORDERS, first=AFTER_A_STEP["first"]), finding_orders())
        self.kill("act_once", 1, running(ORDERS, single_action=True), finding_orders())
        self.kill("ask", 1, running(ORDERS), Scripted(open_app("好物"), ASK))
        for node in ("reflect", "recover"):
            self.kill(node, 1, running(ORDERS), Scripted(open_app("好物"), GIVE_UP))
        probing = Scripted(
            *(open_app("好物"), tap('"我的"'), tap("我的订单")),
            review={"probe": [{"do": "wait"}]},
        )
        self.kill("probe", 1, running(ORDERS), probing)
        inner = (
            "from dejatap.agent.ordering import order_of\n"
            "from dejatap.agent.run import Control\n"
            "from dejatap import Agent\n"
            "Agent()._runner.run(order_of({!r}, extent={!r}), Control())"
        )
        for node in ("steer", "await_caller"):
            self.kill(node, 1, inner.format(ORDERS, "steered"))
        self.kill("review_only", 1, inner.format("The launcher shows", "review"), Scripted())

        assert self.run(MESSAGE.task("approval")).status == "paused"
        self.note("paused for an approval")
        assert self.run(ORDERS, Scripted(open_app("好物"), ASK)).status == "paused"
        self.note("paused for an answer")
        looping = running(MESSAGE.task("loop"), times=3, rest=(0, 0), allow=["send"])
        self.kill("work", 2, looping, name="loop")
        Path("rows.csv").write_text(ROWS, encoding="utf-8")
        batch = ["dejatap", "run", SEND, "--each", "rows.csv", "--allow", "send"]
        self.kill(
            "work", 2, f"import dejatap.cli\nsys.argv = {batch!r}\ndejatap.cli.main()", name="batch"
        )

    def held(self):
        runs = self.listed("runs", "list", "--limit", "500")
        return {
            "made": time.time(),
            "device": self.phone.address,
            "skills": self.listed("skills", "list"),
            "memory": self.listed("memory", "list"),
            "runs": runs,
            "unfinished": self.unfinished,
        }


def pack(home, into):
    with tarfile.open(into, "w:xz") as packed:
        for path in sorted(home.glob("*")):
            if path.suffix in (".db", ".sqlite"):
                with closing(sqlite3.connect(path)) as database:
                    database.execute("vacuum")
                packed.add(path, path.name)


def main():
    into = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, rig_up() as rig:
        home = Path(folder, "home")
        os.environ |= adb_environment(rig.port) | {
            "DEJATAP_HOME": str(home),
            "DEJATAP_DEVICE": rig.phone.address,
            "DEJATAP_PATIENCE": "4",
            "DEJATAP_SCREENSHOTS": "never",
        }
        os.chdir(folder)
        maker = Maker(rig.phone)
        maker.remember(home)
        maker.cut_off()
        held = json.dumps(maker.held(), ensure_ascii=False, separators=(",", ":"))
        (into / "held.json").write_text(held + "\n", encoding="utf-8")
        pack(home, into / "home.tar.xz")


if __name__ == "__main__":
    main()
