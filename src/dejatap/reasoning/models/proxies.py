"""The proxies that the models' clients take from the environment, so that errors can name them."""

from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from dejatap.errors import SetupError

_READ = {"http", "https", "all"}
_USUAL_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}


class Proxy(NamedTuple):
    variable: str
    place: tuple[str, int]


def proxy_for(scheme: str, host: str) -> Proxy | None:
    """The one that leads to this host. A client fails on any that it cannot read, used or not."""
    from urllib.request import getproxies, proxy_bypass

    given = getproxies()
    if "*" in given.get("no", "").replace(" ", "").split(","):
        return None
    proxies = {name: _read(name, given[name]) for name in given.keys() & _READ}
    return None if proxy_bypass(host) else proxies.get(scheme) or proxies.get("all")


def _read(name: str, url: str) -> Proxy:
    variable = f"{name.upper()}_PROXY"
    with suppress(ValueError, KeyError):
        parts = urlsplit(url if "://" in url else f"http://{url}")
        usual = _USUAL_PORTS[parts.scheme]
        if parts.hostname:
            return Proxy(variable, (parts.hostname, parts.port or usual))
    raise SetupError(
        f"{variable} names no proxy that a model's client can use.",
        fix=f"Write it, and {variable.lower()}, as socks5://HOST:PORT or http://HOST:PORT, "
        "or unset both.",
    )
