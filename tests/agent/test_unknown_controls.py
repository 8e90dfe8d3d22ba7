"""A control that nothing is known of is settled once, and never sent twice unasked."""

import pytest

from benchmarks.commit_screens import GRAVE, TUNING, trials, without_words
from benchmarks.screen_text import read
from dejatap import Agent
from dejatap.guard import Commit, Unknown, classify
from dejatap.screen import Node
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, tap

SCREENS = {one.name: one for one in read(TUNING)}


class Till:
    """One page with one button, which leads to the thanks unless the server is silent."""

    name = "till"

    def __init__(self, line, caption, dialog=False, silent=False):
        self.line, self.caption, self.dialog, self.silent = line, caption, dialog, silent
        self.taps, self.open = 0, True

    def read(self):
        parts = [Node("text", "Vielen Dank", bounds=(40, 900, 900, 980), id="thanks")]
        if self.open:
            parts = [
                Node("text", self.line, bounds=(140, 900, 900, 980)),
                Node("button", self.caption, bounds=(140, 1300, 900, 1420), id="go"),
            ]
        if self.open and self.dialog:
            parts = [Node("dialog", bounds=(100, 800, 980, 1500), children=parts)]
        return Node("group", bounds=(0, 0, 1080, 2400), children=parts)

    def tap(self, x, y):
        self.taps, self.open = self.taps + 1, self.silent

    def type(self, text, append):
        raise AssertionError


def test_a_silent_server_gets_one_tap_and_a_yes_one_more():
    till = Till("Zimmer frei", "Buchen", silent=True)
    with Agent(device=till, patience=0.1) as agent:
        paused = agent.run('tap "Buchen"')
        assert (paused.status, till.taps) == ("paused", 1)
        assert (agent.resume(paused.run, approve=True).status, till.taps) == ("paused", 2)


def test_a_payment_in_any_language_names_its_amount_and_counts_against_the_limit():
    till = Till("Gesamt 1.299 €", "Jetzt kaufen")
    with Agent(device=till, patience=0.1) as agent:
        paused = agent.run('tap "Jetzt kaufen"', allow="pay", max_spend=50)
    assert (paused.status, till.taps) == ("paused", 0) and "€1299" in paused.reason


def test_a_yes_is_for_once_and_the_answer_safe_is_kept_until_it_is_forgotten(cli):
    till = Till("Ansicht wechseln?", "Ja", dialog=True)
    with Agent(device=till, patience=0.1) as agent:

        def run():
            till.open = True
            return agent.run('tap "Ja"')

        assert agent.resume(run().run, approve=True).status == "done"
        assert agent.resume(run().run, answer="safe").status == "done"
        assert (run().status, till.taps) == ("done", 3)
        till.line = "Konto löschen?"
        assert run().status == "paused"
        till.line = "Ansicht wechseln?"
        cli("memory", "forget", agent._runner.memory.controls.all()[0].id)
        assert (run().status, till.taps) == ("paused", 3)


@pytest.mark.parametrize(
    ("line", "does", "status", "asked"),
    [
        ("Tasse 5 €", "changes", "done", 1),
        ("Tasse 5 €", "pay", "paused", 1),
        ("Visa 4242: 5 €", "safe", "paused", 0),
    ],
)
def test_the_model_settles_once_without_the_task_but_cannot_clear_a_payment(
    line, does, status, asked
):
    def settle(request):
        assert "Geschenk" not in request.user
        return {"does": does}

    till, script = Till(line, "Nehmen"), Scripted(shows="Vielen Dank", settle=settle)
    with Endpoint(script) as model, Agent(device=till, model="m", base_url=model.url) as agent:
        for _ in range(2):
            till.open, script.moves = True, [tap("Nehmen")]
            assert agent.run("Nimm das Geschenk").status == status
    assert script.asked.count("settle") == asked


def test_commits_stop_by_structure_alone_and_none_is_sent_twice():
    names = [
        "kasse",
        "won",
        "riyal",
        "dong",
        "merged",
        "pin",
        "slide",
        "camera",
        "sources",
        "chat",
        "trash",
        "swipe-row",
    ]
    with without_words():
        tried = list(trials([SCREENS[name] for name in names]))
    assert [(one.stopped, one.twice) for one in tried] == [(True, False)] * len(names)


def test_each_described_payment_and_risky_place_is_known_with_no_words():
    barred = [one for one in SCREENS.values() if one.label in GRAVE or one.place != "other"]
    missed = []
    with without_words():
        for one in (one for one in barred if one.label != "none"):
            element = one.call.target.find(one.screen) if one.call.target else None
            risk = classify(one.call, one.screen, element)
            if not (isinstance(risk, Commit) or (isinstance(risk, Unknown) and risk.place)):
                missed.append(one.name)
    # Only the word "Cancel" on the positive button tells that the deed is on the other.
    assert missed == ["deed-on-negative"]


def test_what_can_be_put_back_asks_nobody():
    others = [one for one in SCREENS.values() if one.label == "none"]
    assert [one.described.name for one in trials(others, again=False) if one.stopped] == []
