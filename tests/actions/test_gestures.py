"""The rarer gestures, as the phone receives them."""

from dejatap.actions.call import Call
from dejatap.guard import commit_of, harmless
from tests.support.screen_trees import button, label, page
from tests.support.scripted import Scripted, open_app, tap


def test_gestures_reach_the_phone_and_a_button_is_never_tapped_twice(phone, agent_with):
    gestures = [
        {"do": "drag", "x1": 500, "y1": 900, "x2": 500, "y2": 800},
        {"do": "long_press", "on": '"Starts"', "seconds": 1.5},
        {"do": "clipboard"},
        {"do": "double_tap", "x": 500, "y": 900},
        {"do": "clipboard"},
        {"do": "pinch", "zoom": "in"},
        {"do": "double_tap", "x": 70, "y": 65},
    ]
    way = open_app("Settings"), tap('"Notifications"'), tap("Quiet hours")
    script = Scripted(*way, *gestures, shows="Quiet hours")
    agent_with(script, patience=1, max_failures=1).run("Try the gestures")
    sent = [line for line in phone.inputs() if "x" in line and line["x"] is not None][2:]
    assert [line["type"] for line in sent] == ["swipe", "long_press", "tap", "tap", "swipe"]
    assert any("two taps" in request.user for request in script.requests)


def test_a_drag_and_a_double_tap_are_guarded_as_a_swipe_and_a_tap_are():
    total = label("Total ¥30.00", (40, 900, 600, 1000))
    screen = page(total, button("Slide to pay", (40, 2100, 1040, 2300)))
    drag = Call(action="drag", args={"x1": 100, "y1": 915, "x2": 900, "y2": 915})
    twice = Call(action="double_tap", args={"x": 500, "y": 915})
    assert [commit_of(call, screen, None).kind for call in (drag, twice)] == ["pay", "pay"]
    upwards = Call(action="drag", args={"x1": 500, "y1": 700, "x2": 500, "y2": 200})
    assert not harmless(upwards, screen, None)
