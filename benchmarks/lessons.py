"""How many recalled lessons are relevant: `python -m benchmarks.lessons [FILE]`.

FILE is one JSON object with two lists:

- `lessons`: `id`, `text` (what a failure taught), `task` (the one that failed; empty for a lesson
  that a person wrote) and `app` (a package, or empty).
- `queries`: `task`, `app` (the package in front, or empty) and `relevant` (the ids of all the
  lessons that would help with it; often none).

The figure is the share of recalled lessons that are labelled relevant. Recalling nothing would
make that perfect, so the share of queries that got a relevant lesson, where one exists, goes
with it.
"""

import argparse
import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from langgraph.store.memory import InMemoryStore
from pydantic import BaseModel, model_validator

from dejatap.memory import Memory

DATA = Path(__file__).parent / "data"


class Taught(BaseModel):
    id: str
    text: str
    task: str = ""
    app: str = ""


class Query(BaseModel):
    task: str
    app: str = ""
    relevant: list[str]


class LessonSet(BaseModel):
    lessons: list[Taught]
    queries: list[Query]

    @model_validator(mode="after")
    def _ids_exist(self) -> Self:
        used = {id_ for query in self.queries for id_ in query.relevant}
        if unknown := used - {lesson.id for lesson in self.lessons}:
            raise ValueError(f"no lesson has the id {min(unknown)}")
        return self


@dataclass
class Score:
    recalled: int = 0
    answerable: int = 0
    irrelevant: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)

    @property
    def relevant(self) -> float:
        return 1 - len(self.irrelevant) / max(self.recalled, 1)

    @property
    def answered(self) -> float:
        return 1 - len(self.unanswered) / max(self.answerable, 1)


def load(path: Path) -> LessonSet:
    return LessonSet.model_validate_json(path.read_bytes())


def score(labelled: LessonSet) -> Score:
    lessons = Memory(InMemoryStore()).lessons
    # Alike lessons merge, so one stored lesson may stand for several labelled ones.
    labels: dict[str, set[str]] = {}
    for taught in labelled.lessons:
        stored = lessons.add(taught.text, taught.task, taught.app, written=not taught.task)
        labels.setdefault(stored.id, set()).add(taught.id)
    result = Score()
    for query in labelled.queries:
        found = lessons.recall(query.task, query.app)
        wrong = [lesson for lesson in found if labels[lesson.id].isdisjoint(query.relevant)]
        result.recalled += len(found)
        result.irrelevant += [f"{query.task} -> {lesson.text}" for lesson in wrong]
        result.answerable += bool(query.relevant)
        if query.relevant and len(wrong) == len(found):
            result.unanswered.append(query.task)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=DATA / "lessons.json")
    parser.add_argument("--misses", action="store_true", help="list each miss")
    options = parser.parse_args()
    if not options.file.is_file():
        parser.error(f"there is no file {options.file}")
    result = score(load(options.file))
    figures = {
        "lessons recalled": result.recalled,
        "relevant": f"{result.relevant:.1%}",
        "queries with a relevant lesson": result.answerable,
        "of those, given one": f"{result.answered:.1%}",
    }
    print(json.dumps(figures, indent=2))
    for kind in ("irrelevant", "unanswered") if options.misses else ():
        for line in getattr(result, kind):
            print(f"{kind}: {line}")


if __name__ == "__main__":
    main()
