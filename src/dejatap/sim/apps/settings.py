"""Settings, in English: a long list of sections, each with switches or facts.

Network holds Wi-Fi, which starts off; About phone is last; Notifications ends in Quiet hours.
Version 2 renames Network to Connections, moves it down the list and changes the switches' id.
"""

from functools import partial
from typing import Any

from dejatap.sim.apps.app import App
from dejatap.sim.apps.quiet_hours import QuietHours
from dejatap.sim.ui.view import WHITE, Scroll, View
from dejatap.sim.ui.widgets import bar, column, heading, note, photo, recycler, row, switch, text

SECTIONS = {
    "Network": ("Wi-Fi", "Mobile data", "Airplane mode", "Hotspot", "Wi-Fi calling"),
    "Connected devices": ("Bluetooth", "NFC"),
    "Apps": ("Pause unused apps", "Instant apps"),
    "Notifications": ("Do Not Disturb", "Notification dots", "Bubbles"),
    "Battery": ("Battery Saver", "Battery percentage"),
    "Storage": ("Storage manager",),
    "Sound": ("Vibrate for calls", "Touch sounds", "Charging sounds"),
    "Display": ("Dark theme", "Adaptive brightness", "Night Light"),
    "Wallpaper": ("Themed icons",),
    "Accessibility": ("Bold text", "Colour inversion", "Mono audio"),
    "Security": ("Find my device", "App pinning"),
    "Privacy": ("Camera access", "Microphone access", "Show passwords"),
    "Location": ("Use location",),
    "Accounts": ("Sync automatically",),
    "System": ("Automatic time", "24-hour format"),
    "About phone": (),
}
QUIET = "Quiet hours"
ON_AT_FIRST = {"Mobile data", "Notification dots", "Adaptive brightness", "Automatic time"}


class Settings(App):
    package = "com.android.settings"
    label = english_label = "Settings"
    german_label = "Einstellungen"
    activity = ".Settings"
    accent = "#5f6b7a"
    language = "en"
    preinstalled = True

    def install(self) -> None:
        self.switches = {name: name in ON_AT_FIRST for names in SECTIONS.values() for name in names}
        self.quiet = QuietHours(self)
        self.about = {
            "Device name": "Virtual phone",
            "Model": "DT-1",
            "Android version": "14",
            "Build number": f"DT1A.{self.system.dice('build').randint(240101, 241228)}",
        }

    def truth(self) -> dict[str, Any]:
        quiet = self.quiet.counts | {"repeat": self.quiet.repeat}
        return {"switches": dict(self.switches), "about": dict(self.about), "quiet_hours": quiet}

    def home(self) -> None:
        scroll, names = Scroll(), list(SECTIONS)
        names.insert(self.by_version(0, 2), names.pop(0))
        top = bar(heading("Settings", size=24, id="homepage_title"), pad=(20, 0), h=72)
        self.open("home", lambda: column(top, recycler(scroll, names, 72, self._section_row)))

    def _title(self, section: str) -> str:
        return self.by_version(section, "Connections" if section == "Network" else section)

    def _section_row(self, section: str) -> View:
        summary = ", ".join(SECTIONS[section][:3]) or self.about["Device name"]
        title = self._title(section)
        return _preference(
            column(photo(title, w=36, h=36, radius=18, size=17, id="android:id/icon")),
            _words(title, summary),
            tap=partial(self._section, section),
        )

    def _section(self, section: str) -> None:
        scroll = Scroll()
        names = SECTIONS[section] or tuple(self.about)
        names += (QUIET,) * (section == "Notifications")
        top = self.title_bar(self._title(section))
        name = section.lower().replace(" ", "_")
        self.open(name, lambda: column(top, recycler(scroll, names, 68, self._setting_row)))

    def _setting_row(self, name: str) -> View:
        if name == QUIET:
            return _preference(_words(name, "Times and volume"), tap=self.quiet.open)
        if name in self.about:
            return _preference(_words(name, self.about[name]))
        on = self.switches[name]
        widget = switch(on, id=self.by_version("android:id/switch_widget", "switchWidget"))
        return _preference(
            _words(name, "On" if on else "Off"),
            column(widget, id="android:id/widget_frame"),
            tap=lambda: self.switches.update({name: not on}),
        )


def _words(title: str, summary: str) -> View:
    lines = text(title, size=17, id="android:id/title"), note(summary, id="android:id/summary")
    return column(*lines, cls="RelativeLayout", grow=1)


def _preference(*kids: View, **more: Any) -> View:
    return row(*kids, pad=(20, 0), gap=16, bg=WHITE, **more)
