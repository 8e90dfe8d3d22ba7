"""What has been changed on a phone, kept on disk so that even a killed run's changes are undone."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from filelock import BaseFileLock, FileLock

from dejatap.devices.android.adb import Link

FORMAT = 1


class Notebook:
    """A small JSON file about one phone. Losing it costs time or tidiness, never a run."""

    def __init__(self, home: Path, phone: str, topic: str) -> None:
        self._path = home / "phones" / f"{quote(phone, safe='')[-120:]}.{topic}.json"

    def claim(self) -> BaseFileLock | None:
        """A lock on it, unless another process that is still alive has one."""
        lock = FileLock(self._path.with_suffix(".lock"), thread_local=False)
        try:
            lock.acquire(blocking=False)
        except OSError:
            return None
        return lock

    def load(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            match json.loads(self._path.read_bytes()):
                case {"format": version, "entries": dict(entries)} if version == FORMAT:
                    return entries
        return {}

    def save(self, entries: dict[str, Any]) -> None:
        with suppress(OSError):
            if not entries:
                self._path.unlink(missing_ok=True)
                return
            self._path.parent.mkdir(parents=True, exist_ok=True)
            draft = self._path.with_suffix(".tmp")
            draft.write_text(json.dumps({"format": FORMAT, "entries": entries}), encoding="utf-8")
            draft.replace(self._path)


class Changes:
    """Each change by name, with the shell command that undoes it."""

    def __init__(self, link: Link, notebook: Notebook | None = None) -> None:
        self._link = link
        # The notes of a run that is still going are not ours to undo.
        self._claim = notebook.claim() if notebook else None
        self._notebook = notebook if self._claim else None
        self._undo: dict[str, str] = self._notebook.load() if self._notebook else {}

    def __contains__(self, name: str) -> bool:
        return name in self._undo

    def note(self, name: str, undo: str = "") -> None:
        """Called before the change is made. The first note wins: it knows how things began."""
        if name not in self._undo:
            self._undo[name] = undo
            self._save()

    def undo(self, name: str) -> None:
        if name in self._undo:
            if self._undo[name]:
                self._link.shell(self._undo[name])
            del self._undo[name]
            self._save()

    def undo_all(self) -> None:
        for name in reversed(list(self._undo)):
            self.undo(name)

    def release(self) -> None:
        if self._claim:
            self._claim.release()

    def _save(self) -> None:
        if self._notebook:
            self._notebook.save(self._undo)
