"""The command line as a user meets it. What needs no process of its own runs in this one."""

import json
import socket
import subprocess
import sys

import pytest

from tests.support.adb import adb_environment, adb_server
from tests.support.endpoint import Endpoint, Error

RESULT_KEYS = {
    *("run", "task", "status", "answer", "evidence", "reason", "skill"),
    *("steps", "model_calls", "learning_calls", "tokens", "seconds"),
}
SKILL = """\
format: 1
name: shop-search
app: com.example.shop
says: ["打开好物，搜索{query}", "在好物搜索{query}"]
slots:
  query: {examples: [双肩包]}
steps:
  - open_app: com.example.shop
  - tap: {id: search_bar}
  - type: {text: "{query}", into: {id: search_input}}
  - tap: {text: 搜索}
done_when:
  - shows: 筛选
  - shows: "{query}"
"""


def searches(phone):
    return phone.state()["apps"]["com.example.shop"]["searches"]


def test_the_demo_explores_replays_and_heals(dejatap):
    ran = dejatap("demo", "--json")
    results = json.loads(ran.stdout)
    assert ran.returncode == 0 and "rules" in ran.stderr
    assert [set(result) for result in results] == [RESULT_KEYS] * 4
    assert [tuple(result["steps"].values()) for result in results[:3]] == [(4, 0), (0, 4), (1, 3)]
    assert "is in the cart" in results[3]["answer"] and not results[3]["steps"]["explored"]


def test_a_run_prints_a_line_for_each_step_and_is_listed_afterwards(phone, cli):
    ran = cli("run", "打开好物，搜索“[red]帐篷”", "--device", phone.address)
    assert ran.returncode == 0 and searches(phone) == ["[red]帐篷"]
    assert ran.stdout.count("explored ") == 4 and '"[red]帐篷"' in ran.stdout
    (listed,) = json.loads(cli("runs", "list", "--json").stdout)
    assert listed["run"] in cli("runs", "list").stdout
    assert cli("runs", "show", listed["run"]).stdout.count("explored ") == 4
    shown = json.loads(cli("runs", "show", listed["run"], "--json").stdout)
    assert [step["verdict"] for step in shown["history"]] == ["success"] * 4
    assert listed["skill"] in cli("skills", "list").stdout
    assert "{query}" in cli("skills", "show", listed["skill"]).stdout


def test_a_written_skill_is_imported_matched_run_exported_and_forgotten(phone, cli, tmp_path):
    (tmp_path / "shop.yaml").write_text(SKILL, encoding="utf-8")
    assert cli("skills", "import", tmp_path / "shop.yaml").returncode == 0
    assert json.loads(cli("skills", "match", "在好物搜索帐篷", "--json").stdout) == {
        "verdict": "replay",
        "skill": "shop-search",
        "slots": {"query": "帐篷"},
    }
    assert not cli("skills", "match", "在好物搜索帐篷并购买").stdout.startswith("replay")
    ran = cli("skills", "run", "shop-search", "query=007", "--device", phone.address, "--json")
    assert json.loads(ran.stdout)["steps"] == {"explored": 0, "replayed": 4}
    assert searches(phone) == ["007"]

    exported = cli("skills", "export").stdout
    cli("skills", "retire", "shop-search")
    assert cli("skills", "match", "在好物搜索帐篷").stdout == "explore\n"
    cli("skills", "restore", "shop-search")
    assert cli("skills", "match", "在好物搜索帐篷").stdout.startswith("replay")
    cli("skills", "forget", "shop-search")
    assert cli("skills", "list", "--json").stdout == "[]\n"
    (tmp_path / "again.yaml").write_text(exported, encoding="utf-8")
    cli("skills", "import", tmp_path / "again.yaml")
    assert cli("skills", "export").stdout == exported


def test_an_exported_skill_holds_no_personal_details(cli, tmp_path):
    personal = SKILL.replace('text: "{query}"', "text: ann@example.org").replace(
        "双肩包", "13800138000"
    )
    (tmp_path / "shop.yaml").write_text(personal, encoding="utf-8")
    cli("skills", "import", tmp_path / "shop.yaml")
    masked, whole = cli("skills", "export").stdout, cli("skills", "export", "--unmasked").stdout
    for detail in ("ann@example.org", "13800138000"):
        assert detail in whole and detail not in masked
    assert "{private1}" in masked


