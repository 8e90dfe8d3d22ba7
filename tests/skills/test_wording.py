import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.skills.slots import Slot
from dejatap.skills.wording import bind, fill, fit, template_of

QUERY = {"query": Slot(examples=["双肩包"])}
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def test_a_value_is_taken_out_only_where_it_stands_whole():
    assert template_of("Tap 20, then 2 in catalog, cat", {"n": "2", "pet": "CAT"}) == (
        "Tap 20, then {n} in catalog, {pet}"
    )


def test_two_slots_with_one_value_take_a_place_each():
    assert template_of("买2斤，分2袋", {"a": "2", "b": "2"}) == "买{a}斤，分{b}袋"


def test_secrets_and_unknown_names_pass_through():
    assert fill("{a} {b} {secret:PIN} {{a}}", {"a": "{b}"}) == "{b} {b} {secret:PIN} {a}"


def test_a_task_that_can_be_cut_in_two_ways_is_not_bound():
    slots = {"who": Slot(type="name"), "what": Slot()}
    assert bind("text {who} {what}", "text Mary Jane hello", slots) is None
    assert bind("text {who} {what}", 'text Mary Jane "hello"', slots) == {
        "who": "Mary Jane",
        "what": "hello",
    }


@pytest.mark.parametrize(
    ("template", "task"),
    [("转15元", "转1.5元"), ("调到5度", "调到-5度"), ("mail ab@c.org", "mail a.b@c.org"),
     ("pay $5", "pay €5"), ("learn C", "learn C++"), ("search {query}", "searching tents"),
     ("{query}", "tent"), ("", "")],
)  # fmt: skip
def test_marks_that_change_the_meaning_are_not_ignored(template, task):
    assert bind(template, task, QUERY) is None


def test_a_slot_said_twice_takes_one_value():
    assert bind("搜{query}买{query}", "搜锅买锅", QUERY) == {"query": "锅"}
    assert bind("搜{query}买{query}", "搜锅买碗", QUERY) is None


def test_a_long_task_against_many_slots_ends_in_doubt():
    slots = {name: Slot() for name in "abcdef"}
    assert bind("go {a} {b} {c} {d} {e} {f} now", "go " + "word " * 60 + "now", slots) is None


@seeded
@given(st.text(max_size=30), st.text(max_size=4))
def test_any_task_survives_the_trip_through_its_template(text, rest):
    task = f"{text} 帐篷 {rest}"
    assert fill(template_of(task, {"query": "帐篷"}), {"query": "帐篷"}) == task


@seeded
@given(st.text(st.characters(exclude_characters="「」", exclude_categories=["Cs"]), max_size=20))
def test_anything_in_quotes_is_bound_to_the_character(text):
    value = f"{text}a{text}"
    assert bind("在好物搜索{query}", f"请在好物搜索「{value}」。", QUERY) == {"query": value}


@seeded
@given(st.text(max_size=8), st.sampled_from(["并", "然后", " and ", "，不要", " then "]))
def test_no_value_hides_an_added_clause(noise, joint):
    assert bind("在好物搜索{query}", f"在好物搜索{noise}帐篷{joint}下单", QUERY) is None


def test_a_programs_names_are_cut_at_the_mark_between_them():
    slots = dict.fromkeys("abc", Slot(type="name"))
    found = fit("{a}、{b}和{c}哪个最冷", "杭州、上海和深圳哪个最冷", slots, program=True)
    assert (found.plain, found.values) == (True, {"a": "杭州", "b": "上海", "c": "深圳"})


def test_a_secret_binds_to_a_plain_slot_only_where_the_wording_calls_for_one():
    slots = {"it": Slot(examples=["AU"])}
    said = "{secret:PASSWORD}"
    assert bind('the password is "{it}"', f'the password is "{said}"', slots) == {"it": said}
    assert bind('search for "{it}"', f'search for "{said}"', slots) is None


def test_a_day_beside_a_name_is_taken_whole():
    slots = {"city": Slot(type="name"), "when": Slot(type="date")}
    found = fit("看看{city}{when}的天气", "看看西安下周三的天气", slots, program=True)
    assert (found.plain, found.values) == (True, {"city": "西安", "when": "下周三"})
