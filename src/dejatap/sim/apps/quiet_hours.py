"""A page of Settings with one of each control that holds a value."""

from functools import partial

from dejatap.sim.apps.app import App
from dejatap.sim.ui.view import GREY, LINE, View
from dejatap.sim.ui.widgets import button, card, column, icon, row, space, stack, text

NOTCH = 44
LOUDEST = 15
REPEATS = ("Never", "Weekdays", "Every day")


class QuietHours:
    def __init__(self, app: App) -> None:
        self._app = app
        self.counts = {"hour": 22, "minute": 30, "volume": 9, "calls": 2}
        self.repeat = REPEATS[0]

    def open(self) -> None:
        self._app.open("quiet_hours", self._page)

    def _page(self) -> View:
        volume = row(text("Volume"), space(), text(str(self.counts["volume"])))
        return column(
            self._app.title_bar("Quiet hours"),
            card(
                text("Starts"),
                row(space(), self._wheel("hour", 24), self._wheel("minute", 60), space()),
            ),
            card(volume, self._slider()),
            card(row(text("Calls let through"), space(), *self._stepper())),
            card(row(text("Repeat"), space(), self._select())),
            gap=8,
        )

    def _wheel(self, name: str, size: int) -> View:
        def turn(by: float) -> None:
            self.counts[name] = (self.counts[name] + round(by / NOTCH)) % size

        shown = [f"{(self.counts[name] + step) % size:02}" for step in (-1, 0, 1)]
        notches = [text(each, h=NOTCH, size=20, center=True) for each in shown]
        return column(*notches, cls="NumberPicker", w=72, id=name, turn=turn)

    def _slider(self) -> View:
        def slide(share: float) -> None:
            self.counts["volume"] = round(share * LOUDEST)

        track = space(w=368, h=4, bg=LINE, at=(0, 0.5))
        thumb = space(w=20, h=20, bg=GREY, radius=10, at=(self.counts["volume"] / LOUDEST, 0.5))
        return stack(track, thumb, cls="SeekBar", h=32, id="volume", slide=slide)

    def _stepper(self) -> tuple[View, ...]:
        def add(step: int) -> None:
            self.counts["calls"] = max(0, min(9, self.counts["calls"] + step))

        less, more = (
            icon("-", partial(add, -1), desc="Fewer"),
            icon("+", partial(add, 1), desc="More"),
        )
        return less, text(str(self.counts["calls"]), w=32, center=True), more

    def _select(self) -> View:
        def pick(option: str) -> None:
            self.repeat = option
            self._app.back()

        def options() -> View:
            return card(*(button(option, partial(pick, option)) for option in REPEATS))

        opens = partial(self._app.open, "repeat", options, shape="dialog")
        return row(text(self.repeat), cls="Spinner", h=40, id="repeat", tap=opens)
