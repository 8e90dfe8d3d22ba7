"""Episodes from real phones are learned with no model, and replay."""

import json
from datetime import date

import pytest

from benchmarks.episodes import episode, round_trip, says_done_on
from dejatap.errors import InputError
from dejatap.learning import Success, learn, steps_of_recording
from dejatap.screen import Screen
from dejatap.skills.replay import Finished, next_move, start

SCREEN = (
    '<hierarchy><node class="a.Button" package="a" text="Go" bounds="[0,0][99,99]"/></hierarchy>'
)
TODAY = date(2025, 6, 1)
TAP, STOP = {"type": "tap", "x": 5, "y": 5}, {"type": "stop"}


def taught(folder):
    return learn(Success(episode(folder)["task"], steps_of_recording(folder), TODAY, recorded=True))


@pytest.mark.parametrize("name", ["mail-send-confirm", "note-plan", "pixel-airplane-mode"])
def test_a_real_episode_replays_through_adb_with_no_input_astray(android, phone, tmp_path, name):
    trial = round_trip(phone, tmp_path, android / "episodes" / name)
    assert trial.inputs and (trial.faults, trial.misses) == ([], 0)


@pytest.mark.parametrize(
    "names",
    [("calculator-light-theme", "calculator-dark-theme"), ("ticktick-rename", "ticktick-select")],
)
def test_a_replay_on_another_recording_is_not_done(android, phone, tmp_path, names):
    own, other = (android / "episodes" / name for name in names)
    assert round_trip(phone, tmp_path, own).faults == []
    assert not says_done_on(phone, tmp_path, own, other)


def test_a_mistake_and_its_undoing_are_not_learned(android):
    skill = taught(android / "episodes" / "amazon-with-detour")
    tapped = [step.tap.text for step in skill.steps if step.tap]
    assert tapped.count("Add to cart") == 2 and "close" not in tapped


def test_a_form_that_is_still_open_is_not_done(android):
    folder = android / "episodes" / "mail-send"
    skill = taught(folder)
    values = {name: slot.examples[0] for name, slot in skill.slots.items()}
    end = start(skill, values, TODAY).but(at=len(skill.steps))
    done = [
        isinstance(next_move(skill, end, Screen.load(folder / f"{n}.xml"), bytes), Finished)
        for n in range(1, 9)
    ]
    assert done == [False] * 7 + [True]


@pytest.mark.parametrize(
    ("episode", "said"),
    [
        (None, "has no episode.json"),
        ("{", "Invalid JSON"),
        ({"steps": []}, "at least one action"),
        ({"steps": [("0.xml", {"type": "tap"}), ("0.xml", STOP)]}, "steps.0.action: a tap needs x"),
        ({"steps": [("0.xml", {"type": "fly"}), ("0.xml", STOP)]}, "steps.0.action.type"),
        ({"steps": [("0.xml", TAP), ("1.xml", STOP)]}, "Cannot read .*1.xml"),
        ({"steps": [("../0.xml", TAP), ("0.xml", STOP)]}, "lies outside"),
        ({"steps": [("0.xml", TAP), ("0.xml", STOP)], "done": False}, "not done"),
    ],
)
def test_a_bad_recording_says_what_is_wrong(tmp_path, episode, said):
    (tmp_path / "0.xml").write_text(SCREEN, encoding="utf-8")
    if isinstance(episode, dict):
        steps = [{"screen": screen, "action": action} for screen, action in episode["steps"]]
        episode = json.dumps({**episode, "steps": steps})
    if episode:
        (tmp_path / "episode.json").write_text(episode, encoding="utf-8")
    with pytest.raises(InputError, match=said):
        steps_of_recording(tmp_path)
