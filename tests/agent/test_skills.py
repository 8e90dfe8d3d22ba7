"""Skills through the whole agent and the real adb. The phone's own state is the judge."""

import re

import pytest

from benchmarks import learned_tasks as tasks
from benchmarks.bench import run, runner_on
from benchmarks.healing import heal
from benchmarks.replays import learn, replays
from dejatap.agent.ordering import calls_of, order_for_skill
from dejatap.agent.run import Control
from dejatap.skills.files import parse_skills
from tests.support.scripted import Scripted, done, open_app, tap, type_

SHOP, NOTES = "com.example.shop", "com.example.notes"


@pytest.fixture
def runner(phone, tmp_path):
    with runner_on(phone, tmp_path) as runner:
        yield runner


def app(phone, package):
    return phone.state()["apps"][package]


def follow(runner, steps, done_when, package=NOTES, **values):
    slots = ", ".join(f"{name}: {{}}" for name in values)
    written = (
        f"{{format: 1, name: it, app: {package}, says: it, slots: {{{slots}}},"
        f" steps: [open_app: {package}, {steps}], done_when: [{done_when}]}}"
    )
    return runner.run(order_for_skill(parse_skills(written), values, allow=["delete"]), Control())


def go(runner, *moves):
    """Leaves the phone where these lead. A text is tapped."""
    given = [{"do": "tap", "target": {"text": m}} if isinstance(m, str) else m for m in moves]
    result = run(runner, "get there", first=calls_of(given, runner.actions), extent="steered")
    assert [step.verdict for step in result.history] == ["success"] * len(moves), result.reason


@pytest.mark.parametrize("task", tasks.TASKS, ids=lambda task: task.name)
def test_a_skill_holds_for_other_seeds_values_and_screen_sizes(phone, tmp_path, task):
    assert [each.outcome for each in replays(phone, tmp_path, [task], 2)] == ["finished"] * 2


@pytest.mark.parametrize("task", [tasks.MESSAGE, tasks.ORDER], ids=lambda task: task.name)
def test_a_stale_step_in_the_middle_is_healed_once(phone, tmp_path, task):
    healing = heal(phone, tmp_path, task)
    assert (healing.healed, healing.asked) == (1, ["decide", "review"])
    assert healing.done == [True] * 3


def test_a_replay_starts_from_any_screen_of_its_skill_or_its_app(phone, tmp_path, runner):
    learn(phone, tmp_path, tasks.SHOP_SEARCH)
    bar, other = "搜你想要的宝贝", {"do": "type", "text": "水杯"}
    for way, replayed in [((), 3), ((bar,), 2), ((bar, other), 2), (("我的", "我的订单"), 3)]:
        phone.reset()
        go(runner, open_app("好物"), *way)
        result = run(runner, "去好物找找雨伞")
        assert (result.status, result.steps.replayed) == ("done", replayed), way
        assert app(phone, SHOP)["searches"] == ["雨伞"]


def test_a_message_begun_in_a_namesakes_chat_goes_to_the_one_named(phone, tmp_path, runner):
    learn(phone, tmp_path, tasks.MESSAGE)
    phone.reset()
    go(runner, open_app("圈子"), "消息", "张三丰")
    assert run(runner, "在圈子给张三发消息说生日快乐").status == "done"
    assert app(phone, "com.example.feed")["messages"] == [{"to": "张三", "text": "生日快乐"}]


def test_learned_in_an_open_app_with_a_coupon_it_replays_from_home_without(phone, tmp_path, runner):
    phone.control("coupon")
    go(runner, open_app("好物"))
    search = tasks.SHOP_SEARCH
    with runner_on(phone, tmp_path, search.script(search.moves(search.values[0])[1:])) as first:
        assert "dismissal" in [step.source for step in run(first, "去好物找找帐篷").history]
    for coupon in (False, True):
        phone.reset()
        phone.control("coupon", on=coupon)
        assert run(runner, "去好物找找雨伞").status == "done"
        assert (app(phone, SHOP)["searches"], app(phone, SHOP)["coupon_taken"]) == (["雨伞"], False)


def test_of_several_like_buttons_the_one_in_the_named_row_is_taken(phone, tmp_path, runner):
    moves = open_app("Notes"), tasks.tap_after("Ideas"), tap('"Delete"')
    script = Scripted(*moves, values={"title": "Ideas"}, review={"status": "done", "closed": True})
    with runner_on(phone, tmp_path, script) as first:
        assert run(first, "Delete the note Ideas").skill
    for seed, title in enumerate(("Ideas", "Packing", "Groceries"), 1):
        phone.reset(seed=seed)
        assert run(runner, f"Delete the note {title}").status == "done"
        assert app(phone, NOTES)["deletions"] == [title]


def test_a_target_clipped_against_a_bar_is_scrolled_out_before_the_tap(phone, runner):
    # At this height, six pixels of the seventh row's button show above the cart bar.
    phone.reset(size="1080x2224")
    go(runner, open_app("美味"), "Burgers")
    dish = app(phone, tasks.DISH.app)["results"][6]["title"]
    steps = 'tap: {id: add, row: "{dish}"}'
    assert follow(runner, steps, "shows: 1 in cart", tasks.DISH.app, dish=dish).status == "done"
    assert tasks.DISH.is_done(phone.state(), {"dish": dish})
    assert [line["type"] for line in phone.inputs()][-2:] == ["swipe", "tap"]