def test_lessons_and_preferences_are_added_listed_and_forgotten(cli):
    cli("memory", "add", "my address is the office one")
    cli("memory", "add", "Close the coupon first", "--app", "com.example.shop")
    entries = json.loads(cli("memory", "list", "--json").stdout)
    assert [entry["kind"] for entry in entries] == ["preference", "lesson"]
    for entry in entries:
        assert cli("memory", "forget", entry["id"]).returncode == 0
    assert cli("memory", "list", "--json").stdout == "[]\n"


def test_a_popup_is_added_to_an_app_map_from_a_dump(cli, android):
    dump = android / "screens" / "com.google.android.permissioncontroller-1.xml"
    from dejatap import Screen

    refusal = next(e.id for e in Screen.load(dump).elements if "deny" in e.id)
    assert cli("memory", "add", refusal, "--popup", dump).returncode == 0
    assert "1 pop-ups" in cli("memory", "list").stdout


def test_a_recorded_mail_is_taught_paused_for_consent_and_sent_once(cli, android):
    episode = android / "episodes" / "mail-send"
    task = json.loads((episode / "episode.json").read_text(encoding="utf-8"))["task"]
    assert cli("teach", task, "--recording", episode).returncode == 0
    paused = cli("run", task.replace("hello", "lunch"), "--device", f"sim:{episode}", "--json")
    run = json.loads(paused.stdout)["run"]
    assert paused.returncode == 3 and f"dejatap resume {run} --approve" in paused.stderr
    assert "user3@example.com" in json.loads(paused.stdout)["reason"]
    resumed = cli("resume", run, "--approve", "--json")
    assert (resumed.returncode, json.loads(resumed.stdout)["model_calls"]) == (0, 0)


def test_screen_shows_the_phone_and_devices_lists_it(phone, cli):
    assert '"好物"' in cli("screen").stdout
    assert phone.address in cli("devices").stdout


def test_sim_prints_its_address_first(tmp_path):
    words = [sys.executable, "-m", "dejatap", "sim", "--faults", "--seed", "3"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as sim:
        try:
            host, port = sim.stdout.readline().strip().split(":")
            socket.create_connection((host, int(port))).close()
        finally:
            sim.kill()
    assert host == "127.0.0.1"


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["run", " "], "empty"),
        (["run", "open Settings"], "No phone"),
        (["run", "open Settings", "--device", "nope"], "no phone 'nope'"),
        (["run", "open Settings", "--device", "sim:nowhere"], "no recording"),
        (["run", "open Settings", "--allow", "all"], "'pay'"),
        (["run", "open Settings", "--max-spend", "lots"], "max-spend"),
        (["run", "open Settings", "--vision", "maybe"], "vision"),
        (["run", "open Settings", "--notify", "pigeon://x"], "pigeon"),
        (["loop", "open Settings", "--rest", "60-30"], "rest"),
        (["loop", "open Settings", "--for", "ever"], "--for"),
        (["resume", "nothing"], "no run nothing"),
        (["runs", "show", "nothing"], "no run nothing"),
        (["skills", "show", "nothing"], "no skill nothing"),
        (["skills", "import", "nothing.yaml"], "nothing.yaml"),
        (["memory", "forget", "nothing"], "nothing"),
        (["screen", __file__], "dump"),
        (["teach", "x", "--recording", "."], "episode.json"),
        (["sim", "--latency", "slow"], "standard"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(cli, no_phones, words, named):
    ran = cli(*words)
    assert (ran.returncode, ran.stdout) == (2, "")
    assert named in ran.stderr and len(ran.stderr.splitlines()) <= 2


def test_a_wrong_key_gets_status_2_and_touches_nothing(phone, cli, monkeypatch):
    with Endpoint(lambda request: Error(401, "Incorrect API key")) as endpoint:
        monkeypatch.setenv("DEJATAP_BASE_URL", endpoint.url)
        ran = cli("run", "逛逛", "--device", phone.address, "--model", "any", "--json")
    assert ran.returncode == 2 and "key" in json.loads(ran.stdout)["error"]
    assert phone.inputs() == []


@pytest.fixture(scope="module")
def empty_server():
    with adb_server() as port:
        yield port


@pytest.fixture
def no_phones(empty_server, monkeypatch):
    for name, value in adb_environment(empty_server).items():
        monkeypatch.setenv(name, value)
