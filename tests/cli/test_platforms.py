"""What Windows and macOS bring: their consoles' encodings, their editors' files, their paths."""

import ast
import codecs
import json
import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from dejatap.errors import InputError
from dejatap.settings import Settings

TEXT = "设置：😀"
POSIX_ONLY = {
    *("fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "readline"),
    *("os.fork", "os.killpg", "os.setsid", "os.getuid", "os.getpgid", "os.fchmod", "os.statvfs"),
    *("os.uname", "os.nice", "os.mkfifo", "os.O_NOFOLLOW", "os.O_NONBLOCK", "select.poll"),
    *("signal.SIGKILL", "signal.SIGHUP", "signal.SIGALRM", "signal.SIGPIPE", "signal.alarm"),
    *("socket.AF_UNIX", "socket.MSG_DONTWAIT", "time.tzset"),
}


@pytest.mark.parametrize("console", ["gbk", "cp1252"])
def test_a_run_is_printed_and_stored_whatever_the_consoles_encoding(
    phone, cli, console, tmp_path, monkeypatch
):
    monkeypatch.setenv("DEJATAP_HOME", str(tmp_path / "张 三" / "App Data [1] 100%"))
    task = f'open Notes, tap New note, type "{TEXT}"'
    ran = subprocess.run(
        [sys.executable, "-m", "dejatap", "run", task, "--device", phone.address],
        env=os.environ | {"PYTHONIOENCODING": f"{console}:strict", "PYTHONUTF8": "0"},
        capture_output=True,
    )
    assert (ran.returncode, b"Traceback" in ran.stderr) == (0, False), ran.stdout + ran.stderr
    assert TEXT.encode(console, "replace") in ran.stdout + ran.stderr
    assert phone.state()["apps"]["com.example.notes"]["fields"]["body"] == TEXT
    assert json.loads(cli("runs", "list", "--json").stdout)[0]["task"] == task


@pytest.mark.parametrize("console", ["gbk", "cp1252"])
def test_json_loses_nothing_on_such_a_console(dejatap, console, tmp_path):
    dump = tmp_path / "我的 屏幕.xml"
    node = f'<node package="app" text="{TEXT}" bounds="[0,0][900,900]"/>'
    dump.write_text(f"<hierarchy>\r\n{node}</hierarchy>", encoding="utf-16")
    ran = dejatap("screen", dump, "--json", PYTHONIOENCODING=console)
    assert TEXT in json.loads(ran.stdout)["text"]


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_dotenv_is_read_as_any_editor_or_shell_saves_it(tmp_path, monkeypatch, encoding, line_end):
    monkeypatch.chdir(tmp_path)
    text = f"DEJATAP_MODEL=ollama:通义{line_end}# 注释{line_end}DEJATAP_MAX_STEPS = 7{line_end}"
    Path(".env").write_bytes(text.encode(encoding))
    settings = Settings.load()
    assert (settings.model, settings.max_steps) == ("ollama:通义", 7)


@pytest.mark.parametrize("quote", ["", '"', "'"])
def test_a_windows_path_in_dotenv_keeps_its_backslashes(tmp_path, monkeypatch, quote):
    monkeypatch.chdir(tmp_path)
    path = r"C:\tools\new 浏览器\bin\chrome.exe"
    Path(".env").write_text(f"DEJATAP_BROWSER_PATH={quote}{path}{quote}\n", encoding="utf-8")
    assert Settings.load().browser_path == path


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ("DEJATAP_MODEL=通义".encode("gbk"), "Save it as UTF-8"),
        # PowerShell's >> adds UTF-16 to whatever is there.
        (b"A=1\r\n" + "DEJATAP_MODEL=b\r\n".encode("utf-16-le"), "Save it as UTF-8"),
        (codecs.BOM_UTF8 + b'A=1\n\nDEJATAP_API_KEY="sk-open\n', "line 3"),
        ("DEJATAP_MODEL＝b".encode(), "line 1"),
        (b"not ours, so let be\nset DEJATAP_MODEL=b", "line 2"),
    ],
)
def test_a_dotenv_that_cannot_be_read_is_never_passed_over(tmp_path, monkeypatch, data, said):
    monkeypatch.chdir(tmp_path)
    Path(".env").write_bytes(data)
    with pytest.raises(InputError, match=said) as refused:
        Settings.load()
    assert "sk-open" not in str(refused.value)


def names_used(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Import(names):
                yield from (each.name for each in names)
            case ast.ImportFrom(module, names):
                yield from (module, *(f"{module}.{each.name}" for each in names))
            case ast.Attribute(ast.Name(module), name):
                yield f"{module}.{name}"


def test_the_package_uses_nothing_that_windows_lacks():
    used = {
        (path.name, name)
        for path in Path(str(files("dejatap"))).rglob("*.py")
        for name in names_used(ast.parse(path.read_bytes()))
        if name in POSIX_ONLY
    }
    assert used == set()
