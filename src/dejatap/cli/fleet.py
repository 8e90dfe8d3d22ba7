"""Commands for phones on many machines."""

import typer

app = typer.Typer(help="Run tasks on the phones of many machines.", no_args_is_help=True)
