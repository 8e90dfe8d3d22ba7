"""Several phones at once, and a task for each row of a file, judged by the phones' own state."""

import csv
import json
import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest

from benchmarks.chores import MESSAGE, ORDER, SHOP
from dejatap.agent.turns import turn_on
from dejatap.devices import open_device
from dejatap.devices.android.device import AndroidDevice
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment
from tests.support.learned import knowing
from tests.support.rig import Rig, rig_up, until

SEARCH = "打开好物，搜索{item}"
SEND = MESSAGE.wording.format("{text}")
# A shell's background job, and so all that it starts, ignores Ctrl-C.
HEEDING = """
import signal, dejatap.cli
signal.signal(signal.SIGINT, signal.default_int_handler)
dejatap.cli.main()
"""


@pytest.fixture(scope="module")
def rigs():
    """On an adb server of their own, so that `all` means these two."""
    with rig_up() as first, VirtualPhone() as phone:
        yield first, Rig(first.port, phone)


@pytest.fixture
def phones(rigs, monkeypatch):
    for name, value in {**adb_environment(rigs[0].port), "DEJATAP_SCREENSHOTS": "never"}.items():
        monkeypatch.setenv(name, value)
    for rig in rigs:
        rig.phone.control("come_back")
        rig.reset()
    return [rig.phone for rig in rigs]


def on(phones):
    return [word for phone in phones for word in ("--device", phone.address)]


def searches(phone):
    return phone.state()["apps"][SHOP]["searches"]


def sent(phones):
    return sorted(text for phone in phones for _, text in MESSAGE.effects(phone.state()))


def sheet(tmp_path, *lines):
    (tmp_path / "rows.csv").write_text("\n".join(lines), encoding="utf-8")
    return "--each", "rows.csv"


