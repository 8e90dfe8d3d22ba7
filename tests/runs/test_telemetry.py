"""Spans and metrics, as a collector on loopback receives them."""

import json
import subprocess
import sys
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from benchmarks.chores import MESSAGE
from tests.support.endpoint import Endpoint
from tests.support.learned import knowing


@pytest.fixture
def collector():
    received = defaultdict(bytes)

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            # Protocol buffers that are joined read as one message.
            received[self.path] += self.rfile.read(int(self.headers["content-length"]))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def attributes(holder):
    return {each.key: each.value.ListFields()[0][1] for each in holder.attributes}


def test_a_run_its_steps_and_its_model_calls_reach_a_collector_without_any_text(
    phone, dejatap, collector
):
    url, received = collector
    with Endpoint(MESSAGE.script(MESSAGE.values[0])) as model:
        ran = dejatap(
            *("run", MESSAGE.task(), "--device", phone.address, "--allow", "send", "--json"),
            DEJATAP_MODEL="scripted",
            DEJATAP_BASE_URL=model.url,
            OTEL_EXPORTER_OTLP_ENDPOINT=url,
        )
    result = json.loads(ran.stdout)
    assert result["status"] == "done" and MESSAGE.effects(phone.state())
    traces = ExportTraceServiceRequest.FromString(received["/v1/traces"]).resource_spans
    assert attributes(traces[0].resource)["service.name"] == "dejatap"
    spans = [span for each in traces for scope in each.scope_spans for span in scope.spans]
    (run,), steps, calls = (
        [span for span in spans if span.name.startswith(kind)] for kind in ("run", "step", "model")
    )
    assert attributes(run)["dejatap.run"] == result["run"]
    for span in (*steps, *calls):
        assert span.parent_span_id == run.span_id
        assert run.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
    assert [attributes(step).get("dejatap.commit") for step in steps] == [None] * 4 + ["send"]
    assert sum(attributes(call)["dejatap.calls"] for call in calls) == len(model.requests)

    sent = ExportMetricsServiceRequest.FromString(received["/v1/metrics"]).resource_metrics
    metrics = {each.name: each for scope in sent[-1].scope_metrics for each in scope.metrics}
    counts = [metrics[f"dejatap.{kind}.duration"].histogram.data_points for kind in ("run", "step")]
    assert [sum(point.count for point in points) for points in counts] == [1, 5]
    tokens = sum(point.as_int for point in metrics["dejatap.model.tokens"].sum.data_points)
    assert tokens == sum(result["tokens"].values()) > 0
    for word in ("张三", "十分钟", "发送", "圈子"):
        assert word.encode() not in b"".join(received.values())


def test_a_programs_own_provider_gets_each_turn_of_a_run_under_its_own_span(
    phone, agent_with, monkeypatch
):
    provider, exported = TracerProvider(shutdown_on_exit=False), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exported))
    # `set_tracer_provider` cannot be undone.
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    task, agent = knowing(MESSAGE, phone), agent_with(screenshots="never")
    exported.clear()
    with provider.get_tracer("program").start_as_current_span("job") as job:
        agent.resume(agent.run(task).run, approve=True)
    runs = [span for span in exported.get_finished_spans() if span.name == "run"]
    assert [span.parent.span_id for span in runs] == [job.get_span_context().span_id] * 2
    assert [span.attributes["dejatap.status"] for span in runs] == ["paused", "done"]
    exported.clear()
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    agent.run("press home")
    assert not exported.get_finished_spans()


def test_it_is_off_unless_asked_for_and_a_missing_extra_stops_no_run():
    program = """
import os, sys
from dejatap.runs.telemetry import listeners
print(listeners(), "opentelemetry" in sys.modules)
os.environ["OTEL_TRACES_EXPORTER"] = "console"
sys.modules["opentelemetry"] = None
print(listeners(), listeners())
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout == "[] False\n[] []\n" and ran.stderr.count(".[otel]") == 1
