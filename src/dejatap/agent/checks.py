"""The checks behind `dejatap doctor`."""

from contextlib import closing
from dataclasses import replace

from dejatap.devices.android.checks import check_phone
from dejatap.errors import Check, DejatapError
from dejatap.memory import Memory
from dejatap.reasoning.models.checks import check_model
from dejatap.runs.archive import Archive
from dejatap.settings import Settings


def check_all(settings: Settings) -> list[Check]:
    checks = [*check_phone(settings.device, settings), *check_model(settings), _store(settings)]
    home = str(settings.home.home())
    # The findings are meant to be pasted into a bug report, and a home folder names its user.
    return [replace(check, detail=check.detail.replace(home, "~")) for check in checks]


def _store(settings: Settings) -> Check:
    try:
        with closing(Archive(settings)) as archive, Memory.open(settings) as memory:
            archive.check_room()
            return Check("store", True, f"{len(memory.skills.all())} skills in {settings.home}")
    except DejatapError as error:
        return Check("store", False, error.message, error.fix)
