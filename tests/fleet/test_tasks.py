"""Tasks go through a real Temporal to a real worker, and are judged on the phones."""

import json
import os
import signal
import threading
import time
from contextlib import closing

import pytest

from benchmarks.chores import MARKET, MESSAGE, ORDER, SHOP
from dejatap.agent.run import Control
from dejatap.agent.runner import Runner
from dejatap.settings import Settings
from tests.support.learned import knowing
from tests.support.rig import until
from tests.support.scripted import Scripted, done, open_app, tap, type_

pytest.importorskip("temporalio", reason="the fleet extra is not installed")

from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import PollActivityTaskQueueRequest
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from dejatap.fleet import attempts, queues
from dejatap.fleet.bounds import Bounds
from dejatap.fleet.payloads import Job, Question, Reply, Seat, Ticket
from dejatap.fleet.workflow import Task


def texts(phone):
    return [text for _, text in MESSAGE.effects(phone.state())]


def send(fleet, text, *words):
    return fleet("submit", MESSAGE.task(text), "--allow", "send", *words)


def once(fleet, name, status):
    def reached():
        time.sleep(0.2)
        return (now := fleet("status", name))["status"] == status and now

    return until(reached, 90)


def histories(temporal, name):
    async def fetch(fleet):
        found, run = [], None
        while run != "":
            handle = fleet.client.get_workflow_handle(queues.PREFIX + name, run_id=run)
            found.append(history := await handle.fetch_history())
            first = history.events[0].workflow_execution_started_event_attributes
            run = first.continued_execution_run_id
        return found

    return temporal.call(fetch)


def test_a_task_goes_to_its_phone_or_labels_and_a_key_sends_it_once(lab, fleet, cli):
    nowhere = send(fleet, "没人", "--label", "red", "--label", "blue")
    first = send(fleet, "明天见", "--label", "cn,blue", "--key", "明天 1", "--wait")
    assert (first["exit"], first["status"], first["model_calls"]) == (0, "done", 0)
    assert first["phone"] == f"{lab.blue.address}@lab" and first["steps"]["replayed"] == 5
    assert send(fleet, "明天见", "--key", "明天 1") == first
    assert "another task" in send(fleet, "后天见", "--key", "明天 1")["error"]
    assert send(fleet, "你好", "--device", lab.red.address, "--wait")["exit"] == 0
    assert (texts(lab.red), texts(lab.blue)) == (["你好"], ["明天见"])

    waiting = fleet("status", nowhere["id"])
    assert (waiting["status"], waiting["run"]) == ("queued", None)
    assert "blue, red" in waiting["reason"]
    until(lambda: nowhere["id"] in cli("fleet", "status").stdout)
    assert fleet("cancel", nowhere["id"])["status"] == "stopped"
    assert fleet("status", nowhere["id"])["exit"] == 1
    assert fleet("cancel", "明天 1")["status"] == "done"


def test_a_yes_holds_for_its_own_question_and_the_phone_is_kept_meanwhile(
    lab, fleet, cli, temporal
):
    asked = fleet("submit", ORDER.task(), "--label", "red", "--wait")
    name = asked["id"]
    assert (asked["exit"], asked["question"]["wants"]) == (3, "approval")
    assert f"approve {name} --question 1" in cli("fleet", "status", name).stdout
    assert f"dejatap fleet status {name}" in lab.inbox.requests[-1].body["message"]
    behind = send(fleet, "排队", "--label", "red")

    async def first_question(fleet):
        return (await fleet.standing(name)).question

    shown = temporal.call(first_question)
    lab.red.control("change_price", app=MARKET, by=50)
    again = fleet("approve", name, "--wait")
    assert (again["exit"], again["question"]["number"]) == (3, 2)
    assert "question 2" in fleet("approve", name)["error"]
    assert "yes or no" in fleet("approve", name, "--question", 2, "--answer", "好")["error"]
    handle = lambda fleet: fleet.client.get_workflow_handle(queues.PREFIX + name)  # noqa: E731
    temporal.call(lambda fleet: handle(fleet).signal("reply", Reply(to=shown, yes=False)))
    assert (ORDER.effects(lab.red.state()), texts(lab.red)) == ([], [])

    assert fleet("approve", name, "--question", 2, "--wait")["status"] == "done"
    assert fleet("status", behind["id"], "--wait")["status"] == "done"
    assert ORDER.effects(lab.red.state()) == ORDER.wanted(ORDER.values[0])
    assert "asks nothing" in fleet("approve", name, "--question", 2)["error"]


