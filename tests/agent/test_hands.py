"""A run that goes on after a pause does not pay for what a person has paid meanwhile."""

from benchmarks.chores import ORDER
from benchmarks.hands import PAID, by_hand, paused
from tests.support.learned import knowing


def orders(phone):
    return ORDER.effects(phone.state())


def test_a_purchase_finished_by_hand_is_done_whatever_was_approved(phone, agent_with):
    task, agent = knowing(ORDER, phone), agent_with()
    paused = agent.run(task)
    by_hand(agent._runner, 2)
    assert (agent.resume(paused.run, approve=True).status, orders(phone)) == ("done", PAID)


def test_where_nothing_shows_it_the_run_asks_and_done_is_an_answer(phone, agent_with, cli):
    task, agent = knowing(ORDER, phone), agent_with()
    paused = agent.run(task)
    by_hand(agent._runner, 2)
    agent._runner.device().press("home")
    assert agent.resume(paused.run, approve=True).status == "paused"
    assert cli("resume", paused.run, "--done").returncode == 0
    assert (agent.resume(paused.run).status, orders(phone)) == ("done", PAID)


def test_an_order_placed_by_hand_is_paid_and_not_placed_again(phone, agent_with):
    task, agent = knowing(ORDER, phone), agent_with()
    result = agent.run(task)
    by_hand(agent._runner, 1)
    for _ in range(3):
        result = agent.resume(result.run, approve=True)
    assert (result.status, orders(phone)) == ("done", PAID)


def test_an_open_commit_is_known_in_another_spelling_until_it_is_called_done(phone, agent_with):
    task, agent = knowing(ORDER, phone), agent_with(patience=1)
    phone.arm("app_closes", on="确认支付", dialog=False)
    first, second = (agent.run(words, allow="pay") for words in (task, f"请{task}。"))
    assert (second.status, second.history) == ("paused", []) and first.run in second.reason
    agent.resume(first.run, done=True)
    assert agent.run(task).history


def test_after_a_stop_an_allowed_commit_asks_once_though_the_screen_is_the_same(phone, agent_with):
    knowing(ORDER, phone)
    agent = agent_with()
    asked = agent.resume(paused(agent._runner, allow=True, after=5).run)
    assert (asked.status, orders(phone)) == ("paused", []) and "--done" in asked.reason
    assert (agent.resume(asked.run, approve=True).status, orders(phone)) == ("done", PAID)
