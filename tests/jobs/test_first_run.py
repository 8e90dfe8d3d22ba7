"""Who waits while another caller explores."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.jobs.first_run import explored_once
from dejatap.runs.order import Order
from dejatap.settings import Settings
from dejatap.skills.files import parse_skills
from tests.cli.test_commands import SKILL

EXPLORER = """
from dejatap.jobs.first_run import explored_once
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.runs.order import Order
from dejatap.settings import Settings

with explored_once(Runner(Settings()), Order(task="Search Bazaar for tents"), Control()):
    print("exploring", flush=True)
    input()
"""


class Impatient(Control):
    """Gives up the moment that it is made to wait."""

    def __init__(self):
        super().__init__()
        self.stop.wait = lambda seconds: self.stop.set() or True


@pytest.fixture
def runner():
    with closing(Runner(Settings())) as runner:
        yield runner


def waits(runner, task):
    with explored_once(runner, Order(task=task), control := Impatient()):
        return control.stop.is_set()


@pytest.mark.parametrize(
    ("exploring", "task", "expected"),
    [
        ("在好物搜索帐篷", "在好物搜索背包", True),
        ("给张三发消息说你好", "给李四发消息说明天见", True),
        ("在美味点一份牛肉面", "在美味点两份饺子", True),
        ("在好物搜索帐篷", "在集市搜索帐篷", False),
        ("打开好物，搜索帐篷", "打开好物，查看订单", False),
        ("open Settings", "open Notes", False),
    ],
)
def test_only_a_task_of_the_same_kind_waits(runner, exploring, task, expected):
    with explored_once(runner, Order(task=exploring), Control()):
        assert waits(runner, task) is expected
    assert not waits(runner, task)


def test_a_task_that_replays_does_not_wait(runner):
    with explored_once(runner, Order(task="在好物搜索帐篷"), Control()):
        runner.memory.skills.save(parse_skills(SKILL)[0], written=True)
        assert not waits(runner, "在好物搜索背包")


def test_when_the_explorer_dies_the_next_takes_over(runner):
    def take_over():
        with explored_once(runner, Order(task="Search Bazaar for mugs"), Control()):
            return waits(runner, "Search Bazaar for lamps")

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        ThreadPoolExecutor() as pool,
        subprocess.Popen([sys.executable, "-c", EXPLORER], **pipes) as explorer,
    ):
        assert explorer.stdout.readline() and waits(runner, "Search Bazaar for mugs")
        following = pool.submit(take_over)
        explorer.kill()
        assert following.result(timeout=60)
