"""What a user stored with a release opens, whole, in this one. Never make these homes anew."""

import json
import shlex
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks import learned_tasks
from benchmarks.chores import CART, MESSAGE, ORDER, SEARCH, SETTING
from tests.release.scenes import ROWS, SEND, finding_orders
from tests.support.scripted import Scripted

FROZEN = Path(__file__).with_name("v1")
HELD = json.loads((FROZEN / "held.json").read_bytes())
TASKS = {each["run"]: each["task"] for each in HELD["runs"]}
SENDING = [
    name
    for name, cut in HELD["unfinished"].items()
    if name.startswith("killed") and TASKS[cut["run"]].startswith(MESSAGE.wording.format(""))
]


@pytest.fixture(autouse=True)
def home(sqlite_only, phone, tmp_path, monkeypatch):
    """The frozen home, an hour after it was made, with its phone at this test's address."""
    home = tmp_path / "home"
    with tarfile.open(FROZEN / "home.tar.xz") as packed:
        packed.extractall(home, filter="data")
    with closing(sqlite3.connect(home / "runs.db")) as runs, runs:
        for table in ("runs", "commits"):
            runs.execute(f"update {table} set device = ?", [phone.address])
    now = time.time
    since = now() - HELD["made"] - 3600
    monkeypatch.setattr(time, "time", lambda: now() - since)
    monkeypatch.setenv("DEJATAP_DEVICE", phone.address)
    monkeypatch.setenv("DEJATAP_SCREENSHOTS", "never")


@pytest.fixture
def as_left(_rig):
    """Puts the phone as it was when a run was cut off, and gives the run's id."""

    def restore(name):
        cut = HELD["unfinished"][name]
        for given in cut["inputs"]:
            commands = {
                "launch": f"monkey -p {given.get('package')} -c android.intent.category.LAUNCHER 1",
                "tap": f"input tap {given['x']} {given['y']}",
                "type": f"input text {shlex.quote(given['text'] or '')}",
            }
            _rig.sh(commands[given["type"]])
            _rig.phone.control("settle")
        return cut["run"]

    return restore


def sent(phone):
    return [text for _, text in MESSAGE.effects(phone.state())]


@pytest.mark.parametrize("what", ["skills", "memory", "runs"])
def test_all_that_it_held_is_listed(cli, what):
    limit = ("--limit", 500) if what == "runs" else ()
    listed = json.loads(cli(what, "list", "--json", *limit).stdout)
    assert len(listed) == len(HELD[what])
    for now, then in zip(listed, HELD[what], strict=True):
        assert {name: now[name] for name in then} == then


def test_every_run_still_gives_its_report(cli, tmp_path):
    for run, task in TASKS.items():
        assert cli("runs", "report", run, "--output", "report.html").returncode == 0
        assert task in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("chore", [SEARCH, SETTING, CART, MESSAGE, ORDER], ids=lambda c: c.wording)
def test_a_learned_skill_replays_with_no_model(phone, agent_with, chore):
    value = chore.values[-1]
    result = agent_with().run(chore.task(value), allow=["pay", "send"])
    assert (result.status, result.steps.explored) == ("done", 0), result.reason
    assert chore.effects(phone.state()) == chore.wanted(value)


@pytest.mark.parametrize("version", [1, 2])
def test_both_versions_of_a_mended_skill_replay(phone, agent_with, version):
    task = learned_tasks.DISH
    phone.reset(app_version=version)
    result = agent_with().run(task.worded(task.values[1]))
    assert (result.status, result.steps.explored) == ("done", 0), result.reason
    assert task.is_done(phone.state(), task.values[1])


def test_a_written_skill_takes_each_kind_of_step(phone, agent_with):
    script = Scripted(read={"found": True, "answer": "B1"}, compose={"text": "hello"})
    agent = agent_with(script, patience=1)

    @agent.action("Shout a text")
    def shout(text: str) -> str:
        return text.upper()

    result = agent.run("Try every step with Plums")
    assert (result.status, script.asked) == ("done", ["read", "compose"]), result.reason
    apps = phone.state()["apps"]
    assert apps["com.example.notes"]["notes"][0] == {"title": "Plums", "body": "HELLO B1"}
    assert SETTING.effects(phone.state()) == ["Wi-Fi"]


