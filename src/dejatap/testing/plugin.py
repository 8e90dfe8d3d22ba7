"""Loaded by every pytest that can see dejatap, so it imports the rest only for its fixture."""

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from dejatap.testing.bench import Bench
    from dejatap.testing.phone import Phone


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("dejatap", "the phone fixture")
    group.addoption(
        "--dejatap-device",
        metavar="DEVICE",
        help="An adb serial, HOST:PORT or sim; or several, with commas.",
    )
    group.addoption("--dejatap-model", metavar="MODEL", help="A model, such as openai:gpt-5.")
    group.addoption(
        "--dejatap-replay-only",
        action="store_true",
        help="For CI: write no skill, and fail where a run would explore, heal or recover.",
    )
    group.addoption("--dejatap-report", metavar="FILE", help="Write one HTML report of all tests.")
    parser.addini("dejatap_skills", "The folder of YAML skills.", default="skills")
    parser.addini("dejatap_reports", "The folder for failures' reports.", default="dejatap-reports")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "clean_app(*apps): clear these apps' data before the test.")
    if (path := config.getoption("dejatap_report")) and not hasattr(config, "workerinput"):
        from dejatap.testing.suite import SuiteReport

        config.pluginmanager.register(SuiteReport(config.invocation_params.dir / path))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    lines = [
        f"{report.nodeid}: {news}"
        for reports in terminalreporter.stats.values()
        for report in reports
        for news in getattr(report, "dejatap_news", ())
    ]
    if lines:
        terminalreporter.section("dejatap: healed and written", yellow=True)
        terminalreporter.write_line("\n".join(lines))


@pytest.fixture(scope="session")
def _dejatap_bench(
    pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory
) -> Iterator["Bench"]:
    from dejatap.testing.bench import Bench

    with closing(Bench(pytestconfig, tmp_path_factory.getbasetemp())) as bench:
        pytestconfig.pluginmanager.register(bench)
        yield bench
        pytestconfig.pluginmanager.unregister(bench)


@pytest.fixture
def phone(_dejatap_bench: "Bench", request: pytest.FixtureRequest) -> Iterator["Phone"]:
    """A phone that runs tasks and checks its screen. Apps that it opened are closed afterwards."""
    with _dejatap_bench.lent() as lent:
        for marker in request.node.iter_markers("clean_app"):
            if not marker.args:
                pytest.fail('Name the app: clean_app("com.example.app").', pytrace=False)
            for app in marker.args:
                lent.clear(app)
        yield lent
