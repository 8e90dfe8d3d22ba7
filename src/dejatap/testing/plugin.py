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
    group.addoption("--dejatap-device", metavar="DEVICE", help="An adb serial, HOST:PORT or sim.")
    group.addoption("--dejatap-model", metavar="MODEL", help="A model, such as openai:gpt-5.")
    group.addoption(
        "--dejatap-replay-only",
        action="store_true",
        help="For CI: write no skill, and fail where a run would explore, heal or recover.",
    )
    parser.addini("dejatap_skills", "The folder of YAML skills.", default="skills")
    parser.addini("dejatap_reports", "The folder for failures' reports.", default="dejatap-reports")


@pytest.fixture(scope="session")
def _dejatap_bench(pytestconfig: pytest.Config) -> Iterator["Bench"]:
    from dejatap.testing.bench import Bench

    with closing(Bench(pytestconfig)) as bench:
        pytestconfig.pluginmanager.register(bench)
        yield bench
        pytestconfig.pluginmanager.unregister(bench)


@pytest.fixture
def phone(_dejatap_bench: "Bench") -> Iterator["Phone"]:
    """A phone that runs tasks and checks its screen. Apps that it opened are closed afterwards."""
    with _dejatap_bench.lent() as lent:
        yield lent
