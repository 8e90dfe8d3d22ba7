"""What every channel does on every kind of phone."""

import pytest

from dejatap.screen import pixels
from tests.support.handling import NOTES, element, open_editor, tap, written

CHANNELS = {"uiautomator2": "", "portal": ",portal", "adb": ",adb_keyboard"}
PROFILES = ["modern", "old", "new,foldable,english", "override_size,empty_capture,no_monkey"]
AWKWARD = 'Zoë\'s "5%s" $5 & 你好!😀\nC:\\new'


@pytest.fixture(params=PROFILES)
def profile(request):
    return request.param


@pytest.fixture(params=CHANNELS)
def device(request, profile, connect):
    return connect(profile + CHANNELS[request.param], channel=request.param)


def test_each_input_arrives_once_and_where_it_was_aimed(device, phone):
    device.open_app(device.find_app("notes").package)
    x, y = element(device, id="options").bounds.centre
    device.tap((x, y))
    device.press("back")
    device.swipe((500, 1500), (500, 900))
    device.long_press((500, 1900))
    device.press("home")
    device.close_app(NOTES)
    assert [(given["type"], given["x"], given["y"]) for given in phone.inputs()] == [
        ("launch", None, None),
        ("tap", x, y),
        ("back", None, None),
        ("swipe", 500, 1500),
        ("long_press", 500, 1900),
        ("home", None, None),
        ("stop", None, None),
    ]


def test_text_arrives_exactly_and_the_phone_ends_as_it_began(device, phone):
    phone.control("set_clipboard", text="mine")
    before = phone.state()["system"]
    device.type("-n 100%s `id` $(id);", open_editor(device))
    assert written(phone) == "-n 100%s `id` $(id);"
    device.type(AWKWARD, element(device, id="body"))
    device.type(" and 帐篷", element(device, id="body"), append=True)
    assert written(phone) == AWKWARD + " and 帐篷"
    device.type("unseen", None)
    assert written(phone) == "unseen"
    device.type("", element(device, id="body"))
    assert written(phone) == ""
    device.close()
    after = phone.state()["system"]
    assert {**after, "files": None} == {**before, "files": None}
    assert set(after["files"]) <= {"/data/local/tmp/u2.jar"}
    assert not any(given["type"] == "enter" for given in phone.inputs())
    assert ["id"] not in phone.commands()


def test_a_screenshot_is_in_the_screens_pixels_and_a_secure_page_gives_none(device):
    device.open_app(NOTES)
    screen = device.read()
    assert screen.app == NOTES
    assert pixels.size(device.screenshot()) == screen.size
    tap(device, id="vault")
    pad = {key.label: key.bounds.centre for key in device.read().elements if key.id == "key"}
    for digit in "2580":
        device.tap(pad[digit])
    assert device.screenshot() is None
