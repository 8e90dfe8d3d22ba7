"""LangGraph's Postgres store, on whichever connection is free."""

import asyncio
import json
from collections.abc import Iterable
from contextlib import suppress

from langgraph.store.base import BaseStore, Item, Op, PutOp, Result
from langgraph.store.postgres import PostgresStore
from psycopg.errors import DeadlockDetected

from dejatap.runs.postgres.server import Server


class SharedStore(BaseStore):
    """Values are kept as JSON text, since `jsonb` sorts an object's keys and refuses a NUL."""

    def __init__(self, server: Server) -> None:
        self._server = server
        server.set_up("memory", self._set_up)

    def _set_up(self) -> None:
        with self._server.connection() as connection:
            PostgresStore(connection).setup()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        given = [_packed(op) for op in ops]
        if all(isinstance(op, PutOp) for op in given):
            # Two writers that take rows in the same order do not deadlock.
            given.sort(key=lambda op: (op.namespace, op.key))  # type: ignore[union-attr]
        with self._server.connection() as connection:
            store, results = PostgresStore(connection), None
            # The server picks the order of a delete, so one of those still can. It is undone whole.
            with suppress(DeadlockDetected):
                results = store.batch(given)
            results = store.batch(given) if results is None else results
        for result in results:
            for item in result if isinstance(result, list) else [result]:
                if isinstance(item, Item):
                    item.value = json.loads(item.value["json"])
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, ops)


def _packed(op: Op) -> Op:
    if isinstance(op, PutOp) and op.value is not None:
        return op._replace(value={"json": json.dumps(op.value, ensure_ascii=False)})
    return op
