"""Secrets reach the phone as their values, and everything else as placeholders."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from html.entities import codepoint2name

from lxml import etree

from dejatap import settings
from dejatap.actions.sensitive import CARD, is_card
from dejatap.errors import InputError
from dejatap.screen import Bounds, Element, Screen

_NAME = re.compile(r"[\w.-]+")
_PLACEHOLDER = re.compile(r"\{secret:([\w.-]+)\}")
# What wrapping, grouping ("6222 0210") or an escaped line end may put between two characters.
_GAP = r"(?:[\s·‐-―-]|\\[nr]|&#1[03];|[\u200b\u00ad]){0,12}"
_LINE_END = r"(?:\r?\n|(?:\\r)?\\n|&#10;)?"
# A shorter value, such as a PIN, also occurs by chance inside prices, dates and order numbers.
# Redacting those would garble the screen and give the value away, so it must stand alone.
LONG_SECRET = 6
SHORTEST_GROUPED = 4


class Secrets:
    """The values that a run may type and must never show."""

    def __init__(self, values: Mapping[str, str] | None = None) -> None:
        self._values: dict[str, str] = {}
        self._names: dict[str, str] = {}  # by value, so a replaced one stays hidden
        self._finder: tuple[re.Pattern[str], list[str]] | None = None
        for name, value in (values or {}).items():
            self.add(name, value)

    @classmethod
    def from_environment(cls, names: Iterable[str]) -> "Secrets":
        """The variables of these names, from the environment or else from `.env`."""
        secrets = cls()
        for name in names:
            _check_name(name)
            value = os.environ.get(name) or settings.dotenv().get(name)
            if not value:
                raise InputError(
                    f"The secret {name} is not set.",
                    fix=f"Set {name} in the environment or in .env.",
                )
            secrets.add(name, value)
        return secrets

    def add(self, name: str, value: str) -> str:
        """Keeps a value, and returns the placeholder that stands for it."""
        _check_name(name)
        if not value.strip():
            raise InputError(f"The secret {name} is empty.", fix="Give it a value.")
        self._values[name] = value
        self._names[value] = name
        values = sorted(self._names, key=len, reverse=True)
        spellings = "".join(f"|({_spellings(value)})" for value in values)
        # Placeholders are matched first, so that a value inside a name is left alone.
        known = "|".join(re.escape(placeholder) for placeholder in self.placeholders)
        self._finder = (
            re.compile(f"(?:{known}){spellings}"),
            [_placeholder(self._names[value]) for value in values],
        )
        return _placeholder(name)

    @property
    def placeholders(self) -> list[str]:
        return [_placeholder(name) for name in self._values]

    def __repr__(self) -> str:
        return f"Secrets({', '.join(self._values)})"

    def reveal(self, text: str) -> str:
        """The text as the phone gets it. A placeholder is never typed as it stands."""

        def value(match: re.Match[str]) -> str:
            if match[1] not in self._values:
                raise InputError(
                    f"The secret {match[1]} was not given to this run.",
                    fix=f"Set it in the environment. A new run also needs --secret {match[1]}.",
                )
            return self._values[match[1]]

        return _PLACEHOLDER.sub(value, text)

    def redact(self, text: str) -> str:
        """The text with a placeholder for each value, however it is escaped or wrapped."""
        if self._finder is None:
            return text
        pattern, placeholders = self._finder
        return pattern.sub(
            lambda match: placeholders[match.lastindex - 1] if match.lastindex else match[0], text
        )

    def redact_screen(self, screen: Screen) -> Screen:
        if self._finder is None:
            return screen
        if self.redact(screen.xml) != screen.xml:
            screen = screen.rewrite(self.redact)
        return self._across_views(screen)

    def _across_views(self, screen: Screen) -> Screen:
        """A code may stand in six boxes, and a card's number in four. A pad's keys are no echo."""
        shown = [e for e in screen.elements if e.text and (e.editable or not _is_key(e))]
        hidden: dict[tuple[str, str], str] = {}
        for value, name in self._names.items():
            whole = _tight(value)
            for start in range(len(shown)):
                run, said = [], ""
                for element in shown[start : start + len(whole) * 2]:
                    run.append(element)
                    if not whole.startswith(said := said + _tight(element.text)) or said == whole:
                        break
                if said == whole and len(run) > 1 and _tight(run[0].text):
                    marks = [_placeholder(name), *"•" * (len(run) - 1)]
                    hidden |= {_mark(e): mark for e, mark in zip(run, marks, strict=True)}
        if not hidden:
            return screen
        tree = etree.fromstring(screen.xml.encode())
        for node in tree.iter("node"):
            if mark := hidden.get((node.get("text", ""), node.get("bounds", ""))):
                node.set("text", mark)
        return Screen.parse(etree.tostring(tree))

    def areas(self, screen: Screen) -> list[Bounds]:
        """Where a redacted screen shows a secret: what to blank in its screenshot."""
        if not self._values:
            return []
        return [
            element.bounds
            for element in screen.elements
            if element.password
            or element.text == "•"
            or _PLACEHOLDER.search(f"{element.text} {element.description} {element.hint}")
        ]


def _is_key(element: Element) -> bool:
    return any(
        one.tappable and one.label == element.label for one in (element, *element.ancestors(1))
    )


def _tight(text: str) -> str:
    return re.sub(r"[\s-]", "", text).casefold()


def _mark(element: Element) -> tuple[str, str]:
    return element.text, "[{},{}][{},{}]".format(*element.bounds)


def _placeholder(name: str) -> str:
    return f"{{secret:{name}}}"


def _check_name(name: str) -> None:
    # The name is not repeated: a wrong one is often NAME=VALUE, or the value itself.
    if not _NAME.fullmatch(name):
        raise InputError(
            "A secret's name may hold only letters, digits, dots, dashes and underscores.",
            fix="Pass the name of an environment variable, not its value.",
        )


def _spellings(value: str) -> str:
    """A pattern for the value with any of its characters escaped, and its lines broken."""
    value = value.strip()
    if re.fullmatch(r"[0-9A-Za-z]{2,}(?:[ -][0-9A-Za-z]{2,})+", value):
        # An app may group it otherwise, or not at all.
        return f"{_in_any_layout(value)}|{_in_any_layout(re.sub('[ -]', '', value))}"
    return _in_any_layout(value)


def _in_any_layout(value: str) -> str:
    if len(value) >= LONG_SECRET:
        return _GAP.join(_escapes(character) for character in value)
    pattern = f"{_LINE_END}{'[ -]?' * (len(value) >= SHORTEST_GROUPED)}".join(
        _escapes(character) for character in value
    )
    if not value.isascii() or not value.isalnum():
        return pattern
    kind = "[0-9]" if value.isdigit() else "[0-9A-Za-z]"
    after_escape = r"(?<=%[0-9A-Fa-f]{2})|(?<=\\u[0-9A-Fa-f]{4})|(?<=\\[nrt])"
    return f"(?:(?<!{kind})|{after_escape}){pattern}(?!{kind})"


def _escapes(character: str) -> str:
    if character.isascii() and character.isalnum():
        return f"(?i:{character})"
    code = ord(character)
    units = character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    forms = [
        character,
        json.dumps(character)[1:-1],
        "\\" + character,
        "".join(f"\\u{unit}" for unit in units),
        "".join(f"%{byte:02x}" for byte in character.encode("utf-8", "surrogatepass")),
        "".join(f"&#{int(unit, 16)};" for unit in units),
        f"&#{code};",
        f"&#x{code:x};",
    ]
    if name := {**codepoint2name, ord("'"): "apos"}.get(code):
        forms.append(f"&{name};")
    if character == " ":
        forms += ["+", "\n", ""]
    if len(units) > 1:
        forms.append("..")  # how uiautomator2 dumps an emoji
    escaped = "|".join(re.escape(form) for form in sorted(dict.fromkeys(forms), key=len)[::-1])
    return f"(?i:{escaped})"


_PERSONAL = {
    "[id]": (
        r"(?<![0-9A-Za-z])(?:"
        r"[1-9]\d{5} ?(?:19|20)\d\d[01]\d[0-3]\d ?\d{3}[\dXx]"
        r"|\d{3}-\d\d-\d{4}"
        r"|[A-Z]{2}\d\d(?: ?[0-9A-Z]{4}){3,7}(?: ?[0-9A-Z]{1,3})?"
        r")(?![0-9A-Za-z])"
    ),
    "[mail]": r"(?a)(?<![\w.%+-])[\w.%+-]+@[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}",
    "[phone]": (
        r"(?<![0-9A-Za-z.])(?:"
        r"\+\d{1,3}(?:[ ()-]{0,2}\d){7,12}"
        r"|(?:86[ -]?)?1[3-9]\d[ -]?[\d*]{4}[ -]?\d{4}"
        r"|0\d{2,3}[ -]\d{3,4} ?\d{4}"
        r"|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
        r"|8 ?\(?\d{3}\)? ?\d{3}-\d\d-\d\d"
        r"|[6-9]\d{4} ?\d{5}"
        r")(?![0-9A-Za-z])"
    ),
    "[address]": (
        r"(?:[一-鿿]{2,8}?(?:省|市|区|县|镇|乡|街道) ?){0,4}"
        r"[一-鿿0-9]{1,10}?(?:路|街|大道|巷|弄|胡同|村|小区|花园|公寓|大厦)"
        r" ?\d+ ?(?:号院?|弄|栋|幢)"
        r"(?: ?[一-鿿]{0,8}?[A-Za-z0-9-]+ ?"
        r"(?:号楼|号|栋|幢|座|单元|楼|层|室))*(?:\d{3,4})?"
        r"|(?:[一-鿿]{2,8}?(?:省|市) ?){1,2}[一-鿿]{1,6}?(?:区|县) ?[一-鿿0-9]{2,30}"
        r"|\b\d{1,5}[A-Za-z]?,? (?:[A-Z0-9][A-Za-z0-9.']* ){1,4}"
        r"(?:Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Lane|Ln|Drive|Dr|Way|Court|Ct|Terrace)\b"
        r"(?:\.?,? (?:Apt|Apartment|Suite|Unit|Flat)\.? ?\w+)?"
        r"(?:, [A-Z][A-Za-z ]{1,24}, [A-Z]{2} \d{5})?"
        r"|\b(?:ул\.|улица|проспект|пр-т) ?[\w -]{2,30}, ?(?:д\. ?)?\d+\w*"
    ),
}


def mask_personal(text: str) -> str:
    """The text without its card, ID and phone numbers, mail addresses and street addresses."""
    text = CARD.sub(lambda found: "[card]" if is_card(found[0]) else found[0], text)
    for mask, pattern in _PERSONAL.items():
        text = re.sub(pattern, mask, text)
    return text
