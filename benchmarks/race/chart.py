"""The race as one chart: the longest task, with the shortest delay that is not zero."""

import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import matplotlib
from matplotlib.figure import Figure

from benchmarks.race.lanes import LANES
from benchmarks.race.report import Figures
from benchmarks.race.samples import Sample

OURS, THEIRS, INK, FAINT = "#1a73e8", "#b4bcc6", "#1f2328", "#59636e"
STYLE = {
    "font.size": 10,
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    # Text stays text, and the same samples give the same file.
    "svg.fonttype": "none",
    "svg.hashsalt": "race",
}


@matplotlib.rc_context(STYLE)
def draw(samples: Sequence[Sample], path: Path) -> None:
    figures = Figures(samples)
    steps = max(figures.steps, default=0)
    delay = min(filter(None, figures.delays), default=0)
    keys = (
        (name, steps, delay if lane.model else None)
        for name, lane in LANES.items()
        if name != "steps"
    )
    bars = sorted(
        (median(seconds), figures.middle("calls", *key), key[0])
        for key in keys
        if (seconds := figures.values("seconds", *key))
    )
    if not bars:
        sys.exit("No run came out right, so there is nothing to draw.")
    figure = Figure(figsize=(7.2, 1 + 0.32 * len(bars)), layout="constrained")
    figure.get_layout_engine().set(w_pad=0.12, h_pad=0.08)
    axes = figure.subplots()
    for place, (seconds, calls, name) in enumerate(bars):
        ours = name in ("first", "second")
        axes.barh(place, seconds, 0.68, color=OURS if ours else THEIRS)
        words = f"{seconds:.1f} s, {f'{calls:g} model calls' if calls else 'no model'}"
        axes.annotate(words, (seconds, place), (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(range(len(bars)), [LANES[name].title for *_, name in bars], color=INK)
    axes.set(xticks=[], xlim=(0, bars[-1][0] * 1.45), ylim=(len(bars) - 0.5, -0.5))
    axes.tick_params(length=0, pad=6)
    axes.spines[:].set_visible(False)
    figure.suptitle(f"Time to finish a {steps}-step task", weight="bold", color=INK)
    note = f"Median wall time; scripted model, virtual phone; {delay:g} s for each model call"
    figure.supxlabel(note, size=9, color=FAINT)
    figure.savefig(path, dpi=150, metadata={"Date": None} if path.suffix == ".svg" else None)
