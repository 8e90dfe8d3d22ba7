"""Memory's one way into a LangGraph Store.

A Store has no transactions, so nothing here is read, changed and written back under a key that
another writer may use: each fact has a key of its own, and readers put the facts together.
"""

import hashlib
import json
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from dejatap.errors import DejatapError, SetupError, store_error

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore, Op

Place = tuple[str, ...]
Record = dict[str, Any]
Entry = tuple[Place, str, Record]

FORMAT = 1
ROOT = "dejatap"
# Old builds of SQLite take 999 parameters in a statement, and a write needs five.
_PAGE = 900
_WRITES = _PAGE // 5


def digest(*parts: object) -> str:
    """A key or label for any text. Stores forbid some characters in labels, and match others."""
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=8).hexdigest()


def now(after: int = 0) -> int:
    """Microseconds, and later than `after` even where another machine's clock runs ahead."""
    return max(time.time_ns() // 1000, after + 1)


class Shelf:
    def __init__(self, store: "BaseStore") -> None:
        self._store = store
        stamp = self.get(("meta",), ["format"]).get("format")
        if stamp and stamp["version"] > FORMAT:
            raise SetupError(
                f"This memory was written by a newer dejatap (format {stamp['version']}; "
                f"this release reads format {FORMAT}). Nothing was changed.",
                fix="Upgrade dejatap, or set DEJATAP_HOME to another folder.",
            )
        if not stamp:
            self.put([(("meta",), "format", {"version": FORMAT})])

    def get(self, place: Place, keys: Iterable[str]) -> dict[str, Record]:
        from langgraph.store.base import GetOp

        items = self._run([GetOp((ROOT, *place), key) for key in dict.fromkeys(keys)], _PAGE)
        return {item.key: item.value for item in items if item}

    def read(self, place: Place) -> dict[str, Record]:
        return {key: record for _, key, record in self.under(place)}

    def under(self, place: Place) -> list[Entry]:
        """Everything at or below the place, as one query saw it: pages could skip or repeat."""
        from langgraph.store.base import SearchOp

        limit = _PAGE
        while len(items := self._run([SearchOp((ROOT, *place), limit=limit)], 1)[0]) >= limit:
            limit *= 10
        return [(tuple(item.namespace[1:]), item.key, item.value) for item in items]

    def put(self, entries: Iterable[Entry]) -> None:
        from langgraph.store.base import PutOp

        self._run([PutOp((ROOT, *at), key, value, False) for at, key, value in entries], _WRITES)

    def drop(self, entries: Iterable[tuple[Place, str]]) -> None:
        from langgraph.store.base import PutOp

        self._run([PutOp((ROOT, *place), key, None) for place, key in entries], _WRITES)

    def _run(self, ops: Sequence["Op"], size: int) -> list[Any]:
        results: list[Any] = []
        try:
            for start in range(0, len(ops), size):
                results += self._store.batch(ops[start : start + size])
        except DejatapError:
            raise
        # Each kind of store has its own errors.
        except Exception as error:
            raise store_error(error, "the memory's store (memory.sqlite by default)") from error
        return results
