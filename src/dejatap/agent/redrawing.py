"""Whether an input redrew the display, or only a clock in the app went on ticking."""

import time

from dejatap.agent.run import Run
from dejatap.screen import Bounds, pixels

# Seconds in which a clock that shows seconds is sure to change.
TICK = 1.2
# The most of the display's short side that a clock's digits take, across and down.
CLOCK_WIDTH, CLOCK_HEIGHT = 0.25, 0.07
# The digits beside those that were seen to change will change later. In heights of a digit.
NEIGHBOURS = 3


class Redrawing:
    def __init__(self, before: bytes | None, run: Run) -> None:
        self._before = before
        self._run = run
        self._clocks: list[Bounds] = []

    def seen(self) -> bool:
        """A small spot is watched a moment longer: a counter changes once, and a clock goes on."""
        now = self._before and self._run.camera.fresh()
        spot = self._before and now and pixels.changed_area(self._before, now, self._clocks)
        if not (now and spot):
            return False
        side = min(pixels.size(now))
        if spot.width > CLOCK_WIDTH * side or spot.height > CLOCK_HEIGHT * side:
            return True
        if not self._keeps_changing(spot, now):
            return True
        reach, rim = NEIGHBOURS * spot.height, spot.height // 2
        clock = Bounds(spot.left - reach, spot.top - rim, spot.right + reach, spot.bottom + rim)
        self._clocks.append(clock)
        return self.seen()

    def _keeps_changing(self, spot: Bounds, picture: bytes) -> bool:
        def changes(_: object) -> bool:
            nonlocal picture
            last, picture = picture, self._run.camera.fresh() or picture
            return pixels.changed_area(last, picture, within=spot) is not None

        end = time.monotonic() + TICK
        while self._run.watch.until(changes, TICK):
            if time.monotonic() >= end:
                return True
        return False
