"""A run in the terminal: a line for each step, the questions, and the result."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

import typer
from rich.cells import set_cell_size

from dejatap.agent.run import Control
from dejatap.cli import output
from dejatap.cli.output import Piece, plain, say, translated
from dejatap.runs import events as e
from dejatap.runs.evidence import evidence_in_words
from dejatap.runs.journal import Journal
from dejatap.runs.result import Result

EXIT = {"done": 0, "failed": 1, "stopped": 1, "paused": 3}
INTERRUPTED = 130
COLOURS = {"done": "green", "failed": "red", "stopped": "yellow", "paused": "yellow"}
_SOURCES = {"explored": "cyan", "replayed": "green", "healed": "magenta"}


def line_of(journal: Journal, event: e.Event) -> list[Piece]:
    match event:
        case e.Started():
            place = journal.order.round
            round_ = f", round {place.number}" if place else ""
            return [
                (f"Run {journal.run}{round_} on {event.device}, reasoner: {event.reasoner}", "dim")
            ]
        case e.Recalled(version=version) if version:
            slots = "".join(f" {name}={value}" for name, value in event.slots.items())
            return [(f"Skill {event.skill} v{version}{slots}", "dim")]
        case e.Trying():
            again = f" (try {event.attempt})" if event.attempt > 1 else ""
            return [(f"Goal: {event.text}{again}", "bold")]
        case e.Acted():
            return _step(journal, event)
        case e.Reviewed(status="partly" | "not_done"):
            return [(f"     Review: {event.status.replace('_', ' ')}. {event.reasons}", "yellow")]
        case e.Recovering():
            return [
                (f"     {e.RECOVERY_LEVELS[event.level].capitalize()}: {event.cause}", "yellow")
            ]
        case e.Reflected():
            return [(f"     Reflection: {event.wrong} {event.instead}", "dim")]
        case e.Noted():
            return [(f"     {event.text}", "dim")]
        case e.Learned():
            return [(f"Learned {event.skill} v{event.version}", "dim")]
    return []


def _step(journal: Journal, acted: e.Acted) -> list[Piece]:
    record = journal.steps[acted.step - 1]
    acting = record.acting
    return [
        (f"{acted.step:>3}  ", "dim"),
        plain(set_cell_size(translated(acting.source), 10), _SOURCES.get(acting.source, "yellow")),
        " ".join(acting.call.describe().split()),
        (f"  [{record.committing.commit.kind}]" if record.committing else "", "bold red"),
        (f"  {acted.cause}" if acted.cause else "", "yellow"),
        (f"  {acted.at - acting.at:.1f} s", "dim"),
    ]


def cost_of(result: Result) -> str:
    return (
        f"{result.steps.explored} explored, {result.steps.replayed} replayed, "
        f"{result.model_calls} model calls, {result.seconds:.1f} s"
    )


def show_result(result: Result, journal: Journal | None, aside: bool = False) -> None:
    status = result.status.capitalize(), f"bold {COLOURS[result.status]}"
    say(status, f"  {cost_of(result)}", aside=aside)
    answer = result.answer
    if answer is not None:
        text = answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)
        say(("Answer: ", "bold"), plain(text), aside=aside)
    if result.evidence:
        told = evidence_in_words(result.evidence, journal, translated) if journal else None
        say(("Evidence: ", "bold"), plain(" · ".join(told or result.evidence)), aside=aside)
    if result.reason:
        say(result.reason, aside=aside)
    if journal and not journal.is_over:
        show_way_on(result.run, journal.open_question(), aside)


def show_way_on(run: str, asked: e.Asked | None, aside: bool = False) -> None:
    _quote(asked.shown if asked else (), aside)
    how = {"approval": " --approve   (or --deny)", "answer": " --answer TEXT"}
    command = f"dejatap resume {run}{how.get(asked.wants, '') if asked else ''}"
    say("To go on: ", (command, "bold"), aside=aside)
    if asked and asked.control:
        say(f"If it commits nothing, ever: dejatap resume {run} --answer safe", aside=aside)
    if asked and asked.wants != "answer":
        say(f"If you finish it yourself: dejatap resume {run} --done", aside=aside)


def _quote(shown: Sequence[str], aside: bool) -> None:
    """Every line is marked, so that a screen's text cannot pass for ours."""
    for line in "\n".join(shown).splitlines():
        say(("  │ ", "dim"), plain(line), aside=aside)


def _ask(asked: e.Asked) -> bool | str:
    say((asked.text, "bold yellow"), aside=True)
    _quote(asked.shown, aside=True)
    prompts = {"answer": "> ", "person": "Then press Enter. "}
    others = ("done", "safe") if asked.control else ("done",)
    prompts["approval"] = "Go ahead? [y/N] "
    if asked.wants == "approval":
        say('Type "done" if you have finished it yourself.', aside=True)
    if asked.control:
        say('Type "safe" if this control never commits anything.', aside=True)
    print(translated(prompts[asked.wants]), end="", file=sys.stderr, flush=True)
    said = sys.stdin.readline()
    if not said:
        raise KeyboardInterrupt
    if asked.wants == "approval":
        word = said.strip().lower()
        return word if word in others else word in ("y", "yes", "是", "好")
    return said.strip()


class Live:
    """Follows runs. With `--json`, all that it says goes to standard error."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._journal: Journal | None = None
        self._shown = ""
        attended = bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())
        self.control = Control(listeners=[self._hear], person=_ask if attended else None)

    def _hear(self, journal: Journal, event: e.Event) -> None:
        self._journal = journal
        if isinstance(event, e.Started):
            self._shown = ""
        if line := line_of(journal, event):
            say(*line, aside=self._as_json)
        if isinstance(event, e.Ended) and journal.order.round:
            self.show(journal.result())

    def show(self, result: Result) -> None:
        if self._shown != result.run:
            self._shown = result.run
            show_result(result, self._journal, aside=self._as_json)

    def finish(self, work: Callable[[Control], Result]) -> NoReturn:
        try:
            result = work(self.control)
            status = EXIT[result.status]
        except KeyboardInterrupt:
            if self._journal is None:
                raise
            result, status = self._journal.result(), INTERRUPTED
        if self._journal is None:
            say(
                (f"Run {result.run} has ended, and nothing was done anew.", "dim"),
                aside=self._as_json,
            )
        self.show(result)
        if self._as_json:
            output.as_json(json.loads(result.summary()))
        raise typer.Exit(status)
