"""A skill that can be shared: it holds no phone number, address or mail address."""

from dejatap.actions.secrets import mask_personal
from dejatap.learning.learner import name_for
from dejatap.skills.skill import Skill
from dejatap.skills.slots import Slot
from dejatap.skills.steps import Step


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
