"""Android versions and vendor habits. Profiles combine: `old,portal`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from dejatap.sim.options import SimError, names


@dataclass(frozen=True)
class Profile:
    release: str = "13"
    sdk: int = 33
    size: tuple[int, int] = (1080, 2400)
    link: Literal["device", "unauthorized", "offline"] = "device"
    shell_v2: bool = True
    """Without it, `shell:` runs on a terminal, which turns LF into CRLF."""
    injection: bool = True
    foldable: bool = False
    physical_size: tuple[int, int] | None = None
    """Set when `size` is an override."""
    uiautomator2: bool = True
    monkey: bool = True
    clipboard: bool = True
    secure_capture: Literal["black", "empty"] = "black"
    portal: str = ""
    adb_keyboard: bool = False
    ime: Literal["open", "late", "refused"] = "open"
    touch_max: int | None = 4095
    """Of the touch panel's axes; None when it reports pixels."""
    btn_touch: bool = True
    locale: str = "zh-CN"
    power: Literal["plain", "groups", "samsung"] = "plain"
    """How `dumpsys power` tells whether the phone is awake."""
    launcher_bar: bool = False
    fling: bool = False
    """Lists run on as far as Android's `OverScroller` takes them."""
    second_user: bool = False
    hints: bool = True
    """Without them, only its text shows an empty field's hint."""
    second_display: bool = False
    two_icons: bool = False
    clipboard_preview: bool = False
    strange: bool = False
    """Probes answer in an unknown form, and programs print a harmless stack trace first."""


PROFILES: dict[str, dict[str, Any]] = {
    "modern": {},
    "old": {"release": "7.0", "sdk": 24, "shell_v2": False, "touch_max": None, "btn_touch": False},
    "new": {"release": "15", "sdk": 35, "touch_max": 32767},
    "injection_blocked": {"injection": False},
    "foldable": {"foldable": True},
    "override_size": {"size": (1080, 2340), "physical_size": (1440, 3120)},
    "no_uiautomator2": {"uiautomator2": False},
    "no_monkey": {"monkey": False},
    "no_clipboard": {"clipboard": False},
    "empty_capture": {"secure_capture": "empty"},
    "portal": {"portal": "com.mobilerun.portal"},
    "old_portal": {"portal": "com.droidrun.portal"},
    "adb_keyboard": {"adb_keyboard": True},
    "late_ime": {"adb_keyboard": True, "ime": "late"},
    "refused_ime": {"adb_keyboard": True, "ime": "refused"},
    "english": {"locale": "en-US"},
    "unauthorized": {"link": "unauthorized"},
    "offline": {"link": "offline"},
    "german": {"locale": "de-DE"},
    "power_groups": {"power": "groups"},
    "samsung_power": {"power": "samsung"},
    "launcher_bar": {"launcher_bar": True},
    "fling": {"fling": True},
    "secure_folder": {"second_user": True},
    "no_hints": {"hints": False},
    "second_display": {"second_display": True},
    "two_icons": {"two_icons": True},
    "clipboard_preview": {"clipboard_preview": True},
    "strange": {"strange": True},
}
PROFILES["old"] |= PROFILES["no_hints"]
PROFILES["awkward"] = {
    trait: value
    for name in (
        *("new", "power_groups", "launcher_bar", "fling", "secure_folder", "no_hints"),
        *("second_display", "clipboard_preview"),
    )
    for trait, value in PROFILES[name].items()
}


def profile_named(given: str | Sequence[str] | None) -> Profile:
    traits: dict[str, Any] = {}
    for name in names(given):
        if (known := PROFILES.get(name.replace("-", "_"))) is None:
            raise SimError(f"There is no profile {name!r}. Choose from {', '.join(PROFILES)}.")
        traits |= known
    return Profile(**traits)
