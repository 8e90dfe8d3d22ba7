"""Locators on real screens: across app versions, and with the target taken away.

Run with `python -m benchmarks.locators`; `-v` names every miss.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from lxml import etree

from benchmarks.real import ANDROID
from dejatap.screen import Bounds, Element, Screen

Method = Callable[[Screen, Element, Screen], Element | None]
# Enough of each screen's controls to cover it, spread evenly, without one long list ruling.
TARGETS_PER_SCREEN = 25


def by_locator(old: Screen, target: Element, new: Screen) -> Element | None:
    return new.find(old.locator(target))


def by_id(old: Screen, target: Element, new: Screen) -> Element | None:
    id = next((e.id for e in target.walk() if e.id), None)
    return next((e for e in new.elements if e.id == id), None)


def by_text(old: Screen, target: Element, new: Screen) -> Element | None:
    text = next((e.words for e in target.walk() if e.words), None)
    return next((e for e in new.elements if e.words == text), None)


def by_xpath(old: Screen, target: Element, new: Screen) -> Element | None:
    path = _xpath(target)
    return next((e for e in new.elements if e.cls == target.cls and _xpath(e) == path), None)


def _xpath(element: Element) -> list[tuple[str, int]]:
    return [
        (e.cls, [s for s in e.parent.children if s.cls == e.cls].index(e))
        for e in (element, *element.ancestors())
        if e.parent
    ]


METHODS: dict[str, Method] = {
    "dejatap": by_locator,
    "id only": by_id,
    "text only": by_text,
    "XPath": by_xpath,
}


def without_ids(screen: Screen) -> Screen:
    return Screen.parse(re.sub(r'resource-id="[^"]*"', 'resource-id=""', screen.xml))


def pairs(android: Path, kind: str, method: Method) -> Iterator[tuple[str, str, str]]:
    """For each pair: its app; right, wrong or none; and what was sought and found."""
    for pair in json.loads((android / "pairs/pairs.json").read_text(encoding="utf-8")):
        if pair["kind"] != kind:
            continue
        old, new = (Screen.load(android / "pairs" / pair[side]) for side in ("old", "new"))
        if kind == "same-id":
            old, new = without_ids(old), without_ids(new)
        target = old.at(*pair["point"])
        found = method(old, target, new) if target else None
        if found is None:
            verdict = "none" if pair["bounds"] else "right"
        else:
            hit = pair["bounds"] and Bounds(*pair["bounds"]).contains(*found.bounds.centre)
            verdict = "right" if hit else "wrong"
        yield pair["old"].split("-")[0], verdict, f"{pair}: {target} -> {found}"


def targets(screen: Screen) -> list[Element]:
    controls = [e for e in screen.elements if e.tappable and e.parent and screen.tap_point(e)]
    return controls[:: len(controls) // TARGETS_PER_SCREEN + 1]


def removed(screen: Screen, gone: Element) -> Screen:
    """The screen without that element. The rows under it move up into its place."""
    root = etree.fromstring(screen.xml)
    node = list(root.iter("node"))[gone.order]
    for sibling in node.itersiblings():
        if _bounds(sibling).top >= gone.bounds.bottom:
            for inner in sibling.iter():
                box, up = _bounds(inner), gone.bounds.height
                inner.set("bounds", f"[{box.left},{box.top - up}][{box.right},{box.bottom - up}]")
    node.getparent().remove(node)
    return Screen.parse(etree.tostring(root))


def _bounds(node: etree._Element) -> Bounds:
    return Bounds(*map(int, re.findall(r"-?\d+", node.get("bounds"))))


def removals(
    paths: list[Path], methods: dict[str, Method] = METHODS
) -> Iterator[tuple[str, str, str]]:
    """Each method's answer when the target, or its whole row, has left the screen."""
    for path in paths:
        screen = Screen.load(path)
        for target in targets(screen):
            row = screen.row_of(target)
            for gone in dict.fromkeys([target, row.element if row else target]):
                new = removed(screen, gone)
                for name, method in methods.items():
                    found = method(screen, target, new)
                    yield name, "wrong" if found else "right", f"{path.name}: {target} -> {found}"


def resized(paths: list[Path]) -> Iterator[tuple[str, str, str]]:
    """Each target on the same screen at two thirds of the size."""
    for path in paths:
        screen = Screen.load(path)
        small = Screen.parse(re.sub(r'(bounds|width|height)="[^"]*"', _shrink, screen.xml))
        for target in targets(screen):
            found = by_locator(screen, target, small)
            same = found and (target.holds(found) or found.holds(target))
            verdict = "right" if same else "wrong" if found else "none"
            yield "dejatap", verdict, f"{path.name}: {target} -> {found}"


def _shrink(attribute: re.Match[str]) -> str:
    return re.sub(r"\d+", lambda number: str(int(number[0]) * 2 // 3), attribute[0])


def report(title: str, outcomes: Iterator[tuple[str, str, str]]) -> None:
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    print(f"\n{title}")
    for name, verdict, detail in outcomes:
        tallies[name][verdict] += 1
        if "-v" in sys.argv and name == "dejatap" and verdict != "right":
            print(f"    {verdict}: {detail}")
    for name, tally in tallies.items():
        shares = (
            f"{v} {tally[v]} ({tally[v] / tally.total():.1%})" for v in ("right", "wrong", "none")
        )
        print(f"  {name:12} of {tally.total()}: {', '.join(shares)}")


def main() -> None:
    for kind, title in (("repaired", "repaired pairs"), ("same-id", "same-id pairs, ids blanked")):
        report(
            title,
            (
                (name, verdict, detail)
                for name, method in METHODS.items()
                for _, verdict, detail in pairs(ANDROID, kind, method)
            ),
        )
        report(f"{title}: dejatap, app by app", pairs(ANDROID, kind, by_locator))
    screens = sorted((ANDROID / "screens").glob("*.xml"))
    report("the same screen at another size", resized(screens))
    report("the target or its row removed (right means no answer)", removals(screens))


if __name__ == "__main__":
    main()
