"""Runs on a Postgres that restarts, freezes and drops its links."""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.memory import InMemoryStore

from benchmarks.chores import MESSAGE, SEARCH
from dejatap.errors import InputError, StoreError
from dejatap.memory import Memory
from dejatap.runs.archive import Archive
from dejatap.runs.events import Committing
from dejatap.runs.postgres import address
from dejatap.settings import Settings
from tests.support.learned import archive, at_once, events, knowing
from tests.support.postgres import PASSWORD
from tests.support.relay import Relay

SENT = [("张三", "我十分钟后到")]


@pytest.fixture
def relay(in_postgres, monkeypatch):
    with Relay(in_postgres.port) as relay:
        url = os.environ["DEJATAP_STORE"].replace(f":{in_postgres.port}/", f":{relay.port}/")
        monkeypatch.setenv("DEJATAP_STORE", url)
        yield relay


def once(first, then, verdict):
    """A rule for the first message with `then`, from the one with `first` on."""
    awaited = [first, then]

    def rule(data):
        while awaited and awaited[0] in data:
            awaited.pop(0)
            if not awaited:
                return verdict()
        return None

    return rule


def test_what_one_home_learns_another_replays(in_postgres, phone, agent_with, tmp_path):
    url = os.environ.pop("DEJATAP_STORE")
    with agent_with(home=tmp_path / "one", store=url) as agent:
        assert agent.run("打开好物，搜索双肩包").steps.explored
    phone.reset()
    result = agent_with(home=tmp_path / "two", store=url).run("打开好物，搜索帐篷")
    assert (result.status, result.steps.explored) == ("done", 0)
    assert SEARCH.effects(phone.state()) == ["帐篷"]
    assert not [*tmp_path.rglob("*.db"), *tmp_path.rglob("*.sqlite")]


def test_with_postgres_gone_a_commit_is_not_sent_and_the_run_resumes_later(
    in_postgres, relay, phone, cli
):
    task = knowing(MESSAGE, phone)
    relay.rule = once(b"insert into commits", b"", in_postgres.stop)
    stopped = cli("run", task, "--device", phone.address, "--allow", "send")
    assert stopped.returncode == 1 and MESSAGE.effects(phone.state()) == []
    assert f"Postgres at 127.0.0.1:{relay.port}" in stopped.stdout
    assert "cannot be reached" in stopped.stdout and PASSWORD not in stopped.stdout
    run = stopped.stdout.partition("dejatap resume ")[2].strip()
    still_gone = cli("resume", run)
    assert still_gone.returncode == 1 and "cannot be reached" in still_gone.stderr
    in_postgres.start()
    assert cli("resume", run).returncode == 0
    assert MESSAGE.effects(phone.state()) == SENT


@pytest.mark.parametrize(
    ("first", "then", "fault", "sent"),
    [
        (b"insert into commits", b"COMMIT", "drop", 0),
        (b"insert into commits", b"INSERT INTO checkpoints", "drop", 1),
        (b"insert into commits", b"INSERT INTO store", "unanswered", 1),
        (b"insert into commits", b"update runs set status", "drop", 1),
    ],
    ids=["its entry", "the next checkpoint", "the skill's count", "the ending"],
)
def test_a_link_that_breaks_around_a_commit_leaves_it_sent_once(
    relay, phone, agent_with, first, then, fault, sent
):
    task, agent = knowing(MESSAGE, phone), agent_with(screenshots="never")
    relay.rule = once(first, then, lambda: fault)
    stopped = agent.run(task, allow="send")
    assert stopped.status == "stopped" and "cannot be reached" in stopped.reason
    assert len(MESSAGE.effects(phone.state())) == len(events(stopped, Committing)) == sent
    assert agent.resume(stopped.run).status == "done"
    assert MESSAGE.effects(phone.state()) == SENT


def test_a_commit_whose_entry_was_written_but_not_confirmed_goes_once(relay, phone, agent_with):
    task, struck = knowing(MESSAGE, phone), []
    relay.rule = once(b"insert into commits", b"COMMIT", lambda: struck.append(1) or "unanswered")
    assert agent_with(screenshots="never").run(task, allow="send").status == "done"
    assert struck and MESSAGE.effects(phone.state()) == SENT


