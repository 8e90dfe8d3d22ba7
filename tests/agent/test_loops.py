"""Loops, with their rests skipped and noted."""

import json
import threading
from collections import Counter
from contextlib import ExitStack

import pytest

from benchmarks import long_loop
from benchmarks.chores import FEED, MESSAGE, SEARCH, opened
from dejatap.agent.handled import steady
from dejatap.agent.looping import as_loop
from dejatap.agent.ordering import order_of
from dejatap.agent.run import Control
from dejatap.agent.turns import turn_on
from dejatap.errors import InputError
from dejatap.runs.events import Committing
from dejatap.settings import Settings
from tests.support.endpoint import Endpoint
from tests.support.learned import knowing


class Rests(threading.Event):
    """Does the next thing on its list in each rest."""

    def __init__(self, *things):
        super().__init__()
        self.things, self.seconds = list(things), []

    def wait(self, timeout=None):
        self.seconds.append(timeout)
        if self.things:
            self.things.pop(0)()
        return self.is_set()


def browse(runner, times, rests=None, listener=None, **options):
    order = as_loop(order_of(long_loop.TASK, allow=["send"], **options), times=times)
    return runner.run(order, Control(rests or Rests(), [listener] if listener else []))


def answered(phone):
    """How many replies each post got."""
    return list(Counter(r["post"] for r in phone.state()["apps"][FEED]["replies"]).values())


def statuses(runner):
    return [each.status for each in reversed(runner.archive.list())]


@pytest.fixture
def model():
    return long_loop.browsing()


@pytest.fixture
def runner(phone, model):
    with opened(phone, Settings().home, model, patience=2) as runner:
        yield runner


@pytest.mark.parametrize(
    ("said", "task", "times"),
    [
        ("浏览并回复，一直循环", "浏览并回复", None),
        ("签到，重复三次", "签到", 3),
        ("Like a post 10 times", "Like a post", 10),
        ("Like a post, forever", "Like a post", None),
    ],
)
def test_a_task_may_ask_for_a_loop_itself(said, task, times):
    order = as_loop(order_of(said))
    assert (order.task, order.round.times, order.round.rest) == (task, times, (30, 60))


def test_a_task_that_only_mentions_a_loop_is_none_and_no_rounds_is_an_error():
    assert as_loop(order_of("把播放模式设为单曲循环")).round is None
    with pytest.raises(InputError, match="at least one round"):
        as_loop(order_of("Like a post 0 times"))


@pytest.mark.parametrize(
    ("then", "now", "other"),
    [
        (
            "小鹿 刚刚 3路车改道了 2赞",
            "小鹿 5小时前 3路车改道了 1.2万赞",
            "小鹿 刚刚 4路车改道了 2赞",
        ),
        ("Bus 3, 2m ago, 1 like", "Bus 3, an hour ago, 1.2K likes", "Bus 4, 2m ago, 1 like"),
    ],
)
def test_an_item_is_the_same_when_only_its_age_and_likes_differ(then, now, other):
    assert steady(then) == steady(now) != steady(other)


def test_a_loop_with_faults_never_stops_and_answers_no_post_twice(phone):
    world, replies = long_loop.measure(phone, Settings().home, rounds=5, minutes=None, every=1)
    # The third fault loses the tap on Send, and the fourth the model.
    assert [each.status for each in world.samples] == ["done", "done", "done", "failed", "done"]
    assert list(replies.values()) == [1] * 4
    assert all(30 <= rest <= 60 for rest in world.rests[:4]) and len(set(world.rests)) > 1


def test_a_restarted_loop_passes_over_what_it_handled_though_the_posts_have_aged(phone, runner):
    browse(runner, 3)
    runner.close()
    phone.update_app(FEED, version=1)
    phone.control("age_feed", minutes=200)
    assert browse(runner, 3).status == "done"
    assert answered(phone) == [1] * 6


def test_a_loop_with_a_key_goes_on_from_its_last_round_without_a_rest(phone, runner):
    rests = Rests()
    browse(runner, 2, key="today")
    browse(runner, 3, rests, key="today")
    browse(runner, 3, rests, key="today")
    assert (answered(phone), rests.seconds) == ([1] * 3, [0])


def test_a_loop_that_was_stopped_in_a_rest_is_resumed(phone, runner):
    rests = Rests(lambda: rests.set())
    stopped = browse(runner, 2, rests)
    runner.resume(stopped.run, Control(Rests()))
    assert answered(phone) == [1, 1]


def test_a_round_that_loses_its_model_after_its_commit_is_finished_later(phone, runner, model):
    def lose_model(journal, event):
        if isinstance(event, Committing) and journal.order.round.number == 1:
            model.away = 2 * long_loop.OUTAGE

    rests = Rests()
    browse(runner, 2, rests, lose_model)
    assert (statuses(runner), answered(phone)) == (["done", "done"], [1, 1])
    assert rests.seconds[0] <= 60 <= rests.seconds[1]


def test_an_unseen_commit_pauses_a_loop_whose_next_round_would_repeat_it(phone, agent_with):
    task = knowing(MESSAGE, phone)
    phone.arm("app_closes", on="发送", dialog=False)
    result = agent_with(patience=2).run(task, allow="send", times=3, rest=(0, 0))
    assert (result.status, len(MESSAGE.effects(phone.state()))) == ("paused", 1)


def test_rests_grow_with_failures_in_a_row(phone):
    rests = Rests()
    order = as_loop(order_of("open Settings, tap Nowhere"), rest=(40, 40), times=4, always=True)
    with opened(phone, Settings().home, patience=0.5, max_steps=1) as runner:
        assert runner.run(order, Control(rests)).status == "failed"
    assert rests.seconds == [40, 80, 160]


def test_a_loop_waits_while_another_run_has_the_phone(phone):
    order = as_loop(order_of(knowing(SEARCH, phone)), times=2, always=True)
    with opened(phone, Settings().home) as runner, ExitStack() as other:
        rests = Rests(lambda: other.enter_context(turn_on(runner.device(), "a run")), other.close)
        runner.run(order, Control(rests))
        assert (statuses(runner), len(rests.seconds)) == (["done", "done"], 2)


@pytest.mark.parametrize("attended", [False, True])
def test_a_restriction_pauses_the_loop_and_notifies(phone, attended):
    heard = []
    with Endpoint(lambda request: heard.append(request.body) or "") as inbox:
        url = inbox.root.replace("http", "json")
        order = as_loop(order_of(knowing(SEARCH, phone), notify=[url]), times=2, always=True)
        phone.arm("restricted", after=1)
        person = (lambda asked: False) if attended else None
        with opened(phone, Settings().home) as runner:
            result = runner.run(order, Control(Rests(), person=person))
    assert result.status == ("stopped" if attended else "paused")
    assert result.run in heard[0]["title"] and "restricted" in json.dumps(heard[0])
    assert url.encode() not in (Settings().home / "runs.db").read_bytes()
