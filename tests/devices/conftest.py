from contextlib import ExitStack, contextmanager

import pytest

from dejatap.devices import open_device
from dejatap.devices.android.adb import AdbServer, Link
from dejatap.devices.android.reach import mend
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.adb import adb_environment, adb_server
from tests.support.handling import persist


@contextmanager
def quick_server():
    """One that does not spend its first seconds looking for USB phones."""
    with ExitStack() as running:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ADB_USB", "0")
            port = running.enter_context(adb_server())
        yield port


@pytest.fixture(scope="session")
def bench():
    with quick_server() as port, VirtualPhone() as phone:
        yield port, phone


@pytest.fixture
def server(use_server):
    """One that knows no phone yet."""
    with quick_server() as port:
        use_server(port)
        yield


@pytest.fixture
def use_server(monkeypatch):
    def use(port):
        monkeypatch.delenv("ANDROID_SERIAL", raising=False)
        monkeypatch.delenv("ANDROID_ADB_SERVER_HOST", raising=False)
        for name, value in adb_environment(port).items():
            monkeypatch.setenv(name, value)

    return use


@pytest.fixture
def phone(bench, use_server):
    port, phone = bench
    use_server(port)
    phone.control("come_back")
    phone.reset()
    await_link(phone)
    return phone


def await_link(phone):
    """The server may still list a link that the phone has just cut."""
    link = Link(AdbServer.from_environment(), phone.address, 20)
    persist(lambda: (mend(link), link.shell("true")))


@pytest.fixture
def connect(phone):
    """Makes the phone one of that profile, if one is given, and opens it as a device."""
    devices = []

    def connect(profile=None, **settings):
        if profile:
            phone.reset(profile=profile)
            await_link(phone)
        devices.append(open_device(phone.address, Settings(**settings)))
        return devices[-1]

    yield connect
    for device in devices:
        device.close()
