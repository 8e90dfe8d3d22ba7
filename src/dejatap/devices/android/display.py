"""The phone's display: its size, pictures of it, and whether it is on and unlocked."""

import io
import re
from functools import cached_property

from dejatap.devices.android import keys
from dejatap.devices.android.adb import Link
from dejatap.devices.android.waiting import until

PNG = b"\x89PNG\r\n\x1a\n"
UNLOCK_SECONDS = 2
Size = tuple[int, int]
# Samsung has `getWakefulnessLocked()=`, and recent phones add a number for each power group.
_WAKEFULNESS = re.compile(r"Wakefulness\S*=(Awake|Asleep|Dozing|Dreaming)\b")
# The keyguard's own word first. The other two are what older phones have.
_LOCKED = (r"\bmIsShowing=(true|false)", r"\bm(?:Showing|Dreaming)Lockscreen=(true)")
_DEFAULT_VIEWPORT = r"\bdisplayId=0,[^}]*?\b"


class Display:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._lit: str | None = None

    def rotation(self) -> int:
        found = re.search(
            _DEFAULT_VIEWPORT + r"orientation=(\d)", self._link.shell("dumpsys display")
        )
        return int(found[1]) if found else 0

    def size(self, rotation: int) -> Size:
        """In the pixels that taps use."""
        width, height = self._sizes[-1]
        return (height, width) if rotation % 2 else (width, height)

    def screenshot(self, taken: bytes | None) -> bytes | None:
        """The channel's picture if it shows anything, else that of the display which does."""
        if taken is None and self._lit is None:
            taken = self._screencap()
        if taken and not _is_black(taken):
            return self._fitted(taken)
        # Left to itself, `screencap` may take a foldable's dark panel.
        for display in self._panels():
            picture = self._screencap(f" -d {display}")
            if picture and not _is_black(picture):
                self._lit = display
                return self._fitted(picture)
        return None

    def wake(self) -> bool:
        awake, locked = self._state()
        if not awake:
            # Also when the phone does not say, since the key does nothing to a lit display.
            keys.send_input(self._link, f"keyevent {keys.WAKE_UP}")
            until(lambda: self._state()[0] is not False, UNLOCK_SECONDS)
        elif not locked:
            return True
        if self.usable():
            return True
        # Lifts a lock that needs only a swipe, and otherwise brings up the pad for the code.
        self._link.shell("wm dismiss-keyguard")
        return until(self.usable, UNLOCK_SECONDS, every=0.1)

    def usable(self) -> bool:
        """False only when the phone says that it is dark or locked."""
        awake, locked = self._state()
        return awake is not False and not locked

    def _state(self) -> tuple[bool | None, bool]:
        """Whether it is awake, if it says, and whether it is locked."""
        said = self._link.shell("dumpsys power | grep Wakefulness; dumpsys window policy")
        wakefulness = _WAKEFULNESS.search(said)
        locks = [found[1] for pattern in _LOCKED if (found := re.search(pattern, said))]
        return wakefulness and wakefulness[1] == "Awake", locks[:1] == ["true"]

    def _panels(self) -> list[str]:
        """Where there are several displays, those that may be the one that taps go to."""
        if not self._displays:
            return []
        viewports = self._link.shell("dumpsys display")
        default = re.findall(_DEFAULT_VIEWPORT + r"uniqueId='local:(\d+)", viewports)
        return default[:1] or sorted(self._displays, key=lambda display: display != self._lit)

    def _screencap(self, options: str = "") -> bytes | None:
        output = self._link.whole_output(f"screencap -p{options}")
        start = output.find(PNG)
        return output[start:] if start >= 0 else None

    def _fitted(self, picture: bytes) -> bytes:
        """Under an overridden size, some phones still capture every physical pixel."""
        if self._sizes[0] == self._sizes[-1]:
            return picture
        from PIL import Image

        image = Image.open(io.BytesIO(picture))
        for rotation, physical in enumerate((self._sizes[0], self._sizes[0][::-1])):
            if image.size == physical:
                fitted = io.BytesIO()
                image.convert("RGB").resize(self.size(rotation)).save(fitted, "JPEG", quality=90)
                return fitted.getvalue()
        return picture

    @cached_property
    def _sizes(self) -> list[Size]:
        """The physical size, and then the override if there is one."""
        found = re.findall(r"size: (\d+)x(\d+)", self._link.shell("wm size"))
        if found:
            return [(int(width), int(height)) for width, height in found]
        if not (picture := self._screencap()):
            raise self._link.lost("Android has not finished starting")
        from dejatap.screen.pixels import size

        width, height = size(picture)
        return [(height, width) if self.rotation() % 2 else (width, height)]

    @cached_property
    def _displays(self) -> list[str]:
        listing = self._link.shell("dumpsys SurfaceFlinger --display-id")
        displays = re.findall(r"^Display (\d+)", listing, re.MULTILINE)
        return displays if len(displays) > 1 else []


def _is_black(picture: bytes) -> bool:
    from dejatap.screen.pixels import is_black

    return is_black(picture)
