"""What the `phone` fixture gives, in this process, and the example suite in one of its own."""

import re
from contextlib import ExitStack, closing

import pytest
from langgraph.store.memory import InMemoryStore

from benchmarks import suite
from benchmarks.chores import MESSAGE, SHOP
from dejatap.agent.runner import Runner
from dejatap.settings import Settings
from dejatap.sim.apk import build_apk
from dejatap.sim.display import Installed
from dejatap.skills.files import load_skills
from dejatap.testing.folder import SkillFolder
from dejatap.testing.phone import Phone
from dejatap.testing.pool import Pool
from tests.agent.test_programs import SENDING, sending, writing
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted

Failed = pytest.fail.Exception
BADGE = """
def run():
    badge = find(lambda item: item.id == "quantity")
    expect(number(badge.text) == 2 and badge, "there are 2")
"""


@pytest.fixture
def session(phone, tmp_path):
    """Makes the fixture as a new pytest session would: with a script it learns, else it replays."""
    with ExitStack() as opened:

        def make(script=None):
            opened.close()
            model = {}
            if script:
                url = opened.enter_context(Endpoint(script)).url
                model = {"model": "scripted", "base_url": url}
            settings = Settings(device=phone.address, patience=3, learn="programs", **model)
            runner = opened.enter_context(closing(Runner(settings, store=InMemoryStore())))
            return Phone(runner, SkillFolder(tmp_path / "skills", runner.memory), not script)

        yield make


def test_the_example_suite_passes_with_no_model_and_is_reported():
    with suite.lab() as lab:
        assert suite.failures(lab.run(suite.TESTS)) == {}
        page = (lab.folder / "report.html").read_text("utf-8")
    assert "12 passed" in page and "Open the first result" in page


def test_the_scene_is_set_and_a_refusal_says_why(session, phone, tmp_path):
    tester = session()
    phone.control("leave_in_cart")
    tester.set_permissions("好物", {"camera": True})
    assert phone.state()["system"]["permissions"] == {SHOP: ["android.permission.CAMERA"]}
    tester.clear(SHOP)
    assert not phone.state()["apps"][SHOP]["cart"] and not phone.state()["system"]["permissions"]
    tester.rotate("landscape")
    tester.open_link("haowu://search?q=a'b;c&x=$HOME")
    assert phone.state()["apps"][SHOP]["searches"] == ["a'b;c"] and phone.state()["rotation"] == 1
    assert tester.screenshot(tmp_path / "a" / "b.png").read_bytes().startswith(b"\x89PNG")
    tester.put_away()
    assert phone.state()["rotation"] == 0
    (tmp_path / "app.apk").write_bytes(build_apk(Installed("org.new.app", "New", ".Main", "1.0")))
    tester.install(tmp_path / "app.apk")
    assert "org.new.app" in phone.state()["system"]["installed"]
    for mistake, said in [
        (lambda: tester.install(tmp_path / "a" / "b.png"), "INSTALL_PARSE_FAILED_NOT_APK"),
        (lambda: tester.open_link("other://cart"), "unable to resolve"),
        (lambda: tester.set_permissions(SHOP, {"READ_SMS": True}), "has not requested"),
        (lambda: tester.run_skill("none"), "has no skill none"),
        (lambda: tester.expect(enabled=True), "needs of or id"),
        (lambda: tester.expect(of="a", enabled="false"), "True or False"),
        (lambda: tester.expect(of="a", count="2"), "whole number"),
        (lambda: tester.expect(shows="a", timeout=5000), "Give seconds"),
        (lambda: tester.expect(re.compile("a")), "shows="),
        (lambda: tester.run("打开好物", secrets={"PIN": "1234"}), "names, not values"),
    ]:
        with pytest.raises(Failed, match=said):
            mistake()


