"""Does a step cost more late in a long run, or more than its share on a large screen?

    python -m benchmarks.scaling [--only replayed explored screen] [--repeats 3]

Each run has a process of its own, on the default settings but for `max_steps`, and is timed after
a warm-up. The phone has no latency, which would hide dejatap's own share. CPU time is dejatap's
alone; wall time includes the virtual phone's drawing and dumping.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.race.workers.serving import peak_megabytes
from dejatap import Agent
from tests.support.adb import adb_environment
from tests.support.endpoint import Endpoint
from tests.support.rig import Rig, rig_up
from tests.support.scripted import Scripted, open_app, tap, type_

SHOP, SHEET = "com.example.shop", "com.example.sheet"
PAGES = 10
CELLS_IN_A_ROW = 24


class Cost(NamedTuple):
    wall_ms: float
    cpu_ms: float
    kb_added: float
    """Like the two above, for each step."""
    peak_mb: float


_agent: Agent


def _open(port: int, address: str, home: Path, url: str | None) -> None:
    global _agent
    os.environ.update(adb_environment(port))
    _agent = Agent(address, url and "scripted", base_url=url, home=home, max_steps=1000)


def _run(task: str, steps: int, kind: str) -> Cost:
    before = time.perf_counter(), time.process_time(), peak_megabytes()
    result = _agent.run(task)
    after = time.perf_counter(), time.process_time(), peak_megabytes()
    if (result.status, getattr(result.steps, kind)) != ("done", steps):
        raise RuntimeError(f"{task}: {result.status} after {result.steps}. {result.reason}")
    return Cost(*(1000 * (b - a) / steps for a, b in zip(before, after, strict=True)), after[2])


def _close() -> None:
    _agent.close()


@contextmanager
def agent_apart(rig: Rig, home: Path, url: str | None = None) -> Iterator[Callable[..., Cost]]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        process.submit(_open, rig.port, rig.phone.address, home, url).result()
        try:
            yield lambda *arguments: process.submit(_run, *arguments).result()
        finally:
            process.submit(_close).result()


def _dejatap(home: Path, *arguments: object) -> None:
    command = [sys.executable, "-m", "dejatap", *map(str, arguments)]
    environment = os.environ | {"DEJATAP_HOME": str(home)}
    subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)


def _queries(steps: int) -> list[str]:
    """A search takes three steps. Opening the app and sorting twice take the other three."""
    return [f"货号{number}" for number in range(1, steps // 3)]


def _skill(name: str, steps: int) -> dict[str, Any]:
    searches = (
        step
        for query in _queries(steps)
        for step in (
            {"tap": {"id": "search_bar"}},
            {"type": {"text": query, "into": {"id": "search_input"}}},
            {"tap": {"id": "search_button"}},
        )
    )
    sorts = ({"tap": {"text": label}} for label in ("销量", "价格"))
    return {
        "format": 1,
        "name": name.replace(" ", "-"),
        "app": SHOP,
        "says": [name],
        "steps": [{"open_app": SHOP}, *searches, *sorts],
        "done_when": [{"shows": "筛选"}],
    }


def _script(steps: int) -> Scripted:
    queries = _queries(steps)
    bars = ["搜你想要的宝贝", *queries]
    searches = (
        move
        for bar, query in zip(bars, queries, strict=False)
        for move in (tap(f'^button "{bar}"'), type_(query), tap('^button "搜索"'))
    )
    return Scripted(open_app("好物"), *searches, tap('"销量"'), tap('"价格"'), shows="筛选")


def long_run(kind: str, steps: int, folder: Path) -> Cost:
    runs = {"warm up": 6, "look up the stock numbers": steps}
    if kind == "replayed":
        skills = "\n---\n".join(json.dumps(_skill(*run)) for run in runs.items())
        (folder / "skills.yaml").write_text(skills, encoding="utf-8")
        _dejatap(folder, "skills", "import", folder / "skills.yaml")
    with (
        rig_up() as rig,
        Endpoint(None) as endpoint,
        agent_apart(rig, folder, endpoint.url if kind == "explored" else None) as run,
    ):
        for task, length in runs.items():
            rig.phone.control("renew_apps")
            endpoint.script = _script(length)
            cost = run(task, length, kind)
        if rig.phone.state()["apps"][SHOP]["searches"] != _queries(steps):
            raise RuntimeError("The phone did not get every search.")
    return cost


def _node(kind: str, name: str, box: tuple[int, ...], text: str = "", inside: str = "") -> str:
    return (
        f'<node class="android.widget.{kind}" package="{SHEET}" resource-id="{SHEET}:id/{name}" '
        f'text="{text}" clickable="{str(bool(text)).lower()}" enabled="true" '
        f'scrollable="{str(kind == "ListView").lower()}" '
        f'bounds="[{box[0]},{box[1]}][{box[2]},{box[3]}]">{inside}</node>'
    )


def _sheet(page: int, elements: int) -> str:
    """A table of that many nodes, all on the display, under a heading and over one button."""
    count, width = elements // (CELLS_IN_A_ROW + 1), 1080 // CELLS_IN_A_ROW
    height, rows = 2000 // count, []
    for row in range(count):
        top = 200 + row * height
        boxes = ((left, top, left + width, top + height) for left in range(0, 1080, width))
        cells = (_node("TextView", "cell", box, f"{page}.{row}.{box[0]}") for box in boxes)
        rows.append(_node("LinearLayout", "row", (0, top, 1080, top + height), "", "".join(cells)))
    last = page == PAGES
    parts = (
        _node("TextView", "title", (0, 80, 1080, 200), "All read" if last else f"Sheet {page}"),
        _node("ListView", "table", (0, 200, 1080, 2200), inside="".join(rows)),
        _node("Button", "next", (0, 2200, 1080, 2400), "Start over" if last else "Next"),
    )
    root = _node("FrameLayout", "root", (0, 0, 1080, 2400), inside="".join(parts))
    return f'<?xml version="1.0" encoding="UTF-8"?><hierarchy rotation="0">{root}</hierarchy>'


def large_screen(elements: int, folder: Path) -> Cost:
    """The skill is learned from a recording, since a learned locator costs more to find."""
    task, steps = "Turn through the sheets", []
    (recording := folder / "recording").mkdir()
    for page in range(PAGES + 1):
        (recording / f"{page}.xml").write_text(_sheet(page, elements), encoding="utf-8")
        turn = {"type": "tap", "x": 540, "y": 2300, "bounds": [0, 2200, 1080, 2400]}
        steps.append(
            {"screen": f"{page}.xml", "action": turn if page < PAGES else {"type": "stop"}}
        )
    episode = json.dumps({"app": SHEET, "steps": steps})
    (recording / "episode.json").write_text(episode, encoding="utf-8")
    _dejatap(folder, "teach", task, "--recording", recording)
    with rig_up(recording=recording) as rig, agent_apart(rig, folder) as run:
        for _ in ("warm-up", "timed"):
            rig.phone.control("renew_apps")
            cost = run(task, PAGES, "replayed")
            if not rig.phone.state()["finished"]:
                raise RuntimeError("The phone did not reach the last sheet.")
    return cost


class Comparison(NamedTuple):
    measure: Callable[[int, Path], Cost]
    sizes: tuple[int, int]
    unit: str
    bar: float


COMPARISONS = {
    "replayed": Comparison(partial(long_run, "replayed"), (30, 300), "steps", 1.2),
    "explored": Comparison(partial(long_run, "explored"), (30, 300), "steps", 1.2),
    "screen": Comparison(large_screen, (500, 5000), "elements", 10),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=COMPARISONS, default=list(COMPARISONS))
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    heads = "wall ms/step", "CPU ms/step", "KB added/step", "peak MB"
    print(f"{'Medians':30}", *(f"{head:>14}" for head in heads))
    for name in given.only:
        measure, sizes, unit, bar = COMPARISONS[name]
        costs: dict[int, list[Cost]] = {size: [] for size in sizes}
        for size in sizes * max(1, given.repeats):
            with tempfile.TemporaryDirectory() as folder:
                costs[size].append(measure(size, Path(folder)))
        small, large = ([*map(median, zip(*costs[size], strict=True))] for size in sizes)
        for size, figures in zip(sizes, (small, large), strict=True):
            print(f"{f'{name}, {size} {unit}':30}", *(f"{each:14.1f}" for each in figures))
        ratios = (_ratio(*pair, bar) for pair in zip(large, small, strict=True))
        print(f"{f'  ratio, at most {bar}':30}", *(f"{each:>14}" for each in ratios), flush=True)


def _ratio(large: float, small: float, bar: float) -> str:
    if not small:
        return "-"
    return f"{'missed ' if large / small > bar else ''}{large / small:.2f}"


if __name__ == "__main__":
    main()
