from pathlib import Path

import pytest
from langgraph.store.memory import InMemoryStore

from benchmarks import lessons as benchmark
from dejatap.errors import InputError
from dejatap.memory import Memory
from dejatap.screen import Signature
from tests.support.pages import page

SHOP = "com.example.shop"


@pytest.fixture
def memory():
    return Memory(InMemoryStore())


@pytest.mark.parametrize("name", ["lessons", "lessons_2", "lessons_3"])
def test_the_lessons_that_recall_was_tuned_on_are_relevant(name):
    score = benchmark.score(benchmark.load(Path(__file__).parent / "data" / f"{name}.json"))
    assert score.relevant >= 0.85, score.irrelevant
    assert score.answered >= 0.75, score.unanswered


@pytest.mark.parametrize("front", ["", SHOP, "com.example.launcher"])
@pytest.mark.parametrize(
    ("failed", "again"),
    [
        ("在好物把保温杯加入购物车", "把雨伞加到好物的购物车里"),
        ("Redeem my points for a voucher", "Please redeem the points"),
        ("Open it", "open it!"),
    ],
)
def test_a_lesson_comes_back_for_its_task_in_other_words(memory, failed, again, front):
    lesson = memory.lessons.add("The button is below the fold.", failed, SHOP)
    assert memory.lessons.recall(failed, front) == [lesson]
    assert memory.lessons.recall(again, front) == [lesson]
    assert memory.lessons.recall("Change my password", front) == []


def test_a_written_lesson_that_says_always_is_for_every_task_in_its_app(memory):
    always = memory.lessons.add("Always decline the trial.", app=SHOP, written=True)
    memory.lessons.add("Invoices are under Account.", app=SHOP, written=True)
    assert memory.lessons.recall("Find a tent", SHOP) == [always]
    assert memory.lessons.recall("Find a tent", "com.example.market") == []


def test_alike_lessons_merge_and_opposite_ones_do_not(memory):
    first = memory.lessons.add("Close the coupon before tapping the search bar.", app=SHOP)
    again = memory.lessons.add("Close the coupon before you tap the search bar", app=SHOP)
    memory.lessons.add("Don't close the coupon before tapping the search bar.", app=SHOP)
    memory.lessons.add(first.text, app="com.example.market")
    assert (again.id, again.seen, len(memory.lessons.all())) == (first.id, 2, 3)
    memory.lessons.forget(first.id)
    assert len(memory.lessons.all()) == 2


def test_a_lesson_comes_back_on_its_screen_whatever_the_task(memory):
    here = page("cart", "Check out", "Select all").signature
    lesson = memory.lessons.add("Untick what was there already.", "Buy a tent", SHOP, here)
    assert memory.lessons.recall("Use my voucher", SHOP, here) == [lesson]
    assert memory.lessons.recall("Use my voucher", SHOP, Signature(app=SHOP)) == []


def test_the_cap_spares_what_a_person_wrote_and_what_was_learned_twice(memory, monkeypatch):
    monkeypatch.setattr("dejatap.memory.lessons.MOST_LESSONS", 3)
    for text, written in [("Mine", True), ("Twice", False), ("Twice", False)]:
        memory.lessons.add(text, written=written)
    for n in range(6):
        memory.lessons.add(f"Lesson {n}")
    assert [one.text for one in memory.lessons.all()] == ["Mine", "Twice", "Lesson 4", "Lesson 5"]


def test_a_preference_is_recalled_until_it_is_forgotten(memory):
    stated = memory.preferences.add("My address is the office one")
    assert memory.preferences.add("my address is the office one.").id == stated.id
    assert [one.id for one in memory.preferences.recall("Order lunch")] == [stated.id]
    memory.preferences.forget(stated.id)
    assert memory.preferences.all() == []


def test_among_many_preferences_those_about_the_task_are_recalled(memory):
    seat = memory.preferences.add("坐高铁要靠窗")
    for n in range(20):
        memory.preferences.add(f"Playlist {n} is for running")
    assert seat in memory.preferences.recall("订明天的火车票")


@pytest.mark.parametrize("kind", ["lessons", "preferences"])
def test_empty_text_and_unknown_ids_are_refused(memory, kind):
    with pytest.raises(InputError, match="needs some words"):
        getattr(memory, kind).add("  ")
    with pytest.raises(InputError, match="has the id"):
        getattr(memory, kind).forget("nothing")
