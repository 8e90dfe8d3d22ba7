"""The MobileGym benchmark counts as its judge says, and shows only what a phone would."""

import json
from contextlib import contextmanager
from types import SimpleNamespace

from playwright.sync_api import sync_playwright

from benchmarks.mobilegym.episodes import Conditions, episode, records, table
from benchmarks.mobilegym.phone import reading_script
from benchmarks.mobilegym.tasks import draw
from dejatap import Node, Screen
from dejatap.devices.browser import chromium
from dejatap.devices.browser.tree import node_of
from dejatap.settings import Settings
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, tap

PAGE = """<body style="margin: 0"><div id="root"><div><div>
<div style="z-index: 1000">12:30</div>
<div class="leak selected" data-testid="leak" style="cursor: pointer">Wi-Fi</div>
<button data-trigger="leak"><i class="icon-leak" style="display: block; height: 9px"></i></button>
<div style="width: 48px; height: 28px; background: green">
  <div style="margin-left: 22px; width: 24px; height: 24px; border-radius: 50%; background: red">
</div></div></div></div></div>"""


class Bin:
    """A phone with one thing to delete, and its own judge."""

    def __init__(self, name, wanted):
        self.name, self.wanted, self.deleted = str(name), wanted, False

    def read(self):
        shown = ("text", "Draft deleted") if self.deleted else ("button", "Delete")
        parts = [Node("text", "Drafts", bounds=(0, 0, 400, 60))]
        parts.append(Node(*shown, bounds=(0, 100, 400, 160)))
        return Node("group", bounds=(0, 0, 400, 800), children=parts)

    def tap(self, x, y):
        self.deleted = True

    def verdict(self, answer):
        return {"passed": self.deleted and self.wanted, "clean": True}

    @contextmanager
    def set_up(self, task, tree):
        yield self, self


def test_an_episode_is_counted_by_its_judge_and_its_consent_and_only_once(tmp_path):
    task = SimpleNamespace(id="bin.Delete", description="Delete the draft")
    with Endpoint(Scripted(tap("Delete"), shows="Draft deleted")) as endpoint:
        explore = Conditions("explore", True, "scripted", endpoint.url, approvals="grant")
        episode(Bin(tmp_path, True), task, 0, tmp_path, explore)
    refused, grant = Bin(tmp_path, True), Conditions("repeat", False, approvals="grant")
    episode(refused, task, 1, tmp_path, Conditions("repeat", False, approvals="refuse"))
    episode(Bin(tmp_path, False), task, 2, tmp_path, grant)
    episode(Bin(tmp_path, True), task, 3, tmp_path, grant)
    assert episode(Bin(tmp_path, True), task, 2, tmp_path, grant) is None

    found = records(tmp_path)
    assert [each["outcome"] for each in found] == ["solved", "stopped", "wrong", "solved"]
    assert not refused.deleted and len(found[1]["asked"]) == 1
    assert "| repeat | all | 3 | 1 | 1 | 1 | 0 | 0 |" in table(found)
    assert "| repeat | with new values | 0 |" in table(found)


def test_the_sets_are_apart_and_do_not_depend_on_the_order_of_the_list():
    tasks = [f"{suite}.T{n}" for suite in "abcde" for n in range(14)]
    measured, development = draw(tasks)
    assert (measured, development) == draw(tasks[::-1])
    assert len({*measured, *development}) == 50
    assert {task[0] for task in development[:5]} == set("abcde")


def test_the_tree_holds_no_class_no_data_attribute_and_no_status_bar():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium.executable(Settings.load()))
        page = browser.new_page()
        page.set_content(PAGE)
        page.evaluate(reading_script())
        read = page.evaluate("readPhone()")
    screen = Screen.from_nodes(node_of(json.loads(read), "app"))
    assert "leak" not in read and not screen.shows("12:30")
    assert [(e.role, e.words, e.checked or e.selected) for e in screen.elements if e.tappable] == [
        ("button", "Wi-Fi", False),
        ("button", "", False),
        ("switch", "", True),
    ]
