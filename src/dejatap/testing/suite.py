"""One HTML file for a whole suite. It is written by the process that hears of every test."""

from pathlib import Path
from typing import Any

import pytest
from jinja2 import Environment, PackageLoader

from dejatap.actions.secrets import mask_personal

_WORST_FIRST = ("failed", "healed", "passed", "skipped")


class SuiteReport:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._tests: dict[str, dict[str, Any]] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        new = {"name": report.nodeid, "outcome": "passed", "why": "", "seconds": 0, "entries": []}
        test = self._tests.setdefault(report.nodeid, new)
        test.update(getattr(report, "dejatap", {}), seconds=test["seconds"] + report.duration)
        if not report.passed and test["outcome"] != "failed":
            why = mask_personal(report.longreprtext)
            crash = getattr(report.longrepr, "reprcrash", None)
            reason = mask_personal(crash.message).removeprefix("Failed: ") if crash else why
            test.update(outcome=report.outcome, why=why, reason=reason.partition("\n\n")[0])
        elif test["outcome"] == "passed" and any(each.get("healed") for each in test["entries"]):
            test["outcome"] = "healed"

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        loader = PackageLoader("dejatap", ".")
        page = Environment(loader=loader, autoescape=True).get_template("testing/suite.html")
        groups = {
            outcome: [test for test in self._tests.values() if test["outcome"] == outcome]
            for outcome in _WORST_FIRST
        }
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(page.render(groups=groups), encoding="utf-8", errors="replace")
        except OSError as error:
            terminalreporter.write_line(f"Cannot write {self._path}: {error.strerror}.", red=True)
        else:
            terminalreporter.write_line(f"dejatap report: {self._path}")
