"""Android's own state beneath the apps: files, settings, keyboards, processes and ports."""

import itertools
import posixpath
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from dejatap.sim.display import Installed
from dejatap.sim.profiles import Profile
from dejatap.sim.wire.stream import Stream

STOCK_IME = "com.android.inputmethod.latin/.LatinIME"
ADB_IME = "com.android.adbkeyboard/.AdbIME"
U2_IME = "com.github.uiautomator/.AdbKeyboard"
DENSITY = 420
# How long a slow keyboard takes to bind to the field; text sent before then is dropped.
LATE_BINDING = 0.3
PORTAL_VERSION = "0.7.2"
FOLDERS = ("/", "/data", "/data/local", "/data/local/tmp", "/sdcard", "/sdcard/Download", "/dev")


@dataclass
class Process:
    name: str
    command: str
    end: Callable[[], None]


@dataclass
class Listener:
    """A server on one of the phone's own TCP ports."""

    name: str
    answer: Callable[[Stream], None]
    streams: set[Stream] = field(default_factory=set)


def portal_class(package: str, kind: str) -> str:
    return f"{package.split('.')[1].title()}{kind}"


def portal_ime(package: str) -> str:
    return f"{package}/.input.{portal_class(package, 'KeyboardIME')}"


def portal_service(package: str) -> str:
    return f"{package}/{package}.service.{portal_class(package, 'AccessibilityService')}"


def absolute(path: str) -> str:
    path = posixpath.normpath("/" + path.lstrip("/"))
    return path.replace("/storage/emulated/0", "/sdcard", 1)


class System:
    def __init__(self, profile: Profile) -> None:
        self.files: dict[str, bytes] = {}
        self.folders = set(FOLDERS)
        self.clipboard: str | None = None
        self.preview_until = 0.0
        """Until when SystemUI shows what was put on the clipboard."""
        self.portal_overlay = True
        self.tools: dict[str, Installed] = {}
        """Installed packages that have no screen of their own."""
        self.removed: set[str] = set()
        self.installs: list[str] = []
        self.permissions: dict[str, set[str]] = {}
        self.processes: dict[int, Process] = {}
        self.ports: dict[int, Listener] = {}
        self.automation: str | None = None
        """The one automation client that may run."""
        self.clock_offset = 0.0
        self.ime_bound_at = 0.0
        self.ime_refusals = 2 if profile.ime == "late" else 0
        self.settings: dict[str, dict[str, str]] = {
            "system": {
                "accelerometer_rotation": "0",
                "user_rotation": "0",
                "screen_brightness": "128",
                "screen_brightness_mode": "0",
                "screen_off_timeout": "60000",
                "system_locales": profile.locale,
            },
            "secure": {"default_input_method": STOCK_IME, "enabled_input_methods": STOCK_IME},
            "global": {"adb_enabled": "1", "airplane_mode_on": "0", "wifi_on": "1"},
        }
        self._pids = itertools.count(9000)
        if profile.adb_keyboard:
            self.add_tool("com.android.adbkeyboard", "ADB Keyboard", "2.0")
            if profile.ime == "open":
                self.enabled_imes += [ADB_IME]
        if profile.portal:
            self.add_tool(profile.portal, portal_class(profile.portal, " Portal"), PORTAL_VERSION)
            self.settings["secure"] |= {
                "accessibility_enabled": "1",
                "enabled_accessibility_services": portal_service(profile.portal),
            }

    def add_tool(self, package: str, label: str, version: str) -> None:
        self.tools[package] = Installed(package, label, "", version)

    @property
    def portal(self) -> str:
        return next((p for p in self.tools if p.endswith("run.portal")), "")

    @property
    def ime(self) -> str:
        return self.settings["secure"].get("default_input_method", STOCK_IME)

    @property
    def bound_ime(self) -> str:
        ready = time.monotonic() >= self.ime_bound_at and self.ime in self.imes
        return self.ime if ready else STOCK_IME

    @property
    def imes(self) -> list[str]:
        known = [ADB_IME, U2_IME, *([portal_ime(self.portal)] if self.portal else [])]
        return [STOCK_IME, *(ime for ime in known if ime.split("/")[0] in self.tools)]

    @property
    def enabled_imes(self) -> list[str]:
        enabled = self.settings["secure"].get("enabled_input_methods", "").split(":")
        return [ime for ime in self.imes if ime in enabled]

    @enabled_imes.setter
    def enabled_imes(self, imes: list[str]) -> None:
        self.settings["secure"]["enabled_input_methods"] = ":".join(dict.fromkeys(imes))
        if self.ime not in imes:
            self.settings["secure"]["default_input_method"] = STOCK_IME

    def spawn(self, process: Process) -> int:
        pid = next(self._pids)
        self.processes[pid] = process
        return pid

    def stop_listening(self, port: int) -> None:
        if listener := self.ports.pop(port, None):
            for stream in list(listener.streams):
                stream.close()

    def state(self) -> dict[str, Any]:
        return {
            "settings": self.settings,
            "ime": self.ime,
            "clipboard": self.clipboard,
            "clipboard_preview": time.monotonic() < self.preview_until,
            "portal_overlay": bool(self.portal) and self.portal_overlay,
            "installs": self.installs,
            "servers": sorted(listener.name for listener in self.ports.values()),
            "automation": self.automation,
            "files": sorted(self.files),
        }
