"""`dejatap serve`: the console and its HTTP API."""

from importlib.util import find_spec
from typing import Annotated

from typer import Option

from dejatap.cli import flags
from dejatap.errors import SetupError


def serve(
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    device: flags.Device = None,
    model: flags.Model = None,
) -> None:
    """Serve the console and its HTTP API on this computer, and print the link to it."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise SetupError(
            "The console needs FastAPI and Uvicorn.",
            fix='Install the web extra: pip install ".[web]" in dejatap\'s folder.',
        )
    from dejatap.settings import Settings
    from dejatap.web.server import Server

    settings = Settings.load(device=device, model=model)
    Server(settings, port, lambda link: print(link, flush=True)).run()
