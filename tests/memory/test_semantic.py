import os
from contextlib import ExitStack

import pytest
from langchain_core.embeddings import Embeddings
from langgraph.store.memory import InMemoryStore

from dejatap.memory import Memory
from dejatap.settings import Settings
from tests.support.skills import skill

REWORDED = "I need something to carry my books"


class Scripted(Embeddings):
    """Scripted: a text is near another when both speak of carrying things, or neither does."""

    def __init__(self):
        self.embedded = []

    def embed_documents(self, texts):
        self.embedded += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text):
        return [1.0, 0.0] if "carry" in text or "双肩包" in text else [0.0, 1.0]


@pytest.fixture(params=["embeddings", "chroma", "pgvector"])
def open_memory(request, tmp_path):
    store, opened = InMemoryStore(), ExitStack()
    if request.param == "pgvector":
        request.getfixturevalue("in_postgres")
    request.addfinalizer(opened.close)

    def open_(embeddings):
        if request.param == "pgvector":
            return opened.enter_context(Memory.open(Settings(), embeddings=embeddings))
        if request.param == "embeddings":
            return Memory(store, embeddings)
        from chromadb.config import Settings as ChromaSettings
        from langchain_chroma import Chroma

        quiet = ChromaSettings(anonymized_telemetry=False)
        folder = str(tmp_path / "chroma")
        chroma = Chroma("skills", embeddings, persist_directory=folder, client_settings=quiet)
        return Memory(store, vector_store=chroma)

    return open_


def test_meaning_shortlists_and_never_replays(open_memory):
    embeddings = Scripted()
    memory = open_memory(embeddings)
    saved = memory.skills.save(skill())
    memory.skills.save(skill("打开蓝牙"))
    assert memory.recall("在好物搜索帐篷").verdict == "replay"
    assert embeddings.embedded == []
    assert Memory(memory.store).recall(REWORDED).verdict == "explore"
    match = memory.recall(REWORDED)
    assert (match.verdict, match.shortlist) == ("confirm", (saved,))
    memory.skills.forget(saved.name)
    assert memory.recall(REWORDED).verdict == "explore"


def test_a_wording_is_embedded_once_and_one_learned_elsewhere_is_found(open_memory):
    first = open_memory(Scripted())
    first.skills.save(skill("打开蓝牙"))
    first.recall("something else")
    Memory(first.store).skills.save(skill())
    assert first.recall(REWORDED).verdict == "confirm"
    later = Scripted()
    assert open_memory(later).recall(REWORDED).verdict == "confirm"
    assert later.embedded == []


def test_embeddings_that_fail_leave_recall_to_the_words(caplog):
    class Down(Scripted):
        def embed_query(self, text):
            raise ConnectionError("no route")

    memory = Memory(InMemoryStore(), Down())
    memory.skills.save(skill())
    assert memory.recall("去好物找找帐篷").verdict == "confirm"
    assert "no route" in caplog.text


def test_pgvector_is_used_where_the_user_may_and_models_of_two_widths_share_it(in_postgres):
    if not in_postgres.has_pgvector():
        pytest.skip("this PostgreSQL has no pgvector")

    class Wider(Scripted):
        def embed_query(self, text):
            return [*super().embed_query(text), 0.0]

    def verdict(url, embeddings):
        with Memory.open(Settings(store=url), embeddings=embeddings) as memory:
            memory.skills.save(skill())
            return memory.recall(REWORDED).verdict

    url = os.environ["DEJATAP_STORE"]
    assert [verdict(url, each) for each in (Scripted(), Wider())] == ["confirm"] * 2
    widths = in_postgres.sql("select vector_dims(embedding) from vectors order by 1", url)
    assert widths == [(2,), (3,)]
    in_postgres.sql("create user plain password 'word'")
    in_postgres.sql("create database plain owner plain")
    plain = f"postgresql://plain:word@127.0.0.1:{in_postgres.port}/plain"
    assert verdict(plain, Scripted()) == "confirm"
    assert in_postgres.sql("select to_regclass('dejatap.vectors')", plain) == [(None,)]
