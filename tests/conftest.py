import os

import pytest

from benchmarks.real import ANDROID


@pytest.fixture(scope="session")
def android():
    """The folder of screens, episodes and pairs from real phones."""
    if not ANDROID.is_dir():
        pytest.skip(f"no screens from real phones at {ANDROID}; set ANDROID_SAMPLES")
    return ANDROID


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("DEJATAP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DEJATAP_HOME", str(tmp_path / "home"))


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
