import subprocess
import sys
from pathlib import Path

import pytest
from langgraph.store.memory import InMemoryStore

from benchmarks import recall as benchmark
from dejatap.memory import Memory
from tests.support.skills import skill


@pytest.fixture
def memory():
    return Memory(InMemoryStore())


@pytest.mark.parametrize("name", ["phrasings", "phrasings_2", "phrasings_3", "phrasings_4"])
def test_the_phrasings_that_the_matcher_was_tuned_on_are_read_rightly(name):
    phrasings = benchmark.load(Path(__file__).parent / "data" / f"{name}.jsonl")
    score = benchmark.score(benchmark.library(), phrasings)
    assert score.wrong == []
    assert len(score.not_replayed) <= 0.1 * score.total["template"], score.not_replayed
    rewordings = score.total.get("rewording", 0)
    assert len(score.not_shortlisted) <= 0.05 * rewordings, score.not_shortlisted


@pytest.mark.parametrize(
    ("said", "value"), [("ｉＰａｄ１０", "iPad10"), ("“ｉＰａｄ１０”", "ｉＰａｄ１０")]
)
def test_a_value_loses_its_full_width_unless_it_is_quoted(memory, said, value):
    memory.skills.save(skill())
    assert memory.recall(f"在好物搜索{said}").slots == {"query": value}


@pytest.mark.parametrize(
    ("task", "verdict"),
    [
        ("在好物搜索帐篷", "replay"),
        ("在好物搜索帐篷并购买", "confirm"),
        ("去好物找找帐篷", "confirm"),
        ("在集市搜索帐篷", "guide"),
        ("打开蓝牙", "explore"),
        ("", "explore"),
        ("？！", "explore"),
        ("%_*'\"{query}\0\ud800" * 200, "explore"),
    ],
    ids=range(8),
)
def test_recall_has_four_levels(memory, task, verdict):
    memory.skills.save(skill("打开好物，搜索{query}"))
    memory.skills.save(skill(), mends=memory.skills.all()[0])
    assert memory.recall(task).verdict == verdict


def test_two_skills_that_fit_equally_need_confirming(memory):
    memory.skills.save(skill("搜索{query}", app="com.example.shop"))
    memory.skills.save(skill("搜索{query}", app="com.example.market"))
    match = memory.recall("搜索帐篷")
    assert (match.verdict, len(match.shortlist)) == ("confirm", 2)


def test_the_wording_that_accounts_for_more_of_the_task_wins(memory):
    memory.skills.save(skill("打开{query}", name="open"), written=True)
    memory.skills.save(skill("打开蓝牙", name="bluetooth"), written=True)
    assert memory.recall("打开蓝牙").skill.name == "bluetooth"
    assert memory.recall("打开相机").slots == {"query": "相机"}


def test_a_wording_that_leaves_a_slot_empty_does_not_replay(memory):
    memory.skills.save(skill("在好物搜索", slots={"query": {}}))
    assert memory.recall("在好物搜索").verdict == "confirm"


def test_a_confirmed_wording_replays_with_other_values(memory):
    saved = memory.skills.save(skill())
    memory.skills.add_wording(saved, "去好物找帐篷", {"query": "帐篷"})
    assert memory.recall("去好物找雨伞").slots == {"query": "雨伞"}


def test_a_confirmed_wording_keeps_a_value_that_it_does_not_spell(memory):
    saved = memory.skills.save(skill())
    memory.skills.add_wording(saved, "look for a tent", {"query": "帐篷"})
    assert memory.recall("Look for a tent!").slots == {"query": "帐篷"}
    assert memory.recall("look for a lamp").verdict != "replay"


def test_alike_skills_become_a_pattern_that_guides_in_another_app(memory):
    first = memory.skills.save(skill())
    memory.skills.save(skill("打开集市，搜索{query}", app="com.example.market"))
    memory.tidy()
    match = memory.recall("在淘淘搜索帐篷")
    assert match.verdict == "guide"
    assert "在{app}搜索{query}" in match.example
    assert match.skill.outline() in match.example
    memory.skills.forget(first.name)
    memory.tidy()
    assert memory.patterns.all() == []


def test_the_planner_is_offered_the_parts_of_a_longer_task():
    near = benchmark.library().wordings_near("查询杭州的天气，然后给妈妈打电话告诉她要带伞")
    assert {"查询{city}的天气", "给{contact}打电话"} <= set(near)


def test_recall_reads_no_more_of_a_large_library_than_of_a_small_one():
    class Counting(InMemoryStore):
        rows = 0

        def batch(self, ops):
            results = super().batch(ops)
            self.rows += sum(len(r) if isinstance(r, list) else bool(r) for r in results)
            return results

    def rows_read(size):
        memory = Memory(Counting())
        for n in range(size):
            memory.skills.save(skill(f"给{{query}}发第{n}号通知", name=f"s{n}"), written=True)
        memory.store.rows = 0
        assert memory.recall("给张三发第7号通知").skill.name == "s7"
        assert memory.recall("发个通知").verdict == "confirm"
        return memory.store.rows

    assert rows_read(120) <= 1.2 * rows_read(30)


def test_a_template_recall_loads_no_model():
    program = """
import sys
from dejatap.memory import Memory
from dejatap.settings import Settings
from tests.support.skills import skill
with Memory.open(Settings()) as opened:
    memory = Memory(opened.store, semantic=True)
    memory.skills.save(skill())
    print(memory.recall("在好物搜索帐篷").verdict)
    memory.tidy()
print(sorted({"embed_anything", "dejatap.memory.embeddings"} & set(sys.modules)))
"""
    root = Path(__file__).parents[2]
    ran = subprocess.run([sys.executable, "-c", program], cwd=root, capture_output=True, text=True)
    assert ran.stdout.split() == ["replay", "[]"], ran.stderr
