"""Sites stand where a phone has apps. A site is named by its host."""

import re
from urllib.parse import urlsplit

_HOST = re.compile(r"[\w-]+(\.[\w-]+)+|localhost|[0-9a-f:]*:[0-9a-f:]+")
_LOCAL = re.compile(r"localhost|.*\.localhost|[\d.]+|.*:.*")
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.I)


def site_of(url: str) -> str:
    """Its host without `www.`; `file` for a file, and nothing for a blank tab."""
    parts = urlsplit(url)
    if parts.scheme == "file":
        return "file"
    return (parts.hostname or "").removeprefix("www.") if parts.scheme in ("http", "https") else ""


def web_address(name: str) -> str | None:
    """The http or https URL that a host or URL stands for; None for anything else."""
    name = name.strip()
    bare = not _SCHEME.match(name)
    try:
        parts = urlsplit(f"//{name}" if bare else name)
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        return None
    if not bare:
        return name if parts.scheme in ("http", "https") and re.fullmatch(r"\S+", host) else None
    if not _HOST.fullmatch(host) or parts.username is not None:
        return None
    return f"{'http' if _LOCAL.fullmatch(host) else 'https'}://{name}"
