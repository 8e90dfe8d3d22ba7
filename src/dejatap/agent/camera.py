"""Screenshots, taken and stored beside the run instead of in its way."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from dejatap.actions.watch import Watch
from dejatap.errors import ActionError, DeviceLost, InputError, StoreError
from dejatap.runs.events import Pictured
from dejatap.runs.journal import Journal
from dejatap.screen import Screen, pixels

# Seconds. A capture that starts within this of a tap still shows the screen that was tapped.
LATEST_START = 0.05
# Pixels on the short side: half of most phones, which a person still reads, for a quarter of the
# work. A blind screen's picture stays whole, since a skill is learned from it.
KEPT_WIDTH = 540


class Camera:
    def __init__(self, watch: Watch, journal: Journal) -> None:
        self._watch = watch
        self._journal = journal
        self._lens = ThreadPoolExecutor(1, "capture")
        self._darkroom = ThreadPoolExecutor(1, "store")
        self._shot: Future[bytes | None] | None = None
        self._of: tuple[int, str] | None = None
        self._stored: Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._stored is not None and not self._stored.done()

    def shoot(self, again: bool = False) -> Future[bytes | None]:
        """The present screen's picture, or the one already begun if nothing has happened since."""
        screen = self._watch.screen
        of = (self._watch.inputs, screen.digest)
        if self._shot is None or again or of != self._of:
            self._of = of
            self._shot = self._lens.submit(self._capture, screen, of[0], time.monotonic())
        return self._shot

    def _capture(self, screen: Screen, inputs: int, asked: float) -> bytes | None:
        too_late = self._watch.inputs != inputs and time.monotonic() - asked > LATEST_START
        return None if too_late else self._watch.screenshot(screen)

    def picture(self, again: bool = False) -> bytes | None:
        """Waits for it. None is a window that forbids a capture; a failed one raises."""
        try:
            return self.shoot(again).result()
        except (ActionError, DeviceLost):
            return self.shoot(again=True).result()

    def fresh(self) -> bytes | None:
        return self.picture(again=True)

    def attach(self, step: int, shot: Future[bytes | None]) -> None:
        width = None if self._watch.screen.drawn else KEPT_WIDTH
        self._stored = self._darkroom.submit(self._store, step, shot, width)

    def _store(self, step: int, shot: Future[bytes | None], width: int | None) -> None:
        # A step is whole without its picture.
        with suppress(ActionError, DeviceLost, InputError, StoreError):
            if picture := shot.result():
                kept = self._journal.keep(pixels.to_webp(picture, width))
                self._journal.append(Pictured(step=step, picture=kept))

    def wait(self) -> None:
        """Until every step has its picture."""
        if self._stored:
            self._stored.result()

    def close(self) -> None:
        self._darkroom.shutdown()
        self._lens.shutdown(cancel_futures=True)
