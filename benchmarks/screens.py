"""Screens from real phones: is each rendered whole and small, and how fast is it read?

Run with `python -m benchmarks.screens`; `-v` names every miss.
"""

import json
import statistics
import sys
import time
from collections import Counter
from pathlib import Path

from benchmarks.real import ANDROID
from dejatap.screen import Bounds, Locator, Screen, compare


def rendered(android: Path) -> tuple[list[float], Counter[str], list[str]]:
    """Each screen's size as a share of its XML, and what became of its clickable elements."""
    shares, controls, misses = [], Counter[str](), []
    for path in sorted((android / "screens").glob("*.xml")):
        screen = Screen.load(path)
        rendering = screen.render()
        shares.append(len(rendering.text) / len(path.read_text(encoding="utf-8", errors="replace")))
        for element in screen.elements:
            # A clickable list passes taps to its items, and those are counted.
            if element.clickable and not (element.role in ("list", "web") and element.children):
                numbered = rendering.number(element) is not None
                controls["numbered" if numbered else "not numbered"] += 1
                controls["covered or a sliver"] += screen.tap_point(element) is None
                misses += [] if numbered else [f"{path.name}: {element}"]
    return shares, controls, misses


def recorded_taps(android: Path) -> tuple[Counter[str], list[str]]:
    counts, misses = Counter[str](), []
    for path in sorted(android.glob("episodes/*/episode.json")):
        for step in json.loads(path.read_text(encoding="utf-8"))["steps"]:
            action = step["action"]
            if action["type"] != "tap":
                continue
            screen, again = (Screen.load(path.parent / step["screen"]) for _ in range(2))
            target, bounds = screen.at(action["x"], action["y"]), Bounds(*action["bounds"])
            rendering = screen.render()
            numbered = target and rendering.element(rendering.number(target) or 0)
            found = target and again.find(screen.locator(target))
            counts["taps"] += 1
            for name, on, element in (("rendered", screen, numbered), ("found", again, found)):
                point = element and on.tap_point(element)
                if point and bounds.contains(*point):
                    counts[name] += 1
                else:
                    misses.append(f"{path.parent.name}/{step['screen']} not {name}: {target}")
    return counts, misses


def list_of(elements: int, first: int = 0) -> str:
    """A made-up list, with five elements to a row."""
    rows = "".join(
        _node("LinearLayout", "row", n, 0, 1080, clickable=True).removesuffix("</node>")
        + _node("ImageView", "photo", n, 0, 100)
        + _node("TextView", "name", n, 100, 700, f"Dish {n + first}")
        + _node("TextView", "price", n, 700, 900, f"¥{n}")
        + _node("Button", "add", n, 900, 1080, "+", clickable=True)
        + "</node>"
        for n in range(elements // 5)
    )
    whole = f'scrollable="true" package="p" bounds="[0,0][1080,{elements * 20}]"'
    return f'<hierarchy><node class="a.RecyclerView" {whole}>{rows}</node></hierarchy>'


def _node(
    cls: str, id: str, row: int, left: int, right: int, text: str = "", clickable: bool = False
) -> str:
    return (
        f'<node class="a.{cls}" resource-id="p:id/{id}" text="{text}" package="p" '
        f'clickable="{str(clickable).lower()}" '
        f'bounds="[{left},{row * 100}][{right},{row * 100 + 100}]"></node>'
    )


def step_ms(before: Screen, xml: str | bytes, locator: Locator, explored: bool = False) -> float:
    """The least of several tries at what one step asks of a new screen."""
    tries = []
    for _ in range(5):
        start = time.process_time()
        screen = Screen.parse(xml)
        element = screen.find(locator)
        if element:
            screen.tap_point(element)
            if explored:
                screen.render("add dish 50")
                screen.locator(element)
        compare(before, screen)
        tries.append(time.process_time() - start)
    return min(tries) * 1000


def speed(android: Path) -> None:
    times, before = [], Screen.parse(list_of(50))
    for path in sorted((android / "screens").glob("*.xml")):
        screen = Screen.load(path)
        if elements := list(screen.render().elements.values()):
            locator = screen.locator(elements[len(elements) // 2])
            times.append(step_ms(before, path.read_bytes(), locator))
        before = screen
    print(
        f"parse, locate, compare: median {statistics.median(times):.1f} ms, most {max(times):.1f}"
    )
    for explored in (False, True):
        cost = {}
        for count in (500, 5000):
            old = Screen.parse(list_of(count))
            cost[count] = step_ms(old, list_of(count, 1), old.locator(old.at(990, 5050)), explored)
        print(
            f"{'explored' if explored else 'replayed'} step: 500 elements {cost[500]:.0f} ms, "
            f"5,000 {cost[5000]:.0f} ms ({cost[5000] / cost[500]:.1f} times)"
        )


def main() -> None:
    shares, controls, unnumbered = rendered(ANDROID)
    taps, missed = recorded_taps(ANDROID)
    print(f"{len(shares)} screens: text is a median {statistics.median(shares):.2%} of the XML")
    print(f"visible clickable elements: {dict(controls)}")
    print(f"recorded taps: {dict(taps)}")
    if "-v" in sys.argv:
        print(*unnumbered, *missed, sep="\n")
    speed(ANDROID)


if __name__ == "__main__":
    main()
