"""What the layers above may do with an Android phone beyond driving it."""

from dejatap.devices.android.adb import AdbServer, Link
from dejatap.devices.android.checks import check_phone
from dejatap.devices.android.reach import mend, reach
from dejatap.devices.android.touches import Touch
from dejatap.devices.android.touches import watch as watch_touches
from dejatap.devices.android.virtual import is_virtual, private_adb

__all__ = [
    "AdbServer",
    "Touch",
    "check_phone",
    "is_virtual",
    "private_adb",
    "reach",
    "reconnect",
    "watch_touches",
]


def reconnect(serial: str, seconds: float) -> None:
    """One try at getting a phone back that the adb server has lost."""
    mend(Link(AdbServer.from_environment(), serial, seconds))
