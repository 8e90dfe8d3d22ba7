"""`dejatap setup`: a model, a phone and an address for alerts, by questions or by flags."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from dejatap.cli.output import say, translated
from dejatap.cli.phones import show_checks
from dejatap.errors import DejatapError, InputError

if TYPE_CHECKING:
    from dejatap.settings import Settings


def setup(
    model: Annotated[
        str | None, Option(help="Test and save this model. Its key is read from standard input.")
    ] = None,
    base_url: Annotated[str, Option(help="The model's address.", show_default=False)] = "",
    pair: Annotated[
        str | None, Option(metavar="HOST:PORT", help="Pair with this phone over Wi-Fi.")
    ] = None,
    code: Annotated[str, Option(help="The pairing code.", show_default=False)] = "",
    alert: Annotated[
        str | None, Option(metavar="NAME=URL", help="Test and save an address for alerts.")
    ] = None,
    language: Annotated[
        str | None, Option(metavar="auto|en|zh", help="Save the language of messages.")
    ] = None,
) -> None:
    """Choose and test a model, find or pair a phone, and save the settings."""
    from dejatap.reasoning.models.providers import PROVIDERS
    from dejatap.settings import Settings
    from dejatap.setup import choices

    settings = Settings.load(language=language)
    if not (model or pair or alert or language):
        return _interview(settings)
    if language:
        choices.choose_language(settings, settings.language)
        say("Saved the language.")
    if pair:
        choices.pair(pair, code)
        say(f"Paired with {pair}.")
    if alert:
        name, _, url = alert.partition("=")
        if ":" in name or not url:
            raise InputError("--alert needs a name.", fix="Write it like me=ntfy://topic.")
        _save_address(settings, name, url)
    if model:
        provider, _, name = model.partition(":")
        named = (provider, name) if provider in PROVIDERS else (choices.COMPATIBLE, model)
        key = _ask_key() if sys.stdin.isatty() else sys.stdin.readline()
        if not _save_model(settings, *named, base_url, key):
            raise typer.Exit(2)
    return None


def _interview(settings: "Settings") -> None:
    done = []
    for part in (_model, _phone, _alerts):
        try:
            done.append(part(settings))
        except DejatapError as error:
            say((str(error), "red"))
            done.append(False)
        say()
    say("`dejatap doctor` checks all of it, and `dejatap serve` opens the console.")
    raise typer.Exit(0 if all(done) else 2)


def _model(settings: "Settings") -> bool:
    from dejatap.reasoning.models.providers import PROVIDERS
    from dejatap.setup.choices import COMPATIBLE

    say((f"The model is {settings.model}." if settings.model else "No model is set.", "bold"))
    say(f"The providers are {', '.join(PROVIDERS)}; or {COMPATIBLE}, for a server like OpenAI's.")
    if not (provider := _ask("Provider, or Enter to leave it").lower()):
        return True
    name = _ask("The model's name")
    own = provider not in PROVIDERS or PROVIDERS[provider].local
    return _save_model(settings, provider, name, _ask("Its address") if own else "", _ask_key())


def _save_model(settings: "Settings", provider: str, name: str, url: str, key: str) -> bool:
    from dejatap.setup.choices import choose_model

    chosen, checks = choose_model(settings, provider, name, url, key)
    show_checks(checks)
    say(f"Saved the model {chosen.model}." if chosen else "Nothing was saved.")
    return chosen is not None


def _phone(settings: "Settings") -> bool:
    from dejatap.devices import list_devices
    from dejatap.setup import choices

    if ready := [each.serial for each in list_devices(settings) if each.state == "device"]:
        say((f"Ready: {', '.join(ready)}.", "bold"))
        return True
    say(("No phone is ready.", "bold"))
    say("On the phone, tap Build number seven times, under About phone in Settings.")
    say("In Developer options, turn on USB debugging. Plug it in, and tap Allow.")
    say("Or, from Android 11, open Wireless debugging and choose to pair with a code.")
    if address := _ask("The address beside the code, or Enter to leave it"):
        choices.pair(address, _ask("The pairing code"))
        say(f"Paired with {address}.")
        if address := _ask("The address on the Wireless debugging page"):
            choices.connect(address, settings)
            say(f"Ready: {address}.")
    return True


def _alerts(settings: "Settings") -> bool:
    if url := _ask("An Apprise address for alerts, or Enter to leave it"):
        _save_address(settings, _ask("A name for it") or "me", url)
    return True


def _save_address(settings: "Settings", name: str, url: str) -> None:
    from dejatap.setup.choices import save_address

    save_address(settings, name, url)
    say(f"A trial alert was sent. Use the address with --notify {name}.")


def _ask(question: str, hidden: bool = False) -> str:
    hide = hidden and sys.stdin.isatty()
    said = typer.prompt(translated(question), default="", show_default=False, hide_input=hide)
    return str(said).strip()


def _ask_key() -> str:
    return _ask("Its key, or Enter for none", hidden=True)
