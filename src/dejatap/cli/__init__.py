"""The command line. It has no logic of its own, and turns errors into exit statuses."""

import gc
import io
import os
import sys

from dejatap.errors import DejatapError, InputError, SetupError

# Python collects after 700 new objects. While modules load that finds nothing, and costs 4%.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    from dejatap.cli import output
    from dejatap.cli.app import app

    output.catalogue.cache_clear()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        words = _with_optional_values(sys.argv[1:])
        if output.catalogue().language != "en":
            from dejatap.cli.help import run_translated

            run_translated(app, words)
        app(words, prog_name="dejatap")
    except DejatapError as error:
        output.complain(error, as_json="--json" in sys.argv)
        sys.exit(2 if isinstance(error, InputError | SetupError) else 1)
    except BrokenPipeError:
        # Whoever was reading has gone; Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def _with_optional_values(words: list[str]) -> list[str]:
    """A bare `--faults` means all of them. Typer has no flags whose value may be left out."""
    following = [*words[1:], "-"]
    return [
        "--faults=all" if word == "--faults" and after.startswith("-") else word
        for word, after in zip(words, following, strict=False)
    ]
