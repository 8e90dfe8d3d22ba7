"""The checks behind `dejatap doctor` and the console's set-up page."""

import re
import sqlite3
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from dejatap.devices import list_devices, open_device
from dejatap.devices.phones import check_phone
from dejatap.errors import Check, DejatapError, store_error
from dejatap.memory import Memory
from dejatap.reasoning.checks import check_model
from dejatap.runs import postgres
from dejatap.runs.archive import Archive
from dejatap.settings import Settings

_LOGIN = re.compile(r"(?<=://)\S*@")
_QUERY = re.compile(r"""(://[^\s?#]*)[?#]\S*?(?=[.,:'"]*(?:\s|$))""")


def check_all(settings: Settings) -> list[Check]:
    return public([*_device(settings), *check_model(settings), *_store(settings)])


def public(checks: list[Check]) -> list[Check]:
    return [replace(each, detail=_public(each.detail), fix=_public(each.fix)) for each in checks]


def _public(text: str) -> str:
    """Fit for a bug report: a URL may hold a password or a token, and a home folder a name."""
    text = _QUERY.sub(r"\1", _LOGIN.sub("", text))
    with suppress(RuntimeError):
        if (home := Path.home()).name:
            return text.replace(str(home), "~")
    return text


def _device(settings: Settings) -> list[Check]:
    if not settings.device:
        return _phones(settings)
    if not settings.device.startswith("browser:"):
        return check_phone(settings.device, settings)
    try:
        with closing(open_device(settings.device, settings)) as browser:
            return [Check("browser", True, f"It reads {browser.read().app}.")]
    except DejatapError as error:
        return [Check("browser", False, error.message, error.fix)]


def _phones(settings: Settings) -> list[Check]:
    """The only one, or each of several."""
    serials = []
    with suppress(DejatapError):
        serials = [phone.serial for phone in list_devices(settings)]
    if len(serials) < 2:
        return check_phone(None, settings)
    return [
        replace(check, name=f"{serial}: {check.name}")
        for serial in serials
        for check in check_phone(serial, settings)
    ]


def _store(settings: Settings) -> list[Check]:
    try:
        for name in () if settings.store else ("runs.db", "checkpoints.db", "memory.sqlite"):
            _check_file(settings.home / name)
        with closing(Archive(settings)) as archive, Memory.open(settings) as memory:
            archive.check_room()
            found = f"{len(memory.skills.all())} skills in {archive.database.where}"
            return [Check("store", True, found), *([_pgvector(settings)] if settings.store else [])]
    except DejatapError as error:
        return [Check("store", False, error.message, error.fix)]


def _check_file(file: Path) -> None:
    """Reads every page, since a run meets a damaged one only by chance."""
    if not file.is_file():
        return
    try:
        with closing(sqlite3.connect(file)) as connection:
            (found,) = connection.execute("pragma quick_check(1)").fetchone()
        if found != "ok":
            damage = sqlite3.DatabaseError(found.splitlines()[-1])
            damage.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise damage
    except sqlite3.Error as error:
        raise store_error(error, file) from None


def _pgvector(settings: Settings) -> Check:
    from dejatap.memory.pgvector import extension_in

    with closing(postgres.reach(settings)) as server:
        if extension_in(server):
            return Check("pgvector", True, "Postgres compares the embeddings.")
    fix = "To have Postgres do it, install pgvector and run `create extension vector`."
    return Check("pgvector", None, "Each process compares the embeddings itself.", fix)
