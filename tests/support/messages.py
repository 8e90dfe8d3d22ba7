"""The source's messages against a catalogue: `python -m tests.support.messages [--update]`.

It lists the messages with no translation. `--update` adds them to the catalogue, empty, for a
translator, and drops those that the source no longer says. An entry flagged `composed` is kept:
it is for a text that code puts together, such as a step's description.

A message is found by its shape, a sentence, or by being handed to something that shows it. So no
message needs marking, and one that is missed only stays in English.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polib
from typer.main import get_command

from dejatap.cli.app import app
from dejatap.language.catalogue import PLACEHOLDER, file_of

SOURCE = Path(__file__).parents[2] / "src" / "dejatap"
# These speak to a model, a program or a programmer.
UNHEARD = (
    *("sim/", "mcp/", "testing/", "runs/export/", "runs/telemetry/", "screen/rendering"),
    *("reasoning/briefing", "reasoning/chat", "reasoning/phone_models/", "reasoning/replies"),
    *("reasoning/writing", "web/shapes", "agent/api", "actions/registry"),
)
SHOWN_BY = {
    "say",
    "translated",
    "said",
    "Misfit",
    "Check",
    "_check",
    "_trial",
    "table",
    "NeedsProgram",
}
SENTENCE = re.compile(r"\s*[A-Z{`“\"(.-].*\b[a-z]{2,}\b.*[.?!…][”\"]?\s*", re.DOTALL)
# Such as "The network is away: {0}".
WITH_A_CAUSE = re.compile(r"[A-Z][a-z]+ [^\n]* [a-z]+: \{\d\}")


def _template(node: ast.AST) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if not isinstance(node, ast.JoinedStr):
        return None
    numbers = iter(range(len(node.values)))
    parts = (
        p.value if isinstance(p, ast.Constant) else f"{{{next(numbers)}}}" for p in node.values
    )
    return "".join(parts)


def _renumbered(line: str) -> str:
    numbers = iter(range(len(line)))
    return PLACEHOLDER.sub(lambda _: f"{{{next(numbers)}}}", line)


def _messages(node: ast.AST, shown: bool, commands: bool) -> Iterator[str]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if commands and isinstance(node, ast.FunctionDef) and node.name in _command_names():
        yield " ".join((ast.get_docstring(node) or "").split())
    if (text := _template(node)) is not None:
        worded = re.search("[A-Za-z]{2}", PLACEHOLDER.sub("", text))
        shaped = (SENTENCE.fullmatch(text) and " " in text) or WITH_A_CAUSE.fullmatch(text)
        if worded and (shown or shaped) and not re.search(r"\(\?|\\d", text):
            yield from map(_renumbered, filter(None, map(str.strip, text.splitlines())))
        return
    if isinstance(node, ast.Call):
        shown = getattr(node.func, "id", getattr(node.func, "attr", "")) in SHOWN_BY
    children = list(ast.iter_child_nodes(node))
    if shown and isinstance(node, ast.Tuple | ast.Subscript) and len(children) == 3:
        # The second is a style, or a key.
        children = children[:1]
    for child in children:
        yield from _messages(child, shown, commands)


@cache
def _command_names() -> set[str]:
    commands = [get_command(app)]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
    return {getattr(command.callback, "__name__", "") for command in commands}


def in_source() -> dict[str, str]:
    """Each message, and the first file that has it."""
    found = {}
    for path in sorted(SOURCE.rglob("*.py")):
        if not (name := path.relative_to(SOURCE).as_posix()).startswith(UNHEARD):
            tree = ast.parse(path.read_text("utf-8"))
            for message in filter(None, _messages(tree, False, name.startswith("cli/"))):
                found.setdefault(message, name)
    page = (SOURCE / "runs/report/page.html").read_text("utf-8")
    return dict.fromkeys(re.findall(r'_\("([^"%]+)"\)', page), "runs/report/page.html") | found


def main() -> None:
    catalogue, found = polib.pofile(str(file_of("zh")), wrapwidth=0), in_source()
    translated = {entry.msgid for entry in catalogue.translated_entries()}
    missing = [message for message in found if message not in translated]
    for message in missing:
        print(f"{found[message]}: {message}")
    print(f"{len(missing)} of {len(found)} messages have no translation.")
    if "--update" in sys.argv:
        entries = {entry.msgid: entry for entry in catalogue}
        composed = [e for e in catalogue if "composed" in e.flags and e.msgid not in found]
        catalogue[:] = [entries.get(each) or polib.POEntry(msgid=each) for each in found] + composed
        catalogue.save()
    sys.exit(bool(missing))


if __name__ == "__main__":
    main()
