"""Skills as YAML files."""

import contextlib
import difflib
import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dejatap.devices.protocol import Key
from dejatap.errors import InputError
from dejatap.screen import Locator
from dejatap.settings import read_text
from dejatap.skills.skill import FORMAT, Flaw, Skill
from dejatap.skills.steps import Sign, Step

# The deepest learned skill, a picture in a step in a for_each, nests 8 levels.
MAX_DEPTH = 30
FIX = "See docs/skills.md for the format."

Where = tuple[str | int, ...]


def load_skills(path: str | Path) -> list[Skill]:
    return parse_skills(read_text(Path(path)), str(path))


def parse_skills(text: str, source: str = "") -> list[Skill]:
    """The skills in a text: one, a list of them, or several divided by `---`."""
    source = source or "The skill"
    try:
        _refuse_the_unsafe(text, source)
        documents = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise _not_yaml(error, text, source) from None
    nodes = [
        node
        for document in documents
        for node in (document.value if isinstance(document, yaml.SequenceNode) else [document])
        if not _is_empty(node)
    ]
    if not nodes:
        raise InputError(f"{source} holds no skill.", fix=FIX)
    return [_Reading(source).skill(node) for node in nodes]


def dump_skill(skill: Skill) -> str:
    data = {"format": skill.format, **skill.model_dump(mode="json", exclude_defaults=True)}
    root = yaml.representer.SafeRepresenter(sort_keys=False).represent_data(data)
    _lay_out(root, ())
    text: str = yaml.serialize(root, Dumper=_Indented, allow_unicode=True, width=sys.maxsize)
    return text


