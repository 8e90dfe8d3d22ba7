import random
import socket
from concurrent.futures import ThreadPoolExecutor

import adbutils
import pytest

from tests.support.adb import adb_server
from tests.support.rig import Rig, until


def test_shell_v2_keeps_output_errors_and_status_apart(rig):
    done = rig.adb("shell", "echo out; echo err >&2; exit 7")
    assert (done.stdout, done.stderr, done.returncode) == (b"out\n", b"err\n", 7)


def test_a_shell_with_no_command_reads_its_script_from_the_host(rig):
    assert rig.adb("shell", stdin=b"echo one\necho two | wc -c\n").stdout == b"one\n4\n"


def test_a_file_of_several_packets_comes_back_as_it_was_pushed(rig, tmp_path):
    data = random.Random(1).randbytes(2_500_000)
    (tmp_path / "up").write_bytes(data)
    rig.adb("push", tmp_path / "up", "/sdcard/new/文件")
    rig.adb("pull", "/sdcard/new/文件", tmp_path / "down")
    assert (tmp_path / "down").read_bytes() == data
    assert rig.adb("exec-out", "cat /sdcard/new/文件").stdout == data
    assert [entry.path for entry in rig.device.sync.list("/sdcard/new")] == ["文件"]


def test_the_host_s_own_files_are_out_of_reach(rig, tmp_path):
    (tmp_path / "mine").write_bytes(b"mine")
    assert "No such file" in rig.sh(f"cat '{tmp_path}/mine'")
    assert rig.adb("push", tmp_path / "mine", "/system/mine").returncode == 1


def test_two_hosts_run_many_streams_at_once_on_one_phone(rig):
    with adb_server() as port, ThreadPoolExecutor(16) as pool:
        other = Rig(port, rig.phone)
        other.attach()
        hosts = [rig.device, other.device]
        answers = pool.map(lambda n: hosts[n % 2].shell(f"sleep 0.01; echo {n}"), range(64))
        assert list(answers) == [str(n) for n in range(64)]


def test_a_port_with_no_server_is_refused(rig):
    with pytest.raises(adbutils.AdbError):
        rig.device.create_connection(adbutils.Network.TCP, 9008)


def test_bytes_that_are_not_adb_end_only_their_own_connection(rig):
    host, port = rig.phone.address.split(":")
    with socket.create_connection((host, int(port))) as stranger:
        stranger.sendall(b"x" * 24)
        assert stranger.recv(1) == b""
    assert rig.answers()


def state_of(rig):
    return next((d.state for d in rig.client.list() if d.serial == rig.phone.address), None)


def test_an_unauthorized_phone_works_once_its_owner_allows_it(rig):
    rig.phone.reset(profile="unauthorized")
    until(lambda: state_of(rig) == "unauthorized")
    rig.phone.control("authorize")
    until(rig.answers)


def test_an_offline_phone_accepts_the_connection_and_says_nothing(rig):
    rig.phone.reset(profile="offline")
    until(lambda: state_of(rig) == "offline")
    assert b"offline" in rig.adb("shell", "true").stderr
