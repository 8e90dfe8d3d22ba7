import json
import subprocess
import sys
import threading
from contextlib import closing
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo

import pytest

from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.agent.turns import turn_on
from dejatap.errors import InputError
from dejatap.jobs.overview import overview
from dejatap.jobs.scheduler import Scheduler
from dejatap.jobs.schedules import Schedules
from dejatap.language.recurrence import recurrence_in
from dejatap.settings import Settings
from dejatap.sim.apps.shop import PASSWORD
from tests.support.console import BUY, WIFI, shop
from tests.support.inbox import inbox

ZONE = ZoneInfo("America/New_York")


def at(day, hour, minute=0):
    return datetime(2026, 3, day, hour, minute, tzinfo=ZONE).timestamp()


@pytest.fixture
def daily(phone):
    """Adds a schedule for 8:00. What it returns starts a scheduler anew at a time."""
    with closing(Runner(Settings.load(device=phone.address, patience=4))) as runner:
        schedules = Schedules(runner.settings, keeps_spelled=True)

        def look(now):
            def carry_out(_, order):
                runner.run(order, Control())

            stop = threading.Event()
            scheduler = Scheduler(schedules, runner.archive, carry_out, stop, clock=lambda: now)
            for schedule in scheduler.due():
                scheduler.fire(schedule)
            return [each.status for each in overview(schedules, runner.archive, now)[0].firings]

        def add(task, **options):
            schedules.add(order_of(task, **options), "0 8 * * *", at(1, 0), ZONE.key)
            return look

        add.runner = runner
        yield add


def test_a_firing_pays_once_across_restarts_and_a_clock_that_is_set_back(daily, phone):
    look = daily(BUY, allow=["pay"])
    assert look(at(1, 7, 59)) == []
    for now in (at(1, 8, 1), at(1, 8, 2), at(1, 7), at(1, 8, 1)):
        assert look(now) == ["done"]
    assert len(shop(phone)["orders"]) == 1


def test_what_was_slept_through_is_shown_and_told_and_its_address_is_in_no_record(daily, phone):
    with inbox() as heard:
        look = daily(WIFI, notify=[heard.url])
        assert look(at(2, 23)) == ["missed", "missed"]
    assert phone.inputs() == []
    assert [alert["title"] for alert in heard] == ["dejatap: a scheduled task was missed"]
    holders = [p.name for p in Settings().home.glob("*.*") if heard.url.encode() in p.read_bytes()]
    assert holders == ["settings.json"]


def test_a_busy_phone_is_waited_for(daily):
    look = daily(WIFI)
    with turn_on(daily.runner.device(), "a test"):
        assert look(at(1, 8)) == look(at(1, 8, 50)) == look(at(1, 9, 40)) == ["waiting"]
    assert look(at(1, 9, 41)) == ["done"]


def test_a_time_that_summer_time_skips_comes_once():
    schedule = Schedules(Settings()).add(order_of(WIFI), "30 2 * * *", at(1, 0), ZONE.key)
    assert list(islice(schedule.times_after(at(7, 12)), 2)) == [at(8, 3), at(9, 2, 30)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_kills_and_a_repeated_hour_neither_double_nor_lose_a_firing():
    command = [sys.executable, "-m", "benchmarks.schedules", "2", "5"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0 and ran.stdout.startswith("51 due, 5 kills"), ran


def test_a_password_in_the_task_is_refused_with_the_variable_to_set():
    schedules = Schedules(Settings.load())
    with pytest.raises(InputError, match="--secret PASSWORD") as refused:
        schedules.add(order_of("log in with the password Hunter2x"), "0 8 * * *", at(1, 0))
    assert "Hunter2x" not in str(refused.value) and schedules.all(at(1, 0)) == []


def test_the_command_line_adds_lists_and_removes(cli, monkeypatch):
    monkeypatch.setenv("PW", "hunter22")
    words = ("schedule", "add", "log in with hunter22", "--secret", "PW", "--json", "--cron")
    added = json.loads(cli(*words, "0 8 * * 1-5", "--zone", "Asia/Shanghai").stdout)
    assert (added["task"], added["next"][10:]) == ("log in with {secret:PW}", "T08:00:00+08:00")
    for wrong in (["at 8"], ["0 8 31 2 *"], ["0 8 * * *", "--zone", "../x"]):
        assert cli(*words, *wrong).returncode == 2
    assert added["id"] in cli("schedule", "list").stdout
    assert [cli("schedule", "remove", added["id"]).returncode for _ in range(2)] == [0, 2]
    monkeypatch.setenv("DEJATAP_TEMPORAL_ADDRESS", "127.0.0.1:7233")
    assert "fleet submit" in cli(*words, "0 8 * * *").stderr


@pytest.mark.parametrize(
    ("task", "cron"),
    [
        ("Every morning, tell me if the tent is under $60", "0 8 * * *"),
        ("check in at 6:45 pm on weekdays", "45 18 * * 1-5"),
        ("每天晚上九点半签到", "30 21 * * *"),
        ("每周五查余额", "0 8 * * 5"),
        ("每隔15分钟看一下价格", "*/15 * * * *"),
        ("Open Daily Deals", None),
        ("搜索“每天坚果”", None),
    ],
)
def test_a_task_that_comes_round_suggests_its_time(task, cron):
    found = recurrence_in(task)
    assert (found and found.cron) == cron


def test_a_password_in_the_task_reaches_each_firing_and_goes_with_the_schedule(daily, phone):
    look = daily(f'Open 好物, tap 我的, tap 登录, type "{PASSWORD}" into 密码')
    assert look(at(1, 8, 1)) == ["done"]
    assert shop(phone)["fields"]["password"] == PASSWORD

    def holders():
        return [p.name for p in Settings().home.glob("*.*") if PASSWORD.encode() in p.read_bytes()]

    assert holders() == ["settings.json"]
    schedules = Schedules(Settings())
    schedules.remove(schedules.all(at(1, 9))[0].schedule.id)
    assert holders() == []