def test_each_kind_of_check_can_fail(session, phone):
    tester = session()
    phone.control("leave_in_cart")
    tester.open_link("haowu://cart")
    tester.expect(of="去结算", enabled=True, shows=re.compile(r"¥\d+"))
    for wanted, said in [
        ({"of": "去结算", "enabled": False}, "is enabled"),
        ({"id": "tick", "checked": False}, "is checked"),
        ({"id": "total", "selected": True}, "is not selected"),
        ({"id": "total", "value": "¥59"}, "holds “¥59.00”"),
        ({"id": "totl", "enabled": True}, "nearest is “total”. The ids here are: .*tick"),
        ({"id": re.compile("^tot"), "count": 2}, "shows 1 times"),
        ({"shows": "去结.*"}, "needs re.compile"),
        ({"absent": re.compile(r"\d")}, "shows"),
        ({"toast": "好"}, "No toast"),
    ]:
        with pytest.raises(Failed, match=said):
            tester.expect(**wanted, timeout=0)


def test_a_text_is_not_absent_just_because_the_app_has_gone(session, phone):
    tester = session()
    tester.open_link("haowu://cart", SHOP)
    tester._runner.device().close_app(SHOP)
    with pytest.raises(Failed, match="is no longer in front"):
        tester.expect(absent="出错了", timeout=0)


def test_a_sentence_is_kept_as_a_program_only_if_it_can_fail(session, phone):
    phone.control("leave_in_cart", quantity=2)
    blind = 'def run():\n    expect(find("购物车"), "it is the cart")'
    script = Scripted(write=writing(blind, BADGE), review={"status": "done", "quotes": ["2"]})
    tester = session(script)
    tester.open_link("haowu://cart")
    tester.expect("the cart holds 2 candles")
    assert script.asked.count("write") == 2
    tester = session()
    tester.expect("the cart holds 2 candles")
    phone.control("leave_in_cart")
    with pytest.raises(Failed, match="Nothing shows that there are 2"):
        tester.expect("the cart holds 2 candles", timeout=0)


def test_a_program_commits_in_ci_only_with_its_traces(session, phone, tmp_path):
    task = MESSAGE.task(MESSAGE.values[0])
    tester = session(sending(SENDING))
    tester.run(task, allow=["send"])
    tester.put_away()
    (name,) = (path.stem for path in (tmp_path / "skills").glob("*.yaml"))
    tester = session()
    tester.run_skill(name, {"who": "张三", "text": "到了"}, allow=["send"])
    tester.put_away()
    (traces,) = (tmp_path / "skills" / "traces").iterdir()
    traces.unlink()
    with pytest.raises(Failed, match="paused"):
        session().run_skill(name, {"who": "张三", "text": "走了"}, allow=["send"])
    assert len(MESSAGE.effects(phone.state())) == 2


def test_exported_traces_are_trusted_by_a_suite(session, agent_with, cli, phone, tmp_path):
    agent = agent_with(sending(SENDING), learn="programs")
    agent.run(MESSAGE.task(MESSAGE.values[0]), allow="send")
    (tmp_path / "skills").mkdir()
    cli("skills", "export", "-o", str(tmp_path / "skills" / "all.yaml"))
    assert not (tmp_path / "skills" / "traces").exists()
    cli("skills", "export", "-o", str(tmp_path / "skills" / "all.yaml"), "--traces")
    (skill,) = load_skills(tmp_path / "skills" / "all.yaml")
    session().run_skill(skill.name, {"who": "张三", "text": "到了"}, allow=["send"])
    assert len(MESSAGE.effects(phone.state())) == 2


@pytest.mark.parametrize(
    ("url", "only_apps", "opened"),
    [
        ("haowu://cart", [], True),
        ("haowu://cart?to=x", [], False),
        ("haowu://cart", ["美味"], False),
    ],
)
def test_a_model_opens_only_the_tasks_link_in_an_allowed_app(
    agent_with, phone, url, only_apps, opened
):
    script = Scripted({"do": "open_link", "url": url, "app": "好物"}, shows="合计")
    agent = agent_with(script, max_failures=1)
    result = agent.run("Look at haowu://cart.", only_apps=only_apps)
    assert (result.status == "done") == opened
    assert any(each["type"] == "link" for each in phone.inputs()) == opened
    if opened:
        phone.reset()
        assert agent_with().run("Look at haowu://cart.").steps.replayed
        assert phone.state()["page"] == "cart"


def test_workers_never_hold_the_same_phone(tmp_path):
    one, other = Pool("a, b", 3, tmp_path), Pool("a, b", 3, tmp_path)
    with one.free_phone() as first, other.free_phone() as second:
        assert (first, second) == ("a", "b")
    with other.free_phone() as again:
        assert again == "a"
