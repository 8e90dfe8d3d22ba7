"""How well recall reads phrasings of 40 skills: `python -m benchmarks.recall [FILE] [--semantic]`.

FILE has one JSON object a line: `task`, `kind`, `skill` and `slots`.

- `template`: one of the skill's wordings with the values in `slots`, in any spacing, case, width,
  punctuation or courtesy. It should replay with just those values.
- `rewording`: the same request in other words. The skill should be among the first three.
- `near_miss`: looks like `skill`, and no skill does just what it asks. It must not replay.

A replay is wrong when the phrasing is a near miss, or the skill or a value is not the labelled one.
"""

import argparse
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import yaml
from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel

from dejatap.memory import Match, Memory
from dejatap.skills.skill import Skill

DATA = Path(__file__).parent / "data"


class Phrasing(BaseModel):
    task: str
    kind: Literal["template", "rewording", "near_miss"]
    skill: str | None = None
    slots: dict[str, str | int | float] | None = None

    def is_met_by(self, match: Match) -> bool:
        values = {name: str(value) for name, value in (self.slots or {}).items()}
        named = match.skill is not None and match.skill.name == self.skill
        return self.kind != "near_miss" and named and match.slots == values


@dataclass
class Score:
    total: dict[str, int] = field(default_factory=dict)
    wrong: list[str] = field(default_factory=list)
    not_replayed: list[str] = field(default_factory=list)
    not_shortlisted: list[str] = field(default_factory=list)

    def figures(self) -> dict[str, object]:
        def share(kind: str, missed: list[str]) -> str:
            count = self.total.get(kind, 0)
            return f"{count - len(missed)} of {count} ({1 - len(missed) / max(count, 1):.1%})"

        return {
            "phrasings": self.total,
            "wrong replays": len(self.wrong),
            "templates replayed": share("template", self.not_replayed),
            "rewordings in the top 3": share("rewording", self.not_shortlisted),
        }


def library(semantic: bool = False) -> Memory:
    memory = Memory(InMemoryStore(), semantic=semantic)
    for entry in yaml.safe_load((DATA / "recall_skills.yaml").read_text(encoding="utf-8")):
        memory.skills.save(Skill(**entry, steps=[{"open_app": entry["app"]}]), written=True)
    return memory


def load(path: Path) -> list[Phrasing]:
    lines = path.read_text(encoding="utf-8").splitlines()
    return [Phrasing.model_validate_json(line) for line in lines if line.strip()]


def score(memory: Memory, phrasings: Iterable[Phrasing]) -> Score:
    result = Score()
    for phrasing in phrasings:
        match = memory.recall(phrasing.task)
        names = [skill.name for skill in match.shortlist[:3]]
        line = f"{phrasing.task} -> {match.verdict} {names} {match.slots or ''}"
        right = match.verdict == "replay" and phrasing.is_met_by(match)
        result.total[phrasing.kind] = result.total.get(phrasing.kind, 0) + 1
        if match.verdict == "replay" and not right:
            result.wrong.append(line)
        if phrasing.kind == "template" and not right:
            result.not_replayed.append(line)
        if phrasing.kind == "rewording" and phrasing.skill not in names:
            result.not_shortlisted.append(line)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=DATA / "recall_phrasings.jsonl")
    parser.add_argument("--semantic", action="store_true", help="use the semantic extra's model")
    parser.add_argument("--misses", action="store_true", help="list each phrasing that missed")
    options = parser.parse_args()
    if not options.file.is_file():
        parser.error(f"there is no file {options.file}")
    result = score(library(options.semantic), load(options.file))
    print(json.dumps(result.figures(), indent=2))
    for kind in ("wrong", "not_replayed", "not_shortlisted") if options.misses else ("wrong",):
        for line in getattr(result, kind):
            print(f"{kind}: {line}")


if __name__ == "__main__":
    main()
