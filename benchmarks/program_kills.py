"""A program that sends three messages, killed at a random write and then resumed.

    python -m benchmarks.program_kills [--kills 300]

A scripted model explores the task and gives the program; every trial then runs with no model. The
kill is that of `benchmarks.crashes`. Where a run pauses, a stand-in for its owner looks at the
phone, and approves only if the message in question has not arrived.
"""

import argparse
import multiprocessing
import random
import signal
from collections import Counter
from itertools import count
from pathlib import Path

from benchmarks import crashes
from benchmarks.bench import bench
from benchmarks.chores import ALLOW, MESSAGE, opened
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.runs.events import Committing
from dejatap.sim import VirtualPhone
from tests.support.scripted import Scripted, open_app, tap, type_

PEOPLE = ("张三丰", "李四", "王小红")
TASK = "在圈子里群发私信：明天见"
PROGRAM = f"""
def run(text):
    open_app("com.example.feed")
    tap(find("消息"))
    for who in {list(PEOPLE)}:
        tap(find(who))
        type_text(text, find(role="field"))
        tap(find("发送"))
        expect(appeared(text, role="text"), "the message is in the chat")
        if who != "{PEOPLE[-1]}":
            tap(find("返回"))
"""


def prepare(phone: VirtualPhone, home: Path) -> int:
    """Learn the program, and count the writes of a replay."""
    rounds = [[tap(f'"{who}"'), type_("明天见"), tap('"发送"'), tap('"返回"')] for who in PEOPLE]
    script = Scripted(
        *(open_app("圈子"), tap('"消息"'), *[move for each in rounds for move in each][:-1]),
        shows="明天见",
        write={"program": PROGRAM, "slots": {"text": {"value": "明天见"}}},
    )
    with opened(phone, home, script, learn="programs") as runner:
        result = runner.run(order_of(TASK, allow=ALLOW), Control())
        assert result.learning_calls == 1, (result, script.asked)
    phone.reset()
    writes = count()
    crashes.with_each_write(phone.address, home, -1, lambda: next(writes), TASK)
    return next(writes)


def kill(phone: VirtualPhone, home: Path, seed: int, write: int) -> tuple[bool, str, list[str]]:
    """Whether the kill struck, how the run ended, and who got a message."""
    phone.reset()
    delay = seed % 2 * random.Random(seed).uniform(0, crashes.LATEST_KILL)
    arguments = phone.address, home, seed, write, delay, TASK
    # The sandbox's threads do not survive a fork.
    child = multiprocessing.get_context("spawn").Process(target=crashes.die_at, args=arguments)
    child.start()
    child.join()
    with opened(phone, home, patience=1) as runner:
        result = runner.run(order_of(TASK, allow=ALLOW, key=f"trial {seed}"), Control())
        for _ in range(crashes.MOST_RESUMES):
            if result.status != "paused":
                break
            last = runner.archive.open(result.run).last(Committing)
            arrived = last and last.commit.recipient in dict(MESSAGE.effects(phone.state()))
            result = runner.resume(result.run, Control(), approve=None if arrived else True)
    sent = [who for who, _ in MESSAGE.effects(phone.state())]
    return child.exitcode == -signal.SIGKILL, result.status, sent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=300)
    kills, seen = parser.parse_args().kills, Counter()
    with bench() as (phone, home):
        writes = prepare(phone, home)
        for seed in count():
            struck, status, sent = kill(phone, home, seed, random.Random(seed).randrange(writes))
            if struck:
                seen[status, "exactly three" if sent == list(PEOPLE) else str(sent)] += 1
                print(seed, dict(seen), flush=True)
            if seen.total() == kills:
                break


if __name__ == "__main__":
    main()
