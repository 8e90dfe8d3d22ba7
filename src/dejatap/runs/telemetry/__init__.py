"""OpenTelemetry spans and metrics, worked out from journals. Off unless someone asks for them."""

import os
import sys
from collections.abc import Callable

from dejatap.runs.events import Event
from dejatap.runs.journal import Journal

SIGNALS = ("TRACES", "METRICS")


def exporter_of(signal: str) -> str:
    """What the standard variables ask for. Unlike the SDK, this sends nothing by default."""
    addressed = (
        os.environ.get(f"OTEL_EXPORTER_OTLP_{part}ENDPOINT") for part in ("", f"{signal}_")
    )
    named = os.environ.get(f"OTEL_{signal}_EXPORTER", "").strip().lower()
    exporter = named or ("otlp" if any(addressed) else "none")
    return "" if exporter == "none" else exporter


def listeners() -> list[Callable[[Journal, Event], None]]:
    """For one process's turn at one run."""
    if os.environ.get("OTEL_SDK_DISABLED", "").strip().lower() == "true":
        return []
    # A program that has set a provider has imported its API.
    embedded = {"opentelemetry.trace", "opentelemetry.metrics"} & sys.modules.keys()
    if not (embedded or any(map(exporter_of, SIGNALS))):
        return []
    from dejatap.runs.telemetry.providers import providers

    if not (found := providers()):
        return []
    from dejatap.runs.telemetry.recording import Recorder

    return [Recorder(*found).hear]
