"""Devices: what can be read and tapped, and how one is opened by its name."""

from importlib.util import find_spec

from dejatap.devices.android.adb import AdbServer
from dejatap.devices.android.device import AndroidDevice
from dejatap.devices.android.reach import reach
from dejatap.devices.android.scene import Scene
from dejatap.devices.android.virtual import is_virtual, rewrite_log
from dejatap.devices.protocol import App, Attached, Driver
from dejatap.errors import ActionError, SetupError
from dejatap.settings import Settings

__all__ = [
    "App",
    "Attached",
    "Driver",
    "Scene",
    "has_scene",
    "is_virtual",
    "list_devices",
    "open_device",
    "rewrite_log",
    "scene_of",
]


def open_device(spec: str | None, settings: Settings, *, resume: bool = False) -> Driver:
    """A serial, `host:port`, `sim`, `sim:DIR` or `browser:URL` as a device; else the only phone.

    With `resume`, a virtual phone comes back as the last one of that name was left.
    """
    spec = spec or settings.device
    if spec and spec.startswith("browser:"):
        return _open_browser(spec.removeprefix("browser:"), settings)
    return AndroidDevice(reach(spec, settings, resume=resume), settings)


def _open_browser(url: str, settings: Settings) -> Driver:
    if find_spec("playwright") is None:
        raise SetupError(
            "Driving a browser needs Playwright.",
            fix='Install the browser extra: pip install ".[browser]" in dejatap\'s folder.',
        )
    from dejatap.devices.browser.device import BrowserDevice

    return BrowserDevice(url, settings)


def has_scene(device: Driver) -> bool:
    return isinstance(device, AndroidDevice)


def scene_of(device: Driver) -> Scene:
    if not isinstance(device, AndroidDevice):
        raise ActionError(f"That needs an Android phone, and {device.name} is none.")
    return device.scene


def list_devices(settings: Settings) -> list[Attached]:
    """Every phone that the adb server knows, ready or not."""
    server = AdbServer.from_environment()
    server.start()
    return server.devices()
