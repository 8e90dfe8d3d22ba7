import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dejatap.devices.android import getevent
from dejatap.devices.android.getevent import Stroke
from dejatap.devices.android.touches import Navigation, Touch, interpret

LISTING = """add device 1: /dev/input/event0
  name:     "keys"
    KEY (0001): KEY_VOLUMEDOWN        KEY_BACK
add device 2: /dev/input/event2
  name:     "panel"
    ABS (0003): ABS_MT_SLOT           : value 0, min 0, max 9, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_X     : value 0, min 0, max 4095, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 4095, fuzz 0, flat 0, resolution 0
"""
PANELS = getevent.panels(LISTING)
DOWN, UP = "ABS_MT_TRACKING_ID 0000002a", "ABS_MT_TRACKING_ID ffffffff"
SIZE = (1080, 2400)
BUTTONS = Navigation(False, {"back": (100, 2280, 400, 2400)})


def at(x, y):
    return f"ABS_MT_POSITION_X {x:08x};ABS_MT_POSITION_Y {y:08x}"


def heard(*frames, path="/dev/input/event2: "):
    lines = [
        f"[ {100 + number / 8:12.6f}] {path}EV_{event[:3]}       {event}   \r"
        for number, frame in enumerate(frames)
        for event in [*frame.split(";"), "SYN_REPORT 00000000"]
    ]
    return list(getevent.events(lines, PANELS))


def test_only_a_device_with_both_axes_is_a_touch_screen():
    assert list(PANELS) == ["/dev/input/event2"]


@pytest.mark.parametrize("path", ["/dev/input/event2: ", ""])
@pytest.mark.parametrize(
    ("down", "up"),
    [(DOWN, UP), ("BTN_TOUCH DOWN", "BTN_TOUCH UP"), (f"BTN_TOUCH DOWN;{DOWN}", "BTN_TOUCH UP")],
)
def test_a_touch_is_heard_however_the_panel_announces_it(down, up, path):
    assert heard(f"{down};{at(2048, 1024)}", up, path=path) == [Stroke(((0.5, 0.25),), 0.125)]


def test_an_axis_that_did_not_change_is_remembered():
    strokes = heard(f"{DOWN};{at(2048, 1024)}", UP, f"{DOWN};ABS_MT_POSITION_Y 00000800", UP)
    assert strokes[1].path == ((0.5, 0.5),)


def test_a_pinch_is_no_touch_and_the_next_touch_still_counts():
    second = f"ABS_MT_SLOT 00000001;{DOWN};{at(9, 9)}"
    strokes = heard(
        f"{DOWN};{at(1, 1)}", second, UP, f"ABS_MT_SLOT 00000000;{UP}", f"{DOWN};{at(0, 0)}", UP
    )
    assert [stroke.path for stroke in strokes] == [((0, 0),)]


def test_a_key_is_heard_once():
    assert heard("KEY_BACK DOWN", "KEY_BACK UP", path="/dev/input/event0: ") == ["KEY_BACK"]


@pytest.mark.parametrize(
    ("rotation", "size", "point"),
    [
        (0, SIZE, (270, 240)),
        (1, SIZE[::-1], (240, 810)),
        (2, SIZE, (810, 2160)),
        (3, SIZE[::-1], (2160, 270)),
    ],
)
def test_a_touch_is_placed_on_the_screen_as_it_is_turned(rotation, size, point):
    touch = interpret(Stroke(((0.25, 0.1),), 0.1), size, rotation, BUTTONS)
    assert touch == Touch("tap", point, point)


@pytest.mark.parametrize(
    ("path", "seconds", "gestures", "kind"),
    [
        ([(0.5, 0.5), (0.505, 0.502)], 0.1, False, "tap"),
        ([(0.5, 0.5)], 0.8, False, "long_press"),
        ([(0.5, 0.5), (0.5, 0.2), (0.5, 0.5)], 0.8, False, "swipe"),
        ([(0.2, 0.98)], 0.1, False, "back"),
        ([(0.01, 0.5), (0.4, 0.5)], 0.2, False, "swipe"),
        ([(0.01, 0.5), (0.4, 0.5)], 0.2, True, "back"),
        ([(0.99, 0.5), (0.6, 0.5)], 0.2, True, "back"),
        ([(0.5, 0.995), (0.5, 0.6)], 0.2, True, "home"),
        ([(0.5, 0.9), (0.5, 0.6)], 0.2, True, "swipe"),
    ],
)
def test_a_stroke_means_what_android_takes_it_for(path, seconds, gestures, kind):
    navigation = Navigation(True, {}) if gestures else BUTTONS
    assert interpret(Stroke(tuple(path), seconds), SIZE, 0, navigation).kind == kind


codes = st.sampled_from(["ABS_MT_SLOT", "ABS_MT_TRACKING_ID", "BTN_TOUCH", getevent.X, getevent.Y])
values = st.sampled_from(["UP", "DOWN", "ffffffff", "00000001", "0000ffff"]) | st.text(max_size=9)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.builds("{} {}".format, codes, values) | st.text(max_size=20), max_size=20))
def test_any_events_give_only_strokes_that_lie_on_the_display(frames):
    strokes = heard(f"{DOWN};{at(1, 1)}", UP, *frames)
    assert strokes
    assert all(0 <= share < 1 for stroke in strokes for place in stroke.path for share in place)
