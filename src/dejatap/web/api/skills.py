"""Routes for reading, writing and putting away skills."""

import difflib
import re
from dataclasses import asdict

from fastapi import APIRouter

from dejatap.errors import InputError
from dejatap.skills.files import dump_skill, parse_skills
from dejatap.skills.skill import Skill
from dejatap.web import shapes, telling
from dejatap.web.api import TheConsole
from dejatap.web.console import Console
from dejatap.web.problems import Conflict, Missing

router = APIRouter(prefix="/skills", tags=["memory"])
_SECRET = re.compile(r"\{secret:(\w+)\}")


def skill_named(console: Console, name: str, version: int | None = None) -> Skill:
    if skill := console.memory.skills.get(name, version):
        return skill
    raise Missing(f"There is no skill {name}.", fix="See the list of skills.")


def _summary(console: Console, skill: Skill) -> shapes.SkillSummary:
    stats, app = asdict(console.memory.skills.stats(skill)), console.app_name(skill.app)
    examples = {name: slot.examples[0] for name, slot in skill.slots.items() if slot.examples}
    return shapes.SkillSummary(
        **dict(skill), **stats, commits=list(skill.commits), app_name=app, examples=examples
    )


@router.get("")
def list_skills(console: TheConsole) -> list[shapes.SkillSummary]:
    return [_summary(console, skill) for skill in console.memory.skills.all(retired=True)]


@router.post("")
def save_skill(console: TheConsole, given: shapes.SkillText) -> shapes.Skill:
    """A new skill, or a new version of the one with its name. A skill grants no permission."""
    skill, *more = parse_skills(given.yaml)
    if more:
        raise InputError("That is several skills.", fix="Save one at a time.")
    with console.editing:
        stored, base = console.memory.skills.get(skill.name), given.base
        if base and stored and base.name != skill.name:
            raise Conflict(f"There is a skill {skill.name} already.", fix="Give it another name.")
        if base and stored and base.version != stored.version:
            raise Conflict(
                f"Version {stored.version} has come into use since this edit began.",
                fix="Compare the two, then save again to put yours in its place.",
            )
        console.memory.skills.save(skill, written=True)
    return get_skill(console, skill.name)


@router.get("/{name:path}")
def get_skill(console: TheConsole, name: str, version: int | None = None) -> shapes.Skill:
    """The version that is tried first, or the one that is named."""
    skill, best = skill_named(console, name, version), skill_named(console, name)
    summary, text = _summary(console, skill), dump_skill(skill)
    journal, history = (
        telling.journal_of(console.archive, skill),
        console.memory.skills.history(name),
    )
    secrets = {name for name, slot in skill.slots.items() if slot.secret}
    changes = difflib.unified_diff(dump_skill(best).splitlines(), text.splitlines(), n=1)
    return shapes.Skill(
        **dict(summary),
        slots={name: slot.examples for name, slot in skill.slots.items() if not slot.secret},
        secrets=sorted(secrets | set(_SECRET.findall(text))),
        steps=[step.describe() for step in skill.steps],
        is_program=bool(skill.program),
        about=skill.about,
        told=telling.steps_of(skill, journal, console.app_name),
        signs=telling.signs_of(skill, console.app_name),
        proof=telling.proof_of(journal) if journal else None,
        versions=[
            shapes.Version(version=each.number, written=each.written, **asdict(each.tally))
            for each in history.versions
        ],
        changes=[line for line in list(changes)[2:] if not line.startswith("@@")],
        yaml=text,
    )


@router.patch("/{name:path}")
def change_skill(console: TheConsole, name: str, given: shapes.SkillChange) -> shapes.Skill:
    """A retired skill is kept, but not recalled. Going back to a version loses no other."""
    skills = console.memory.skills
    with console.editing:
        skill = skill_named(console, name, given.version)
        if given.name not in (None, name):
            skills.rename(name, name := given.name)
        if given.version is not None:
            skills.save(skill.model_copy(update={"name": name}), written=True)
        if given.retired is not None:
            (skills.retire if given.retired else skills.restore)(name)
    return get_skill(console, name)
