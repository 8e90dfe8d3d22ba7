import json

from dejatap.runs.events import Noted
from dejatap.settings import Saved, Settings
from tests.support.inbox import inbox
from tests.support.learned import archive
from tests.support.scripted import Scripted, open_app

TASK = "Every morning, tell me if Settings has a Network page"


def test_an_alert_reaches_the_named_address_with_no_secret_and_no_schedule_is_claimed(
    agent_with, monkeypatch
):
    monkeypatch.setenv("PW", "hunter22")
    alert = {"do": "notify", "text": "It has. {secret:PW}"}
    agent = agent_with(Scripted(open_app("Settings"), alert, shows="Network"))
    with inbox() as heard:
        with Saved.changing(Settings().home) as saved:
            saved.alerts["me"] = heard.url
        result = agent.run(TASK, notify="me", secrets=["PW"])
    assert (result.status, [each["message"] for each in heard]) == ("done", [alert["text"]])
    with archive() as runs:
        assert "made no schedule" in runs.open(result.run).last(Noted).text


def test_a_run_with_no_address_is_not_offered_the_action(agent_with):
    script = Scripted(open_app("Settings"), shows="Network")
    assert agent_with(script).run(TASK).status == "done"
    assert "notify(" not in json.dumps([request.body for request in script.requests])


def test_an_alert_in_the_models_words_is_not_frozen_into_a_list_of_steps(agent_with):
    alert = {"do": "notify", "text": "Its first page is Network."}
    agent = agent_with(Scripted(open_app("Settings"), alert, shows="Network"))
    with inbox() as heard:
        result = agent.run("Send me the name of the first page of Settings", notify=heard.url)
    assert (result.status, result.skill) == ("done", None)
    with archive() as runs:
        assert "may not hold next time" in runs.open(result.run).last(Noted).text
