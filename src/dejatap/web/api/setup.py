"""Routes for setting up. A key or an address goes in, and never comes back."""

from contextlib import suppress
from dataclasses import replace

from fastapi import APIRouter

from dejatap.errors import Check, SetupError
from dejatap.reasoning.models.providers import PROVIDERS, Endpoint
from dejatap.settings import Saved
from dejatap.setup import choices
from dejatap.web import shapes
from dejatap.web.api import TheConsole
from dejatap.web.language import said

router = APIRouter(prefix="/setup", tags=["set-up"])


def _told(checks: list[Check]) -> list[Check]:
    return [replace(c, name=said(c.name), detail=said(c.detail), fix=said(c.fix)) for c in checks]


@router.get("")
def get_setup(console: TheConsole) -> shapes.Setup:
    settings = console.settings
    model, address, has_key = None if settings.model == "rules" else settings.model, "", False
    with suppress(SetupError):
        if model:
            endpoint = Endpoint.named(model, settings)
            address, has_key = endpoint.address, bool(endpoint.key)
    alerts = Saved.at(settings.home).alerts
    return shapes.Setup(
        model=model,
        address=address,
        has_key=has_key,
        providers=[shapes.Provider(**vars(each)) for each in PROVIDERS.values()],
        alerts={name: url.partition(":")[0] for name, url in alerts.items() if "." not in name},
        device=settings.device,
    )


@router.put("/model")
def choose_model(console: TheConsole, given: shapes.NewModel) -> shapes.Trial:
    """Tests the model, and saves it if it answers. Runs that start from now on use it."""
    chosen, checks = choices.choose_model(console.settings, **given.model_dump())
    if chosen:
        console.settings = chosen
    return shapes.Trial(saved=chosen is not None, checks=_told(checks))


@router.delete("/model", status_code=204)
def forget_model(console: TheConsole) -> None:
    """With every saved key."""
    console.settings = choices.forget_model(console.settings)


@router.put("/language", status_code=204)
def choose_language(console: TheConsole, given: shapes.NewLanguage) -> None:
    """Of alerts and of the terminal. An answer's language is the request's `Accept-Language`."""
    console.settings = choices.choose_language(console.settings, given.language)


@router.post("/alerts", status_code=204)
def save_address(console: TheConsole, given: shapes.NewAddress) -> None:
    """Sends a trial alert, and saves the address if it took it."""
    choices.save_address(console.settings, given.name, given.url)


@router.delete("/alerts/{name}", status_code=204)
def forget_address(console: TheConsole, name: str) -> None:
    choices.forget_address(console.settings, name)


@router.post("/wifi", status_code=204)
def reach_over_wifi(console: TheConsole, given: shapes.Wifi) -> None:
    """With a code it pairs, and without one it connects."""
    if given.code is None:
        return choices.connect(given.address, console.settings)
    return choices.pair(given.address, given.code)


@router.post("/doctor")
def run_doctor(console: TheConsole, device: str | None = None) -> list[Check]:
    return _told(console.doctor(device))