def test_a_skill_of_points_and_secrets_is_exported_as_it_was_written(cli):
    exported = cli("skills", "export", "by-point").stdout
    assert "tap_at" in exported and "{secret:PIN}" in exported


def test_a_plan_of_skills_replays(phone, agent_with):
    assert agent_with().run("Find 雨伞 and get online").status == "done"
    assert (SEARCH.effects(phone.state()), SETTING.effects(phone.state())) == (["雨伞"], ["Wi-Fi"])


def test_a_key_still_returns_its_run(phone, agent_with):
    result = agent_with().run(MESSAGE.task("hello"), allow=["send"], key="monday")
    assert (result.status, TASKS[result.run], phone.inputs()) == ("done", result.task, [])


@pytest.mark.parametrize("name", SENDING)
def test_a_killed_replay_goes_on_and_sends_once(phone, agent_with, as_left, name):
    run, agent = as_left(name), agent_with(patience=1)
    result = agent.resume(run)
    if name == "killed at act 6" and result.status == "paused":
        # The journal says that the tap may have been sent, and the screen does not show it.
        assert sent(phone) == []
        result = agent.resume(run, approve=True)
    assert result.status == "done", result.reason
    assert [MESSAGE.task(text) for text in sent(phone)] == [TASKS[run]]


@pytest.mark.parametrize("node", ["plan", "reflect", "recover", "probe"])
def test_a_killed_first_run_goes_on(agent_with, as_left, node):
    result = agent_with(finding_orders()).resume(as_left(f"killed at {node} 1"))
    assert (result.status, result.evidence) == ("done", ["还没有订单"]), result.reason


def test_a_killed_single_action_is_taken(agent_with, as_left):
    result = agent_with(finding_orders()).resume(as_left("killed at act_once 1"))
    assert result.status == "done"
    assert [step.action for step in result.history] == ["open_app app=com.example.shop"]


def test_a_killed_review_is_given(agent_with, as_left):
    script = Scripted(review={"status": "not_done", "reasons": "An app is in front."})
    result = agent_with(script).resume(as_left("killed at review_only 1"))
    assert (result.status, result.reason) == ("failed", "An app is in front.")


@pytest.mark.parametrize("node", ["steer", "await_caller"])
def test_a_killed_steered_run_waits_for_its_caller(agent_with, as_left, node):
    result = agent_with().resume(as_left(f"killed at {node} 1"))
    assert result.status == "paused" and "caller" in result.reason


@pytest.mark.parametrize("name", ["killed at ask 1", "paused for an answer"])
def test_a_question_takes_its_answer(agent_with, as_left, name):
    run, script = as_left(name), finding_orders()
    agent = agent_with(script)
    assert agent.resume(run).reason == "Which orders?"
    assert agent.resume(run, answer="all of mine").status == "done"
    assert "all of mine" in script.requests[0].user


def test_a_pending_approval_is_given(phone, agent_with, as_left):
    result = agent_with().resume(as_left("paused for an approval"), approve=True)
    assert (result.status, sent(phone)) == ("done", ["approval"])


def test_a_loop_goes_on_with_the_rounds_that_are_left(phone, agent_with, as_left):
    result = agent_with().resume(as_left("loop"))
    assert (result.status, sent(phone)) == ("done", ["loop"] * 3)


def test_a_batch_goes_on_with_the_rows_that_are_left(phone, cli, as_left, tmp_path):
    as_left("batch")
    (tmp_path / "rows.csv").write_text(ROWS, encoding="utf-8")
    assert cli("run", SEND, "--each", "rows.csv", "--allow", "send").returncode == 0
    assert sent(phone) == ["rowA", "rowB", "rowC"]
