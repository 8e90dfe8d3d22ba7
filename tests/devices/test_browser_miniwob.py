from contextlib import closing

from benchmarks.miniwob import VIEWPORT, Pages, outcome_of
from dejatap.devices import open_device
from dejatap.runs.result import Result
from dejatap.settings import Settings


def test_the_agent_sees_neither_the_utterance_nor_the_reward():
    settings = Settings(browser_viewport=VIEWPORT)
    with Pages() as pages, closing(open_device(f"browser:{pages.url}", settings)) as device:
        endings = {}
        for right in (True, False):
            episode = pages.begin("enter-text", 0, device)
            name = episode.utterance.split('"')[1]
            screen = device.read()
            assert screen.texts() == ["Submit"]
            field, submit = (element for element in screen.elements if element.tappable)
            device.tap(screen.tap_point(field))
            device.type(name if right else "somebody else", field)
            device.tap(screen.tap_point(submit))
            endings[episode.reward] = device.read().digest
            assert device.read().texts() == ["Episode ended"]
        assert endings[1] == endings[-1]


def test_part_of_the_reward_or_an_empty_claim_is_wrong():
    def outcome(reward, status, reason=""):
        return outcome_of(reward, Result(run="r", task="t", status=status, reason=reason))

    assert outcome(0.7 + 0.3, "failed") == "solved"
    assert outcome(0.4, "done") == outcome(None, "done") == outcome(-1, "stopped") == "wrong"
    assert outcome(None, "stopped", "This task needs a model.") == "stopped"
    assert outcome(None, "failed", "The page did not answer.") == "failed"