class _Indented(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _lay_out(node: yaml.Node, where: tuple[str, ...]) -> None:
    """A line for each key of a step, as people write them."""
    if isinstance(node, yaml.ScalarNode):
        if where == ("program",) and "\n" in node.value:
            node.style = "|"
        elif not node.value.isprintable() or "{" in node.value:
            node.style = '"'
    elif isinstance(node, yaml.CollectionNode):
        node.flow_style = where not in _BLOCKS
        for child in node.value:
            if isinstance(node, yaml.MappingNode):
                _lay_out(child[0], where)
                _lay_out(child[1], (*where, child[0].value))
            else:
                _lay_out(child, where)


_BLOCKS = {
    (),
    ("says",),
    ("slots",),
    ("steps",),
    ("steps", "for_each"),
    ("steps", "for_each", "steps"),
    ("done_when",),
    ("controls",),
    ("states",),
    ("pages",),
    ("row_pages",),
}


def _refuse_the_unsafe(text: str, source: str) -> None:
    """Looks at the stream of events, before anything is built from it."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            problem = "aliases (*name) are not allowed"
        elif getattr(event, "tag", None):
            problem = "tags (!name) are not allowed"
        elif depth > MAX_DEPTH:
            problem = f"nested more than {MAX_DEPTH} levels deep"
        else:
            continue
        line = event.start_mark.line if event.start_mark else 0
        raise InputError(
            f"{source}, line {line + 1}: {problem}.",
            fix="Write the value out, in quotes if it starts with * or !.",
        )


def _not_yaml(error: yaml.YAMLError, text: str, source: str) -> InputError:
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line, problem = error.problem_mark.line, str(error.problem)
        if error.context_mark and error.context_mark.line != line:
            problem += f" ({error.context}, from line {error.context_mark.line + 1})"
    else:
        line = text.count("\n", 0, getattr(error, "position", 0))
        problem = "a control character"
    fix = next(
        (fix for shape, fix in _PASTED.items() if re.search(shape, text, re.MULTILINE)),
        "Indent with spaces, put a space after each colon, and quote text that holds { or :.",
    )
    return InputError(f"{source}, line {line + 1}: not valid YAML: {problem}.", fix=fix)


# What text from a web page, a chat or a Chinese keyboard brings along.
_PASTED = {
    r"^```": "Remove the ``` lines around it.",
    r"(^[ -]*|:)[\u00a0\u3000]": "Replace its no-break or full-width spaces with plain ones.",
    r"^[ -]*[a-z_]+：": "Put a plain colon and a space after each key, not a full-width colon.",
}


def _is_empty(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.value and not node.style


class _Reading:
    """One skill's nodes as plain data, in which scalars are text, and the line of each field."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.lines: dict[Where, int] = {}

    def skill(self, node: yaml.Node) -> Skill:
        data = self.data(node, ())
        if not isinstance(data, dict):
            raise self.error((), "a skill starts with lines such as `format: 1` and `name: ...`")
        self.check_format(data.get("format"))
        try:
            skill = Skill.model_validate(data)
        except ValidationError as error:
            # A misspelt key also leaves one missing; the misspelling is the cause.
            first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
            raise self.error(*_explained(first)) from None
        for index, step in enumerate(skill.steps):
            if odd := [s.press for s in step.walk() if s.press not in (None, *get_args(Key))]:
                problem = f"has no key {odd[0]}; the keys are {', '.join(get_args(Key))}"
                raise self.error(("steps", index, "press"), problem)
        if not (skill.done_when or skill.goals or skill.program):
            raise self.error(("done_when",), "is missing; say what the screen shows at the end")
        return skill

    def check_format(self, given: object) -> None:
        if given is None:
            raise self.error(("format",), "is missing; start with `format: 1`, or 2 for a program")
        if re.fullmatch(r"[0-9]{1,9}", str(given)) and int(str(given)) > FORMAT:
            raise self.error(
                ("format",),
                f"is {given}, and this release reads format {FORMAT}",
                fix="Upgrade dejatap to use this skill.",
            )

    def data(self, node: yaml.Node, where: Where) -> Any:
        self.lines.setdefault(where, node.start_mark.line + 1)
        if isinstance(node, yaml.SequenceNode):
            return [self.data(item, (*where, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            if node.flow_style and len(node.value) == 1 and _is_empty(node.value[0][1]):
                # YAML takes a slot without quotes, {query}, for a mapping.
                return f"{{{self.text(node.value[0][0], where)}}}"
            return dict(self.fields(node, where))
        if "args" in where and isinstance(node, yaml.ScalarNode) and not node.style:
            with contextlib.suppress(ValueError, RecursionError):
                if json.dumps(json.loads(node.value), allow_nan=False) == node.value:
                    return json.loads(node.value)
        return self.text(node, where)

    def text(self, node: yaml.Node, where: Where) -> str:
        """JSON writes an emoji as two escapes, which YAML leaves as two halves."""
        try:
            return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeDecodeError:
            raise self.error(where, "has a \\u escape that is only half a character") from None

    def fields(self, node: yaml.MappingNode, where: Where) -> Iterator[tuple[str, Any]]:
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(where, "has a key that is not text; quote text that holds {")
            name = self.text(key, where)
            field = (*where, name)
            twice = field in self.lines
            self.lines[field] = key.start_mark.line + 1
            if twice:
                raise self.error(field, "is given twice")
            if not _is_empty(value):
                yield name, self.data(value, field)
            elif where == ("slots",):
                yield name, {}
            elif where:
                raise self.error(field, "has no value; quote text that holds a comma or #")

    def error(self, where: Where, problem: str, fix: str = FIX) -> InputError:
        known = next(where[:n] for n in range(len(where), -1, -1) if where[:n] in self.lines)
        field = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in where)
        said = f"{field.removeprefix('.')} {problem}".strip()
        return InputError(f"{self.source}, line {self.lines[known]}: {said}.", fix=fix)


_PROBLEMS = {
    "missing": "is missing",
    "too_short": "is empty",
    "string_too_short": "is empty",
    "string_type": "must be text",
    "list_type": "must be a list, with a dash before each item",
    "dict_type": "must be keys with values",
    "model_type": "must be keys with values, such as {text: Search}",
}


def _explained(error: ErrorDetails) -> tuple[Where, str]:
    where = tuple(part for part in error["loc"] if part != "[key]")
    cause = error.get("ctx", {}).get("error")
    if cause is not None:
        return (cause.where if isinstance(cause, Flaw) else where), str(cause)
    if error["type"] == "extra_forbidden":
        key = str(where[-1])
        known = {name for model in (Skill, Step, Sign, Locator) for name in model.model_fields}
        near = difflib.get_close_matches(key.lower(), sorted(known - {key}), n=1, cutoff=0.75)
        return where, "is not a key here" + (f"; perhaps {near[0]} is meant" if near else "")
    message = error["msg"].removeprefix("Input ").removeprefix("String ")
    return where, _PROBLEMS.get(error["type"], message)
