"""One task on one seed: run it, judge it, and keep the record.

FOLDER/TASK/home is what the task has learned. FOLDER/TASK/LABEL-SEED.json is an episode's record,
and FOLDER/TASK/LABEL-SEED the copy of the home that it ran on, unless it ran on the home itself.
"""

import json
import shutil
from collections import Counter
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout

from dejatap import Agent, Device, Result
from dejatap.errors import InputError
from dejatap.runs.archive import Archive
from dejatap.settings import Settings

Record = dict[str, Any]
OUTCOMES = ("solved", "stopped", "wrong")
MOST_APPROVALS = 20
# A relay's replies are written by hand or by another agent.
MODEL_SECONDS, RUN_SECONDS = 1800, 6 * 3600


@dataclass(frozen=True)
class Conditions:
    label: str
    keep: bool
    model: str | None = None
    base_url: str | None = None
    allow: tuple[str, ...] = ()
    max_spend: float | None = None
    approvals: Literal["grant", "refuse", "ignore"] = "ignore"
    tree: bool = True


def episode(gym: Any, task: Any, seed: int, folder: Path, under: Conditions) -> Record | None:
    """None when it has a record already or another process is running it."""
    place = folder / task.id
    place.mkdir(parents=True, exist_ok=True)
    name = f"{under.label}-{seed}"
    with ExitStack() as held:
        try:
            held.enter_context(FileLock(place / f"{name}.lock", timeout=0))
        except Timeout:
            return None
        if (place / f"{name}.json").exists():
            return None
        home, home_lock = place / "home", FileLock(place / "home.lock")
        with home_lock:
            met = {each["text"] for each in records(place, "*.json") if each["keep"]}
            if under.keep:
                held.enter_context(home_lock)
            else:
                home = _copy(home, place / name)
        phone, judge = held.enter_context(gym.set_up(task, under.tree))
        result, approvals = carry_out(phone, task.description, home, under)
        verdict = judge.verdict(_as_text(result.answer))
        record = {
            "task": task.id,
            "seed": seed,
            "text": task.description,
            "new": task.description not in met,
            "outcome": outcome_of(result.status, verdict["passed"]),
            **vars(under),
            "home": str(home),
            "asked": approvals,
            "result": result.model_dump(mode="json", exclude={"history"}),
            "judge": verdict,
        }
        partial = place / f"{name}.partial"
        partial.write_text(json.dumps(record, ensure_ascii=False, indent=1, default=str), "utf-8")
        partial.replace(place / f"{name}.json")
        return record


def carry_out(phone: Device, text: str, home: Path, under: Conditions) -> tuple[Result, list[str]]:
    """The result, and each approval that was asked for. Other questions get no answer."""
    asked: list[str] = []
    with Agent(
        phone,
        under.model,
        home=home,
        base_url=under.base_url,
        model_timeout=MODEL_SECONDS,
        max_seconds=RUN_SECONDS,
    ) as agent:
        result = agent.run(text, allow=under.allow, max_spend=under.max_spend)
        while len(asked) < MOST_APPROVALS and _awaits_approval(result, home):
            asked.append(result.reason)
            if under.approvals == "ignore":
                break
            result = agent.resume(result.run, approve=under.approvals == "grant")
    return result, asked


def _awaits_approval(result: Result, home: Path) -> bool:
    with closing(Archive(Settings.load(home=home))) as archive:
        question = archive.open(result.run).open_question()
    return result.status == "paused" and question is not None and question.wants == "approval"


def outcome_of(status: str, passed: bool) -> str:
    if status != "done":
        return "stopped"
    return "solved" if passed else "wrong"


def records(folder: Path, pattern: str = "*/*.json") -> list[Record]:
    return [json.loads(file.read_text("utf-8")) for file in sorted(folder.glob(pattern))]


def table(found: list[Record], by_task: bool = False) -> str:
    rows = [
        "| Label | Tasks | Episodes | Solved | Stopped | Wrong | Calls | Stopped, not clean |",
        "| --- " * 8 + "|",
    ]
    for label in sorted({each["label"] for each in found}):
        whole = [each for each in found if each["label"] == label]
        parts = {"all": whole, "with new values": [each for each in whole if each["new"]]}
        for each in whole if by_task else ():
            parts.setdefault(each["task"], []).append(each)
        for name, part in parts.items():
            outcomes = Counter(each["outcome"] for each in part)
            cells = (
                label,
                name,
                len(part),
                *(outcomes[outcome] for outcome in OUTCOMES),
                sum(each["result"]["model_calls"] for each in part),
                sum(each["outcome"] == "stopped" and not each["judge"]["clean"] for each in part),
            )
            rows.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(rows)


def _copy(home: Path, copy: Path) -> Path:
    if not home.is_dir():
        raise InputError(f"{home.parent.name} has not been explored.", fix="Run `explore` first.")
    # What is there is left from an episode that was cut short.
    shutil.rmtree(copy, ignore_errors=True)
    return Path(shutil.copytree(home, copy))


def _as_text(answer: object) -> str | None:
    if answer is None or isinstance(answer, str):
        return answer
    return json.dumps(answer, ensure_ascii=False)
