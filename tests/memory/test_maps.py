import pytest
from langgraph.store.memory import InMemoryStore

from dejatap.actions.call import Call, Target
from dejatap.actions.taken import Seen
from dejatap.memory import Memory
from tests.support.pages import APP, page

HOME = page("home", "Account", "Categories", "Offers")
ACCOUNT = page("account", "History", "Help", "Pay now")
HISTORY = page("history", "Earlier", "Recent", "Filter")
PAID = page("paid", "Receipt", "Finish", "Support")
COUPON = page("dialog", "5 yuan for you", "Claim", "Later", dialog=True)


@pytest.fixture
def memory():
    return Memory(InMemoryStore())


def tap(before, label, after, **more):
    element = next(element for element in before.elements if element.text == label)
    return Seen(Call(action="tap", target=Target.of(before, element)), before, after, **more)


def test_the_way_to_a_screen_joins_steps_of_different_runs(memory):
    memory.maps.note([tap(HOME, "Account", ACCOUNT)])
    memory.maps.note([tap(ACCOUNT, "Help", HISTORY)] * 2)
    assert memory.maps.way(HOME, HISTORY.signature).target.label == "Account"
    assert memory.maps.way(ACCOUNT, HISTORY.signature).target.label == "Help"
    assert memory.maps.way(HISTORY, HOME.signature) is None
    [known] = memory.maps.all()
    assert (known.app, len(known.screens), len(known.ways)) == (APP, 3, 2)
    memory.maps.forget(APP)
    assert memory.maps.get(APP) is None


@pytest.mark.parametrize("button", ["Pay now", "History"])
def test_neither_a_commit_nor_an_unknown_button_is_a_way(memory, button):
    memory.maps.note([tap(ACCOUNT, button, PAID)])
    assert memory.maps.way(ACCOUNT, PAID.signature) is None


def test_a_popup_is_known_by_its_words_and_not_by_its_layout_alone(memory):
    memory.maps.note([tap(COUPON, "Later", HOME, source="dismissal")])
    again = page("dialog", "20 yuan for you", "Claim", "Later", dialog=True)
    other = page("dialog", "Keep this draft?", "Keep", "Later", dialog=True)
    assert memory.maps.popup(again).text == "Later"
    assert memory.maps.popup(other) is None
    assert memory.maps.popup(HOME) is None


def test_tidying_drops_the_ways_taken_longest_ago(memory, monkeypatch):
    monkeypatch.setattr("dejatap.memory.maps.MOST", {"way": 1})
    memory.maps.note([tap(HOME, "Account", ACCOUNT)])
    memory.maps.note([tap(ACCOUNT, "Help", HISTORY)])
    memory.tidy()
    assert [way.call.target.label for way in memory.maps.get(APP).ways] == ["Help"]
