"""That the benchmark reports what MobileGym's judge says. It needs a running MobileGym:

MOBILEGYM_URL=… MOBILEGYM_BENCH_ENV=… pytest benchmarks/mobilegym
"""

import os
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks.mobilegym.episodes import Conditions, episode
from benchmarks.mobilegym.phone import Gym
from benchmarks.mobilegym.tasks import Tasks
from tests.support.endpoint import Endpoint
from tests.support.scripted import Scripted, open_app, tap, type_

URL, BENCH_ENV = os.environ.get("MOBILEGYM_URL"), os.environ.get("MOBILEGYM_BENCH_ENV")


@pytest.mark.skipif(not (URL and BENCH_ENV), reason="MOBILEGYM_URL or MOBILEGYM_BENCH_ENV is unset")
def test_mobilegym_passes_the_right_todo_and_fails_another(tmp_path):
    tasks, outcomes = Tasks(Path(BENCH_ENV)), []
    with closing(Gym(URL)) as gym:
        for label in ("right", "other"):
            task = tasks.make("notes.AddNewTodo", 0)

            def write(request, task=task, label=label):
                said = task.description.partition("「")[2].partition("」")[0]
                return type_(said if label == "right" else "别的事", into="focused")

            moves = open_app("笔记"), tap('"待办"'), tap("新建|添加"), write, tap("完成")
            with Endpoint(Scripted(*moves, shows="待办")) as endpoint:
                under = Conditions(label, True, "scripted", endpoint.url)
                outcomes.append(episode(gym, task, 0, tmp_path / label, under)["outcome"])
    assert outcomes == ["solved", "wrong"]
