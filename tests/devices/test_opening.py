import socket
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from benchmarks.cold_start import cold_start
from dejatap.devices import Attached, list_devices, open_device
from dejatap.devices.android.adb import parse_devices
from dejatap.devices.android.waiting import until
from dejatap.errors import InputError, SetupError
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.handling import NOTES


def name_of(spec):
    with closing(open_device(spec, Settings())) as device:
        return device.name


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_one_phone_needs_no_name_and_several_do(server, monkeypatch):
    with pytest.raises(SetupError, match="No phone is attached"):
        name_of(None)
    with VirtualPhone() as first, VirtualPhone() as second:
        assert name_of(first.address) == name_of(None) == first.address
        name_of(second.address)
        assert {phone.serial for phone in list_devices(Settings())} == {
            first.address,
            second.address,
        }
        with pytest.raises(SetupError, match="Several phones"):
            name_of(None)
        monkeypatch.setenv("ANDROID_SERIAL", second.address)
        assert (name_of(None), name_of(first.address)) == (second.address, first.address)


@pytest.mark.parametrize(
    ("profile", "said"), [("unauthorized", "tap Allow"), ("offline", "offline|no answer")]
)
def test_a_phone_that_is_not_ready_says_why(server, profile, said):
    with VirtualPhone(profile=profile) as phone, pytest.raises(SetupError, match=said):
        name_of(phone.address)


def test_a_wrong_name_or_address_says_so(server):
    for spec in ("R5CT20", "127.0.0.1:99999", "127.0.0.1:", "a b\n", "手机"):
        with pytest.raises(SetupError, match="There is no phone"):
            name_of(spec)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(SetupError, match="Cannot connect"):
            name_of(f"127.0.0.1:{deaf.getsockname()[1]}")


def test_a_remote_server_that_is_down_is_not_replaced_by_a_local_one(monkeypatch, use_server):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        use_server(deaf.getsockname()[1])
        monkeypatch.setattr("dejatap.devices.android.adb.LOCAL_HOSTS", ())
        with pytest.raises(SetupError, match="No adb server answers"):
            name_of(None)


def test_a_server_port_that_is_no_number_says_so(use_server):
    use_server("many")
    with pytest.raises(SetupError, match="no port"):
        name_of(None)


def test_every_form_of_line_in_the_list_of_phones_is_read():
    assert parse_devices(
        "R5CT20       device usb:1-1 product:a model:Pixel_8 device:b transport_id:1\n"
        "0123         no permissions (user in plugdev group); see [...] usb:1-2\n"
        "adb-R5 (2)._adb-tls-connect._tcp offline transport_id:3\n"
    ) == [
        Attached("R5CT20", "device", "Pixel 8"),
        Attached("0123", "no permissions", ""),
        Attached("adb-R5 (2)._adb-tls-connect._tcp", "offline", ""),
    ]


def test_the_virtual_phone_resumes_where_it_was_left_and_otherwise_starts_afresh():
    def front(resume):
        with closing(open_device("sim", Settings(), resume=resume)) as device:
            app = device.read().app
            device.open_app(NOTES)
        assert not listens(device.link.server.port)
        return app

    assert [front(resume) == NOTES for resume in (False, True, False)] == [False, True, False]


def test_the_virtual_phone_and_its_server_end_when_we_are_killed():
    script = (
        "import sys; from dejatap.devices import open_device;"
        "from dejatap.settings import Settings; device = open_device('sim', Settings());"
        "print(device.link.server.port, device.link.serial.split(':')[1],"
        " *(name in sys.modules for name in ('dejatap.sim', 'adbutils', 'uiautomator2', 'PIL')),"
        " flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as run:
        words = run.stdout.readline().split()
        run.kill()
    assert until(lambda: not any(listens(int(port)) for port in words[:2]), 20)
    assert words[2:] == [b"False"] * 4


def test_a_folder_that_is_no_recording_is_bad_input(tmp_path):
    for spec in ("sim:", f"sim:{tmp_path / 'absent'}", f"sim:{tmp_path}"):
        with pytest.raises(InputError, match="no recording"):
            name_of(spec)


def test_a_recording_is_named_by_its_whole_path(android, monkeypatch):
    monkeypatch.chdir(android / "episodes")
    with closing(open_device("sim:mail-send", Settings())) as device:
        assert device.name == f"sim:{(android / 'episodes' / 'mail-send').resolve()}"
        assert device.read().texts()


def test_phones_that_start_together_with_no_server_running_all_get_one(tmp_path):
    with ExitStack() as running:
        addresses = [running.enter_context(VirtualPhone()).address for _ in range(4)]
        assert [cold_start(addresses, tmp_path) for _ in range(3)] == [[]] * 3
