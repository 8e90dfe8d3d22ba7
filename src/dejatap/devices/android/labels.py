"""The labels of a phone's apps, read once for each version and kept in the home folder."""

import io
import re
import shlex
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, cast

from dejatap.devices.android import apk
from dejatap.devices.android.adb import Link
from dejatap.devices.android.changes import Notebook
from dejatap.devices.android.channels.portal import installed_portal, query
from dejatap.devices.android.packages import Packages

# About what a cable carries in the 30 ms that a shell command costs anyway.
BLOCK = 256 * 1024
# Reading is mostly waiting for the shell.
READERS = 6
# Tasks come in these, whatever language the phone is set to.
LANGUAGES = ("en", "zh")
# Resources go by the codes that these languages had first.
_OLD_CODES = {"he": "iw", "id": "in", "yi": "ji", "fil": "tl"}
_LOCALES = "getprop persist.sys.locale; getprop ro.product.locale"

Labels = dict[str, list[str]]
"""By activity; the application's own are under ""."""


def labels_of(link: Link, packages: Collection[str], notebook: Notebook) -> dict[str, Labels]:
    known, pm, languages = notebook.load(), Packages(link), _languages(link)
    builds = pm.builds()
    entries = {name: " ".join((name, builds.get(name, ""), *languages)) for name in packages}
    missing = [package for package in packages if not known.get(entries[package])]

    def from_apks(package: str) -> Labels:
        paths = pm.paths(package)
        splits = tuple(f"config.{language}.apk" for language in languages)
        wanted = paths[:1] + [path for path in paths[1:] if path.endswith(splits)]
        return apk.labels([cast(IO[bytes], RemoteFile(link, path)) for path in wanted], languages)

    if missing:
        readers = ThreadPoolExecutor(READERS)
        try:
            for package, labels in zip(missing, readers.map(from_apks, missing), strict=True):
                known[entries[package]] = labels
            if unread := [package for package in missing if not known[entries[package]]]:
                portal = _from_portal(link)
                known |= {entries[package]: portal.get(package, {}) for package in unread}
        finally:
            readers.shutdown(cancel_futures=True)
            notebook.save({entry: known[entry] for entry in entries.values() if entry in known})
    return {package: known[entries[package]] for package in packages}


def _languages(link: Link) -> list[str]:
    """The first property is empty until the phone's language is changed."""
    own = re.findall(r"^[a-z]{2,3}(?=-|$)", link.shell(_LOCALES), re.MULTILINE)[:1]
    return sorted({*LANGUAGES, *own, *(_OLD_CODES.get(code, code) for code in own)})


def _from_portal(link: Link) -> dict[str, Labels]:
    portal = installed_portal(link)
    apps: Any = query(link, portal, "packages") if portal else None
    if isinstance(apps, dict):
        apps = apps.get("packages")
    return {app.get("packageName"): {"": [app["label"]]} for app in apps or [] if app.get("label")}


class RemoteFile(io.RawIOBase):
    """A file on the phone, of which only the blocks that are read get fetched."""

    def __init__(self, link: Link, path: str) -> None:
        self._link = link
        self._path = shlex.quote(path)
        size = link.shell(f"stat -L -c %s {self._path}")
        self._size = int(size) if size.isdecimal() else 0
        self._at = 0
        self._blocks: dict[int, bytes] = {}

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        at = offset + (0, self._at, self._size)[whence]
        if at < 0:
            raise OSError("before the start of the file")
        self._at = at
        return at

    def read(self, size: int = -1) -> bytes:
        end = self._size if size < 0 else min(self._size, self._at + size)
        if end <= self._at:
            return b""
        numbers = range(self._at // BLOCK, (end - 1) // BLOCK + 1)
        if absent := [number for number in numbers if number not in self._blocks]:
            self._fetch(absent[0], absent[-1] - absent[0] + 1)
        start = self._at % BLOCK
        data = b"".join(self._blocks[number] for number in numbers)[start : start + end - self._at]
        self._at = end
        return data

    def _fetch(self, first: int, count: int) -> None:
        data = self._link.whole_output(
            f"dd if={self._path} bs={BLOCK} skip={first} count={count} 2>/dev/null"
        )
        if not data:
            # No `dd` on this phone: the whole file has to come.
            first, data = 0, self._link.whole_output(f"cat {self._path}")
        for start in range(0, len(data), BLOCK):
            self._blocks[first + start // BLOCK] = data[start : start + BLOCK]
