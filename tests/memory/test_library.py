import itertools
import time

import pytest
from langgraph.store.memory import InMemoryStore

from dejatap.errors import InputError
from dejatap.memory import Memory
from dejatap.memory.library import MOST_VERSIONS, MOST_WORDINGS
from dejatap.memory.tally import FAILURES_TO_RETIRE, WINDOW
from dejatap.settings import Settings
from tests.support.skills import skill

TASK = "在好物搜索帐篷"


@pytest.fixture(params=["sqlite", "postgres", "another store"])
def memory(request):
    if request.param == "postgres":
        request.getfixturevalue("in_postgres")
    store = InMemoryStore() if request.param == "another store" else None
    with Memory.open(Settings(), store) as memory:
        yield memory


class Interleaved(InMemoryStore):
    """Lets a rival act between a writer's reading and its first writing."""

    rival = None

    def batch(self, ops):
        if self.rival and any(hasattr(op, "value") for op in ops):
            rival, self.rival = self.rival, None
            rival()
        return super().batch(ops)


def test_a_skill_reads_back_as_it_was_saved(memory):
    original = skill(name="a.b/100%", intent="search", tags=["shop"], run="r1", app_version="1.0")
    assert memory.skills.save(original, written=True) == original
    assert memory.skills.all() == [original] == memory.skills.versions(original.name)
    assert memory.skills.get("a") is None


def test_different_skills_never_share_a_name_and_one_skill_never_has_two(memory):
    first = memory.skills.save(skill())
    other = memory.skills.save(skill("在好物收藏{query}"))
    again = memory.skills.save(skill("请在好物搜索 {query}。", name="find", button="Go"))
    assert other.name != first.name
    assert (again.name, again.version) == (first.name, 2)
    assert memory.skills.save(skill()).version == 1


def test_the_version_that_last_worked_on_this_app_version_goes_first(memory):
    old = memory.skills.save(skill(app_version="1.0"))
    new = memory.skills.save(skill(button="查找", app_version="2.0"), mends=old)
    for app_version, best, other in [("1.0", old, new), ("2.0", new, old), ("3.0", new, old)]:
        match = memory.recall(TASK, {old.app: app_version}.get)
        assert (match.skill, match.others) == (best, (other,))
    memory.skills.record(old, True, "2.0")
    assert memory.recall(TASK, lambda app: "2.0").skill == old


def test_a_rewritten_skill_goes_before_what_was_learned(memory):
    learned = memory.skills.save(skill(app_version="1.0"))
    memory.skills.record(learned, True, "1.0")
    edited = memory.skills.save(skill(name=learned.name, button="Go"), written=True)
    assert memory.recall(TASK, lambda app: "1.0").skill == edited


def test_an_edit_takes_the_place_of_the_versions_before_it_until_one_is_saved_again(memory):
    old = memory.skills.save(skill(), written=True)
    edited = memory.skills.save(skill("在好物查找{query}", button="Go"), written=True)
    memory.skills.record(old, True)
    assert memory.skills.in_use(old.name) == [edited]
    assert memory.recall(TASK).verdict != "replay"
    assert memory.skills.save(memory.skills.get(old.name, 1), written=True) == old
    assert memory.skills.in_use(old.name) == [old]


def test_an_edit_of_words_alone_is_a_version_with_a_record_of_its_own(memory):
    old = memory.skills.save(skill(), written=True)
    new = memory.skills.save(skill("在好物查找{query}"), written=True)
    assert memory.skills.save(skill("在好物查找{query}"), written=True) == new
    memory.skills.record(new, True)
    assert memory.skills.versions(old.name) == [old, new]
    assert [memory.skills.stats(old, version).uses for version in (1, 2)] == [0, 1]


def test_learning_its_task_again_does_not_bring_back_what_a_person_retired(memory):
    saved = memory.skills.save(skill())
    memory.skills.retire(saved.name)
    for again in (skill(), skill(button="Go")):
        memory.skills.record(memory.skills.save(again), True)
        assert memory.recall(TASK).verdict == "explore"


def test_a_renamed_skill_keeps_its_versions_and_record(memory):
    saved = memory.skills.save(skill())
    memory.skills.record(memory.skills.save(skill(button="Go"), mends=saved), True)
    memory.skills.rename(saved.name, "搜一搜")
    assert [each.name for each in memory.skills.all()] == ["搜一搜"]
    assert (memory.recall(TASK).skill.version, memory.skills.stats("搜一搜").uses) == (2, 1)
    with pytest.raises(InputError, match="taken"):
        memory.skills.rename(memory.skills.save(skill("在好物收藏{query}")).name, "搜一搜")


