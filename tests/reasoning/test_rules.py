"""The rules, working the virtual phone's apps."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Taken
from dejatap.errors import NeedsModel
from dejatap.reasoning.protocol import Brief, Case, Goal, Judgment, Situation
from dejatap.reasoning.rules import Rules
from dejatap.screen import Bounds, Screen, compare
from dejatap.sim.dumps import server_dump
from tests.support.finger import Finger

SHOP, SETTINGS = "com.example.shop", "com.android.settings"
KEY_CODES = {"home": 3, "back": 4, "enter": 66}


class Run:
    """Sends the rules' calls straight to a handset, and reports each as the Worker does."""

    def __init__(self):
        self.finger = Finger()
        self.phone = self.finger.phone
        self.steps, self.toasts, self.warning = [], [], ""

    @property
    def screen(self):
        self.finger.wait(1)
        return Screen.parse(server_dump(self.phone.frame()))

    def decide(self, task):
        warning, self.warning = self.warning, ""
        return Rules().decide(
            Situation(task, Goal(text=task), self.screen, BUILTIN, self.steps, warning=warning)
        )

    def review(self, task):
        case = Case(task, Goal(text=task), self.steps, self.screen, BUILTIN, toasts=self.toasts)
        return Rules().review(case)

    def follow(self, task, most=12):
        for _ in range(most):
            decision = self.decide(task)
            if decision.ending:
                return decision.ending
            self.take(decision.calls[0])
        return None

    def finish(self, task):
        ending = self.follow(task)
        assert ending.kind == "done", ending
        review = self.review(task)
        assert review.status == "done", (review, self.steps)
        assert review.quotes
        assert all(self.screen.shows(quote) or quote in self.toasts for quote in review.quotes)
        actions, self.steps = [step.call.action for step in self.steps], []
        return actions

    def take(self, call):
        if call.action == "open_app":
            apps = {app.label: app.package for app in self.phone.installed()}
            name = call.args["app"]
            if name not in (*apps, *apps.values()):
                self.warning = f"No app called {name!r} is installed."
                return
            call = Call(action="open_app", args={"app": apps.get(name, name)})
        before = self.screen
        held = self._perform(call, before)
        change = compare(before, self.screen)
        self.toasts = list(filter(None, [self.phone.take_toast()]))
        took = held or change.kind != "none" or self.toasts
        detail = "; toast: ".join([change.describe(), *self.toasts])
        seen = {"appeared": change.appeared, "toast": "".join(self.toasts)}
        self.steps.append(
            Taken(call, verdict="success" if took else "no_change", detail=detail, **seen)
        )

    def tap(self, label):
        screen = self.screen
        element = next(e for e in screen.elements if label in (e.words, e.id))
        self.take(Call(action="tap", target=Target.of(screen, element)))

    def _perform(self, call, screen):
        element, args = call.target and call.target.find(screen), call.args
        if call.action == "set" and screen.switch_of(element).checked == args["on"]:
            return True
        if element:
            self.phone.tap(*screen.tap_point(element))
        if call.action == "type":
            self.finger.wait(1).write(args["text"])
        elif call.action == "press":
            self.phone.key(KEY_CODES[args["key"]])
        elif call.action == "scroll":
            self.finger.scroll()
        elif call.action == "scroll_to":
            self.finger.scroll_to(args["text"])
        elif call.action == "open_app":
            self.phone.launch(args["app"])
        elif call.action == "close_app":
            self.phone.stop(args["app"])
        return call.action == "open_app"


@pytest.fixture
def run():
    return Run()


def plan(task):
    return Rules().plan(Brief(task, None))


