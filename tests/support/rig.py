"""A virtual phone with the real adb attached to it."""

import contextlib
import os
import subprocess
import time

import adbutils

from dejatap.sim import VirtualPhone
from tests.support.adb import ADB, adb_environment, adb_server


def until(holds, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


class Rig:
    def __init__(self, port, phone):
        self.port, self.phone = port, phone
        self.client = adbutils.AdbClient(port=port)
        self.device = self.client.device(phone.address)

    def reset(self, **options):
        self.phone.reset(**options)
        self.attach()

    def attach(self):
        # A connection may lose a race with the server's own attempt to get the phone back.
        until(lambda: self.answers() or self._connect_anew(), seconds=60)

    def _connect_anew(self):
        self.adb("disconnect", self.phone.address)
        self.client.connect(self.phone.address)
        return any(self.answers() for _ in range(20))

    def answers(self):
        return self.adb("exec-out", "echo", "up").stdout == b"up\n"

    def adb(self, *arguments, stdin=b""):
        return subprocess.run(
            [ADB, "-s", self.phone.address, *map(str, arguments)],
            env=os.environ | adb_environment(self.port),
            input=stdin,
            capture_output=True,
        )

    def sh(self, command):
        """What the command printed, errors included."""
        return self.adb("exec-out", command).stdout.decode().rstrip("\n")

    def uiautomator2(self):
        import uiautomator2

        return uiautomator2.connect(self.device)

    def inputs(self, *fields):
        return [tuple(line.get(field) for field in fields) for line in self.phone.inputs()]


@contextlib.contextmanager
def rig_up(**options):
    with adb_server() as port, VirtualPhone(**options) as phone:
        rig = Rig(port, phone)
        rig.attach()
        yield rig
