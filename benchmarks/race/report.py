"""A race's samples as tables: the figures, the ratios against their bars, and the hazards."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from statistics import median

from benchmarks.race.lanes import LANES
from benchmarks.race.samples import Sample

PEERS = ("mobilerun", "autoglm")


class Figures:
    """Only runs that came out right, with no hazard, are timed."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        self.samples = [each for each in samples if not each.hazard]
        self.steps = sorted({each.steps for each in samples})
        self.delays = sorted({each.delay for each in samples} - {None})

    def runs(self, lane: str, steps: int, delay: float | None = None) -> list[Sample]:
        key = lane, steps, delay
        return [each for each in self.samples if (each.lane, each.steps, each.delay) == key]

    def values(self, measure: str, lane: str, steps: int, delay: float | None) -> list[float]:
        runs = self.runs(lane, steps, delay)
        return [getattr(each, measure) for each in runs if each.outcome == "right"]

    def middle(self, measure: str, lane: str, steps: int, delay: float | None = None) -> float:
        """A ValueError if there is no such run."""
        return median(self.values(measure, lane, steps, delay))


def report(samples: Sequence[Sample]) -> Iterator[str]:
    figures = Figures(samples)
    yield "\nScripted model, virtual phone. Medians, with the least and the most.\n"
    yield from _table(
        [
            "Steps",
            "Lane",
            "Model",
            "Right",
            "Seconds",
            "Calls",
            "Text tokens",
            "Image tokens",
            "Peak MB",
        ],
        list(_figures(figures)),
    )
    yield from _table(
        ["Ratio", "Bar", *(f"{steps} steps" for steps in figures.steps)], list(_ratios(figures))
    )
    if shares := list(_crowding(figures)):
        yield (
            "Runs with a delay shared the machine. mobilerun's took "
            f"{_spread(shares, 2)} times as long as its lone run plus its delays.\n"
        )
    yield from _table(["Hazard", "Steps", "Lane", "Outcome", "Calls", "Why"], _hazards(samples))


def _table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    if rows:
        for row in (head, ["---"] * len(head), *rows):
            yield f"| {' | '.join(map(str, row))} |"
        yield ""


def _spread(values: Sequence[float], digits: int = 0) -> str:
    if not values:
        return "-"
    least, middle, most = (f"{of(values):,.{digits}f}" for of in (min, median, max))
    return middle if least == most else f"{middle} ({least} to {most})"


def _figures(figures: Figures) -> Iterator[list[object]]:
    measures = {"seconds": 2, "calls": 0, "text_tokens": 0, "image_tokens": 0, "megabytes": 0}
    for steps in figures.steps:
        for delay in (None, *figures.delays):
            for name, lane in LANES.items():
                if runs := figures.runs(name, steps, delay):
                    right = Counter(each.outcome for each in runs)["right"]
                    model = "none" if delay is None else f"{delay:g} s"
                    spreads = (
                        _spread(figures.values(measure, name, steps, delay), digits)
                        for measure, digits in measures.items()
                    )
                    yield [steps, lane.title, model, f"{right}/{len(runs)}", *spreads]


def _ratios(figures: Figures) -> Iterator[list[str]]:
    def row(title: str, bar: str, over: tuple, under: tuple, measure: str = "seconds") -> list[str]:
        def best(steps: int, lanes: Sequence[str], delay: float | None = None) -> float:
            ran = (lane for lane in lanes if figures.values(measure, lane, steps, delay))
            return min(figures.middle(measure, lane, steps, delay) for lane in ran)

        cells = (
            _cell(lambda steps=steps: best(steps, *over) / best(steps, *under), bar)
            for steps in figures.steps
        )
        return [title, bar or "none", *cells]

    first, second, macro = ["first"], (["second"],), (["macro"],)
    rows = [
        row("Second run / script", "at most 1.10", second, (["script"],)),
        row("As a list of steps / script", "at most 1.15", (["steps"],), (["script"],)),
        row("Faster peer, 2 s model / second run", "at least 4", (PEERS, 2), second),
        row("Faster peer, 6 s model / second run", "at least 8", (PEERS, 6), second),
        *(
            row(f"First run, {delay:g} s model / second run", "", (first, delay), second)
            for delay in figures.delays
        ),
        row("Second run / mobilerun's macro", "at most 1", second, macro),
        *(
            row(f"First run / faster peer, {delay:g} s model", bar, (first, delay), (PEERS, delay))
            for delay in figures.delays
            for bar in ["at most 1" if delay else ""]
        ),
        row(
            "Prompt tokens: first run / leaner peer",
            "at most 0.7",
            (first, 0),
            (PEERS, 0),
            "tokens",
        ),
        row("Peak memory: second run / mobilerun's macro", "at most 1", second, macro, "megabytes"),
        row(
            "Peak memory: second run / mobilerun's agent",
            "at most 1",
            second,
            (["mobilerun"], 0),
            "megabytes",
        ),
    ]
    return (each for each in rows if set(each[2:]) != {"-"})


def _cell(ratio: Callable[[], float], bar: str) -> str:
    try:
        value = ratio()
    except ValueError:
        return "-"
    if not bar:
        return f"{value:.2f}"
    limit = float(bar.split()[-1])
    met = value <= limit if bar.startswith("at most") else value >= limit
    return f"{value:.2f}" + ("" if met else " missed")


def _crowding(figures: Figures) -> Iterator[float]:
    for each in figures.samples:
        alone = figures.values("seconds", each.lane, each.steps, 0)
        if each.delay and each.outcome == "right" and alone and each.lane == "mobilerun":
            yield each.seconds / (median(alone) + each.calls * each.delay)


def _hazards(samples: Sequence[Sample]) -> list[list[object]]:
    return sorted(
        [each.hazard, each.steps, LANES[each.lane].title, each.outcome, each.calls, why[:120]]
        for each in samples
        if each.hazard
        for why in [" ".join(each.stopped.split())]
    )
