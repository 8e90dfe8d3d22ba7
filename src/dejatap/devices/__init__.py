"""Devices: what can be read and tapped, and how one is opened by its name."""

from dejatap.devices.android.adb import AdbServer
from dejatap.devices.android.device import AndroidDevice
from dejatap.devices.android.reach import reach
from dejatap.devices.protocol import App, Attached, Device
from dejatap.errors import InputError
from dejatap.settings import Settings

__all__ = ["App", "Attached", "Device", "list_devices", "open_device"]


def open_device(spec: str | None, settings: Settings, *, resume: bool = False) -> Device:
    """The device named by an adb serial, `host:port`, `sim` or `sim:DIR`; else the only phone.

    With `resume`, a virtual phone comes back as the last one of that name was left.
    """
    spec = spec or settings.device
    if spec and spec.startswith("browser:"):
        raise InputError("This release cannot drive a browser.", fix="Name a phone, or sim.")
    return AndroidDevice(reach(spec, settings, resume=resume), settings)


def list_devices(settings: Settings) -> list[Attached]:
    """Every phone that the adb server knows, ready or not."""
    server = AdbServer.from_environment()
    server.start()
    return server.devices()
