"""The errors that every layer shares. Each says what happened and what to do about it."""

from dataclasses import dataclass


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