def test_a_server_that_freezes_stops_the_run(relay, phone, agent_with):
    task, agent = knowing(MESSAGE, phone), agent_with(store_timeout=2, screenshots="never")
    relay.rule = once(b"insert into commits", b"", lambda: setattr(relay, "frozen", True))
    stopped = agent.run(task, allow="send")
    assert stopped.status == "stopped" and "no answer within 2 seconds" in stopped.reason
    assert MESSAGE.effects(phone.state()) == []


def test_connections_are_few_and_they_and_the_locks_come_back_after_a_restart(in_postgres):
    url = os.environ["DEJATAP_STORE"]

    def count(what):
        return in_postgres.sql(f"select count(*) from {what}", url)[0][0]

    def busy(runs, number):
        with runs.lock(f"phone {number}") as got:
            runs.database.run("select pg_sleep(0.1)")
            return got

    with archive() as runs, runs.lock("exploring"):
        assert all(at_once(busy, 24))
        ours = "pg_stat_activity where datname = current_database() and application_name != ''"
        assert 2 < count(ours) <= 9
        in_postgres.restart()
        assert runs.list() == []
        deadline = time.monotonic() + 30
        while not count("pg_locks where locktype = 'advisory'"):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        in_postgres.stop()
        with pytest.raises(StoreError, match="cannot be reached"):
            runs.list()


def test_many_set_up_an_empty_database_at_once(in_postgres):
    def first_use(number):
        # Each URL has connections of its own, as each process has.
        own = Settings(store=f"{os.environ['DEJATAP_STORE']}?application_name=n{number}")
        with closing(Archive(own)) as runs, Memory.open(own) as memory:
            return memory.skills.all(), [*runs.checkpointer.list(None)]

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(first_use, range(6))) == [([], [])] * 6


def test_the_doctor_checks_the_store_and_shows_no_password(in_postgres, phone, cli, monkeypatch):
    def store_with(url):
        monkeypatch.setenv("DEJATAP_STORE", url)
        ran = cli("doctor", "--json", "--device", phone.address)
        assert PASSWORD[:9] not in ran.stdout + ran.stderr
        return {each["name"]: each for each in json.loads(ran.stdout)["checks"]}

    url = os.environ["DEJATAP_STORE"]
    sound = store_with(url)
    assert sound["pgvector"]["ok"] is (True if in_postgres.has_pgvector() else None)
    assert "0 skills in Postgres at 127" in sound["store"]["detail"]
    for wrong, cause in [
        (url.replace(PASSWORD, f"{PASSWORD}x"), "password authentication failed"),
        (f"{url}x", "does not exist"),
        (url.replace("postgresql", "mysql"), "not a Postgres URL"),
    ]:
        found = store_with(wrong)["store"]
        assert found["ok"] is False and cause in found["detail"]
        assert cli("runs", "list").returncode == 2


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text("@/?:%#&=,[] \0\udc80a1", max_size=4))
def test_no_part_of_a_password_is_taken_for_the_address(marks):
    try:
        shown = address.described(address.parameters(f"postgres://me:left{marks}right@host/db"))
    except InputError as error:
        shown = str(error)
    assert "left" not in shown and "right" not in shown


def test_a_missing_extra_is_named(cli, monkeypatch):
    monkeypatch.setenv("DEJATAP_STORE", "postgresql://127.0.0.1/unused")
    monkeypatch.setitem(sys.modules, "langgraph.checkpoint.postgres", None)
    refused = cli("skills", "list")
    assert refused.returncode == 2 and ".[postgres]" in refused.stderr


@pytest.mark.usefixtures("sqlite_only")
def test_a_run_may_live_in_the_callers_own_checkpointer_and_store(phone, agent_with):
    own = {"checkpointer": InMemorySaver(), "store": InMemoryStore()}
    with agent_with(MESSAGE.script(MESSAGE.values[0]), screenshots="never", **own) as agent:
        paused = agent.run(MESSAGE.task())
        assert paused.status == "paused" and [*own["checkpointer"].list(None)]
        assert agent.resume(paused.run, approve=True).status == "done"
    phone.reset()
    assert agent_with(**own).run(MESSAGE.task(), allow="send").steps.replayed == 5
    assert MESSAGE.effects(phone.state()) == SENT
    assert not {"memory.sqlite", "checkpoints.db"} & {
        path.name for path in Settings().home.iterdir()
    }
