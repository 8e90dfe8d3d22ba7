"""`dejatap runs`: what was done, and when."""

import json
import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from dejatap.cli import flags, output
from dejatap.cli.output import say
from dejatap.cli.running import opened

app = typer.Typer(help="Look at past runs.", no_args_is_help=True)


@app.command("list")
def list_(
    limit: Annotated[int, Option(min=1, help="How many, the newest first.")] = 50,
    as_json: flags.Json = False,
) -> None:
    """List the latest runs."""
    with opened() as runner:
        runner.archive.expire()
        runs = runner.archive.list(limit)
    if as_json:
        return output.as_json(
            [json.loads(each.result.summary()) | {"status": each.status} for each in runs]
        )
    return output.table(
        ("run", "status", "started", "steps", "calls", "task"),
        [
            (
                each.result.run,
                output.translated(each.status),
                time.strftime("%Y-%m-%d %H:%M", time.localtime(each.started)),
                each.result.steps.explored + each.result.steps.replayed,
                each.result.model_calls,
                each.result.task,
            )
            for each in runs
        ],
        "No runs yet. Start one with `dejatap run TASK`.",
    )


@app.command()
def show(run: flags.RunId, as_json: flags.Json = False) -> None:
    """Show a run's steps and how it ended."""
    from dejatap.cli.live import line_of, show_result

    with opened() as runner:
        runner.archive.expire()
        journal = runner.archive.open(run)
        result = journal.result()
    if as_json:
        return output.as_json(result)
    for event in journal.events:
        if line := line_of(journal, event):
            say(*line)
    return show_result(result, journal)


@app.command()
def report(
    run: flags.RunId,
    file: Annotated[
        Path | None, Option("--output", metavar="FILE", help="Else dejatap-RUN.html, here.")
    ] = None,
    unmasked: flags.Unmasked = False,
    as_json: flags.Json = False,
) -> None:
    """Write a run as one HTML file, with its steps and screenshots, and print its path."""
    from dejatap.runs.report import report_html

    with opened() as runner:
        page = report_html(runner.archive.open(run), not unmasked, runner.settings.language)
    file = file or Path(f"dejatap-{run}.html")
    output.write(page, file)
    if as_json:
        output.as_json({"report": str(file)})
    else:
        say(str(file))


@app.command()
def export(
    run: flags.RunId,
    folder: Annotated[
        Path | None,
        Option("--output", metavar="DIR", help="Also write it there, with an episode to play."),
    ] = None,
    unmasked: flags.Unmasked = False,
    _: flags.Json = False,
) -> None:
    """Print a run's trajectory as JSON: each thought, action and observation."""
    from dejatap.runs.export import export_folder, trajectory_json

    with opened() as runner:
        journal = runner.archive.open(run)
        gaps = export_folder(journal, folder, masked=not unmasked) if folder else []
        output.write(trajectory_json(journal, masked=not unmasked), None)
    for gap in gaps:
        say(gap, aside=True)
    if folder and (folder / "episode.json").exists():
        say(f"Play it with: dejatap sim --recording {folder}", aside=True)


@app.command()
def prune(
    keep: Annotated[int | None, Option(min=0, help="Keep this many of the newest.")] = None,
    days: Annotated[float | None, Option(min=0, help="Drop those older than this.")] = None,
    as_json: flags.Json = False,
) -> None:
    """Drop the steps and screens of old runs. Skills and the records of commits stay."""
    with opened() as runner:
        pruned = runner.prune(keep, days)
    if as_json:
        output.as_json({"pruned": pruned})
    else:
        say(f"Pruned {pruned} runs.")
