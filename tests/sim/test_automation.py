import http.client
import json
import re

import adbutils
import pytest
from uiautomator2 import exceptions

from dejatap.sim import SimError
from tests.support.rig import until

SHOP = "com.example.shop"
PORTAL = "content://com.mobilerun.portal"


@pytest.fixture
def d(rig):
    client = rig.uiautomator2()
    yield client
    client.stop_uiautomator(wait=False)


def search(d):
    d.app_start(SHOP)
    d(resourceIdMatches=".*/search_bar").click()
    return d(focused=True)


def fields(rig):
    return "".join(rig.phone.state()["apps"][SHOP]["fields"].values())


def over(rig, port):
    connection = http.client.HTTPConnection("phone")
    connection.sock = rig.device.create_connection(adbutils.Network.TCP, port)
    connection.auto_open = False
    return connection


def test_a_plain_uiautomator2_script_searches_a_shop(rig, d):
    search(d).set_text("帐")
    d.send_keys("篷")
    d.press("enter")
    assert rig.phone.state()["apps"][SHOP]["searches"] == ["帐篷"]
    assert rig.phone.state()["system"]["clipboard"] == "篷"
    assert d(scrollable=True).child(textContains="帐篷").wait()
    assert d(scrollable=True).scroll.forward()
    assert d.xpath('//*[contains(@text, "帐篷")]').exists
    assert d.screenshot().size == d.window_size() == (1080, 2400)
    with pytest.raises(exceptions.UiObjectNotFoundError):
        d.jsonrpc.getText(d(text="no such text").selector)


def test_the_server_s_tree_holds_every_window_and_shows_an_emoji_as_dots(rig, d):
    search(d).set_text("好😀")
    tree = d.dump_hierarchy()
    assert fields(rig) == "好😀" and 'text="好.."' in tree
    assert len(set(re.findall(r'^  <node .*package="(.*?)"', tree, re.MULTILINE))) == 3
    assert "systemui" not in d.jsonrpc.dumpWindowHierarchy(False, 50, True)
    assert len(d.dump_hierarchy(max_depth=2)) < len(tree)


def test_only_one_automation_client_runs_and_the_server_ends_with_its_stream(rig, d):
    assert rig.adb("shell", "uiautomator dump").returncode == 137
    assert "already registered" in rig.sh("app_process / com.wetest.uia2.Main -p 9009")
    d.stop_uiautomator()
    assert rig.phone.state()["system"]["servers"] == []
    assert "dumped to" in rig.sh("uiautomator dump")


def test_a_server_left_in_the_background_stays_until_it_is_killed(rig):
    rig.sh("touch /data/local/tmp/u2.jar; nohup app_process / com.wetest.uia2.Main &")
    until(lambda: rig.phone.state()["system"]["servers"])
    rig.sh("kill $(ps -A -o PID,ARGS | grep uia2 | cut -d' ' -f1)")
    assert rig.phone.state()["system"]["servers"] == []


def test_one_stream_carries_many_requests(rig, d):
    connection = over(rig, 9008)
    for _ in range(3):
        connection.request("GET", "/ping")
        assert connection.getresponse().read() == b"pong"
    connection.close()


def test_without_a_clipboard_the_client_installs_its_keyboard(rig):
    rig.reset(profile="no_clipboard")
    d = rig.uiautomator2()
    search(d)
    d.send_keys("帐篷")
    d.stop_uiautomator(wait=False)
    system = rig.phone.state()["system"]
    assert fields(rig) == "帐篷" and system["installs"] == ["com.github.uiautomator"]
    assert system["ime"] == "com.github.uiautomator/.AdbKeyboard"


@pytest.mark.parametrize(
    ("profile", "error"),
    [("no_uiautomator2", "LaunchUiAutomationError"), ("injection_blocked", "RPCUnknownError")],
)
def test_awkward_vendors_stop_the_client(rig, profile, error):
    rig.reset(profile=profile)
    with pytest.raises(getattr(exceptions, error)):
        rig.uiautomator2().click(5, 5)
    assert rig.phone.inputs() == []


@pytest.mark.parametrize("fault", ["server_500", "dead_object"])
def test_a_spoilt_reply_makes_the_client_click_twice(rig, d, fault):
    rig.phone.arm(fault)
    d.click(5, 5)
    assert rig.inputs("type") == [("tap",), ("tap",)]


@pytest.mark.parametrize(("fault", "arrived"), [("drop_before", 1), ("drop_after", 2)])
def test_adb_drops_around_an_action_and_comes_back(rig, d, fault, arrived):
    rig.phone.arm(fault, after=1, seconds=None)
    d.click(5, 5)
    with pytest.raises(ConnectionError):
        d.click(6, 6)
    assert len(rig.phone.inputs()) == arrived and not rig.answers()
    rig.phone.control("come_back")
    rig.attach()
    assert rig.phone.state()["system"]["servers"] == []


