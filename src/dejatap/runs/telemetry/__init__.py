"""OpenTelemetry spans and metrics, worked out from journals. Off unless someone asks for them."""

import os
import sys
from collections.abc import Callable

from dejatap.runs.events import Event
from dejatap.runs.journal import Journal
from dejatap.runs.telemetry.exporters import SIGNALS, exporter_of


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
