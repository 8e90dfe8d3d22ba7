"""The `semantic` extra's model, and embeddings that are worked out only once."""

import base64
import struct
from functools import cached_property
from importlib import import_module
from typing import Any

from langchain_core.embeddings import Embeddings

from dejatap.memory.shelf import Shelf, digest


class MiniLM(Embeddings):
    """Multilingual MiniLM on the CPU, without torch. Its first use downloads it."""

    model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

    @cached_property
    def _loaded(self) -> Any:
        return import_module("embed_anything").EmbeddingModel.from_pretrained_hf(self.model)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        embedded = import_module("embed_anything").embed_query(texts, embedder=self._loaded)
        return [list(item.embedding) for item in embedded]

    def embed_query(self, text: str) -> list[float]:
        return self.embed_documents([text])[0]


class Remembered(Embeddings):
    """Keeps each wording's vector in the store, and the last task's at hand."""

    def __init__(self, inner: Embeddings, shelf: Shelf) -> None:
        self._inner = inner
        self._shelf = shelf
        self._last: dict[str, list[float]] = {}

    @cached_property
    def model(self) -> str:
        # Embeddings have no name in common, so a model is known by what it makes of one text.
        probe = self._inner.embed_query("open the settings")
        return digest(len(probe), [round(value, 2) + 0.0 for value in probe[:16]])

    @property
    def _place(self) -> tuple[str, ...]:
        return ("vectors", self.model)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        known = self._shelf.get(self._place, map(digest, texts))
        if new := [text for text in texts if digest(text) not in known]:
            packed = map(_pack, self._inner.embed_documents(new))
            made = {digest(text): {"vector": v} for text, v in zip(new, packed, strict=True)}
            self._shelf.put((self._place, key, record) for key, record in made.items())
            known |= made
        return [_unpack(known[digest(text)]["vector"]) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        if text not in self._last:
            self._last = {text: self._inner.embed_query(text)}
        return self._last[text]


def _pack(vector: list[float]) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}f", *vector)).decode()


def _unpack(text: str) -> list[float]:
    data = base64.b64decode(text)
    return list(struct.unpack(f"<{len(data) // 4}f", data))