def test_a_skill_that_keeps_failing_is_retired_and_can_be_restored(memory):
    saved = memory.skills.save(skill())
    for ok in [False] * (FAILURES_TO_RETIRE - 1) + [True] + [False] * (FAILURES_TO_RETIRE - 1):
        memory.skills.record(saved, ok)
    assert memory.recall(TASK).verdict == "replay"
    memory.skills.record(saved, False)
    assert memory.recall(TASK).verdict == "explore"
    assert (memory.skills.all(), memory.skills.all(retired=True)) == ([], [saved])
    memory.skills.restore(saved.name)
    assert memory.recall(TASK).verdict == "replay"
    memory.skills.retire(saved.name)
    assert memory.skills.stats(saved).retired


def test_the_success_rate_is_smoothed(memory):
    saved = memory.skills.save(skill())
    assert (memory.skills.stats(saved).rate, memory.skills.stats(saved).last_used) == (0.5, None)
    memory.skills.record(saved, True)
    stats = memory.skills.stats(saved)
    assert (stats.uses, stats.rate) == (1, 2 / 3)
    assert stats.last_used is not None


def test_caps_take_the_least_useful_version_and_never_a_written_one(memory):
    written = memory.skills.save(skill(), written=True)
    useful = memory.skills.save(skill(button="useful"), mends=written)
    for n in range(MOST_VERSIONS * 2):
        memory.skills.record(useful, True)
        newest = memory.skills.save(skill(button=f"b{n}"), mends=written)
    kept = memory.skills.versions(written.name)
    assert len(kept) == MOST_VERSIONS + 1
    assert all(version in kept for version in (written, useful, newest))


def test_caps_take_the_wording_that_was_used_longest_ago(memory):
    saved = memory.skills.save(skill())
    for n in range(MOST_WORDINGS + 3):
        memory.skills.add_wording(saved, f"说法{n}找帐篷", {"query": "帐篷"})
        memory.skills.record(memory.recall("说法0找雨伞").skill, True)
    assert len(memory.skills.get(saved.name).says) == MOST_WORDINGS + 1
    assert memory.recall("说法1找雨伞").verdict != "replay"


def test_a_forgotten_skill_leaves_none_of_its_words_behind(memory):
    saved = memory.skills.save(skill())
    memory.tidy()
    memory.skills.forget(saved.name)
    memory.tidy()
    assert memory.recall(TASK).verdict == "explore"
    left = str([item.value for item in memory.store.search(("dejatap",), limit=1000)])
    assert "好物" not in left and saved.name not in left
    with pytest.raises(InputError, match="No skill is named"):
        memory.skills.forget(saved.name)


def test_two_phones_that_heal_at_once_lose_neither_version_nor_count():
    store = Interleaved()
    one, two = Memory(store).skills, Memory(store).skills
    old = one.save(skill())
    store.rival = lambda: two.save(skill(button="Find"), mends=old)
    one.save(skill(button="Go"), mends=old)
    store.rival = lambda: two.record(old, True)
    one.record(old, False)
    versions = {found.version: found.steps[1].tap.text for found in one.versions(old.name)}
    assert (sorted(versions), set(versions.values())) == ([1, 2, 3], {"搜索", "Find", "Go"})
    assert (one.stats(old).successes, one.stats(old).failures) == (1, 1)


@pytest.mark.parametrize("pause", [1, WINDOW // 3, WINDOW * 5])
def test_counts_stay_exact_and_small_over_many_processes(monkeypatch, pause):
    clock = itertools.count(time.time_ns(), pause * 1000)
    monkeypatch.setattr("dejatap.memory.shelf.time.time_ns", lambda: next(clock))
    store = Interleaved()
    saved = Memory(store).skills.save(skill())
    for _ in range(150):
        one, two = Memory(store).skills, Memory(store).skills
        store.rival = lambda two=two: two.record(saved, True)
        one.record(saved, False)
    stats = one.stats(saved)
    assert (stats.successes, stats.failures) == (150, 150)
    assert len(store.search(("dejatap", "skills"), limit=1000)) < 170