def results_in(tmp_path):
    with (tmp_path / "rows.results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_one_phone_explores_the_other_replays_and_a_key_holds_for_each(phones, cli):
    words = "run", "打开好物，搜索帐篷", "--device", "all", *on(phones), "--key", "k", "--json"
    ran = cli(*words)
    results = json.loads(ran.stdout)
    assert ran.returncode == 0
    assert {result["device"] for result in results} == {phone.address for phone in phones}
    assert sorted(tuple(result["steps"].values()) for result in results) == [(0, 4), (4, 0)]
    assert json.loads(cli(*words).stdout) == results
    again = cli(*words[:2], *on(phones[:1]), "--key", "k")
    assert again.returncode == 0 and "nothing was done anew" in again.stdout
    assert [searches(phone) for phone in phones] == [["帐篷"], ["帐篷"]]


def test_doctor_checks_each_of_several_phones(phones, cli):
    checked = cli("doctor")
    assert checked.returncode == 0
    assert all(f"{phone.address}: screenshot" in checked.stdout for phone in phones)


def test_a_busy_or_missing_phone_holds_up_no_other(phones, cli):
    free, busy = phones
    words = "run", "打开设置", "--device", busy.address, "--device", "unplugged", "--json"
    with closing(open_device(busy.address, Settings())) as device, turn_on(device, "a test"):
        ran, none = cli(*words, "--device", free.address), cli(*words)
    first, second, third = json.loads(ran.stdout)
    assert (ran.returncode, first["run"], third["status"]) == (1, None, "done")
    assert "busy" in first["reason"] and "no phone 'unplugged'" in second["reason"]
    assert free.inputs() and not busy.inputs()
    assert none.returncode == 2 and "busy" in json.loads(none.stdout)["error"]


def test_max_spend_bounds_the_sum_and_the_phone_that_would_pass_it_pauses(phones, cli):
    task = knowing(ORDER, phones[0])
    asking = json.loads(cli("run", task, *on(phones[:1]), "--json").stdout)
    cli("resume", asking["run"], "--approve")
    price = phones[0].state()["apps"]["com.example.market"]["orders"][0]["amount"]
    phones[0].reset()
    ran = cli("run", task, *on(phones), "--allow", "pay", "--max-spend", price * 1.5)
    bought = sorted(ORDER.effects(phone.state()) for phone in phones)
    assert ran.returncode == 3 and bought == [[], [(ORDER.values[0], 1)]]
    assert "1 done" in ran.stdout and ran.stdout.count("--approve") == 1


def test_rows_are_values_run_once_however_the_file_is_sorted_or_added_to(phones, cli, tmp_path):
    items = ["帐篷", "水杯，然后打开设置", "007", "=1+1", "帐篷"]
    ran = cli("run", SEARCH, *on(phones), *sheet(tmp_path, " Item ", *items), "--json")
    results = json.loads(ran.stdout)
    assert ran.returncode == 0 and all(map(searches, phones))
    assert sum(bool(result["steps"]["explored"]) for result in results) == 1
    assert sorted(searches(phones[0]) + searches(phones[1])) == sorted(items)
    written = results_in(tmp_path)
    assert [row["Item"] for row in written] == ["帐篷", items[1], "'007", "'=1+1", "帐篷"]
    assert [row["run"] for row in written] == [result["run"] for result in results]

    again = cli("run", SEARCH, *on(phones), *sheet(tmp_path, "item", "雨伞", *items[::-1]))
    assert "5 had ended before" in again.stdout
    cli("run", SEARCH, *on(phones), *sheet(tmp_path, "item", "007"), "--key", "anew")
    assert sorted(searches(phones[0]) + searches(phones[1])) == sorted([*items, "雨伞", "007"])


def test_a_lost_phones_row_moves_only_if_it_cannot_have_committed(
    phones, rigs, cli, tmp_path, monkeypatch
):
    knowing(MESSAGE, phones[0])
    monkeypatch.setenv("DEJATAP_PATIENCE", "1")
    lost, other = phones
    words = "run", SEND, *on(phones), "--allow", "send", "--json"

    def unplugging(at, *texts):
        def tap(device, point, tap=AndroidDevice.tap):
            tap(device, point)
            if device.name == lost.address and at():
                lost.control("drop")

        with monkeypatch.context() as patched:
            patched.setattr(AndroidDevice, "tap", tap)
            return cli(*words, *sheet(tmp_path, "text", *texts))

    moved = unplugging(lambda: True, "早", "午")
    assert moved.returncode == 0 and lost.inputs() and sent([other]) == ["午", "早"]
    assert f"{lost.address} dropped out" in moved.stderr
    lost.control("come_back")
    rigs[0].attach()
    for run in json.loads(cli("runs", "list", "--json").stdout):
        cli("resume", run["run"])
    assert cli("runs", "prune", "--keep", "1").returncode == 0
    assert cli(*words, "--each", "rows.csv").returncode == 0 and sent([lost]) == []

    kept = unplugging(lambda: sent([lost]), "晚", "夜")
    (stuck,) = [result for result in json.loads(kept.stdout) if result["status"] != "done"]
    assert kept.returncode == 1 and lost.address in stuck["reason"]
    assert cli("run", SEND, *on([other]), "--each", "rows.csv").returncode == 1
    lost.control("come_back")
    rigs[0].attach()
    assert cli(*words, "--each", "rows.csv").returncode == 0
    assert sent(phones) == sorted("早午晚夜") and len(sent([lost])) == 1


def test_a_paused_row_keeps_its_phone_and_a_no_is_final(phones, cli, tmp_path):
    knowing(MESSAGE, phones[0])
    words = "run", SEND, *on(phones[:1]), *sheet(tmp_path, "text", "早", "晚"), "--json"
    ran = cli(*words)
    paused, waiting = json.loads(ran.stdout)
    assert (ran.returncode, paused["status"], waiting["run"]) == (3, "paused", None)
    assert f"dejatap resume {paused['run']} --approve" in ran.stderr
    cli("resume", paused["run"], "--deny")
    assert cli(*words, "--allow", "send").returncode == 1 and sent(phones) == ["晚"]


def test_a_row_that_failed_harmlessly_is_tried_again(phones, cli, tmp_path):
    words = "run", SEND, *on(phones), *sheet(tmp_path, "text", "早"), "--allow", "send"
    assert cli(*words).returncode == 1 and "model" in results_in(tmp_path)[0]["reason"]
    knowing(MESSAGE, phones[0])
    assert cli(*words).returncode == 0 and sent(phones) == ["早"]


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
def test_after_ctrl_c_and_a_kill_every_row_is_sent_once(phones, cli, tmp_path):
    knowing(MESSAGE, phones[0])
    texts = [f"第{number}条" for number in range(10)]
    words = "run", SEND, *on(phones), *sheet(tmp_path, "text", *texts), "--allow", "send"
    for sign, status in (signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL):
        before = sent(phones)
        with subprocess.Popen([sys.executable, "-c", HEEDING, *words], cwd=tmp_path) as process:
            until(lambda before=before: sent(phones) != before, seconds=120)
            process.send_signal(sign)
        assert process.returncode == status
        assert {"stopped", "not begun"} & {row["status"] for row in results_in(tmp_path)}
    for text, result in zip(texts, json.loads(cli(*words, "--json").stdout), strict=True):
        # A kill between noting a commit and sending it leaves a doubt that only a person may end.
        if result["status"] == "paused":
            assert text not in sent(phones)
            cli("resume", result["run"], "--approve")
    assert cli(*words).returncode == 0 and sent(phones) == texts


@pytest.mark.parametrize(
    ("task", "more", "said"),
    [
        ("搜索{name}", (), "no column name. It has: item, note"),
        ("搜索{note}", (), "line 3: note is empty"),
        ("搜索帐篷", (), "names no column"),
        (SEARCH, ("--results", "rows.csv"), "would replace"),
        (SEARCH, ("--results", "no/folder.csv"), "Cannot write"),
    ],
)
def test_a_mistake_is_told_before_anything_runs(phone, cli, tmp_path, task, more, said):
    ran = cli("run", task, *on([phone]), *sheet(tmp_path, "item,note", "a,b", "c,"), *more)
    assert ran.returncode == 2 and said in ran.stderr and not phone.inputs()


@pytest.mark.parametrize("each", [True, False])
def test_a_card_number_in_a_row_or_task_is_typed_and_kept_nowhere(phones, cli, tmp_path, each):
    card = "4242424242424242"
    words = (SEARCH.format(item=f"“{card}”"), "--key", "k", *on(phones))
    if each:
        words = (SEARCH, *sheet(tmp_path, "item", card), *on(phones[:1]))
    ran = cli("run", *words, "--json")
    assert card in searches(phones[0]), ran.stdout
    kept = [path for path in tmp_path.rglob("*") if path.is_file() and path.name != "rows.csv"]
    assert kept and not any(card.encode() in path.read_bytes() for path in kept)
    assert "{secret:CARD}" in ran.stdout and card not in ran.stdout + ran.stderr


def test_rows_that_differ_only_in_a_card_number_are_refused(cli, tmp_path):
    rows = sheet(tmp_path, "card", "4242424242424242", "5555555555554444")
    ran = cli("run", "top up {card}", *rows)
    assert ran.returncode == 2 and "lines 2 and 3" in ran.stderr and "4242" not in ran.stderr
