"""A skill as a tool, with its slots as parameters."""

import hashlib
import re

from mcp.types import Tool

from dejatap.mcp.arguments import KEY
from dejatap.skills.skill import Skill
from dejatap.skills.slots import Slot

# Model providers take tool names of up to 64 ASCII letters, digits, dashes and underscores, and
# clients put the server's name in front.
_LONGEST = 32


def tool_name(skill: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_]+", "-", skill).strip("-")[:_LONGEST]
    if plain == skill:
        return f"skill_{skill}"
    return f"skill_{plain}-{hashlib.sha256(skill.encode()).hexdigest()[:6]}"


def key_name(skill: Skill) -> str:
    """The parameter for the run's key, which gives way to a slot of that name."""
    name = "key"
    while name in skill.slots:
        name = f"run_{name}"
    return name


def tool_of(skill: Skill) -> Tool:
    slots = {name: _parameter(slot) for name, slot in skill.slots.items() if not slot.secret}
    commits = f" It may {' and '.join(skill.commits)}." if skill.commits else ""
    return Tool(
        name=tool_name(skill.name),
        title=skill.says[0],
        description=f"On the phone: {' | '.join(skill.says[:3])}.{commits}",
        input_schema={
            "type": "object",
            "properties": slots | {key_name(skill): {"type": "string", "description": KEY}},
            "required": list(slots),
            "additionalProperties": False,
        },
    )


def _parameter(slot: Slot) -> dict[str, str]:
    unit = f" in {slot.unit}" if slot.unit else ""
    example = f", such as {slot.examples[0]}" if slot.examples else ""
    return {"type": "string", "description": f"A {slot.type}{unit}{example}."}