@pytest.mark.parametrize(
    ("task", "app", "values"),
    [
        ("打开好物，搜索帐篷", "好物", {"query": "帐篷"}),
        ("在好物搜索双肩包", "好物", {"query": "双肩包"}),
        ("请帮我到好物里搜一下 iPhone 15。", "好物", {"query": "iPhone 15"}),
        ("打开好物app然后搜索“后备箱，大号”", "好物", {"query": "后备箱，大号"}),
        ("打开搜狐并搜索后视镜", "搜狐", {"query": "后视镜"}),
        ("打开搜狐新闻", "搜狐新闻", {}),
        ("Please open the Bazaar app and search for tent.", "Bazaar", {"query": "tent"}),
        ('search Bazaar for "salt and pepper"', "Bazaar", {"query": "salt and pepper"}),
        ("open Settings, tap Network, turn on Wi-Fi", "Settings", {}),
        ("打开设置里的显示，开启蓝牙，长按收件箱，向下滚动，返回，回到桌面，回车", "设置", {}),
        ("滑到薯条，把薯条加入购物车，确认显示已连接", "", {"item": "薯条", "item2": "已连接"}),
        ("long press Inbox, turn Wi-Fi off, scroll down, go home and press Enter", "", {}),
        ("scroll down to 板烧鸡腿堡", "", {"item": "板烧鸡腿堡"}),
        ("type hello into Subject; type Bo's into To", "", {"text": "hello", "text2": "Bo's"}),
        ("在密码框输入{secret:PIN}", "", {"text": "{secret:PIN}"}),
    ],
)
def test_a_plan_is_one_goal_with_the_tasks_values(task, app, values):
    planned = plan(task)
    assert [(goal.text, goal.app) for goal in planned.goals] == [(task, app)]
    assert planned.values == values


@pytest.mark.parametrize(
    "task",
    [
        "在好物搜索帐篷并购买",
        "在好物搜索帐篷购买",
        "打开好物，搜索帐篷，买一个",
        "到集市买一个 200 元以内的 1TB 硬盘",
        "查看前3个商品详情",
        "点击最便宜的",
        "不要打开设置",
        "打开微信给张三发消息",
        "点一份汉堡",
        "search for tent and buy it",
        "open Settings and tell me the version",
        "open Bazaar and grab a tent",
        "tap the first result",
        "type a friendly reply into Comment",
        "turn on Wi-Fi if it is off",
        "don't tap Delete",
        "，。",
    ],
)
def test_a_task_that_is_not_wholly_spelled_out_is_refused_at_once(task):
    with pytest.raises(NeedsModel, match="--model"):
        plan(task)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.sampled_from([*"在到搜，并后再 '\"“”", "打开", "输入", "tap ", " in "]) | st.text())
)
def test_any_task_is_planned_with_its_own_words_or_refused(pieces):
    task = "".join(pieces)
    with suppress(NeedsModel):
        assert all(value and set(value) <= {*task, " "} for value in plan(task).values.values())


@pytest.mark.parametrize(("app", "version"), [("好物", 1), ("集市", 1), ("集市", 2)])
def test_a_search_is_submitted_by_its_button(run, app, version):
    package = next(each.package for each in run.phone.installed() if each.label == app)
    run.phone.update_app(package, version)
    assert run.finish(f"打开{app}，搜索帐篷") == ["open_app", "tap", "type", "tap"]
    assert run.finger.app()["searches"] == ["帐篷"]


def test_a_search_with_no_button_is_submitted_by_enter(run):
    assert run.finish("search Bazaar for tent")[-1] == "press"
    assert run.finger.app()["searches"] == ["tent"]
    run.finish("search for lamp")
    assert run.finger.app()["searches"] == ["tent", "lamp"]


def test_a_typed_query_is_not_yet_a_search(run):
    run.follow("在好物搜索帐篷", most=3)
    assert run.review("在好物搜索帐篷").status == "partly"


def test_the_rules_go_on_from_steps_that_they_did_not_choose(run):
    run.phone.update_app(SHOP)
    run.take(Call(action="open_app", args={"app": SHOP}))
    run.tap("签到")
    run.take(Call(action="press", args={"key": "back"}))
    run.tap("home_query")
    assert run.finish("在好物搜索双肩包")[4:] == ["type", "press"]
    assert run.finger.app()["searches"] == ["双肩包"]


@pytest.mark.parametrize(
    ("task", "switch", "on"),
    [
        ("open Settings, tap Network, turn on Wi-Fi", "Wi-Fi", True),
        ("Turn wifi on in Settings", "Wi-Fi", True),
        ("打开Settings，点击Network，关闭Mobile data", "Mobile data", False),
        ("打开Settings，进入Network，打开Hotspot", "Hotspot", True),
        (
            "open Settings, tap System, then turn on the 24-hour format switch",
            "24-hour format",
            True,
        ),
        (
            "open Settings, tap Network, back, tap Battery, enable Battery Saver",
            "Battery Saver",
            True,
        ),
    ],
)
def test_only_the_named_switch_changes(run, task, switch, on):
    before = run.finger.app(SETTINGS)["switches"]
    run.finish(task)
    assert run.finger.app()["switches"] == before | {switch: on}


