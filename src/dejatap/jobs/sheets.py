"""CSV as spreadsheets save it, and as they open it without making anything of a cell."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import chardet

from dejatap.errors import InputError
from dejatap.screen import fold

SEPARATORS = ",;\t|"
# A title and a few notes may stand above the header.
HEADER_WITHIN = 10
# What Excel saves in. The fewer there are to tell apart, the shorter a file may be.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030", "cp1252", "cp932", "cp1251")
_SAVE = "Save it as CSV UTF-8."
# A table that was copied out of a chat answer stands between two such lines.
_FENCED = re.compile(r"(?ms)\A(.*?)^[ \t]*```[^`\n]*$(.*?)^[ \t]*```\s*$.*")
_TOTAL = re.compile(r"(?i)(?:(?:grand |sub)?totals?|合计|总计|小计|汇总)[:：]?")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
_NUMBER_OR_DATE = re.compile(r"(?i)\s*(?:[\d.,]+(?:e[-+]?\d+)?|\d{1,4}(?:[-/:]\d{1,4}){1,2})\s*")
# A spreadsheet shows a longer number with an exponent, and drops the zeros at either end.
_SHOWN_AS_IT_IS = re.compile(r"(?=.{1,11}$)(?:0|[1-9][0-9]*)(?:\.[0-9]*[1-9])?")

Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: list[Line]
    """The line that each begins on, and a cell for each heading."""
    separator: str
    encoding: str

    def column(self, name: str) -> int:
        return [_heading(each) for each in self.header].index(_heading(name))


def read_sheet(path: Path, columns: Collection[str]) -> Sheet:
    """The rows under the header that has these columns, in any case and spacing."""
    (text, encoding), separators = _text(path), SEPARATORS
    if declared := re.match(r'(?i)(\n*)"?sep=([^"\n])"?[,;\t ]*(?=\n)', text):
        text, separators = declared[1] + text[declared.end() :], declared[2]
    found = [(each, head) for each in separators if (head := _header(text, each, columns))]
    if not found:
        raise _missing(path, text, separators, columns)
    widest = max(len(header) for _, (_, header) in found)
    errors = []
    # A header of one column fits every separator, so the rows must tell.
    for separator, (line, header) in found:
        try:
            if len(header) == widest:
                _check_header(path, header, columns)
                rows = _rows(path, text, separator, line, header)
                return Sheet(path, header, rows, separator, encoding)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def write_sheet(path: Path, rows: Iterable[Sequence[str]], separator: str = ",") -> None:
    """Replaces the file in one move, so that a kill leaves the old one or the new."""
    draft = path.parent / f".{path.name}.new"
    # Excel takes a file with no mark for the local code page, and splits at tabs only in UTF-16.
    encoding = "utf-16" if separator == "\t" else "utf-8-sig"
    try:
        with draft.open("w", encoding=encoding, errors="replace", newline="") as file:
            writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
            writer.writerows(map(_as_text, row) for row in rows)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise InputError(
            f"Cannot write {path}: {error.strerror}.",
            fix="Close it if a spreadsheet has it open, or name another file with --results.",
        ) from None


def _as_text(cell: str) -> str:
    changed = _NUMBER_OR_DATE.fullmatch(cell) and not _SHOWN_AS_IT_IS.fullmatch(cell)
    return f"'{cell}" if changed or _FORMULA.match(cell) else cell


def _text(path: Path) -> tuple[str, str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.", fix="Check the path.") from None
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path} is a workbook, not CSV.", fix=_SAVE)
    encoding = chardet.detect(data, include_encodings=ENCODINGS)["encoding"] or "utf-8"
    text = data.decode(encoding, "replace")
    if re.search("[\0\ufffd]", text):
        raise InputError(f"The encoding of {path} cannot be told.", fix=_SAVE)
    text = re.sub(r"\r\n?", "\n", text).replace("\ufeff", "").rstrip("\x1a")
    return _without_fence(text), "utf-8" if text.isascii() else encoding


def _without_fence(text: str) -> str:
    """What stands between the ``` lines, on the same line numbers."""
    found = _FENCED.match(text)
    # A fence below the start of a quoted cell is part of that cell.
    if found is None or found[1].count('"') % 2:
        return text
    return "\n" * found[1].count("\n") + found[2]


def _heading(text: str) -> str:
    return re.sub(r"[\s_-]+", "", fold(text))


def _lines(text: str, separator: str, strict: bool = False) -> Iterator[Line]:
    """The rows that are not blank, without the blank cells at their ends."""
    source = io.StringIO(text)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise csv.Error(f"line {line}: {error}") from None


def _top(text: str, separator: str) -> list[Line]:
    return [each for _, each in zip(range(HEADER_WITHIN), _lines(text, separator), strict=False)]


def _header(text: str, separator: str, columns: Collection[str]) -> Line | None:
    wanted = set(map(_heading, columns))
    return next((row for row in _top(text, separator) if wanted <= {*map(_heading, row[1])}), None)


def _missing(path: Path, text: str, separators: str, columns: Collection[str]) -> InputError:
    def absent(cells: list[str]) -> list[str]:
        return [name for name in columns if _heading(name) not in map(_heading, cells)]

    rows = [cells for separator in separators for _, cells in _top(text, separator)]
    if not rows:
        return InputError(f"{path} is empty.", fix="Give it a header, and a row for each task.")
    header = min(rows, key=lambda cells: (len(absent(cells)), -len(cells)))
    return InputError(
        f"{path} has no column {', '.join(absent(header))}. It has: {', '.join(header)[:300]}.",
        fix="Name the column in the file's header as the task does.",
    )


def _check_header(path: Path, header: list[str], columns: Collection[str]) -> None:
    for name in columns:
        if [*map(_heading, header)].count(_heading(name)) > 1:
            raise InputError(f"{path} has two columns named {name}.", fix="Rename one of them.")


def _rows(path: Path, text: str, separator: str, after: int, header: list[str]) -> list[Line]:
    try:
        lines = [each for each in _lines(text, separator, strict=True) if each[0] > after]
    except csv.Error as error:
        raise InputError(
            f"{path}, {error}.", fix='Close the quote, and write a quote within a cell as "".'
        ) from None
    rows = []
    for line, cells in lines:
        if len(cells) > len(header):
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells stand under {len(header)} headings.",
                fix=f"Put quotes around a cell that holds {separator!r}, or add the heading.",
            )
        # Files that were joined repeat their header.
        if cells != header or len(header) == 1:
            rows.append((line, cells + [""] * (len(header) - len(cells))))
    if not rows:
        raise InputError(f"{path} has no rows under its header.", fix="Add a row for each task.")
    line, cells = rows[-1]
    if _TOTAL.fullmatch(next(filter(None, cells))):
        raise InputError(
            f"{path}, line {line}: this looks like a row of totals.",
            fix="Delete it, or move it up if it is meant as a task.",
        )
    return rows
