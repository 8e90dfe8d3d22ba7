"""A skill and traces that can be shared: they hold no phone number, address or mail address."""

import base64
import re
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from dejatap.actions.secrets import mask_personal
from dejatap.learning.learner import name_for
from dejatap.memory.history import version_key
from dejatap.runs.masking import masked_picture, undeclared
from dejatap.skills.skill import Skill
from dejatap.skills.slots import Slot
from dejatap.skills.steps import Step
from dejatap.skills.trace import Trace


class SharedTraces(BaseModel):
    format: int = 1
    program: str
    """The key of the version whose lines are covered."""
    covered: list[int]
    traces: list[Trace]

    @property
    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)


def traces_file(folder: Path, name: str) -> Path:
    """Where a folder of skills has that one's traces."""
    return folder / "traces" / f"{file_stem(name)}.traces.json"


def shared_traces(skill: Skill, traces: Iterable[Trace], covered: Iterable[int]) -> SharedTraces:
    hidden = list(map(_masked_trace, traces))
    return SharedTraces(program=version_key(skill), covered=sorted(covered), traces=hidden)


def _masked_trace(trace: Trace) -> Trace:
    steps = enumerate(zip(trace.steps, trace.screens, strict=False), 1)
    secrets = undeclared(trace.task, [(n, step.call, screen) for n, (step, screen) in steps])

    def hide(text: str) -> str:
        return mask_personal(secrets.redact(text))

    pictures = [
        base64.b64encode(masked_picture(base64.b64decode(picture), screen, hide)).decode()
        for picture, screen in zip(trace.pictures, trace.screens, strict=False)
    ]
    return trace.rewritten(hide).model_copy(update={"pictures": pictures})


def masked(skill: Skill) -> Skill:
    """A personal text that a step types becomes a slot, since a masked one must not be typed."""
    private: dict[str, str] = {}
    for step in skill.walk():
        if step.type and mask_personal(step.type.text) != step.type.text:
            private.setdefault(step.type.text, f"private{len(private) + 1}")

    def mask(text: str) -> str:
        for value, name in private.items():
            text = text.replace(value, f"{{{name}}}")
        return mask_personal(text)

    slots = {
        name: slot.model_copy(update={"examples": [mask_personal(each) for each in slot.examples]})
        for name, slot in skill.slots.items()
    }
    steps: list[Step] = [step.map_text(mask) for step in skill.steps]
    says = [mask(wording) for wording in skill.says]
    return skill.model_copy(
        update={
            "name": skill.name if says == skill.says else name_for(says[0]),
            "says": says,
            "slots": slots | {name: Slot() for name in private.values()},
            "steps": steps,
            "about": mask(skill.about),
            "program": mask_personal(skill.program),
            "controls": {name: each.map_text(mask) for name, each in skill.controls.items()},
            "done_when": [sign.map_text(mask) for sign in skill.done_when],
        }
    )
