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
_LOCKED = re.compile(r"\b(mShowingLockscreen|mDreamingLockscreen|mIsShowing)=true")
_ASLEEP = re.compile(r"\bmWakefulness=(?!Awake)")


class Display:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._lit: str | None = None

    def rotation(self) -> int:
        found = re.search(r"\borientation=(\d)", self._link.shell("dumpsys display"))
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
        # A foldable's default display may be the dark one.
        for display in sorted(self._displays, key=lambda display: display != self._lit):
            picture = self._screencap(f" -d {display}")
            if picture and not _is_black(picture):
                self._lit = display
                return self._fitted(picture)
        return None

    def wake(self) -> bool:
        state = self._state()
        if _ASLEEP.search(state):
            keys.send_input(self._link, f"keyevent {keys.WAKE_UP}")
            until(lambda: not _ASLEEP.search(self._state()), UNLOCK_SECONDS)
        elif not _LOCKED.search(state):
            return True
        if self.usable():
            return True
        # Lifts a lock that needs only a swipe, and otherwise brings up the pad for the code.
        self._link.shell("wm dismiss-keyguard")
        return until(self.usable, UNLOCK_SECONDS, every=0.1)

    def usable(self) -> bool:
        state = self._state()
        return not (_ASLEEP.search(state) or _LOCKED.search(state))

    def _state(self) -> str:
        return self._link.shell("dumpsys power | grep mWakefulness=; dumpsys window policy")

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
        if not found:
            raise self._link.lost("Android has not finished starting")
        return [(int(width), int(height)) for width, height in found]

    @cached_property
    def _displays(self) -> list[str]:
        listing = self._link.shell("dumpsys SurfaceFlinger --display-id")
        displays = re.findall(r"^Display (\d+)", listing, re.MULTILINE)
        return displays if len(displays) > 1 else []


def _is_black(picture: bytes) -> bool:
    from dejatap.screen.pixels import is_black

    return is_black(picture)
