"""LangGraph's Postgres checkpointer, on whichever connection is free."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.base import BasePostgresSaver

from dejatap.runs.postgres.server import Server


class Checkpoints(BaseCheckpointSaver[str]):
    get_next_version = BasePostgresSaver.get_next_version

    def __init__(self, server: Server) -> None:
        super().__init__()
        self._server = server
        server.set_up("checkpoints", self._set_up)

    @contextmanager
    def _saver(self) -> Iterator[PostgresSaver]:
        with self._server.connection() as connection:
            yield PostgresSaver(connection, serde=self.serde)

    def _set_up(self) -> None:
        with self._saver() as saver:
            saver.setup()

    def get_tuple(self, *args: Any, **options: Any) -> CheckpointTuple | None:
        with self._saver() as saver:
            return saver.get_tuple(*args, **options)

    def list(self, *args: Any, **options: Any) -> Iterator[CheckpointTuple]:
        with self._saver() as saver:
            return iter([*saver.list(*args, **options)])

    def put(self, *args: Any, **options: Any) -> Any:
        with self._saver() as saver:
            return saver.put(*args, **options)

    def put_writes(self, *args: Any, **options: Any) -> None:
        with self._saver() as saver:
            saver.put_writes(*args, **options)

    def delete_thread(self, thread_id: str) -> None:
        with self._saver() as saver:
            saver.delete_thread(thread_id)
