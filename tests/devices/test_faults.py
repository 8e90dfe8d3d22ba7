"""What users of other tools have met on real phones."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from unittest.mock import Mock

import pytest

from dejatap.devices.android.waiting import until
from dejatap.errors import ActionError, DeviceLost, SetupError
from dejatap.screen import pixels
from tests.support.handling import NOTES, element, open_editor, persist, tap, written

BOTH = ["uiautomator2", "adb"]
SHOP = "com.example.shop"


def taps(phone):
    return sum(given["type"] == "tap" for given in phone.inputs())


def ran(phone, program):
    return sum(words[0] == program for words in phone.commands())


@pytest.mark.parametrize("channel", BOTH)
def test_size_and_rotation_follow_a_player_that_turns_the_screen(connect, channel):
    device = connect(channel=channel)
    device.open_app("com.example.video")
    upright = device.read()
    assert (upright.size, upright.rotation) == ((1080, 2400), 0)
    device.tap(next(e for e in upright.elements if e.id == "video_title").bounds.centre)
    finger = connect(channel="uiautomator2")
    tap(finger, text="Full screen")
    finger.close()
    turned = device.read()
    assert (turned.size, turned.rotation) == ((2400, 1080), 1)


def test_a_dump_that_never_gets_idle_is_a_blind_screen_and_not_the_last_one(connect, phone):
    device = connect(channel="adb")
    device.read()
    device.open_app(NOTES)
    phone.arm("never_idle")
    screen = device.read()
    assert (screen.blind, screen.app, screen.texts()) == (True, NOTES, [])
    assert ran(phone, "uiautomator") == 2


@pytest.mark.parametrize("channel", BOTH)
def test_one_empty_dump_is_read_again(connect, phone, channel):
    device = connect(channel=channel)
    phone.arm("empty_dump")
    assert device.read().shows("好物")


def test_a_dump_that_stays_empty_restarts_the_reader_once_and_is_then_blind(connect, phone):
    device = connect()
    device.open_app(NOTES)
    phone.arm("empty_dump", times=None)
    first, second = device.read(), device.read()
    assert (first.blind, first.app) == (True, NOTES)
    assert not first.signature.same_page(second.signature)
    assert ran(phone, "app_process") == 2


@pytest.mark.parametrize("channel", BOTH)
def test_blocked_input_names_the_developer_option(connect, channel):
    device = connect("injection_blocked", channel=channel)
    with pytest.raises(SetupError, match="Security settings"):
        device.tap((10, 10))


@pytest.mark.parametrize("channel", ["auto", "adb"])
def test_another_tool_that_holds_the_phone_is_named_as_the_cause(connect, phone, channel):
    phone.arm("automation_held")
    with pytest.raises(SetupError, match="Another tool holds"):
        connect(channel=channel).read()


def test_a_server_that_another_run_started_is_used_and_left_running(connect, phone):
    connect().read()
    second = connect()
    assert second.read().shows("好物")
    second.close()
    assert phone.state()["system"]["servers"] == ["uiautomator2"]


@pytest.mark.parametrize("profile", ["modern", "old"])
@pytest.mark.parametrize("channel", BOTH)
def test_our_own_leftover_server_is_stopped(connect, phone, channel, profile, monkeypatch):
    first = connect(profile)
    first.read()
    # As when Wi-Fi goes: the phone never hears that the server's stream was closed.
    monkeypatch.setattr(first.channel, "stop", Mock(side_effect=DeviceLost("gone")))
    first.close()
    second = connect(channel=channel)
    assert second.read().shows("好物")
    second.close()
    assert phone.state()["system"]["servers"] == []


def test_the_keyboard_that_a_killed_run_left_is_put_back_by_the_next(connect, phone):
    device = connect("adb_keyboard", channel="adb")
    stock = phone.state()["system"]["ime"]
    open_editor(device)
    device.close()
    script = (
        "import os, sys; from dejatap.devices import open_device;"
        "from dejatap.settings import Settings;"
        "device = open_device(sys.argv[1], Settings(channel='adb'));"
        "device.type('\\u8bbe\\u7f6e\\U0001f600', None); device.read(); os._exit(0)"
    )
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [sys.executable, "-c", script, phone.address], check=True, env=os.environ | ascii_only
    )
    assert written(phone) == "设置😀"
    assert phone.state()["system"]["ime"] != stock
    device.read()
    device.close()
    assert phone.state()["system"]["ime"] == stock


@pytest.mark.parametrize("channel", BOTH)
def test_a_screenshot_that_times_out_is_an_error_and_not_a_secure_page(connect, phone, channel):
    device = connect(channel=channel, phone_timeout=2)
    device.read()
    phone.arm("slow_screenshot", seconds=4)
    with pytest.raises(ActionError, match="timed out"):
        device.screenshot()


def test_a_screenshot_in_another_thread_holds_up_neither_reading_nor_tapping(connect, phone):
    device = connect()
    device.read()
    phone.arm("slow_screenshot", seconds=1)
    with ThreadPoolExecutor() as pool:
        picture = pool.submit(device.screenshot)
        tap(device, text="好物")
        assert device.read().app == SHOP
        assert pixels.size(picture.result()) == (1080, 2400)


@pytest.mark.parametrize(
    ("channel", "fault"),
    [
        ("auto", "server_500"),
        ("auto", "dead_object"),
        ("auto", "drop_after"),
        ("adb", "drop_after"),
    ],
)
def test_a_tap_whose_reply_is_lost_is_not_sent_again(connect, phone, channel, fault):
    device = connect(channel=channel)
    icon = element(device, text="好物")
    phone.arm(fault, **({"seconds": None} if fault == "drop_after" else {}))
    with pytest.raises(DeviceLost):
        device.tap(icon.bounds.centre)
    phone.control("come_back")
    persist(device.reconnect)
    assert device.read().app == SHOP
    assert taps(phone) == 1


def test_a_phone_that_stays_away_is_lost_each_time_and_back_when_it_is(connect, phone):
    device = connect()
    device.read()
    phone.control("drop")
    try:
        for attempt in (device.read, device.reconnect, device.screenshot):
            with pytest.raises(DeviceLost):
                attempt()
    finally:
        phone.control("come_back")
    persist(device.reconnect)
    assert device.read().shows("好物")
    assert device.channel.name == "uiautomator2"


def test_a_server_that_died_is_started_again(connect, phone):
    device = connect()
    device.read()
    phone.arm("server_dies")
    tap(device, text="好物")
    assert (device.read().app, taps(phone)) == (SHOP, 1)


@pytest.mark.parametrize(
    ("profile", "channel"),
    [
        ("portal", "uiautomator2"),
        ("no_uiautomator2,portal", "portal"),
        ("no_uiautomator2,old_portal", "portal"),
        ("no_uiautomator2", "adb"),
    ],
)
def test_the_best_channel_that_starts_is_chosen(connect, profile, channel):
    device = connect(profile)
    assert device.read().shows("好物")
    assert device.channel.name == channel


@pytest.mark.parametrize("channel", ["uiautomator2", "portal"])
def test_a_channel_that_was_asked_for_and_cannot_start_is_a_setup_error(connect, channel):
    with pytest.raises(SetupError, match="DEJATAP_CHANNEL"):
        connect("no_uiautomator2", channel=channel).read()


def test_reading_and_tapping_cost_no_shell_command_and_share_one_connection(connect, phone):
    device = connect()
    device.read()
    before, opened, open_stream = phone.commands(), [], type(device.link).open
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(device.link), "open", lambda *a: opened.append(a) or open_stream(*a))
        tap(device, text="好物")
        device.read()
    assert (phone.commands(), opened) == (before, [])


def test_a_keyboard_that_is_unknown_at_first_is_waited_for_and_disabled_after(connect, phone):
    device = connect("late_ime", channel="adb")
    before = phone.state()["system"]["settings"]
    device.type("帐篷", open_editor(device))
    device.close()
    assert (written(phone), phone.state()["system"]["settings"]) == ("帐篷", before)


@pytest.mark.parametrize("profile", ["modern", "refused_ime"])
@pytest.mark.parametrize("text", ["帐篷", "two\nlines"])
def test_text_that_plain_adb_cannot_type_leaves_the_field_alone(connect, phone, profile, text):
    device = connect(profile, channel="adb")
    device.type("kept", open_editor(device))
    with pytest.raises(ActionError, match="cannot type"):
        device.type(text, element(device, id="body"))
    assert written(phone) == "kept"


@pytest.mark.parametrize(
    ("profile", "channel", "text"),
    [("modern", "auto", "帐篷"), ("adb_keyboard", "adb", "帐篷"), ("old", "adb", "tent")],
)
def test_replacing_leaves_nothing_on_either_side_of_the_cursor(
    connect, phone, profile, channel, text
):
    device = connect(profile, channel=channel)
    device.type("0123456789" * 8, open_editor(device))
    device.link.shell("input keyevent" + " 21" * 40)
    device.type(text, element(device, id="body"))
    assert written(phone) == text


@pytest.mark.parametrize(
    ("profile", "channel"), [("modern", "auto"), ("no_clipboard", "auto"), ("modern", "adb")]
)
def test_typing_again_mends_text_that_lost_a_character(connect, phone, profile, channel):
    device = connect(profile, channel=channel)
    field = open_editor(device)
    phone.arm("lost_characters")
    device.type("123456789012", field)
    assert len(written(phone)) == 11
    device.type("123456789012", element(device, id="body"))
    assert written(phone) == "123456789012"


@pytest.mark.parametrize("channel", BOTH)
def test_typing_in_a_dialog_leaves_the_dialog_open(connect, phone, channel):
    device = connect("adb_keyboard", channel=channel)
    device.open_app(NOTES)
    tap(device, id="new_folder")
    device.type("旅行", element(device, id="folder_name"))
    tap(device, text="Create")
    assert phone.state()["apps"][NOTES]["folders"] == ["旅行"]


def test_settings_are_found_whatever_the_vendor_labels_them(connect, phone):
    assert connect().find_app("系统设置").package == "com.android.settings"
    assert ran(phone, "stat") == 0


def test_a_toast_is_told_once(connect):
    device = connect()
    open_editor(device)
    device.press("back")
    tap(device, id="save")
    assert [device.toast(), device.toast()] == ["Note saved", None]


@pytest.mark.parametrize(
    ("name", "package"),
    [
        ("好物", SHOP),
        ("haowu", SHOP),
        ("好物商家版", f"{SHOP}.merchant"),
        ("设置", "com.android.settings"),
        (SHOP, SHOP),
    ],
)
def test_an_app_opens_by_its_own_launcher_and_changes_no_setting(connect, phone, name, package):
    device = connect("no_monkey")
    before = phone.state()["system"]["settings"]
    device.open_app(device.find_app(name).package)
    assert (phone.state()["front"], phone.state()["system"]["settings"]) == (package, before)


def test_labels_are_read_once_for_each_version_and_never_for_a_package(connect, phone):
    connect().find_app(SHOP)
    assert ran(phone, "stat") == 0
    connect().find_app("好物")
    first = ran(phone, "stat")
    version = connect().app_version(SHOP)
    phone.update_app(SHOP)
    assert connect().find_app("好物").package == SHOP
    assert ran(phone, "stat") == first + 1
    assert connect().app_version(SHOP) not in ("", version)


@pytest.mark.parametrize("package", ["com.example.absent", "a.b; id", "", "-h"])
def test_an_app_that_is_not_there_is_an_action_error(connect, phone, package):
    with pytest.raises(ActionError):
        connect().open_app(package)
    assert ["id"] not in phone.commands()


@pytest.mark.parametrize("profile", ["modern", "old"])
def test_waking_passes_a_swipe_lock_and_leaves_an_open_phone_alone(connect, phone, profile):
    device = connect(profile)
    assert (device.wake(), phone.inputs()) == (True, [])
    phone.arm("screen_off", keyguard=True)
    assert until(lambda: not phone.state()["awake"], 5)
    assert device.wake()
    assert (phone.state()["awake"], phone.state()["locked"]) == (True, False)


def test_a_lock_with_a_code_stays_locked(connect, phone):
    phone.control("lock", secure=True)
    assert not connect().wake()


def test_the_time_is_the_phones_in_its_own_zone(connect, phone):
    then = datetime(2031, 3, 1, 0, 30, tzinfo=timezone(timedelta(hours=8)))
    phone.control("set_clock", epoch=then.timestamp())
    assert connect().now().isoformat(timespec="hours") == "2031-03-01T00+08:00"
