"""How often four phones are all reached at once when no adb server is running yet.

python -m benchmarks.cold_start
"""

import os
import socket
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from dejatap.devices import open_device
from dejatap.errors import DejatapError
from dejatap.settings import Settings
from dejatap.sim import VirtualPhone
from tests.support.adb import ADB, adb_environment

PHONES, TIMES = 4, 20


def cold_start(addresses: Sequence[str], home: Path) -> list[str]:
    """Why each phone that could not be read could not."""

    def fault(address: str) -> str:
        try:
            with closing(open_device(address, Settings(home=home, channel="adb"))) as device:
                return "" if device.read().texts() else "The screen is empty."
        except DejatapError as error:
            return error.message

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {"ANDROID_ADB_SERVER_HOST": "127.0.0.1", "ADBUTILS_ADB_PATH": ADB}
    with patch.dict(os.environ, adb_environment(port) | own), ThreadPoolExecutor(PHONES) as pool:
        try:
            return list(filter(None, pool.map(fault, addresses)))
        finally:
            subprocess.run([ADB, "-P", str(port), "kill-server"], capture_output=True)


def main() -> None:
    with ExitStack() as opened:
        home = Path(opened.enter_context(TemporaryDirectory()))
        addresses = [opened.enter_context(VirtualPhone(seed=n)).address for n in range(PHONES)]
        starts = [cold_start(addresses, home) for _ in range(TIMES)]
    for fault in sorted({fault for faults in starts for fault in faults}):
        print(fault)
    print(f"All {PHONES} phones were read in {starts.count([])} of {TIMES} cold starts")


if __name__ == "__main__":
    main()