def test_a_no_or_a_cancellation_ends_the_run_and_frees_the_phone(lab, fleet):
    name = fleet("submit", MESSAGE.task("早上好"), "--label", "red", "--wait")["id"]
    denied = fleet("approve", name, "--deny", "--wait")
    assert (denied["exit"], denied["status"], denied["reason"]) == (1, "stopped", "You said no.")

    thinking, cancelled = threading.Event(), threading.Event()

    def slowly(request):
        thinking.set()
        cancelled.wait(2)
        return {"do": "wait"}

    lab.model.script = Scripted(open_app("好物"), *[slowly] * 20)
    name = fleet("submit", "在好物随便看看", "--label", "red")["id"]
    assert thinking.wait(60)
    fleet("cancel", name)
    cancelled.set()
    ended = fleet("status", name, "--wait")
    assert (ended["status"], ended["reason"]) == ("stopped", "It was cancelled.")
    assert lab.model.script.moves and ended["run"]
    assert send(fleet, "发", "--label", "red", "--wait")["exit"] == 0
    assert texts(lab.red) == ["发"]


def test_i_did_it_myself_ends_a_paused_task_and_sends_nothing(lab, fleet):
    name = fleet("submit", MESSAGE.task("早上好"), "--label", "red", "--wait")["id"]
    ended = fleet("approve", name, "--done", "--wait")
    assert (ended["exit"], ended["status"], texts(lab.red)) == (0, "done", [])


def test_secrets_stay_on_the_worker_and_a_question_is_answered(lab, fleet, temporal, monkeypatch):
    monkeypatch.setenv("PW", lab.password)
    lab.model.script = Scripted(
        {"do": "ask", "text": "Which account?"},
        *(open_app("好物"), tap('"我的"'), tap('"登录"'), tap("显示密码")),
        *(type_("ming", into="手机号"), type_("{secret:PW}", into='^field.*"密码"')),
        *(tap('button "登录"'), done(f"It was {lab.password}")),
        shows="你好，ming",
    )
    task = f"在好物登录，密码是 {lab.password}"
    name = fleet("submit", task, "--secret", "PW", "--label", "blue", "--wait")["id"]
    assert "--answer" in fleet("approve", name)["fix"]
    assert fleet("approve", name, "--answer", "ming of course", "--wait")["status"] == "done"
    assert lab.blue.state()["apps"][SHOP]["fields"]["password"] == lab.password
    assert any("ming of course" in request.user for request in lab.model.requests)

    [history] = histories(temporal, name)
    stored = b"".join(event.SerializeToString() for event in history.events)
    stored += b"".join(path.read_bytes() for path in temporal.folder.iterdir())
    assert b"{secret:PW}" in stored and lab.token in lab.inbox.requests[-1].path
    assert lab.password.encode() not in stored and lab.token.encode() not in stored


@pytest.mark.parametrize(
    "words", [("--secret", "PATH"), ("--allow", "delete"), ("--max-spend", "1001")]
)
def test_a_worker_refuses_what_is_beyond_its_bounds(lab, fleet, words):
    refused = send(fleet, "越界", *words, "--wait")
    assert refused["exit"] == 1 and "does not permit" in refused["reason"]
    assert lab.red.inputs() == lab.blue.inputs() == []


def test_a_loop_continues_as_new_on_one_phone(lab, fleet, temporal):
    ended = send(fleet, "又来了", "--times", 2, "--rest", 0, "--wait")
    assert (ended["status"], ended["round"]) == ("done", 2)
    assert sorted([texts(lab.red), texts(lab.blue)]) == [[], ["又来了"] * 2]
    assert len(histories(temporal, ended["id"])) == 2


def test_a_schedule_starts_a_task_of_its_own_each_time_until_cancelled(lab, fleet, temporal):
    words = "--cron", "CRON_TZ=Asia/Shanghai 0 9 1 1 *", "--key", "new-year", "--label", "red"
    assert send(fleet, "新年好", *words)["status"] == "scheduled"
    assert send(fleet, "新年好", *words)["exit"] == 0
    assert send(fleet, "过年好", *words)["exit"] == 2
    until(lambda: [each["id"] for each in fleet("status")["schedules"]] == ["new-year"])

    def finished():
        time.sleep(0.2)
        tasks = fleet("status")["tasks"]
        return sum(t["id"].startswith("new-year-") and t["status"] == "done" for t in tasks)

    for times in (1, 2):
        time.sleep(1)  # Temporal names a firing by its second.
        temporal.call(lambda fleet: fleet.client.get_schedule_handle("dejatap/new-year").trigger())
        until(lambda: finished() == times, 60)  # noqa: B023
    assert texts(lab.red) == ["新年好"] * 2
    assert fleet("cancel", "new-year")["status"] == "removed"
    assert fleet("status", "new-year")["exit"] == 2


def test_the_run_of_an_unplugged_phone_waits_with_the_reason_and_others_go_on(lab, fleet):
    lab.red.arm("drop_after", after=2, seconds=None)
    name = send(fleet, "断线", "--label", "red")["id"]
    waiting = once(fleet, name, "waiting")
    assert lab.red.address in waiting["reason"]
    for text in ("一", "二"):
        assert send(fleet, text, "--wait")["status"] == "done"
    assert (texts(lab.red), texts(lab.blue)) == ([], ["一", "二"])
    lab.red.control("come_back")
    ended = fleet("status", name, "--wait")
    assert (ended["status"], ended["run"], texts(lab.red)) == ("done", waiting["run"], ["断线"])


