"""Skills, matching, learning, lessons and app maps, on a LangGraph Store. Calls no chat model."""

from collections.abc import Callable
from contextlib import ExitStack
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from dejatap.memory.controls import Controls
from dejatap.memory.lessons import Lesson, Lessons
from dejatap.memory.library import Library
from dejatap.memory.maps import Maps
from dejatap.memory.patterns import Patterns
from dejatap.memory.preferences import Preferences
from dejatap.memory.recall import Match, Recall
from dejatap.memory.semantic import Meanings
from dejatap.memory.shelf import Shelf
from dejatap.memory.shortlist import Shortlist
from dejatap.memory.sqlite import open_store
from dejatap.memory.traces import Traces
from dejatap.runs.postgres import reach

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.vectorstores import VectorStore
    from langgraph.store.base import BaseStore

    from dejatap.runs.postgres.server import Server
    from dejatap.settings import Settings

__all__ = ["Lesson", "Match", "Memory"]


class Memory:
    def __init__(
        self,
        store: "BaseStore",
        embeddings: "Embeddings | None" = None,
        vector_store: "VectorStore | None" = None,
        *,
        semantic: bool = False,
        server: "Server | None" = None,
    ) -> None:
        """`semantic` uses the extra's model, unless embeddings or a vector store are given."""
        shelf = Shelf(store)
        by_meaning = semantic or embeddings is not None or vector_store is not None
        meanings = Meanings(shelf, embeddings, vector_store, server) if by_meaning else None
        self.store = store
        self.skills = Library(shelf)
        self.traces = Traces(shelf)
        self.patterns = Patterns(shelf, self.skills)
        self.lessons = Lessons(shelf)
        self.controls = Controls(shelf)
        self.maps = Maps(shelf, self.controls)
        self.preferences = Preferences(shelf)
        self._shortlist = Shortlist(self.skills, meanings)
        self._recall = Recall(self.skills, self._shortlist, self.patterns)
        self._opened = ExitStack()

    @classmethod
    def open(
        cls,
        settings: "Settings",
        store: "BaseStore | None" = None,
        embeddings: "Embeddings | None" = None,
        vector_store: "VectorStore | None" = None,
    ) -> Self:
        """The memory that the settings name, or the caller's store, which stays theirs to close."""
        with ExitStack() as opened:
            server = None
            if store is None and settings.store:
                server = reach(settings)
                opened.callback(server.close)
                from dejatap.memory.postgres import SharedStore

                store = SharedStore(server)
            elif store is None:
                store = open_store(settings.home / "memory.sqlite")
                opened.callback(store.conn.close)
            semantic = bool(find_spec("embed_anything"))
            memory = cls(store, embeddings, vector_store, semantic=semantic, server=server)
            memory._opened = opened.pop_all()
        return memory

    def recall(self, task: str, version_of: Callable[[str], str] | None = None) -> Match:
        """`version_of` gives an app's version on the phone; it is asked only where that matters."""
        return self._recall(task, version_of)

    def wordings_near(self, task: str, limit: int = 5) -> list[str]:
        """Wordings of skills that could do a part of the task."""
        near = self._shortlist.of(task, {})[:limit]
        return [found.history.best_first()[0].sayings[0].template for found in near]

    def tidy(self) -> None:
        """Groups new skills into patterns and holds maps to their caps. Embeds nothing."""
        self.patterns.group()
        self.maps.trim()

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
