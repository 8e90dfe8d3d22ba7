"""`dejatap store copy`."""

import sqlite3
from contextlib import ExitStack, closing

from dejatap.errors import InputError, SetupError
from dejatap.memory import Memory
from dejatap.memory.copying import copy_memory
from dejatap.runs.archive import Archive
from dejatap.runs.copying import Copied, copy_runs
from dejatap.settings import Settings


def copy_store(settings: Settings) -> list[Copied]:
    """From the settings' home to their store."""
    if not settings.store:
        raise InputError(
            "There is no store to copy to.", fix="Set DEJATAP_STORE to a postgresql:// URL."
        )
    if not any((settings.home / name).is_file() for name in ("memory.sqlite", "runs.db")):
        raise InputError(
            f"There is no store in {settings.home}.",
            fix="Give the folder that holds memory.sqlite and runs.db.",
        )
    local = settings.model_copy(update={"store": None})
    with ExitStack() as opened:
        source, target = (opened.enter_context(closing(Archive(s))) for s in (local, settings))
        memories = [opened.enter_context(Memory.open(each)) for each in (local, settings)]
        if not opened.enter_context(target.lock("copying")):
            raise SetupError("Another copy is going on.", fix="Run this when it has ended.")
        try:
            return [*copy_memory(*memories), *copy_runs(source, target)]
        except sqlite3.Error as error:
            raise SetupError(
                f"Cannot read the checkpoints in {settings.home}: {error}.",
                fix="Move checkpoints.db away to copy the rest.",
            ) from None
