"""Finds the JSON in a model's words. A repair changes spelling, never content."""

import json
import re
from typing import Any

Json = dict[str, Any]

_THOUGHT = r"(?:think|thinking|reasoning)"
_LANDMARK = re.compile(
    rf"(?P<open><{_THOUGHT}>)|(?P<close></{_THOUGHT}>)"
    r"""|(?P<object>\{(?=\s*(?:["'“]|\w+\s*:|$)))|(?P<stray>"\s*\]?\s*\})"""
)
_THOUGHT_END = re.compile(rf"</{_THOUGHT}>")
_TOKEN = re.compile(r"""\s*("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|[\w.+-]+|[{}\[\]:,])""", re.S)
_GOES_ON = re.compile(r"""\s*,\s*(?:["']|$)""")
_MARKED = re.compile(r"(?:```\w*|<answer>|<tool_call>|<\|begin_of_box\|>)[\s\[]*$")
_PYTHON = {"True": "true", "False": "false", "None": "null"}
# No reply nests this deep, and Python's stack ends not far beyond.
DEEPEST = 40
_BROKEN = "its JSON is broken or unfinished; a quote inside a string needs a backslash"


class Unusable(Exception):
    """Why a reply cannot be used, in words that the model can act on."""


def objects_in(text: str) -> list[Json]:
    """The whole objects outside the model's thinking; only the marked ones, if any is marked."""
    found: list[tuple[Json, bool]] = []
    at = 0
    while mark := _LANDMARK.search(text, at):
        at = mark.end()
        if mark["close"]:
            # Some servers put the opening tag in the prompt, so all before this was thought.
            found.clear()
        elif mark["open"]:
            at = _after_thought(text, at, "it ended while still thinking")
        elif mark["object"] and (read := _object_at(text, mark.start())):
            marked = _MARKED.search(text[max(0, mark.start() - 40) : mark.start()])
            found.append((read[0], bool(marked)))
            at = read[1]
        elif mark["object"] or found:
            # What lies inside or before a break is a fragment, however whole it looks.
            at = _after_thought(text, at, _BROKEN)
            found.clear()
    return [value for value, marked in found if marked] or [value for value, _ in found]


def decoded(value: Any) -> Any:
    """What a string holds, if all of it is one JSON value. Some models encode a part twice."""
    if not isinstance(value, str):
        return value
    wrapped = f'{{"value": {value}}}'
    found, end = _object_at(wrapped, 0) or ({}, 0)
    return found["value"] if len(found) == 1 and end == len(wrapped) else value


def without_thoughts(text: str) -> tuple[str, str]:
    """The thinking that a reply opens with, and the rest."""
    if end := _THOUGHT_END.search(text):
        return re.sub(rf"<{_THOUGHT}>", "", text[: end.start()]).strip(), text[end.end() :].strip()
    if re.match(rf"\s*<{_THOUGHT}>", text):
        raise Unusable("it ended while still thinking")
    return "", text.strip()


def _after_thought(text: str, at: int, otherwise: str) -> int:
    if end := _THOUGHT_END.search(text, at):
        return end.end()
    raise Unusable(otherwise)


def _object_at(text: str, at: int) -> tuple[Json, int] | None:
    tokens: list[str] = []
    depth = 0
    while depth <= DEEPEST and (match := _TOKEN.match(text, at)):
        token, at = match[1], match.end()
        if token in ("}", "]") and tokens[-1] == ",":
            tokens.pop()
        if token == ":" and tokens[-1].isidentifier():
            tokens[-1] = f'"{tokens[-1]}"'
        tokens.append(_as_json(token))
        depth += (token in ("{", "[")) - (token in ("}", "]"))
        if depth == 0:
            value = None if _GOES_ON.match(text, at) else _load(" ".join(tokens))
            return None if value is None else (value, at)
    return None


def _as_json(token: str) -> str:
    if token[0] not in "'\"":
        return _PYTHON.get(token, token)
    swaps = {"\\'": "'", '"': '\\"'}
    inside = re.sub(r'\\.|"', lambda found: swaps.get(found[0], found[0]), token[1:-1], flags=re.S)
    return f'"{inside}"'


def _load(text: str) -> Json | None:
    try:
        value: Json = json.loads(text, strict=False, object_pairs_hook=_without_clashes)
        # Refuses NaN, and half of a surrogate pair, which no file or phone would take.
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return None
    return value


def _without_clashes(pairs: list[tuple[str, Any]]) -> Json:
    value = dict(pairs)
    if any(value[name] != item for name, item in pairs):
        raise ValueError("one name with two values")
    return value
