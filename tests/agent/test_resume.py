"""A run outlives its process."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from benchmarks import crashes
from benchmarks.chores import MESSAGE, ORDER, SEARCH, SHOP, opened
from dejatap.errors import InputError, SetupError
from dejatap.settings import Settings
from tests.support.learned import archive, knowing
from tests.support.scripted import Scripted, open_app, tap, type_

forks = pytest.mark.skipif(os.name == "nt", reason="Windows cannot fork")
DIE_IN = """
import os, signal, sys
from dejatap import Agent
from dejatap.{module} import {owner}
sound = {owner}.{method}
def last(self, *args):
    if {when}:
        {first}
        os.kill(os.getpid(), signal.SIGKILL)
    return sound(self, *args)
{owner}.{method} = last
Agent(sys.argv[1], patience=4).run(sys.argv[2], allow="pay")
"""


def die_in(phone, task, **where):
    ended = subprocess.run([sys.executable, "-c", DIE_IN.format(**where), phone.address, task])
    assert ended.returncode == -signal.SIGKILL
    with archive() as runs:
        (listed,) = runs.list()
    assert listed.status == "stopped"
    return listed.result.run


@forks
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.usefixtures("sqlite_only")
def test_orders_killed_or_cut_off_at_seeded_points_are_each_placed_once(phone):
    home = Settings().home
    writes, inputs, events = crashes.prepare(phone, home)
    trials = [crashes.kill(phone, home, seed, writes * (seed + 2) // 5) for seed in range(3)]
    with opened(phone, home) as runner:
        trials += [crashes.drop(phone, runner, seed, inputs, events) for seed in (3, 4)]
    assert [(each.struck, each.doubled, each.lost) for each in trials] == [(True, False, False)] * 5


@forks
def test_a_process_that_dies_just_after_tapping_pay_is_resumed_without_paying(phone, agent_with):
    run = die_in(
        phone,
        knowing(ORDER, phone),
        module="devices.android.device",
        owner="AndroidDevice",
        method="tap",
        when="self.read().shows('确认支付')",
        first="sound(self, *args)",
    )
    assert agent_with().resume(run).status == "done"
    assert ORDER.effects(phone.state()) == [(ORDER.values[0], 1)]


@forks
def test_a_process_that_dies_before_its_first_checkpoint_is_listed_and_resumed(phone, agent_with):
    where = {"module": "runs.journal", "owner": "Journal", "method": "append"}
    run = die_in(phone, knowing(SEARCH, phone), **where, when="True", first="pass")
    assert agent_with().resume(run).status == "done"


@pytest.mark.parametrize("method", ["type", "tap"])
def test_ctrl_c_just_before_an_input_leaves_a_run_that_resumes(
    phone, agent_with, monkeypatch, method
):
    def interrupt(*_):
        raise KeyboardInterrupt

    task = knowing(SEARCH, phone)
    with monkeypatch.context() as patched, agent_with() as agent, pytest.raises(KeyboardInterrupt):
        patched.setattr(f"dejatap.devices.android.device.AndroidDevice.{method}", interrupt)
        agent.run(task)
    with archive() as runs:
        (listed,) = runs.list()
    assert agent_with().resume(listed.result.run).status == "done"
    assert phone.state()["apps"][SHOP]["searches"] == ["帐篷"]


def test_a_pending_approval_is_given_from_another_process(phone, agent_with, dejatap):
    with agent_with() as agent:
        paused = agent.run(knowing(MESSAGE, phone))
    assert dejatap("resume", paused.run, "--approve").returncode == 0
    assert len(MESSAGE.effects(phone.state())) == 1


def test_a_resumed_run_finds_its_way_from_wherever_the_phone_is_now(phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with()
    paused = agent.run(task)
    phone.update_app("com.example.feed", version=1)
    assert "--done" in agent.resume(paused.run, approve=True).reason
    assert agent.resume(paused.run, approve=True).reason == paused.reason
    assert agent.resume(paused.run, approve=True).status == "done"
    assert MESSAGE.effects(phone.state()) == [("张三", "我十分钟后到")]


@pytest.mark.usefixtures("each_store")
def test_a_question_pauses_and_its_answer_reaches_the_model(phone, agent_with):
    def search(request):
        return [type_("雨伞" if "雨伞" in request.user else "不知道"), tap('"搜索"')]

    ask = {"do": "ask", "text": "Search for what?"}
    agent = agent_with(Scripted(open_app("好物"), tap("搜你想要"), ask, search, shows="筛选"))
    paused = agent.run("去好物找点东西")
    assert (paused.status, paused.reason) == ("paused", "Search for what?")
    with pytest.raises(InputError, match="--answer"):
        agent.resume(paused.run, approve=True)
    assert agent.resume(paused.run, answer="雨伞").status == "done"
    assert SEARCH.effects(phone.state()) == ["雨伞"]


def test_a_second_run_on_a_phone_is_told_whose_it_is(phone, agent_with):
    task, told = knowing(SEARCH, phone), []

    def intrude(step):
        if step.number == 1:
            with pytest.raises(SetupError) as refusal:
                agent_with().run(task)
            told.append(refusal.value.message)

    first = agent_with(on_step=intrude).run(task)
    assert first.status == "done" and f"run {first.run} in process {os.getpid()}" in told[0]


def test_two_processes_drive_two_phones_from_one_home(phone, dejatap):
    from dejatap.sim import VirtualPhone

    task, ended = knowing(SEARCH, phone), []

    def loop_on(address):
        ended.append(dejatap("loop", task, "--device", address, "--times", 3, "--rest", 0))

    with VirtualPhone() as other:
        threads = [threading.Thread(target=loop_on, args=[each.address]) for each in (phone, other)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert SEARCH.effects(other.state()) == SEARCH.effects(phone.state()) == ["帐篷"]
    assert [each.returncode for each in ended] == [0, 0]
    with archive() as runs:
        assert [each.status for each in runs.list()] == ["done"] * 6
