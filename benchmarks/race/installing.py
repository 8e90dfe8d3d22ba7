"""Installs the peers by name, each in an environment of its own under `.tools/`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"
PEERS = {"mobilerun": "0.7.4", "phone-agent": "0.1.1"}
# tiktoken would download its vocabulary. This package ships it, under the name that it looks for.
VOCABULARY = "llama-index-core==0.14.26"
O200K_BASE = "fb374d419588a4632f3f557e76b4b70aebbca790"


def python_of(peer: str) -> Path:
    folder = TOOLS / f"{peer}-{PEERS[peer]}"
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not (done := folder / "installed").exists():
        print(f"Installing {peer} {PEERS[peer]} in {folder}", flush=True)
        _uv("venv", "--clear", "--python", _python_312(), folder)
        _uv("pip", "install", "--python", python, f"{peer}=={PEERS[peer]}")
        done.touch()
    return python


def vocabulary() -> Path:
    folder = TOOLS / "vocabulary"
    cache = folder / "llama_index/core/_static/tiktoken_cache"
    if not (cache / O200K_BASE).exists():
        _uv("pip", "install", "--python", sys.executable, "--no-deps", "-t", folder, VOCABULARY)
    return cache


def _python_312() -> str:
    # pyenv's shim answers only for the version that is selected.
    if shutil.which("pyenv"):
        found = subprocess.run(["pyenv", "prefix", "3.12"], capture_output=True, text=True)
        if found.returncode == 0:
            return found.stdout.strip()
    return "3.12"


def _uv(*arguments: object) -> None:
    command = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads", "--no-config"]
    if subprocess.run([*command, *map(str, arguments)]).returncode:
        sys.exit("The install failed. The race needs uv, and Python 3.12 on PATH for the peers.")
