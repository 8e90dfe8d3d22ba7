"""Whom a phone is kept for."""

import asyncio
from contextlib import closing

import pytest

pytest.importorskip("temporalio", reason="the fleet extra is not installed")

from temporalio.exceptions import ApplicationError

from dejatap.agent.runner import Runner
from dejatap.agent.turns import turn_on
from dejatap.fleet.bounds import Bounds
from dejatap.fleet.payloads import Job, Ticket
from dejatap.fleet.phone import Phone
from dejatap.settings import Settings


def test_a_run_that_comes_back_to_a_busy_phone_goes_before_new_tasks():
    phone = Phone("a", "a", Runner(Settings()), Bounds(), lambda: None, print)
    for begun in (False, True):
        phone.keep("another", 60)
        report = asyncio.run(phone.work(Job(id="back", ticket=Ticket(task="go"), begun=begun)))
        phone.keep("another", 0)
        assert (report.state, phone.is_free) == ("unfit", not begun)


def test_a_phone_that_another_process_is_using_takes_no_task(phone):
    with closing(Runner(Settings(device=phone.address))) as runner:
        served = Phone(phone.address, "a", runner, Bounds(), lambda: None, print)
        with turn_on(runner.device(), "a local run"), pytest.raises(ApplicationError, match="busy"):
            asyncio.run(served.take("new"))
    assert not (served.is_free or served.is_kept_for("new"))
