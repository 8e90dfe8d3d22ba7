"""Settled controls: what a model or a person has said that one does. It is asked only once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from dejatap.actions.call import Does
from dejatap.errors import InputError
from dejatap.memory.shelf import Shelf, digest
from dejatap.screen import Screen, Signature

By = Literal["model", "person"]
_PLACE = ("controls",)


@dataclass(frozen=True)
class Settled:
    id: str
    app: str
    control: str
    does: Does
    by: By


class Record(BaseModel):
    control: str
    does: Does
    by: By
    key: str = Field(pattern=r"^\w+$")
    page: Signature


class Controls:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def add(self, key: str, control: str, screen: Screen, does: Does, by: By) -> None:
        """Nothing is kept of a blind screen, which is never known again."""
        if not screen.blind:
            page = screen.signature
            self.restore([Record(control=control, does=does, by=by, key=key, page=page)])

    def get(self, key: str, screen: Screen) -> Does | None:
        """Of two answers, the stricter."""
        records = self._shelf.read((*_PLACE, key)).values()
        said = [r["does"] for r in records if Signature(**r["page"]).same_page(screen.signature)]
        return max(said, key=lambda does: (does != "safe", does != "changes"), default=None)

    def all(self) -> list[Settled]:
        return [
            Settled(id_, record["page"]["app"], record["control"], record["does"], record["by"])
            for _, id_, record in self._shelf.under(_PLACE)
        ]

    def records(self) -> list[Record]:
        """Whole, so that `restore` can put them in another memory."""
        entries = sorted(self._shelf.under(_PLACE), key=lambda entry: entry[:2])
        return [Record(key=place[-1], **record) for place, _, record in entries]

    def restore(self, records: Iterable[Record]) -> None:
        for each in records:
            record = each.model_dump(mode="json", exclude={"key"})
            id_ = digest(each.key, record["page"])[:10]
            self._shelf.put([((*_PLACE, each.key), id_, record)])

    def forget(self, id: str) -> None:
        entries = [(place, key) for place, key, _ in self._shelf.under(_PLACE) if key == id]
        if not entries:
            raise InputError(f"No control has the id {id!r}.", fix="See `dejatap memory list`.")
        self._shelf.drop(entries)
