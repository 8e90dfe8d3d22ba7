"""The race: tasks of 4, 12 and 22 steps, over the real adb, with the standard latency.

    python -m benchmarks.race --save race.json --chart docs/race.svg
    python -m benchmarks.race --lanes script second --tasks 12 --no-hazards
    python -m benchmarks.race --load race.json --chart docs/race.svg

The peers are installed under .tools/ at first use, which needs Python 3.12.
"""

import argparse
import sys
from pathlib import Path

from benchmarks.race import samples, tokens
from benchmarks.race.heats import Race
from benchmarks.race.lanes import LANES
from benchmarks.race.report import report
from benchmarks.race.samples import Sample
from benchmarks.race.seat import LaneError
from benchmarks.race.tasks import TASKS


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks.race",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("--lanes", nargs="+", choices=LANES, default=list(LANES))
    add("--tasks", nargs="+", type=int, choices=TASKS, default=list(TASKS), help="by their steps")
    add("--delays", nargs="+", type=float, default=[0, 2, 6], help="the model's seconds a call")
    add("--repeats", type=int, default=3, help="of the script and of dejatap with no delay")
    add("--slow-repeats", type=int, default=2, help="of the peers, and of any run with a delay")
    add("--no-hazards", action="store_true", help="leave out the pop-up and the shifted list")
    add("--save", type=Path, metavar="JSON", help="keep the samples")
    add("--load", type=Path, metavar="JSON", help="report on these samples, and run nothing")
    add("--chart", type=Path, metavar="FILE", help="draw the chart, as .svg or .png")
    return parser.parse_args()


def _race(given: argparse.Namespace) -> list[Sample]:
    taken: list[Sample] = []

    def tell(sample: Sample) -> None:
        taken.append(sample)
        model = "" if sample.delay is None else f"{sample.delay:g} s model"
        print(
            f"{sample.lane:10}{sample.steps:3} steps  {sample.hazard or model:13}"
            f"{sample.seconds:7.2f} s {sample.calls:3} calls  {sample.outcome} {sample.stopped}",
            flush=True,
        )

    lanes = [lane for name, lane in LANES.items() if name in given.lanes]
    # Installed now, since later several threads would each try to.
    for lane in lanes:
        lane.command()
    tasks = [task for steps, task in TASKS.items() if steps in given.tasks]
    repeats = given.repeats, given.slow_repeats
    try:
        Race(
            lanes, tasks, given.delays, *repeats, not given.no_hazards, tokens.counter(), tell
        ).run()
    finally:
        if given.save and taken:
            samples.save(taken, given.save)
    return taken


def main() -> None:
    given = _arguments()
    try:
        taken = samples.load(given.load) if given.load else _race(given)
    except LaneError as error:
        sys.exit(str(error))
    print(*report(taken), sep="\n")
    if given.chart:
        from benchmarks.race.chart import draw

        draw(taken, given.chart)
    if any(each.outcome != "right" for each in taken if not each.hazard):
        sys.exit("Not every run came out right. Those that did not are left out of the figures.")


if __name__ == "__main__":
    main()