def test_a_switch_that_is_right_is_left_alone(run):
    assert run.finish("open Settings, tap Network, turn on Mobile data")[-1] == "set"
    assert run.finish("turn on Mobile data") == []
    assert run.finger.app()["switches"]["Mobile data"]


def test_a_switch_that_went_back_is_not_done(run):
    task = "open Settings, tap Network, turn on Wi-Fi"
    run.follow(task)
    run.finger.tap("Wi-Fi")
    assert run.review(task).status == "not_done"


def test_tasks_go_on_from_the_last_screen(run):
    run.finish("打开美味")
    run.finish("tap Burgers")
    run.finish("scroll down to 板烧鸡腿堡")
    with pytest.raises(NeedsModel):
        run.decide("add it to the cart")
    run.finish("scroll to 板烧鸡腿堡 and add it to the cart")
    assert "板烧鸡腿堡" in str(run.finger.app()["cart"])


def test_text_goes_into_the_named_field(run):
    run.finish("打开好物，点击我的，点击登录，在手机号或用户名中输入小明")
    assert [e.value for e in run.screen.elements if e.editable] == ["小明", ""]


def test_a_tap_that_the_app_refuses_is_not_done(run):
    task = "打开好物，点击搜索框，点击搜索"
    assert run.follow(task).kind == "done"
    assert run.review(task).status == "not_done"


def test_a_check_passes_only_on_what_shows(run):
    run.finish("open Settings, check that Battery shows, tap About phone, check that DT-1 shows")
    assert run.follow("check that DT-2 shows").kind == "fail"
    assert run.review("check that DT-2 shows").status == "not_done"


@pytest.mark.parametrize("task", ["open Settings, tap Teleport", "tap Teleport"])
def test_what_is_not_there_ends_in_failure(run, task):
    assert run.follow(task).kind == "fail"
    assert run.review(task).status != "done"


def test_a_name_that_is_no_app_is_a_label_or_needs_a_model(run):
    run.finish("open Settings")
    assert run.finish("open Battery") == ["tap"]
    with pytest.raises(NeedsModel, match="No app called 'Nowhere'"):
        run.follow("open Nowhere")


def test_the_way_is_gone_again_after_a_restart(run):
    task = "open Settings, open Network, turn on Wi-Fi"
    run.follow(task, most=2)
    for action in ("close_app", "open_app", "open_app"):
        run.take(Call(action=action, args={"app": SETTINGS}))
    assert run.finish(task)[5:] == ["tap", "set"]


def test_one_of_several_twins_is_never_picked(run):
    run.finish("open Notes")
    with pytest.raises(NeedsModel, match="Delete"):
        run.decide("tap Delete")


def test_a_real_controls_label_leads_to_it_or_to_doubt_and_never_elsewhere(android):
    hits = 0
    for path in sorted(android.glob("episodes/*/episode.json"))[::3]:
        for step in json.loads(path.read_text(encoding="utf-8"))["steps"]:
            action = step["action"]
            if action["type"] != "tap":
                continue
            screen = Screen.load(path.parent / step["screen"])
            tapped = screen.at(action["x"], action["y"])
            for label in [e.words for e in screen.elements if e.words and tapped.holds(e)][:1]:
                task = f"tap 「{label}」"
                with suppress(NeedsModel):
                    (call,) = (
                        Rules().decide(Situation(task, Goal(text=task), screen, BUILTIN)).calls
                    )
                    point = screen.tap_point(call.target.find(screen))
                    assert Bounds(*action["bounds"]).contains(*point), (path, label)
                    hits += 1
    assert hits > 25


def test_judgment_needs_a_model(run):
    rules, judgment = Rules(), Judgment("task", "the cheapest", run.screen)
    for method in (rules.choose, rules.compose, rules.read):
        with pytest.raises(NeedsModel, match="the cheapest"):
            method(judgment)
    with pytest.raises(NeedsModel):
        rules.confirm("task", "skill", [])
