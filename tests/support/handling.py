"""Driving the virtual phone by hand, through a device."""

from dejatap.devices.android.waiting import tries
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
