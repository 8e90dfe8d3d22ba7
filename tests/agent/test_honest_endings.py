"""What only looks like success is none. Each app is a recording of two or three screens."""

import json
from datetime import date, timedelta
from xml.sax.saxutils import quoteattr

import pytest

from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Seen
from dejatap.learning import Success, learn
from dejatap.screen import Locator, Screen
from dejatap.skills.files import parse_skills
from dejatap.skills.replay import Act, Finished, Misfit, next_move, rejoin, start
from tests.support.learned import knowing

TODAY = date(2027, 3, 1)


def page(*lines):
    """A line is a text, or `button:`, `field:` or `row:` and a text."""
    classes = {"button": "Button", "field": "EditText", "row": "TextView", "": "TextView"}
    nodes = {"row": [], "": []}
    for place, line in enumerate(lines):
        kind, _, text = line.rpartition(":")
        nodes["row" if kind == "row" else ""].append(
            f'<node class="android.widget.{classes[kind]}" package="a.b" text={quoteattr(text)}'
            f' clickable="{json.dumps(bool(kind))}" enabled="true"'
            f' bounds="[40,{200 + 200 * place}][1040,{350 + 200 * place}]"/>'
        )
    rows = (
        '<node class="android.widget.ListView" package="a.b" bounds="[0,580][1080,2400]">{}</node>'
    )
    inside = "".join(nodes[""]) + (rows.format("".join(nodes["row"])) if nodes["row"] else "")
    root = f'<node class="a.Frame" package="a.b" bounds="[0,0][1080,2400]">{inside}</node>'
    return Screen.parse(f'<hierarchy rotation="0">{root}</hierarchy>')


def step(before, after, action, on, **args):
    element = before.find(Locator(role="field") if action == "type" else Locator(text=on))
    call = Call(action=action, args=args, target=Target.of(before, element))
    return Seen(call, before, after)


def form(value, *more):
    return page("Profile", f"field:{value}", "button:Go", *more)


def filled(value, end, task="set it to {}", tell=lambda why: None):
    steps = [
        step(form(""), form(value), "type", "", text=value),
        step(form(value), end, "tap", "Go"),
    ]
    return learn(Success(task.format(value), steps, TODAY, recorded=True), tell)


def ending(skill, screen, **slots):
    cursor = start(skill, slots, TODAY).but(at=len(skill.steps))
    return next_move(skill, cursor, screen, lambda: None)


@pytest.mark.parametrize(
    ("good", "bad"),
    [("Saved", "Nicht saved"), ("Saved", "Could Not Be Saved"), ("已保存", "尚非已保存")],
)
def test_a_proof_is_a_whole_text_and_no_word_inside_another(good, bad):
    skill = filled("ann", form("ann", good))
    assert isinstance(ending(skill, form("bob", good), text="bob"), Finished)
    assert isinstance(ending(skill, form("bob", bad), text="bob"), Misfit)


@pytest.mark.parametrize(
    ("text", "done"), [("Not saved", False), ("Draft · Saved", True), ("Saved at 9", True)]
)
def test_a_stored_sign_is_not_met_by_its_opposite(text, done):
    (skill,) = parse_skills(
        "{format: 1, name: a, says: a, steps: [wait], done_when: [shows: Saved]}"
    )
    assert isinstance(ending(skill, page("Profile", text)), Finished) == done


def test_a_search_is_not_done_on_a_page_that_has_its_bar_and_no_rows():
    def results(query, *below):
        return page(f"button:{query}", "button:Cart", *below)

    skill = filled("tent", results("tent", "row:Red one", "row:Blue one", "row:Tall one"))
    assert isinstance(ending(skill, results("mug", "Hoppla!"), text="mug"), Misfit)


def test_a_page_that_was_not_opened_is_not_proved_by_labels_that_every_page_has():
    (skill,) = parse_skills(
        "{format: 1, name: a, says: a, steps: [{tap: {text: Security}, effect: page}],"
        " done_when: [shows: Navigate up]}"
    )
    cursor = start(skill, {}, TODAY)
    assert rejoin(skill, cursor, page("button:Navigate up", "Network"), lambda: None) is None
    assert rejoin(skill, cursor, page("button:Navigate up", "Security"), lambda: None)


def test_a_day_is_picked_by_its_number_only_in_its_own_month():
    (skill,) = parse_skills(
        "{format: 1, name: a, says: 'book {day}', slots: {day: {type: date, format: '%-d'}},"
        " steps: [tap: {text: '{day}'}], done_when: [shows: Booked]}"
    )

    def move(month):
        cursor = start(skill, {"day": "April 20"}, TODAY)
        return next_move(skill, cursor, page(month, "button:20"), lambda: None)

    assert [type(move(each)) for each in ("March 2027", "2027年4月", "Pick")] == [
        Misfit,
        Act,
        Misfit,
    ]


def test_tomorrow_is_not_learned_as_a_fixed_date():
    day = str(TODAY + timedelta(1))
    skill = filled(day, page("Booked"), "take tomorrow off")
    assert start(skill, {"day": "tomorrow"}, TODAY + timedelta(5)).values == {"day": "2027-03-07"}


@pytest.mark.parametrize(
    ("task", "value", "why"),
    [
        ("if it is low, set it to {}", "ann", "condition"),
        ("take next Friday off", "2027-03-12", "typed"),
    ],
)
def test_what_a_list_of_steps_would_have_to_guess_is_not_learned(task, value, why):
    told = []
    assert filled(value, page("Booked"), task, told.append) is None
    assert why in told[0]


def test_words_that_may_name_a_thing_are_not_sent_unseen(phone, agent_with, cli, tmp_path):
    from benchmarks.chores import MESSAGE

    knowing(MESSAGE, phone)
    exported = cli("skills", "export").stdout.replace(MESSAGE.task("{text}"), "send {text} to 张三")
    (tmp_path / "send.yaml").write_text(exported, encoding="utf-8")
    cli("skills", "import", "send.yaml")
    assert agent_with().run("send a photo to 张三", allow="send").status == "stopped"
    assert agent_with().run('send "a photo" to 张三', allow="send").status == "done"
    assert MESSAGE.effects(phone.state()) == [("张三", "a photo")]
