"""Driving the virtual phone by hand, through a device."""

from contextlib import suppress

from dejatap.devices.android.waiting import tries
from dejatap.errors import DeviceLost
from dejatap.screen import Locator

NOTES = "com.example.notes"


def element(device, **signals):
    for _ in tries(10):
        if found := device.read().find(Locator(**signals)):
            return found
    raise AssertionError(f"The screen never showed {signals}.")


def tap(device, **signals):
    device.tap(element(device, **signals).bounds.centre)


def open_editor(device):
    """Leaves the focus in a field of many lines, and returns it."""
    device.open_app(NOTES)
    tap(device, id="new_note")
    return element(device, id="body")


def written(phone, field="body"):
    return phone.state()["apps"][NOTES]["fields"][field]


def persist(reconnect):
    """One try can lose a race with the adb server's own, so a caller keeps trying."""
    for _ in tries(20):
        with suppress(DeviceLost):
            return reconnect()
    raise AssertionError("The phone never came back.")
