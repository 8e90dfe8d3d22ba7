"""Routes for skills, lessons and app maps."""

from dataclasses import asdict

from fastapi import APIRouter

from dejatap.errors import InputError
from dejatap.memory.maps import AppMap
from dejatap.screen import Signature
from dejatap.skills.files import dump_skill, parse_skills
from dejatap.skills.skill import Skill
from dejatap.skills.slots import SECRET
from dejatap.web import shapes
from dejatap.web.api import TheConsole
from dejatap.web.console import Console
from dejatap.web.problems import Missing

router = APIRouter(tags=["memory"])


def skill_named(console: Console, name: str) -> Skill:
    if skill := console.memory.skills.get(name):
        return skill
    raise Missing(f"There is no skill {name}.", fix="See the list of skills.")


def _summary(console: Console, skill: Skill) -> shapes.SkillSummary:
    stats = asdict(console.memory.skills.stats(skill))
    return shapes.SkillSummary(**dict(skill), **stats, commits=list(skill.commits))


@router.get("/skills")
def list_skills(console: TheConsole) -> list[shapes.SkillSummary]:
    return [_summary(console, skill) for skill in console.memory.skills.all(retired=True)]


@router.post("/skills")
def save_skill(console: TheConsole, given: shapes.SkillText) -> shapes.Skill:
    """A new skill, or a new version of the one with its name. A skill grants no permission."""
    skill, *more = parse_skills(given.yaml)
    if more:
        raise InputError("That is several skills.", fix="Save one at a time.")
    return get_skill(console, console.memory.skills.save(skill, written=True).name)


@router.get("/skills/{name:path}")
def get_skill(console: TheConsole, name: str) -> shapes.Skill:
    skill = skill_named(console, name)
    text = dump_skill(skill)
    return shapes.Skill(
        **dict(_summary(console, skill)),
        slots={name: slot.examples for name, slot in skill.slots.items() if not slot.secret},
        secrets=sorted({each[1:-1].removeprefix("secret:") for each in SECRET.findall(text)}),
        steps=[step.describe() for step in skill.steps],
        yaml=text,
    )


@router.patch("/skills/{name:path}")
def retire_skill(console: TheConsole, name: str, given: shapes.Retirement) -> shapes.Skill:
    """A retired skill is kept, but not recalled."""
    skills = console.memory.skills
    (skills.retire if given.retired else skills.restore)(skill_named(console, name).name)
    return get_skill(console, name)


@router.get("/memory")
def get_memory(console: TheConsole) -> shapes.Memory:
    return shapes.Memory(
        lessons=[shapes.Lesson(**asdict(each)) for each in reversed(console.memory.lessons.all())],
        maps=[_map(each) for each in console.memory.maps.all()],
    )


def _map(known: AppMap) -> shapes.AppMap:
    screens = known.screens

    def number(page: Signature) -> int:
        return max(range(len(screens)), key=lambda n: page.likeness(screens[n]))

    ways = {(number(way.start), number(way.end), way.call.describe()) for way in known.ways}
    return shapes.AppMap(
        app=known.app,
        screens=len(screens),
        ways=[shapes.Way(start=start, end=end, action=call) for start, end, call in sorted(ways)],
        popups=[popup.way_out.describe() for popup in known.popups],
    )
