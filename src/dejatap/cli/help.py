"""The commands with their help, and their complaints about usage, in the user's language."""

import sys
from typing import Any, NoReturn

import typer
from typer import rich_utils

from dejatap.cli.output import say, translated

_HEADINGS = (
    *("ARGUMENTS_PANEL_TITLE", "OPTIONS_PANEL_TITLE", "COMMANDS_PANEL_TITLE"),
    *("DEFAULT_STRING", "REQUIRED_LONG_STRING"),
)


def run_translated(app: typer.Typer, words: list[str]) -> NoReturn:
    english = {name: getattr(rich_utils, name) for name in _HEADINGS}
    root: Any = typer.main.get_command(app)
    commands = [root]
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        asking = command.get_help_option(command.context_class(command))
        for part in (part for part in (command, asking, *command.params) if part.help):
            part.help = translated(" ".join(part.help.split()))
    try:
        vars(rich_utils).update({name: translated(text) for name, text in english.items()})
        sys.exit(root(words, prog_name="dejatap", standalone_mode=False) or 0)
    except typer.Abort:
        sys.exit(1)
    except typer.TyperException as error:
        if message := error.format_message():
            say(("Error: ", "bold red"), message, aside=True)
            say("Add --help to see what it takes.", aside=True)
        sys.exit(error.exit_code)
    finally:
        vars(rich_utils).update(english)
