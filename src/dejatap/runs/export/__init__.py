"""A run as data: its trajectory as JSON, and an episode that the virtual phone plays."""

import json
from pathlib import Path
from typing import Any

from dejatap.errors import InputError
from dejatap.runs.export.episode import episode_of
from dejatap.runs.export.trajectory import trajectory_of
from dejatap.runs.journal import Journal
from dejatap.runs.masking import Shareable

__all__ = ["export_folder", "trajectory_json"]


def trajectory_json(journal: Journal, masked: bool = True) -> str:
    return _json(trajectory_of(Shareable(journal, masked)))


def export_folder(journal: Journal, folder: Path, masked: bool = True) -> list[str]:
    """Write the trajectory and the episode. Gives a sentence for each thing that will not play."""
    run = Shareable(journal, masked)
    episode = episode_of(run)
    files = {"trajectory.json": _json(trajectory_of(run)), **episode.screens}
    if episode.screens:
        files["episode.json"] = _json(episode.description)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Screens left by an unmasked export would otherwise be shared with a masked one.
        if any(folder.iterdir()):
            raise InputError(f"{folder} is not empty.", fix="Name a new folder.")
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"Cannot write to {folder}: {error.strerror}.", fix="Name a new folder."
        ) from None
    return episode.gaps


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"
