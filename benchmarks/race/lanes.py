"""Who races."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchmarks.race import models
from benchmarks.race.installing import python_of
from benchmarks.race.tasks import Task


@dataclass(frozen=True)
class Lane:
    name: str
    title: str
    worker: str
    """A module of `workers`, and its arguments."""
    peer: str = ""
    model: Callable[[Task], models.Model] | None = None
    teacher: "Lane | None" = None
    """The lane whose run leaves what this one replays."""
    remembers: bool = False
    """A run changes the next, so each sample starts up anew, in a folder of its own."""
    runs_alone: bool = True
    """With no model delay. False where no ratio rests on that time."""

    def command(self) -> list[str | Path]:
        python = python_of(self.peer) if self.peer else sys.executable
        return [python, "-m", *f"benchmarks.race.workers.{self.worker}".split()]


FIRST = Lane("first", "dejatap, first run", "dejatap_agent", "", models.for_dejatap, remembers=True)
LISTER = replace(FIRST, name="lister", model=partial(models.for_dejatap, writes=False))
RECORDER = Lane("recorder", "", "mobilerun_agent --record", "mobilerun", models.for_mobilerun)
LANES = {
    lane.name: lane
    for lane in (
        Lane("script", "uiautomator2 script", "script"),
        Lane("second", "dejatap, second run", "dejatap_agent", teacher=FIRST, remembers=True),
        Lane(
            "steps", "dejatap, as a list of steps", "dejatap_agent", teacher=LISTER, remembers=True
        ),
        Lane("macro", "mobilerun macro", "mobilerun_macro", "mobilerun", teacher=RECORDER),
        FIRST,
        Lane("mobilerun", "mobilerun agent", "mobilerun_agent", "mobilerun", models.for_mobilerun),
        # Its fixed waits alone, 1.9 s a step, are longer than mobilerun's whole step.
        Lane(
            "autoglm",
            "Open-AutoGLM",
            "autoglm_agent",
            "phone-agent",
            models.for_autoglm,
            runs_alone=False,
        ),
    )
}
