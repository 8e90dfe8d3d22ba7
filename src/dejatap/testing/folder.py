"""Skills kept as YAML files in a tester's repository."""

import re
from pathlib import Path

from dejatap.errors import InputError
from dejatap.memory.library import Library
from dejatap.skills.files import dump_skill, load_skills
from dejatap.skills.skill import Skill


class SkillFolder:
    """Fills the library. A file holds a skill's latest version; the repository has its history."""

    def __init__(self, folder: Path, library: Library) -> None:
        self._folder = folder
        self._library = library
        self._files: dict[str, Path] = {}
        for path in sorted([*folder.rglob("*.yaml"), *folder.rglob("*.yml")]):
            for skill in load_skills(path):
                if self._files.setdefault(skill.name, path) != path:
                    raise InputError(
                        f"{path} and {self._files[skill.name]} both hold the skill {skill.name}.",
                        fix="Rename or remove one.",
                    )
                library.save(skill, written=True)
        self._saved = {name: self._latest(name) for name in self._files}

    def save(self, names: set[str]) -> None:
        """Write those of these skills that have changed, and touch no other file."""
        for name in sorted(names):
            if (skill := self._latest(name)) != self._saved.get(name):
                self._saved[name] = skill
                self._files[name] = self._files.get(name) or self._free_path(name)
                self._write(self._files[name])

    def _latest(self, name: str) -> Skill:
        return self._library.versions(name)[-1].model_copy(update={"run": ""})

    def _free_path(self, name: str) -> Path:
        stem = re.sub(r"[^\w-]+", "-", name)
        while (self._folder / f"{stem}.yaml").exists():
            stem += "_"
        return self._folder / f"{stem}.yaml"

    def _write(self, path: Path) -> None:
        skills = [self._saved[name] for name, file in self._files.items() if file == path]
        draft = path.with_suffix(".tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text("---\n".join(map(dump_skill, skills)), encoding="utf-8", newline="\n")
            draft.replace(path)
        except OSError as error:
            raise InputError(
                f"Cannot write {path}: {error.strerror}.",
                fix="Set dejatap_skills to a folder that you can write.",
            ) from None
