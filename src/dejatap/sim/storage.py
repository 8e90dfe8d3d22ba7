"""The phone's files. They live in memory; nothing here touches the host's disk."""

import posixpath

from dejatap.sim.apk import build_apk
from dejatap.sim.display import Installed
from dejatap.sim.phone import Phone
from dejatap.sim.system import absolute

WRITABLE = ("/sdcard/", "/data/local/tmp/")


def apk_path(app: Installed) -> str:
    return f"/{'system' if app.system else 'data'}/app/{app.package}-1/base.apk"


def read_file(phone: Phone, path: str) -> bytes:
    path = absolute(path)
    if path == "/dev/null":
        return b""
    if (data := phone.system.files.get(path)) is not None:
        return data
    for app in phone.installed().values():
        if apk_path(app) == path:
            return build_apk(app)
    raise OSError("Is a directory" if is_folder(phone, path) else "No such file or directory")


def write_file(phone: Phone, path: str, data: bytes) -> None:
    path = absolute(path)
    if path == "/dev/null":
        return
    if is_folder(phone, path):
        raise OSError("Is a directory")
    if not path.startswith(WRITABLE):
        raise OSError("Read-only file system")
    phone.system.files[path] = data
    make_folder(phone, posixpath.dirname(path))


def make_folder(phone: Phone, path: str) -> None:
    while not is_folder(phone, path):
        phone.system.folders.add(absolute(path))
        path = posixpath.dirname(absolute(path))


def is_folder(phone: Phone, path: str) -> bool:
    return absolute(path) in phone.system.folders


def list_folder(phone: Phone, path: str) -> list[str]:
    parts = map(posixpath.split, [*phone.system.files, *phone.system.folders])
    return sorted(name for folder, name in parts if name and folder == absolute(path))
