"""`dejatap memory`: lessons, app maps and preferences."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from dejatap.cli import flags, output
from dejatap.cli.output import say
from dejatap.errors import InputError

if TYPE_CHECKING:
    from dejatap.memory import Memory

app = typer.Typer(help="Lessons, app maps and preferences.", no_args_is_help=True)


def remembered() -> "Memory":
    from dejatap.memory import Memory
    from dejatap.settings import Settings

    return Memory.open(Settings.load())


def _entries(memory: "Memory") -> list[dict[str, str]]:
    preferences = [(each.id, "preference", "", each.text) for each in memory.preferences.all()]
    lessons = [(each.id, "lesson", each.app, each.text) for each in memory.lessons.all()]
    maps = [
        (
            each.app,
            "map",
            each.app,
            f"{len(each.screens)} screens, {len(each.ways)} ways, {len(each.popups)} pop-ups",
        )
        for each in memory.maps.all()
    ]
    controls = [
        (each.id, "control", each.app, f"{each.control}: {each.does}, says the {each.by}")
        for each in memory.controls.all()
    ]
    names = ("id", "kind", "app", "text")
    return [dict(zip(names, row, strict=True)) for row in preferences + lessons + maps + controls]


@app.command("list")
def list_(as_json: flags.Json = False) -> None:
    """List them, and the controls that have been settled."""
    with remembered() as memory:
        entries = _entries(memory)
    if as_json:
        return output.as_json(entries)
    rows = [list(entry.values()) for entry in entries]
    return output.table(("id", "kind", "app", "text"), rows, "Nothing is remembered yet.")


@app.command()
def add(
    text: Annotated[str, Argument(help="Such as: my address is the office one.")],
    lesson: Annotated[bool, Option("--lesson", help="It is a lesson, not a preference.")] = False,
    package: Annotated[str, Option("--app", help="The package that a lesson is about.")] = "",
    popup: Annotated[
        str | None,
        Option(metavar="DUMP", help="Add this pop-up to its app's map; TEXT is what closes it."),
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """State a preference, write a lesson, or add a pop-up to an app map."""
    from dejatap.screen import Screen

    with remembered() as memory:
        if popup:
            added = memory.maps.add_popup(Screen.load(popup), text)
        elif lesson or package:
            added = memory.lessons.add(text, app=package, written=True).id
        else:
            added = memory.preferences.add(text).id
    if as_json:
        output.as_json({"id": added})
    else:
        say(f"Added {added}.")


@app.command()
def forget(id_: Annotated[str, Argument(metavar="ID", help="As `memory list` shows it.")]) -> None:
    """Forget a lesson, a preference, an app's map or a settled control."""
    with remembered() as memory:
        kind = next((entry["kind"] for entry in _entries(memory) if entry["id"] == id_), None)
        if kind is None:
            raise InputError(f"Nothing has the id {id_}.", fix="See `dejatap memory list`.")
        forgets = {
            "lesson": memory.lessons.forget,
            "preference": memory.preferences.forget,
            "map": memory.maps.forget,
            "control": memory.controls.forget,
        }
        forgets[kind](id_)
    say(f"Forgot the {kind} {id_}.")
