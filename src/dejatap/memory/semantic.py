"""Shortlisting by meaning, with any LangChain `Embeddings` and `VectorStore`.

Nothing is loaded or embedded until a task fits no wording.
"""

import logging
import math
import threading
from typing import TYPE_CHECKING

from dejatap.errors import StoreError
from dejatap.memory.library import CATALOGUE
from dejatap.memory.shelf import Shelf, digest
from dejatap.skills.wording import fill

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.vectorstores import VectorStore

    from dejatap.runs.postgres.server import Server

log = logging.getLogger(__name__)

# A skill's first wordings stand for it; the later ones mostly repeat them.
WORDINGS = 3
# Below what Chroma takes in one call.
BATCH = 1000
# What a find is worth when the vector store keeps its embeddings to itself.
UNSCORED = 0.55


class Meanings:
    def __init__(
        self,
        shelf: Shelf,
        embeddings: "Embeddings | None",
        vectors: "VectorStore | None",
        server: "Server | None" = None,
    ) -> None:
        """With neither, the `semantic` extra's model. A server may have pgvector."""
        self._server = server
        self._shelf = shelf
        self._embeddings = embeddings
        self._vectors = vectors
        self._listed: dict[str, tuple[str, str]] = {}
        self._revision: object = None
        self._broken = False
        self._lock = threading.Lock()

    def nearest(self, task: str, limit: int) -> dict[str, float]:
        """Skills by name, each with its cosine to the task. Empty when the embeddings fail."""
        with self._lock:
            if self._broken:
                return {}
            try:
                return self._nearest(task, limit)
            except StoreError:
                self._revision = None
                raise
            # Each provider has its own errors, and none is a reason to fail a run.
            except Exception as error:
                self._broken = True
                log.warning("Shortlisting skills by their words alone: %s", error)
                return {}

    def _nearest(self, task: str, limit: int) -> dict[str, float]:
        wanted = self._wanted()
        if not wanted:
            return {}
        vectors = self._open()
        self._bring_up(vectors, wanted)
        found = vectors.similarity_search(task, k=min(limit * 2, len(wanted)))
        ids = [document.metadata.get("dejatap") for document in found]
        ours = [wanted[id_] for id_ in ids if id_ in wanted]
        cosines = [UNSCORED] * len(ours)
        if self._embeddings and ours:
            asked = self._embeddings.embed_query(task)
            known = self._embeddings.embed_documents([text for _, text in ours])
            cosines = [_cosine(asked, vector) for vector in known]
        ranked = sorted(zip(cosines, (name for name, _ in ours), strict=True))
        return {name: cosine for cosine, name in ranked}

    def _wanted(self) -> dict[str, tuple[str, str]]:
        """Each text that stands for a skill, by its id, with the skill's name."""
        revision = self._shelf.get(("meta",), ["revision"])
        if revision == self._revision:
            return self._listed
        self._revision = revision
        texts = [
            (blurb["name"], fill(template, blurb["examples"]))
            for blurb in self._shelf.read(CATALOGUE).values()
            for template in blurb["says"][:WORDINGS]
        ]
        return {digest(*pair): pair for pair in texts}

    def _open(self) -> "VectorStore":
        from langchain_core.vectorstores import InMemoryVectorStore

        from dejatap.memory.embeddings import MiniLM, Remembered

        given = self._embeddings or (self._vectors.embeddings if self._vectors else MiniLM())
        if given and not isinstance(given, Remembered):
            self._embeddings = Remembered(given, self._shelf)
        if self._vectors is None and self._server:
            from dejatap.memory.pgvector import Vectors

            assert isinstance(self._embeddings, Remembered)
            self._vectors = Vectors.where_installed(self._server, self._embeddings)
        if self._vectors is None:
            assert self._embeddings
            self._vectors = InMemoryVectorStore(self._embeddings)
        return self._vectors

    def _bring_up(self, vectors: "VectorStore", wanted: dict[str, tuple[str, str]]) -> None:
        if gone := [id_ for id_ in self._listed if id_ not in wanted]:
            vectors.delete(gone)
        new = [id_ for id_ in wanted if id_ not in self._listed]
        for start in range(0, len(new), BATCH):
            if ids := _absent(vectors, new[start : start + BATCH]):
                texts = [wanted[id_][1] for id_ in ids]
                vectors.add_texts(texts, [{"dejatap": id_} for id_ in ids], ids=ids)
        self._listed = wanted


def _absent(vectors: "VectorStore", ids: list[str]) -> list[str]:
    try:
        present = {document.id for document in vectors.get_by_ids(ids)}
    except NotImplementedError:
        return ids
    return [id_ for id_ in ids if id_ not in present]


def _cosine(one: list[float], other: list[float]) -> float:
    size = math.hypot(*one) * math.hypot(*other)
    return size and min(1.0, sum(a * b for a, b in zip(one, other, strict=True)) / size)
