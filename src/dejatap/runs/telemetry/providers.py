"""The embedding program's providers, else private ones as the `OTEL_*` variables describe."""

import logging
import os
import threading
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from dejatap.runs.telemetry.exporters import exporter_of

if TYPE_CHECKING:
    from opentelemetry.metrics import MeterProvider
    from opentelemetry.trace import TracerProvider

log = logging.getLogger(__name__)
_making = threading.Lock()


def providers() -> "tuple[TracerProvider, MeterProvider] | None":
    traces = meters = None
    if find_spec("opentelemetry") and find_spec("opentelemetry.trace"):
        from opentelemetry import metrics, trace

        traces, meters = _if_set(trace.get_tracer_provider()), _if_set(metrics.get_meter_provider())
    with _making:
        traces, meters = traces or _own("TRACES"), meters or _own("METRICS")
    if not (traces or meters):
        return None
    return traces or trace.NoOpTracerProvider(), meters or metrics.NoOpMeterProvider()


def _if_set(provider: Any) -> Any:
    # The meters' stand-in has no public name.
    return None if type(provider).__name__.lstrip("_").startswith("Proxy") else provider


@cache
def _own(signal: str) -> Any:
    """It is flushed when the process exits."""
    if not (named := exporter_of(signal)):
        return None
    try:
        return _provider(signal, [_exporter(signal, name.strip()) for name in named.split(",")])
    # The variables may be meant for another program, so no fault in them stops a run.
    except Exception as error:
        missing = isinstance(error, ImportError)
        advice = ' In dejatap\'s folder, run: pip install ".[otel]".' * missing
        log.warning("OpenTelemetry %s are off: %s.%s", signal.lower(), error, advice)
        return None


def _exporter(signal: str, name: str) -> Any:
    if name == "otlp":
        protocol = os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_PROTOCOL")
        protocol = protocol or os.environ.get("OTEL_EXPORTER_OTLP_PROTOCOL")
        name = "otlp_proto_grpc" if protocol == "grpc" else "otlp_proto_http"
    for found in entry_points(group=f"opentelemetry_{signal.lower()}_exporter", name=name):
        return found.load()()
    kind = ImportError if name in ("otlp_proto_http", "console") else LookupError
    raise kind(f"the exporter {name} is not installed")


def _provider(signal: str, exporters: list[Any]) -> Any:
    from opentelemetry.sdk import metrics, trace
    from opentelemetry.sdk.metrics.export import MetricReader, PeriodicExportingMetricReader
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    resource = Resource.create({"service.name": "dejatap"}).merge(OTELResourceDetector().detect())
    if signal == "METRICS":
        readers = [
            each if isinstance(each, MetricReader) else PeriodicExportingMetricReader(each)
            for each in exporters
        ]
        return metrics.MeterProvider(readers, resource)
    provider = trace.TracerProvider(resource=resource)
    for each in exporters:
        provider.add_span_processor(BatchSpanProcessor(each))
    return provider
