"""From what a caller gives to a checked `Order`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from dejatap.actions.call import Call, Target
from dejatap.actions.registry import Registry
from dejatap.agent.intake import without_secrets
from dejatap.errors import ActionError, InputError
from dejatap.runs.archive import Archive
from dejatap.runs.order import Order
from dejatap.screen import Bounds, Locator
from dejatap.settings import read_text
from dejatap.skills.files import dump_skill
from dejatap.skills.skill import Skill
from dejatap.skills.wording import fill

_A_SCHEMA = 'Write one such as {"type": "array", "items": {"type": "string"}}.'
_LISTS = ("allow", "only_apps", "secrets", "notify")


def names(given: Iterable[str] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given or ())


def order_of(task: str, **options: Any) -> Order:
    if unknown := sorted(set(options) - set(Order.model_fields)):
        raise InputError(f"A run has no option {unknown[0]}.", fix="See docs/python.md.")
    given = {name: value for name, value in options.items() if value is not None}
    given |= {name: names(given.get(name)) for name in _LISTS}
    given["allow"] = [kind.strip().lower() for each in given["allow"] for kind in each.split(",")]
    try:
        return Order(task=task, **given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{str(first['loc'][0]).replace('_', '-')} cannot be {first['input']!r}.",
            fix=f"{first['msg']}.",
        ) from None


def schema_in(path: Path) -> dict[str, Any]:
    import jsonschema

    try:
        schema = json.loads(read_text(path))
        jsonschema.Draft202012Validator.check_schema(schema)
    except (ValueError, RecursionError, jsonschema.SchemaError) as error:
        cause = error.message if isinstance(error, jsonschema.SchemaError) else error
        raise InputError(f"{path} is no JSON Schema: {cause}.", fix=_A_SCHEMA) from None
    if not (isinstance(schema, dict) and schema):
        raise InputError(f"{path} says nothing of the answer.", fix=_A_SCHEMA)
    return schema


def keyed_on(order: Order, phone: str, archive: Archive, among_others: bool) -> Order:
    """Among other phones each has a key of its own. A retry finds the first run either way."""
    if not order.key:
        return order
    plain = without_secrets(order)
    own = plain.model_copy(update={"key": f"{order.key}@{phone}"})
    if among_others:
        alone = archive.keyed(plain)
        return order if alone and alone.device == phone else own
    return own if archive.keyed(own) or archive.last_round(str(own.key)) else order


def calls_of(given: Iterable[Mapping[str, Any]], actions: Registry) -> list[Call]:
    """Actions written as `{"do": "tap", "target": {"text": "Sign in"}}`."""
    calls = []
    for each in given:
        args = dict(each) if isinstance(each, Mapping) else {}
        action, target = actions.get(str(args.pop("do", ""))), args.pop("target", None)
        if action is None or (action.needs_target and not target):
            raise InputError(
                f"{each!r} is no action that this agent has, or lacks its target.",
                fix='Write it like {"do": "tap", "target": {"text": "Sign in"}}.',
            )
        try:
            checked = action.checked(args).model_dump(mode="json", exclude_unset=True)
            calls.append(Call(action=action.name, args=checked, target=target and _target(target)))
        except (ActionError, ValidationError) as error:
            raise InputError(f"{each!r} cannot be used: {error}") from None
    return calls


def _target(given: Mapping[str, str]) -> Target:
    locator = Locator.model_validate(given)
    return Target(locator=locator, label="", bounds=Bounds(0, 0, 0, 0), cls="", digest="")


def order_for_skill(versions: Sequence[Skill], values: Mapping[str, str], **options: Any) -> Order:
    """Follow the first of these versions, or another where it does not fit."""
    skill = versions[0]
    wanted = [name for name, slot in skill.slots.items() if not slot.secret]
    if odd := sorted(set(values) - set(wanted)) or sorted(set(wanted) - set(values)):
        problem = "needs a value for" if odd[0] in wanted else "has no slot"
        usage = " ".join(f"{name}=…" for name in wanted) or "no values"
        raise InputError(f"The skill {skill.name} {problem} {odd[0]}.", fix=f"Give it {usage}.")
    text = "---\n".join(map(dump_skill, versions))
    return order_of(fill(skill.says[0], values), skill=text, slots=dict(values), **options)
