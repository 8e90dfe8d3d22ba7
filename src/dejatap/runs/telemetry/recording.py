"""Events as spans and measurements. Only ids, counts and fixed words go out, never a text."""

from functools import cache
from importlib.metadata import version
from typing import Any

from opentelemetry.metrics import MeterProvider
from opentelemetry.trace import (
    INVALID_SPAN,
    Span,
    SpanKind,
    StatusCode,
    TracerProvider,
    set_span_in_context,
)

from dejatap.runs import events as e
from dejatap.runs.journal import Journal, Record

_SECONDS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 80, 160, 320, 900, 3600)


class _Instruments:
    def __init__(self, meters: MeterProvider) -> None:
        self.version = version("dejatap")
        meter = meters.get_meter("dejatap", self.version)
        self.runs, self.steps, self.thinking = (
            meter.create_histogram(
                f"dejatap.{name}.duration", "s", explicit_bucket_boundaries_advisory=_SECONDS
            )
            for name in ("run", "step", "model")
        )
        self.calls = meter.create_counter("dejatap.model.calls", "{call}")
        self.tokens = meter.create_counter("dejatap.model.tokens", "{token}")
        self.commits = meter.create_counter("dejatap.commits", "{commit}")


_instruments = cache(_Instruments)


class Recorder:
    def __init__(self, traces: TracerProvider, meters: MeterProvider) -> None:
        self._meters = _instruments(meters)
        self._tracer = traces.get_tracer("dejatap", self._meters.version)
        self._run: Span = INVALID_SPAN
        self._model = ""
        self._began = 0.0
        self._open: Record | None = None

    def hear(self, journal: Journal, event: e.Event) -> None:
        match event:
            case e.Pictured() | e.Noted():
                # These come while something else is going on.
                return
            case e.Started():
                self._start(journal, event)
            case e.Recalled() if len(journal.all(e.Recalled)) == 1:
                self._run.set_attribute("dejatap.recall", event.verdict)
            case e.Acting():
                self._open = journal.steps[event.step - 1]
            case e.Committing():
                self._meters.commits.add(1, {"dejatap.commit": event.commit.kind})
            case e.Acted():
                self._step(event.at)
            case e.Spent():
                self._think(event)
            case e.Recovering():
                self._run.add_event("recovery", {"dejatap.level": event.level}, _nanos(event.at))
            case e.Ended():
                self._end(event)

    def _start(self, journal: Journal, started: e.Started) -> None:
        self._began, self._model = started.at, started.reasoner
        # A browser is named by its address, which may hold a token.
        device = "browser" if started.device.startswith("browser:") else started.device
        about: dict[str, Any] = {
            "dejatap.run": journal.run,
            "dejatap.device": device,
            "dejatap.resumed": len(journal.all(e.Started)) > 1,
        }
        self._run = self._tracer.start_span("run", attributes=about, start_time=_nanos(started.at))

    def _step(self, until: float) -> None:
        record, self._open = self._open, None
        if record is None:
            return
        acting = record.acting
        kind = {
            "dejatap.action": acting.call.action,
            "dejatap.source": acting.source,
            "dejatap.verdict": record.acted.verdict if record.acted else "unseen",
        }
        self._meters.steps.record(max(0, until - acting.at), kind)
        about: dict[str, Any] = kind | {"dejatap.step": acting.step}
        if record.committing:
            about["dejatap.commit"] = record.committing.commit.kind
        self._span(f"step {acting.call.action}", SpanKind.INTERNAL, about, acting.at, until)

    def _think(self, spent: e.Spent) -> None:
        kind = {"dejatap.purpose": spent.purpose, "dejatap.model": self._model}
        self._meters.thinking.record(spent.seconds, kind)
        self._meters.calls.add(spent.calls, kind)
        for way, tokens in (("input", spent.input), ("output", spent.output)):
            self._meters.tokens.add(tokens, kind | {"gen_ai.token.type": way})
        about: dict[str, Any] = kind | {
            "dejatap.calls": spent.calls,
            "gen_ai.usage.input_tokens": spent.input,
            "gen_ai.usage.output_tokens": spent.output,
        }
        began = spent.at - spent.seconds
        self._span(f"model {spent.purpose}", SpanKind.CLIENT, about, began, spent.at)

    def _span(
        self, name: str, kind: SpanKind, about: dict[str, Any], began: float, ended: float
    ) -> None:
        within = set_span_in_context(self._run)
        span = self._tracer.start_span(name, within, kind, about, start_time=_nanos(began))
        span.end(_nanos(ended))

    def _end(self, ended: e.Ended) -> None:
        self._step(ended.at)
        self._meters.runs.record(max(0, ended.at - self._began), {"dejatap.status": ended.status})
        self._run.set_attributes({"dejatap.status": ended.status, "dejatap.final": ended.final})
        if ended.status == "failed":
            self._run.set_status(StatusCode.ERROR)
        self._run.end(_nanos(ended.at))


def _nanos(seconds: float) -> int:
    return int(seconds * 1e9)
