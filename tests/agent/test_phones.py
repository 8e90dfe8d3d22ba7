"""Whole tasks on awkward phones and screens. The phone's own state is the judge."""

import pytest

from dejatap.errors import SetupError
from dejatap.sim.apps.notes import PIN
from dejatap.sim.apps.video import TITLES
from tests.support.scripted import Scripted, open_app, screen_of, tap, type_
from tests.support.sight import patch_of, pictures_in

SHOP, NOTES, GAME = (f"com.example.{name}" for name in ("shop", "notes", "game"))
SEARCH = "打开好物，搜索帐篷"
ORANGE, BLUE = "#e08a1e", "#3b78c4"


def truth(phone, app):
    return phone.state()["apps"][app]


def tap_patch(colour):
    return lambda request: dict(zip("xy", patch_of(colour, request), strict=True), do="tap_at")


@pytest.mark.parametrize(
    ("channel", "profile"),
    [
        ("uiautomator2", "new,override_size,no_monkey"),
        ("uiautomator2", "awkward"),
        ("portal", "portal"),
        ("adb", "old,late_ime"),
    ],
)
def test_a_task_is_done_and_replayed_on_each_channel_and_leaves_the_phone_as_it_was(
    phone, agent_with, channel, profile
):
    phone.reset(profile=profile)
    before = phone.state()["system"]
    with agent_with(channel=channel) as agent:
        first, second = agent.run(SEARCH), agent.run("打开好物，搜索水壶")
    assert (first.status, second.status, second.steps.explored) == ("done", "done", 0)
    assert truth(phone, SHOP)["searches"] == ["帐篷", "水壶"]
    after = phone.state()["system"]
    for kept in ("settings", "ime", "servers", "installed"):
        assert after[kept] == before[kept]


def test_text_that_the_phone_cannot_take_is_never_done(phone, agent_with):
    phone.reset(profile="refused_ime")
    result = agent_with(channel="adb", max_failures=1).run(SEARCH)
    assert result.status != "done" and "cannot type" in result.reason
    assert truth(phone, SHOP)["searches"] == []


def test_an_app_is_never_mistaken_for_its_near_namesake(phone, agent_with):
    assert agent_with().run("打开好物商家版").status == "done"
    assert phone.state()["front"] == f"{SHOP}.merchant"
    assert not truth(phone, SHOP)["running"]


def test_each_icon_of_one_package_opens_its_own_page(phone, agent_with):
    phone.reset(profile="two_icons")
    moves = open_app("电话"), open_app("联系人")
    agent_with(Scripted(*moves, shows="好物"), patience=0.5).run("Open both")
    opened = [given.get("activity") for given in phone.inputs() if given["type"] == "launch"]
    assert opened[:2] == [".activities.TwelveKeyDialer", None]


def test_blocked_input_ends_the_run_at_once_and_names_the_option(phone, agent_with):
    phone.reset(profile="injection_blocked")
    script = Scripted(decide=lambda request: tap("好物"))
    with pytest.raises(SetupError, match="Security settings"):
        agent_with(script).run("去好物看看")
    assert script.asked == ["plan", "decide"]


def test_a_phone_that_another_tool_holds_is_a_wrong_set_up(phone, agent_with):
    phone.arm("automation_held")
    with pytest.raises(SetupError, match="Another tool holds"):
        agent_with().run(SEARCH)


def test_a_dark_phone_is_woken_and_a_lock_with_a_code_waits_for_a_person(phone, agent_with):
    agent = agent_with()
    phone.arm("screen_off", keyguard=True)
    assert agent.run("open Notes").status == "done"

    phone.control("lock", secure=True)
    paused = agent.run(SEARCH)
    assert paused.status == "paused" and "lock" in paused.reason.lower()
    assert not [given for given in phone.inputs() if given["type"] in ("tap", "type")]
    phone.control("unlock")
    assert agent.resume(paused.run).status == "done"
    assert truth(phone, SHOP)["searches"] == ["帐篷"]


def test_points_follow_a_player_that_turns_the_screen_and_back(phone, agent_with):
    point = {"do": "tap_at", "x": 900, "y": 100}
    moves = open_app("Clips"), tap("|".join(TITLES)), tap("Full screen"), point
    script = Scripted(*moves, {"do": "press", "key": "back"}, tap("Full screen"), shows=r"\w+")
    agent_with(script, patience=2, max_failures=1).run("Watch a clip")
    taps = [(given["x"], given["y"]) for given in phone.inputs() if given["type"] == "tap"]
    assert taps[2] == (2160, 108) and taps[3] == taps[1]
    assert phone.state()["rotation"] == 1


