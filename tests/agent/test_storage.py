"""What runs keep on disk stays bounded."""

import shutil
import time
from types import SimpleNamespace

import pytest

from benchmarks.chores import MESSAGE, SEARCH
from dejatap.errors import InputError
from dejatap.runs.archive import DAY
from dejatap.runs.events import Committing
from dejatap.settings import Settings
from tests.support.learned import archive, events, knowing


def count(table):
    with archive() as runs:
        return runs.database.run(f"select count(*) from {table}")[0][0]


def checkpoints(result):
    with archive() as runs:
        return list(runs.checkpointer.list({"configurable": {"thread_id": result.run}}))


def test_a_screen_is_stored_once_and_a_screenshot_as_webp(phone, agent_with):
    task = knowing(SEARCH, phone)
    with agent_with() as agent:
        first = agent.run(task)
    kept = count("blobs")
    phone.reset()
    agent_with(screenshots="never").run(task)
    with archive() as runs:
        journal = runs.open(first.run)
        pictures = [journal.kept(record.picture) for record in journal.steps if record.picture]
    assert pictures and all(picture[8:12] == b"WEBP" for picture in pictures)
    # A page that was caught loading in one run only is a screen of its own.
    assert count("blobs") <= kept + 2 and count("blob_uses") >= kept + 5


@pytest.mark.usefixtures("each_store")
def test_checkpoints_last_until_their_run_has_ended(phone, agent_with):
    agent = agent_with()
    paused = agent.run(knowing(MESSAGE, phone))
    assert checkpoints(paused)
    agent.resume(paused.run, approve=True)
    assert not checkpoints(paused)


@pytest.mark.usefixtures("each_store")
def test_old_runs_go_but_never_a_skill_a_commit_or_a_keys_result(phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with(keep_runs=1, screenshots="never")
    sent = agent.run(task, allow="send")
    keyed = agent.run("press home", key="once")
    plain = agent.run("open Settings")
    agent.run("press home")
    with archive() as runs:
        assert len(runs.list()) == 1
        with pytest.raises(InputError, match="no run"):
            runs.open(plain.run)
    assert [each.commit.message for each in events(sent, Committing)] == ["我十分钟后到"]
    assert agent.run("press home", key="once").summary() == keyed.summary()
    phone.reset()
    assert agent.run(task, allow="send").steps.replayed == 5


@pytest.mark.usefixtures("each_store")
def test_a_loop_without_commits_leaves_nothing_of_its_old_rounds(phone, agent_with):
    agent = agent_with(keep_runs=2, screenshots="never")
    agent.run(knowing(SEARCH, phone), times=6, rest=(0, 0))
    assert count("runs") == 2


def test_runs_prune_frees_every_screen_of_the_runs_that_it_drops(phone, agent_with, dejatap):
    with agent_with() as agent:
        agent.run(knowing(SEARCH, phone))
    assert count("blobs")
    assert dejatap("runs", "prune", "--keep", 0).returncode == 0
    assert (count("blobs"), count("events"), count("runs")) == (0, 0, 0)


@pytest.mark.usefixtures("each_store")
def test_a_run_left_paused_for_a_week_is_stopped(phone, agent_with, monkeypatch):
    agent = agent_with()
    paused = agent.run(knowing(MESSAGE, phone))
    later = SimpleNamespace(time=lambda: time.time() + 7.1 * DAY)
    monkeypatch.setattr("dejatap.runs.archive.time", later)
    with pytest.raises(InputError, match=r"has ended \(stopped\)"):
        agent.resume(paused.run, approve=True)
    assert MESSAGE.effects(phone.state()) == [] and not checkpoints(paused)


@pytest.mark.usefixtures("sqlite_only")
def test_a_full_disk_stops_the_run_before_its_next_action(phone, agent_with, monkeypatch):
    task = knowing(MESSAGE, phone)
    with monkeypatch.context() as disk:
        full = lambda path: SimpleNamespace(free=4096)  # noqa: E731
        agent = agent_with(
            on_step=lambda s: s.number == 4 and disk.setattr(shutil, "disk_usage", full)
        )
        stopped = agent.run(task, allow="send")
    assert stopped.status == "stopped" and "is full" in stopped.reason
    assert MESSAGE.effects(phone.state()) == []
    assert agent.resume(stopped.run).status == "done"


@pytest.mark.usefixtures("sqlite_only")
def test_a_commit_that_cannot_be_journalled_is_not_sent(phone, agent_with):
    agent = agent_with(screenshots="never")
    database = agent._runner.archive.database
    refusal = "begin select raise(fail, 'full'); end"
    database.run(f"create trigger no_room before insert on commits {refusal}")
    stopped = agent.run(knowing(MESSAGE, phone), allow="send")
    assert stopped.status == "stopped" and "runs.db" in stopped.reason
    assert len(MESSAGE.effects(phone.state())) == len(events(stopped, Committing)) == 0
    database.run("drop trigger no_room")
    assert agent.resume(stopped.run).status == "done"
    assert len(MESSAGE.effects(phone.state())) == 1


@pytest.mark.usefixtures("sqlite_only")
@pytest.mark.parametrize("name", ["checkpoints.db", "runs.db", "memory.sqlite"])
@pytest.mark.parametrize("kept", [0, 4096], ids=["overwritten", "bad pages"])
def test_a_damaged_file_is_named_and_moving_it_away_helps(phone, cli, name, kept):
    run = ("run", "open Settings", "--device", phone.address)
    assert cli(*run).returncode == 0
    file = Settings.load().home / name
    data = file.read_bytes()
    file.write_bytes(data[:kept] + b"\xa5" * (len(data) - kept))
    for ended in cli(*run), cli("doctor", "--device", phone.address):
        said = "".join((ended.stdout + ended.stderr).split())
        assert ended.returncode and name in said and "diskspace" not in said
    file.rename(file.with_suffix(".damaged"))
    assert cli(*run).returncode == 0