def test_a_fault_waits_for_the_tap_on_its_control(rig):
    rig.sh(f"monkey -p {SHOP} 1")
    rig.phone.control("settle")
    rig.phone.arm("drop_after", on="search_bar", seconds=0)
    assert rig.sh("input tap 5 5; echo fine") == "fine"
    assert rig.sh("input tap 400 150; echo fine") == ""
    until(rig.answers)


def test_the_server_dies_after_so_many_inputs(rig, d):
    rig.phone.arm("server_dies", after=2)
    rig.sh("input tap 5 5")
    assert rig.phone.state()["system"]["servers"] == ["uiautomator2"]
    rig.sh("input tap 5 5")
    assert rig.phone.state()["system"]["servers"] == []


def test_typing_loses_a_character_once(rig, d):
    field = search(d)
    rig.phone.arm("lost_characters")
    field.set_text("123456789012")
    assert len(fields(rig)) == 11
    field.set_text("123456789012")
    assert fields(rig) == "123456789012"


def test_dumps_come_empty_so_many_times(rig, d):
    rig.phone.arm("empty_dump", times=2)
    assert ["<node" in d.jsonrpc.dumpWindowHierarchy(False, 50) for _ in "123"] == [0, 0, 1]


@pytest.mark.parametrize(
    ("fault", "method"),
    [("slow_screenshot", "takeScreenshot"), ("server_hangs", "dumpWindowHierarchy")],
)
def test_a_slow_call_outlasts_a_client_s_patience(rig, d, fault, method):
    rig.phone.arm(fault, seconds=600)
    connection = over(rig, 9008)
    connection.sock.settimeout(0.2)
    connection.request("POST", "/jsonrpc/0", json.dumps({"method": method}))
    with pytest.raises(TimeoutError):
        connection.getresponse()
    connection.close()


def test_another_tool_holds_automation_until_it_lets_go(rig):
    rig.phone.arm("automation_held")
    assert rig.sh("uiautomator dump") == "Killed"
    with pytest.raises(exceptions.AccessibilityServiceAlreadyRegisteredError):
        rig.uiautomator2()
    rig.phone.control("release_automation")
    assert "dumped to" in rig.sh("uiautomator dump")


def test_seeded_faults_strike_alike_for_one_seed(rig):
    def struck(seed):
        rig.reset(seed=seed, faults="lost_characters")
        rig.sh("for n in $(seq 200); do input text abc; done")
        return rig.inputs("text")

    assert struck(1) == struck(1) != struck(2)


@pytest.mark.parametrize("arming", [{"fault": "gremlin"}, {"fault": "drop_after", "hours": 1}])
def test_a_fault_or_option_that_does_not_exist_is_refused(rig, arming):
    with pytest.raises(SimError, match=r"gremlin|hours"):
        rig.phone.arm(**arming)


def ask_portal(rig, path):
    return json.loads(
        rig.sh(f"content query --uri '{PORTAL}/{path}'").removeprefix("Row: 0 result=")
    )


def test_portal_reads_and_types_until_an_automation_client_suspends_it(rig):
    assert "Could not find provider" in rig.sh(f"content query --uri {PORTAL}/version")
    rig.reset(profile="portal")
    d = rig.uiautomator2()
    search(d)
    assert ask_portal(rig, "state_full")["error"] == "Accessibility service not available"
    assert ask_portal(rig, "version")["result"] == "0.7.2"
    d.stop_uiautomator()
    for bind in ("", "--bind clear:b:false"):
        rig.sh(f"content insert --uri {PORTAL}/keyboard/input --bind base64_text:s:8J+YgA== {bind}")
    state = ask_portal(rig, "state_full")["result"]
    assert state["phone_state"]["focusedElement"]["text"] == fields(rig) == "😀😀"
    assert state["a11y_tree"]["packageName"] == SHOP
    assert "好物" in [app["label"] for app in ask_portal(rig, "packages")["result"]]


def test_portal_s_http_server_starts_off_and_wants_its_token(rig):
    rig.reset(profile="portal")
    with pytest.raises(adbutils.AdbError):
        over(rig, 8080)
    rig.sh(f"content insert --uri {PORTAL}/toggle_socket_server --bind enabled:b:true")
    connection, statuses = over(rig, 8080), []
    for token in ("wrong", ask_portal(rig, "auth_token")["result"]):
        connection.request("POST", "/tap", "x=5&y=6", {"Authorization": f"Bearer {token}"})
        with connection.getresponse() as response:
            statuses.append((response.status, json.load(response)["status"]))
    connection.close()
    assert statuses == [(401, "error"), (200, "success")]
    assert rig.inputs("type", "x", "y") == [("tap", 5, 6)]
