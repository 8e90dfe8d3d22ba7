import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from dejatap.errors import SetupError, StoreError
from dejatap.memory import Memory
from dejatap.settings import Settings
from tests.support.skills import skill

WRITER = """
import sys
from dejatap.memory import Memory
from dejatap.settings import Settings
from tests.support.skills import skill
import langgraph.store.sqlite
print("ready", flush=True)
who, times = input().split()
memory = Memory.open(Settings())
shared = memory.skills.save(skill(name="shared"), written=True)
for n in range(int(times)):
    memory.skills.save(skill(f"do {who} {n}", name=f"{who}{n}"), written=True)
    memory.skills.record(shared, True)
    print(n, flush=True)
"""


@pytest.fixture
def writers():
    started = []

    def start(*orders):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command, root = [sys.executable, "-c", WRITER], Path(__file__).parents[2]
        started.extend(subprocess.Popen(command, cwd=root, **pipes) for _ in orders)
        assert all(writer.stdout.readline() == "ready\n" for writer in started)
        for writer, order in zip(started, orders, strict=True):
            print(order, file=writer.stdin, flush=True)
        return started

    yield start
    for writer in started:
        writer.kill()
        writer.communicate()


@pytest.mark.usefixtures("each_store")
def test_two_processes_make_and_share_one_store(writers):
    assert [writer.wait() for writer in writers("a 40", "b 40")] == [0, 0]
    with Memory.open(Settings()) as memory:
        assert len(memory.skills.all()) == 81
        assert memory.skills.stats("shared").uses == 80


def test_a_kill_while_writing_loses_no_earlier_skill(writers):
    [writer] = writers("a 100000")
    saved = [int(writer.stdout.readline()) for _ in range(25)]
    writer.kill()
    saved += map(int, writer.stdout.read().split())
    with Memory.open(Settings()) as memory:
        assert [memory.recall(f"do a {n}").skill.name for n in saved] == [f"a{n}" for n in saved]


@pytest.mark.usefixtures("sqlite_only")
def test_a_store_from_a_newer_release_is_refused_untouched():
    with Memory.open(Settings()) as memory:
        memory.store.put(("dejatap", "meta"), "format", {"version": 99})
    before = {path: path.read_bytes() for path in Settings().home.iterdir()}
    with pytest.raises(SetupError, match="newer dejatap"):
        Memory.open(Settings())
    assert {path: path.read_bytes() for path in Settings().home.iterdir()} == before


@pytest.mark.usefixtures("sqlite_only")
def test_a_damaged_store_is_named_and_left_alone():
    path = Settings().home / "memory.sqlite"
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(SetupError, match=r"memory\.sqlite"):
        Memory.open(Settings())
    assert path.read_bytes() == b"not a database" * 100


@pytest.mark.usefixtures("sqlite_only")
def test_a_store_that_fails_says_so_in_a_sentence():
    memory = Memory.open(Settings())
    memory.close()
    with pytest.raises(StoreError, match="Cannot read or write the memory"):
        memory.recall("打开蓝牙")


@pytest.mark.usefixtures("each_store")
def test_phones_that_heal_one_skill_at_once_lose_neither_version_nor_count():
    buttons = ["Find", "Go", "Look", "Seek"]
    together = threading.Barrier(len(buttons), timeout=60)

    def heal(button):
        with Memory.open(Settings()) as memory:
            together.wait()
            mended = memory.skills.save(skill(button=button), mends=old)
            for _ in range(5):
                memory.skills.record(mended, True)
                memory.skills.record(old, False)

    with Memory.open(Settings()) as memory, ThreadPoolExecutor(len(buttons)) as phones:
        old = memory.skills.save(skill())
        list(phones.map(heal, buttons))
        uses = {
            each.steps[1].tap.text: memory.skills.stats(old, each.version).uses
            for each in memory.skills.versions(old.name)
        }
        assert uses == {"搜索": 20} | dict.fromkeys(buttons, 5)
        assert (memory.skills.stats(old).successes, memory.skills.stats(old).failures) == (20, 20)


@pytest.mark.usefixtures("each_store")
def test_a_skill_and_a_lesson_read_back_as_they_were_written():
    slots = {"zebra_long": {"examples": ["a"]}, "b": {"examples": ["'; --\0%s"]}}
    with Memory.open(Settings()) as memory:
        memory.skills.save(skill("send {zebra_long} to {b}", slots=slots), written=True)
        lesson = memory.lessons.add("Never tap\0 100% ? 😀")
        assert memory.lessons.all() == [lesson]
        kept = memory.skills.get("search").slots
    assert [(name, list(slot.examples)) for name, slot in kept.items()] == [
        (name, slot["examples"]) for name, slot in slots.items()
    ]
