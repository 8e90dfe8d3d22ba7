"""Setting controls to values. The phone's own state is the judge."""

from types import SimpleNamespace

import pytest

from dejatap.actions.builtin import BUILTIN
from dejatap.actions.secrets import Secrets
from dejatap.actions.watch import Watch
from dejatap.errors import ActionError
from tests.support.screen_trees import node, page
from tests.support.scripted import Scripted, open_app, tap

WAY = open_app("Settings"), tap('"Notifications"'), tap("Quiet hours")


def set_value(on, value):
    return {"do": "set_value", "on": on, "value": value}


def quiet_hours(phone):
    return phone.state()["apps"]["com.android.settings"]["quiet_hours"]


def test_each_kind_of_control_is_set_and_replayed_with_other_values(phone, agent_with):
    moves = [
        set_value("^wheel", "21:36"),
        set_value("^slider", "12"),
        set_value('"More"', "4"),
        set_value("^select", "Weekdays"),
    ]
    values = {"start": "21:36", "volume": "12", "calls": "4", "repeat": "Weekdays"}
    agent = agent_with(Scripted(*WAY, *moves, shows="Quiet hours", values=values))
    task = 'Start quiet hours at "{}", volume {}, let {} calls through, repeat "{}"'
    assert agent.run(task.format(*values.values())).status == "done"
    assert list(quiet_hours(phone).values()) == [21, 36, 12, 4, "Weekdays"]

    phone.reset()
    again = agent.run(task.format("23:28", 3, 1, "Every day"))
    assert (again.status, again.model_calls) == ("done", 0)
    assert list(quiet_hours(phone).values()) == [23, 28, 3, 1, "Every day"]

    phone.reset()
    as_it_is = agent_with(None).run(task.format("22:30", 9, 1, "Never"))
    assert as_it_is.status == "done"
    assert list(quiet_hours(phone).values()) == [22, 30, 9, 1, "Never"]

    phone.reset()
    beyond = agent_with(None).run(task.format("23:28", 40, 1, "Every day"))
    assert beyond.status != "done"
    assert "does not come to 40" in beyond.reason


def test_a_value_that_the_control_does_not_have_is_a_failed_step(agent_with):
    moves = set_value("^slider", "40"), set_value("^select", "Sundays")
    script = Scripted(*WAY, *({"verdict": None, "actions": move} for move in moves), shows="Never")
    agent_with(script, patience=1, max_failures=1).run("Set quiet hours")
    told = script.requests[6].user
    assert "The slider does not come to 40. It stands at 15." in told
    assert "The open list has: Never | Weekdays | Every day" in told


def test_a_switch_that_does_not_tell_its_state_is_not_toggled():
    screen = page(node("SwitchButton", (900, 350, 1040, 450), clickable=True, desc="Wi-Fi"))
    watch = Watch(SimpleNamespace(read=lambda: screen), Secrets({}), patience=1)
    assert "state unknown" in screen.render().text
    with pytest.raises(ActionError, match="does not tell its state"):
        BUILTIN.get("set")(watch, screen.named("Wi-Fi")[0], {"on": True})
    assert watch.inputs == 0
