import json
from pathlib import Path

import polib
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.language.catalogue import PLACEHOLDER, catalogue_for, file_of
from dejatap.web import gate
from tests.support.console import BUY

translate = catalogue_for("zh").translate


def test_each_translation_keeps_the_values_of_its_message():
    for entry in polib.pofile(str(file_of("zh"))).translated_entries():
        values = [number for number, _ in PLACEHOLDER.findall(entry.msgid)]
        assert values == [str(number) for number in range(len(values))], entry.msgid
        assert {number for number, _ in PLACEHOLDER.findall(entry.msgstr)} == set(values), (
            entry.msgid
        )


def test_the_console_has_each_of_its_words_in_both_languages():
    en, zh = (json.loads(path.read_bytes()) for path in sorted(gate.STATIC.glob("words/*.json")))
    assert en.keys() == zh.keys()


@pytest.mark.parametrize(
    ("english", "chinese"),
    [
        ("There is no run 7. See `dejatap runs list`.", "没有运行 7。请看 `dejatap runs list`。"),
        ("Who knows. Nothing changed.", "Who knows. 没有变化。"),
        (
            "The last try failed: tap 「Done」 did nothing, twice.",
            "上一次尝试失败了：点击「Done」两次都没有反应。",
        ),
        (
            "Send 「Hi. Nothing changed. Bye」 with 「Send」?",
            "要点击「Send」来发送「Hi. Nothing changed. Bye」吗？",
        ),
        ("The cart is empty.", "The cart is empty."),
    ],
)
def test_messages_are_translated_and_what_they_quote_is_not(english, chinese):
    assert translate(english) == chinese


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_characters="“”")))
def test_a_quotation_comes_through_whole(text):
    assert translate(f"The app said: “{text}”.") == f"应用提示：“{text}”。"


def test_the_terminal_and_the_report_are_chinese_and_json_is_not(cli, phone, monkeypatch):
    monkeypatch.setenv("LANGUAGE", "zh_CN")
    ran = cli("run", BUY, "--device", phone.address, "--json")
    result = json.loads(ran.stdout)
    assert (ran.returncode, result["status"]) == (3, "paused") and "Pay" in result["reason"]
    assert "要点击「提交订单」来为「" in ran.stderr and "Pay" not in ran.stderr
    report = Path(cli("runs", "report", result["run"]).stdout.strip()).read_text("utf-8")
    assert "已暂停" in report and "Pay" not in report
    assert "列出最近的运行" in cli("runs", "--help").stdout
    assert "缺少参数" in (wrong := cli("run")).stderr and wrong.returncode == 2
