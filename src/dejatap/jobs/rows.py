"""A task once for each row of a file, and the file of their results."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dejatap.agent import looping
from dejatap.agent.intake import secrets_of, without_secrets
from dejatap.errors import InputError, SetupError
from dejatap.jobs.job import Job
from dejatap.jobs.sheets import read_sheet, write_sheet
from dejatap.jobs.templates import Template
from dejatap.memory.shelf import digest
from dejatap.runs.archive import Archive
from dejatap.runs.order import Order

RESULT_COLUMNS = ("status", "answer", "evidence", "reason", "run", "device")


class Rows:
    """Every row is checked here, before anything runs.

    A row's key is made of the file's name, the row's task, and how many rows above it have that
    task. So the store alone says what is left to do, however the rows have been sorted since.
    """

    def __init__(self, order: Order, path: Path, results: Path | None = None) -> None:
        if looping.as_loop(order).round:
            raise InputError("A task for --each cannot be a loop.", fix="Repeat its row instead.")
        template = Template(order.task, may_pay="pay" in order.allow)
        self._sheet = sheet = read_sheet(path, template.columns)
        self.results = results or path.parent / f"{path.stem}.results.csv"
        if self.results.exists() and self.results.samefile(path):
            raise InputError(f"The results would replace {path}.", fix="Name another file.")
        # Not the folder: a file that was moved must not buy everything again.
        name = order.key or path.name
        self._purse = f"each-{digest(name, without_secrets(order).task)}"
        self.encoding = sheet.encoding
        places = {column: sheet.column(column) for column in template.columns}
        seen: Counter[str] = Counter()
        firsts: dict[str, Job] = {}
        self.jobs: list[Job] = []
        for line, cells in sheet.rows:
            try:
                task = template.task({key: cells[at] for key, at in places.items()})
            except InputError as error:
                raise InputError(f"{path}, line {line}: {error.message}", error.fix) from None
            own = without_secrets(order.model_copy(update={"task": task}))
            seen[own.task] += 1
            key = f"row-{digest(name, own.task)}-{seen[own.task]}"
            job = Job(own.model_copy(update={"key": key, "purse": self._purse}), line=line)
            if (first := firsts.setdefault(own.task, job)).order.spelled != own.spelled:
                raise InputError(
                    f"{path}: lines {first.line} and {line} differ only in a secret. That is not"
                    " stored, so a second start could not tell which of them is done.",
                    fix="Let the task name another column too, such as the account.",
                )
            self.jobs.append(job)

    @contextmanager
    def held(self, archive: Archive) -> Iterator[None]:
        with archive.lock(self._purse) as got:
            if not got:
                raise SetupError(f"{self._sheet.path} is being run right now.", fix="Wait for it.")
            yield

    def write_results(self) -> None:
        """The file's own columns, and then how each row stands."""
        header = self._sheet.header
        taken = {heading.lower() for heading in header}
        ours = [f"dejatap {name}" if name in taken else name for name in RESULT_COLUMNS]
        rows = (
            [*map(secrets_of(job.order).redact, cells), *_cells(job)]
            for (_, cells), job in zip(self._sheet.rows, self.jobs, strict=True)
        )
        write_sheet(self.results, [[*header, *ours], *rows], self._sheet.separator)


def _cells(job: Job) -> list[str]:
    result = job.outcome
    answer = "" if result.answer is None else result.answer
    text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
    status = result.status if job.result or job.trouble else "not begun"
    return [status, text, " · ".join(result.evidence), result.reason, result.run, job.phone]
