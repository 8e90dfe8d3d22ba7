"""Printing. Text from a screen or a model is never markup, and never moves the cursor."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table
from rich.text import Text

from dejatap.errors import DejatapError, InputError
from dejatap.language.catalogue import Catalogue, catalogue_for

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
Piece = str | tuple[str, str] | Text
"""A message, one with its style, or `plain` text, which is not ours and is not translated."""


@cache
def catalogue() -> Catalogue:
    from dejatap.settings import Settings

    try:
        return catalogue_for(Settings.load().language)
    except DejatapError:
        return catalogue_for("auto")


def translated(message: str) -> str:
    return catalogue().translate(message)


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\ufffd", text), style)


def say(*pieces: Piece, aside: bool = False) -> None:
    """One line. An aside goes to standard error."""
    styled = [(piece, "") if isinstance(piece, str) else piece for piece in pieces]
    parts = [p if isinstance(p, Text) else plain(translated(p[0]), p[1]) for p in styled]
    Console(stderr=aside, soft_wrap=True).print(Text.assemble(*parts))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """The first column is a name to be copied, so it is never cut."""
    grid = Table(*map(translated, headings), box=None, pad_edge=False, header_style="bold")
    for row in rows:
        grid.add_row(*(plain(str(cell)) for cell in row))
    if not grid.row_count:
        return say(empty)
    for column in grid.columns:
        column.overflow = "fold"
    grid.columns[0].no_wrap = True
    Console(width=None if sys.stdout.isatty() else 400).print(grid)
    return None


def as_json(value: Any) -> None:
    from pydantic_core import to_jsonable_python

    unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    print(json.dumps(to_jsonable_python(value), ensure_ascii=not unicode), flush=True)


def write(text: str, path: Path | None, make_folder: bool = False) -> None:
    """A file's content, as UTF-8 whatever the console's encoding, to that file or to the output."""
    if path is None:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
        return
    try:
        if make_folder:
            path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.", fix="Check the path.") from None


def complain(error: DejatapError, as_json: bool) -> None:
    say(("Error: ", "bold red"), error.message, aside=True)
    if error.fix:
        say(error.fix, aside=True)
    if as_json:
        print(json.dumps({"error": error.message, "fix": error.fix}), flush=True)
