"""The commands about phones: `screen`, `devices`, `doctor` and `sim`."""

import platform
from contextlib import closing
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dejatap.cli import flags, output
from dejatap.cli.output import say
from dejatap.errors import Check, InputError


def screen(
    file: Annotated[Path | None, Argument(help="A saved dump. Else the phone's screen.")] = None,
    device: flags.Device = None,
    task: Annotated[str, Option(help="On a huge screen, keep what bears on this.")] = "",
    as_json: flags.Json = False,
) -> None:
    """Show the screen, or a saved dump, as the model reads it."""
    from dejatap.reasoning.briefing import MOST_SCREEN
    from dejatap.screen import Screen
    from dejatap.settings import Settings

    if file:
        read = Screen.load(file)
    else:
        from dejatap.agent.turns import turn_on
        from dejatap.devices import open_device

        with closing(open_device(device, Settings.load())) as phone, turn_on(phone, "a reading"):
            read = phone.read()
    text = read.render(task, MOST_SCREEN).text
    if as_json:
        output.as_json({"app": read.app, "text": text})
    else:
        say(output.plain(text))


def devices(as_json: flags.Json = False) -> None:
    """List the phones that adb sees."""
    from dejatap.devices import list_devices
    from dejatap.settings import Settings

    found = list_devices(Settings.load())
    if as_json:
        return output.as_json(found)
    return output.table(
        ("serial", "state", "model"),
        [(phone.serial, phone.state, phone.model) for phone in found],
        "No phone is attached. Plug one in with USB debugging on, or try `--device sim`.",
    )


def doctor(
    device: flags.Device = None, model: flags.Model = None, as_json: flags.Json = False
) -> None:
    """Check adb, the phone, the model and the store, and say how to mend what fails."""
    from dejatap.settings import Settings
    from dejatap.setup.doctor import check_all

    checks = check_all(Settings.load(device=device, model=model))
    if as_json:
        output.as_json(
            {
                "dejatap": version("dejatap"),
                "python": platform.python_version(),
                "system": platform.platform(),
                "checks": [asdict(check) for check in checks],
            }
        )
    else:
        show_checks(checks)
    raise typer.Exit(2 if any(check.ok is False for check in checks) else 0)


def show_checks(checks: list[Check]) -> None:
    marks = {True: ("ok    ", "green"), False: ("FAIL  ", "bold red"), None: ("-     ", "dim")}
    for check in checks:
        say(marks[check.ok], (check.name, "bold"), ": ", check.detail)
        if check.fix and not check.ok:
            say(f"      {check.fix}")


def sim(
    port: Annotated[int, Option(help="On loopback; 0 takes a free one.")] = 0,
    seed: Annotated[int, Option(help="Varies the apps' data and when faults strike.")] = 0,
    recording: Annotated[Path | None, Option(metavar="DIR", help="Play this episode.")] = None,
    faults: Annotated[str, Option(metavar="[A,B]", help="Let these faults strike, or all.")] = "",
    latency: Annotated[
        str | None, Option(metavar="standard", help="Be as slow as a phone.")
    ] = None,
    log: Annotated[Path | None, Option(metavar="FILE", help="A JSON line for each input.")] = None,
    profile: Annotated[str | None, Option(help="An Android version or a vendor's habits.")] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="Of the display.")] = None,
    app_version: Annotated[int, Option(help="The release of every app: 1 or 2.")] = 1,
) -> None:
    """Run a virtual phone that the real adb can connect to. Its first line is its address."""
    from dejatap.sim import SimError, SimOptions, serve

    try:
        serve(SimOptions(port, seed, recording, faults, latency, log, profile, size, app_version))
    except SimError as error:
        raise InputError(error.message) from None
