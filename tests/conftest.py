import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from benchmarks.real import ANDROID
from tests.support.adb import adb_environment
from tests.support.endpoint import Endpoint
from tests.support.postgres import Postgres
from tests.support.rig import rig_up

# Seconds. The virtual phone answers at once, so only a test of giving up waits this long.
PATIENCE = 4


@pytest.fixture(scope="session")
def android():
    """The folder of screens, episodes and pairs from real phones."""
    if not ANDROID.is_dir():
        pytest.skip(f"no screens from real phones at {ANDROID}; set ANDROID_SAMPLES")
    return ANDROID


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path, request):
    """With TEST_STORE=postgres, every test that does not choose its store runs on Postgres."""
    for name in [name for name in os.environ if name.startswith(("DEJATAP_", "OTEL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DEJATAP_HOME", str(tmp_path / "home"))
    # Most scripted models write no program. The tests of programs set this back.
    monkeypatch.setenv("DEJATAP_LEARN", "steps")
    # It takes seconds a screen, so only its own tests turn it on.
    monkeypatch.setenv("DEJATAP_OCR", "false")
    monkeypatch.setenv("LANGUAGE", "en")
    chooses = {"each_store", "sqlite_only"} & set(request.fixturenames)
    if os.environ.get("TEST_STORE") == "postgres" and not chooses:
        request.getfixturevalue("in_postgres")


@pytest.fixture(scope="session")
def _postgres():
    # A server that is killed loses nothing without fsync. Only a power cut would.
    with Postgres(fsync="off") as server:
        yield server


@pytest.fixture
def in_postgres(_postgres, monkeypatch):
    """Sets DEJATAP_STORE to an empty database, and gives its server, which the test may stop."""
    url = _postgres.new_database()
    monkeypatch.setenv("DEJATAP_STORE", url)
    yield _postgres
    _postgres.start()
    _postgres.sql(f"drop database {url.rpartition('/')[2]} with (force)")


@pytest.fixture(params=["sqlite", "postgres"])
def each_store(request):
    if request.param == "postgres":
        request.getfixturevalue("in_postgres")


@pytest.fixture
def sqlite_only():
    """For a test of the files in the home folder."""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"CI skips nothing, but this was skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def _rig():
    with rig_up() as rig:
        yield rig


@pytest.fixture
def phone(_rig, monkeypatch):
    """A virtual phone as new, attached to an adb server that this process alone uses."""
    for name, value in adb_environment(_rig.port).items():
        monkeypatch.setenv(name, value)
    _rig.phone.control("come_back")
    _rig.reset()
    return _rig.phone


@pytest.fixture
def agent_with(phone):
    """Makes an agent on the phone: with a scripted model if a script is given, else with none."""
    from dejatap import Agent

    with ExitStack() as opened:

        def make(script=None, **settings):
            settings = {"device": phone.address, "patience": PATIENCE} | settings
            if script:
                endpoint = opened.enter_context(Endpoint(script))
                script.requests = endpoint.requests
                settings = {"model": "scripted", "base_url": endpoint.url} | settings
            return opened.enter_context(Agent(**settings))

        yield make


@pytest.fixture
def dejatap(tmp_path):
    """Runs the command line as a process of its own."""

    def run(*words, stdin="", **environment):
        return subprocess.run(
            [sys.executable, "-m", "dejatap", *map(str, words)],
            env=os.environ | {"DEJATAP_PATIENCE": str(PATIENCE), "PYTHONUTF8": "1"} | environment,
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )

    return run


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs the command line in this process, which is much quicker."""
    from dejatap.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DEJATAP_PATIENCE", str(PATIENCE))

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["dejatap", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(words, ended.value.code, *capsys.readouterr())

    return run
