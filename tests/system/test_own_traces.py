"""Remq's own spans, from real processes and the real exporter."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from memory_ops.traces import otlp
from memory_ops.traces.otel_spans import spans_in
from tests.support import runs, scripted_everything
from tests.support.processes import Processes, with_llm
from tests.support.qdrant_stand_in import QdrantStandIn
from tests.support.rig import eventually
from tests.support.scripted_llm import ScriptedLLM, Status
from tests.support.servers import RedisServer

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def spans_of(collector):
    requests = map(ExportTraceServiceRequest.FromString, list(collector.bodies))
    scopes = (its for each in requests for at in each.resource_spans for its in at.scope_spans)
    return [span for scope in scopes for span in scope.spans if span.trace_id.hex() == TRACE]


def test_one_trace_follows_a_write_to_the_llm_and_teaches_nothing(collector, postgres, tmp_path):
    with (
        RedisServer() as redis,
        QdrantStandIn() as qdrant,
        ScriptedLLM(scripted_everything.answer) as llm,
    ):
        settings = with_llm(llm) | {
            "REMQ_DATABASE_URL": postgres.new_database(),
            "REMQ_BROKER_URL": redis.url,
            "REMQ_INDEX__BACKEND": "qdrant",
            "REMQ_INDEX__URL": qdrant.url,
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.server_port}",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
            "TMPDIR": str(tmp_path),
        }
        llm.queue(Status(500, "Dana Whitfield broke it"))
        with Processes(tmp_path, **settings) as processes:
            gateway = processes.serve()
            processes.start("worker")
            job = httpx.post(
                f"{gateway.url}/v1/workspaces/whitfields/trajectories",
                json={"trajectories": [runs.refund(user="dana")]},
                headers={"traceparent": f"00-{TRACE}-{CALLER}-01"},
                trust_env=False,
            ).json()
            eventually(
                lambda: (
                    {"add_trajectories", "process attempts"}
                    <= {s.name for s in spans_of(collector)}
                )
            )

    by_name = {span.name.split()[0]: span for span in spans_of(collector)}
    calls = [span for span in spans_of(collector) if span.name.startswith("chat")]
    assert by_name["add_trajectories"].parent_span_id.hex() == CALLER
    assert by_name["process"].parent_span_id == by_name["add_trajectories"].span_id
    assert {call.parent_span_id for call in calls} == {by_name["process"].span_id}
    assert "server_error" in str(calls[0]) and "gen_ai.usage.input_tokens" in str(calls[1])
    assert job["id"] in str(by_name["process"])
    everything = b"".join(collector.bodies).lower()
    assert [word for word in (b"dana", b"whitfield", b"refund") if word in everything] == []
    for body in collector.bodies:
        as_json = MessageToDict(ExportTraceServiceRequest.FromString(body))
        assert otlp.from_protobuf("traces", body).by_service == {}
        assert (otlp.from_json("traces", as_json).by_service, spans_in(as_json)) == ({}, [])
