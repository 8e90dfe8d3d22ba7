"""A reply's shape: the schema that asks for it, and the fitting of what came back."""

import re
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import AliasChoices, BaseModel, ValidationError
from pydantic.fields import FieldInfo
from rapidfuzz.distance import OSA

from dejatap.reasoning.models.replies import Json, Unusable, decoded, objects_in

R = TypeVar("R", bound=BaseModel)

# One slip in a shorter name makes another word: "text" and "next", "note" and "none".
SHORTEST_MISSPELLED = 6
_NOISE = {"title", "description", "default", "examples", "$defs", "discriminator"}
# llama.cpp, and so Ollama, reads the empty schema as "an object", so any value is spelled out.
# An array must name its items for OpenAI and Gemini, so lists of lists end at the depth of a table.
_NO_LIST: list[Json] = [
    *({"type": kind} for kind in ("string", "number", "boolean", "null")),
    {"type": "object", "additionalProperties": True},
]
_CELL = {"anyOf": [*_NO_LIST, {"type": "array", "items": {"anyOf": _NO_LIST}}]}
_ANY = {"anyOf": [*_NO_LIST, {"type": "array", "items": _CELL}]}


def schema_of(reply: type[BaseModel]) -> Json:
    """The smallest JSON schema for it, with no references, which some servers cannot follow."""
    whole = reply.model_json_schema()

    def lean(node: Any, inside: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [lean(item, inside) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            name = node["$ref"].rpartition("/")[2]
            return _ANY if name in inside else lean(whole["$defs"][name], (*inside, name))
        kept = {key: lean(node[key], inside) for key in node if key not in {*_NOISE, "properties"}}
        if "properties" in node:
            kept["properties"] = {key: lean(of, inside) for key, of in node["properties"].items()}
        if kept.get("additionalProperties") == _ANY:
            kept["additionalProperties"] = True
        if node.get("default", ...) is None and "anyOf" in kept:
            # Leaving the field out says the same as null.
            options = [option for option in kept.pop("anyOf") if option != {"type": "null"}]
            kept |= options[0] if len(options) == 1 else {"anyOf": options}
        return kept or _ANY

    schema: Json = lean(whole, ())
    return schema


def read_reply(text: str, reply: type[R]) -> R:
    fitting: list[Json] = []
    inside = decoded(text)
    for value in objects_in(inside if isinstance(inside, str) else text):
        if (inner := _unwrapped(value, reply)) and (fitted := _fit(inner, reply)) not in fitting:
            fitting.append(fitted)
    if not fitting:
        raise Unusable(f"it holds no JSON object with the fields {', '.join(_fields(reply))}")
    if len(fitting) > 1:
        raise Unusable("it holds several JSON objects, and only one is wanted")
    try:
        return reply.model_validate(fitting[0])
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3]
        ]
        raise Unusable("; ".join(faults)) from None


def _unwrapped(value: Json, reply: type[BaseModel]) -> Json | None:
    """The object itself, or the one that a tool call or a single key wraps."""
    if any(_meant(name, reply) for name in value):
        return value
    inner = [item for item in map(decoded, value.values()) if isinstance(item, dict)]
    return _unwrapped(inner[0], reply) if len(inner) == 1 and len(value) <= 2 else None


def _fields(shape: type[BaseModel]) -> dict[str, FieldInfo]:
    fields: dict[str, FieldInfo] = {}
    for name, field in shape.model_fields.items():
        alias = field.validation_alias or name
        names = alias.choices if isinstance(alias, AliasChoices) else [alias]
        fields |= {name: field for name in names if isinstance(name, str)}
    return fields


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).casefold()


def _meant(name: str, shape: type[BaseModel]) -> str | None:
    fields = _fields(shape)
    if name in fields:
        return name
    near = [field for field in fields if _plain(field) == _plain(name)]
    # Where other names are welcome, a near miss may be one of those.
    if not near and shape.model_config.get("extra") != "allow":
        near = [field for field in fields if _one_slip(_plain(name), _plain(field))]
    return near[0] if len(near) == 1 else None


def _one_slip(name: str, field: str) -> bool:
    if name.removesuffix("s") == field.removesuffix("s"):
        return True
    return len(field) >= SHORTEST_MISSPELLED and OSA.distance(name, field) == 1


def _fit(value: Any, shape: Any) -> Any:
    origin, options = get_origin(shape), get_args(shape)
    if origin in (Union, UnionType):
        kinds = [option for option in options if option is not type(None)]
        return _fit(value, kinds[0]) if len(kinds) == 1 and value is not None else value
    if origin is list:
        return [_fit(item, options[0]) for item in _as_list(value, of_text=options[0] is str)]
    if origin is dict and isinstance(value := _as_object(value), dict):
        return {name: _fit(item, options[1]) for name, item in value.items()}
    if origin is Literal and isinstance(value, str):
        return next((option for option in options if _plain(str(option)) == _plain(value)), value)
    if isinstance(shape, type) and issubclass(shape, BaseModel):
        return _fit_fields(value, shape) if isinstance(value := _as_object(value), dict) else value
    # Not a float: 12.50 would lose a digit.
    return str(value) if shape is str and type(value) is int else value


def _as_list(value: Any, of_text: bool) -> list[Any]:
    items = decoded(value)
    # One note may well read "[1]".
    if isinstance(items, list) and (not of_text or all(isinstance(item, str) for item in items)):
        return items
    return value if isinstance(value, list) else [] if value == "" else [value]


def _as_object(value: Any) -> Any:
    if isinstance(inside := decoded(value), str):
        raise Unusable(f"a string stands where a JSON object is wanted: {inside[:40]!r}")
    return inside


def _fit_fields(value: Json, shape: type[BaseModel]) -> Json:
    fields, fitted = _fields(shape), {}
    for written, item in value.items():
        name = _meant(written, shape)
        if name is None or (name != written and (name in value or name in fitted)):
            fitted[written] = item
        elif item is not None or fields[name].is_required():
            fitted[name] = _fit(item, fields[name].annotation)
    return fitted
