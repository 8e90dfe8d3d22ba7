"""What a person chooses once, tried before it is saved. The terminal and the console share it."""

import os
import re
from typing import Literal

from pydantic import SecretStr

from dejatap.agent import notifying
from dejatap.devices.phones import AdbServer, reach
from dejatap.errors import Check, InputError, SetupError
from dejatap.language.catalogue import catalogue_for
from dejatap.reasoning.checks import check_model
from dejatap.reasoning.models.providers import PROVIDERS, Endpoint
from dejatap.settings import PREFIX, Language, Saved, Settings, dotenv
from dejatap.setup.doctor import public

COMPATIBLE: Literal["other"] = "other"
"""In place of a provider: any server that speaks OpenAI's protocol."""
_HOST_AND_PORT = re.compile(r"([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", re.ASCII)


def choose_model(
    settings: Settings, provider: str, name: str, base_url: str = "", key: str = ""
) -> tuple[Settings | None, list[Check]]:
    """The settings with this model, which is saved if it answers, and what its trial found."""
    name, base_url, key = name.strip(), base_url.strip(), key.strip()
    if provider not in (*PROVIDERS, COMPATIBLE):
        fix = f"Choose one of {', '.join([*PROVIDERS, COMPATIBLE])}."
        raise InputError(f"There is no provider {provider}.", fix)
    if not name:
        raise InputError("The model's name is empty.", fix="Copy it from the provider's list.")
    if provider == COMPATIBLE and not base_url:
        raise InputError("That server needs its address.", "Give one such as https://host/v1.")
    model = name if provider == COMPATIBLE else f"{provider}:{name}"
    chosen = settings.model_copy(update={"model": model, "base_url": base_url or None})
    alone = {"planner_model": None, "reviewer_model": None}
    given = {"api_key": SecretStr(key)} if key else {}
    checks = public(check_model(chosen.model_copy(update=alone | given)))
    if not checks[0].ok:
        return None, checks
    endpoint = Endpoint.named(model, chosen)
    with Saved.changing(settings.home) as saved:
        saved.model, saved.base_url = model, chosen.base_url
        saved.keys |= {endpoint.url: key} if key else {}
    names = [f"{PREFIX}MODEL", f"{PREFIX}BASE_URL"]
    names += [f"{PREFIX}API_KEY", *endpoint.provider.variables] if key else []
    for variable in (each for each in names if os.environ.get(each) or dotenv().get(each)):
        detail = f"{variable} is set, and goes before what is saved."
        checks.append(Check("settings", None, detail, "Remove it from the environment or .env."))
    return chosen, checks


def forget_model(settings: Settings) -> Settings:
    with Saved.changing(settings.home) as saved:
        saved.model, saved.base_url, saved.keys = None, None, {}
    return settings.model_copy(update={"model": None, "base_url": None})


def choose_language(settings: Settings, language: Language) -> Settings:
    with Saved.changing(settings.home) as saved:
        saved.language = language
    return settings.model_copy(update={"language": language})


def save_address(settings: Settings, name: str, url: str) -> None:
    """Only one that took a trial alert."""
    name, url = name.strip(), url.strip()
    if not re.fullmatch(r"\w[\w -]{0,39}", name):
        raise InputError("That cannot be an address's name.", "Use up to 40 letters and digits.")
    text = catalogue_for(settings.language).translate("Alerts from dejatap will arrive here.")
    if not notifying.deliver([url], "dejatap", text):
        raise SetupError(
            "The trial alert could not be delivered, so the address was not saved.",
            fix="Check the address and the network.",
        )
    with Saved.changing(settings.home) as saved:
        saved.alerts[name] = url


def forget_address(settings: Settings, name: str) -> None:
    with Saved.changing(settings.home) as saved:
        saved.alerts.pop(name, None)


def pair(address: str, code: str) -> None:
    address, code = _checked(address), "".join(code.split())
    if not re.fullmatch(r"[0-9]{6}", code):
        raise InputError("A pairing code has six digits.", fix="Copy it from the phone.")
    server = AdbServer.from_environment()
    server.start()
    if not server.pair(address, code).startswith("Successfully"):
        raise SetupError(
            f"Pairing with {address} failed.",
            fix="Keep the phone's pairing dialog open, on the same Wi-Fi, and copy both again.",
        )


def connect(address: str, settings: Settings) -> None:
    reach(_checked(address), settings).release()


def _checked(address: str) -> str:
    address = address.strip().replace("：", ":")
    if not _HOST_AND_PORT.fullmatch(address):
        raise InputError(
            f"{address!r} is no address with a port.",
            fix="Copy it from the phone, such as 192.168.1.20:37099.",
        )
    return address
