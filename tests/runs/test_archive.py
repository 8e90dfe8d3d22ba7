"""What the archive promises, on each kind of store."""

import random
import subprocess
import sys
from decimal import Decimal

import pytest

from dejatap.errors import SetupError, StoreError
from dejatap.guard import Commit
from dejatap.runs.events import Committing, Ended, Noted, Started
from dejatap.runs.journal import OverSpent
from dejatap.runs.order import Order
from tests.support.learned import archive, at_once

pytestmark = pytest.mark.usefixtures("each_store")
STARTED = Started(device="phone", reasoner="rules")
HOLDER = """
from dejatap.runs.archive import Archive
from dejatap.settings import Settings
with Archive(Settings()).lock("探索/a task") as got:
    print(got, flush=True)
    input()
"""


def paying(cost):
    commit = Commit(kind="pay", control="Pay", object="disk")
    return Committing(step=1, goal=0, commit=commit, cost=Decimal(cost))


def test_a_lock_holds_against_threads_and_processes_until_its_holder_dies():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with archive() as runs, subprocess.Popen([sys.executable, "-c", HOLDER], **pipes) as holder:
        assert holder.stdout.readline() == "True\n"
        with runs.lock("探索/a task", wait=0.2) as same, runs.lock("探索/another") as other:
            assert (same, other) == (False, True)
        holder.kill()
        with runs.lock("探索/a task", wait=30) as got:
            assert got
            assert at_once(lambda rival, _: rival.is_held("探索/a task"), 2) == [True, True]
        assert not runs.is_held("探索/a task")


def test_many_who_begin_with_one_key_get_one_run():
    begun = at_once(lambda runs, _: runs.begin(Order(task="t", key="k"), "phone").run, 6)
    with archive() as runs:
        assert {*begun} == {each.result.run for each in runs.list()} and len({*begun}) == 1


def test_runs_that_share_a_purse_do_not_overspend_it_together():
    def pay(runs, number):
        journal = runs.begin(Order(task="buy", purse="ours"), f"phone {number}")
        try:
            journal.append(paying(40), limit=Decimal(100))
        except OverSpent:
            return False
        return True

    assert sum(at_once(pay, 6)) == 2


def test_of_two_who_believe_they_hold_a_run_one_commits_and_the_other_writes_nothing():
    with archive() as runs:
        stale = runs.begin(Order(task="buy"), "phone")
        stale.append(STARTED)
        fresh = runs.open(stale.run)
        fresh.append(Started(device="phone", reasoner="rules"))
        with pytest.raises(StoreError, match="has moved on"):
            stale.append(paying(1))
        stale.end(Ended(status="failed"))
        assert (stale.result().status, stale.is_over) == ("stopped", False)
        with pytest.raises(StoreError):
            stale.append(Noted(text="late"))
        fresh.append(paying(1))
        assert [each.kind for each in runs.open(stale.run).events] == [
            *("started", "started", "committing")
        ]


def test_long_and_odd_text_stays_text():
    chance = random.Random(0)
    text = "".join(chr(chance.randrange(0x4E00, 0x9FA5)) for _ in range(3000))
    text = f"'; --100%s ? \ufdd00 {text}\0"
    with archive() as runs:
        order = Order(task=text, key=text, purse=text)
        journal = runs.begin(order, "phone")
        journal.append(STARTED, paying(5), Noted(text=text))
        assert runs.begin(order, "phone").events == journal.events
        assert journal.spent() == 5
        assert runs.unresolved(runs.begin(Order(task=text), "phone")) == {journal.run: text}
        runs.mark_handled(text, [text, "short"])
        runs.mark_handled(text, [text])
        assert (runs.handled(text, [text, "new"]), runs.handled(text, [])) == ({text}, set())
        assert (len(runs.list(search="100%S ?")), runs.list(search="1%0")) == (2, [])


def test_pruning_by_many_spares_the_screens_that_others_are_taking_up():
    def work(runs, _):
        for _ in range(10):
            journal = runs.begin(Order(task="look"), "phone")
            kept = journal.keep(b"the home screen")
            runs.prune(keep=0, days=1)
            assert journal.kept(kept) == b"the home screen"
            journal.append(STARTED, Ended(status="done"))
            runs.prune(keep=0, days=1)

    at_once(work, 3)
    with archive() as runs:
        assert runs.list() == runs.database.run("select * from blobs") == []


def test_runs_from_a_newer_release_are_refused():
    with archive() as runs:
        runs.database.run("update journal_format set version = 99")
    with pytest.raises(SetupError, match="newer dejatap"):
        archive()
