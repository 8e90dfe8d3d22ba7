"""Phones that answer as Android's source, and captures from real ones, say they do."""

from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from dejatap.actions import entry, scrolling
from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.devices.android.touches import watch
from dejatap.devices.own import OwnDevice
from dejatap.screen import Node, pixels
from tests.support.handling import NOTES, element, open_editor, tap, written

CHANNELS = ["uiautomator2", "adb"]
BACK = (320, 2340)


def watching(device):
    return Watch(device, Secrets({}), patience=2)


def system(phone):
    return phone.state()["system"]


@pytest.mark.parametrize("profile", ["power_groups", "samsung_power"])
def test_a_lit_display_is_left_alone_and_a_dark_one_is_woken(connect, phone, profile):
    device = connect(profile)
    assert (device.wake(), phone.inputs()) == (True, [])
    phone.arm("screen_off")
    assert not phone.state()["awake"]
    assert device.wake() and phone.state()["awake"]


@pytest.mark.parametrize("channel", CHANNELS)
def test_answers_that_are_not_understood_stop_nothing(connect, phone, channel):
    device = connect("strange,adb_keyboard", channel=channel)
    phone.arm("screen_off")
    assert device.wake() and phone.state()["awake"]
    device.type("帐篷", open_editor(device))
    assert written(phone) == "帐篷"
    assert pixels.size(device.screenshot()) == device.read().size == (1080, 2400)
    assert abs(device.now() - datetime.now(UTC)) < timedelta(hours=1)


def test_the_launchers_navigation_bar_is_no_part_of_an_app(connect):
    device = connect("launcher_bar")
    assert not device.read().shows("Overview")
    device.open_app("com.example.game")
    assert device.read().blind


def test_a_touch_on_the_launchers_back_button_is_back(connect, phone):
    with closing(watch(connect("launcher_bar"))) as touches:
        phone.touch(*BACK)
        assert next(touches).kind == "back"


def pages_of_the_shop(device):
    device.open_app("com.example.shop")
    seen = watching(device)
    assert seen.until(lambda screen: screen.rows(), 10)
    pages = [[row.title for row in seen.screen.rows()]]
    assert scrolling.page(seen, "down", None)
    return [*pages, [row.title for row in seen.screen.rows()]]


def overlap(pages):
    return set(pages[0]) & set(pages[1])


@pytest.mark.parametrize("channel", CHANNELS)
def test_one_stroke_turns_a_page_of_a_list_that_flings_and_passes_no_row(connect, phone, channel):
    assert overlap(pages_of_the_shop(connect("fling", channel=channel)))
    assert sum(given["type"] == "swipe" for given in phone.inputs()) == 1


def test_a_device_that_knows_nothing_of_flings_is_scrolled_too():
    swipes = []
    device = SimpleNamespace(
        name="own",
        read=lambda: Node("text", text=f"Page {len(swipes)}", bounds=(0, 0, 400, 1000)),
        tap=lambda x, y: None,
        swipe=lambda *ends: swipes.append(ends),
    )
    assert scrolling.page(watching(OwnDevice(device)), "down", None)
    assert swipes == [(200, 850, 200, 150)]


def test_a_list_that_ran_on_all_the_same_is_brought_back(connect, monkeypatch):
    device = connect("fling")
    swipe = device.swipe
    monkeypatch.setattr(device, "swipe", lambda start, end, **_: swipe(start, end))
    assert overlap(pages_of_the_shop(device))


@pytest.mark.parametrize(("profile", "channel"), [("adb_keyboard", "adb"), ("portal", "portal")])
def test_installed_tools_are_found_beside_a_secure_folder(connect, phone, profile, channel):
    device = connect(f"secure_folder,{profile}", channel=channel)
    device.type("帐篷", open_editor(device))
    assert written(phone) == "帐篷"


def test_an_update_is_noticed_beside_a_secure_folder(connect, phone):
    connect("secure_folder").find_app("notes")
    phone.update_app(NOTES)
    before = len(phone.commands())
    connect().find_app("notes")
    assert sum(words[0] == "stat" for words in phone.commands()[before:]) == 1


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize("channel", CHANNELS)
def test_a_hint_that_passes_for_text_is_never_typed(connect, phone, channel, lossy):
    device = connect("no_hints", channel=channel)
    assert open_editor(device).text
    seen = watching(device)
    for text, append, held in [
        ("hello", True, "hello"),
        (" again", True, "hello again"),
        ("", False, ""),
        ("", False, ""),
    ]:
        if lossy and text:
            phone.arm("lost_characters")
        entry.enter(seen, text, None, append)
        assert written(phone) == held


def test_a_second_display_is_neither_read_nor_captured(connect, phone):
    device = connect("second_display")
    device.open_app(NOTES)
    assert (device.read().app, device.read().size) == (NOTES, (1080, 2400))
    tap(device, id="vault")
    for digit in "2580":
        tap(device, text=digit)
    assert device.screenshot() is None
    phone.arm("empty_dump", times=None)
    assert device.read().app == NOTES


def test_an_app_is_found_by_its_label_in_the_phones_language(connect):
    assert connect("german").find_app("Einstellungen").package == "com.android.settings"


@pytest.mark.parametrize("was_on", [True, False])
def test_portal_draws_no_boxes_while_it_is_used(connect, phone, was_on):
    device = connect("portal", channel="portal")
    device.link.shell(
        "content insert --uri content://com.mobilerun.portal/overlay_visible"
        f" --bind visible:b:{was_on}"
    )
    device.read()
    assert not system(phone)["portal_overlay"]
    device.close()
    assert system(phone)["portal_overlay"] == was_on


def test_a_preview_of_the_clipboard_neither_stays_nor_takes_a_tap(connect, phone):
    device = connect("clipboard_preview")
    phone.control("set_clipboard", text="mine")
    open_editor(device)
    device.type("s3cret", None)
    assert (written(phone), system(phone)["clipboard_preview"]) == ("s3cret", False)
    device.tap((100, 1990))
    assert len(written(phone)) == len("s3cret") + 1
    assert (system(phone)["clipboard"], system(phone)["clipboard_preview"]) == ("mine", False)


def test_a_password_is_kept_off_the_clipboard(connect, phone):
    device = connect()
    open_editor(device)
    field = replace(element(device, id="body"), password=True)
    device.type("s3cret", field, append=True)
    assert (written(phone), system(phone)["clipboard"]) == ("s3cret", None)
