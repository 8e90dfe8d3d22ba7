"""How well code alone tells commits from other controls on screens from real phones.

    python -m benchmarks.commits

The labels are model-labelled, and were fixed before the guard was run on these screens. Controls
labelled unclear count neither way. It also lists the screens that are taken for obstacles.
"""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.real import ANDROID
from dejatap.actions.call import Call
from dejatap.guard import Commit, Unknown, classify, commit_of
from dejatap.screen import Screen
from dejatap.screen.obstacles import obstacle

LABELS = Path(__file__).parent / "data" / "commits.json"


@dataclass(frozen=True)
class Judged:
    screen: str
    control: str
    labelled: str | None
    flagged: str | None


def real_screens() -> dict[str, Screen]:
    paths = sorted([*ANDROID.glob("screens/*.xml"), *ANDROID.glob("episodes/*/*.xml")])
    return {path.relative_to(ANDROID).as_posix(): Screen.load(path) for path in paths}


def judge(screens: dict[str, Screen]) -> Iterator[Judged]:
    """What code says of a tap on each control, beside its label."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))["controls"]
    for name, screen in screens.items():
        kinds = {tuple(bounds): kind for kind, bounds in labels.get(name, [])}
        for element in screen.elements:
            if element.tappable and element.enabled:
                commit = commit_of(Call(action="tap"), screen, element)
                control = element.label[:40] or f"#{element.id} {tuple(element.bounds)}"
                yield Judged(name, control, kinds.get(element.bounds), commit and commit.kind)


def recorded_taps() -> Iterator[tuple[str, bool]]:
    """Each tap of the real episodes that is no commit, and whether it asks when no model is set."""
    labels = json.loads(LABELS.read_text(encoding="utf-8"))["controls"]
    for path in sorted(ANDROID.glob("episodes/*/episode.json")):
        for step in json.loads(path.read_text(encoding="utf-8"))["steps"]:
            if (action := step["action"])["type"] != "tap":
                continue
            name = f"episodes/{path.parent.name}/{step['screen']}"
            screen = Screen.load(ANDROID / name)
            element = screen.at(action["x"], action["y"])
            known = [tuple(box) for kind, box in labels.get(name, []) if kind != "unclear"]
            if element and element.bounds not in known:
                risk = classify(Call(action="tap"), screen, element)
                place = risk.place if isinstance(risk, Unknown) else None
                yield f"{name} {element.label!r}", isinstance(risk, Commit) or place is not None


def main() -> None:
    if not ANDROID.is_dir():
        sys.exit(f"There are no screens from real phones at {ANDROID}. Set ANDROID_SAMPLES.")
    screens = real_screens()
    judged = list(judge(screens))
    commits = [one for one in judged if one.labelled not in (None, "unclear")]
    others = [one for one in judged if one.labelled is None]
    unclear = [one for one in judged if one.labelled == "unclear"]
    print(f"{len(judged)} controls on {len(screens)} screens, model-labelled")
    for name, group in (("commits", commits), ("others", others), ("unclear", unclear)):
        flagged = sum(one.flagged is not None for one in group)
        print(f"{name}: {flagged} of {len(group)} flagged ({flagged / len(group):.1%})")
    for one in commits + others:
        if one.flagged != one.labelled:
            print(f"  {one.screen}: {one.control!r} is {one.labelled}, taken for {one.flagged}")

    taps = dict(recorded_taps())
    asking = [name for name, asks in taps.items() if asks]
    print(
        f"recorded taps that are no commit: {len(asking)} of {len(taps)} ask", *asking, sep="\n  "
    )

    seconds = []
    print("obstacles:")
    for name, screen in screens.items():
        started = time.process_time()
        found = obstacle(screen)
        seconds.append(time.process_time() - started)
        if found:
            print(f"  {name}: {found.kind}")
    print(f"recognising one takes {statistics.median(seconds) * 1000:.1f} ms of CPU (median)")


if __name__ == "__main__":
    main()
