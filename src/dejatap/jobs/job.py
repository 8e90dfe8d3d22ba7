"""The parts of a batch: a task for one phone, or a row that any phone may take."""

from dataclasses import dataclass
from typing import Any

from dejatap.runs.archive import Archive
from dejatap.runs.events import Answered, Asked, Committing, Ended, Started
from dejatap.runs.journal import Journal
from dejatap.runs.order import Order
from dejatap.runs.result import Result


@dataclass(eq=False)
class Job:
    order: Order
    phone: str = ""
    """The one that it is meant for, or that its run is on."""
    line: int = 0
    """Where its row begins in the file. Only a row may change phones."""
    attempt: int = 1
    result: Result | None = None
    over: bool = False
    """Else its run, if it has one, can be resumed."""
    earlier: bool = False
    """It was over before this batch began."""
    asked: Asked | None = None
    harmless: bool = True
    """Nothing would be done twice, or against a person's word, if it started again."""
    trouble: str = ""
    """Why its phone could not take it up."""

    @property
    def keyed_order(self) -> Order:
        return self._order_of(self.attempt)

    def _order_of(self, attempt: int) -> Order:
        """A run stays with its phone, so starting again takes a new key."""
        key = self.order.key if attempt == 1 else f"{self.order.key}~{attempt}"
        return self.order.model_copy(update={"key": key})

    @property
    def may_move(self) -> bool:
        return bool(self.line) and self.harmless

    @property
    def outcome(self) -> Result:
        """With an empty `run` where none has begun."""
        if self.result is None:
            return Result(
                run="",
                task=self.order.task,
                status="failed" if self.trouble else "stopped",
                reason=self.trouble or "It has not begun.",
            )
        return self.result.model_copy(update={"reason": self.trouble or self.result.reason})

    def summary(self) -> dict[str, Any]:
        """The JSON of `--json`."""
        fields = self.outcome.model_dump(mode="json", exclude={"history"})
        fields |= {"run": fields["run"] or None, "device": self.phone or None}
        return fields | ({"line": self.line} if self.line else {})

    def catch_up(self, archive: Archive) -> None:
        """Take in what earlier batches made of it. A row that failed harmlessly is due again."""
        journal = archive.keyed(self.keyed_order) if self.order.key else None
        while journal:
            self.note(journal)
            if not (self.line and self.over and self.outcome.status != "done"):
                break
            # A later attempt counts even where pruning has hidden that this one was harmless.
            journal = archive.keyed(self._order_of(self.attempt + 1))
            if journal or self.harmless:
                self._start_again()
        # A loop's key is that of its first round.
        self.earlier = self.over = self.over and not self.order.round

    def note(self, journal: Journal) -> None:
        self.result = journal.result().model_copy(update={"history": []})
        self.phone, self.over, self.trouble = journal.device, journal.is_over, ""
        self.asked = None if journal.is_over else journal.open_question()
        self.harmless = _is_harmless(journal)

    def move_to(self, phone: str, archive: Archive) -> bool:
        """Ends its run on another phone for good, so that no `resume` can do the row as well."""
        if self.result and self.phone != phone:
            with archive.lock(self.result.run) as free:
                journal = archive.open(self.result.run)
                self.note(journal)
                if not (free and self.may_move) or self.over:
                    self.harmless = False
                    return False
                journal.append(Ended(status="stopped", reason=f"Its row went to {phone}."))
                archive.drop_checkpoints(journal.run)
            self._start_again()
        self.phone = phone
        return True

    def _start_again(self) -> None:
        self.attempt += 1
        self.phone, self.result, self.over, self.trouble = "", None, False, ""
        self.harmless = True


def _is_harmless(journal: Journal) -> bool:
    pruned = journal.is_over and not journal.all(Started)
    refused = any(not answer.yes for answer in journal.all(Answered))
    waits = journal.open_question() is not None and not journal.is_over
    lasts = any(record.acting.lasting for record in journal.steps)
    return not (pruned or refused or waits or lasts or journal.all(Committing))
