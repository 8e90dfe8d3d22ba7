"""Asking `pm`, always for the user in front: left to itself it trips over a Secure Folder."""

import re

from dejatap.devices.android.adb import Link


class Packages:
    def __init__(self, link: Link) -> None:
        self._link = link
        found = re.search(r"^\d+$", link.shell("am get-current-user"), re.MULTILINE)
        self._user = found[0] if found else "0"

    def names(self) -> list[str]:
        return self._ask("list packages", "")

    def builds(self) -> dict[str, str]:
        """What an update of each changes: its version code or, before Android 8, only its path."""
        lines = self._ask("list packages", "-f --show-versioncode")
        lines = lines or self._ask("list packages", "-f")
        return {line.rpartition("=")[2].partition(" ")[0]: line for line in lines}

    def paths(self, package: str) -> list[str]:
        """Its base APK, then its splits."""
        return self._ask("path", package)

    def _ask(self, verb: str, rest: str) -> list[str]:
        output = self._link.shell(f"pm {verb} --user {self._user} {rest}")
        return re.findall(r"^package:(.*\S)", output, re.MULTILINE)
