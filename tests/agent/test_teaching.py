"""A person shows a task with their fingers, and it replays with no model."""

import re
import threading
import time
from concurrent.futures import Future
from xml.etree import ElementTree

import pytest

from benchmarks.bench import run, runner_on
from dejatap.agent.run import Control
from dejatap.agent.teaching import REACTION, from_touches
from dejatap.devices.android.touches import Touch
from dejatap.errors import InputError
from dejatap.learning.demonstration import Demonstration
from dejatap.screen import Bounds, Screen
from dejatap.sim.apps.notes import PIN
from dejatap.sim.apps.shop import PASSWORD
from tests.support.rig import until

SHOP, NOTES = "com.example.shop", "com.example.notes"


class Person:
    """Looks before each touch, as people do, so the screen has been read by then."""

    def __init__(self, phone, runner):
        self.phone, self.runner, self.screens = phone, runner, []
        device = runner.device()
        read = device.read
        device.read = lambda: self.screens.append(read()) or self.screens[-1]

    def look(self):
        seen = len(self.screens)
        until(lambda: len(self.screens) > seen + 2)
        seen, ready = len(self.screens), time.monotonic() + 1.5 * REACTION
        until(lambda: len(self.screens) > seen and time.monotonic() > ready)
        return self.screens[-1]

    def tap(self, *labels):
        for label in labels:
            found = [e for e in self.look().elements if label in (e.words, e.id)]
            self.phone.touch(*found[-1].bounds.centre)

    def keys(self, *names):
        for name in names:
            key = ElementTree.fromstring(self.look().xml).find(f".//*[@content-desc='{name}']")
            self.phone.touch(*Bounds(*map(int, re.findall(r"\d+", key.get("bounds")))).centre)

    def swipe(self, start, end):
        self.look()
        self.phone.touch(*start, to=end, milliseconds=60)

    def teaches(self, task, show):
        shown = Future()

        def until_done():
            try:
                shown.set_result((show(), self.look()))
            except Exception as error:
                shown.set_exception(error)

        result = from_touches(self.runner, task, until_done, Control())
        shown.result()
        assert result.status == "done", result.reason
        self.phone.reset(seed=3)
        return self.runner.memory.skills.get(result.skill)


@pytest.fixture
def person(phone, tmp_path):
    with runner_on(phone, tmp_path / "home") as runner:
        yield Person(phone, runner)


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_typing_and_enter_become_a_slot_and_a_key(person, phone):
    def show():
        person.tap("好物", "search_bar")
        person.keys("x", "Delete", *"mug", "Enter")

    skill = person.teaches("去好物找找mug", show)
    assert [step.kind for step in skill.steps] == ["open_app", "tap", "type", "press"]
    assert run(person.runner, "去好物找找雨伞").status == "done"
    assert phone.state()["apps"][SHOP]["searches"] == ["雨伞"]


def test_scrolling_a_detour_and_a_switch_are_learned_for_what_they_were(person, phone):
    def show():
        person.tap("Settings", "Battery", "Navigate up")
        person.swipe((500, 2000), (500, 600))
        person.tap("Location", "Use location")

    skill = person.teaches("Let apps know where I am", show)
    assert [step.kind for step in skill.steps] == ["open_app", "tap", "set_on"], skill.outline()
    assert run(person.runner, "Let apps know where I am").status == "done"
    assert phone.state()["apps"]["com.android.settings"]["switches"]["Use location"]


def test_a_pin_is_stored_nowhere_and_replayed_from_its_secret(person, phone, monkeypatch):
    def show():
        person.swipe((900, 1200), (100, 1200))
        person.tap("Notes", "Vault", PIN[0], "7", "←", *PIN[1:])

    skill = person.teaches(f"Unlock the vault with {PIN}", show)
    assert [step.kind for step in skill.steps] == ["open_app", "tap", "enter_pin"]
    assert skill.says == ["Unlock the vault with {secret:PIN}"]
    monkeypatch.setenv("PIN", PIN)
    result = run(person.runner, f"Unlock the vault with {PIN}", secrets=["PIN"])
    assert (result.status, phone.state()["apps"][NOTES]["pins"]) == ("done", [PIN])
    for each in person.runner.archive.latest(person.runner.device().name, 5, 600):
        steps = person.runner.archive.open(each.run).steps
        assert PIN not in each.task
        assert not [s for s in steps if s.acting.call.target and s.acting.call.target.label in PIN]


def test_a_password_is_stored_nowhere_even_when_uncovered(person, phone, monkeypatch, tmp_path):
    def show():
        person.tap("好物", "我的", "login", "account_input")
        person.keys(*"ann")
        person.tap("password_input")
        person.keys(*"demo")
        person.tap("reveal")
        person.look()
        person.runner.device().link.shell(f"input text {PASSWORD.removeprefix('demo')}")
        person.tap("login_button")

    skill = person.teaches("用账号ann登录好物", show)
    assert [name for name, slot in skill.slots.items() if slot.secret] == ["PASSWORD"]
    monkeypatch.setenv("PASSWORD", PASSWORD)
    result = run(person.runner, "用账号bob登录好物", secrets=["PASSWORD"])
    assert (result.status, phone.state()["apps"][SHOP]["account"]) == ("done", "bob")
    assert b"demo" not in stored(tmp_path / "home")


def test_taps_on_a_blind_screen_are_found_again_by_their_pictures(person, phone):
    def show():
        person.swipe((900, 1200), (100, 1200))
        person.tap("小农场")
        for _ in range(2):
            person.look()
            phone.touch(540, 1392)

    person.teaches("在小农场领今天的奖励", show)
    phone.reset(size="720x1280")
    assert run(person.runner, "在小农场领今天的奖励").status == "done"
    assert phone.state()["apps"]["com.example.game"]["rewards"] == 1


def test_a_lesson_that_is_stopped_teaches_nothing(person):
    control, never = Control(), threading.Event()

    def until_done():
        person.tap("Settings")
        person.look()
        control.stop.set()
        never.wait()

    assert from_touches(person.runner, "Open it", until_done, control).status == "stopped"
    never.set()
    assert person.runner.memory.skills.all() == []


def page(text=None, says="Find", keyboard=True):
    field = f'<node class="a.EditText" text="{text}" focused="true" bounds="[0,0][900,99]"/>'
    keys = '<node package="a.inputmethod" clickable="true" bounds="[0,1400][1000,2000]"/>'
    return Screen.parse(
        f'<hierarchy><node package="a" bounds="[0,0][1000,2000]">{"" if text is None else field}'
        f'<node text="{says}" bounds="[0,100][900,200]"/></node>{keys * keyboard}</hierarchy>'
    )


def typed(*happenings):
    shown = Demonstration(happenings[0])
    for each in happenings[1:]:
        shown.touch(Touch("tap", (50, 1500), (50, 1500))) if each == "key" else shown.see(each)
    return [step.call.args for step in shown.steps(happenings[-1])]


def test_keys_of_a_keyboard_that_the_dump_leaves_out_are_not_taps():
    empty, one, two = (page(text, keyboard=False) for text in ("", "a", "ab"))
    assert typed(empty, "key", one, "key", two) == [{"text": "ab"}]


def test_characters_just_before_enter_are_taken_from_their_echo_or_refused():
    quick = page(""), "key", "key", page("te"), "key", "key", "key"
    assert typed(*quick, page(says="tent", keyboard=False)) == [{"text": "tent"}, {"key": "enter"}]
    with pytest.raises(InputError, match="wait a moment"):
        typed(*quick, page(says="Results", keyboard=False))