def sending_then(lab, strike):
    """A task to be explored, whose worker is struck between the commit and its review."""
    struck = threading.Event()

    def after_the_commit(request):
        strike()
        struck.set()
        return done()

    moves = open_app("圈子"), tap("条回复"), type_("写得真好"), tap('"发送"')
    lab.model.script = Scripted(*moves, after_the_commit, shows="删除")
    return struck


def replies(lab):
    return [len(p.state()["apps"]["com.example.feed"]["replies"]) for p in (lab.red, lab.blue)]


def test_a_killed_worker_resumes_its_run_and_tasks_that_it_only_claimed_move(lab, fleet, temporal):
    struck = sending_then(lab, lab.worker.kill)
    name = fleet("submit", "在圈子回复第一条动态", "--allow", "send", "--label", "red")["id"]
    assert struck.wait(60)
    unheard, unbegun = (send(fleet, text, "--device", lab.blue.address)["id"] for text in "甲乙")

    async def claim_and_die(fleet):
        """As a worker that dies before Temporal hears of one claim, and just after the other."""
        client, queue = fleet.client, TaskQueue(name=queues.wanting(lab.blue.address))
        asking = PollActivityTaskQueueRequest(namespace=client.namespace, task_queue=queue)
        claims = [await client.workflow_service.poll_activity_task_queue(asking) for _ in "甲乙"]
        seat = Seat(phone="gone", store="")
        await client.get_async_activity_handle(task_token=claims[1].task_token).complete(seat)

    async def with_workflows(fleet):
        runner = UnsandboxedWorkflowRunner()
        async with Worker(
            fleet.client,
            task_queue=queues.TASKS,
            workflows=[Task],
            workflow_runner=runner,
            max_cached_workflows=0,
        ):
            await claim_and_die(fleet)

    temporal.call(with_workflows)
    lab.worker.start()
    for each in (name, unheard, unbegun):
        assert fleet("status", each, "--wait")["status"] == "done"
    assert (replies(lab), sorted(texts(lab.blue))) == ([1, 0], sorted("甲乙"))


@pytest.mark.skipif(os.name != "posix", reason="a process is frozen with a POSIX signal")
def test_a_run_whose_worker_is_cut_off_but_alive_goes_to_no_other_phone(lab, fleet, temporal):
    pid = lab.worker.process.pid
    struck = sending_then(lab, lambda: os.kill(pid, signal.SIGSTOP))
    name = fleet("submit", "给圈子的头一条动态留言", "--allow", "send", "--label", "cn")["id"]

    def given_up():
        time.sleep(0.5)
        [history] = histories(temporal, name)
        return any(e.HasField("activity_task_timed_out_event_attributes") for e in history.events)

    try:
        assert struck.wait(60)
        until(given_up, 60)
    finally:
        os.kill(pid, signal.SIGCONT)
    assert fleet("status", name, "--wait")["status"] == "done"
    assert sorted(replies(lab)) == [0, 1] and [] in (lab.red.inputs(), lab.blue.inputs())


def test_a_run_is_not_started_over_in_another_store(phone):
    seat = Seat(phone=phone.address, store="the one before")
    job = Job(id="moved", ticket=Ticket(task="open Settings"), seat=seat, begun=True)
    with closing(Runner(Settings(device=phone.address))) as runner:
        report = attempts.work(runner, Bounds(), job, Control())
    assert report.state == "refused" and "another store" in report.reason
    assert phone.inputs() == []


def test_a_repeated_attempt_does_not_spend_an_old_yes_on_a_new_question(phone):
    job = Job(id="twice", ticket=Ticket(task=knowing(ORDER, phone)))
    with closing(Runner(Settings(device=phone.address, screenshots="never"))) as runner:
        first = attempts.work(runner, Bounds(), job, Control())
        assert isinstance(first.question, Question)
        phone.control("change_price", app=MARKET, by=50)
        job = job.model_copy(update={"reply": Reply(to=first.question)})
        second, repeated = (attempts.work(runner, Bounds(), job, Control()) for _ in range(2))
    assert first.question != second.question == repeated.question
    assert ORDER.effects(phone.state()) == []
    assert json.loads(second.model_dump_json())["version"] == 1


@pytest.mark.skipif(os.name != "posix", reason="Ctrl-C is sent as a POSIX signal")
def test_an_interrupted_worker_leaves_cleanly(lab):
    lab.worker.process.send_signal(signal.SIGINT)
    try:
        assert lab.worker.process.wait(60) == 130
    finally:
        lab.worker.kill()
        lab.worker.start()
