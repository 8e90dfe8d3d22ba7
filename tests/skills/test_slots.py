from datetime import date

import pytest

from dejatap.skills.slots import Slot, forms, is_plain, slot_for, written

FRIDAY = date(2026, 12, 25)


@pytest.mark.parametrize(
    ("value", "task", "kind", "unit"),
    [
        ("2斤", "买2斤苹果", "number", "斤"),
        ("2", "买2公斤苹果", "number", "公斤"),
        ("20", "Pay Erin $20", "number", "$"),
        ("明天", "查明天的票", "date", ""),
        ("Dec 26", "Book a table for Dec 26", "date", ""),
        ("张三", "给张三打电话", "name", ""),
        ("三只松鼠", "搜索三只松鼠", "text", ""),
    ],
)
def test_a_slot_takes_its_type_and_unit_from_the_task(value, task, kind, unit):
    slot = slot_for(value, task)
    assert (slot.type, slot.unit, slot.examples) == (kind, unit, [value])


def test_a_number_keeps_its_unit():
    slot = slot_for("2斤", "买2斤苹果")
    assert all(is_plain(value, slot) for value in ("3斤", "两斤", "1.5 斤"))
    assert not any(is_plain(value, slot) for value in ("2公斤", "3", "几斤", "-2斤", "两三斤"))


def test_a_secret_slot_takes_a_placeholder_and_keeps_no_example():
    slot = slot_for("{secret:PIN}", "输入{secret:PIN}")
    assert slot.examples == []
    assert is_plain("{secret:OTHER}", slot)
    assert is_plain("123456", slot) and not is_plain("unchanged", slot)
    assert not is_plain("{secret:PIN}", Slot())


@pytest.mark.parametrize(
    ("value", "digits"),
    [("三", "3"), ("十二", "12"), ("两百零五", "205"), ("一万两千", "12000"), ("forty-two", "42"),
     ("1,200", "1200"), ("００７", "007"), ("1.10", "1.10")],
)  # fmt: skip
def test_a_number_is_written_in_digits(value, digits):
    assert written(value, Slot(type="number", format="%d"), FRIDAY) == digits


@pytest.mark.parametrize("value", ["三百五", "三五", "万", "hundred", "1,20", "1e5", "NaN"])
def test_a_number_that_could_be_read_in_two_ways_is_not_plain(value):
    assert not is_plain(value, Slot(type="number"))


@pytest.mark.parametrize(
    ("value", "day"),
    [("明天", "2026-12-26"), ("the day after tomorrow", "2026-12-27"), ("下周一", "2026-12-28"),
     ("Sunday", "2026-12-27"), ("1月2号", "2027-01-02"), ("3rd of March", "2027-03-03"),
     ("in 3 days", "2026-12-28"), ("Feb 29", "2028-02-29")],
)  # fmt: skip
def test_a_day_is_worked_out_from_the_phones_date(value, day):
    assert written(value, Slot(type="date", format="%Y-%m-%d"), FRIDAY) == day


@pytest.mark.parametrize("value", ["next Friday", "2月30日", "1/2", "明天或后天"])
def test_a_day_in_doubt_is_not_plain(value):
    assert not is_plain(value, Slot(type="date"))


def test_the_form_that_a_screen_used_is_used_again_on_another_day():
    slot = slot_for("明天", "查明天的票")
    form = next(form for form, text in forms("明天", slot, FRIDAY) if text == "12月26日")
    assert written("明天", slot.model_copy(update={"format": form}), date(2027, 1, 1)) == "1月2日"
