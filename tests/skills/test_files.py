"""A skill's file reads back as it was written, and a bad one says where it is bad."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.errors import InputError
from dejatap.skills.files import dump_skill, load_skills, parse_skills
from dejatap.skills.skill import Skill

TEXT = """\
format: 1
name: shop-search
app: com.example.shop
says: ["在好物搜索{query}"]
slots:
  query: {examples: [双肩包]}
steps:
  - open_app: com.example.shop
  - tap: {id: search_bar}
  - type: {text: "{query}", into: {id: search_input}}
  - tap: {text: 搜索}
done_when:
  - shows: 筛选
"""
quick = settings(derandomize=True, max_examples=60, deadline=None)


def changed(old, new):
    assert old in TEXT
    return TEXT.replace(old, new)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_any_editor_is_read(tmp_path, encoding):
    path = tmp_path / "技能 1.yaml"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_skills(path) == parse_skills(TEXT)


@pytest.mark.parametrize("text", ["no", "007", "1.10", "null", "on", "1e3", "2025-01-02", "12:30"])
def test_what_looks_like_another_type_stays_text(text):
    (skill,) = parse_skills(changed("text: 搜索", f"text: {text}").replace("双肩包", text))
    assert skill.steps[3].tap.text == skill.slots["query"].examples[0] == text
    assert parse_skills(dump_skill(skill)) == [skill]


def test_an_emoji_as_json_escapes_it_is_one_character():
    (skill,) = parse_skills(changed("text: 搜索", 'text: "\\ud83d\\ude00"'))
    assert skill.steps[3].tap.text == "😀"


def test_a_slot_needs_no_quotes():
    assert parse_skills(changed('"{query}",', "{query},")) == parse_skills(TEXT)


def test_a_file_holds_several_skills():
    assert len(parse_skills(f"---\n{TEXT}---\n{TEXT}---\n")) == 2


def test_every_kind_of_step_comes_back():
    steps = """\
  - wait
  - hide_keyboard
  - press: enter
  - scroll: down
  - scroll_to: 底部
  - set_on: {text: Wi-Fi}
  - enter_pin: "{secret:PIN}"
  - swipe: {x1: 1, y1: 2, x2: 3, y2: 4}
  - choose: {question: the cheapest, tap: {text: +}, as: item}
  - call: {action: code, args: {n: 3, text: "3", id: 007, on: true, all: [1.5, null]}, as: code}
  - for_each:
      count: 3
      steps:
        - tap: {text: "{row}"}
        - compose: {question: "a reply about {item}", as: reply}
        - type: "{reply} {code}"
          commit: send
done_when:"""
    (skill,) = parse_skills(changed("done_when:", steps))
    args = {"n": 3, "text": "3", "id": "007", "on": True, "all": [1.5, None]}
    assert skill.steps[-2].call.args == args
    assert skill.commits == ("send",)
    assert parse_skills(dump_skill(skill)) == [skill]
    assert Skill.model_validate_json(skill.model_dump_json()) == skill


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("- tap: {id: search_bar}", "- tapp: {id: a}", r"line 9: steps\[2\].tapp .* perhaps tap"),
        ("{id: search_bar}", "{idd: a}", r"line 9: steps\[2\].tap.idd"),
        ("{id: search_bar}", "{}", r"line 9: steps\[2\] tap needs"),
        ("{id: search_bar}", "search_bar", r"line 9: steps\[2\].tap must be keys"),
        ("{id: search_bar}", "{id: a, id: b}", "line 9: .* twice"),
        ("{id: search_bar}", "{id: a}\n    press: back", "line 9: .* both tap and press"),
        ('text: "{query}"', 'text: "{qeury}"', r"line 10: steps\[3\] uses {qeury}"),
        ("name: shop-search\n", "", "name is missing"),
        ("format: 1\n", "", "format is missing"),
        ("format: 1", "format: 3\nnovelty: 1", "line 1: format is 3.*Upgrade"),
        ("done_when:\n  - shows: 筛选\n", "", "done_when is missing"),
        ("app: com.example.shop\ns", "app: !!python/name:os.system ''\ns", "line 3: tags"),
        ("app: com.example.shop\ns", "app: &a [x]\ntags: [*a, *a]\ns", "line 4: aliases"),
        ("[双肩包]", "[" * 5000, "line 6: nested"),
        ("  - tap: {text", "\t- tap: {text", "line 11: not valid YAML"),
        ("筛选", "筛\x00选", "line 13: not valid YAML"),
        ("筛选", '"\\ud800"', "line 13"),
        ("text: 搜索", 'row: "\\ud800"', "line 11.*half a character"),
        ("tap: {text: 搜索}", 'call: {action: a, args: {"\\ud800": b}}', "half a character"),
        ("name: ", "name:\u00a0", "no-break"),
        ("name: ", "name：", "full-width colon"),
        ("format: 1", "```yaml\nformat: 1", "Remove the ```"),
        (TEXT, "# nothing\n", "holds no skill"),
        (TEXT, "just words", "line 1: a skill starts with"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_an_error_names_the_file_line_and_field(old, new, said):
    with pytest.raises(InputError, match=f"my.yaml.*{said}"):
        parse_skills(changed(old, new), "my.yaml")


@quick
@given(st.text(min_size=1).map(lambda text: text.replace("{", "{{").replace("}", "}}")))
def test_any_text_comes_back(text):
    steps = [
        {"tap": {"text": text}},
        {"type": text},
        {"call": {"action": "a", "args": {"a": text}}},
    ]
    skill = Skill(name=text, says=[text], steps=steps, done_when=[{"shows": text}])
    assert parse_skills(dump_skill(skill)) == [skill]


@quick
@given(st.integers(0, len(TEXT)), st.integers(0, 12), st.text("{}[]:,-?&*!|>'\"#\n a1", max_size=5))
def test_a_damaged_file_is_read_or_refused_and_never_crashes(at, length, noise):
    try:
        skills = parse_skills(TEXT[:at] + noise + TEXT[at + length :], "my.yaml")
    except InputError as error:
        assert "my.yaml" in error.message and error.fix
    else:
        assert all(parse_skills(dump_skill(skill)) == [skill] for skill in skills)
