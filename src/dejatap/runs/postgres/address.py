"""The store's URL. No part of one that cannot be read is repeated, since it holds a password."""

import re

import psycopg
from psycopg.conninfo import conninfo_to_dict

from dejatap.errors import InputError

# A bare @ or / in a password would have libpq take the rest of it for the host or the port.
_URL = re.compile(r"postgres(ql)?://([^@/?\s]*@)?[^@\s\0]*")


def parameters(url: str) -> dict[str, str]:
    try:
        read = conninfo_to_dict(url.strip()) if _URL.fullmatch(url.strip()) else None
    except (psycopg.Error, UnicodeError):
        read = None
    if read is None or not re.fullmatch(r"[\d,]*", str(read.get("port", ""))):
        raise InputError(
            "DEJATAP_STORE is not a Postgres URL that can be read.",
            fix="Write it as postgresql://USER:PASSWORD@HOST:5432/DATABASE."
            " In the password, write @ as %40, / as %2F, ? as %3F and % as %25.",
        )
    return {name: str(value) for name, value in read.items()}


def described(given: dict[str, str]) -> str:
    place = ":".join(given[name] for name in ("host", "port") if name in given)
    return f"Postgres at {place or 'its default address'}/{given.get('dbname', '')}".rstrip("/")
