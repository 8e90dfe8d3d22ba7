import math
from contextlib import closing
from threading import Event, Timer

import pytest

from dejatap.devices.android.touches import watch
from dejatap.errors import DeviceLost


@pytest.mark.parametrize(
    ("profile", "rotation"), [("modern", 0), ("old", 1), ("new", 3), ("override_size", 0)]
)
def test_a_persons_touches_come_in_screen_pixels(connect, phone, profile, rotation):
    device = connect(profile)
    phone.control("rotate", rotation=rotation)
    with closing(watch(device)) as touches:
        phone.touch(300, 900)
        phone.touch(300, 700, milliseconds=800)
        phone.touch(500, 900, to=(500, 300), milliseconds=200)
        seen = [next(touches) for _ in range(3)]
    assert [touch.kind for touch in seen] == ["tap", "long_press", "swipe"]
    for touch, end in zip(seen, [(300, 900), (300, 700), (500, 300)], strict=True):
        assert math.dist(touch.end, end) < 2


def test_a_link_that_breaks_ends_the_watch_with_its_reason(connect, phone):
    touches = watch(connect())
    phone.control("drop")
    with pytest.raises(DeviceLost):
        next(touches)


def test_another_thread_can_end_the_watch(connect):
    stop = Event()
    touches = watch(connect(), stop)
    Timer(0, stop.set).start()
    assert list(touches) == []