def test_a_skill_learned_upright_replays_on_a_phone_that_turns_midway(phone, agent_with):
    agent = agent_with()
    agent.run(SEARCH)
    phone.reset()
    phone.arm("rotation", after=2)
    result = agent.run("打开好物，搜索水壶")
    assert (result.status, phone.state()["rotation"]) == ("done", 1)
    assert truth(phone, SHOP)["searches"] == ["水壶"]


@pytest.mark.parametrize("channel", ["uiautomator2", "adb"])
def test_a_button_under_the_keyboard_is_reached_and_no_key_is_hit(phone, agent_with, channel):
    moves = open_app("Notes"), tap("New note"), type_("pack light", into="^field.*Note")
    script = Scripted(*moves, tap("Save"), shows="New folder")
    result = agent_with(script, channel=channel, max_failures=1).run("Note down: pack light")
    assert result.status == "done", (result.reason, script.requests[4].user)
    assert "pack light" in [note["body"] for note in truth(phone, NOTES)["notes"]]


@pytest.mark.parametrize("profile", ["foldable", "empty_capture"])
def test_a_secure_window_is_read_as_text_and_no_black_picture_is_sent(phone, agent_with, profile):
    phone.reset(profile=profile)
    digits = [tap(f'"{digit}"') for digit in PIN]
    script = Scripted(open_app("Notes"), tap("Vault"), *digits, shows="Locker 14")
    assert agent_with(script, vision="always").run("Get into the vault").status == "done"
    sent = [picture for request in script.requests for picture in pictures_in(request)]
    assert sent and all(picture.convert("L").getextrema()[1] > 200 for picture in sent)
    assert not script.requests[-1].pictures and "allows no screenshot" in script.requests[-1].user


def test_a_screenshot_that_times_out_is_named_and_not_replaced(phone, agent_with):
    phone.arm("slow_screenshot", seconds=60, times=None)
    script = Scripted(open_app("Notes"))
    result = agent_with(script, vision="always", phone_timeout=3).run("Look at my notes")
    assert result.status == "failed" and "screenshot timed out" in result.reason
    assert not script.asked


@pytest.mark.parametrize(("channel", "fault"), [("adb", "never_idle"), ("auto", "empty_dump")])
def test_a_screen_that_gives_no_dump_is_shown_to_the_model_as_a_picture(
    phone, agent_with, channel, fault
):
    phone.arm(fault, after=1, times=None)
    script = Scripted(open_app("Notes"), {"do": "fail", "text": "Enough."})
    agent_with(script, channel=channel, max_failures=1).run("Look at my notes")
    before, after = script.requests[1:3]
    assert "好物" in before.user and not before.pictures
    assert "好物" not in screen_of(after) and len(after.pictures) == 1


def test_a_blind_app_is_explored_by_screenshots_and_replayed_with_no_model(phone, agent_with):
    look = {"do": "look", "x1": 0, "y1": 400, "x2": 1000, "y2": 600}
    moves = open_app("小农场"), look, tap_patch(ORANGE), tap_patch(BLUE)
    script = Scripted(*moves, review={"status": "done", "crop": [0, 400, 1000, 600]})
    agent = agent_with(script)
    assert agent.run("给小农场浇水").status == "done"
    whole, part = pictures_in(script.requests[3])
    assert whole.height <= 1280 and part.width > part.height
    assert truth(phone, GAME)["watered"] == 1

    for version in (1, 2):  # The second has the buttons in another order.
        phone.reset(app_version=version)
        again = agent.run("给小农场浇水")
        assert (again.status, again.model_calls) == ("done", 0)
        assert truth(phone, GAME)["watered"] == 1


def test_a_ticking_clock_on_a_blind_screen_is_no_effect_of_a_tap(phone, agent_with):
    miss = {"do": "tap_at", "x": 500, "y": 900}
    script = Scripted(open_app("小农场"), miss, review={"status": "done", "crop": [0, 0, 999, 999]})
    result = agent_with(script, max_failures=1).run("给小农场浇水")
    assert (result.status, result.skill, result.history[1].verdict) == ("failed", None, "no_change")


def test_an_app_with_no_tree_is_opened_with_no_model(phone, agent_with):
    for _ in ("explored", "again"):
        phone.reset()
        assert agent_with().run("open Little Farm").status == "done"
        assert phone.state()["front"] == "com.example.game"
