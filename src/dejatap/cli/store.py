"""`dejatap store`: where skills and runs are kept."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from dejatap.cli import flags, output
from dejatap.cli.output import say

app = typer.Typer(help="Move skills and runs to a shared store.", no_args_is_help=True)


@app.command()
def copy(
    folder: Annotated[
        Path | None, typer.Argument(help="The local store. By default, DEJATAP_HOME.")
    ] = None,
    as_json: flags.Json = False,
) -> None:
    """Copy a local store into the Postgres of DEJATAP_STORE. It is safe to run again."""
    from dejatap.cli.copying import copy_store
    from dejatap.settings import Settings

    things = copy_store(Settings.load(home=folder))
    if as_json:
        return output.as_json([asdict(each) for each in things])
    counts = Counter[tuple[str, str]]((each.kind, each.outcome) for each in things)
    outcomes = ("copied", "unchanged", "differs")
    output.table(
        ("kind", *outcomes),
        [
            (kind, *(counts[kind, outcome] for outcome in outcomes))
            for kind in dict.fromkeys(each.kind for each in things)
        ],
        "The local store is empty.",
    )
    for each in things:
        if each.note:
            say((f"{each.kind} {each.name}: ", "bold yellow"), each.note)
    return None
