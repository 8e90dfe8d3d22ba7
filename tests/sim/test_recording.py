import io
import json
import re

import pytest
from PIL import Image

from dejatap.sim import SimError

APP = "org.example.letters"
OPEN = f"monkey -p {APP} 1"
SWIPES = {"up": (0, -60), "down": (0, 60), "left": (-60, 0), "right": (60, 0)}


def step(rig):
    return rig.phone.state()["step"]


def shown(rig):
    return dict(
        re.findall(r'resource-id="(\w+)" text="(.*?)"', rig.sh("uiautomator dump /dev/tty"))
    )


def command_for(action):
    left, top, right, bottom = action.get("bounds", (0, 0, 0, 0))
    x, y = (left + right) // 2, (top + bottom) // 2
    dx, dy = SWIPES.get(action.get("direction"), (0, 0))
    commands = {
        "tap": f"tap {x} {y}",
        "type": "text new",
        "swipe": f"swipe {x} {y} {x + dx} {y + dy}",
    }
    return "input " + commands.get(action["type"], f"keyevent {action['type'].upper()}")


def test_every_real_episode_plays_to_its_end_and_serves_its_own_dumps(rig, android):
    folders = sorted((android / "episodes").iterdir())
    assert folders
    for folder in folders:
        episode = json.loads((folder / "episode.json").read_bytes())
        rig.phone.reset(recording=folder)
        first = (folder / episode["steps"][0]["screen"]).read_bytes()
        assert rig.adb("exec-out", "uiautomator dump /dev/tty").stdout.startswith(first)
        rig.sh("; ".join(command_for(each["action"]) for each in episode["steps"][:-1]))
        state = rig.phone.state()
        assert state["finished"] and episode["app"] in state["system"]["installed"], folder
        assert all(line["hit"] for line in rig.phone.inputs()), folder


def test_an_action_that_misses_changes_nothing(rig, episode):
    rig.reset(recording=episode)
    rig.sh("input tap 250 100; input text a; input keyevent BACK; input swipe 9 9 9 9 900")
    rig.sh(f"am force-stop {APP}; input tap 250 99")
    assert rig.inputs("step", "hit") == [(0, False)] * 5 + [(0, True)]


def test_a_swipe_must_start_inside_and_go_the_right_way(rig, episode):
    rig.reset(recording=episode)
    rig.sh(f"{OPEN}; input text a; input tap 9 150; input text b")
    rig.sh("input swipe 9 100 9 400; input swipe 9 800 9 100; input swipe 9 400 9 100")
    assert rig.inputs("hit")[-3:] == [(False,), (False,), (True,)]


def test_opening_the_app_is_the_tap_on_its_icon_and_only_once(rig, episode):
    rig.reset(recording=episode, profile="portal")
    assert '"label":"信笺"' in rig.sh("content query --uri content://com.mobilerun.portal/packages")
    rig.sh(f"{OPEN}; {OPEN}; input tap 9 9")
    assert step(rig) == 1 and rig.device.app_current().package == APP


def test_each_field_shows_what_was_entered_into_it_in_pieces_or_after_clearing(rig, episode):
    rig.reset(recording=episode)
    rig.sh(f"{OPEN}; input keyevent DEL; input text 'a<'; input text 'bx'; input keyevent DEL")
    rig.sh("input tap 9 150; input text wrong; input keycombination 113 29; input text right")
    assert step(rig) == 4
    assert shown(rig) == {
        "subject": "a&lt;b",
        "body": "right",
        "send": "Send",
        "tip": "highlights &#55357;&#56842;",
    }


@pytest.mark.parametrize("way", ["set_text", "paste", "ime"])
def test_text_goes_in_although_the_recorded_tree_has_no_focus(rig, episode, way):
    rig.reset(recording=episode, profile="adb_keyboard")
    d = rig.uiautomator2()
    d.app_start(APP)
    if way == "set_text":
        d(focused=True).clear_text()
        d(focused=True).set_text("你好")
    elif way == "paste":
        d.send_keys("你好", clear=True)
    else:
        rig.sh("ime set com.android.adbkeyboard/.AdbIME; am broadcast -a ADB_CLEAR_TEXT")
        rig.sh("am broadcast -a ADB_INPUT_TEXT --es msg 你好")
    assert step(rig) == 2 and 'resource-id="subject" text="你好"' in d.dump_hierarchy()
    d.stop_uiautomator(wait=False)


def test_a_recording_is_drawn_from_its_tree(rig, episode):
    rig.reset(recording=episode)
    rig.sh(OPEN)
    picture = Image.open(io.BytesIO(rig.adb("exec-out", "screencap -p").stdout))
    assert picture.size == (500, 900) and len(picture.getcolors(1 << 16)) > 2


def test_with_latency_the_old_screen_stays_up_until_the_app_has_started(rig, episode):
    rig.reset(recording=episode, latency="standard")
    assert "org.example.desk" in rig.sh(f"{OPEN}; dumpsys window | grep mCurrentFocus")
    rig.phone.control("settle")
    assert APP in rig.sh("dumpsys window | grep mCurrentFocus")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("episode.json", "{", "no episode"),
        ("episode.json", '{"steps": []}', "empty"),
        ("episode.json", '{"steps": [{"screen": "0.xml", "action": {"type": "tap"}}]}', "bounds"),
        ("3.xml", "hello", "3.xml is no dump"),
    ],
)
def test_a_broken_recording_is_refused_with_its_cause(rig, episode, name, content, cause):
    (episode / name).write_text(content, encoding="utf-8")
    with pytest.raises(SimError, match=cause):
        rig.phone.reset(recording=episode)
    assert rig.answers()
