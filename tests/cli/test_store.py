"""`dejatap store copy`."""

import json
import os
from contextlib import closing
from dataclasses import asdict
from unittest import mock

import pytest

from benchmarks.chores import MESSAGE
from dejatap.memory import Memory
from dejatap.runs.archive import Archive
from dejatap.runs.events import Ended, Noted, Started
from dejatap.runs.order import Order
from dejatap.settings import Settings
from tests.support.learned import knowing
from tests.support.skills import skill

STARTED = Started(device="phone", reasoner="rules")


@pytest.fixture
def copy(in_postgres, cli):
    def run(*folder):
        ran = cli("store", "copy", "--json", *folder)
        assert ran.returncode == 0, ran.stderr
        return {(each["kind"], each["name"]): each["outcome"] for each in json.loads(ran.stdout)}

    return run


def contents(settings):
    with Memory.open(settings) as memory, closing(Archive(settings)) as runs:
        names = [each.name for each in memory.skills.all(retired=True)]
        journals = [runs.open(each.result.run) for each in runs.list()]
        return {
            "skills": [[v.model_dump_json() for v in memory.skills.versions(n)] for n in names],
            "counts": [asdict(memory.skills.stats(name)) for name in names],
            "recalled": [memory.recall(task) for task in (MESSAGE.task(), "去好物找找帐篷")],
            "the rest": (memory.lessons.all(), memory.preferences.all(), memory.maps.all()),
            "runs": runs.list(),
            "journals": [(each.order, each.events, each.spent()) for each in journals],
            "screens": [each.kept(step.acting.before) for each in journals for step in each.steps],
            "pictures": [
                j.kept(step.picture) for j in journals for step in j.steps if step.picture
            ],
            "handled": runs.handled("comment", ["a post"]),
        }


def test_everything_reads_back_the_same_and_a_paused_run_resumes(copy, phone, agent_with, cli):
    local = Settings(store="")
    with mock.patch.dict(os.environ, DEJATAP_STORE=""), agent_with() as agent:
        sent = agent.run(knowing(MESSAGE, phone), allow="send", key="first")
        phone.reset()
        paused = agent.run(MESSAGE.task())
    with Memory.open(local) as memory, closing(Archive(local)) as runs:
        old = memory.skills.save(skill())
        memory.skills.record(memory.skills.save(skill(button="Go"), mends=old), True, "2.0")
        memory.skills.record(old, False)
        memory.skills.retire(memory.skills.save(skill("打开蓝牙")).name)
        memory.lessons.add("Close the coupon first.", task="买东西")
        memory.preferences.add("Deliver to the office.")
        runs.mark_handled("comment", ["a post"])
    before = contents(local)
    assert len(before["skills"]) == 3 and before["pictures"] and before["the rest"][2]
    assert set(copy().values()) == {"copied"}
    assert contents(Settings()) == before == contents(local)
    assert set(copy().values()) == {"unchanged"} and contents(Settings()) == before

    agent = agent_with()
    assert agent.run(MESSAGE.task(), allow="send", key="first").summary() == sent.summary()
    resumed = agent.resume(paused.run, approve=True)
    assert (resumed.status, resumed.steps.replayed) == ("done", 5)
    assert MESSAGE.effects(phone.state()) == [("张三", "我十分钟后到")]
    assert "unchanged" in cli("store", "copy").stdout
    assert agent.resume(paused.run).status == "done"


def test_two_homes_add_up_and_what_changed_in_the_shared_store_stays(copy, tmp_path):
    one, two = (Settings(store="", home=tmp_path / name) for name in ("one", "two"))
    with Memory.open(one) as first, Memory.open(two) as second, Memory.open(Settings()) as shared:
        old = first.skills.save(skill())
        second.skills.save(skill(button="Go"), mends=second.skills.save(skill()))
        gone = first.skills.save(skill("打开蓝牙"))
        first.skills.save(skill("mine", name="edited"), written=True)
        for memory in (first, first, second):
            memory.skills.record(old, True)
        copy(one.home), copy(two.home)
        shared.skills.record(old, True)
        shared.skills.forget(gone.name)
        shared.skills.save(skill("theirs", name="edited"), written=True)
        first.skills.save(skill("mine again", name="edited"), written=True)
        first.skills.record(old, False)
        assert copy(one.home) == {
            ("skill", old.name): "copied",
            ("skill", gone.name): "unchanged",
            ("skill", "edited"): "differs",
        }
        copy(one.home), copy(two.home)
        assert (shared.skills.stats(old).successes, shared.skills.stats(old).failures) == (4, 1)
        assert len(shared.skills.versions(old.name)) == 2
        assert shared.skills.get(gone.name) is None
        assert list(shared.skills.get("edited").says) == ["theirs"]


def test_a_run_is_brought_up_to_date_unless_it_went_on_in_the_shared_store(copy):
    with closing(Archive(Settings(store=""))) as local, closing(Archive(Settings())) as shared:
        ahead, forked, keyed, busy = (
            local.begin(Order(task="t", key=key), "phone") for key in (None, None, "k", None)
        )
        ahead.append(STARTED), forked.append(STARTED)
        owner = shared.begin(Order(task="t", key="k"), "phone").run
        with local.holding(busy.run):
            outcomes = copy()
        assert (outcomes["run", keyed.run], outcomes["run", busy.run]) == ("differs", "differs")
        assert shared.keyed(keyed.order).run == owner and shared.open(keyed.run)
        shared.open(forked.run).append(Noted(text="shared"))
        ahead.append(Ended(status="done")), forked.append(Ended(status="done"))
        outcomes = copy()
        assert [outcomes["run", each.run] for each in (ahead, forked, busy)] == [
            *("copied", "differs", "copied")
        ]
        assert shared.open(ahead.run).is_over and not shared.open(forked.run).is_over


def test_a_missing_source_or_target_is_named(in_postgres, cli, tmp_path):
    nothing = cli("store", "copy", tmp_path / "typo")
    assert nothing.returncode == 2 and "no store in" in nothing.stderr
    assert not (tmp_path / "typo").exists()
    del os.environ["DEJATAP_STORE"]
    assert "DEJATAP_STORE" in cli("store", "copy").stderr
