"""Finding the nearest wordings in Postgres, so that no process has to load every vector.

The table is not LangGraph's, whose width is fixed for ever by the first model that uses it.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

from langchain_core.documents import Document
from langchain_core.vectorstores import VectorStore
from psycopg import errors, sql

from dejatap.memory.embeddings import Remembered
from dejatap.runs.postgres.server import Server


class Vectors(VectorStore):
    """Exact search among one model's vectors. It keeps ids, and no texts."""

    def __init__(self, server: Server, embeddings: Remembered, extension: str) -> None:
        self._server = server
        self._embeddings = embeddings
        self._extension = sql.Identifier(extension)
        server.set_up("vectors", self._set_up)

    @classmethod
    def where_installed(cls, server: Server, embeddings: Remembered) -> Self | None:
        extension = extension_in(server)
        return cls(server, embeddings, extension) if extension else None

    def _run(self, statement: str, *values: Any) -> list[Any]:
        with self._server.connection() as connection:
            cursor = connection.execute(sql.SQL(statement).format(pg=self._extension), values)
            return [first for first, *_ in cursor] if cursor.description else []

    def _set_up(self) -> None:
        self._run(
            "create table if not exists vectors"
            " (model text, id text, embedding {pg}.vector not null, primary key (model, id))"
        )

    def add_texts(
        self, texts: Iterable[str], metadatas: Any = None, *, ids: list[str] | None = None, **_: Any
    ) -> list[str]:
        assert ids
        vectors = [json.dumps(each) for each in self._embeddings.embed_documents(list(texts))]
        self._run(
            "insert into vectors select %s, id, embedding::{pg}.vector"
            " from unnest(%s::text[], %s::text[]) new (id, embedding)"
            " order by id on conflict do nothing",
            *(self._embeddings.model, ids, vectors),
        )
        return ids

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        statement = "select id from vectors where model = %s and id = any(%s)"
        return _documents(self._run(statement, self._embeddings.model, list(ids)))

    def delete(self, ids: list[str] | None = None, **_: Any) -> bool:
        self._run("delete from vectors where id = any(%s)", ids)
        return True

    def similarity_search(self, query: str, k: int = 4, **_: Any) -> list[Document]:
        asked = json.dumps([float(value) for value in self._embeddings.embed_query(query)])
        found = self._run(
            "select id from vectors where model = %s"
            " order by embedding operator({pg}.<=>) %s::{pg}.vector limit %s",
            *(self._embeddings.model, asked, k),
        )
        return _documents(found)

    @classmethod
    def from_texts(cls, *_: Any, **__: Any) -> Self:
        raise TypeError("These vectors belong to a server: use `where_installed`.")


def extension_in(server: Server) -> str | None:
    """The schema that has pgvector, which is turned on where the server and the user can."""

    def turn_on() -> None:
        cannot = (errors.InsufficientPrivilege, errors.FeatureNotSupported, errors.UndefinedFile)
        with server.connection() as connection, suppress(*cannot):
            connection.execute("create extension if not exists vector")

    server.set_up("pgvector", turn_on)
    with server.connection() as connection:
        found = connection.execute(
            "select nspname from pg_extension join pg_namespace n on n.oid = extnamespace"
            " where extname = 'vector' and has_schema_privilege(n.oid, 'usage')"
        ).fetchone()
    return str(found[0]) if found else None


def _documents(ids: list[str]) -> list[Document]:
    return [Document("", id=id_, metadata={"dejatap": id_}) for id_ in ids]
