"""Finding, opening and closing a phone's apps."""

import re
import shlex

from dejatap.devices.android.adb import Link
from dejatap.devices.android.changes import Notebook
from dejatap.devices.android.labels import Labels, labels_of
from dejatap.devices.android.names import choose_app, means_settings
from dejatap.devices.android.packages import Packages
from dejatap.devices.protocol import App
from dejatap.errors import ActionError

CATEGORY = "-c android.intent.category.LAUNCHER"
LAUNCH = f"-a android.intent.action.MAIN {CATEGORY}"
# NEW_TASK and RESET_TASK_IF_NEEDED, as a tap on the icon sets them.
LAUNCH_FLAGS = "0x10200000"
SETTINGS = "com.android.settings"
AUTO_ROTATE = "system accelerometer_rotation"
_PACKAGE = re.compile(r"[A-Za-z]\w*(\.\w+)+", re.ASCII)
_COMPONENT = re.compile(r"^\s*([\w.]+)/([\w.$]+)\s*$", re.MULTILINE)
# Each display has its own, so only the default display's part is searched.
_IN_FRONT = {
    "dumpsys window displays": r"mDisplayId=0\b(?:(?!Display: ).)*?mCurrentFocus=Window\{",
    "dumpsys activity activities": r"Display #0\b.*?ResumedActivity[:=] ?ActivityRecord\{",
}


class Apps:
    def __init__(self, link: Link, labels: Notebook) -> None:
        self._link = link
        self._labels = labels
        self._launchers: dict[str, list[str]] = {}
        """The activities that have an icon, by package."""
        self._found: dict[str, App] = {}

    def find(self, name: str) -> App:
        name = name.strip()
        if name not in self._found:
            self._found[name] = self._look_up(name)
        return self._found[name]

    def open(self, icon: str) -> None:
        """By its package, or by `package/activity`."""
        package, _, activity = icon.partition("/")
        _check(package)
        # An update may have renamed the activity that we remember.
        if package in self._launchers and not self._start(package, activity):
            return
        self._list_launchers()
        if package not in self._launchers:
            self._monkey(package)
        elif failure := self._start(package, activity):
            raise ActionError(f"{package} did not open: {failure}")

    def close(self, package: str) -> None:
        self._link.shell(f"am force-stop {_check(package)}")

    def labels(self, package: str) -> list[str]:
        if package not in self._launchers:
            self._list_launchers()
        packages = list(self._launchers) or self._installed()
        if package not in packages:
            return []
        labels = labels_of(self._link, packages, self._labels)[package]
        return [text for texts in labels.values() for text in texts] or [package]

    def version(self, package: str) -> str:
        if not _PACKAGE.fullmatch(package):
            return ""
        # The first is the installed one; a factory copy may follow.
        found = re.search(r"versionName=(.*)", self._link.shell(f"dumpsys package {package}"))
        return found[1].strip() if found and found[1].strip() != "null" else ""

    def in_front(self) -> str:
        for command, pattern in _IN_FRONT.items():
            if found := re.search(rf"(?s){pattern}\S+ u\d+ ([\w.]+)/", self._link.shell(command)):
                return found[1]
        return ""

    def _look_up(self, name: str) -> App:
        package, _, activity = name.partition("/")
        if package not in self._launchers:
            self._list_launchers()
        if package in self._launchers and activity:
            return App(package, name, name)
        if _PACKAGE.fullmatch(name) and (name in self._launchers or name in self._installed()):
            return App(name, name)
        packages = list(self._launchers) or self._installed()
        if means_settings(name):
            package = SETTINGS if SETTINGS in packages else self._vendors_settings()
            if package in packages:
                return App(package, name)
        icons = {
            icon: texts
            for package, labels in labels_of(self._link, packages, self._labels).items()
            for icon, texts in self._icons(package, labels).items()
        }
        app = choose_app(name, icons)
        package, _, activity = app.package.partition("/")
        return App(package, app.label, app.package if activity else "")

    def _icons(self, package: str, labels: Labels) -> Labels:
        """Its labels by what opens them: one icon alone, or else the package."""
        by_class = {_class(package, activity): texts for activity, texts in labels.items()}
        listed = {
            f"{package}/{activity}": by_class.get(_class(package, activity), [])
            for activity in self._launchers.get(package, [])
        }
        icons: Labels = {}
        for text in dict.fromkeys(text for texts in labels.values() for text in texts):
            owners = [icon for icon, texts in listed.items() if text in texts]
            icons.setdefault(owners[0] if owners and len(listed) > 1 else package, []).append(text)
        return icons

    def _vendors_settings(self) -> str:
        answer = self._link.shell(
            "cmd package resolve-activity --brief -a android.settings.SETTINGS"
        )
        found = _COMPONENT.search(answer)
        return found[1] if found else ""

    def _installed(self) -> list[str]:
        return Packages(self._link).names()

    def _list_launchers(self) -> None:
        listing = self._link.shell(f"cmd package query-activities --brief {LAUNCH}")
        self._launchers = {}
        for package, activity in _COMPONENT.findall(listing):
            self._launchers.setdefault(package, []).append(activity)

    def _start(self, package: str, activity: str) -> str:
        """Why the app did not start, if it did not. Only what has an icon is ever started."""
        icons = self._launchers[package]
        if activity and activity not in icons:
            return f"it has no icon for {activity}."
        component = shlex.quote(f"{package}/{activity or icons[0]}")
        return self._link.failure(f"am start {LAUNCH} -f {LAUNCH_FLAGS} -n {component}")

    def _monkey(self, package: str) -> None:
        """The only way before Android 7, which has no `cmd`. It turns auto-rotate on."""
        if self._launchers or package not in self._installed():
            self._found.clear()
            raise _cannot_open(package)
        before = shlex.quote(self._link.shell(f"settings get {AUTO_ROTATE}"))
        # One command, so that the setting is put back even if this process dies.
        output = self._link.shell(
            f"monkey -p {package} {CATEGORY} 1; settings put {AUTO_ROTATE} {before}"
        )
        if "No activities found" in output:
            raise _cannot_open(package)


def _class(package: str, activity: str) -> str:
    """A manifest may leave out the package, with or without its dot."""
    inside = activity.startswith(".") or "." not in activity
    return f"{package}.{activity.lstrip('.')}" if inside else activity


def _check(package: str) -> str:
    if not _PACKAGE.fullmatch(package):
        raise ActionError(f"{package!r} is no package name.", fix="One looks like com.example.app.")
    return package


def _cannot_open(package: str) -> ActionError:
    return ActionError(
        f"{package} is not installed, or has no icon to open it by.",
        fix="Install or enable it on the phone.",
    )
