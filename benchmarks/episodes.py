"""Learns each real episode, then replays it against its recorded screens, with no model.

The skill goes through its YAML file on the way. An episode in which text is typed is replayed a
second time with other values.
"""

import json
import re
import sys
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from benchmarks.real import ANDROID
from dejatap.actions.builtin import to_pixels
from dejatap.actions.call import Call
from dejatap.actions.scrolling import OPPOSITE
from dejatap.memory.files import dump_skill, parse_skills
from dejatap.memory.learning import Success, learn, steps_of_recording
from dejatap.memory.replay import Act, Finished, next_move, rejoin, start
from dejatap.memory.skill import Skill
from dejatap.screen import Bounds, Screen

TODAY = date(2025, 6, 1)
MOST_MOVES = 80


@dataclass
class Playback:
    """Moves on only when an action hits what the recorded one hit."""

    folder: Path
    at: int = 0
    misses: int = 0
    entered: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.steps = episode(self.folder)["steps"]

    def screen(self, at: int | None = None) -> Screen:
        screen = Screen.load(self.folder / self.steps[self.at if at is None else at]["screen"])
        swaps = {old: new for old, new in self.entered.items() if old != new}
        if not swaps:
            return screen
        olds = re.compile(f"(?<![A-Za-z])({'|'.join(map(re.escape, swaps))})(?![A-Za-z])")
        return screen.rewrite(lambda text: olds.sub(lambda found: swaps[found[0]], text))

    def take(self, call: Call, screen: Screen) -> None:
        if self._hits(call, screen, self.steps[self.at]["action"]):
            self.at += 1
        else:
            self.misses += 1

    def _hits(self, call: Call, screen: Screen, recorded: dict) -> bool:
        args, kind = call.args, recorded["type"]
        element = call.target.find(screen) if call.target else None
        if call.action == "type" and kind == "type":
            self.entered[recorded["text"]] = args["text"]
            return True
        if call.action == "press":
            return args["key"] == kind
        if call.action == "open_app":
            return kind == "tap" and self.screen(self.at + 1).app == args["app"]
        if call.action == "scroll" and kind == "swipe":
            area = screen.scroller(element).bounds
            inside = Bounds(*recorded["bounds"]).contains(*area.centre)
            return inside and OPPOSITE[args["direction"]] == recorded["direction"]
        if call.action == "swipe" and kind == "swipe":
            return Bounds(*recorded["bounds"]).contains(*to_pixels(screen, args["x1"], args["y1"]))
        if kind != "tap" or call.action not in ("tap", "set", "tap_at"):
            return False
        if call.action == "set" and screen.switch_of(element).clickable:
            element = screen.switch_of(element)
        point = screen.tap_point(element) if element else to_pixels(screen, args["x"], args["y"])
        return Bounds(*recorded["bounds"]).contains(*point)


def episode(folder: Path) -> dict:
    return json.loads((folder / "episode.json").read_text(encoding="utf-8"))


def taught(folder: Path) -> Skill | None:
    skill = learn(Success(episode(folder)["task"], steps_of_recording(folder), TODAY))
    return parse_skills(dump_skill(skill))[0] if skill else None


def other_values(skill: Skill) -> dict[str, str]:
    return {
        name: f"someone{n}@example.org"
        if "@" in slot.examples[0]
        else f"other words {'xyz'[n % 3]}"
        for n, (name, slot) in enumerate(skill.slots.items())
    }


def play(skill: Skill, folder: Path, values: dict[str, str]) -> str:
    """Why the replay did not end where the episode does; nothing if it did."""
    phone, cursor = Playback(folder), start(skill, values, TODAY)
    cursor = rejoin(skill, cursor, phone.screen(), lambda: None) or cursor
    for _ in range(MOST_MOVES):
        screen = phone.screen()
        move = next_move(skill, cursor, screen, lambda: None)
        if isinstance(move, Finished):
            return "" if phone.at == len(phone.steps) - 1 else f"FALSE DONE at screen {phone.at}"
        if not isinstance(move, Act):
            return f"at screen {phone.at}: {move}"
        phone.take(move.call, screen)
        if phone.misses:
            return f"at screen {phone.at}: {move.call.describe()} is not the recorded action"
        cursor = move.then
    return "it never ended"


def faults(folder: Path) -> list[str]:
    skill = taught(folder)
    if skill is None:
        return ["nothing was learned"]
    same = {name: slot.examples[0] for name, slot in skill.slots.items()}
    trials = [same, other_values(skill)] if skill.slots else [same]
    return [fault for values in trials if (fault := play(skill, folder, values))]


def done_episodes() -> list[Path]:
    folders = sorted(path.parent for path in (ANDROID / "episodes").glob("*/episode.json"))
    return [folder for folder in folders if episode(folder)["done"]]


def main() -> None:
    folders = done_episodes()
    if not folders:
        sys.exit(f"There are no episodes in {ANDROID}. Set ANDROID_SAMPLES.")
    failed = {folder.name: found for folder in folders if (found := faults(folder))}
    for name, found in failed.items():
        print(f"{name}: {'; '.join(dict.fromkeys(found))}")
    good = len(folders) - len(failed)
    print(f"{good} of {len(folders)} episodes replay to the end ({good / len(folders):.1%})")


if __name__ == "__main__":
    main()
