"""The errors that every layer shares. Each says what happened and what to do about it."""

import sqlite3
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Check:
    """One finding about the set-up. `ok` is None for what is optional or was not tried."""

    name: str
    ok: bool | None
    detail: str = ""
    fix: str = ""


class DejatapError(Exception):
    """Something that the user can be told in a sentence, with no traceback."""

    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message, fix)
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".strip()


class InputError(DejatapError):
    """A task, flag or file that cannot be used."""


class SetupError(DejatapError):
    """A phone, model or store that is missing or set up wrongly. Trying again will not help."""


class StoreError(DejatapError):
    """The store cannot be reached or written just now."""


def store_error(error: Exception, file: Path | str) -> StoreError:
    """What went wrong with one of the store's files, and what helps against just that."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        fix = "Move it away, with its -wal and -shm files, and a new one is made."
        return StoreError(f"{file} is damaged: {error}.", fix)
    fix = "Check that it can be reached and written, then try again."
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        fix = "Free some disk space, for one with `dejatap runs prune`."
    return StoreError(f"Cannot read or write {file}: {error}.", fix)


class ActionError(DejatapError):
    """The device is there, and an action did not do its job."""


class DeviceLost(DejatapError):
    """The link to the device broke. An action that was under way may have arrived."""


class ModelError(DejatapError):
    """The model gave no usable reply, even when asked again."""


class ModelUnreachable(ModelError):
    """The model's endpoint is down or busy. It may answer later."""


class NeedsModel(DejatapError):
    """The built-in rules cannot decide this."""


class WrongText(ActionError):
    """A field holds something else than what was typed into it."""
