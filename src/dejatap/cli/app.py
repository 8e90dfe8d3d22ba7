"""The commands. Each imports what it needs when it runs, so that `--help` is quick."""

from importlib.metadata import version
from typing import Annotated

import typer

from dejatap.cli import (
    demo,
    fleet,
    mcp,
    memory,
    phones,
    running,
    runs,
    schedule,
    serve,
    setup,
    skills,
    store,
)

app = typer.Typer(
    help="Operate an Android phone from a task in Chinese or English. "
    "Explore once, then go straight there.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    demo.demo,
    setup.setup,
    running.run,
    running.resume,
    running.loop,
    running.teach,
    serve.serve,
    mcp.mcp,
    phones.screen,
    phones.devices,
    phones.doctor,
    phones.sim,
):
    app.command()(command)
app.add_typer(runs.app, name="runs")
app.add_typer(schedule.app, name="schedule")
app.add_typer(skills.app, name="skills")
app.add_typer(memory.app, name="memory")
app.add_typer(store.app, name="store")
app.add_typer(fleet.app, name="fleet")


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"dejatap {version('dejatap')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
