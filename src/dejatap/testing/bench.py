"""What the tests of one pytest session share: the device, the skills, and reports on failure."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress

import pytest
from langgraph.store.memory import InMemoryStore

from dejatap.agent.runner import Runner
from dejatap.errors import DejatapError
from dejatap.runs.report import report_html
from dejatap.settings import Settings
from dejatap.testing.failing import plainly
from dejatap.testing.folder import SkillFolder
from dejatap.testing.phone import Phone


class Bench:
    def __init__(self, config: pytest.Config) -> None:
        self._reports = config.rootpath / config.getini("dejatap_reports")
        self._replay_only = bool(config.getoption("dejatap_replay_only"))
        self._phone: Phone | None = None
        with plainly():
            settings = Settings.load(
                device=config.getoption("dejatap_device"), model=config.getoption("dejatap_model")
            )
            # Not the memory in the user's home: a test must pass on the repository's skills alone.
            self._runner = Runner(settings, store=InMemoryStore())
            folder = config.rootpath / config.getini("dejatap_skills")
            self._skills = SkillFolder(folder, self._runner.memory.skills)
            self._runner.device()

    def close(self) -> None:
        self._runner.close()

    @contextmanager
    def lent(self) -> Iterator[Phone]:
        phone = self._phone = Phone(self._runner, self._skills, self._replay_only)
        try:
            yield phone
        finally:
            self._phone = None
            with suppress(DejatapError):
                phone.put_away()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and self._phone and self._phone.runs:
            lines = [self._attach(run, item) for run in self._phone.runs]
            report.sections.append(("dejatap reports", "\n".join(lines)))
        return report

    def _attach(self, run: str, item: pytest.Item) -> str:
        path = self._reports / f"{run}.html"
        try:
            page = report_html(self._runner.archive.open(run))
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(page, encoding="utf-8")
        except (OSError, DejatapError) as error:
            return f"No report of run {run}: {error}"
        item.user_properties.append(("dejatap_report", str(path)))
        return str(path)
