import json
import re
import subprocess
import sys

import pytest

from dejatap.sim import SimError, SimOptions, VirtualPhone, serve

SHOP = "com.example.shop"


def sim(*arguments):
    command = [sys.executable, "-m", "dejatap.sim", "--exit-with-stdin", *map(str, arguments)]
    return subprocess.run(command, input="", capture_output=True, text=True)


def test_it_prints_its_addresses_and_ends_with_its_stdin():
    done = sim("--faults", "all", "--size", "720x1600", "--app-version", 2)
    assert re.fullmatch(r"127\.0\.0\.1:\d+\ncontrol 127\.0\.0\.1:\d+\n", done.stdout)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("arguments", [("--seed", "x"), ("--recording", "nowhere")])
def test_a_bad_argument_gets_one_line_and_status_2(arguments):
    done = sim(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert arguments[1] in done.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"port": 70000}, "no port"),
        ({"size": "big"}, "1080x2400"),
        ({"latency": "slow"}, "standard"),
        ({"faults": "gremlin"}, "drop_after"),
        ({"profile": "ancient"}, "foldable"),
        ({"app_version": 3}, "1 or 2"),
        ({"restore": True}, "--log"),
    ],
)
def test_bad_options_name_what_would_do(options, cause):
    with pytest.raises(SimError, match=cause):
        serve(SimOptions(**options))


def test_a_port_in_use_is_refused(rig):
    with pytest.raises(SimError, match="taken"):
        VirtualPhone(port=int(rig.phone.address.split(":")[1]))


def test_a_file_that_is_no_log_is_left_alone(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_bytes(b"my notes\n")
    with pytest.raises(SimError, match="no log"):
        serve(SimOptions(log=notes))
    assert notes.read_bytes() == b"my notes\n"


def test_a_phone_is_restored_from_its_log_even_if_the_last_line_was_cut(rig, tmp_path):
    log = tmp_path / "inputs.jsonl"
    rig.reset(seed=3, log=log)
    for command in (f"monkey -p {SHOP} 1", "input tap 400 150", "input text 'tent\n'"):
        rig.sh(command)
        rig.phone.control("settle")
    lines = [json.loads(line) for line in log.read_bytes().splitlines()]
    assert [(line["type"], line["x"], line["y"], line["text"]) for line in lines] == [
        ("launch", None, None, None),
        ("tap", 400, 150, None),
        ("type", None, None, "tent"),
        ("enter", None, None, None),
    ]
    whole = log.read_bytes()
    log.write_bytes(whole + b'{"type": "ta')
    with VirtualPhone(seed=3, log=log, restore=True) as restored:
        assert restored.state()["apps"] == rig.phone.state()["apps"]
        assert restored.state()["apps"][SHOP]["searches"] == ["tent"]
    assert log.read_bytes() == whole


def test_reset_gives_a_new_phone_on_the_same_connection(rig):
    rig.sh(f"monkey -p {SHOP} 1; touch /sdcard/old")
    rig.phone.reset(seed=5)
    assert rig.sh("getprop ro.serialno; ls /sdcard") == "DEJATAP00000005\nDownload"
    assert rig.phone.inputs() == [] and rig.phone.state()["front"] != SHOP


def test_a_judge_updates_an_app_and_sets_off_its_faults(rig):
    before = rig.device.app_info(SHOP).version_name
    rig.phone.update_app(SHOP)
    assert rig.device.app_info(SHOP).version_name != before
    rig.phone.arm("screen_off")
    assert not rig.device.is_screen_on()
    with pytest.raises(SimError, match="not installed"):
        rig.phone.update_app("com.example.absent")
