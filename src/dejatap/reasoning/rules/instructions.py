"""Reads a task as a list of instructions, all of it or none."""

import re
from dataclasses import dataclass, replace

from dejatap.errors import NeedsModel
from dejatap.language.text import QUOTATION
from dejatap.language.words import Words

USE_A_MODEL = (
    'Set a model (--model or DEJATAP_MODEL), or spell out each step: "open Settings, tap Network, '
    'turn on Wi-Fi". Put quotes around a label or text that is meant word for word.'
)
# Nobody spells out more. Quotations do not count towards a sentence, whose splitting takes time
# that grows with the cube of its length.
WORDS = Words("instructions", re.IGNORECASE)
LONGEST_TASK = 5000
LONGEST_SENTENCE = 200
# While a task is read, a quotation is one private-use character, which no pattern can split.
_FIRST_MARK = 0x100000
_MARK = re.compile("[\U00100000-\U0010ffff]")
OPENING = ("open", "open_or_on")


@dataclass(frozen=True)
class Instruction:
    kind: str
    """One of the kinds of clause in the language packs."""
    name: str = ""
    """An app, or a control's label."""
    text: str = ""
    """A value: what to type, search for, scroll to or add to the cart."""
    direction: str = "down"

    def __str__(self) -> str:
        verb = "open" if self.kind in OPENING else self.kind.replace("_", " ")
        return " ".join([verb, *(f'"{word}"' for word in (self.text, self.name) if word)])


def instructions_in(task: str) -> list[Instruction]:
    reader = _Reader()
    readable = len(task) <= LONGEST_TASK and not _MARK.search(task)
    parts = WORDS.pattern("breaks").split(QUOTATION.sub(reader.hide, task)) if readable else []
    if not readable or any(len(part) > LONGEST_SENTENCE for part in parts):
        raise NeedsModel("The built-in rules cannot read this task.", fix=USE_A_MODEL)
    instructions: list[Instruction] = []
    for part in parts:
        for clause in _clauses(part):
            for instruction in reader.read(clause):
                instructions.append(_with_antecedent(instruction, instructions))
    if not instructions:
        raise NeedsModel("The task spells out no step.", fix=USE_A_MODEL)
    return instructions


def _with_antecedent(instruction: Instruction, before: list[Instruction]) -> Instruction:
    """In "scroll to X, add it to the cart", "it" is X."""
    if instruction.kind == "cart" and not instruction.text and before and before[-1].kind == "show":
        return replace(instruction, text=before[-1].text)
    return instruction


def _bare(clause: str) -> str:
    clause = " ".join(clause.split())
    while (shorter := WORDS.pattern("filler").sub("", clause).strip()) != clause:
        clause = shorter
    return clause


def _match(clause: str) -> tuple[str, re.Match[str]] | None:
    matches = (
        (kind, re.fullmatch(form, clause, re.IGNORECASE))
        for each in WORDS.listed("clauses")
        for kind, form in each.items()
    )
    return next(((kind, match) for kind, match in matches if match), None)


def _clauses(part: str) -> list[str]:
    rest, clauses = _bare(part), []
    while split := _first_join(rest):
        clause, rest = split
        clauses.append(clause)
    return [*clauses, rest] if rest else clauses


def _first_join(part: str) -> tuple[str, str] | None:
    for join in WORDS.pattern("joins").finditer(part):
        left, right = _bare(part[: join.start()]), _bare(part[join.end() :])
        # Only in Chinese does a mere space part two clauses.
        if (join[0] != " " or not right[:1].isascii()) and _match(left) and _match(right):
            return left, right
    return None


class _Reader:
    def __init__(self) -> None:
        self._quotations: list[str] = []

    def hide(self, quotation: re.Match[str]) -> str:
        self._quotations.append(quotation[0][1:-1])
        return chr(_FIRST_MARK + len(self._quotations) - 1)

    def read(self, clause: str) -> list[Instruction]:
        matched = _match(clause)
        if matched is None:
            raise self._refusal(clause, "is not a step that the built-in rules know")
        kind, match = matched
        said = {group: words.strip() for group, words in match.groupdict("").items()}
        app, name, text = (said.get(group, "") for group in ("app", "name", "text"))
        judged = any(WORDS.pattern("judgment").search(words) for words in (app, name, text))
        if judged or (kind in ("search", "type") and WORDS.pattern("not_a_value").search(text)):
            raise self._refusal(clause, "takes judgment, which the built-in rules lack")
        instruction = Instruction(
            "open" if kind == "in" else kind,
            self._label(name),
            self._shown(text),
            _direction(said.get("way", "")),
        )
        return [Instruction("open", self._label(app)), instruction] if app else [instruction]

    def _label(self, words: str) -> str:
        bare = WORDS.pattern("around").sub("", words).strip()
        return self._shown(bare if _MARK.fullmatch(bare) else words)

    def _shown(self, words: str) -> str:
        return _MARK.sub(lambda mark: self._quotations[ord(mark[0]) - _FIRST_MARK], words)

    def _refusal(self, clause: str, why: str) -> NeedsModel:
        return NeedsModel(f'This task needs a model: "{self._shown(clause)}" {why}.', USE_A_MODEL)


def _direction(word: str) -> str:
    ways = (lists["ways"].get(word.lower()) for lists in WORDS.languages.values())
    return next(filter(None, ways), "down")