def test_awkward_text_arrives_exactly_and_replaces_what_was_there(phone, runner):
    text = 'Zoë\'s "5%s" $5 & 你好😀!\nC:\\new'
    steps = (
        f"tap: {{text: New note}}, type: {{text: {'x' * 80}, into: {{id: body}}}},"
        ' type: {text: "{body}", into: {id: body}}, type: {text: "123456789012",'
        " into: {id: title_input}}, hide_keyboard, tap: {text: Save}"
    )
    phone.arm("lost_characters", after=5)
    assert follow(runner, steps, "shows: New note", body=text).status == "done"
    assert app(phone, NOTES)["notes"][0] == {"title": "123456789012", "body": text}
    assert [line["text"] for line in phone.inputs()].count("123456789012") == 1
    assert len([line for line in phone.inputs() if (line["text"] or "").isdecimal()]) == 2


def test_text_typed_in_a_dialog_survives_until_it_is_submitted(phone, runner):
    steps = "tap: {text: New folder}, type: Trips, tap: {text: Create}"
    assert follow(runner, steps, "shows: Trips").status == "done"
    assert app(phone, NOTES)["folders"] == ["Trips"]
    assert {line["type"] for line in phone.inputs()} == {"launch", "tap", "type"}


@pytest.mark.parametrize("search", tasks.TASKS[:2], ids=lambda task: task.name)
def test_a_choice_is_made_anew_among_all_that_the_list_holds(phone, tmp_path, search):
    def cheapest(request):
        prices = re.findall(r"^(\d+)\. .*?[¥$][ |]*(\d+)", request.user, re.M)
        return {"option": int(min(prices, key=lambda found: int(found[1]))[0])}

    values, pick = search.values[0], tasks.tap_row(1, choose="the cheapest")
    shows = "加入购物车|Add to cart"
    script = Scripted(*search.moves(values), pick, shows=shows, values=values, choose=cheapest)
    task = f"Show me the cheapest {values['query']}"
    with runner_on(phone, tmp_path, script) as runner:
        run(runner, task)
        phone.reset(seed=4)
        script.asked.clear()
        assert (run(runner, task).status, script.asked) == ("done", ["choose"])
    state = app(phone, search.app)
    assert state["viewed"] == [min(state["results"], key=lambda item: item["price"])["title"]]


def test_a_reply_is_composed_anew(phone, tmp_path):
    reply = type_("真不错", compose="a friendly reply")
    moves = open_app("圈子"), tap("条回复"), reply, tap("发送")
    script = Scripted(*moves, shows="真不错", compose={"text": "好羡慕"})
    with runner_on(phone, tmp_path, script) as runner:
        run(runner, "给圈子的第一条帖子回复一句")
        phone.reset(seed=4)
        script.asked.clear()
        result = run(runner, "给圈子的第一条帖子回复一句")
    assert (result.status, script.asked) == ("done", ["compose"])
    assert [each["text"] for each in app(phone, "com.example.feed")["replies"]] == ["好羡慕"]


def test_an_answer_is_read_anew(phone, tmp_path):
    def build(request):
        return re.search(r"DT1A\.\d+", request.user)[0]

    moves = open_app("Settings"), tasks.scroll_to("About phone"), tap("About phone")
    script = Scripted(
        *moves,
        lambda request: done(build(request)),
        shows="Build number",
        goal={"question": True},
        read=lambda request: {"found": True, "answer": build(request)},
    )
    with runner_on(phone, tmp_path, script) as runner:
        old = run(runner, "What is the build number?").answer
        phone.reset(seed=4)
        script.asked.clear()
        new = run(runner, "What is the build number?").answer
    assert script.asked == ["read"]
    assert old != new == app(phone, "com.android.settings")["about"]["Build number"]


def test_an_app_that_will_not_open_over_another_is_opened_from_the_launcher(android, cli, tmp_path):
    (tmp_path / "notes.yaml").write_text(
        "format: 1\nname: notes\nsays: open the notes\nsteps:\n"
        "- open_app: com.coloros.weather2\n- open_app: com.coloros.note\n"
        "done_when:\n- app: com.coloros.note\n",
        encoding="utf-8",
    )
    ran = cli("skills", "run", "notes.yaml", "--device", f"sim:{android}/episodes/note-plan")
    assert ran.returncode == 0 and "recovery  press key=home" in ran.stdout, ran.stdout


def test_a_value_with_an_emoji_is_typed_once_by_the_rules_and_by_their_skill(phone, agent_with):
    agent = agent_with()
    for query, source in (("tent 😀", "explored"), ("🎒 bag", "replayed")):
        result = agent.run(f"打开好物，搜索“{query}”")
        typed = [step.source for step in result.history if step.action.startswith("type")]
        assert (result.status, typed) == ("done", [source])
