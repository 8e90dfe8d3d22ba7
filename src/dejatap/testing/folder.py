"""Skills, checks, traces and settled controls, kept as files in a tester's repository."""

import difflib
import os
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.secrets import mask_personal
from dejatap.errors import InputError
from dejatap.learning.sharing import SharedTraces, file_stem, shared_traces, traces_file
from dejatap.learning.verify import verify
from dejatap.memory import Memory
from dejatap.memory.controls import Record
from dejatap.memory.history import version_key
from dejatap.settings import read_text
from dejatap.skills.files import dump_skill, load_skills
from dejatap.skills.skill import Skill
from dejatap.skills.trace import Trace

Kept = TypeVar("Kept", bound=BaseModel)
CHECKS = ".check.yaml"
CONTROLS = "controls.json"


class _Controls(BaseModel):
    format: Literal[1] = 1
    controls: list[Record] = []


class SkillFolder:
    """Fills the library. A file holds a skill's latest version; the repository has its history."""

    def __init__(self, folder: Path, memory: Memory) -> None:
        self._folder = folder
        self._memory = memory
        self._files: dict[str, Path] = {}
        self._traces: dict[str, SharedTraces] = {}
        for path in sorted([*folder.rglob("*.yaml"), *folder.rglob("*.yml")]):
            for skill in () if path.name.endswith(CHECKS) else load_skills(path):
                if self._files.setdefault(skill.name, path) != path:
                    raise InputError(
                        f"{path} and {self._files[skill.name]} both hold the skill {skill.name}.",
                        fix="Rename or remove one.",
                    )
                self._trust(memory.skills.save(skill, written=True))
        self._saved = {name: self._latest(name) for name in self._files}
        if (folder / CONTROLS).exists():
            memory.controls.restore(_read(folder / CONTROLS, _Controls, "controls").controls)
        self._controls = memory.controls.records()

    def named(self, name: str) -> list[Skill]:
        if versions := self._memory.skills.in_use(name):
            return versions
        raise InputError(
            f"{self._folder} has no skill {name}.",
            fix=f"It has {', '.join(self._files) or 'none'}.",
        )

    def save(self, names: set[str]) -> list[str]:
        """Write those of these skills that have changed, and new controls. Gives the diffs."""
        diffs = []
        for name in sorted(names):
            if (skill := self._latest(name)) != self._saved.get(name):
                self._saved[name] = skill
                path = self._files[name] = self._files.get(name) or self._free_path(name)
                skills = [self._saved[each] for each, file in self._files.items() if file == path]
                diffs.append(self._rewrite(path, skills))
            if skill.program:
                traces = self._memory.traces
                self._keep(skill, traces.of(name), traces.covered(skill))
        if (controls := self._memory.controls.records()) != self._controls:
            self._controls = controls
            masked = [c.model_copy(update={"control": mask_personal(c.control)}) for c in controls]
            text = _Controls(controls=masked).model_dump_json(indent=1) + "\n"
            diffs.append(self._replace(self._folder / CONTROLS, text))
        return diffs

    def check(self, name: str) -> Skill | None:
        path = self._check_path(name)
        return load_skills(path)[0] if path.exists() else None

    def save_check(self, check: Skill, trace: Trace) -> str:
        self._keep(check, [trace], set())
        return self._rewrite(self._check_path(check.name), [check])

    def _check_path(self, name: str) -> Path:
        return self._folder / "checks" / f"{name}{CHECKS}"

    def _trust(self, skill: Skill) -> None:
        """What is in the repository has passed its owner's review."""
        path = traces_file(self._folder, skill.name)
        if not (skill.program and path.exists()):
            return
        kept = self._traces[skill.name] = _read(path, SharedTraces, "traces")
        lines = set(kept.covered)
        if kept.program != version_key(skill):
            # Edited by hand, so its lines have moved.
            lines = verify(skill, kept.traces, BUILTIN, lambda task: None).lines
        for trace in kept.traces:
            self._memory.traces.add(skill, trace, lines)

    def _keep(self, skill: Skill, traces: list[Trace], covered: set[int]) -> None:
        key, lines, old = version_key(skill), sorted(covered), self._traces.get(skill.name)
        runs = [trace.run for trace in traces]
        if traces and not (
            old and (old.program, old.covered, [t.run for t in old.traces]) == (key, lines, runs)
        ):
            new = self._traces[skill.name] = shared_traces(skill, traces, covered)
            _write(traces_file(self._folder, skill.name), new.text)

    def _latest(self, name: str) -> Skill:
        return self._memory.skills.versions(name)[-1].model_copy(update={"run": ""})

    def _free_path(self, name: str) -> Path:
        path = self._folder / f"{file_stem(name)}.yaml"
        # Another pytest-xdist worker may just have learned the same skill.
        while path.exists() and [skill.name for skill in load_skills(path)] != [name]:
            path = path.with_stem(f"{path.stem}_")
        return path

    def _rewrite(self, path: Path, skills: list[Skill]) -> str:
        return self._replace(path, "---\n".join(map(dump_skill, skills)))

    def _replace(self, path: Path, new: str) -> str:
        old = read_text(path) if path.exists() else ""
        _write(path, new)
        name = path.relative_to(self._folder).as_posix()
        return "".join(
            difflib.unified_diff(old.splitlines(True), new.splitlines(True), name, name, n=1)
        )


def _read(path: Path, kind: type[Kept], what: str) -> Kept:
    try:
        return kind.model_validate_json(read_text(path))
    except ValidationError:
        raise InputError(f"{path} holds no {what}.", fix="Restore or remove it.") from None


def _write(path: Path, text: str) -> None:
    draft = path.with_suffix(f".{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror}.",
            fix="Set dejatap_skills to a folder that you can write.",
        ) from None
