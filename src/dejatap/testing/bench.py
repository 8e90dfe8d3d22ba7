"""What the tests of one pytest session share: the device, the skills, and reports on failure."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import pytest
from langgraph.store.memory import InMemoryStore

from dejatap.actions.secrets import mask_personal
from dejatap.agent.runner import Runner
from dejatap.errors import DejatapError
from dejatap.memory import Memory
from dejatap.runs.report import report_html
from dejatap.settings import Settings
from dejatap.testing.failing import plainly
from dejatap.testing.folder import SkillFolder
from dejatap.testing.phone import Phone
from dejatap.testing.pool import Pool


class Bench:
    def __init__(self, config: pytest.Config, temporary: Path) -> None:
        self._reports = config.rootpath / config.getini("dejatap_reports")
        self._replay_only = bool(config.getoption("dejatap_replay_only"))
        self._reports_all = bool(config.getoption("dejatap_report"))
        self._phone: Phone | None = None
        self._held = ExitStack()
        self._taken: Runner | None = None
        # Not the memory in the user's home: a test must pass on the repository's skills alone.
        self._store = InMemoryStore()
        with plainly():
            self._settings = Settings.load(
                device=config.getoption("dejatap_device"), model=config.getoption("dejatap_model")
            )
            folder = config.rootpath / config.getini("dejatap_skills")
            self._skills = SkillFolder(folder, Memory(self._store))
            workers = getattr(config, "workerinput", {}).get("workercount", 0)
            # The workers' temporary folders lie side by side.
            locks = temporary.parent if workers else temporary
            self._pool = Pool(self._settings.device, workers or 1, locks)

    def close(self) -> None:
        self._taken = None
        self._held.close()

    @property
    def _runner(self) -> Runner:
        if self._taken is None:
            with plainly(), ExitStack() as held:
                device = held.enter_context(self._pool.free_phone())
                settings = self._settings.model_copy(update={"device": device})
                runner = held.enter_context(closing(Runner(settings, store=self._store)))
                runner.device()
                self._taken, self._held = runner, held.pop_all()
        return self._taken

    @contextmanager
    def lent(self) -> Iterator[Phone]:
        phone = self._phone = Phone(self._runner, self._skills, self._replay_only)
        try:
            yield phone
        finally:
            self._phone = None
            with suppress(DejatapError):
                phone.put_away()
            if self._pool.is_short:
                self.close()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and self._phone and self._phone.runs:
            lines = [self._attach(run, item) for run in self._phone.runs]
            report.sections.append(("dejatap reports", "\n".join(lines)))
        if self._phone and (report.when == "call" or report.failed):
            # Plain data on the report is what pytest-xdist carries to the process that writes it.
            vars(report)["dejatap_news"] = _news(self._phone.log)
            if self._reports_all:
                vars(report)["dejatap"] = {
                    "device": self._runner.device().name,
                    "entries": list(map(self._told, self._phone.log)),
                    "picture": self._phone.picture() if report.failed else "",
                }
        return report

    def _told(self, entry: dict[str, Any]) -> dict[str, Any]:
        told = entry | {"text": mask_personal(entry["text"])}
        told["healed"] = list(map(mask_personal, entry.get("healed", ())))
        with suppress(KeyError, OSError, DejatapError):
            told["page"] = report_html(self._runner.archive.open(entry["run"]))
        return told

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


def _news(log: list[dict[str, Any]]) -> list[str]:
    """What a green line in the terminal would hide."""
    healed = [f"healed: {step}" for entry in log for step in entry.get("healed", ())]
    diffs = [entry["text"] for entry in log if entry["kind"] == "Changed" and entry["text"]]
    return healed + [f"wrote {diff.splitlines()[0].removeprefix('--- ')}" for diff in diffs]
